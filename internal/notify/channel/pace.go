package channel

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
)

const (
	// maxPause is the longest that a sender sleeps for its turn; past it the parcel goes back to its queue.
	maxPause = 5 * time.Second
	// leastTime is what a sender needs for its pause and its request. One cut off may arrive, and then be repeated.
	leastTime = maxPause + 10*time.Second
	// firstSweep is the number of keys at which idle ones are first forgotten.
	firstSweep = 1024
)

// Rate allows Count messages in any span of length Per to whatever Key names.
type Rate struct {
	Key   string
	Count int
	Per   time.Duration
}

// Pacer keeps all the senders of a process within the services' rates.
type Pacer struct {
	clock clock.Clock

	mu      sync.Mutex
	lanes   map[string]*lane
	sweepAt int
}

// A lane has one slot for each message that its rate allows. A slot rests from the end of one
// request to the start of the next, so that no delay on the way can bunch messages at the service.
type lane struct {
	// taken has an element for each slot in use, and queues the senders that find none.
	taken chan struct{}
	// rested says when each of the other slots may be used again, the earliest first.
	rested []time.Time
	// held is the end of the pause that the service asked for.
	held  time.Time
	users int
}

// NewPacer returns a pacer that waits on the clock.
func NewPacer(c clock.Clock) *Pacer {
	return &Pacer{clock: c, lanes: map[string]*lane{}, sweepAt: firstSweep}
}

// Do calls send when the rate allows it. If send is refused with a RetryAfter, so is everything
// for the same key until then.
func (p *Pacer) Do(ctx context.Context, rate Rate, send func() error) error {
	l := p.join(rate)
	defer p.leave(l)
	if err := l.take(ctx); err != nil {
		return err
	}
	defer func() { <-l.taken }()

	p.mu.Lock()
	now, rested, held := p.clock.Now(), l.rested[0], l.held
	l.rested = l.rested[1:]
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		at, _ := slices.BinarySearchFunc(l.rested, rested, time.Time.Compare)
		l.rested = slices.Insert(l.rested, at, rested)
	}()

	if held.After(now) || rested.After(now.Add(maxPause)) {
		pause := max(held.Sub(now), rested.Sub(now))
		return &Refusal{RetryAfter: pause, Reason: errNextTurn.With(pause.Round(time.Second))}
	}
	if rested.After(now) {
		if err := p.clock.Sleep(ctx, rested.Sub(now)); err != nil {
			return err
		}
	}
	err := send()
	now = p.clock.Now()
	rested = now.Add(rate.Per)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.RetryAfter > 0 {
		p.mu.Lock()
		l.held = now.Add(refusal.RetryAfter)
		p.mu.Unlock()
	}
	return err
}

// take waits for a slot, for as long as that leaves time to send.
func (l *lane) take(ctx context.Context) error {
	select {
	case l.taken <- struct{}{}:
		return nil
	default:
	}
	var late <-chan time.Time
	if deadline, ok := ctx.Deadline(); ok {
		late = time.After(time.Until(deadline) - leastTime)
	}
	select {
	case l.taken <- struct{}{}:
		return nil
	case <-late:
		return &Refusal{Kind: Queued, Reason: errRateSpent}
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pacer) join(rate Rate) *lane {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.lanes) >= p.sweepAt {
		now := p.clock.Now()
		maps.DeleteFunc(p.lanes, func(_ string, l *lane) bool {
			return l.users == 0 && now.After(l.held) && now.After(l.rested[len(l.rested)-1])
		})
		p.sweepAt = max(firstSweep, 2*len(p.lanes))
	}
	l := p.lanes[rate.Key]
	if l == nil {
		l = &lane{taken: make(chan struct{}, rate.Count), rested: make([]time.Time, rate.Count)}
		p.lanes[rate.Key] = l
	}
	l.users++
	return l
}

func (p *Pacer) leave(l *lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.users--
}
