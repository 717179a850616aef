package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/push"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/schedule"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/weburl"
)

// Runner carries out runs, each under its source's lock.
type Runner struct {
	p      *Process
	budget *ingest.Budget
	stats  runStats
}

// Target is a source to read, and how.
type Target struct {
	Source source.Source
	source.RunOptions
	// Pages are refreshed, due or not. Unless Whole is set, no others then are.
	Pages []weburl.URL
	Whole bool
	// New is true if the source was made for this run, and is dropped if its address proves wrong.
	New bool
	// RunID is set for a run that was requested through the server. Interim is as in schedule.Plan.
	RunID   string
	Interim bool
	// Activity shows whether the run is only waiting for its host.
	Activity *fetch.Activity
	// Progress may be nil.
	Progress func(source.Progress)
}

// Try checks a source that is about to be added, and keeps nothing.
func (r *Runner) Try(ctx context.Context, arc *archive.Archive, s *source.Source) (ingest.Finding, error) {
	return r.p.readers(arc).Try(ctx, r.p.Fetcher, r.p.Clock, s)
}

// Run reads one source and returns the report, which includes any failure of the source. The error is set only if the
// run must not count for scheduling: it could not start, was interrupted, or its new source was dropped.
func (r *Runner) Run(ctx context.Context, stores store.Pair, t Target) (run source.Run, uncounted error) {
	p, started := r.p, r.p.Clock.Now()
	run = source.Run{Source: t.Source.Name, Status: source.Running, Started: clock.WholeSeconds(started)}
	defer r.stats.begin()(&run)
	defer p.EventsLogged.Raise()
	finish := func(err error) {
		now := p.Clock.Now()
		run.Finished, run.Seconds = clock.WholeSeconds(now), now.Sub(started).Round(time.Millisecond).Seconds()
		if run.Status = statusOf(err); err != nil && !errors.Is(err, context.Canceled) {
			run.Error, run.Problems.Error = err.Error(), problem.From(err)
		}
		run = source.Redact(&t.Source, run)
	}
	queue, err := p.stores.Frontier.Acquire(ctx, t.Source.ID)
	if err != nil {
		finish(err)
		return run, err
	}
	defer func() { _ = queue.Release() }() // at worst, the lock goes with the process
	run.ID = cmp.Or(t.RunID, NewRunID())
	job := ingest.Job{
		Source: t.Source, RunOptions: t.RunOptions, Pages: t.Pages, Whole: t.Whole, DropIfUnreachable: t.New, Interim: t.Interim, Progress: t.Progress,
		Fetcher: p.Fetcher, Budget: r.budget, Archive: stores.Archive.Content, Frontier: queue, Clock: p.Clock,
	}
	var result ingest.Result
	paces := &paceMemory{clock: p.Clock}
	if err = begin(ctx, &stores, &job, run); err == nil {
		paces.catalog = stores.Catalog
		job.Profile = paces.profile(&job.Source, t.Probe)
		job.Profile.Activity = t.Activity
		result, err = readLocked(ctx, p.readers(stores.Archive), queue, job)
	}
	run.Counts, run.Requests, run.Bytes, run.Warnings = result.Counts, result.Requests, result.Bytes, problem.Lines(result.Warnings)
	for _, warning := range result.Warnings {
		run.Problems.Warnings = append(run.Problems.Warnings, problem.From(warning))
	}
	finish(err)

	ctx = context.WithoutCancel(ctx)
	if result.CatalogError != nil {
		stores.MarkCatalogDown(result.CatalogError)
	}
	if t.New && errors.Is(err, ingest.ErrNeverAnswered) && r.remove(ctx, &stores, job.Source) == nil {
		run.ID = ""
		return run, err
	}
	if run.Status == source.Interrupted && !errors.Is(err, ingest.ErrStopped) {
		uncounted = err
	} else if !job.Partial() {
		t.Source = job.Source
		t.Source.Kind = cmp.Or(result.Kind, t.Source.Kind)
		r.notePoll(ctx, stores.Archive, &t.Source, started, &result)
		uncounted = recordOutcome(ctx, stores.Archive, &t, outcomeOf(&run, &result, err))
	}
	if result.Kind != "" {
		// If this fails, the next run finds the kind again.
		_, _ = stores.EditSource(ctx, t.Source.ID, func(s source.Source) (source.Source, error) { return s.OfKind(result.Kind) })
	}
	if stores.Catalog != nil {
		if err := cmp.Or(paces.save(ctx), stores.Catalog.SaveRun(ctx, t.Source.ID, run)); err != nil {
			stores.MarkCatalogDown(err)
		}
	}
	if run.Degraded = stores.Down != nil; run.Degraded {
		run.Warnings = append(run.Warnings, fmt.Sprintf("%v; the run went on without it, and is not listed", stores.Down))
	}
	return run, uncounted
}

// begin records the start of a run in both stores, and reloads the source's current settings into the job.
func begin(ctx context.Context, stores *store.Pair, job *ingest.Job, run source.Run) (err error) {
	// Raise the epoch first, so that a run can be stopped as soon as it is listed.
	if job.Epoch, err = stores.Archive.Content.RaiseEpoch(ctx, job.Source.ID); err != nil {
		return err
	}
	if stores.Catalog != nil {
		s, found, err := stores.Catalog.Source(ctx, job.Source.ID)
		if err == nil && !found {
			stores.Catalog = nil
			return errors.New("the source was removed before its run began")
		}
		if err == nil {
			job.Source, err = s, stores.Catalog.SaveRun(ctx, s.ID, run)
		}
		if err == nil {
			job.Catalog = stores.Catalog
		} else if ctx.Err() == nil {
			stores.MarkCatalogDown(err)
		}
	}
	return stores.Archive.Content.SaveSnapshot(ctx, job.Source)
}

func statusOf(err error) source.RunStatus {
	switch {
	case err == nil:
		return source.Completed
	case errors.Is(err, source.ErrRunning):
		return source.AlreadyRunning
	case errors.Is(err, context.Canceled), errors.Is(err, ingest.ErrStopped), errors.Is(err, source.ErrSuperseded),
		errors.As(err, new(*frontier.Error)), sqldb.Disconnected(err): // a store that went away says nothing of the source
		return source.Interrupted
	case errors.As(err, new(*ingest.PostponedError)):
		return source.Postponed
	}
	return source.Failed
}

func outcomeOf(run *source.Run, result *ingest.Result, err error) schedule.Outcome {
	outcome := schedule.Outcome{Started: run.Started, Finished: run.Finished, Status: run.Status, Reading: result.Reading}
	if postponed := ingest.Postponement(err); postponed != nil && !postponed.Until.IsZero() {
		outcome.NotBefore = clock.WholeSeconds(postponed.Until.Add(time.Second - 1))
	}
	return outcome
}

// recordOutcome saves the outcome of a run, from which the next one is scheduled.
func recordOutcome(ctx context.Context, arc *archive.Archive, t *Target, outcome schedule.Outcome) error {
	outcome.Interim = t.Interim
	return arc.Schedules.UpdateTrack(ctx, t.Source.ID, func(track source.ScheduleState) source.ScheduleState {
		return schedule.Record(&t.Source, track, outcome)
	})
}

// notePoll updates the source's push subscription after a run. A failure is only logged, as the next run repeats the
// update.
func (r *Runner) notePoll(ctx context.Context, arc *archive.Archive, s *source.Source, began time.Time, result *ingest.Result) {
	pushes, poll := r.p.Pushes(arc), push.Poll{Began: began, Offer: result.Reading.Offer, New: result.Reading.New, Changed: result.ItemsChanged}
	if s.Kind == source.Site || s.Kind == source.Telegram { // these have no push subscription, so end any left from another kind
		poll.Offer = &source.PushOffer{}
	}
	if err := pushes.Polled(ctx, s.ID, poll); err != nil {
		r.p.Log.Warn("cannot record what a run means for pushes", "source", s.Name, "error", err)
	}
	if poll.Offer != nil && poll.Offer.Protocol != "" {
		r.p.PushesDue.Raise()
	}
}

// NewRunID returns the id of a run that is about to be made.
func NewRunID() string {
	var id [8]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
