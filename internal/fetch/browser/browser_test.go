package browser_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

// patient is the timeout of a page that is expected to render, however busy the machine.
const patient = 40 * time.Second

// bench is a site, and a session that renders its pages.
type bench struct {
	*testing.T
	site    *testsite.Site
	fetcher *fetch.Session
	session *browser.Session
}

func newPool(t *testing.T, c browser.Config) *browser.Pool {
	t.Helper()
	if c.Location == "" {
		c.Location = testserver.Chromium(t)
	}
	pool := browser.NewPool(c)
	t.Cleanup(pool.Close)
	return pool
}

func newBench(t *testing.T, pool *browser.Pool, edit ...func(*fetch.Profile)) *bench {
	b := &bench{T: t, site: testsite.New(t, nil)}
	profile := fetch.Profile{Home: b.url("/"), AllowPrivate: true}
	for _, e := range edit {
		e(&profile)
	}
	b.fetcher = fetch.New(fetch.Config{Resolve: map[string][]netip.Addr{"other.example": {netip.MustParseAddr("127.0.0.1")}}}).Session(profile)
	b.session = pool.Session(b.fetcher)
	t.Cleanup(func() { b.session.Close(); b.fetcher.Close() })
	return b
}

func (b *bench) url(path string) weburl.URL {
	address, err := weburl.Parse(b.site.URL(path))
	if err != nil {
		b.Error(err)
	}
	return address
}

func (b *bench) page(path, body string) browser.Page {
	return browser.Page{URL: b.url(path), Timeout: patient, MaxBytes: 1 << 20, Response: &fetch.Response{
		Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}, "Set-Cookie": {"visit=1"}},
		Body: []byte("<!doctype html><title>T</title><body><div id=app>Loading…</div>" + body),
	}}
}

func (b *bench) render(page browser.Page, want ...string) *browser.Document {
	b.Helper()
	document, err := b.session.Render(b.Context(), page)
	if err != nil {
		b.Errorf("%s: %v", page.URL, err)
		return &browser.Document{}
	}
	for _, part := range want {
		if !strings.Contains(string(document.HTML), part) {
			b.Errorf("%q is not in:\n%s\nlost: %v", part, document.HTML, document.Lost)
		}
	}
	return document
}

func script(code string) string { return "<script>" + code + "</script>" }

func (b *bench) serveText(path, text string) {
	b.site.Serve(path, testsite.Reply{ContentType: "text/plain", Body: text})
}

func TestRender(t *testing.T) {
	t.Parallel()
	pool := newPool(t, browser.Config{Tabs: 4})

	t.Run("content", func(t *testing.T) {
		t.Parallel()
		b := newBench(t, pool)
		b.serveText("/data", "Caffè")
		b.site.Redirect("/moved", "/data", http.StatusFound)
		b.site.Serve("/worker.js", testsite.Reply{ContentType: "text/javascript", Body: `fetch("/data").then(r => r.text()).then(postMessage)`})
		for _, c := range [][2]string{
			{`fetch("/moved").then(r => r.text()).then(t => app.textContent = t)`, `<div id="app">Caffè</div>`},
			{`setTimeout(() => app.textContent = "late", 500)`, ">late<"},
			{`app.textContent = location.hash`, ">#/news<"},
			{`alert(1); onbeforeunload = () => "stay"; app.textContent = "asked " + confirm("sure?")`, ">asked false<"},
			{`app.attachShadow({mode: "open"}).innerHTML = "<p>shadow <slot></slot></p>"`, "<p>shadow <slot>Loading…</slot></p>"},
			{`app.innerHTML = "<form><input name=childNodes><input name=appendChild>in a form</form>"`, "in a form</form>"},
			{`location.href = "/elsewhere"`, `content="0; url=` + b.site.URL("/elsewhere")},
			{`history.replaceState(null, "", "/deep/er")`, `<base href="` + b.site.URL("/deep/er")},
			{`localStorage.seen = 1; app.textContent = "stored"`, ">stored<"},
			{`app.textContent = "seen " + localStorage.seen`, ">seen undefined<"},
			{`new Worker("/worker.js").onmessage = e => app.textContent = e.data; setTimeout(() => {}, 1000)`, ">Caffè<"},
		} {
			b.render(b.page("/app#/news", script(c[0])), c[1])
		}
		if b.site.Count("/app")+b.site.Count("/elsewhere") > 0 {
			t.Error("a page was requested by the browser")
		}
	})

	t.Run("requests are the fetcher's", func(t *testing.T) {
		t.Parallel()
		b := newBench(t, pool, func(p *fetch.Profile) { p.Header = http.Header{"X-Key": {"secret"}} })
		b.site.Handle("/query", func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintln(w, r.Method, string(body), r.Header.Get("X-Page"), r.Header.Get("X-Key"), r.Header.Get("Cookie"), r.UserAgent()[:7])
		})
		b.site.Handle("/shared", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			w.Header().Set("Access-Control-Allow-Headers", "*")
			fmt.Fprintf(w, "key=%q", r.Header.Get("X-Key"))
		})
		b.site.Serve("/app.js", testsite.Reply{ContentType: "text/javascript", Body: `
			const show = r => r.text().then(t => app.append(t));
			fetch("/query", {method: "POST", body: "{news}", headers: {"X-Page": "7"}}).then(show);
			fetch("//other.example:" + location.port + "/shared", {headers: {"X-Page": "7"}}).then(show);`})
		for range 2 {
			b.render(b.page("/", `<script src=/app.js></script>`), "POST {news} 7 secret visit=1 Freshet", `key=""`)
		}
		if counted, _ := b.fetcher.Totals(); int(counted) != len(b.site.Requests()) || b.site.Count("/app.js") != 1 {
			t.Errorf("the fetcher made %d requests, and the site saw %v", counted, b.site.Requests())
		}
	})

	t.Run("nothing else is sent", func(t *testing.T) {
		t.Parallel()
		sendsNothingElse(newBench(t, pool))
	})

	t.Run("the guard and Allow refuse", func(t *testing.T) {
		t.Parallel()
		b := newBench(t, pool, func(p *fetch.Profile) { p.AllowPrivate = false })
		page := b.page("/", script(`Promise.allSettled([fetch("/private"), fetch("/forbidden")]).then(r => app.textContent = r.map(x => x.status))`))
		forbidden := errors.New("forbidden")
		page.Allow = func(_ context.Context, address weburl.URL) error {
			if address.Path() == "/forbidden" {
				return forbidden
			}
			return nil
		}
		lost := b.render(page, "rejected,rejected").Lost
		for _, loss := range lost {
			if failure, ok := errors.AsType[*fetch.Error](loss.Err); !errors.Is(loss.Err, forbidden) && (!ok || failure.Kind != fetch.Guarded) {
				t.Errorf("lost for another reason: %v", loss.Err)
			}
		}
		if len(lost) != 2 || len(b.site.Requests()) > 0 {
			t.Errorf("lost %v, and the site saw %v", lost, b.site.Requests())
		}
	})

	t.Run("waiting for a turn is not the page's time", func(t *testing.T) {
		t.Parallel()
		b := newBench(t, pool)
		b.render(b.page("/", "")) // the tab is warm
		b.site.Fallback(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x") })
		const delay = 400 * time.Millisecond
		b.fetcher.SetCrawlDelay(b.url("/"), delay)
		page := b.page("/", script(`Promise.all([1, 2, 3, 4, 5, 6].map(n => fetch("/" + n))).then(() => app.textContent = "all six")`))
		page.Timeout = 4 * delay
		began := time.Now()
		if b.render(page, "all six"); time.Since(began) < 5*delay {
			t.Error("the page's requests did not keep to the crawl delay")
		}
	})

	t.Run("starting up does not use up a page's patience", func(t *testing.T) {
		t.Parallel()
		b := newBench(t, pool)
		b.serveText("/data", "Caffè")
		// The request is still on its way to being intercepted when the page is first free to be asked.
		page := b.page("/", script(`onload = () => {
			for (const end = Date.now() + 1200; Date.now() < end;);
			fetch("/data").then(r => r.text()).then(t => setTimeout(() => app.textContent = t, 100))
		}`))
		page.Patience = time.Second
		b.render(page, ">Caffè<")
	})

	t.Run("a blank page waits for its timers", func(t *testing.T) {
		t.Parallel()
		b := newBench(t, pool)
		page := b.page("/", script(`setInterval(() => app.textContent = "polled", 700)`))
		page.Blank = func(html []byte) bool { return strings.Contains(string(html), "Loading") }
		b.render(page, ">polled<")
	})

	t.Run("limits", func(t *testing.T) {
		t.Parallel()
		b := newBench(t, pool)
		b.site.Handle("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		b.render(b.page("/", ""))
		page := b.page("/", script(`fetch("/absent").then(() => fetch("/hang")); setInterval(() => app.append("."), 50)`))
		page.Timeout = 2 * time.Second
		if lost := fmt.Sprint(b.render(page, "...").Lost); !strings.Contains(lost, "/hang did not answer") || !strings.Contains(lost, "/absent answered 404") {
			t.Errorf("lost: %s", lost)
		}
		// The next page does not wait for it again, though it may take the one place that a new host has.
		b.serveText("/data", "news")
		page = b.page("/", script(`fetch("/hang"); fetch("/data").then(r => r.text()).then(t => app.textContent = t)`))
		page.Patience = time.Second
		began := time.Now()
		if lost := b.render(page, ">news<").Lost; len(lost) != 1 || !lost[0].Passing || time.Since(began) > patient/2 {
			t.Errorf("a known long poll took %s, and the page lost %v", time.Since(began), lost)
		}
		if _, err := b.session.Render(t.Context(), b.page("/", script(`app.title = "x".repeat(2e6)`))); !errors.Is(err, browser.ErrTooLarge) {
			t.Errorf("a huge document gave %v", err)
		}
	})
}

// sendsNothingElse aims every other way out of a page at the test's own site.
func sendsNothingElse(b *bench) {
	b.serveText("/data", "done")
	b.render(b.page("/", `<link rel=stylesheet href=/sheet.css><link rel=prefetch href=/prefetch><img src=/image.png><video src=/film.mp4 autoplay></video>
		<iframe src=/frame></iframe><style>@font-face {font-family: f; src: url(/font.woff)} body {font-family: f}</style>`+script(`
		navigator.sendBeacon("/beacon"); open("/popup"); new EventSource("/stream"); navigator.serviceWorker?.register("/sw.js");
		fetch("/record", {method: "DELETE"});
		new WebSocket("ws://" + location.host + "/socket").onclose = () => fetch("/data").then(r => r.text()).then(t => app.textContent = t);
		setTimeout(() => {}, 1000)`)))
	for _, request := range b.site.Requests() {
		if request.URI != "/data" {
			b.Errorf("%s was requested", request.URI)
		}
	}
	b.serveText("/control", "reachable")
	b.render(b.page("/", script(`fetch("/control").then(r => r.text()).then(t => app.textContent = t)`)), "reachable")
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	program := dir + "/chromium-browser"
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho 'libnss3.so: cannot open' >&2\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ setting, path, want string }{
		{"", dir, program}, {"", "", ""}, {"off", dir, ""}, {program, "", program}, {"ws://localhost:9222", "", "ws://localhost:9222"},
	} {
		if got, err := browser.Locate(c.setting, c.path); got != c.want || err != nil {
			t.Errorf("Locate(%q, %q) = %q, %v", c.setting, c.path, got, err)
		}
	}
	for _, wrong := range []string{dir + "/absent", "http://localhost", "ftp://localhost:1"} {
		if _, err := browser.Locate(wrong, dir); err == nil {
			t.Errorf("%s was taken for a browser", wrong)
		}
	}
	b := newBench(t, newPool(t, browser.Config{Location: program, TempDir: dir}))
	if _, err := b.session.Render(t.Context(), b.page("/", "")); !errors.Is(err, browser.ErrUnavailable) || !strings.Contains(err.Error(), "libnss3") {
		t.Errorf("a browser that cannot start gave %v", err)
	}
	b.serveText("/json/version", "Welcome")
	b = newBench(t, newPool(t, browser.Config{Location: b.site.URL("")}))
	if _, err := b.session.Render(t.Context(), b.page("/", "")); !errors.Is(err, browser.ErrUnavailable) || !strings.Contains(err.Error(), "DevTools") {
		t.Errorf("a web server that was taken for a browser gave %v", err)
	}
}
