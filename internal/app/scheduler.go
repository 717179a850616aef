package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/watch/schedule"
	"github.com/freshet/freshet/internal/worker/capacity"
)

const (
	// claimLease is how long the sources of a worker that has died wait for another.
	claimLease = 30 * time.Second
	// cutOffRetry is the wait before a run that could not end properly is tried again.
	cutOffRetry = 5 * time.Second
)

// scheduler knows how many runs a worker may carry out in each lane, and which it does.
type scheduler struct {
	pools map[source.Lane]*capacity.Pool

	mu   sync.Mutex
	held map[archive.Claim]struct{}
	soon *time.Timer
}

func newScheduler(options WorkOptions, c clock.Clock) scheduler {
	return scheduler{
		pools: map[source.Lane]*capacity.Pool{
			source.CrawlLane: capacity.NewPool(cmp.Or(options.Crawls, DefaultCrawls), c),
			source.PollLane:  capacity.NewPool(cmp.Or(options.Polls, DefaultPolls), c),
		},
		held: map[archive.Claim]struct{}{},
	}
}

func (s *scheduler) maxOpen() map[source.Lane]int {
	limits := map[source.Lane]int{}
	for lane, pool := range s.pools {
		limits[lane] = pool.MaxOpen()
	}
	return limits
}

func (s *scheduler) hold(claim archive.Claim) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held[claim] = struct{}{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.held, claim)
	}
}

func (s *scheduler) wakeSoon(wake signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.soon == nil {
		s.soon = time.AfterFunc(capacity.Recheck, wake.raise)
	}
	s.soon.Reset(capacity.Recheck)
}

func (s *scheduler) claims() []archive.Claim {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.held))
}

// schedule brings the due times up to date, and queues as many due runs as this worker could start.
// The rest wait in the archive, in the order in which they fell due.
func (w *worker) schedule(ctx context.Context) error {
	if err := w.replan(ctx); err != nil {
		return err
	}
	for lane, pool := range w.scheduler.pools {
		if err := w.fill(ctx, lane, pool); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) fill(ctx context.Context, lane source.Lane, pool *capacity.Pool) error {
	for {
		free, now := pool.Free(), w.app.clock.Now()
		if free == 0 {
			w.scheduler.wakeSoon(w.app.scheduleChanged) // by then, some runs may only be waiting
			return nil
		}
		claims, found, err := w.archive.ClaimDue(ctx, lane, free, pool.PerHost(lane), now, now.Add(claimLease))
		if found {
			// The jobs may be taken by other workers, which leaves this one with room.
			w.scheduler.wakeSoon(w.app.scheduleChanged)
		}
		if len(claims) == 0 {
			return err
		}
		if err := w.queue.AddRuns(ctx, lane, claims); err != nil || len(claims) == free {
			return err
		}
	}
}

func (w *worker) replan(ctx context.Context) error {
	for {
		stale, err := w.archive.StaleSchedules(ctx, paging.PartSize)
		if len(stale) == 0 {
			return err
		}
		for i := range stale {
			plan, _ := planOf(&stale[i], w.app.clock.Now())
			stale[i].DueAt = plan.At
		}
		if err := w.archive.SaveDueTimes(ctx, stale); err != nil || len(stale) < paging.PartSize {
			return err
		}
	}
}

func planOf(s *archive.Schedule, now time.Time) (schedule.Plan, bool) {
	if s.Order != nil {
		return schedule.Plan{At: time.Unix(1, 0)}, true // someone waits for it, so it goes first
	}
	plan, found := schedule.Next(&s.Source, &s.Track, now)
	if !found {
		return schedule.Plan{}, false
	}
	// Due times are stored by the second.
	plan.At = plan.At.Truncate(time.Second)
	return plan, true
}

// nextRun prefers a server's word, as this process may be in another time zone.
func (a *App) nextRun(s *archive.Schedule) time.Time {
	at := s.DueAt
	if s.Stale() && s.Source.ID != 0 {
		plan, _ := planOf(s, a.clock.Now())
		at = plan.At
	}
	if s.Order != nil {
		at = a.clock.Now()
	}
	return wholeSeconds(at)
}

func (w *worker) renewClaims(ctx context.Context) error {
	claims := w.scheduler.claims()
	if len(claims) == 0 {
		return nil
	}
	return w.archive.RenewClaims(ctx, claims, w.app.clock.Now().Add(claimLease))
}

// runClaimed is the body of a run's job.
func (w *worker) runClaimed(ctx context.Context, lane source.Lane, claim archive.Claim) {
	a := w.app
	defer a.scheduleChanged.raise()
	defer w.scheduler.hold(claim)()
	activity := new(fetch.Activity)
	end, admitted := w.scheduler.pools[lane].TryStart(lane, activity)
	if !admitted { // the job was queued by a worker that has room
		_ = w.archive.ReturnClaim(ctx, claim) // at worst, its lease runs out
		return
	}
	defer end()
	s, exists, err := w.archive.Schedule(ctx, claim.Source)
	if exists {
		exists, err = w.archive.StartClaim(ctx, claim, a.clock.Now().Add(claimLease))
	}
	if exists {
		var retry time.Time
		if !w.carryOut(ctx, &s, activity) {
			if retry = a.clock.Now(); ctx.Err() == nil {
				retry = retry.Add(cutOffRetry)
			}
		}
		err = w.archive.EndClaim(context.WithoutCancel(ctx), claim, retry)
	}
	if err != nil && ctx.Err() == nil {
		a.config.Log.Error("a run could not be recorded, and is tried again", "error", err)
	}
}

// carryOut reads a source if it is still due. It reports false if that must be tried again.
func (w *worker) carryOut(ctx context.Context, s *archive.Schedule, activity *fetch.Activity) bool {
	a, log := w.app, w.app.config.Log.With("source", s.Source.Name)
	plan, found := planOf(s, a.clock.Now())
	if !found || plan.At.After(a.clock.Now()) {
		return true
	}
	t, request := target{source: s.Source, interim: plan.Interim, activity: activity}, CrawlRequest{}
	if order := s.Order; order != nil {
		t.runID, request = order.ID, CrawlRequest{Full: order.Full, Only: order.Only, IgnoreRobots: order.IgnoreRobots, Probe: order.Probe}
	}
	// A run reads its own source from the catalog, and needs no list of the others.
	cat, _, down := a.stores(ctx)
	run, err := a.run(ctx, directory{archive: w.archive, catalog: cat, down: down}, t, &request, nil)
	switch {
	case errors.Is(err, source.ErrRunning) && (s.Unfinished || s.Order != nil):
		return false // the lock may be that of a worker that has died
	case errors.Is(err, source.ErrRunning):
		log.Info("skipped a scheduled run, as the source is already running")
		return a.track(ctx, w.archive, &t, schedule.Outcome{Started: run.Started, Finished: a.clock.Now(), Status: run.Status}) == nil
	}
	logRun(ctx, log, &s.Source, &run)
	if slot, found := s.Source.NextSlot(run.Started.In(a.clock.Now().Location())); found && slot.Before(run.Finished) {
		log.Info("skipped a scheduled run, as the one before was still going", "due", slot.UTC())
	}
	if err == nil && s.Order != nil {
		_, err = w.archive.DropOrder(context.WithoutCancel(ctx), s.Order.ID)
	}
	return err == nil
}

// track records a whole run, from which the next is planned.
func (a *App) track(ctx context.Context, arc *archive.Archive, t *target, outcome schedule.Outcome) error {
	outcome.Interim = t.interim
	return arc.UpdateTrack(ctx, t.source.ID, func(track source.Track) source.Track { return schedule.Record(&t.source, track, outcome) })
}
