package dashboard_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAWalkThroughByKeyboard(t *testing.T) {
	t.Parallel()
	w := newLiveWorld(t)
	// One page holds the first run up, so that there is something to watch and to stop.
	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	w.site.Handle("/gone", func(answer http.ResponseWriter, r *http.Request) {
		select {
		case <-held:
			http.NotFound(answer, r)
		case <-r.Context().Done():
		}
	})
	b := w.browser()
	b.signIn()

	b.write("[name=address]", w.site.URL("/")+"\r")
	b.sees("blockquote", "Welcome to the town")
	b.write("[name=name]", "town\r")
	b.sees("#progress", "Visited")
	b.sees("#condition", "Running")
	b.press("Stop")
	b.sees("#condition", "Stopped")
	release()
	b.press("Run now")
	b.sees("#condition", "Healthy")
	b.sees(".tile", "Indexed pages\n3")

	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	b.press("More")
	b.press("Full run")
	b.sees(".event ins", "closed")
	b.sees("#condition", "Healthy")
	b.press("Notices")
	b.sees(".diff .before del", "open")
	b.sees(".diff .after ins", "closed")

	b.press("Pages")
	b.write("[name=q]", "private")
	b.until(`document.querySelectorAll("tbody tr").length == 1 && location.search.includes("q=private")`)
	b.press("/private")
	b.press("Index this one page regardless")
	b.sees("h1 .badge", "Indexed")
	b.sees(".passage.main", "Who is on duty")

	b.press("Subscriptions")
	b.press("New subscription")
	b.until(`document.querySelector("#attributes [value=Price]")`)
	b.write("#query", "kind = Product")
	b.sees("#rule-0-value", "Product")
	b.press("Condition")
	b.until(`document.activeElement.id == "rule-1-attribute"`)
	b.write("#rule-1-attribute", "Price")
	b.pick("#rule-1-op", "d")
	b.sees("#query", "kind = Product AND dropped(offersprice)")
	b.sees("#preview .band", "as they stand\n0")
	w.site.Serve("/hook", testsite.Reply{Status: http.StatusNoContent})
	b.write("[name=name]", "drops")
	b.write("[name=to]", w.site.URL("/hook"))
	b.write("#rule-1-value", "10%\r") // saved before the text has caught up
	b.sees("code.query", "kind = Product AND dropped(offersprice, 10%)")

	change := func(price string) {
		w.site.Set("/kettle", product("Kettle", price))
		_, err := w.app.Runs.Start(t.Context(), "town", source.RunOptions{Full: true})
		w.check(err)
	}
	change("30")
	b.sees("#matches .reasons", "49.9 → 30")
	b.sees(".figures", "Delivered 1")

	b.press("Events")
	b.sees("#log ins", "30.00 EUR")
	change("25")
	b.sees("#log ins", "25 EUR")
}

// markup would be an element of the class "crawled" if it were ever taken for HTML, in text or in an attribute.
// Extraction would strip a tag that it knows.
const markup = `"'><x-y class=crawled>bold`

// markedUp fills a world in which every title, address, text and attribute holds markup, and returns all
// its screens. Those that are true must show the markup.
func markedUp(w *world) map[string]bool {
	inAddress := strings.ReplaceAll(markup, " ", "%20")
	path, private := "/a"+inAddress, "/private"+inAddress
	text := html.EscapeString(markup)
	publish := func(version int) {
		page := testsite.Page(text, fmt.Sprintf(`<p>This is the page with markup, as it stood in its version %s.</p><p>%s</p>
			<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":%[3]q,"sku":%[3]q,"color":%[3]q,
			"offers":{"@type":"Offer","price":"%[4]d","priceCurrency":"EUR"}}</script>`, strings.Repeat("next ", version), strings.Repeat(text, version), markup, 50-version))
		w.site.Fallback(func(answer http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.URL.Path, "/a") {
				http.Error(answer, markup, http.StatusNotFound)
				return
			}
			answer.Header().Set("Content-Type", "text/html")
			fmt.Fprint(answer, page)
		})
		w.site.Serve("/feed", testsite.Reply{Body: fmt.Sprintf(`<rss version="2.0"><channel><title>%[1]s</title><item><guid>%[2]d</guid>
			<title>%[1]s %[2]d</title><link>javascript:void(0)</link><category>%[1]s</category></item></channel></rss>`, html.EscapeString(text), version)})
		w.crawl()
		_, err := w.app.Runs.Crawl(w.t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/feed")}, Choices: source.Choices{Name: new("feed"), Kind: new(source.Feed)}})
		w.check(err)
		w.deliver()
	}
	w.site.Set("/", testsite.Page("Town", "<p>Welcome to the town.</p>", path, private))
	w.subscribe("title:bold", w.site.URL("/no-hook"))
	publish(1)
	publish(2)
	_, err := w.app.Sources.AddOverride(w.t.Context(), "town", path, source.Override{ForceIndex: true})
	w.check(err)
	listed, _, err := w.app.Pages.Items(w.t.Context(), w.site.URL(path), 0, 1)
	w.check(err)
	itemURL := "/sources/town/items/" + listed[0].ItemID
	return map[string]bool{
		"/": true, "/sources": false, "/sources/town": true, "/sources/feed": true, "/sources/town/pages": true,
		"/sources/town/settings": false, "/sources/town/overrides": false, "/new-source?address=" + url.QueryEscape(markup): false,
		w.page(path): true, w.page(path) + "&tab=text": true, w.page(path) + "&tab=items": true, w.page(private): true,
		itemURL: true, "/events": true, "/search?q=bold": true, "/subscriptions": false, "/mirrors": false, "/subscriptions/all?secrets=1": true,
		"/subscriptions/all/edit": true, "/new-subscription?attribute=color&value=" + url.QueryEscape(markup): false,
	}
}

// settled waits for the parts of a screen that load by themselves.
func (b *browser) settled() {
	b.t.Helper()
	b.until(`!document.querySelector("#preview") || document.querySelector("#preview .band") && document.querySelector("#attributes")`)
}

func (b *browser) lookAt(address string) {
	b.t.Helper()
	b.open("/new-source?address=" + url.QueryEscape(address))
	b.pick("[name=kind]", "ss")
	b.press("Take a look")
	b.sees("h2", "What Freshet finds there")
}

// showsMarkupAsText also checks that the screen fits its window.
func (b *browser) showsMarkupAsText(screen string, shown bool) {
	if evaluate[bool](b, `!!document.querySelector(".crawled, main script, [href^='javascript']")`) {
		b.t.Errorf("%s has taken crawled text for markup", screen)
	}
	if shown && !strings.Contains(evaluate[string](b, `document.querySelector("main").textContent`), "<x-y class=crawled>") {
		b.t.Errorf("%s does not show the markup as text", screen)
	}
	if extra := evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); extra > 0 {
		b.t.Errorf("%s is %d pixels wider than its window", screen, extra)
	}
}

// passesAxe runs the rules that are named, or all of them for "".
func (b *browser) passesAxe(screen, rules string) {
	for _, finding := range evaluate[[]string](b, `axe.run({resultTypes: ["violations"], preload: false, `+rules+`})
		.then(r => r.violations.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`) {
		b.t.Errorf("%s: %s", screen, finding)
	}
}

// One test makes all three checks, as loading the screens is most of what each would cost.
func TestEveryScreenKeepsMarkupAsTextFitsAPhoneAndPassesAxe(t *testing.T) {
	axe := axeScript(t)
	w := newWorld(t)
	b := w.browser()
	inspect := func(screen string, shown bool) {
		b.settled()
		// The live parts stand still, or axe would measure elements that are gone. One event's attributes stand for all.
		evaluate[bool](b, axe+`; ["htmx:beforeRequest", "htmx:beforeSwap"].forEach(name => document.addEventListener(name, e => e.preventDefault()));
			document.querySelectorAll("details:not(.menu, .event ~ .event *)").forEach(e => e.open = true), true`)
		b.passesAxe(screen+", wide and light", "")
		b.look(360, "dark")
		b.passesAxe(screen+", narrow and dark", `runOnly: ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "link-name", "button-name"]`)
		b.showsMarkupAsText(screen, shown)
		b.look(1280, "light")
	}
	b.look(1280, "light")
	b.open("/")
	inspect("signing in", false)
	b.signIn()
	inspect("the empty overview", false)
	for screen, shown := range markedUp(w) {
		b.open(screen)
		inspect(screen, shown)
	}
	b.lookAt(w.site.URL("/another"))
	inspect("the look at an address", true)
}
