package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/app/jobs"
	"github.com/freshet/freshet/internal/store/archive"
)

// How much one worker does at once, unless WorkOptions say otherwise.
const (
	DefaultCrawls = 32
	DefaultPolls  = 64
)

// shutdownPatience is how long runs and deliveries get to save their work.
const shutdownPatience = 20 * time.Second

// WorkOptions bound the runs that one worker carries out at once.
type WorkOptions struct{ Crawls, Polls int }

// worker is the background work of one process. Any number can share the stores.
type worker struct {
	app       *App
	archive   *archive.Archive
	queue     *jobs.Queue
	scheduler scheduler
	prompts   prompts
}

// signal wakes a loop before its time. Any number of calls meanwhile wake it once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Work runs what falls due, delivers what matches and prunes what is old, until ctx ends.
func (a *App) Work(ctx context.Context, options WorkOptions) error {
	w, err := a.startWorker(ctx, options)
	if err != nil {
		return err
	}
	var loops sync.WaitGroup
	every := func(task string, interval time.Duration, wake signal, step func(context.Context) error) {
		loops.Go(func() { a.repeat(ctx, task, interval, wake, step) })
	}
	every("scheduling", time.Second, a.scheduleChanged, w.schedule)
	every("renewing claims", claimLease/3, nil, w.renewClaims)
	every("matching", 250*time.Millisecond, a.eventsLogged, w.notify)
	every("finishing backfills", 5*time.Second, nil, a.finishBackfills)
	every("indexing", time.Second, nil, a.keepIndex)
	every("pruning", time.Hour, nil, a.prune)
	every("the Telegram bot", time.Minute, nil, a.runBot)
	every("keeping pushes", time.Minute, nil, w.keepPushes)
	every("keeping the hub", time.Minute, nil, w.keepHub)
	loops.Wait()
	return w.stop()
}

func (a *App) startWorker(ctx context.Context, options WorkOptions) (*worker, error) {
	if err := a.caller.mayAdminister(); err != nil {
		return nil, err
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, err
	}
	// The time zone, or the rules, may not be those of the last server.
	if err := arc.MarkSchedulesStale(ctx); err != nil {
		return nil, err
	}
	w := &worker{app: a, archive: arc, scheduler: newScheduler(options, a.clock)}
	w.queue, err = jobs.Start(ctx, arc, jobs.Config{
		Run: w.runClaimed, Runs: w.scheduler.maxOpen(),
		// A job lasts as long as its slowest route, so each route must be able to have one of its own.
		Deliver: w.deliver, Deliveries: routesAtOnce,
		Log: a.config.Log,
	})
	return w, err
}

func (w *worker) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownPatience)
	defer cancel()
	err := w.queue.Stop(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		w.app.config.Log.Warn("some work did not stop in time, and is taken up again at the next start")
		return nil
	}
	// Commands then show the next runs in the server's time zone. The next start plans anew, so a failure loses nothing.
	_ = w.replan(ctx)
	return err
}

// repeat calls step until ctx ends. It logs a failure when it begins and when it is over, not each time.
func (a *App) repeat(ctx context.Context, task string, interval time.Duration, wake signal, step func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := step(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			a.config.Log.Error(task+" failed, and is tried again", "error", err)
		case err == nil && failing:
			a.config.Log.Info(task + " works again")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-wake:
		}
	}
}
