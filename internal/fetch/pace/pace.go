// Package pace decides when a request may start, so that no server is overloaded and a slow one delays no other.
//
// Each host has a limiter that learns its concurrency and its rate, and so has each cluster of hosts that share IP
// addresses. A request starts when both allow it. Limiters are pure; the Pacer enforces them.
package pace

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
)

const (
	// MaxWait is the longest hold that requests wait out. A longer one postpones them.
	MaxWait = 5 * time.Minute
	// MaxPerHost bounds the requests in flight to one host or cluster, whatever a client asks for.
	MaxPerHost = 64

	// Requests in flight are limited by two pools. Each host gets at most one slot in the first, so hosts that hang
	// with many open requests cannot block the others.
	firstSlots = 128
	extraSlots = 128
)

// PostponedError says that a host asked to be left alone for longer than MaxWait.
type PostponedError struct{ Until time.Time }

func (e *PostponedError) Error() string {
	return "the server asked for a pause until " + e.Until.UTC().Format(time.RFC3339)
}

// Pacer holds the pace of every host. It is safe for concurrent use.
type Pacer struct {
	clock clock.Clock

	// mu guards the rest, and all clients, lanes, hosts and clusters.
	mu          sync.Mutex
	hosts       map[string]*host
	hostsByAddr map[netip.Addr][]*host
	swept       time.Time
	// first holds the requests that have a place in the first pool, and extra counts those in the second.
	first map[*Slot]struct{}
	extra int
	// firstWatched is true while watchFirstSlots waits.
	firstWatched bool
	// starved holds the clusters that wait for a place, in order of arrival.
	starved []*cluster
	turns   uint64
	peers   Peers
}

// New returns a Pacer that waits on c.
func New(c clock.Clock) *Pacer {
	return &Pacer{clock: c, hosts: map[string]*host{}, hostsByAddr: map[netip.Addr][]*host{}, first: map[*Slot]struct{}{}}
}

// Options configure a client.
type Options struct {
	// MaxConcurrency bounds the client's requests in flight to a host. The highest bound among the
	// clients at work on a host, or on a cluster, also binds them together.
	MaxConcurrency int
	// Alone keeps the client's requests out of every cluster's limit.
	Alone bool
	// Probe forgets the pace of each host that the client meets, and of its cluster.
	Probe bool
}

// Client is one user of the Pacer, such as the run of a source. It is safe for concurrent use.
type Client struct {
	pacer   *Pacer
	options Options
	lanes   map[string]*lane
}

// Client returns a new client. Close it, so that its hosts can be forgotten.
func (p *Pacer) Client(options Options) *Client {
	options.MaxConcurrency = min(max(options.MaxConcurrency, 1), MaxPerHost)
	return &Client{pacer: p, options: options, lanes: map[string]*lane{}}
}

func (c *Client) lane(name string) *lane {
	l := c.lanes[name]
	if l == nil {
		l = &lane{options: c.options, host: c.pacer.host(name)}
		l.host.lanes++
		c.lanes[name] = l
	}
	return l
}

// SetCrawlDelay makes all requests to a host run one at a time and start at least d apart, until
// the client closes or sets 0. Of several clients' delays, the longest binds.
func (c *Client) SetCrawlDelay(name string, d time.Duration) {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	l := c.lane(name)
	l.setDelay(max(d, 0))
	p.dispatch(l.host.cluster, p.clock.Now())
}

// Close withdraws the client's delays.
func (c *Client) Close() {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range c.lanes {
		l.setDelay(0)
		l.host.lanes--
		p.dispatch(l.host.cluster, p.clock.Now())
	}
	clear(c.lanes)
}

// Slot is the right to have one request in flight.
type Slot struct {
	pacer *Pacer
	lane  *lane
	// ready, if the request has had to wait, is closed once it has started or err is set.
	ready   chan struct{}
	started bool
	err     error

	first       bool     // which pool its place is in
	cluster     *cluster // whose limiter counted it, if any
	own, shared generation
	stalls      int
}

// Acquire waits until a request to the host may start. It fails with the context's error or a *PostponedError.
func (c *Client) Acquire(ctx context.Context, name string) (*Slot, error) {
	p := c.pacer
	p.mu.Lock()
	l := c.lane(name)
	if peers := p.peers; peers != nil {
		p.mu.Unlock()
		l.joined.Do(func() { peers.Join(ctx, name) })
		p.mu.Lock()
	}
	s := &Slot{pacer: p, lane: l}
	if l.idle() {
		l.host.cluster.busy = append(l.host.cluster.busy, l)
	}
	l.waiting = append(l.waiting, s)
	p.dispatch(l.host.cluster, p.clock.Now())
	if s.started || s.err != nil {
		p.mu.Unlock()
		return s, s.err
	}
	s.ready = make(chan struct{})
	p.mu.Unlock()

	select {
	case <-s.ready:
		return s, s.err
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.started {
		p.finish(s, Outcome{})
	} else {
		l.waiting = slices.DeleteFunc(l.waiting, func(other *Slot) bool { return other == s })
		p.dispatch(l.host.cluster, p.clock.Now())
	}
	return nil, ctx.Err()
}

// Release gives the slot back and reports how its request ended. Call it once.
func (s *Slot) Release(o Outcome) {
	s.pacer.mu.Lock()
	defer s.pacer.mu.Unlock()
	s.pacer.finish(s, o)
}

func (p *Pacer) finish(s *Slot, o Outcome) {
	now, l, h := p.clock.Now(), s.lane, s.lane.host
	l.inFlight--
	h.inFlight--
	prompt := s.stalls == l.stalls
	if prompt {
		l.counted--
	}
	h.responsive = prompt && o.Signal == Served
	if s.first {
		delete(p.first, s)
		h.hasFirst = false
	} else {
		p.extra--
	}
	h.cluster.finished++
	h.learn(now, s, o)
	if o.Hold > 0 {
		h.hold(now, o.Hold)
		if p.peers != nil {
			p.peers.Throttled(h.name, o.Hold)
		}
	}
	if l.idle() {
		h.cluster.busy = slices.DeleteFunc(h.cluster.busy, func(other *lane) bool { return other == l })
	}
	if o.Addr.IsValid() && !l.options.Alone {
		p.locate(h, o.Addr, now)
	}
	// Those who have waited for a place come first.
	p.dispatchStarved(now)
	p.dispatch(h.cluster, now)
}

func (p *Pacer) dispatchStarved(now time.Time) {
	starved := p.starved
	p.starved = nil
	for _, c := range starved {
		c.starved = false
		p.dispatch(c, now)
	}
}
