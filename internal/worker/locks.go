package worker

import (
	"context"
	"errors"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/store/frontier"
)

// Running reports whether a source's lock is held, in any process.
func (r *Runner) Running(ctx context.Context, id source.ID) (bool, error) {
	return r.p.stores.Frontier.Running(ctx, id)
}

// RefreshProgress updates a run that the catalog lists as running. It fills in the live progress, or marks the run as
// interrupted if its process has died.
func (r *Runner) RefreshProgress(ctx context.Context, id source.ID, run *source.Run) error {
	p, running, err := r.p.stores.Frontier.Progress(ctx, id)
	switch {
	case errors.As(err, new(*frontier.Error)):
		run.Warnings = append(run.Warnings, "its progress is unknown: "+err.Error())
	case err != nil:
		return err
	case running:
		run.Done, run.Queued, run.Requests, run.Bytes, run.Counts = p.Done, p.Queued, p.Requests, p.Bytes, p.Counts
		run.Seconds = max(clock.WholeSeconds(r.p.Clock.Now()).Sub(run.Started).Seconds(), 0)
	default:
		run.Status = source.Interrupted
	}
	return nil
}

// readLocked runs a job, cancels it if the source's lock is lost, and publishes its progress to other processes.
func readLocked(ctx context.Context, readers ingest.Readers, queue frontier.Queue, job ingest.Job) (ingest.Result, error) {
	ctx, cancel := queue.Guard(ctx)
	defer cancel()
	local := job.Progress
	job.Progress = func(p source.Progress) {
		if queue.Report(ctx, p); local != nil {
			local(p)
		}
	}
	// A process that resumes from a freeze could otherwise send requests before its timers notice the lost lock.
	job.Profile.LastCheck = func() {
		if queue.Lost() != nil {
			cancel()
		}
	}
	job.Archive = lockedArchive{job.Archive, queue}
	result, err := readers.Read(ctx, job)
	if lost := queue.Lost(); err != nil && lost != nil {
		err = lost
	}
	return result, err
}

// lockedArchive refuses commits once the run knows that its lock is lost. Until then the archive's epoch check
// protects against a newer run.
type lockedArchive struct {
	ingest.Archive
	queue frontier.Queue
}

func (l lockedArchive) Commit(ctx context.Context, commit source.Commit) error {
	if err := l.queue.Lost(); err != nil {
		return err
	}
	return l.Archive.Commit(ctx, commit)
}

var errBusy = problem.Define(problem.Conflict, "source_busy", problem.Text{EN: "{1} is {2}", IT: "{1} è {2}", RU: "{1} {2}"},
	problem.Remedy{EN: "stop it first", IT: "prima fermala", RU: "сначала остановите запуск", CLI: "stop it first, with `freshet stop {1}`"})

// withLock calls work while holding the source's lock, so that no run can start meanwhile.
func (r *Runner) withLock(ctx context.Context, s *source.Source, work func() error) error {
	queue, err := r.p.stores.Frontier.Acquire(ctx, s.ID)
	if errors.Is(err, source.ErrRunning) {
		return errBusy.With(s.Name, err)
	} else if err != nil {
		return err
	}
	defer r.p.EventsLogged.Raise()
	return errors.Join(work(), queue.Release())
}

// Remove deletes a source and its pages, logging the removal of each.
func (r *Runner) Remove(ctx context.Context, stores *store.Pair, s source.Source) error {
	return r.withLock(ctx, &s, func() error { return r.remove(ctx, stores, s) })
}

func (r *Runner) remove(ctx context.Context, stores *store.Pair, s source.Source) error {
	// Make sure that the catalog is writable before deleting any page.
	if _, err := stores.EditSource(ctx, s.ID, func(s source.Source) (source.Source, error) { return s, nil }); err != nil {
		return err
	}
	content := stores.Archive.Content
	epoch, err := content.RaiseEpoch(ctx, s.ID)
	if err != nil {
		return err
	}
	if err := ingest.Empty(ctx, content, &s, epoch, r.p.Clock.Now()); err != nil {
		return err
	}
	if err := content.DropSnapshot(ctx, s.ID); err != nil {
		return err
	}
	return stores.Catalog.RemoveSource(ctx, s.ID)
}

// Forget erases one page: its content, versions and items, and what its events say of them.
func (r *Runner) Forget(ctx context.Context, stores *store.Pair, s *source.Source, key string) error {
	return r.withLock(ctx, s, func() error {
		content := stores.Archive.Content
		epoch, err := content.RaiseEpoch(ctx, s.ID)
		if err != nil {
			return err
		}
		copies, err := content.Copies(ctx, s.ID, []string{key})
		if len(copies) > 0 {
			err = content.Commit(ctx, source.Commit{Source: s.ID, Epoch: epoch, Writes: []source.Write{copies[0].Erased(s, source.Forgotten, r.p.Clock.Now())}})
		}
		if err == nil {
			err = content.ErasePageData(ctx, s.ID, key)
		}
		if err != nil {
			return err
		}
		return stores.Catalog.UpdatePages(ctx, s.ID, source.PageUpdate{Delete: []string{key}})
	})
}
