package worker_test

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
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAnInterruptedRunKeepsItsPagesAndTheNextReachesEverything(t *testing.T) {
	w := testapp.New(t, testsite.Pages{
		"/":        testapp.Article("Home", "/hub"),
		"/hub":     testapp.WithHead(testapp.Article("Hub", "/section"), testapp.MetaRobots("noindex")),
		"/section": testapp.Article("Section", "/slow"),
	})
	arrived := testapp.Hang(w.Site, "/slow")
	ctx, cancel := context.WithCancel(t.Context())
	finished := w.InBackground(ctx)
	<-arrived
	cancel()
	if run := <-finished; run.Status != source.Interrupted {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	w.WantPage("/", source.Indexed, "")

	w.Crawl()
	w.WantEvents("baseline /", "baseline /section", "baseline /slow")
}

func TestOneRunAtATimeWhichStopEnds(t *testing.T) {
	w := testapp.New(t, testapp.Town("/slow"))
	arrived := testapp.Hang(w.Site, "/slow")
	finished := w.InBackground(t.Context())
	<-arrived

	other := testsite.New(t, testapp.Town())
	runs, err := w.App.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{testapp.Name, other.URL("/")}})
	if w.Check(err); runs[0].Status != source.AlreadyRunning || runs[1].Status != source.Completed {
		t.Errorf("beside a run: %s and %s", runs[0].Status, runs[1].Status)
	}
	w.Pages() // the stores take reads and writes while a fetch hangs
	w.Override("/x", source.Override{ForceIndex: true})
	if err := w.App.Sources.Remove(t.Context(), testapp.Name); !errors.Is(err, source.ErrRunning) {
		t.Errorf("removing a running source: %v", err)
	}

	stopped, err := w.App.Runs.Stop(t.Context(), testapp.Name)
	if w.Check(err); !stopped || (<-finished).Status != source.Interrupted {
		t.Error("stop did not interrupt the run")
	}
	w.Crawl()
	w.WantStored("/", "/slow")
}

func TestAFailedCommitSavesNoValidators(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Baseline(testapp.Always())
	w.Site.Handle("/a", func(out http.ResponseWriter, _ *http.Request) {
		w.ExecArchive(`UPDATE sources SET epoch = epoch + 1`) // as a newer run would
		out.Header().Set("ETag", `"v2"`)
		fmt.Fprint(out, testapp.Edited("/a", "News."))
	})
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Interrupted || run.Changed != 0 {
		t.Errorf("a run that lost its source is %s, with %d changed", run.Status, run.Changed)
	}
	w.WantEvents()

	w.Site.Serve("/a", testsite.Reply{Header: http.Header{"Etag": {`"v2"`}}, Body: testapp.Edited("/a", "News.")})
	w.Crawl()
	w.Crawl()
	w.WantEvents("changed /a")
}

func TestATypoLeavesNothingBehind(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	down := testsite.New(t, nil)
	down.Down()
	for _, address := range []string{w.Site.URL("/no-such-folder/"), down.URL("/")} {
		if run := w.Try(runs.CrawlRequest{Refs: []string{address}}); run.Status != source.Failed || strings.Contains(run.Error, "\n") {
			t.Errorf("%s: the run is %s: %s", address, run.Status, run.Error)
		}
		if _, err := w.App.Sources.Add(t.Context(), sources.NewSource{Address: address}); err == nil {
			t.Errorf("%s was added", address)
		}
	}
	sources, err := w.App.Sources.All(t.Context())
	if w.Check(err); len(sources) > 0 {
		t.Errorf("left behind: %+v", sources)
	}
	w.WantEvents()
}

func TestRemovingASourceLogsItsPagesAndRevisionsGoOn(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Crawl()
	first := w.Events()
	if _, err := w.App.Sources.Add(t.Context(), sources.NewSource{Address: w.Site.URL("/news/"), Choices: source.Choices{Kind: new(source.Site)}}); err == nil {
		t.Error("a site inside another was added")
	}
	w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
	w.WantEvents("removed / source_removed", "removed /a source_removed")
	w.Crawl()
	for _, e := range w.WantEvents("baseline /", "baseline /a") {
		if e.ID == first[0].ID || e.ID == first[1].ID {
			t.Errorf("the id %s came twice", e.ID)
		}
	}
	w.Seen = 0
	if text := w.Events()[0].Data.Text; text == "" || text != first[0].Data.Text {
		t.Errorf("the first event's text is now %q", text)
	}
}
