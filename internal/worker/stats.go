package worker

import (
	"context"
	"log/slog"
	"maps"
	"sync"

	"github.com/freshet/freshet/internal/source"
)

// Totals add up the runs that this process has ended.
type Totals struct {
	Runs            map[source.RunStatus]int
	Requests, Bytes int64
	Seconds         float64
	source.Counts
}

type runStats struct {
	mu      sync.Mutex
	totals  Totals
	running int
}

// begin counts a run as in progress, until end is called with its report.
func (t *runStats) begin() (end func(*source.Run)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running++
	return func(run *source.Run) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.running--; t.totals.Runs == nil {
			t.totals.Runs = map[source.RunStatus]int{}
		}
		t.totals.Runs[run.Status]++
		t.totals.Requests += run.Requests
		t.totals.Bytes += run.Bytes
		t.totals.Seconds += run.Seconds
		t.totals.Add(run.Counts)
	}
}

// logRun leaves the polls that found nothing to the debug level, as there are millions.
func logRun(ctx context.Context, log *slog.Logger, s *source.Source, run *source.Run) {
	level, attrs := slog.LevelInfo, []slog.Attr{
		slog.String("run", run.ID), slog.Float64("seconds", run.Seconds), slog.Int64("requests", run.Requests),
		slog.Int("new", run.New), slog.Int("changed", run.Changed), slog.Int("failed", run.Failed),
		slog.Int("items_new", run.ItemsNew), slog.Int("items_changed", run.ItemsChanged),
	}
	if run.Error != "" {
		attrs = append(attrs, slog.String("error", run.Error))
	}
	if run.Degraded {
		attrs = append(attrs, slog.Bool("degraded", true))
	}
	switch {
	case run.Status == source.Failed || run.Degraded:
		level = slog.LevelWarn
	case run.Status == source.Completed && s.Lane() == source.PollLane && run.New+run.Changed+run.ItemsNew+run.ItemsChanged == 0:
		level = slog.LevelDebug
	}
	log.LogAttrs(ctx, level, "run "+string(run.Status), attrs...)
}

// Totals returns those of the runs that this process has ended, and how many it is carrying out.
func (r *Runner) Totals() (totals Totals, running int) {
	r.stats.mu.Lock()
	defer r.stats.mu.Unlock()
	totals = r.stats.totals
	totals.Runs = maps.Clone(totals.Runs)
	return totals, r.stats.running
}
