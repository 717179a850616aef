package app

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/poll"
)

// Health says which stores answer. Each field is nil if its store does.
type Health struct{ Catalog, Archive, Frontier error }

// Health asks the stores side by side, so that one that hangs does not use up the others' time.
func (a *App) Health(ctx context.Context, patience time.Duration) (h Health) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var asking sync.WaitGroup
	asking.Go(func() {
		cat, _, err := a.stores(ctx)
		if h.Catalog = err; err == nil {
			_, _, h.Catalog = cat.Source(ctx, 0)
		}
	})
	asking.Go(func() {
		arc, err := a.archive(ctx)
		if h.Archive = err; err == nil {
			_, h.Archive = arc.Memory(ctx, 0)
		}
	})
	_, h.Frontier = a.frontier.Running(ctx, 0)
	asking.Wait()
	return h
}

// Open opens the stores now, so that a server that cannot work says so at its start. It can without the catalog.
func (a *App) Open(ctx context.Context) error {
	_, arc, err := a.stores(ctx)
	if arc != nil && err != nil {
		a.config.Log.Warn("starting degraded", "error", err)
		return nil
	}
	return err
}

// Totals add up the runs that this process has ended.
type Totals struct {
	Runs            map[source.RunStatus]int
	Requests, Bytes int64
	Seconds         float64
	source.Counts
}

type tally struct {
	mu      sync.Mutex
	totals  Totals
	running int
}

// begin counts a run as in progress, until end is called with its report.
func (t *tally) begin() (end func(*source.Run)) {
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

// Load is the work of this process, and what waits for any.
type Load struct {
	Totals
	Running int
	// Due counts the sources that wait for a free worker in each lane.
	Due map[source.Lane]int
	// Queued counts the runs that are on their way to one.
	Queued int
	// Sequence is that of the newest event.
	Sequence event.Sequence
	// Backlog counts the deliveries that have yet to be made.
	Backlog int
}

// Load returns the figures that an operator monitors. With an error, those of the stores are missing.
func (a *App) Load(ctx context.Context) (load Load, err error) {
	if a.caller.Org != "" {
		return load, a.caller.mayAdminister()
	}
	a.tally.mu.Lock()
	load = Load{Totals: a.tally.totals, Running: a.tally.running, Due: map[source.Lane]int{}}
	load.Runs = maps.Clone(load.Runs)
	a.tally.mu.Unlock()
	arc, err := a.archive(ctx)
	if err != nil {
		return load, err
	}
	for _, lane := range []source.Lane{source.CrawlLane, source.PollLane} {
		if load.Due[lane], err = arc.CountDue(ctx, lane, a.clock.Now()); err != nil {
			return load, err
		}
	}
	if load.Queued, err = arc.CountWaiting(ctx, a.clock.Now()); err != nil {
		return load, err
	}
	if load.Sequence, err = arc.LastSequence(ctx); err == nil {
		load.Backlog, err = arc.TotalBacklog(ctx)
	}
	return load, err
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

// Activity is when a feed or a page has had news.
type Activity struct {
	// Since is the start of the time that is counted.
	Since time.Time `json:"since,omitzero"`
	// Minutes counts the new items in each of the week's 10,080 minutes, from Monday 00:00 UTC.
	Minutes []int `json:"minutes"`
	// Rhythm is what polls follow: for each ten minutes of the week, how much likelier than the mean an item is.
	Rhythm  []float32 `json:"rhythm"`
	NextRun time.Time `json:"next_run,omitzero"`
}

// Activity returns a source's activity. That of a site is empty, as its pages are timed one by one.
func (a *App) Activity(ctx context.Context, ref string) (Activity, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return Activity{}, err
	}
	s, err := d.find(ctx, ref)
	if err != nil {
		return Activity{}, err
	}
	schedule, _, err := d.archive.Schedule(ctx, s.ID)
	polling := &schedule.Track.Polling
	activity := Activity{Since: polling.Since, Minutes: poll.ByMinute(polling), NextRun: a.nextRun(&schedule)}
	for _, value := range poll.RhythmOf(polling) {
		activity.Rhythm = append(activity.Rhythm, float32(int(value*1000+0.5))/1000)
	}
	return activity, err
}
