package site_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAFailingPageIsPausedTwiceAndThenDeleted(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Site.Set("/", testapp.Article("Home", "/b"))
	w.Site.Serve("/a", testsite.Reply{Status: http.StatusInternalServerError})
	var nights []int
	for night := 1; night <= 14; night++ {
		w.Site.Forget()
		if w.NextNight(); w.Site.Count("/a") > 0 {
			nights = append(nights, night)
		}
		if night == 4 {
			w.Full() // a failure during a pause does not advance it
			if page := w.WantPage("/a", source.Paused, source.ServerError); page.Blocks != 1 || page.Failures != 3 || !page.Stored {
				t.Errorf("during the first pause: %+v", page)
			}
		}
	}
	if want := []int{1, 2, 3, 6, 12}; !slices.Equal(nights, want) {
		t.Errorf("/a was tried on nights %v, want %v", nights, want)
	}
	w.WantEvents("changed /", "removed /a server_error")
	if _, known := w.Pages()["/a"]; known {
		t.Error("/a is still in the catalog")
	}
}

func TestAnySuccessClearsABlock(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Site.Serve("/a", testsite.Reply{Status: http.StatusGone})
	w.NextNight()
	w.WantEvents("missing /a")
	w.NextNight()
	w.NextNight()
	w.WantPage("/a", source.Paused, source.NotFound)
	w.Site.Set("/a", testapp.Article("/a"))
	w.Full()
	w.WantEvents("restored /a")
	if page := w.WantPage("/a", source.Indexed, ""); page.Failures != 0 || page.Blocks != 0 || page.Versions != 1 {
		t.Errorf("after a success: %+v", page)
	}
}

func TestAnOutageChargesNoPageAndIsReportedOnce(t *testing.T) {
	paths := testapp.Numbered("/p%d", 50)
	outages := map[string]func(*testsite.Site){
		"connections fail": (*testsite.Site).Down,
		"all answer 404":   func(s *testsite.Site) { s.Intercept(testapp.Answer(http.StatusNotFound, "")) },
		"all answer 500":   func(s *testsite.Site) { s.Intercept(testapp.Answer(http.StatusInternalServerError, "")) },
		"one text for all": func(s *testsite.Site) {
			s.Intercept(testapp.Answer(http.StatusOK, "<title>Hm</title><p>Please hold the line"))
		},
		"all but the home page answer 404": func(s *testsite.Site) {
			s.Intercept(func(out http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/" {
					out.WriteHeader(http.StatusNotFound)
				}
				fmt.Fprint(out, testapp.Article("Home", paths...))
			})
		},
	}
	for kind, begin := range outages {
		t.Run(kind, func(t *testing.T) {
			w := testapp.New(t, testapp.Town(paths...))
			w.Baseline(testapp.Always())
			begin(w.Site)
			for range 20 {
				w.Clock.Advance(testapp.Day)
				w.WantFailedRun()
			}
			w.WantEvents("failing")
			for path, page := range w.Pages() {
				if page.Failures > 0 || !page.Stored {
					t.Fatalf("%s was charged: %+v", path, page)
				}
			}
			w.Site.Up()
			w.Site.Intercept(nil)
			w.WantCounts(w.NextNight(), source.Counts{Unchanged: 51})
			w.WantEvents("recovered")
		})
	}
}

func TestManyPagesCanGoWhileTheSiteIsHealthy(t *testing.T) {
	paths := testapp.Numbered("/p%02d", 60)
	w := testapp.New(t, testapp.Town(paths...))
	w.Baseline(testapp.Always())
	for _, path := range paths[20:] {
		w.Site.Remove(path)
	}
	w.Crawl()
	w.WantEvents(testapp.Each("missing", paths[20:])...)
}

func TestOneTextOnSeveralPagesIsAnErrorPage(t *testing.T) {
	for _, text := range []string{"You are in a queue", "Zzz, one moment"} {
		t.Run(text, func(t *testing.T) {
			paths := []string{"/a", "/b", "/c"}
			w := testapp.New(t, testapp.Town(paths...))
			w.Baseline(testapp.Always())
			before := w.Text("/a")
			for _, path := range paths {
				w.Site.Set(path, "<p>"+text)
			}
			w.WantFailedRun()
			if w.Text("/a") != before {
				t.Errorf("the stored text became %q", w.Text("/a"))
			}
			for _, path := range paths {
				w.Site.Set(path, testapp.Article(path))
			}
			w.Crawl()
			w.WantEvents("failing", "recovered")
		})
	}
}

func TestAPageThatAloneShrinksHasChanged(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b", "/c"))
	w.Baseline(testapp.Always())
	w.Site.Set("/a", testsite.Page("/a", "<p>This call has closed.</p>"))
	w.Crawl()
	w.WantEvents("changed /a")
}

func TestSoftNotFound(t *testing.T) {
	home := testapp.Article("Home", "/gone", "/a")
	for kind, body := range map[string]string{"its own page": testsite.Page("Oh", "<p>Nothing here</p>", "/bait"), "the home page": home} {
		t.Run(kind, func(t *testing.T) {
			w := testapp.New(t, testsite.Pages{"/": home, "/a": testapp.Article("/a")})
			w.Site.Fallback(testapp.Answer(http.StatusOK, body))
			w.Crawl()
			w.WantStored("/", "/a")
			w.WantPage("/gone", source.Failing, source.NotFound)
			w.WantRequests("/bait", 0)
		})
	}
}

func TestARedirectToThePageForUnknownAddressesIsASoftNotFound(t *testing.T) {
	for _, status := range []int{http.StatusMovedPermanently, http.StatusFound} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			w := testapp.New(t, testsite.Pages{
				"/": testapp.Article("Home", "/a", "/b", "/gone", "/old"), "/a": testapp.Article("/a"), "/b": testapp.Article("/b"), "/new": testapp.Article("/new"),
				"/oops": testsite.Page("Hups", "<p>Sivua ei löytynyt.</p>"),
			})
			w.Site.Handle("/old", http.RedirectHandler("/new", status).ServeHTTP)
			w.Site.Fallback(http.RedirectHandler("/oops", status).ServeHTTP)
			w.Baseline(testapp.Always())
			w.WantStored("/", "/a", "/b", "/new")
			w.WantPage("/gone", source.Failing, source.NotFound)
			w.Site.Remove("/a")
			w.Crawl()
			w.WantEvents()
			if page := w.WantPage("/a", source.Failing, source.NotFound); !page.Stored {
				t.Error("the stored version was lost")
			}
		})
	}
}

func TestAChallengeIsNeverABaseline(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": `<title>Checking your browser</title><script src="/challenge.js"></script>`})
	w.WantFailedRun()
	w.WantStored()
	w.WantPage("/", source.Failing, source.Blocked)
	w.Site.Set("/", testapp.Article("Home"))
	w.Crawl()
	w.WantEvents("failing", "recovered", "baseline /")
}

func TestACutBodyChangesNothing(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Site.Handle("/a", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Length", "9000")
		fmt.Fprint(out, testapp.Article("Other"))
	})
	w.Crawl()
	w.WantEvents()
	if page := w.WantPage("/a", source.Failing, source.Network); !page.Stored {
		t.Error("the stored version was lost")
	}
}

func TestWithoutTheCatalogACrawlGoesOnAndRaisesNoFalseEvent(t *testing.T) {
	lock := func(w *testapp.World) (release func()) {
		tx, err := w.Database("catalog.db").Begin()
		if err == nil {
			_, err = tx.Exec(`DELETE FROM runs`)
		}
		if err != nil {
			w.T.Error(err)
		}
		return func() { w.Check(tx.Rollback()) }
	}
	outages := map[string]func(*testapp.World) (end func()){
		"locked": lock,
		"locked midway": func(w *testapp.World) func() {
			release := make(chan func(), 1)
			w.Site.Handle("/b", func(out http.ResponseWriter, _ *http.Request) {
				w.Site.Set("/b", testapp.Article("/b"))
				release <- lock(w)
				fmt.Fprint(out, testapp.Article("/b"))
			})
			w.Clock.Advance(20 * testapp.Day)
			return func() { (<-release)() }
		},
		"damaged, then deleted": func(w *testapp.World) func() {
			file := filepath.Join(w.Config.DataDir, "catalog.db")
			w.Restart(func() { w.Check(os.WriteFile(file, []byte(testapp.Prose("noise")), 0o600)) })
			return func() { w.Check(os.Remove(file)) }
		},
	}
	for kind, begin := range outages {
		t.Run(kind, func(t *testing.T) {
			w := testapp.New(t, testapp.Town("/a", "/b", "/private"))
			w.UseFiles()
			w.Baseline(source.Choices{Exclude: w.Patterns("/private")})
			end := begin(w)
			w.Site.Set("/a", testapp.Edited("/a", "News."))
			everySource := runs.CrawlRequest{Refs: []string{}}
			if run := w.Run(everySource); !run.Degraded || run.Changed != 1 || run.Unchanged != 2 {
				t.Errorf("without the catalog: %+v", run)
			}
			end()
			if run := w.Run(everySource); run.Degraded {
				t.Errorf("with the catalog back: %+v", run)
			}
			w.WantEvents("changed /a")
			w.WantRequests("/private", 0)
			if page := w.Pages()["/a"]; page.Versions != 2 || page.LastModifiedFrom != source.FromContent {
				t.Errorf("the catalog has not caught up: %+v", page)
			}
		})
	}
}

func TestARelaunchedSiteIsNoOutage(t *testing.T) {
	for kind, fresh := range map[string][]string{"with new pages": testapp.Numbered("/the-new-page-%d", 30), "with none": nil} {
		t.Run(kind, func(t *testing.T) {
			old := testapp.Numbered("/p%d", 100)
			w := testapp.New(t, testapp.Town(old...))
			w.Baseline(testapp.Always())
			for _, path := range old {
				w.Site.Remove(path)
			}
			for path, page := range testapp.Town(fresh...) {
				w.Site.Set(path, page)
			}
			w.Crawl()
			w.WantEvents(slices.Concat(testapp.Each("missing", old), testapp.Each("created", fresh), []string{"changed /"})...)
		})
	}
}

func TestOnePageThatAsksForALongPauseDoesNotStarveTheSite(t *testing.T) {
	paths := testapp.Numbered("/p%02d", 60)
	w := testapp.New(t, testapp.Town(paths...))
	w.MoveTo(w.Config.Catalog, w.Config.Archive, "") // Redis would time the pause on its own clock
	w.Site.Serve("/p05", testsite.Reply{Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"3600"}}})
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Postponed {
		t.Fatalf("the run is %s", run.Status)
	}
	w.Restart(w.Site.Forget)
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Postponed || run.Requests > 0 {
		t.Errorf("inside the pause, the run is %s after %d requests", run.Status, run.Requests)
	}
	w.Clock.Advance(testapp.Day)
	w.Try(runs.CrawlRequest{})
	w.WantStored(slices.Concat([]string{"/"}, paths[:5], paths[6:])...)
	if page := w.Pages()["/p05"]; page.Failures > 0 {
		t.Errorf("a throttled page was charged: %+v", page)
	}
}
