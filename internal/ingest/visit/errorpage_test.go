package visit_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// notFoundInFinnish is in a language that Freshet has no wording for, and names the address asked for.
func notFoundInFinnish(path string) string {
	return testsite.Page("Hups", "<p>Sivua "+path+" ei löytynyt palvelimelta.</p>")
}

func TestAnOutageInDisguiseChangesAndDeletesNoPage(t *testing.T) {
	paths := testapp.Named(12)
	var requests atomic.Int64
	underOwnHeading := func(text string) http.HandlerFunc {
		return testapp.Serving(func(path string) string {
			if path == "/" {
				path = "Home"
			}
			return testsite.Page(path, text, paths...)
		})
	}
	outages := map[string]http.HandlerFunc{
		"a notice with a reference": testapp.Serving(func(string) string {
			return fmt.Sprintf("<h1>Huoltokatko</h1><p>Palaamme pian. Viite %d</p>", requests.Add(1))
		}),
		"a notice with the address":    testapp.Serving(notFoundInFinnish),
		"headings and nothing else":    underOwnHeading(""),
		"a notice under every heading": underOwnHeading("<p>Content could not be loaded.</p>"),
		"empty bodies":                 testapp.Answer(http.StatusOK, ""),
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
			fmt.Fprint(out, map[string]string{"/": testapp.Article("Home", paths...), "/pause": testapp.Article("Pause")}[r.URL.Path])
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
			w := testapp.New(t, testapp.Town(paths...))
			w.Baseline(testapp.Always())
			w.Site.Intercept(outage)
			for range 4 {
				w.Clock.Advance(testapp.Day)
				w.WantFailedRun()
			}
			w.Site.Intercept(nil)
			w.WantCounts(w.NextNight(), source.Counts{Unchanged: 13})
			w.WantEvents("failing", "recovered")
		})
	}
}

func TestAHomePageThatAloneRedirectsIsNoOutage(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Site.Set("/summer", testapp.Article("Summer", "/a", "/b"))
	w.Site.Redirect("/", "/summer", http.StatusFound)
	w.Crawl()
	w.WantEvents("created /summer")
}

func TestARelaunchThatSendsOldPagesHomeIsNoOutage(t *testing.T) {
	old := testapp.Named(40)
	w := testapp.New(t, testapp.Town(old...))
	w.Baseline(testapp.Always())
	for _, path := range old {
		w.Site.Redirect(path, "/", http.StatusFound)
	}
	w.Site.Set("/", testapp.Article("Home", "/new"))
	w.Site.Set("/new", testapp.Article("/new"))
	for range 13 {
		w.NextNight()
	}
	w.WantStored("/", "/new")
}

func TestPagesThatAllCloseUnderAHealthyHomePageHaveChanged(t *testing.T) {
	paths := testapp.Named(6)
	w := testapp.New(t, testapp.Town(paths...))
	w.Baseline(testapp.Always())
	for _, path := range paths {
		w.Site.Set(path, testsite.Page("Call "+strings.Trim(path, "/"), "<p>This call has closed.</p>"))
	}
	w.Crawl()
	w.WantEvents(testapp.Each("changed", paths)...)
}

func TestAPageThatClosesAsOthersDidBeforeHasChanged(t *testing.T) {
	paths := testapp.Numbered("/call-%d", 5)
	w := testapp.New(t, testapp.Town(paths...))
	w.Baseline(testapp.Always())
	for _, closing := range [][]string{paths[:1], paths[1:2], paths[2:4]} {
		for _, path := range closing {
			w.Site.Set(path, testsite.Page(path, "<p>This call has closed.</p>"))
		}
		w.Crawl()
		w.WantEvents(testapp.Each("changed", closing)...)
	}
}

func TestAnEmptyBodyIsAFailure(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Site.Handle("/a", testapp.Answer(http.StatusOK, "<html><body></body></html>"))
	w.Crawl()
	w.WantPage("/a", source.Failing, source.ServerError)
	w.Site.Set("/a", testapp.Article("/a"))
	w.Crawl()
	w.WantEvents()
}

func TestAStoredPageThatBecomesASoftNotFoundFailsUntilItIsRemoved(t *testing.T) {
	for _, lost := range []int{1, 5} {
		t.Run(fmt.Sprint(lost), func(t *testing.T) {
			paths := testapp.Named(8)
			w := testapp.New(t, testapp.Town(paths...))
			w.Site.Fallback(testapp.Serving(notFoundInFinnish))
			w.Baseline(testapp.Always())
			before := w.Text(paths[0])
			w.Site.Set("/", testapp.Article("Home", paths[lost:]...))
			for _, path := range paths[:lost] {
				w.Site.Remove(path)
			}
			w.Crawl()
			w.WantEvents(append(testapp.Each("missing", paths[:lost]), "changed /")...)
			if w.WantPage(paths[0], source.Failing, source.NotFound); w.Text(paths[0]) != before {
				t.Errorf("the stored text became %q", w.Text(paths[0]))
			}
			for range 12 {
				w.NextNight()
			}
			w.WantStored(append([]string{"/"}, paths[lost:]...)...)
		})
	}
}

func TestTheSitesOwn404PageIsMissingEvenWithStatus200(t *testing.T) {
	const frame = `<nav><a href="/">Home</a> <a href="/a">Fees</a> <a href="/b">Bins</a></nav><main>%s</main><footer><p>Town hall, 1 High Street</p></footer>`
	page := func(title, text string) string {
		return "<title>" + title + "</title>" + fmt.Sprintf(frame, "<h1>"+title+"</h1><p>"+text+"</p>")
	}
	notFound := page("Page not found", "Sorry, the page you are looking for could not be found.")
	w := testapp.New(t, testsite.Pages{
		"/": page("Home", "Welcome to the town."), "/a": page("Fees", "A permit costs 40 euros a year."), "/b": page("Bins", "Paper is collected on Mondays."),
	})
	w.Site.Fallback(testapp.Answer(http.StatusNotFound, notFound))
	w.Baseline(testapp.Always())
	w.Site.Set("/a", notFound)
	w.Crawl()
	w.WantEvents("missing /a")
}

func TestARelaunchWithSoftNotFoundsIsNoOutage(t *testing.T) {
	old, fresh := testapp.Named(60), testapp.Numbered("/the-new-page-%d", 5)
	w := testapp.New(t, testapp.Town(old...))
	w.Site.Fallback(testapp.Serving(notFoundInFinnish))
	w.Baseline(testapp.Always())
	for _, path := range old {
		w.Site.Remove(path)
	}
	for path, page := range testapp.Town(fresh...) {
		w.Site.Set(path, page)
	}
	w.Site.Set("/", testapp.Article("Welcome", fresh...))
	w.Crawl()
	w.WantEvents(slices.Concat(testapp.Each("created", fresh), testapp.Each("missing", old), []string{"changed /"})...)
}
