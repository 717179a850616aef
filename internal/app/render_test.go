package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func (w *world) useBrowser(location string) { w.restart(func() { w.config.Browser = location }) }

// chromiumOnce is for the tests that would learn nothing from a second pass on other stores.
func chromiumOnce(t *testing.T) string {
	if os.Getenv("FRESHET_TEST_STORES") == "servers" {
		t.Skip("TestChangeOfClassIsNoChangeOfContent covers what rendering asks of the stores")
	}
	return testserver.Chromium(t)
}

func newBrowserWorld(t *testing.T, pages testsite.Pages) *world {
	chromium := chromiumOnce(t)
	w := newWorld(t, pages)
	w.useBrowser(chromium)
	return w
}

// announce lets a test see which pages were opened in the browser.
const announce = `<script>fetch("/opened" + location.pathname)</script>`

// opened returns the pages with announce that were opened since the site last forgot.
func (w *world) opened() []string {
	var paths []string
	for _, request := range w.site.Requests() {
		if path, found := strings.CutPrefix(request.URI, "/opened"); found {
			paths = append(paths, path)
		}
	}
	return paths
}

// shell is a page that fills itself from /data and its own path.
const shell = `<!doctype html><title>Town</title><main id=app>Loading…</main><script>
	fetch("/data" + location.pathname).then(r => r.ok ? r.text() : "<p>Sorry, that did not work.</p>").then(html => app.innerHTML = html)</script>`

func (w *world) setData(path, html string) {
	w.site.Serve("/data"+path, testsite.Reply{ContentType: "text/plain", Body: html})
}

func (w *world) wantRendered(paths ...string) {
	w.t.Helper()
	var rendered []string
	for path, page := range w.pages() {
		if page.Rendering == "browser" {
			rendered = append(rendered, path)
		}
	}
	w.wantSame("rendered pages", paths, rendered)
}

func (w *world) wantText(path, part string) {
	w.t.Helper()
	if text := w.text(path); !strings.Contains(text, part) {
		w.t.Errorf("%s lacks %q: %q", path, part, text)
	}
}

func (w *world) wantRenderingWhy(path, part string) {
	w.t.Helper()
	e, err := w.app.Pages.Why(w.t.Context(), w.site.URL(path))
	if w.check(err); !strings.Contains(e.RenderingWhy, part) {
		w.t.Errorf("why %s lacks %q: %q", path, part, e.RenderingWhy)
	}
}

func TestMixedSiteIsIndexedWithNoSettings(t *testing.T) {
	vue, err := os.ReadFile("/usr/share/javascript/vue/vue.min.js")
	if err != nil {
		corpus.Missing(t, "Vue is not installed: apt-get install libjs-vue")
	}
	guides := numbered("/guides/%d", 6)
	pages := town(append([]string{"/plain", "/news", "/links", "/shop", "/app", "/vue", "/consent"}, guides...)...)
	for _, path := range guides {
		pages[path] += announce
	}
	pages["/consent"] += announce + `<script>document.querySelector("main").insertAdjacentHTML("beforeend", "<div><p>We use cookies to improve " +
		"your visit, to measure it and to show you offers. <a href=/cookies>Read our policy</a></p><button>Accept all</button></div>")</script>`
	pages["/news"], pages["/hidden"] = shell, article("Hidden")
	pages["/links"] += `<script>document.body.insertAdjacentHTML("beforeend", "<a href=/hidden>More</a>")</script>`
	pages["/shop"] += `<script>fetch("/data/shop").then(r => r.text()).then(text =>
		document.head.append(Object.assign(document.createElement("script"), {type: "application/ld+json", text})))</script>`
	pages["/app"] = `<!doctype html><title>App</title><nav><a href="#/news">News</a> <a href="#/events">Events</a> <a href="#top">Top</a></nav>
		<main id=app></main><script>fetch("/data/app" + location.hash.slice(1)).then(r => r.text()).then(html => app.innerHTML = html)</script>`
	pages["/vue"] = `<!doctype html><title>Vue</title><noscript>Please enable JavaScript to continue.</noscript><div id=app></div>
		<script src=/vue.js></script><script>new Vue({el: "#app", data: {html: ""}, template: "<main><h1>Notices</h1><div v-html=html></div></main>",
		async mounted() { this.html = await (await fetch("/data/vue")).text() }})</script>`
	w := newBrowserWorld(t, pages)
	w.site.Serve("/vue.js", testsite.Reply{ContentType: "text/javascript", Body: string(vue)})
	for _, path := range []string{"/news", "/app", "/app/news", "/app/events", "/vue"} {
		w.setData(path, prose("data of "+path))
	}
	kettle := func(price int) string {
		return fmt.Sprintf(`{"@context":"https://schema.org","@type":"Product","name":"Kettle","offers":{"price":%d}}`, price)
	}
	w.setData("/shop", kettle(29))

	first := w.crawlWith(always())
	rendered := []string{"/news", "/links", "/shop", "/app", "/app#/news", "/app#/events", "/vue"}
	w.wantStored(append(append([]string{"/", "/plain", "/consent", "/hidden"}, rendered...), guides...)...)
	w.wantRendered(rendered...)
	w.wantText("/app#/events", prose("data of /app/events")[3:80])
	w.wantText("/vue", prose("data of /vue")[3:80])
	w.wantRenderingWhy("/news", "scripts add")
	w.wantRenderingWhy("/plain", "runs no scripts")
	if opened := w.opened(); len(opened) != 4 || len(first.Warnings) > 0 {
		t.Errorf("of the static pages, /consent and three guides should be compared: %q; warnings: %q", opened, first.Warnings)
	}
	w.events()
	w.site.Forget()

	w.setData("/vue", prose("data of /vue")+"<p>The bridge is closed on Friday.</p>")
	w.setData("/shop", kettle(19))
	w.site.Set("/guides/1", edited("/guides/1", "Bring your own bags.")+announce)
	w.crawl()
	w.wantEvents("changed /vue", "item changed Kettle", "changed /guides/1")
	w.wantSame("static pages opened in the second run", nil, w.opened())
}

func TestFailedRendersKeepTheStoredPage(t *testing.T) {
	pages := town("/news", "/loop", "/other")
	pages["/news"], pages["/loop"] = shell, `<title>Loop</title><script>for (;;);</script>`
	w := newBrowserWorld(t, pages)
	w.setData("/news", prose("news"))
	w.crawlWith(source.Choices{Exclude: w.patterns("/loop")})
	w.events()

	w.site.Serve("/data/news", testsite.Reply{Status: http.StatusForbidden})
	w.full()
	if page := w.wantPage("/news", source.Failing, source.ServerError); !strings.Contains(page.Detail, "/data/news answered 403") {
		t.Errorf("detail: %s", page.Detail)
	}
	w.setData("/news", prose("news"))
	timeout := source.Duration(4 * time.Second)
	w.run(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}, Choices: source.Choices{Exclude: w.patterns("/none"), Timeout: &timeout}})
	w.wantPage("/loop", source.Failing, source.Timeout)
	w.wantPage("/news", source.Indexed, "")

	w.useBrowser("off")
	for range 5 {
		w.wantWarning(w.full(), "install Chromium")
	}
	w.wantPage("/news", source.Failing, source.ServerError)
	w.wantText("/news", prose("news")[3:80])
	w.wantEvents("created /loop")
}

func TestChangeOfClassIsNoChangeOfContent(t *testing.T) {
	chromium := testserver.Chromium(t)
	pages := town("/a", "/b", "/static")
	pages["/a"], pages["/b"], pages["/c"] = shell, shell, article("C")
	pages["/static"] += announce
	w := newWorld(t, pages)
	w.setData("/a", prose("a")+`<a href=/c>C</a><script type="application/ld+json">{"@type":"Event","name":"Fair"}</script>`)
	w.setData("/b", prose("b"))
	if run := w.crawl(); len(run.Warnings) != 1 || !strings.Contains(run.Warnings[0], "and 1 more: it looks empty") {
		t.Errorf("warnings without a browser: %q", run.Warnings)
	}
	w.events()

	w.useBrowser(chromium) // no page is due
	w.crawl()
	w.wantRendered("/a", "/b")
	w.wantEvents("reindexed /a", "baseline /b", "baseline /c", "item baseline Fair")

	w.override("/a", source.Override{Render: source.RenderNever})
	w.override("/c", source.Override{Render: source.RenderAlways})
	w.crawl()
	w.wantRendered("/b", "/c")
	w.wantRenderingWhy("/a", "--render is never")
	w.wantEvents("reindexed /a", "reindexed /c")

	// The static page is compared again in time, and when it changes shape.
	w.site.Forget()
	w.clock.Advance(31 * day)
	w.crawl()
	w.wantSame("opened after a month", []string{"/static"}, w.opened())
	w.site.Set("/static", strings.Replace(shell, "Town", "/static", 1))
	w.setData("/static", "<h1>/static</h1>"+prose("/static"))
	w.full()
	w.wantRendered("/b", "/c", "/static")
	w.wantEvents("reindexed /static")
}

func TestABrokenRequestDoesNotKeepAPageUndecided(t *testing.T) {
	w := newBrowserWorld(t, testsite.Pages{"/": article("Home") + announce})
	w.site.Serve("/opened/", testsite.Reply{Status: http.StatusInternalServerError})
	w.wantWarning(w.crawl(), "read without its scripts")
	w.full()
	w.wantRenderingWhy("/", "answered 500")
	w.site.Forget()
	w.full()
	w.wantSame("opened in the third run", nil, w.opened())
}

func TestModelDecidesWhatAmountsDoNot(t *testing.T) {
	var broken atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		content, _ := json.Marshal(`{"reason":"It is a notice.","real_content":true}`)
		if broken.Load() {
			content = []byte(`"Certainly!"`)
		}
		fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%s}}]}`, content)
	}))
	t.Cleanup(server.Close)
	w := newBrowserWorld(t, testsite.Pages{
		"/": article("Home") + `<script>document.querySelector("main").insertAdjacentHTML("beforeend", "<p>Shut until Easter.</p>")</script>`,
	})
	w.restart(func() {
		w.config.Getenv = func(name string) string {
			return map[string]string{"FRESHET_AI_URL": server.URL, "FRESHET_AI_MODEL": "small"}[name]
		}
	})
	w.crawl()
	w.wantRendered("/")
	w.wantRenderingWhy("/", `the model small takes for real content: "It is a notice."`)

	broken.Store(true)
	page, err := w.app.Pages.ExtractURL(t.Context(), w.start, pages.ExtractOptions{})
	if w.check(err); page.Rendering != "static" || !strings.Contains(fmt.Sprint(page.Warnings), "word overlap decided") {
		t.Errorf("with a model that fails: %+v", page)
	}
	page, err = w.app.Pages.ExtractURL(t.Context(), w.start, pages.ExtractOptions{Render: new(source.RenderAlways)})
	if w.check(err); page.Rendering != "browser" || !strings.Contains(page.Text, "Easter") {
		t.Errorf("with --render always: %+v", page)
	}
}

func TestOneRouteIsWatchedAsAPage(t *testing.T) {
	w := newBrowserWorld(t, testsite.Pages{"/": strings.Replace(shell, "location.pathname", "location.hash.slice(1)", 1)})
	w.setData("/news", prose("news"))
	w.start += "#/news"
	w.crawlWith(source.Choices{Kind: new(source.SinglePage)})
	w.wantText("/", prose("news")[3:80])
}

func TestBotCheckIsNotRun(t *testing.T) {
	pages := town("/gate")
	pages["/gate"] = `<title>Checking your browser</title>` + announce
	w := newWorld(t, pages)
	w.useBrowser("/bin/false")
	if run := w.crawl(); len(run.Warnings) > 0 {
		t.Errorf("a browser was asked for: %q", run.Warnings)
	}
	w.wantPage("/gate", source.Failing, source.Blocked)
}

// The manual has no scripts, so each page is given one, as most static sites have.
func TestFewPagesOfAStaticSiteAreRendered(t *testing.T) {
	chromium := chromiumOnce(t)
	w, root := newManual(t)
	w.useBrowser(chromium)
	files, err := filepath.Glob(filepath.Join(root, "*.html"))
	w.check(err)
	for _, file := range files {
		w.rewrite(file, func(page string) string {
			return page + `<script>fetch("` + w.site.URL("/opened") + `" + location.pathname)</script>`
		})
	}
	w.crawl()
	w.wantRendered()
	opened := len(w.opened())
	if t.Logf("%d of %d pages were opened", opened, len(files)); opened == 0 || opened > len(files)/50 {
		t.Error("that is none, or over 2%")
	}
	w.site.Forget()
	w.full()
	w.wantSame("opened in the second run", nil, w.opened())
}
