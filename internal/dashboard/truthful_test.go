package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// shelf is a page that lists products, each with a price.
func shelf(count int, price string) string {
	var markup strings.Builder
	for i := range count {
		fmt.Fprintf(&markup, `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Cup %03d","sku":"c%[1]d",
			"offers":{"@type":"Offer","price":%q,"priceCurrency":"EUR"}}</script>`, i, map[bool]string{true: price, false: "5"}[i == count-1])
	}
	return testsite.Page("Cups", "<p>All the cups that the town's shop has on its shelves.</p>"+markup.String())
}

func TestEveryItemHasAnAddressAndItsPrices(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/notices", shelf(60, "9"))
	w.site.Set("/gone", strings.Replace(product("Kettle", "49.90"), "It holds", "On offer in our shop this week, with much else, is one that holds", 1))
	w.crawl()
	w.site.Set("/notices", shelf(60, "7"))
	w.crawl()
	u := w.admin()
	u.get(u.get("/events?type=item.changed").between(`class="title" href="`, `"`)).has("<h1>Cup 059", "<td>2027-01-04 03:00</td><td>9 EUR", "<td>7 EUR")
	u.get(u.get(w.page("/notices")+"&tab=items").lacks("Cup 059").between(`class="button next" href="`, `"`)).has("Cup 059")
	for _, path := range []string{"/kettle", "/gone"} { // the word of only one of them counts
		u.get(w.page(path)+"&tab=items").has("/sources/town/items/", "49.90 EUR")
	}
}

func TestItemsOutlastAFailureAndAChangeOfCurrency(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	w.site.Set("/kettle", strings.Replace(product("Kettle", "55"), "EUR", "USD", 1))
	w.crawl()
	w.site.Serve("/kettle", testsite.Reply{Status: http.StatusNotFound})
	w.crawl()
	u := w.admin()
	u.get(w.page("/kettle")+"&tab=items").has("<td>49.90 EUR", "<td>55 USD").lacks("once the price has changed")

	w.site.Serve("/feed", testsite.Reply{Body: `<rss version="2.0"><channel><item><title>Spring fair</title><guid>1</guid></item></channel></rss>`})
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/feed")}, Choices: source.Choices{Name: new("feed"), Kind: new(source.Feed)}})
	w.check(err)
	u.get(w.page("/feed")+"&tab=items").has("Spring fair", "/sources/feed/items/")
}

func TestEventsOfWhatIsNoLongerKeptStillLeadSomewhere(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	w.crawl()
	u := w.admin()
	link := u.get("/events").between(`class="title" href="`, `"`)
	u.get(link+"&version=9").has(`class="notice warn"`, "no longer kept")
	w.check(w.app.Sources.Remove(t.Context(), "town"))
	u.get(link).is(http.StatusOK).has("No longer kept", "<ins>closed</ins>")
	u.get(w.page("/never")).is(http.StatusNotFound)
}

func TestAnItemIsFoundUnderItsSourcesFormerName(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/kettle", product("Kettle", "20"))
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/kettle")}, Choices: source.Choices{Name: new("shop"), Kind: new(source.SinglePage)}})
	w.check(err)
	u := w.admin()
	link := "/sources/shop/items/" + u.get("/events?baseline=on").between(`href="/sources/shop/items/`, `"`)
	u.post("/sources/shop/settings", "name", "store").at("/sources/store/settings")
	u.get(link).has("Kettle", `href="/sources/store"`).lacks("No longer kept")
	w.signedIn("outsider", service.Viewer, "elsewhere").get(link).is(http.StatusNotFound)
}

func TestAnyKnownPageCanBeForced(t *testing.T) {
	w := newWorld(t)
	elsewhere := testsite.New(t, testsite.Pages{"/robots.txt": "User-agent: *\nDisallow: /\n"})
	elsewhere.Serve("/plan.csv", testsite.Reply{Body: "street,day\nHigh Street,Monday\n"})
	w.site.Set("/", testsite.Page("Town", "<p>Welcome to the town.</p>", "/private*a", "/private-ba", "/soft", elsewhere.URL("/plan.csv")))
	w.site.Set("/private*a", town()["/private"])
	w.site.Set("/soft", notice("The bridge is open until Friday."))
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/")}, Choices: source.Choices{Name: new("town"), Files: []string{"csv"}}})
	w.check(err)
	w.site.Set("/soft", "<html><title>404 Not Found</title><h1>404 Not Found</h1></html>")
	w.crawl()
	u, forced := w.admin(), []string{w.site.URL("/private*a"), w.site.URL("/soft"), elsewhere.URL("/plan.csv")}
	for _, address := range forced {
		page := "/page?url=" + url.QueryEscape(address)
		u.get(page).has("Index this one page regardless")
		u.post("/page/force", "source", "town", "url", address).is(http.StatusOK)
		u.get(page).has("waits for the source's next run").lacks("Index this one page regardless")
	}
	w.crawl()
	for _, address := range forced {
		u.get("/page?url=" + url.QueryEscape(address)).has("is-indexed")
	}
	u.get(w.page("/private-ba")).has("is-excluded")
	u.post("/page/force", "source", "town", "url", elsewhere.URL("/unknown.csv")).is(http.StatusUnprocessableEntity)
}

func TestASubscriptionIsActedOnByItsIdentity(t *testing.T) {
	w := newWorld(t)
	w.subscribe("*")
	u := w.admin()
	id := u.post("/new-subscription", "name", "all", "query", "*").between(`name="id" value="`, `"`)
	u.post("/subscriptions/all/remove", "id", id).has("all is removed")
	u.post("/subscriptions/all/remove", "id", id).has("has been removed")
	u.get("/subscriptions/all?id=" + url.QueryEscape(id)).is(http.StatusNotFound)
	id = u.get("/subscriptions/all@north").between(`name="id" value="`, `"`)
	w.signedIn("other", service.Admin, "south").post("/subscriptions/all/remove", "id", id).is(http.StatusNotFound)
}

func TestAnOlderFormKeepsWhatChangedMeanwhileAndAsksBeforeItDiscards(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	hook, second := w.site.URL("/hook"), w.site.URL("/second")
	w.site.Serve("/hook", testsite.Reply{Status: http.StatusServiceUnavailable})
	w.subscribe("*", hook)
	u := w.admin()
	const path = "/subscriptions/all/edit"
	form := u.get(path)
	older := []string{"was", form.between(`name="was" value="`, `"`), "name", "all", "org", "north", "query", "bridge"}
	shown := form.between(`name="to" rows="2" spellcheck="false">`, "<")
	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	w.crawl()
	w.deliver()
	_, err := w.app.Subscriptions.Edit(t.Context(), "all", subscriptions.Settings{To: &[]string{hook, second}, Notify: new(subscription.Every)})
	w.check(err)

	u.post(path, append(older, "to", shown)...).at("/subscriptions/all@north")
	if s, _ := w.app.Subscriptions.Get(t.Context(), "all"); len(s.To) != 2 || s.Notify != subscription.Every || s.Query != "bridge" {
		t.Errorf("the subscription is %+v", s)
	}
	replaced := append(slices.Clone(older), "to", strings.Replace(w.site.URL("/topic"), "http", "ntfy+http", 1))
	u.post(path, replaced...).has("Nothing is saved yet", `name="discards" value="1"`)
	u.get("/subscriptions/all").has("Waiting <b>1</b>")
	u.post(path, append(replaced, "discards", "1")...).lacks("Waiting <b>1</b>")
}

func TestWhatIsWrongWithASubscriptionIsToldInTheReadersLanguage(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	u.header.Set("Accept-Language", "it")
	u.post("/new-subscription", "name", "a", "query", "*", "org", "nroth").is(http.StatusUnprocessableEntity).has("organizzazione “nroth”")
	u.post("/new-subscription", "name", "a", "query", "(kettle", "rule.op", "AND", "rule-0.op", ":", "rule-0.value", "kettle").
		has("colonna 1: questa ( non viene chiusa", `name="rule-0.value" value="kettle"`)
	u.post("/new-subscription", "name", "a", "query", "offerprice < 9").has(`class="notice warn"`, "intendevi offersprice?")
	u.post("/new-subscription", "name", "b", "edited", "rules", "rule.op", "<", "rule.attribute", "prezzo", "rule.value", "9").has("offersprice < 9")
}

func TestARunsWarningsAreInTheReadersLanguage(t *testing.T) {
	w := newWorld(t)
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/")}, Choices: source.Choices{Name: new("town"), MaxPages: new(1)}})
	w.check(err)
	u := w.admin()
	u.get("/sources/town").has("at its “Page limit” of 1", `<th class="num">Removed`)
	u.header.Set("Accept-Language", "it")
	u.get("/sources/town").has("Il sito ha raggiunto").lacks("--max-pages")
}

func TestAViewerIsShownNoForm(t *testing.T) {
	w := newWorld(t)
	w.subscribe("*")
	u := w.signedIn("reader", service.Viewer, "")
	for _, path := range []string{"/new-source", "/new-subscription", "/subscriptions/all/edit"} {
		u.get(path).is(http.StatusForbidden).lacks("<form")
	}
}

func TestAnAddressThatDoesNotAnswerIsToldInTheReadersLanguage(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	w.site.Down()
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{})
	w.check(err)
	u := w.admin()
	u.header.Set("Accept-Language", "it")
	u.get("/sources/town").has("riprova più tardi")
	gone := httptest.NewServer(nil)
	gone.Close()
	u.post("/new-source", "address", gone.URL).has("impossibile connettersi").lacks("--proxy", "--kind")
}
