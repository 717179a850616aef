package app

import (
	"context"
	"errors"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/watch/crawl"
)

// runHeld carries out a job for as long as its lock is held, and shows every process its progress.
func runHeld(ctx context.Context, queue frontier.Queue, job crawl.Job) (crawl.Result, error) {
	ctx, cancel := queue.Guard(ctx)
	defer cancel()
	local := job.Progress
	job.Progress = func(p source.Progress) {
		queue.Report(ctx, p)
		if local != nil {
			local(p)
		}
	}
	// A process that has just been thawed would send requests before its timers told it of the loss.
	job.Profile.LastCheck = func() {
		if queue.Lost() != nil {
			cancel()
		}
	}
	job.Archive = heldArchive{job.Archive, queue}
	result, err := crawl.Run(ctx, job)
	if lost := queue.Lost(); err != nil && lost != nil {
		err = lost
	}
	return result, err
}

// heldArchive refuses the commits of a run that knows its lock to be lost. One that does not know
// yet is refused by the archive, as soon as the next run has raised the epoch.
type heldArchive struct {
	crawl.Archive
	queue frontier.Queue
}

func (h heldArchive) Commit(ctx context.Context, commit source.Commit) error {
	if err := h.queue.Lost(); err != nil {
		return err
	}
	return h.Archive.Commit(ctx, commit)
}

// cutOff reports whether a run ended because a store's server went away, which says nothing of its source.
func cutOff(err error) bool { return errors.As(err, new(*frontier.Error)) || sqldb.Disconnected(err) }

// bringUpToDate completes the record of a run that the catalog takes to be running: with how far it
// has come or, if it was killed and so never said how it ended, as interrupted.
func (a *App) bringUpToDate(ctx context.Context, id source.ID, run *source.Run) error {
	p, running, err := a.frontier.Progress(ctx, id)
	switch {
	case errors.As(err, new(*frontier.Error)):
		run.Warnings = append(run.Warnings, "its progress is unknown: "+err.Error())
	case err != nil:
		return err
	case running:
		run.Done, run.Queued, run.Requests, run.Bytes, run.Counts = p.Done, p.Queued, p.Requests, p.Bytes, p.Counts
		run.Seconds = max(wholeSeconds(a.clock.Now()).Sub(run.Started).Seconds(), 0)
	default:
		run.Status = source.Interrupted
	}
	return nil
}
