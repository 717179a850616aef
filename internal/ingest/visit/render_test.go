package visit_test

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
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// announce lets a test see which pages were opened in the browser.
const announce = `<script>fetch("/opened" + location.pathname)</script>`

// opened returns the pages with announce that were opened since the site last forgot.
func opened(w *testapp.World) []string {
	var paths []string
	for _, request := range w.Site.Requests() {
		if path, found := strings.CutPrefix(request.URI, "/opened"); found {
			paths = append(paths, path)
		}
	}
	return paths
}

// shell is a page that fills itself from /data and its own path.
const shell = `<!doctype html><title>Town</title><main id=app>Loading…</main><script>
	fetch("/data" + location.pathname).then(r => r.ok ? r.text() : "<p>Sorry, that did not work.</p>").then(html => app.innerHTML = html)</script>`

func wantRendered(w *testapp.World, paths ...string) {
	w.T.Helper()
	var rendered []string
	for path, page := range w.Pages() {
		if page.Rendering == "browser" {
			rendered = append(rendered, path)
		}
	}
	w.WantSame("rendered pages", paths, rendered)
}

func wantText(w *testapp.World, path, part string) {
	w.T.Helper()
	if text := w.Text(path); !strings.Contains(text, part) {
		w.T.Errorf("%s lacks %q: %q", path, part, text)
	}
}

func wantRenderingWhy(w *testapp.World, path, part string) {
	w.T.Helper()
	e, err := w.App.Pages.Why(w.T.Context(), w.Site.URL(path))
	if w.Check(err); !strings.Contains(e.RenderingWhy, part) {
		w.T.Errorf("why %s lacks %q: %q", path, part, e.RenderingWhy)
	}
}

func TestMixedSiteIsIndexedWithNoSettings(t *testing.T) {
	vue, err := os.ReadFile("/usr/share/javascript/vue/vue.min.js")
	if err != nil {
		corpus.Missing(t, "Vue is not installed: apt-get install libjs-vue")
	}
	guides := testapp.Numbered("/guides/%d", 6)
	pages := testapp.Town(append([]string{"/plain", "/news", "/links", "/shop", "/app", "/vue", "/consent"}, guides...)...)
	for _, path := range guides {
		pages[path] += announce
	}
	pages["/consent"] += announce + `<script>document.querySelector("main").insertAdjacentHTML("beforeend", "<div><p>We use cookies to improve " +
		"your visit, to measure it and to show you offers. <a href=/cookies>Read our policy</a></p><button>Accept all</button></div>")</script>`
	pages["/news"], pages["/hidden"] = shell, testapp.Article("Hidden")
	pages["/links"] += `<script>document.body.insertAdjacentHTML("beforeend", "<a href=/hidden>More</a>")</script>`
	pages["/shop"] += `<script>fetch("/data/shop").then(r => r.text()).then(text =>
		document.head.append(Object.assign(document.createElement("script"), {type: "application/ld+json", text})))</script>`
	pages["/app"] = `<!doctype html><title>App</title><nav><a href="#/news">News</a> <a href="#/events">Events</a> <a href="#top">Top</a></nav>
		<main id=app></main><script>fetch("/data/app" + location.hash.slice(1)).then(r => r.text()).then(html => app.innerHTML = html)</script>`
	pages["/vue"] = `<!doctype html><title>Vue</title><noscript>Please enable JavaScript to continue.</noscript><div id=app></div>
		<script src=/vue.js></script><script>new Vue({el: "#app", data: {html: ""}, template: "<main><h1>Notices</h1><div v-html=html></div></main>",
		async mounted() { this.html = await (await fetch("/data/vue")).text() }})</script>`
	w := testapp.NewWithBrowser(t, pages)
	w.Site.Serve("/vue.js", testsite.Reply{ContentType: "text/javascript", Body: string(vue)})
	for _, path := range []string{"/news", "/app", "/app/news", "/app/events", "/vue"} {
		w.SetData(path, testapp.Prose("data of "+path))
	}
	kettle := func(price int) string {
		return fmt.Sprintf(`{"@context":"https://schema.org","@type":"Product","name":"Kettle","offers":{"price":%d}}`, price)
	}
	w.SetData("/shop", kettle(29))

	first := w.CrawlWith(testapp.Always())
	rendered := []string{"/news", "/links", "/shop", "/app", "/app#/news", "/app#/events", "/vue"}
	w.WantStored(append(append([]string{"/", "/plain", "/consent", "/hidden"}, rendered...), guides...)...)
	wantRendered(w, rendered...)
	wantText(w, "/app#/events", testapp.Prose("data of /app/events")[3:80])
	wantText(w, "/vue", testapp.Prose("data of /vue")[3:80])
	wantRenderingWhy(w, "/news", "scripts add")
	wantRenderingWhy(w, "/plain", "runs no scripts")
	if opened := opened(w); len(opened) != 4 || len(first.Warnings) > 0 {
		t.Errorf("of the static pages, /consent and three guides should be compared: %q; warnings: %q", opened, first.Warnings)
	}
	w.Events()
	w.Site.Forget()

	w.SetData("/vue", testapp.Prose("data of /vue")+"<p>The bridge is closed on Friday.</p>")
	w.SetData("/shop", kettle(19))
	w.Site.Set("/guides/1", testapp.Edited("/guides/1", "Bring your own bags.")+announce)
	w.Crawl()
	w.WantEvents("changed /vue", "item changed Kettle", "changed /guides/1")
	w.WantSame("static pages opened in the second run", nil, opened(w))
}

func TestFailedRendersKeepTheStoredPage(t *testing.T) {
	pages := testapp.Town("/news", "/loop", "/other")
	pages["/news"], pages["/loop"] = shell, `<title>Loop</title><script>for (;;);</script>`
	w := testapp.NewWithBrowser(t, pages)
	w.SetData("/news", testapp.Prose("news"))
	w.CrawlWith(source.Choices{Exclude: w.Patterns("/loop")})
	w.Events()

	w.Site.Serve("/data/news", testsite.Reply{Status: http.StatusForbidden})
	w.Full()
	if page := w.WantPage("/news", source.Failing, source.ServerError); !strings.Contains(page.Detail, "/data/news answered 403") {
		t.Errorf("detail: %s", page.Detail)
	}
	w.SetData("/news", testapp.Prose("news"))
	timeout := source.Duration(4 * time.Second)
	w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}, Choices: source.Choices{Exclude: w.Patterns("/none"), Timeout: &timeout}})
	w.WantPage("/loop", source.Failing, source.Timeout)
	w.WantPage("/news", source.Indexed, "")

	w.UseBrowser("off")
	for range 5 {
		w.WantWarning(w.Full(), "install Chromium")
	}
	w.WantPage("/news", source.Failing, source.ServerError)
	wantText(w, "/news", testapp.Prose("news")[3:80])
	w.WantEvents("created /loop")
}

func TestChangeOfClassIsNoChangeOfContent(t *testing.T) {
	chromium := testserver.Chromium(t)
	pages := testapp.Town("/a", "/b", "/static")
	pages["/a"], pages["/b"], pages["/c"] = shell, shell, testapp.Article("C")
	pages["/static"] += announce
	w := testapp.New(t, pages)
	w.SetData("/a", testapp.Prose("a")+`<a href=/c>C</a><script type="application/ld+json">{"@type":"Event","name":"Fair"}</script>`)
	w.SetData("/b", testapp.Prose("b"))
	if run := w.Crawl(); len(run.Warnings) != 1 || !strings.Contains(run.Warnings[0], "and 1 more: it looks empty") {
		t.Errorf("warnings without a browser: %q", run.Warnings)
	}
	w.Events()

	w.UseBrowser(chromium) // no page is due
	w.Crawl()
	wantRendered(w, "/a", "/b")
	w.WantEvents("reindexed /a", "baseline /b", "baseline /c", "item baseline Fair")

	w.Override("/a", source.Override{Render: source.RenderNever})
	w.Override("/c", source.Override{Render: source.RenderAlways})
	w.Crawl()
	wantRendered(w, "/b", "/c")
	wantRenderingWhy(w, "/a", "--render is never")
	w.WantEvents("reindexed /a", "reindexed /c")

	// The static page is compared again in time, and when it changes shape.
	w.Site.Forget()
	w.Clock.Advance(31 * testapp.Day)
	w.Crawl()
	w.WantSame("opened after a month", []string{"/static"}, opened(w))
	w.Site.Set("/static", strings.Replace(shell, "Town", "/static", 1))
	w.SetData("/static", "<h1>/static</h1>"+testapp.Prose("/static"))
	w.Full()
	wantRendered(w, "/b", "/c", "/static")
	w.WantEvents("reindexed /static")
}

func TestABrokenRequestDoesNotKeepAPageUndecided(t *testing.T) {
	w := testapp.NewWithBrowser(t, testsite.Pages{"/": testapp.Article("Home") + announce})
	w.Site.Serve("/opened/", testsite.Reply{Status: http.StatusInternalServerError})
	w.WantWarning(w.Crawl(), "read without its scripts")
	w.Full()
	wantRenderingWhy(w, "/", "answered 500")
	w.Site.Forget()
	w.Full()
	w.WantSame("opened in the third run", nil, opened(w))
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
	w := testapp.NewWithBrowser(t, testsite.Pages{
		"/": testapp.Article("Home") + `<script>document.querySelector("main").insertAdjacentHTML("beforeend", "<p>Shut until Easter.</p>")</script>`,
	})
	w.Restart(func() {
		w.Config.Getenv = func(name string) string {
			return map[string]string{"FRESHET_AI_URL": server.URL, "FRESHET_AI_MODEL": "small"}[name]
		}
	})
	w.Crawl()
	wantRendered(w, "/")
	wantRenderingWhy(w, "/", `the model small takes for real content: "It is a notice."`)

	broken.Store(true)
	page, err := w.App.Pages.ExtractURL(t.Context(), w.Start, pages.ExtractOptions{})
	if w.Check(err); page.Rendering != "static" || !strings.Contains(fmt.Sprint(page.Warnings), "word overlap decided") {
		t.Errorf("with a model that fails: %+v", page)
	}
	page, err = w.App.Pages.ExtractURL(t.Context(), w.Start, pages.ExtractOptions{Render: new(source.RenderAlways)})
	if w.Check(err); page.Rendering != "browser" || !strings.Contains(page.Text, "Easter") {
		t.Errorf("with --render always: %+v", page)
	}
}

func TestOneRouteIsWatchedAsAPage(t *testing.T) {
	w := testapp.NewWithBrowser(t, testsite.Pages{"/": strings.Replace(shell, "location.pathname", "location.hash.slice(1)", 1)})
	w.SetData("/news", testapp.Prose("news"))
	w.Start += "#/news"
	w.CrawlWith(source.Choices{Kind: new(source.SinglePage)})
	wantText(w, "/", testapp.Prose("news")[3:80])
}

func TestBotCheckIsNotRun(t *testing.T) {
	pages := testapp.Town("/gate")
	pages["/gate"] = `<title>Checking your browser</title>` + announce
	w := testapp.New(t, pages)
	w.UseBrowser("/bin/false")
	if run := w.Crawl(); len(run.Warnings) > 0 {
		t.Errorf("a browser was asked for: %q", run.Warnings)
	}
	w.WantPage("/gate", source.Failing, source.Blocked)
}

// The manual has no scripts, so each page is given one, as most static sites have.
func TestFewPagesOfAStaticSiteAreRendered(t *testing.T) {
	chromium := testapp.ChromiumOnce(t)
	w, root := testapp.NewManual(t)
	w.UseBrowser(chromium)
	files, err := filepath.Glob(filepath.Join(root, "*.html"))
	w.Check(err)
	for _, file := range files {
		w.Rewrite(file, func(page string) string {
			return page + `<script>fetch("` + w.Site.URL("/opened") + `" + location.pathname)</script>`
		})
	}
	w.Crawl()
	wantRendered(w)
	n := len(opened(w))
	if t.Logf("%d of %d pages were opened", n, len(files)); n == 0 || n > len(files)/50 {
		t.Error("that is none, or over 2%")
	}
	w.Site.Forget()
	w.Full()
	w.WantSame("opened in the second run", nil, opened(w))
}
