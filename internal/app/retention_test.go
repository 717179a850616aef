package app_test

import (
	"net/http"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
)

func (w *world) logLength() int {
	w.seen = 0
	return len(w.events())
}

func TestACommandWithoutKeepEventsDeletesNothingThatOthersKeep(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.restart(func() { w.config.KeepEvents = 365 * source.Day })
	w.crawl()
	w.restart(func() { w.config.KeepEvents = 0 })
	w.clock.Advance(100 * day)
	if w.crawl(); w.logLength() != 3 {
		t.Errorf("%d of 3 events are left", w.logLength())
	}
	w.restart(func() { w.config.KeepEvents = 90 * source.Day })
	if w.crawl(); w.logLength() != 1 {
		t.Errorf("a shorter period left %d events, want only the newest", w.logLength())
	}
}

func TestASourceThatFailsDoesNotKeepTheLogFromBeingPruned(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.crawl()
	for _, path := range []string{"/", "/a", "/b"} {
		w.site.Handle(path, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	}
	w.clock.Advance(100 * day)
	if run := w.try(runs.CrawlRequest{}); run.Status != source.Failed || w.logLength() != 1 {
		t.Errorf("the run is %s, and left %d events, want only that of its failure", run.Status, w.logLength())
	}
}
