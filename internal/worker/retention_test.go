package worker_test

import (
	"net/http"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

func logLength(w *testapp.World) int {
	w.Seen = 0
	return len(w.Events())
}

func TestACommandWithoutKeepEventsDeletesNothingThatOthersKeep(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Restart(func() { w.Config.KeepEvents = 365 * source.Day })
	w.Crawl()
	w.Restart(func() { w.Config.KeepEvents = 0 })
	w.Clock.Advance(100 * testapp.Day)
	if w.Crawl(); logLength(w) != 3 {
		t.Errorf("%d of 3 events are left", logLength(w))
	}
	w.Restart(func() { w.Config.KeepEvents = 90 * source.Day })
	if w.Crawl(); logLength(w) != 1 {
		t.Errorf("a shorter period left %d events, want only the newest", logLength(w))
	}
}

func TestASourceThatFailsDoesNotKeepTheLogFromBeingPruned(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Crawl()
	for _, path := range []string{"/", "/a", "/b"} {
		w.Site.Handle(path, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	}
	w.Clock.Advance(100 * testapp.Day)
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Failed || logLength(w) != 1 {
		t.Errorf("the run is %s, and left %d events, want only that of its failure", run.Status, logLength(w))
	}
}
