package dashboard_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func (w *world) speaker(language string) *user {
	u := w.signedIn(language, "", "")
	u.header.Set("Accept-Language", language)
	return u
}

func TestWhatRunsFoundIsToldInTheReadersLanguage(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/", testsite.Page("Town", "<p>Welcome to the town.</p>", "/notices", "/private", "/gone", "/fees.pdf"))
	w.crawl()
	w.site.Set("/notices", notice("The bridge is closed until Monday."))
	w.crawl()
	ru, it := w.speaker("ru"), w.speaker("it")
	ru.get(w.page("/notices")).has("Ничто не говорит о том").lacks("nothing shows")
	it.get(w.page("/notices")).has("Nulla indica")
	ru.get(w.page("/private")).has("Это запрещает robots.txt сайта (Disallow: /private)")
	it.get(w.page("/gone")).has("Il server ha risposto 404")
	ru.get("/sources/town").has("/ на 127.0.0.1", "укажите там pdf").lacks("--files", "freshet source")

	ru.post("/new-source", "address", w.site.URL("/notices")).has("(/ на 127.0.0.1")

	w.site.Serve("/feed", testsite.Reply{Status: http.StatusForbidden})
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/feed")}, Choices: source.Choices{Name: new("feed"), Kind: new(source.Feed)}})
	w.check(err)
	for _, screen := range []string{"/sources/feed", "/events"} {
		ru.get(screen).has("сервер ответил 403").lacks("the server answered", "--sign-in")
	}
	ru.get("/sources/feed").has("Только этот адрес", "не назвал ни одного хаба")
}

func TestAFailingDestinationIsToldInTheReadersLanguage(t *testing.T) {
	w := newWorld(t)
	w.site.Serve("/hook", testsite.Reply{Status: http.StatusInternalServerError, Body: "out of order"})
	w.site.Serve("/picky", testsite.Reply{Status: http.StatusBadRequest})
	w.subscribe("*", w.site.URL("/hook"), w.site.URL("/picky"))
	w.crawl()
	w.site.Set("/notices", notice("The bridge is closed until Monday."))
	w.crawl()
	w.deliver()
	ru := w.speaker("ru")
	ru.get("/").has("ответил 500 Internal Server Error: out of order")
	ru.get("/subscriptions/all").has("ответил 500", "ответил 400").lacks("answered")
	ru.post("/subscriptions/all/test").has("ответил 400").lacks("answered")
}

func TestWhatWasMistypedIsToldInTheReadersLanguage(t *testing.T) {
	it := newWorld(t).speaker("it")
	it.post("/new-source", "address", "http//127.0.0.1").has("non è un indirizzo web")
	for field, want := range map[string]string{"to": "una destinazione inizia con", "quiet": "“", "timezone": "“Fuso orario”"} {
		it.post("/new-subscription", "name", "n", "query", "*", field, "wrong").has(want).lacks("--" + field)
	}
}

func TestADetailKeepsItsSourcesCredentialHidden(t *testing.T) {
	w := newWorld(t)
	const key = "k3J9xQ2mZ7pL5vR8tW1y"
	w.site.Set("/robots.txt", "User-agent: *\nDisallow: /rota?token="+key+"\n")
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/rota?token=" + key)}, Choices: source.Choices{Name: new("rota")}})
	w.check(err)
	ru := w.speaker("ru")
	for _, screen := range []string{"/sources/rota", "/events"} {
		ru.get(screen).has("это запрещает robots.txt сайта").lacks(key)
	}
}

func TestAFileThatIsNotReadSaysSo(t *testing.T) {
	w := newWorld(t)
	w.site.Serve("/plan.zip", testsite.Reply{Body: "PK\x03\x04", ContentType: "application/zip"})
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/plan.zip")}})
	w.check(err)
	w.speaker("it").get(w.page("/plan.zip")).has("Byte per byte", "I file di tipo zip non vengono letti")
}

func TestLongerWordsFitTheirPlaces(t *testing.T) {
	w := newWorld(t)
	w.site.Serve("/hook", testsite.Reply{Status: http.StatusInternalServerError})
	w.subscribe("*", w.site.URL("/hook"))
	w.crawl()
	w.site.Set("/notices", notice("The bridge is closed until Monday."))
	w.crawl()
	w.deliver()
	b := w.browser()
	b.signIn()
	const (
		sticksOut = `[...document.querySelectorAll("main :is(button, .tabs a, .tile time)")].filter(e =>
			e.checkVisibility() && e.getBoundingClientRect().right > e.closest(".tabs, .tile, .card, main").getBoundingClientRect().right)`
		squeezed = `[...document.querySelectorAll(".rows .grow")].filter(e => e.offsetWidth < 150)`
		broken   = `[...document.querySelectorAll("th")].filter(e => !e.innerText.includes(" ") && (r => (r.selectNodeContents(e), r.getClientRects().length > 1))(new Range))`
	)
	for _, c := range []struct {
		language      string
		width         int64
		screen, wrong string
	}{
		{"ru", 360, w.page("/private"), sticksOut}, {"ru", 360, "/sources/town/rules", sticksOut}, {"ru", 360, "/", squeezed}, {"it", 1120, "/sources", broken},
	} {
		_, err := chromedp.Call(b.ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "test", AcceptLanguage: c.language})
		w.check(err)
		b.look(c.width, "light")
		b.open(c.screen)
		if found := evaluate[[]string](b, c.wrong+`.map(e => e.innerText)`); len(found) > 0 {
			t.Errorf("%s in %s has no room for %q", c.screen, c.language, found)
		}
	}
}
