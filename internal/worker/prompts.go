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
	routesAJob = 25
	// reprompt is how long a route that stays due waits for its job before it gets another.
	reprompt = 2 * time.Second
)

// prompts remembers the due routes for which a job has been queued, so that not every look queues one.
type prompts struct {
	mu sync.Mutex
	at map[int64]time.Time
}

// unprompted returns those of the due routes that need a job, and takes them to have one.
func (p *prompts) unprompted(due []int64, now time.Time) []int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.at
	p.at = make(map[int64]time.Time, len(due))
	return slices.DeleteFunc(due, func(route int64) bool {
		at, waits := before[route]
		if waits = waits && now.Sub(at) < reprompt; !waits {
			at = now
		}
		p.at[route] = at
		return waits
	})
}

func (p *prompts) answered(routes []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, route := range routes {
		delete(p.at, route)
	}
}

// Notify matches new events, and queues jobs for the destinations that have something due.
func (w *Worker) Notify(ctx context.Context) error {
	// What has matched before is delivered even if matching fails.
	matchErr := w.Sender.Dispatcher(w.archive).MatchNew(ctx)
	due, err := w.Sender.DueRoutes(ctx, w.archive.Outbox, routesAtOnce-len(w.Sender.places))
	if err == nil {
		err = w.queue.AddDeliveries(ctx, slices.Collect(slices.Chunk(w.prompts.unprompted(due, time.Now()), routesAJob)))
	}
	return errors.Join(matchErr, err)
}

func (w *Worker) deliver(ctx context.Context, routes []int64) {
	defer w.prompts.answered(routes)
	if _, err := w.Sender.Deliver(ctx, w.archive.Outbox, routes, deliver.Round{Length: ShortRound}); err != nil && ctx.Err() == nil {
		w.Log.Error("a delivery could not be recorded, and is tried again", "error", err)
	}
}
