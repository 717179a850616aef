// Package capacity limits how many runs a process carries out at once.
//
// A run occupies one of a fixed number of slots while it works, and none while it waits for its host, so slow hosts do
// not starve the others. A limit per host keeps the number of waiting runs small.
package capacity

import (
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

const (
	// runsPerSlot bounds all open runs, working or waiting, and so their memory.
	runsPerSlot = 16
	// shortWait is how long a run keeps its slot while it is rate-limited, or while a poll awaits a response.
	shortWait = 250 * time.Millisecond
	// crawlWait is how long a crawl keeps its slot without a response. It is longer, because the crawl of a slow site
	// resumes work after each response.
	crawlWait = 3 * time.Second

	pollsPerHost  = 8
	crawlsPerHost = 32

	// Recheck is how often to look for a free slot, as nothing signals that a run has begun to wait.
	Recheck = 100 * time.Millisecond
)

// Activity says how long a run has been waiting for its host, as fetch.Activity does.
type Activity interface {
	Waiting(now time.Time) (waited time.Duration, inFlight bool)
}

// Pool is a fixed number of slots. It is safe for concurrent use.
type Pool struct {
	slots int
	clock clock.Clock

	mu   sync.Mutex
	open map[*run]struct{}
}

type run struct {
	lane     source.Lane
	activity Activity
}

func (r *run) working(now time.Time) bool {
	waited, inFlight := r.activity.Waiting(now)
	if inFlight && r.lane == source.CrawlLane {
		return waited < crawlWait
	}
	return waited < shortWait
}

// NewPool returns an empty pool.
func NewPool(slots int, c clock.Clock) *Pool {
	return &Pool{slots: slots, clock: c, open: map[*run]struct{}{}}
}

// MaxOpen returns the most runs that the pool admits, counting those that wait.
func (p *Pool) MaxOpen() int { return p.slots * runsPerSlot }

// Free returns how many more runs may start now.
func (p *Pool) Free() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.free()
}

func (p *Pool) free() int {
	free, now := p.slots, p.clock.Now()
	for r := range p.open {
		if r.working(now) {
			free--
		}
	}
	return max(min(free, p.MaxOpen()-len(p.open)), 0)
}

// PerHost returns how many runs of a lane one host may have open. Once the pool is half full of
// waiting runs it is 1, so that the other half lasts for as many hosts as it can.
func (p *Pool) PerHost(lane source.Lane) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case len(p.open) >= p.MaxOpen()/2:
		return 1
	case lane == source.CrawlLane:
		return crawlsPerHost
	default:
		return pollsPerHost
	}
}

// TryStart admits a run if a slot is free. Call end when the run is over.
func (p *Pool) TryStart(lane source.Lane, activity Activity) (end func(), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free() == 0 {
		return nil, false
	}
	r := &run{lane, activity}
	p.open[r] = struct{}{}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, r)
	}, true
}
