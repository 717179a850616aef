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
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// moveTo gives a world other stores, before it has used any.
func (w *world) moveTo(catalog, archive, frontier string) {
	w.restart(func() { w.config.Catalog, w.config.Archive, w.config.Frontier = catalog, archive, frontier })
}

// node is another machine on the same stores.
func (w *world) node() *app.App {
	config := w.config
	if config.Catalog != "" && config.Frontier != "" {
		config.DataDir = w.t.TempDir()
	}
	other, err := app.New(config)
	w.check(err)
	w.t.Cleanup(func() { w.check(other.Close()) })
	return other
}

func TestEveryMixOfStoresThatMakesSenseCrawlsAndIsWatchedAndStoppedFromOutside(t *testing.T) {
	for _, mix := range []string{"", "catalog", "archive", "frontier", "catalog archive", "catalog archive frontier"} {
		t.Run(mix, func(t *testing.T) {
			w := newWorld(t, town("/a", "/slow"))
			database, redis := testserver.Database(t), testserver.Redis(t).URL
			given := func(store, address string) string {
				if strings.Contains(mix, store) {
					return address
				}
				return ""
			}
			w.moveTo(given("catalog", database), given("archive", database), given("frontier", redis))
			arrived, other := hang(w.site, "/slow"), w.node()
			finished := w.inBackground(t.Context())
			<-arrived
			for run := (source.Run{}); run.Queued == 0 || run.Requests == 0; {
				runs, err := other.Runs.Latest(t.Context(), name, 1)
				w.check(err)
				if run = runs[0]; run.Status != source.Running {
					t.Fatalf("from outside, the run is %s", run.Status)
				}
			}
			if runs, err := other.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{name}}); err != nil || runs[0].Status != source.AlreadyRunning {
				t.Errorf("a second run: %+v, %v", runs, err)
			}
			stopped, err := other.Runs.Stop(t.Context(), name)
			if w.check(err); !stopped || (<-finished).Status != source.Interrupted {
				t.Error("stop did not interrupt the run")
			}
			w.crawl()
			w.wantEvents("baseline /", "baseline /a", "baseline /slow")
			w.site.Set("/a", edited("/a", "The office has moved."))
			w.full()
			w.wantEvents("changed /a")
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
func (w *world) meanwhile(path, page string, do func() error) {
	w.site.Handle(path, func(reply http.ResponseWriter, _ *http.Request) {
		w.site.Set(path, page)
		if err := do(); err != nil {
			w.t.Error(err)
		}
		_, _ = reply.Write([]byte(page))
	})
}

func TestCrawlsGoOnWhileTheCatalogsServerIsStopped(t *testing.T) {
	w, catalog := newWorld(t, town("/a", "/b")), testserver.Postgres(t)
	w.moveTo(catalog.URL, testserver.Database(t), testserver.Redis(t).URL)
	w.baseline(always())
	w.meanwhile("/a", edited("/a", "The office has moved."), catalog.Stop)
	for _, path := range []string{"/a", "/b"} {
		runs, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{name}})
		if w.check(err); runs[0].Status != source.Completed || !runs[0].Degraded {
			t.Errorf("the run is %+v", runs[0])
		}
		w.wantEvents("changed " + path)
		w.site.Set("/b", edited("/b", "The library is shut."))
	}
	w.check(catalog.Start())
	if run := w.crawl(); run.Degraded {
		t.Errorf("with the catalog back: %q", run.Warnings)
	}
	w.wantEvents()
}

func TestCallersShareTheWaitForASilentCatalog(t *testing.T) {
	w := newWorld(t, nil)
	silent, err := net.Listen("tcp", "127.0.0.1:0") // it never accepts
	w.check(err)
	defer silent.Close()
	w.moveTo("postgres://u@"+silent.Addr().String()+"/db?sslmode=disable&connect_timeout=1", "", "")
	const callers = 30
	var group sync.WaitGroup
	began := time.Now()
	for range callers {
		group.Go(func() {
			if _, err := w.app.Runs.Latest(t.Context(), "", 1); !problem.Is(err, problem.Unavailable) {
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
			w, server := newWorld(t, town("/a")), testserver.Redis(t)
			catalog := testserver.Database(t)
			archive, frontier := catalog, server.URL
			if store == "archive" {
				server = testserver.Postgres(t)
				archive = server.URL
			}
			w.moveTo(catalog, archive, frontier)
			w.baseline(always())
			w.site.Set("/new", article("/new"))
			w.meanwhile("/a", edited("/a", "The office has moved.", "/new"), server.Stop)
			if run := w.try(runs.CrawlRequest{Refs: []string{name}}); run.Status != source.Interrupted || run.Error == "" {
				t.Errorf("the run is %s: %s", run.Status, run.Error)
			}
			w.check(server.Start())
			w.crawl()
			w.wantEvents("changed /a", "created /new")
		})
	}
}
