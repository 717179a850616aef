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
	tally  tally
}

// Target is a source to read, and how.
type Target struct {
	Source source.Source
	source.RunOptions
	// Pages, if any, are all that is refreshed.
	Pages []weburl.URL
	// New is true if the source was made for this run, and is dropped if its address proves wrong.
	New bool
	// RunID is given for a run that was asked of a server, and Interim is as in schedule.Plan.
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

// Run reads one source. The report says how the run went; the error is set only if it does not count
// as the source's run, since it could not start, was cut off or left no trace.
func (r *Runner) Run(ctx context.Context, stores store.Pair, t Target) (run source.Run, void error) {
	p, started := r.p, r.p.Clock.Now()
	run = source.Run{Source: t.Source.Name, Status: source.Running, Started: clock.WholeSeconds(started)}
	defer r.tally.begin()(&run)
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
		Source: t.Source, RunOptions: t.RunOptions, Pages: t.Pages, Tentative: t.New, Interim: t.Interim, Progress: t.Progress,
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
		stores.LoseCatalog(result.CatalogError)
	}
	if t.New && errors.Is(err, ingest.ErrNeverAnswered) && r.remove(ctx, &stores, job.Source) == nil {
		run.ID = ""
		return run, err
	}
	if run.Status == source.Interrupted && !errors.Is(err, ingest.ErrStopped) {
		void = err
	} else if !job.Partial() {
		t.Source = job.Source
		t.Source.Kind = cmp.Or(result.Kind, t.Source.Kind)
		r.notePoll(ctx, stores.Archive, &t.Source, started, &result)
		void = track(ctx, stores.Archive, &t, outcomeOf(&run, &result, err))
	}
	if result.Kind != "" {
		// If this fails, the next run finds the kind again.
		_, _ = stores.EditSource(ctx, t.Source.ID, func(s source.Source) (source.Source, error) { return s.OfKind(result.Kind) })
	}
	if stores.Catalog != nil {
		if err := cmp.Or(paces.save(ctx), stores.Catalog.SaveRun(ctx, t.Source.ID, run)); err != nil {
			stores.LoseCatalog(err)
		}
	}
	if run.Degraded = stores.Down != nil; run.Degraded {
		run.Warnings = append(run.Warnings, fmt.Sprintf("%v; the run went on without it, and is not listed", stores.Down))
	}
	return run, void
}

// begin opens a run in both stores, and completes its job with the source as it is now.
func begin(ctx context.Context, stores *store.Pair, job *ingest.Job, run source.Run) (err error) {
	// First, so that whoever sees the run listed can stop it.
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
			stores.LoseCatalog(err)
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

// track records a whole run, from which the next is planned.
func track(ctx context.Context, arc *archive.Archive, t *Target, outcome schedule.Outcome) error {
	outcome.Interim = t.Interim
	return arc.Schedules.UpdateTrack(ctx, t.Source.ID, func(track source.Track) source.Track { return schedule.Record(&t.Source, track, outcome) })
}

// notePoll tells the pushes of a whole run. If that fails, the next run makes up for it.
func (r *Runner) notePoll(ctx context.Context, arc *archive.Archive, s *source.Source, began time.Time, result *ingest.Result) {
	pushes, poll := r.p.Pushes(arc), push.Poll{Began: began, Offer: result.Reading.Offer, New: result.Reading.New, Changed: result.ItemsChanged}
	if s.Kind == source.Site || s.Kind == source.Telegram { // which ends the pushes of a former kind
		poll.Offer = &source.Offer{}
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
