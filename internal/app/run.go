package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/crawl"
	"github.com/freshet/freshet/internal/watch/schedule"
)

// run reads one source under its lock. It has its own copy of the directory, from which it
// drops a catalog that stops answering. The report says how the run went; the error is set only if
// it does not count as the source's run, since it could not start, was cut off or left no trace.
func (a *App) run(ctx context.Context, d directory, t target, request *CrawlRequest, progress func(source.Progress)) (run source.Run, void error) {
	started := a.clock.Now()
	run = source.Run{Source: t.source.Name, Status: source.Running, Started: wholeSeconds(started)}
	defer a.tally.begin()(&run)
	defer a.eventsLogged.raise()
	finish := func(err error) {
		now := a.clock.Now()
		run.Finished, run.Seconds = wholeSeconds(now), now.Sub(started).Round(time.Millisecond).Seconds()
		if run.Status = statusOf(err); err != nil && !errors.Is(err, context.Canceled) {
			run.Error = err.Error()
		}
		run = source.Redact(&t.source, run)
	}
	queue, err := a.frontier.Acquire(ctx, t.source.ID)
	if err != nil {
		finish(err)
		return run, err
	}
	defer func() { _ = queue.Release() }() // at worst, the lock goes with the process

	run.ID = cmp.Or(t.runID, newRunID())
	job := crawl.Job{
		Source: t.source, Fetcher: a.fetcher, Archive: d.archive, Frontier: queue, Clock: a.clock, Renderer: a.renderer,
		Full: request.Full, Only: request.Only, Pages: t.pages, IgnoreRobots: request.IgnoreRobots, Progress: progress,
		Tentative: t.isNew, Interim: t.interim,
	}
	var result crawl.Result
	paces := &paceMemory{clock: a.clock}
	if err = d.begin(ctx, &job, run); err == nil {
		paces.catalog, job.Timeline = d.catalog, a.timeline(d.archive, &job.Source)
		job.Profile = paces.profile(&job.Source, request.Probe)
		job.Profile.Activity = t.activity
		result, err = runHeld(ctx, queue, job)
	}
	run.Counts, run.Requests, run.Bytes, run.Warnings = result.Counts, result.Requests, result.Bytes, result.Warnings
	finish(err)

	ctx = context.WithoutCancel(ctx)
	if result.CatalogError != nil {
		d.catalog, d.down = nil, catalogDown(result.CatalogError)
	}
	if t.isNew && errors.As(err, new(*crawl.AddressError)) && a.remove(ctx, &d, job.Source) == nil {
		run.ID = ""
		return run, err
	}
	if run.Status == source.Interrupted && !errors.Is(err, crawl.ErrStopped) {
		void = err
	} else if len(job.Only)+len(job.Pages) == 0 {
		t.source = job.Source
		t.source.Kind = cmp.Or(result.Kind, t.source.Kind)
		a.notePoll(ctx, d.archive, &t.source, started, &result)
		void = a.track(ctx, d.archive, &t, outcomeOf(&run, &result, err))
	}
	if result.Kind != "" && d.catalog != nil {
		// If this fails, the next run finds the kind again.
		_, _ = d.edit(ctx, t.source.ID, choosing(source.Choices{Kind: &result.Kind}, nil))
	}
	if d.catalog != nil {
		if err = paces.save(ctx); err == nil {
			err = d.catalog.SaveRun(ctx, t.source.ID, run)
		}
		if err != nil {
			d.down = catalogDown(err)
		}
	}
	if d.down != nil {
		run.Degraded = true
		run.Warnings = append(run.Warnings, fmt.Sprintf("%v; the run went on without it, and is not listed", d.down))
	}
	return run, void
}

func outcomeOf(run *source.Run, result *crawl.Result, err error) schedule.Outcome {
	outcome := schedule.Outcome{Started: run.Started, Finished: run.Finished, Status: run.Status, Reading: result.Reading}
	if postponed := new(*crawl.PostponedError); errors.As(err, postponed) && !(*postponed).Until.IsZero() {
		outcome.NotBefore = wholeSeconds((*postponed).Until.Add(time.Second - 1))
	}
	return outcome
}

// begin opens a run in both stores, and completes its job with the source as it is now.
func (d *directory) begin(ctx context.Context, job *crawl.Job, run source.Run) (err error) {
	// First, so that whoever sees the run listed can stop it.
	if job.Epoch, err = d.archive.RaiseEpoch(ctx, job.Source.ID); err != nil {
		return err
	}
	if d.catalog != nil {
		s, found, err := d.catalog.Source(ctx, job.Source.ID)
		if err == nil && !found {
			d.catalog = nil
			return errors.New("the source was removed before its run began")
		}
		if err == nil {
			job.Source, err = s, d.catalog.SaveRun(ctx, s.ID, run)
		}
		if err == nil {
			job.Catalog = d.catalog
		} else if ctx.Err() == nil {
			d.catalog, d.down = nil, catalogDown(err)
		}
	}
	return d.archive.SaveSnapshot(ctx, job.Source)
}

func statusOf(err error) source.RunStatus {
	switch {
	case err == nil:
		return source.Completed
	case errors.Is(err, source.ErrRunning):
		return source.AlreadyRunning
	case errors.Is(err, context.Canceled), errors.Is(err, crawl.ErrStopped), errors.Is(err, source.ErrSuperseded), cutOff(err):
		return source.Interrupted
	case errors.As(err, new(*crawl.PostponedError)):
		return source.Postponed
	}
	return source.Failed
}

func newRunID() string {
	var id [8]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

func wholeSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// Stop ends a source's run, in whichever process it is, and waits for it to save its work. It
// reports whether there was a run.
func (a *App) Stop(ctx context.Context, ref string) (bool, error) {
	const (
		poll     = 50 * time.Millisecond
		patience = 30 * time.Second
	)
	d, err := a.directory(ctx)
	if err = cmp.Or(a.caller.mayEdit(), err); err != nil {
		return false, err
	}
	s, err := d.find(ctx, ref)
	if err != nil {
		return false, err
	}
	ordered, err := d.cancelOrder(ctx, s.ID)
	if err != nil {
		return false, err
	}
	for waited := time.Duration(0); waited < patience; waited += poll {
		running, err := a.frontier.Running(ctx, s.ID)
		if err != nil || !running {
			return ordered || waited > 0, err
		}
		// Asked each time, as a run that has only just locked its source has no epoch yet.
		if err := d.archive.RequestStop(ctx, s.ID); err != nil {
			return true, err
		}
		if err := (clock.System{}).Sleep(ctx, poll); err != nil {
			return true, err
		}
	}
	return true, fmt.Errorf("%s was asked to stop and has not within %s: end its process, which loses nothing that was saved", s.Name, patience)
}

// Runs returns up to limit runs, the latest first: those of one source, or of all if ref is empty.
func (a *App) Runs(ctx context.Context, ref string, limit int) ([]source.Run, error) {
	return a.runsBefore(ctx, ref, 0, limit)
}

func (a *App) runsBefore(ctx context.Context, ref string, before int64, limit int) ([]source.Run, error) {
	d, err := a.managedDirectory(ctx)
	if err != nil {
		return nil, err
	}
	var ids []source.ID
	switch {
	case ref != "":
		s, err := d.find(ctx, ref)
		if ids = append(ids, s.ID); err != nil {
			return nil, err
		}
	case a.caller.Org != "":
		ids = make([]source.ID, len(d.sources))
		for i := range ids {
			ids[i] = d.sources[i].ID
		}
	}
	runs, err := d.catalog.Runs(ctx, ids, before, limit)
	if err != nil {
		return nil, err
	}
	return runs, a.refreshRuns(ctx, d, runs)
}

func (a *App) refreshRuns(ctx context.Context, d *directory, runs []source.Run) error {
	for i := range runs {
		owner := d.named(runs[i].Source)
		if owner == nil {
			continue
		}
		// Earlier versions stored their errors unmasked.
		if runs[i] = source.Redact(owner, runs[i]); runs[i].Status == source.Running {
			if err := a.bringUpToDate(ctx, owner.ID, &runs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
