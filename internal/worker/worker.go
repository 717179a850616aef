package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/worker/jobs"
)

// How much one worker does at once, unless Options say otherwise.
const (
	DefaultCrawls = 32
	DefaultPolls  = 64
)

const (
	// shutdownTimeout is how long runs and deliveries get to save their work.
	shutdownTimeout = 20 * time.Second
	// MaxRequests bounds the requests that a worker has under way to hubs and inboxes, and likewise to feed readers.
	MaxRequests = 32
)

// Options bound the runs that one worker carries out at once.
type Options struct{ Crawls, Polls int }

// Task is work that a server does again and again.
type Task struct {
	// Name is for the log.
	Name  string
	Every time.Duration
	// Wake, if set, starts it before its time.
	Wake Signal
	Step func(context.Context) error
}

// Worker is the background work of one server. Any number can share the stores.
type Worker struct {
	*Process
	archive   *archive.Archive
	queue     *jobs.Queue
	scheduler scheduler
	pending   pendingJobs
}

// Start returns a Worker that takes jobs. It queues none until it is told to, or Work is called.
func (p *Process) Start(ctx context.Context, options Options) (*Worker, error) {
	arc, err := p.stores.Archive(ctx)
	if err != nil {
		return nil, err
	}
	// The time zone, or the rules, may not be those of the last server.
	if err := arc.Schedules.MarkSchedulesStale(ctx); err != nil {
		return nil, err
	}
	w := &Worker{Process: p, archive: arc, scheduler: newScheduler(options, p.Clock)}
	w.queue, err = jobs.Start(ctx, arc, jobs.Config{
		Run: w.runClaimed, Runs: w.scheduler.maxOpen(),
		// A job lasts as long as its slowest route, so each route must be able to have one of its own.
		Deliver: w.deliver, Deliveries: routesAtOnce,
		Log: p.Log,
	})
	return w, err
}

// Busy returns how many runs the worker is carrying out.
func (w *Worker) Busy() int { return len(w.scheduler.claims()) }

// Work runs what falls due, delivers what matches and prunes what is old, until ctx ends. It also repeats the tasks given.
func (w *Worker) Work(ctx context.Context, tasks ...Task) error {
	var loops sync.WaitGroup
	for _, task := range append(tasks,
		Task{"scheduling", time.Second, w.ScheduleChanged, w.Schedule},
		Task{"renewing claims", ClaimLease / 3, nil, w.renewClaims},
		Task{"matching", 250 * time.Millisecond, w.EventsLogged, w.Notify},
		Task{"indexing", time.Second, nil, w.Indexer.follow},
		Task{"mirroring", 500 * time.Millisecond, nil, w.Mirrors.follow},
		Task{"pruning", time.Hour, nil, w.Prune},
	) {
		loops.Go(func() { w.repeat(ctx, task) })
	}
	loops.Wait()
	_ = w.Mirrors.working.Wait() // they log their own failures
	return w.Stop()
}

// Stop cancels the jobs in progress, and gives them time to save their work.
func (w *Worker) Stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	err := w.queue.Stop(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		w.Log.Warn("some work did not stop in time, and is taken up again at the next start")
		return nil
	}
	// Commands then show the next runs in the server's time zone. The next start plans anew, so a failure loses nothing.
	_ = w.Replan(ctx)
	return err
}

// repeat does a task until ctx ends. It logs a failure when it begins and when it is over, not each time.
func (p *Process) repeat(ctx context.Context, task Task) {
	ticker := time.NewTicker(task.Every)
	defer ticker.Stop()
	for failing := false; ; {
		err := task.Step(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			p.Log.Error(task.Name+" failed, and is tried again", "error", err)
		case err == nil && failing:
			p.Log.Info(task.Name + " works again")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-task.Wake:
		}
	}
}

// Requests runs outgoing requests in the background, so that one slow server delays no other.
type Requests struct {
	log   *slog.Logger
	group errgroup.Group
}

// NewRequests returns a group of at most MaxRequests. Call Wait before closing the stores.
func (p *Process) NewRequests() *Requests {
	r := &Requests{log: p.Log}
	r.group.SetLimit(MaxRequests)
	return r
}

// Start runs a request, or skips it if the group is full. A skipped request stays due, and is tried at the next poll.
func (r *Requests) Start(ctx context.Context, request func() error) {
	r.group.TryGo(func() error {
		if err := request(); err != nil && ctx.Err() == nil {
			r.log.Error("a request about pushes could not be recorded, and is tried again", "error", err)
		}
		return nil
	})
}

// Wait returns once no request is under way.
func (r *Requests) Wait() { _ = r.group.Wait() } // they log their own failures
