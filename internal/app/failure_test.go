package app_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func (w *world) nextNight() source.Run {
	w.t.Helper()
	w.clock.Advance(day)
	return w.crawl()
}

func (w *world) wantFailedRun() {
	w.t.Helper()
	if run := w.try(runs.CrawlRequest{}); run.Status != source.Failed {
		w.t.Errorf("the run is %s, want failed", run.Status)
	}
}

func answer(status int, body string) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "text/html")
		out.WriteHeader(status)
		fmt.Fprint(out, body)
	}
}

func TestAFailingPageIsPausedTwiceAndThenDeleted(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline(always())
	w.site.Set("/", article("Home", "/b"))
	w.site.Serve("/a", testsite.Reply{Status: http.StatusInternalServerError})
	var nights []int
	for night := 1; night <= 14; night++ {
		w.site.Forget()
		if w.nextNight(); w.site.Count("/a") > 0 {
			nights = append(nights, night)
		}
		if night == 4 {
			w.full() // a failure during a pause does not advance it
			if page := w.wantPage("/a", source.Paused, source.ServerError); page.Blocks != 1 || page.Failures != 3 || !page.Stored {
				t.Errorf("during the first pause: %+v", page)
			}
		}
	}
	if want := []int{1, 2, 3, 6, 12}; !slices.Equal(nights, want) {
		t.Errorf("/a was tried on nights %v, want %v", nights, want)
	}
	w.wantEvents("changed /", "removed /a server_error")
	if _, known := w.pages()["/a"]; known {
		t.Error("/a is still in the catalog")
	}
}

func TestAnySuccessClearsABlock(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline(always())
	w.site.Serve("/a", testsite.Reply{Status: http.StatusGone})
	w.nextNight()
	w.wantEvents("missing /a")
	w.nextNight()
	w.nextNight()
	w.wantPage("/a", source.Paused, source.NotFound)
	w.site.Set("/a", article("/a"))
	w.full()
	w.wantEvents("restored /a")
	if page := w.wantPage("/a", source.Indexed, ""); page.Failures != 0 || page.Blocks != 0 || page.Versions != 1 {
		t.Errorf("after a success: %+v", page)
	}
}

func TestAnOutageChargesNoPageAndIsReportedOnce(t *testing.T) {
	paths := numbered("/p%d", 50)
	outages := map[string]func(*testsite.Site){
		"connections fail": (*testsite.Site).Down,
		"all answer 404":   func(s *testsite.Site) { s.Intercept(answer(http.StatusNotFound, "")) },
		"all answer 500":   func(s *testsite.Site) { s.Intercept(answer(http.StatusInternalServerError, "")) },
		"one text for all": func(s *testsite.Site) { s.Intercept(answer(http.StatusOK, "<title>Hm</title><p>Please hold the line")) },
		"all but the home page answer 404": func(s *testsite.Site) {
			s.Intercept(func(out http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/" {
					out.WriteHeader(http.StatusNotFound)
				}
				fmt.Fprint(out, article("Home", paths...))
			})
		},
	}
	for kind, begin := range outages {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, town(paths...))
			w.baseline(always())
			begin(w.site)
			for range 20 {
				w.clock.Advance(day)
				w.wantFailedRun()
			}
			w.wantEvents("failing")
			for path, page := range w.pages() {
				if page.Failures > 0 || !page.Stored {
					t.Fatalf("%s was charged: %+v", path, page)
				}
			}
			w.site.Up()
			w.site.Intercept(nil)
			w.wantCounts(w.nextNight(), source.Counts{Unchanged: 51})
			w.wantEvents("recovered")
		})
	}
}

func TestManyPagesCanGoWhileTheSiteIsHealthy(t *testing.T) {
	paths := numbered("/p%02d", 60)
	w := newWorld(t, town(paths...))
	w.baseline(always())
	for _, path := range paths[20:] {
		w.site.Remove(path)
	}
	w.crawl()
	w.wantEvents(each("missing", paths[20:])...)
}

func TestOneTextOnSeveralPagesIsAnErrorPage(t *testing.T) {
	for _, text := range []string{"You are in a queue", "Zzz, one moment"} {
		t.Run(text, func(t *testing.T) {
			paths := []string{"/a", "/b", "/c"}
			w := newWorld(t, town(paths...))
			w.baseline(always())
			before := w.text("/a")
			for _, path := range paths {
				w.site.Set(path, "<p>"+text)
			}
			w.wantFailedRun()
			if w.text("/a") != before {
				t.Errorf("the stored text became %q", w.text("/a"))
			}
			for _, path := range paths {
				w.site.Set(path, article(path))
			}
			w.crawl()
			w.wantEvents("failing", "recovered")
		})
	}
}

func TestAPageThatAloneShrinksHasChanged(t *testing.T) {
	w := newWorld(t, town("/a", "/b", "/c"))
	w.baseline(always())
	w.site.Set("/a", testsite.Page("/a", "<p>This call has closed.</p>"))
	w.crawl()
	w.wantEvents("changed /a")
}

func TestSoftNotFound(t *testing.T) {
	home := article("Home", "/gone", "/a")
	for kind, body := range map[string]string{"its own page": testsite.Page("Oh", "<p>Nothing here</p>", "/bait"), "the home page": home} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, testsite.Pages{"/": home, "/a": article("/a")})
			w.site.Fallback(answer(http.StatusOK, body))
			w.crawl()
			w.wantStored("/", "/a")
			w.wantPage("/gone", source.Failing, source.NotFound)
			w.wantRequests("/bait", 0)
		})
	}
}

func TestARedirectToThePageForUnknownAddressesIsASoftNotFound(t *testing.T) {
	for _, status := range []int{http.StatusMovedPermanently, http.StatusFound} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			w := newWorld(t, testsite.Pages{
				"/": article("Home", "/a", "/b", "/gone", "/old"), "/a": article("/a"), "/b": article("/b"), "/new": article("/new"),
				"/oops": testsite.Page("Hups", "<p>Sivua ei löytynyt.</p>"),
			})
			w.site.Handle("/old", http.RedirectHandler("/new", status).ServeHTTP)
			w.site.Fallback(http.RedirectHandler("/oops", status).ServeHTTP)
			w.baseline(always())
			w.wantStored("/", "/a", "/b", "/new")
			w.wantPage("/gone", source.Failing, source.NotFound)
			w.site.Remove("/a")
			w.crawl()
			w.wantEvents()
			if page := w.wantPage("/a", source.Failing, source.NotFound); !page.Stored {
				t.Error("the stored version was lost")
			}
		})
	}
}

func TestAChallengeIsNeverABaseline(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": `<title>Checking your browser</title><script src="/challenge.js"></script>`})
	w.wantFailedRun()
	w.wantStored()
	w.wantPage("/", source.Failing, source.Blocked)
	w.site.Set("/", article("Home"))
	w.crawl()
	w.wantEvents("failing", "recovered", "baseline /")
}

func TestACutBodyChangesNothing(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline(always())
	w.site.Handle("/a", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Length", "9000")
		fmt.Fprint(out, article("Other"))
	})
	w.crawl()
	w.wantEvents()
	if page := w.wantPage("/a", source.Failing, source.Network); !page.Stored {
		t.Error("the stored version was lost")
	}
}

func TestWithoutTheCatalogACrawlGoesOnAndRaisesNoFalseEvent(t *testing.T) {
	lock := func(w *world) (release func()) {
		tx, err := w.database("catalog.db").Begin()
		if err == nil {
			_, err = tx.Exec(`DELETE FROM runs`)
		}
		if err != nil {
			w.t.Error(err)
		}
		return func() { w.check(tx.Rollback()) }
	}
	outages := map[string]func(*world) (end func()){
		"locked": lock,
		"locked midway": func(w *world) func() {
			release := make(chan func(), 1)
			w.site.Handle("/b", func(out http.ResponseWriter, _ *http.Request) {
				w.site.Set("/b", article("/b"))
				release <- lock(w)
				fmt.Fprint(out, article("/b"))
			})
			w.clock.Advance(20 * day)
			return func() { (<-release)() }
		},
		"damaged, then deleted": func(w *world) func() {
			file := filepath.Join(w.config.DataDir, "catalog.db")
			w.restart(func() { w.check(os.WriteFile(file, []byte(prose("noise")), 0o600)) })
			return func() { w.check(os.Remove(file)) }
		},
	}
	for kind, begin := range outages {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, town("/a", "/b", "/private"))
			w.useFiles()
			w.baseline(source.Choices{Exclude: w.patterns("/private")})
			end := begin(w)
			w.site.Set("/a", edited("/a", "News."))
			everySource := runs.CrawlRequest{Refs: []string{}}
			if run := w.run(everySource); !run.Degraded || run.Changed != 1 || run.Unchanged != 2 {
				t.Errorf("without the catalog: %+v", run)
			}
			end()
			if run := w.run(everySource); run.Degraded {
				t.Errorf("with the catalog back: %+v", run)
			}
			w.wantEvents("changed /a")
			w.wantRequests("/private", 0)
			if page := w.pages()["/a"]; page.Versions != 2 || page.LastModifiedFrom != source.FromContent {
				t.Errorf("the catalog has not caught up: %+v", page)
			}
		})
	}
}

func TestARelaunchedSiteIsNoOutage(t *testing.T) {
	for kind, fresh := range map[string][]string{"with new pages": numbered("/the-new-page-%d", 30), "with none": nil} {
		t.Run(kind, func(t *testing.T) {
			old := numbered("/p%d", 100)
			w := newWorld(t, town(old...))
			w.baseline(always())
			for _, path := range old {
				w.site.Remove(path)
			}
			for path, page := range town(fresh...) {
				w.site.Set(path, page)
			}
			w.crawl()
			w.wantEvents(slices.Concat(each("missing", old), each("created", fresh), []string{"changed /"})...)
		})
	}
}

func TestOnePageThatAsksForALongPauseDoesNotStarveTheSite(t *testing.T) {
	paths := numbered("/p%02d", 60)
	w := newWorld(t, town(paths...))
	w.moveTo(w.config.Catalog, w.config.Archive, "") // Redis would time the pause on its own clock
	w.site.Serve("/p05", testsite.Reply{Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"3600"}}})
	if run := w.try(runs.CrawlRequest{}); run.Status != source.Postponed {
		t.Fatalf("the run is %s", run.Status)
	}
	w.restart(w.site.Forget)
	if run := w.try(runs.CrawlRequest{}); run.Status != source.Postponed || run.Requests > 0 {
		t.Errorf("inside the pause, the run is %s after %d requests", run.Status, run.Requests)
	}
	w.clock.Advance(day)
	w.try(runs.CrawlRequest{})
	w.wantStored(slices.Concat([]string{"/"}, paths[:5], paths[6:])...)
	if page := w.pages()["/p05"]; page.Failures > 0 {
		t.Errorf("a throttled page was charged: %+v", page)
	}
}
