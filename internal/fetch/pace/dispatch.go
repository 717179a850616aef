package pace

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// minStall is the least time without an answer after which a cluster's requests are taken to hang.
const minStall = time.Second

// lane holds one client's requests to one host. A cluster's lanes take turns.
type lane struct {
	options  Options
	host     *host
	waiting  []*Slot
	inFlight int
	// counted is the part of inFlight that began since the last stall, and so takes up the cluster's limit.
	counted, stalls int
	turn            uint64 // when it last started a request
	delay           time.Duration
	introduced      bool
	joined          sync.Once
}

func (l *lane) idle() bool { return l.inFlight == 0 && len(l.waiting) == 0 }

func (l *lane) setDelay(d time.Duration) {
	h := l.host
	if l.delay > 0 {
		i := slices.Index(h.delays, l.delay)
		h.delays = slices.Delete(h.delays, i, i+1)
	}
	if l.delay = d; d > 0 {
		h.delays = append(h.delays, d)
	}
}

// next takes the first request out of the line, and wakes it.
func (l *lane) next() *Slot {
	s := l.waiting[0]
	l.waiting = slices.Delete(l.waiting, 0, 1)
	if s.ready != nil {
		defer close(s.ready)
	}
	if s.started = !l.host.postponed; !s.started {
		s.err = &PostponedError{Until: l.host.heldUntil}
	}
	return s
}

// load is what a cluster's members are doing together.
type load struct {
	inFlight, ceiling int
	// shared is true if several hosts are active. A single host is limited by its own window alone.
	shared bool
	// stalled is true while some member has a request that hangs.
	stalled bool
}

// currentLoad drops the lanes that have nothing left to do, and sums up the rest.
func (c *cluster) currentLoad(now time.Time) load {
	c.busy = slices.DeleteFunc(c.busy, func(l *lane) bool {
		h := l.host
		h.ceiling, h.postponed = 0, h.postponed && now.Before(h.heldUntil)
		for h.postponed && len(l.waiting) > 0 {
			l.next()
		}
		return l.idle()
	})
	var (
		total load
		first *host
	)
	for _, l := range c.busy {
		l.host.ceiling = max(l.host.ceiling, l.options.MaxConcurrency)
		if l.options.Alone {
			continue
		}
		if first == nil {
			first = l.host
		}
		total.inFlight += l.counted
		total.stalled = total.stalled || l.inFlight > l.counted
		total.ceiling = max(total.ceiling, l.options.MaxConcurrency)
		total.shared = total.shared || l.host != first
	}
	return total
}

// part scales a limit to this process's share of it. It rounds down, so that the parts stay within the whole.
func (c *cluster) part(limit int) int { return max(int(float64(limit)*c.share+rounding), 1) }

// nextStart says when the lane's next request may start, if its host has room for one.
func (l *lane) nextStart(now time.Time) (at time.Time, room bool) {
	h, c := l.host, l.host.cluster
	limit := c.part(min(h.limiter.window.limit, h.ceiling))
	at = h.heldUntil
	if len(h.delays) > 0 {
		limit, at = 1, later(at, h.lastStart.Add(slices.Max(h.delays)*time.Duration(max(h.readers, 1))))
	}
	if h.inFlight >= limit || l.inFlight >= l.options.MaxConcurrency {
		return at, false
	}
	obey := func(t *throttle) {
		t.binding = t.binding || t.next.After(now) && t.next.After(at)
		at = later(at, t.next)
	}
	obey(&h.limiter.throttle)
	if !l.options.Alone {
		at = later(at, c.heldUntil)
		obey(&c.limiter.throttle)
	}
	return at, true
}

// before reports whether l's turn comes before other's. The lane with the fewest in flight goes first,
// so a slow site cannot crowd out a quick one. While members hang, those that answer go ahead of the rest.
func (l *lane) before(other *lane, stalled bool) bool {
	switch {
	case stalled && l.host.responsive != other.host.responsive:
		return l.host.responsive
	case l.inFlight != other.inFlight:
		return l.inFlight < other.inFlight
	default:
		return l.turn < other.turn
	}
}

// dispatch starts every request of a cluster that may start, and arranges to look again when more may.
func (p *Pacer) dispatch(c *cluster, now time.Time) {
	total := c.currentLoad(now)
	for {
		var (
			best *lane
			wake time.Time
		)
		full := total.shared && total.inFlight >= c.part(min(c.limiter.window.limit, total.ceiling))
		for _, l := range c.busy {
			if len(l.waiting) == 0 {
				continue
			}
			switch at, room := l.nextStart(now); {
			case !room:
			case full && !l.options.Alone:
				p.watchForStall(c)
			case at.After(now):
				if wake.IsZero() || at.Before(wake) {
					wake = at
				}
			case l.host.hasFirst && p.extra >= extraSlots, !l.host.hasFirst && len(p.first) >= firstSlots:
				p.watchFirstSlots()
				if !c.starved {
					c.starved, p.starved = true, append(p.starved, c)
				}
			case best == nil, l.before(best, total.stalled):
				best = l
			}
		}
		if best == nil {
			p.wakeAt(c, wake)
			return
		}
		p.start(best, &total, now)
	}
}

func (p *Pacer) start(l *lane, total *load, now time.Time) {
	h, c, s := l.host, l.host.cluster, l.next()
	p.turns++
	l.inFlight++
	l.counted++
	h.inFlight++
	l.turn, h.lastStart, s.stalls = p.turns, now, l.stalls
	if s.first = !h.hasFirst; s.first {
		p.first[s], h.hasFirst = struct{}{}, true
	} else {
		p.extra++
	}
	s.own = h.limiter.start(now, h.inFlight, c.share)
	if l.options.Alone {
		return
	}
	if total.inFlight++; len(c.members) > 1 || c.limiter.throttle.rate > 0 {
		s.cluster, s.shared = c, c.limiter.start(now, total.inFlight, c.share)
		if !total.shared {
			s.shared.window = -1
		}
	}
}

// wakeAt dispatches the cluster at a time, or not at all if that is zero.
func (p *Pacer) wakeAt(c *cluster, at time.Time) {
	if c.cancelWake != nil {
		if !at.IsZero() && !at.Before(c.wake) {
			return
		}
		c.cancelWake()
		c.cancelWake = nil
	}
	if at.IsZero() {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.wake, c.cancelWake = at, cancel
	go func() {
		defer cancel()
		_ = p.clock.Sleep(ctx, at.Sub(p.clock.Now()))
		p.mu.Lock()
		defer p.mu.Unlock()
		if ctx.Err() == nil {
			c.cancelWake = nil
			p.dispatch(c, p.clock.Now())
		}
	}()
}

// watchForStall frees the limit of a full cluster if none of its requests ends for a while, so
// that members that hang do not hold up the rest. Like a timeout, it runs in real time.
func (p *Pacer) watchForStall(c *cluster) {
	if c.watched {
		return
	}
	c.watched = true
	finished := c.finished
	time.AfterFunc(max(minStall, 4*c.limiter.window.baseLatency()), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if c.watched = false; c.finished == finished {
			for _, l := range c.busy {
				l.counted, l.stalls = 0, l.stalls+1
			}
		}
		p.dispatch(c, p.clock.Now())
	})
}

// watchFirstSlots frees the slots of requests that have held them for minStall while the first pool is full, so that
// hanging hosts never block the others. Each host still has only one such request.
func (p *Pacer) watchFirstSlots() {
	if p.firstWatched || len(p.first) < firstSlots {
		return
	}
	p.firstWatched = true
	holders := maps.Clone(p.first)
	time.AfterFunc(minStall, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		for s := range holders {
			delete(p.first, s)
		}
		p.firstWatched = false
		p.dispatchStarved(p.clock.Now())
	})
}
