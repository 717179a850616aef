package app_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// named returns paths that differ in more than a number.
func named(n int) []string {
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprintf("/%c%c", 'a'+i/26, 'a'+i%26)
	}
	return paths
}

func serving(page func(path string) string) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(out, page(r.URL.Path))
	}
}

// notFoundInFinnish is in a language that Freshet has no wording for, and names the address asked for.
func notFoundInFinnish(path string) string {
	return testsite.Page("Hups", "<p>Sivua "+path+" ei löytynyt palvelimelta.</p>")
}

func TestAnOutageInDisguiseChangesAndDeletesNoPage(t *testing.T) {
	paths := named(12)
	var requests atomic.Int64
	underOwnHeading := func(text string) http.HandlerFunc {
		return serving(func(path string) string {
			if path == "/" {
				path = "Home"
			}
			return testsite.Page(path, text, paths...)
		})
	}
	outages := map[string]http.HandlerFunc{
		"a notice with a reference": serving(func(string) string {
			return fmt.Sprintf("<h1>Huoltokatko</h1><p>Palaamme pian. Viite %d</p>", requests.Add(1))
		}),
		"a notice with the address":    serving(notFoundInFinnish),
		"headings and nothing else":    underOwnHeading(""),
		"a notice under every heading": underOwnHeading("<p>Content could not be loaded.</p>"),
		"empty bodies":                 answer(http.StatusOK, ""),
		"the server's default page": func(out http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/" {
				out.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(out, "<html><h1>It works!</h1><p>The web server is installed.</p>")
		},
		"a redirect of all but the home page": func(out http.ResponseWriter, r *http.Request) {
			if slices.Contains(paths, r.URL.Path) {
				http.Redirect(out, r, "/pause", http.StatusFound)
				return
			}
			fmt.Fprint(out, map[string]string{"/": article("Home", paths...), "/pause": article("Pause")}[r.URL.Path])
		},
		"a redirect to a notice": func(out http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/pause" && r.URL.Path != "/robots.txt" {
				http.Redirect(out, r, "/pause?from="+r.URL.Path, http.StatusFound)
				return
			}
			fmt.Fprint(out, "<html><h1>Huoltokatko</h1><p>Palaamme pian.</p>")
		},
	}
	for kind, outage := range outages {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, town(paths...))
			w.baseline(always())
			w.site.Intercept(outage)
			for range 4 {
				w.clock.Advance(day)
				w.wantFailedRun()
			}
			w.site.Intercept(nil)
			w.wantCounts(w.nextNight(), source.Counts{Unchanged: 13})
			w.wantEvents("failing", "recovered")
		})
	}
}

func TestAHomePageThatAloneRedirectsIsNoOutage(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline(always())
	w.site.Set("/summer", article("Summer", "/a", "/b"))
	w.site.Redirect("/", "/summer", http.StatusFound)
	w.crawl()
	w.wantEvents("created /summer")
}

func TestARelaunchThatSendsOldPagesHomeIsNoOutage(t *testing.T) {
	old := named(40)
	w := newWorld(t, town(old...))
	w.baseline(always())
	for _, path := range old {
		w.site.Redirect(path, "/", http.StatusFound)
	}
	w.site.Set("/", article("Home", "/new"))
	w.site.Set("/new", article("/new"))
	for range 13 {
		w.nextNight()
	}
	w.wantStored("/", "/new")
}

func TestPagesThatAllCloseUnderAHealthyHomePageHaveChanged(t *testing.T) {
	paths := named(6)
	w := newWorld(t, town(paths...))
	w.baseline(always())
	for _, path := range paths {
		w.site.Set(path, testsite.Page("Call "+strings.Trim(path, "/"), "<p>This call has closed.</p>"))
	}
	w.crawl()
	w.wantEvents(each("changed", paths)...)
}

func TestAPageThatClosesAsOthersDidBeforeHasChanged(t *testing.T) {
	paths := numbered("/call-%d", 5)
	w := newWorld(t, town(paths...))
	w.baseline(always())
	for _, closing := range [][]string{paths[:1], paths[1:2], paths[2:4]} {
		for _, path := range closing {
			w.site.Set(path, testsite.Page(path, "<p>This call has closed.</p>"))
		}
		w.crawl()
		w.wantEvents(each("changed", closing)...)
	}
}

func TestAnEmptyBodyIsAFailure(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline(always())
	w.site.Handle("/a", answer(http.StatusOK, "<html><body></body></html>"))
	w.crawl()
	w.wantPage("/a", source.Failing, source.ServerError)
	w.site.Set("/a", article("/a"))
	w.crawl()
	w.wantEvents()
}

func TestAStoredPageThatBecomesASoftNotFoundFailsUntilItIsRemoved(t *testing.T) {
	for _, lost := range []int{1, 5} {
		t.Run(fmt.Sprint(lost), func(t *testing.T) {
			paths := named(8)
			w := newWorld(t, town(paths...))
			w.site.Fallback(serving(notFoundInFinnish))
			w.baseline(always())
			before := w.text(paths[0])
			w.site.Set("/", article("Home", paths[lost:]...))
			for _, path := range paths[:lost] {
				w.site.Remove(path)
			}
			w.crawl()
			w.wantEvents(append(each("missing", paths[:lost]), "changed /")...)
			if w.wantPage(paths[0], source.Failing, source.NotFound); w.text(paths[0]) != before {
				t.Errorf("the stored text became %q", w.text(paths[0]))
			}
			for range 12 {
				w.nextNight()
			}
			w.wantStored(append([]string{"/"}, paths[lost:]...)...)
		})
	}
}

func TestTheSitesOwn404PageIsMissingEvenWithStatus200(t *testing.T) {
	const frame = `<nav><a href="/">Home</a> <a href="/a">Fees</a> <a href="/b">Bins</a></nav><main>%s</main><footer><p>Town hall, 1 High Street</p></footer>`
	page := func(title, text string) string {
		return "<title>" + title + "</title>" + fmt.Sprintf(frame, "<h1>"+title+"</h1><p>"+text+"</p>")
	}
	notFound := page("Page not found", "Sorry, the page you are looking for could not be found.")
	w := newWorld(t, testsite.Pages{
		"/": page("Home", "Welcome to the town."), "/a": page("Fees", "A permit costs 40 euros a year."), "/b": page("Bins", "Paper is collected on Mondays."),
	})
	w.site.Fallback(answer(http.StatusNotFound, notFound))
	w.baseline(always())
	w.site.Set("/a", notFound)
	w.crawl()
	w.wantEvents("missing /a")
}

func TestARelaunchWithSoftNotFoundsIsNoOutage(t *testing.T) {
	old, fresh := named(60), numbered("/the-new-page-%d", 5)
	w := newWorld(t, town(old...))
	w.site.Fallback(serving(notFoundInFinnish))
	w.baseline(always())
	for _, path := range old {
		w.site.Remove(path)
	}
	for path, page := range town(fresh...) {
		w.site.Set(path, page)
	}
	w.site.Set("/", article("Welcome", fresh...))
	w.crawl()
	w.wantEvents(slices.Concat(each("created", fresh), each("missing", old), []string{"changed /"})...)
}
