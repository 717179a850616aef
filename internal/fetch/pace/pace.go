// Package pace decides when a request may start, so that no host is overloaded and none holds up another.
package pace

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
)

const (
	// MaxWait is the longest hold that requests wait out. A longer one postpones them.
	MaxWait = 5 * time.Minute
	// MaxPerHost bounds the requests in flight to one host, whatever a client asks for.
	MaxPerHost = 64

	// The global bound is two pools. A host takes at most one place in the first, so that
	// hosts that hang with many requests open leave room for the others.
	firstPlaces = 128
	extraPlaces = 128

	// forgetAfter is how long the pace of an unused host is remembered.
	forgetAfter = 10 * time.Minute
)

// PostponedError says that a host asked to be left alone for longer than MaxWait.
type PostponedError struct{ Until time.Time }

func (e *PostponedError) Error() string {
	return "the server asked for a pause until " + e.Until.UTC().Format(time.RFC3339)
}

// Pacer holds the pace of every host. It is safe for concurrent use.
type Pacer struct {
	clock        clock.Clock
	first, extra chan struct{}

	mu    sync.Mutex
	hosts map[string]*host
	swept time.Time
}

// host is guarded by the Pacer's mutex, apart from its channels.
type host struct {
	// front is held by the request at the front of the host's line. Only that one
	// watches the clock and the pools, so requests start in order of arrival.
	front chan struct{}
	// changed wakes the request at the front.
	changed chan struct{}

	rule           rule
	delays         map[*Client]time.Duration
	users          int // waiting or in flight
	inFlight       int
	hasFirst       bool
	lastStart      time.Time
	heldUntil      time.Time
	postponedUntil time.Time
}

// New returns a Pacer that waits on c.
func New(c clock.Clock) *Pacer {
	return &Pacer{
		clock: c,
		first: make(chan struct{}, firstPlaces),
		extra: make(chan struct{}, extraPlaces),
		hosts: make(map[string]*host),
	}
}

// host finds or adds a host. The caller holds the mutex.
func (p *Pacer) host(name string) *host {
	if h := p.hosts[name]; h != nil {
		return h
	}
	if now := p.clock.Now(); now.Sub(p.swept) > forgetAfter {
		p.swept = now
		maps.DeleteFunc(p.hosts, func(_ string, h *host) bool {
			return h.users == 0 && len(h.delays) == 0 && now.After(h.heldUntil) && now.Sub(h.lastStart) > forgetAfter
		})
	}
	h := &host{front: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
	p.hosts[name] = h
	return h
}

func (h *host) wake() {
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

// admits says how long the next request must wait, and whether the host has room for it.
func (h *host) admits(now time.Time, ceiling int) (wait time.Duration, room bool) {
	limit := min(h.rule.concurrency(), ceiling)
	wait = h.heldUntil.Sub(now)
	for _, delay := range h.delays {
		limit = 1
		wait = max(wait, h.lastStart.Add(delay).Sub(now))
	}
	return wait, h.inFlight < limit
}

// Client is one user of the Pacer, such as the run of a source. It is safe for concurrent use.
type Client struct {
	pacer   *Pacer
	ceiling int
	delayed []*host // guarded by the Pacer's mutex
}

// Client returns a client whose requests start only while their host has fewer than maxConcurrency in flight.
func (p *Pacer) Client(maxConcurrency int) *Client {
	return &Client{pacer: p, ceiling: min(max(maxConcurrency, 1), MaxPerHost)}
}

// SetCrawlDelay makes all requests to a host run one at a time and start at least d apart, until
// the client closes or sets 0. Of several clients' delays, the longest binds.
func (c *Client) SetCrawlDelay(name string, d time.Duration) {
	c.pacer.mu.Lock()
	defer c.pacer.mu.Unlock()
	h := c.pacer.host(name)
	defer h.wake()
	if d <= 0 {
		delete(h.delays, c)
		return
	}
	if h.delays == nil {
		h.delays = make(map[*Client]time.Duration)
	}
	if _, known := h.delays[c]; !known {
		c.delayed = append(c.delayed, h)
	}
	h.delays[c] = d
}

// Close withdraws the client's delays.
func (c *Client) Close() {
	c.pacer.mu.Lock()
	defer c.pacer.mu.Unlock()
	for _, h := range c.delayed {
		delete(h.delays, c)
		h.wake()
	}
	c.delayed = nil
}

// Acquire waits until a request to the host may start. It fails with the context's error or a *PostponedError.
func (c *Client) Acquire(ctx context.Context, name string) (Slot, error) {
	p := c.pacer
	p.mu.Lock()
	h := p.host(name)
	h.users++
	p.mu.Unlock()

	slot, err := c.queue(ctx, h)
	if err != nil {
		p.mu.Lock()
		h.users--
		p.mu.Unlock()
	}
	return slot, err
}

func (c *Client) queue(ctx context.Context, h *host) (Slot, error) {
	select {
	case h.front <- struct{}{}:
		defer func() { <-h.front }()
	case <-ctx.Done():
		return Slot{}, ctx.Err()
	}
	p := c.pacer
	var place chan struct{} // the pool in which a place is held
	for {
		t := c.try(h, place)
		if t.started {
			return Slot{client: c, host: h, pool: place}, nil
		}
		if place != nil {
			// The host's state changed during the wait for this place.
			<-place
			place = nil
		}
		switch {
		case t.err != nil:
			return Slot{}, t.err
		case t.wait > 0:
			if err := p.clock.Sleep(ctx, t.wait); err != nil {
				return Slot{}, err
			}
		default:
			select {
			case t.pool <- struct{}{}:
				place = t.pool
			case <-h.changed:
			case <-ctx.Done():
				return Slot{}, ctx.Err()
			}
		}
	}
}

// turn is what the request at the front of a line does next. With no field set, it waits for a change.
type turn struct {
	started bool
	err     error
	wait    time.Duration
	pool    chan struct{} // take a place here
}

// try starts a request if the host admits it and the request holds a global place.
func (c *Client) try(h *host, place chan struct{}) turn {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Now()
	wait, room := h.admits(now, c.ceiling)
	switch {
	case now.Before(h.postponedUntil):
		return turn{err: &PostponedError{Until: h.postponedUntil}}
	case !room:
		return turn{}
	case wait > 0:
		return turn{wait: wait}
	case place != nil:
		h.inFlight++
		h.hasFirst = h.hasFirst || place == p.first
		h.lastStart = now
		return turn{started: true}
	case h.hasFirst:
		return turn{pool: p.extra}
	default:
		return turn{pool: p.first}
	}
}

// Slot is the right to have one request in flight.
type Slot struct {
	client *Client
	host   *host
	pool   chan struct{}
}

// Release gives the slot back and reports how its request ended. Call it once.
func (s Slot) Release(o Outcome) {
	p, h := s.client.pacer, s.host
	p.mu.Lock()
	defer p.mu.Unlock()
	h.users--
	h.inFlight--
	h.hasFirst = h.hasFirst && s.pool != p.first
	h.rule.observe(o.Signal, s.client.ceiling)
	if o.Hold > 0 {
		if until := p.clock.Now().Add(o.Hold); until.After(h.heldUntil) {
			h.heldUntil = until
		}
		if o.Hold > MaxWait {
			h.postponedUntil = h.heldUntil
		}
	}
	<-s.pool
	h.wake()
}
