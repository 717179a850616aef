package dashboard_test

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

const kettle = `<!doctype html><title>Kettle</title><link rel=stylesheet href=/shop.css><body>
<h1>Kettle</h1><div class="css-1a2b3c offer"><p class="kXqTzv price">20 euros</p><p class=viewers>7 people are looking</p></div>
<p class=stock>In stock</p><button id=more onclick="more.outerHTML = '<p class=extra>Two years of warranty</p>'">More</button>
<img src=/loaded.png alt=Photo><p style="background: url(/loaded.png)">Sold by the town shop</p>`

func TestPickerWorksByKeyboardAndPassesAxe(t *testing.T) {
	axe := axeScript(t)
	w := newWorld(t)
	w.site.Set("/kettle", kettle+`<script>fetch("/loaded.json"); parent.document.title = "ran"</script>`)
	w.site.Serve("/shop.css", testsite.Reply{ContentType: "text/css", Body: `.price { color: rgb(0, 80, 0); background: url(/loaded.png) }`})
	b := w.browser()
	b.look(1280, "light")
	b.signIn()
	b.open("/new-source")
	b.write("[name=address]", w.site.URL("/kettle")+"\r")
	b.press("Choose a part")
	b.sees("#compared", "In stock")
	b.until(`(page => page.querySelector(".price") && getComputedStyle(page.querySelector(".price")).color == "rgb(0, 80, 0)")(stage.firstElementChild.contentDocument)`)

	b.focus("#stage")
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown))
	b.sees("#cursor", "20 euros")
	b.do(chromedp.KeyEvent(kb.ArrowLeft + "\r"))
	b.sees("[name=select]", "div.offer")
	b.until(`compared.textContent.includes("7 people") && !compared.textContent.includes("In stock")`)
	b.focus("[name=mode]")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.focus("#stage")
	b.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowDown + "\r"))
	b.until(`compared.textContent == "20 euros"`)
	b.press("Add a step")

	// The page's own markup is not the dashboard's to answer for.
	evaluate[bool](b, axe+"; true")
	b.passesAxe("the picker, wide and light", "iframes: false")
	b.look(360, "dark")
	b.passesAxe("the picker, narrow and dark", "iframes: false")
	b.showsMarkupAsText("the picker", false)
	if w.site.Count("/loaded.png")+w.site.Count("/loaded.json") > 0 || evaluate[string](b, "document.title") == "ran" {
		t.Errorf("the page has run or loaded something: %v", w.site.Requests())
	}

	b.write("[name=name]", "kettle")
	b.press("Start watching")
	b.sees("h1", "kettle")
	s, err := w.app.Sources.Get(t.Context(), "kettle")
	if w.check(err); fmt.Sprint(s.Kind, s.Select, s.Ignore) != "page[div.offer] [p.viewers]" {
		t.Errorf("saved: %+v", s.Settings)
	}
}

func TestStepsAreTriedSavedAndPictured(t *testing.T) {
	w := newWorld(t)
	w.config.Browser = testserver.Chromium(t)
	w.open()
	w.site.Set("/kettle", kettle+"<input id=code>")
	_, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: w.site.URL("/kettle"), Choices: source.Choices{Name: new("kettle"), Kind: new(source.SinglePage)}})
	w.check(err)
	u, other := w.admin(), w.signedIn("other", service.Admin, "")
	steps := func(button, value string, more ...string) []string {
		return append(more, "steps.verb", "fill", "steps.target", "#code", "steps.value", value, "steps.verb", "click", "steps.target", button, "steps.value", "")
	}
	copyOf := "/previews/" + u.post("/sources/kettle/picker", steps("#more", "hunter2")...).between(`name="preview" value="`, `"`)
	u.post(copyOf, "select", ".extra").has("Two years of warranty")
	other.get(copyOf).is(http.StatusNotFound)
	w.signedIn("viewer", service.Viewer, "").post("/sources/kettle/picker", steps("#more", "")...).lacks("/previews/")

	u.post("/sources/kettle/picker", steps("#less", "hunter2")...).has("step 2 (click #less) failed", "/picture")
	u.post("/sources/kettle/picker", steps("#less", "hunter2", "save", "1")...)
	u.get("/sources/kettle/picker").has("#less", "***").lacks("hunter2")
	_, err = w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{"kettle"}})
	w.check(err)
	u.get("/sources/kettle").has("step 2 (click #less) failed", "/sources/kettle/picture")
	u.get("/sources/kettle/picture").is(http.StatusOK)
}

func TestAnOlderPickerFormKeepsWhatWasChangedMeanwhile(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/kettle", kettle)
	choices := source.Choices{Name: new("kettle"), Kind: new(source.SinglePage), Select: []string{".price"}, Steps: new("- click: button")}
	_, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: w.site.URL("/kettle"), Choices: choices})
	w.check(err)
	u := w.admin()
	was := html.UnescapeString(u.get("/sources/kettle/picker").between(`name="was" value="`, `"`))
	u.post("/sources/kettle/settings", "ignore", ".viewers", "steps", "- click: a", "sign_in", "- goto: /login")
	for _, selector := range []string{".price", ".stock", ""} {
		u.post("/sources/kettle/picker", "was", was, "select", selector, "steps.verb", "click", "steps.target", "button", "save", "1").at("/sources/kettle")
		s, err := w.app.Sources.Get(t.Context(), "kettle")
		if w.check(err); strings.Join(s.Select, "") != selector || len(s.Ignore) != 1 || strings.Contains(s.Steps, "button") || s.SignIn == "" {
			t.Errorf("after choosing %q: %+v", selector, s.Settings)
		}
	}
}

func TestTheChoiceOfDocumentsOutlastsARefusalAndThePicker(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/", testsite.Page("Town", "<p>Welcome.</p>", "/fees.pdf"))
	u, typed := w.admin(), []string{"address", w.site.URL("/"), "files", "pdf"}
	u.post("/new-source", append(typed, "name", "a/b", "save", "1")...).has(`value="pdf" checked`)
	u.post("/new-source/picker", typed...).has(`name="files" value="pdf"`, `value="site" selected`)
	u.post("/new-source/picker", append(typed, "name", "town", "save", "1")...).at("/sources/town")
	if s := w.source(); fmt.Sprint(s.Files) != "[pdf]" {
		t.Errorf("saved: %+v", s.Settings)
	}
}

func TestLinksLeadToTheirOwnSourcesCopy(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/kettle", kettle)
	for _, name := range []string{"price", "stock"} {
		choices := source.Choices{Name: &name, Kind: new(source.SinglePage), Select: []string{"." + name}}
		_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/kettle")}, Choices: choices})
		w.check(err)
	}
	u := w.admin()
	for _, name := range []string{"price", "stock"} {
		for _, list := range []string{"/sources/" + name + "/pages", "/events?baseline=on&source=" + name} {
			link := html.UnescapeString(u.get(list).between(`href="/page?`, `"`))
			u.get("/page?" + link).has(`name="source" value="` + name + `"`)
		}
	}
}
