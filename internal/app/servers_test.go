package app_test

import (
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// node is another machine on the same stores.
func node(w *testapp.World) *app.App {
	config := w.Config
	if config.Catalog != "" && config.Frontier != "" {
		config.DataDir = w.T.TempDir()
	}
	other, err := app.New(config)
	w.Check(err)
	w.T.Cleanup(func() { w.Check(other.Close()) })
	return other
}

func TestEveryMixOfStoresThatMakesSenseCrawlsAndIsWatchedAndStoppedFromOutside(t *testing.T) {
	for _, mix := range []string{"", "catalog", "archive", "frontier", "catalog archive", "catalog archive frontier"} {
		t.Run(mix, func(t *testing.T) {
			w := testapp.New(t, testapp.Town("/a", "/slow"))
			database, redis := testserver.Database(t), testserver.Redis(t).URL
			given := func(store, address string) string {
				if strings.Contains(mix, store) {
					return address
				}
				return ""
			}
			w.MoveTo(given("catalog", database), given("archive", database), given("frontier", redis))
			arrived, other := testapp.Hang(w.Site, "/slow"), node(w)
			finished := w.InBackground(t.Context())
			<-arrived
			for run := (source.Run{}); run.Queued == 0 || run.Requests == 0; {
				runs, err := other.Runs.Latest(t.Context(), testapp.Name, 1)
				w.Check(err)
				if run = runs[0]; run.Status != source.Running {
					t.Fatalf("from outside, the run is %s", run.Status)
				}
			}
			if runs, err := other.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{testapp.Name}}); err != nil || runs[0].Status != source.AlreadyRunning {
				t.Errorf("a second run: %+v, %v", runs, err)
			}
			stopped, err := other.Runs.Stop(t.Context(), testapp.Name)
			if w.Check(err); !stopped || (<-finished).Status != source.Interrupted {
				t.Error("stop did not interrupt the run")
			}
			w.Crawl()
			w.WantEvents("baseline /", "baseline /a", "baseline /slow")
			w.Site.Set("/a", testapp.Edited("/a", "The office has moved."))
			w.Full()
			w.WantEvents("changed /a")
		})
	}
}

func TestStoresThatMakeNoSenseAreRefusedWithTheReason(t *testing.T) {
	const database, redis = "postgres://u:sesame@127.0.0.1/db", "redis://:sesame@127.0.0.1"
	for reason, config := range map[string]app.Config{
		"need --archive too":         {Catalog: database, Frontier: redis},
		"need --catalog too":         {Archive: database, Frontier: redis},
		"--catalog takes an address": {Catalog: redis},
		"--archive: this is not":     {Archive: database + "?sslmode=perhaps"},
		"--frontier: this is not":    {Frontier: database},
	} {
		_, err := app.New(config)
		if !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

// meanwhile does something while the next request for a path waits.
func meanwhile(w *testapp.World, path, page string, do func() error) {
	w.Site.Handle(path, func(reply http.ResponseWriter, _ *http.Request) {
		w.Site.Set(path, page)
		if err := do(); err != nil {
			w.T.Error(err)
		}
		_, _ = reply.Write([]byte(page))
	})
}

func TestCrawlsGoOnWhileTheCatalogsServerIsStopped(t *testing.T) {
	w, catalog := testapp.New(t, testapp.Town("/a", "/b")), testserver.Postgres(t)
	w.MoveTo(catalog.URL, testserver.Database(t), testserver.Redis(t).URL)
	w.Baseline(testapp.Always())
	meanwhile(w, "/a", testapp.Edited("/a", "The office has moved."), catalog.Stop)
	for _, path := range []string{"/a", "/b"} {
		runs, err := w.App.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{testapp.Name}})
		if w.Check(err); runs[0].Status != source.Completed || !runs[0].Degraded {
			t.Errorf("the run is %+v", runs[0])
		}
		w.WantEvents("changed " + path)
		w.Site.Set("/b", testapp.Edited("/b", "The library is shut."))
	}
	w.Check(catalog.Start())
	if run := w.Crawl(); run.Degraded {
		t.Errorf("with the catalog back: %q", run.Warnings)
	}
	w.WantEvents()
}

func TestCallersShareTheWaitForASilentCatalog(t *testing.T) {
	w := testapp.New(t, nil)
	silent, err := net.Listen("tcp", "127.0.0.1:0") // it never accepts
	w.Check(err)
	defer silent.Close()
	w.MoveTo("postgres://u@"+silent.Addr().String()+"/db?sslmode=disable&connect_timeout=1", "", "")
	const callers = 30
	var group sync.WaitGroup
	began := time.Now()
	for range callers {
		group.Go(func() {
			if _, err := w.App.Runs.Latest(t.Context(), "", 1); !problem.Is(err, problem.Unavailable) {
				t.Errorf("got %v, want the catalog to be down", err)
			}
		})
	}
	if group.Wait(); time.Since(began) >= callers*time.Second {
		t.Error("each caller waited for a timeout of its own")
	}
}

func TestARunEndsAsInterruptedWhenAServerGoesAndTheNextCompletes(t *testing.T) {
	for _, store := range []string{"archive", "frontier"} {
		t.Run(store, func(t *testing.T) {
			w, server := testapp.New(t, testapp.Town("/a")), testserver.Redis(t)
			catalog := testserver.Database(t)
			archive, frontier := catalog, server.URL
			if store == "archive" {
				server = testserver.Postgres(t)
				archive = server.URL
			}
			w.MoveTo(catalog, archive, frontier)
			w.Baseline(testapp.Always())
			w.Site.Set("/new", testapp.Article("/new"))
			meanwhile(w, "/a", testapp.Edited("/a", "The office has moved.", "/new"), server.Stop)
			if run := w.Try(runs.CrawlRequest{Refs: []string{testapp.Name}}); run.Status != source.Interrupted || run.Error == "" {
				t.Errorf("the run is %s: %s", run.Status, run.Error)
			}
			w.Check(server.Start())
			w.Crawl()
			w.WantEvents("changed /a", "created /new")
		})
	}
}
