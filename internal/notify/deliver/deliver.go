// Package deliver sends each route's backlog: in order, at least once, and by one lease holder at a time.
package deliver

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	// leaseTime runs from a claim or from the last attempt. An attempt is given up after attemptTime,
	// counted from the same moment, so a holder never sends without its lease.
	leaseTime   = 30 * time.Second
	attemptTime = 27 * time.Second

	// At most startsAtOnce routes start together, so that a receiver which many share is not flooded with connections.
	// A route that takes longer than headStart lets the next one start.
	startsAtOnce = 32
	headStart    = 100 * time.Millisecond
)

// Store holds the routes and their backlogs.
type Store interface {
	ClaimRoute(ctx context.Context, lease subscription.Lease, now time.Time) (*subscription.Subscription, error)
	Backlog(ctx context.Context, route int64, limit int) ([]subscription.Delivery, error)
	MatchedEvents(ctx context.Context, keys []subscription.EventKey) (map[subscription.EventKey]event.Event, error)
	RecordAttempt(ctx context.Context, lease subscription.Lease, destination string, o subscription.Outcome) (goOn bool, err error)
}

// Deliverer sends for one process.
type Deliverer struct {
	Store Store
	// Open returns the sender of a route, and its destination as it may be shown.
	Open func(subscription.Route) (sender channel.Sender, shown string, err error)
	// Holder names the process in its leases.
	Holder string
	// Slots is a semaphore that limits the routes being sent to.
	Slots chan struct{}
	Clock clock.Clock
	Log   *slog.Logger
}

// Round bounds one call of Deliver.
type Round struct {
	// Length is how long a route may go on starting attempts.
	Length time.Duration
	// Last says that no round follows soon, so nothing waits for the end of a burst.
	Last bool
}

// Result is what a round did on one route.
type Result struct {
	Subscription  string `json:"subscription"`
	Destination   string `json:"destination"`
	DestinationID int64  `json:"destination_id"`
	// Delivered and SetAside count matches.
	Delivered int `json:"delivered"`
	SetAside  int `json:"set_aside"`
	// Error is why the round ended early, and Rejection why the last match was set aside.
	Error     string `json:"error,omitempty"`
	Rejection string `json:"rejection,omitempty"`
	Paused    bool   `json:"paused,omitempty"`
	// Problem is the later of Error and Rejection, for wording it otherwise.
	Problem *problem.Problem `json:"-"`
}

// Deliver sends to the routes concurrently, skipping those that are not due or are leased by another process. A
// destination's failure is stored with its route; the returned error is the store's.
func (c *Deliverer) Deliver(ctx context.Context, routes []int64, round Round) ([]Result, error) {
	var (
		group    sync.WaitGroup
		starting = make(chan struct{}, startsAtOnce)
		mu       sync.Mutex
		results  []Result
		first    error
	)
	for _, id := range routes {
		if ctx.Err() != nil {
			break
		}
		starting <- struct{}{}
		c.Slots <- struct{}{}
		makeWay := sync.OnceFunc(func() { <-starting })
		timer := time.AfterFunc(headStart, makeWay)
		group.Go(func() {
			t := turn{Deliverer: c, round: round, lease: subscription.Lease{Route: id, Holder: c.Holder + "/" + rand.Text()}}
			err := t.take(ctx)
			<-c.Slots
			timer.Stop()
			makeWay()
			mu.Lock()
			defer mu.Unlock()
			if t.subscription != nil {
				results = append(results, t.result)
			}
			if first == nil && !errors.Is(err, subscription.ErrOvertaken) {
				first = err
			}
		})
	}
	group.Wait()
	return results, first
}
