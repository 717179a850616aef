package app_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// hang makes a path hold its next request, and signals when that has arrived.
func hang(site *testsite.Site, path string) <-chan struct{} {
	arrived := make(chan struct{})
	site.Handle(path, func(_ http.ResponseWriter, r *http.Request) {
		site.Set(path, article(path))
		close(arrived)
		<-r.Context().Done()
	})
	return arrived
}

func (w *world) inBackground(ctx context.Context) <-chan source.Run {
	finished := make(chan source.Run, 1)
	go func() {
		defer close(finished)
		request := runs.CrawlRequest{Refs: []string{w.start}, Choices: source.Choices{Name: new(name)}}
		if runs, err := w.app.Runs.Crawl(ctx, request); err == nil {
			finished <- runs[0]
		}
	}()
	return finished
}

func TestAnInterruptedRunKeepsItsPagesAndTheNextReachesEverything(t *testing.T) {
	w := newWorld(t, testsite.Pages{
		"/":        article("Home", "/hub"),
		"/hub":     withHead(article("Hub", "/section"), metaRobots("noindex")),
		"/section": article("Section", "/slow"),
	})
	arrived := hang(w.site, "/slow")
	ctx, cancel := context.WithCancel(t.Context())
	finished := w.inBackground(ctx)
	<-arrived
	cancel()
	if run := <-finished; run.Status != source.Interrupted {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	w.wantPage("/", source.Indexed, "")

	w.crawl()
	w.wantEvents("baseline /", "baseline /section", "baseline /slow")
}

func TestOneRunAtATimeWhichStopEnds(t *testing.T) {
	w := newWorld(t, town("/slow"))
	arrived := hang(w.site, "/slow")
	finished := w.inBackground(t.Context())
	<-arrived

	other := testsite.New(t, town())
	runs, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{name, other.URL("/")}})
	if w.check(err); runs[0].Status != source.AlreadyRunning || runs[1].Status != source.Completed {
		t.Errorf("beside a run: %s and %s", runs[0].Status, runs[1].Status)
	}
	w.pages() // the stores take reads and writes while a fetch hangs
	w.override("/x", source.Override{ForceIndex: true})
	if err := w.app.Sources.Remove(t.Context(), name); !errors.Is(err, source.ErrRunning) {
		t.Errorf("removing a running source: %v", err)
	}

	stopped, err := w.app.Runs.Stop(t.Context(), name)
	if w.check(err); !stopped || (<-finished).Status != source.Interrupted {
		t.Error("stop did not interrupt the run")
	}
	w.crawl()
	w.wantStored("/", "/slow")
}

func TestAFailedCommitSavesNoValidators(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.baseline(always())
	w.site.Handle("/a", func(out http.ResponseWriter, _ *http.Request) {
		w.execArchive(`UPDATE sources SET epoch = epoch + 1`) // as a newer run would
		out.Header().Set("ETag", `"v2"`)
		fmt.Fprint(out, edited("/a", "News."))
	})
	if run := w.try(runs.CrawlRequest{}); run.Status != source.Interrupted || run.Changed != 0 {
		t.Errorf("a run that lost its source is %s, with %d changed", run.Status, run.Changed)
	}
	w.wantEvents()

	w.site.Serve("/a", testsite.Reply{Header: http.Header{"Etag": {`"v2"`}}, Body: edited("/a", "News.")})
	w.crawl()
	w.crawl()
	w.wantEvents("changed /a")
}

func TestATypoLeavesNothingBehind(t *testing.T) {
	w := newWorld(t, town())
	down := testsite.New(t, nil)
	down.Down()
	for _, address := range []string{w.site.URL("/no-such-folder/"), down.URL("/")} {
		if run := w.try(runs.CrawlRequest{Refs: []string{address}}); run.Status != source.Failed || strings.Contains(run.Error, "\n") {
			t.Errorf("%s: the run is %s: %s", address, run.Status, run.Error)
		}
		if _, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: address}); err == nil {
			t.Errorf("%s was added", address)
		}
	}
	sources, err := w.app.Sources.All(t.Context())
	if w.check(err); len(sources) > 0 {
		t.Errorf("left behind: %+v", sources)
	}
	w.wantEvents()
}

func TestRemovingASourceLogsItsPagesAndRevisionsGoOn(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.crawl()
	first := w.events()
	if _, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: w.site.URL("/news/"), Choices: source.Choices{Kind: new(source.Site)}}); err == nil {
		t.Error("a site inside another was added")
	}
	w.check(w.app.Sources.Remove(t.Context(), name))
	w.wantEvents("removed / source_removed", "removed /a source_removed")
	w.crawl()
	for _, e := range w.wantEvents("baseline /", "baseline /a") {
		if e.ID == first[0].ID || e.ID == first[1].ID {
			t.Errorf("the id %s came twice", e.ID)
		}
	}
	w.seen = 0
	if text := w.events()[0].Data.Text; text == "" || text != first[0].Data.Text {
		t.Errorf("the first event's text is now %q", text)
	}
}
