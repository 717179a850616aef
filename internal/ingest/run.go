package ingest

import (
	"context"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// maxPostponements is how many runs in a row a site may put off before it counts as failing.
const maxPostponements = 3

// Run is one reading of a source. Session, Robots and Warnings are safe for concurrent use. The rest
// belongs to the goroutine that calls the Reader.
type Run struct {
	Job
	Started  time.Time
	Session  *fetch.Session
	Robots   *Robots
	Warnings *Warnings

	// Memory is saved with each commit in which it differs. Replace its slices; do not change them.
	Memory source.Memory
	Counts source.Counts
	// Reading is what the run has learned about the source's rhythm.
	Reading source.PollResult
	Items   items.Tracker

	saved   source.Memory
	catalog catalogGuard
	// broken is true once a commit has failed: the run's state is then ahead of the archive's.
	broken bool
}

func newRun(job Job, memory source.Memory) *Run {
	job.Profile.WasPublic = memory.Public
	r := &Run{
		Job: job, Started: job.Clock.Now(), Session: job.Fetcher.Session(job.Profile), Warnings: new(Warnings),
		Memory: memory, saved: memory, catalog: catalogGuard{catalog: job.Catalog, source: job.Source.ID},
	}
	r.Robots = newRobots(r.Session, job.Source.RobotsTxt, job.IgnoreRobots)
	r.Items = items.Tracker{Source: &r.Source, Store: job.Archive}
	return r
}

// readWith turns a reader's panic into a failed run. Otherwise one odd document would crash the server again after
// every restart.
func (r *Run) readWith(ctx context.Context, reader Reader) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			r.Memory, err = r.saved, ErrFault.With(fault)
		}
	}()
	if until := r.Memory.PostponedUntil; until.After(r.Started) {
		return &PostponedError{Until: until, Cause: errAskedToWait.With(r.Home().Host(), until.Format(time.RFC3339))}
	}
	return reader.Read(ctx, r)
}

// Home returns the address that the source was last found at.
func (r *Run) Home() weburl.URL {
	scope := r.Source.Scope(r.Memory.Landings)
	return scope.Home()
}

// SetLandings records where the source's own address leads.
func (r *Run) SetLandings(landings []weburl.URL) {
	r.Memory.Landings, r.Memory.RobotsRead = landings, time.Time{} // the saved file may be another host's
}

// CloseBaseline records that the run has seen everything in scope, so pages found later count as new. full says
// whether --max-pages excluded any.
func (r *Run) CloseBaseline(full bool) {
	if r.Memory.Baseline = new(r.Source.Coverage()); full {
		r.Memory.Baseline.FullAt = r.Source.MaxPages
	}
}

// finish saves whether the source is failing or postponed, with an event if that has changed.
func (r *Run) finish(ctx context.Context, cause error) error {
	var events []event.Event
	switch postponed := Postponement(cause); {
	case r.broken:
		return cause
	case postponed != nil:
		cause, events = postponed, r.postpone(postponed)
	case r.DropIfUnreachable && errors.Is(cause, ErrNeverAnswered):
		return cause
	case problem.Is(cause, problem.Unreachable):
		events = r.setFailure(cause)
	case cause == nil && !r.Partial():
		r.Memory.Postponements, events = 0, r.setFailure(nil)
	}
	if _, err := r.Commit(ctx, Batch{Events: events}); err != nil {
		return err
	}
	return cause
}

func (r *Run) postpone(postponed *PostponedError) []event.Event {
	if !postponed.Until.IsZero() {
		r.Memory.PostponedUntil = postponed.Until.UTC()
	}
	// Reading only the home page is not progress, as it often comes from a cache.
	if c := r.Counts; c.New+c.Changed+c.Unchanged > 1 {
		r.Memory.Postponements = 0
		return nil
	}
	if r.Memory.Postponements++; r.Memory.Postponements < maxPostponements {
		return nil
	}
	return r.setFailure(errKeepsPostponing.With(r.Memory.Postponements, postponed.Cause))
}

// setFailure records why the source is failing, or for nil that it is not. It returns an event if that is new.
func (r *Run) setFailure(cause error) []event.Event {
	failing := cause != nil
	r.Memory.Failure = source.Redact(&r.Source, problem.From(cause))
	if r.Memory.Failing == failing {
		return nil
	}
	r.Memory.Failing = failing
	r.Memory.Revision++
	e := r.Source.Origin().New(event.SourceRecovered, r.Source.URL.Key(), r.Memory.Revision, r.Clock.Now())
	if failing {
		e.Type, e.Data.Reason, e.Problem = event.SourceFailing, r.Memory.Failure.Error(), r.Memory.Failure
	}
	return []event.Event{e}
}
