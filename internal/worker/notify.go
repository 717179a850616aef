package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/notify/deliver"
)

const (
	routesPerJob = 25
	// requeueAfter is how long a due route waits for its job before another is queued.
	requeueAfter = 2 * time.Second
)

// pendingJobs tracks the routes that already have a delivery job, so that polling does not queue duplicates.
type pendingJobs struct {
	mu       sync.Mutex
	queuedAt map[int64]time.Time
}

// needingJob returns the due routes that have no job, and records that they now get one.
func (p *pendingJobs) needingJob(due []int64, now time.Time) []int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.queuedAt
	p.queuedAt = make(map[int64]time.Time, len(due))
	return slices.DeleteFunc(due, func(route int64) bool {
		at, waits := before[route]
		if waits = waits && now.Sub(at) < requeueAfter; !waits {
			at = now
		}
		p.queuedAt[route] = at
		return waits
	})
}

func (p *pendingJobs) done(routes []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, route := range routes {
		delete(p.queuedAt, route)
	}
}

// Notify matches new events, and queues jobs for the destinations that have something due.
func (w *Worker) Notify(ctx context.Context) error {
	// What has matched before is delivered even if matching fails.
	matchErr := w.Sender.Dispatcher(w.archive).MatchNew(ctx)
	due, err := w.Sender.DueRoutes(ctx, w.archive.Outbox, routesAtOnce-len(w.Sender.slots))
	if err == nil {
		err = w.queue.AddDeliveries(ctx, slices.Collect(slices.Chunk(w.pending.needingJob(due, time.Now()), routesPerJob)))
	}
	return errors.Join(matchErr, err)
}

func (w *Worker) deliver(ctx context.Context, routes []int64) {
	defer w.pending.done(routes)
	if _, err := w.Sender.Deliver(ctx, w.archive.Outbox, routes, deliver.Round{Length: ShortRound}); err != nil && ctx.Err() == nil {
		w.Log.Error("a delivery could not be recorded, and is tried again", "error", err)
	}
}
