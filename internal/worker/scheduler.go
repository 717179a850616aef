package worker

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
	"github.com/freshet/freshet/internal/schedule"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/worker/capacity"
)

const (
	// ClaimLease is how long a claimed source stays reserved after its worker dies.
	ClaimLease = 30 * time.Second
	// retryDelay is the wait before a run that could not end properly is tried again.
	retryDelay = 5 * time.Second
)

// scheduler knows how many runs a worker may carry out in each lane, and which it does.
type scheduler struct {
	pools map[source.Lane]*capacity.Pool

	mu   sync.Mutex
	held map[archive.Claim]struct{}
	soon *time.Timer
}

func newScheduler(options Options, c clock.Clock) scheduler {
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

func (s *scheduler) wakeSoon(wake Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.soon == nil {
		s.soon = time.AfterFunc(capacity.Recheck, wake.Raise)
	}
	s.soon.Reset(capacity.Recheck)
}

func (s *scheduler) claims() []archive.Claim {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.held))
}

// Schedule brings the due times up to date, and queues as many due runs as this worker could start.
// The rest wait in the archive, in the order in which they fell due.
func (w *Worker) Schedule(ctx context.Context) error {
	if err := w.Replan(ctx); err != nil {
		return err
	}
	for lane, pool := range w.scheduler.pools {
		if err := w.queueDue(ctx, lane, pool); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) queueDue(ctx context.Context, lane source.Lane, pool *capacity.Pool) error {
	for {
		free, now := pool.Free(), w.Clock.Now()
		if free == 0 {
			w.scheduler.wakeSoon(w.ScheduleChanged) // a run that is idle by then frees its slot
			return nil
		}
		claims, found, err := w.archive.Schedules.ClaimDue(ctx, lane, free, pool.PerHost(lane), now, now.Add(ClaimLease))
		if found {
			// The jobs may be taken by other workers, which leaves this one with room.
			w.scheduler.wakeSoon(w.ScheduleChanged)
		}
		if len(claims) == 0 {
			return err
		}
		if err := w.queue.AddRuns(ctx, lane, claims); err != nil || len(claims) == free {
			return err
		}
	}
}

// Replan recomputes the stale due times.
func (w *Worker) Replan(ctx context.Context) error {
	for {
		stale, err := w.archive.Schedules.StaleSchedules(ctx, paging.PartSize)
		if len(stale) == 0 {
			return err
		}
		for i := range stale {
			plan, _ := planOf(&stale[i], w.Clock.Now())
			stale[i].DueAt = plan.At
		}
		if err := w.archive.Schedules.SaveDueTimes(ctx, stale); err != nil || len(stale) < paging.PartSize {
			return err
		}
	}
}

func planOf(s *archive.Schedule, now time.Time) (schedule.Plan, bool) {
	if s.Request != nil {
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

// NextRun returns when a source is read next. It prefers the time that a server saved, as this process may be in
// another time zone.
func (p *Process) NextRun(s *archive.Schedule) time.Time {
	at := s.DueAt
	if s.Stale() && s.Source.ID != 0 {
		plan, _ := planOf(s, p.Clock.Now())
		at = plan.At
	}
	if s.Request != nil {
		at = p.Clock.Now()
	}
	return clock.WholeSeconds(at)
}

func (w *Worker) renewClaims(ctx context.Context) error {
	claims := w.scheduler.claims()
	if len(claims) == 0 {
		return nil
	}
	return w.archive.Schedules.RenewClaims(ctx, claims, w.Clock.Now().Add(ClaimLease))
}

// runClaimed is the body of a run's job.
func (w *Worker) runClaimed(ctx context.Context, lane source.Lane, claim archive.Claim) {
	defer w.ScheduleChanged.Raise()
	defer w.scheduler.hold(claim)()
	activity := new(fetch.Activity)
	end, admitted := w.scheduler.pools[lane].TryStart(lane, activity)
	if !admitted { // another worker queued the job, and this one is full
		_ = w.archive.Schedules.ReturnClaim(ctx, claim) // at worst, its lease runs out
		return
	}
	defer end()
	s, exists, err := w.archive.Schedules.Schedule(ctx, claim.Source)
	if exists {
		exists, err = w.archive.Schedules.StartClaim(ctx, claim, w.Clock.Now().Add(ClaimLease))
	}
	if exists {
		var retry time.Time
		if !w.runIfDue(ctx, &s, activity) {
			if retry = w.Clock.Now(); ctx.Err() == nil {
				retry = retry.Add(retryDelay)
			}
		}
		err = w.archive.Schedules.EndClaim(context.WithoutCancel(ctx), claim, retry)
	}
	if err != nil && ctx.Err() == nil {
		w.Log.Error("a run could not be recorded, and is tried again", "error", err)
	}
}

// runIfDue reads a source if it is still due. It reports false if that must be tried again.
func (w *Worker) runIfDue(ctx context.Context, s *archive.Schedule, activity *fetch.Activity) bool {
	log := w.Log.With("source", s.Source.Name)
	plan, found := planOf(s, w.Clock.Now())
	if !found || plan.At.After(w.Clock.Now()) {
		return true
	}
	t := Target{Source: s.Source, Interim: plan.Interim, Activity: activity}
	if s.Request != nil {
		t.RunID, t.RunOptions = s.Request.ID, s.Request.RunOptions
	}
	stores, err := w.stores.Pair(ctx)
	if err != nil {
		log.Error("a run cannot start", "error", err)
		return false
	}
	run, err := w.Runner.Run(ctx, stores, t)
	switch {
	case errors.Is(err, source.ErrRunning) && (s.Unfinished || s.Request != nil):
		return false // the lock may be that of a worker that has died
	case errors.Is(err, source.ErrRunning):
		log.Info("skipped a scheduled run, as the source is already running")
		return recordOutcome(ctx, w.archive, &t, schedule.Outcome{Started: run.Started, Finished: w.Clock.Now(), Status: run.Status}) == nil
	}
	logRun(ctx, log, &s.Source, &run)
	if slot, found := s.Source.NextSlot(run.Started.In(w.Clock.Now().Location())); found && slot.Before(run.Finished) {
		log.Info("skipped a scheduled run, as the one before was still going", "due", slot.UTC())
	}
	if err == nil && s.Request != nil {
		_, err = w.archive.Schedules.DropRequest(context.WithoutCancel(ctx), s.Request.ID)
	}
	return err == nil
}
