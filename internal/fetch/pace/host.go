package pace

import (
	"time"

	"github.com/freshet/freshet/internal/source"
)

// maxSharedHold is the longest that two members' refusals stop the members that have had none.
const maxSharedHold = 5 * time.Second

// host is one name and port.
type host struct {
	name      string
	limiter   limiter
	cluster   *cluster
	addresses []source.HostAddress
	// located is when its name was last looked up, and recalled is true once its saved pace has been taken up.
	located  time.Time
	recalled bool

	lanes     int // of open clients
	readers   int // the processes at work on it, if there are peers
	inFlight  int
	ceiling   int // the highest MaxConcurrency of its busy lanes
	hasFirst  bool
	delays    []time.Duration
	lastStart time.Time
	heldUntil time.Time
	postponed bool
	// responsive is true if its last request was served without a stall.
	responsive bool
}

func (h *host) hold(now time.Time, d time.Duration) {
	h.heldUntil = later(h.heldUntil, now.Add(d))
	h.postponed = h.postponed || d > MaxWait
}

// incident records which member of a cluster last had one kind of trouble, and when.
type incident struct {
	host *host
	at   time.Time
}

// spreads notes that h has trouble, and reports whether another member has just had it too.
func (t *incident) spreads(h *host, now time.Time) bool {
	spread := t.host != nil && t.host != h && now.Sub(t.at) <= correlationWindow
	*t = incident{h, now}
	return spread
}

func (t *incident) involves(h *host, now time.Time) bool {
	return t.host == h && now.Sub(t.at) <= correlationWindow
}

// learn passes an outcome to the limiters. A failure affects the cluster's only if another member has recently failed
// too.
func (h *host) learn(now time.Time, s *Slot, o Outcome) {
	c := h.cluster
	member := s.cluster == c
	switch o.Signal {
	case Served:
		if h.limiter.served(now, s.own, o.Latency) {
			c.slow = incident{h, now}
		}
		if member {
			m := s.shared
			if c.slow.involves(h, now) {
				m.window = -1 // if the cluster is slow, the others will show it
			}
			c.limiter.served(now, m, o.Latency)
		}
	case Strained:
		h.limiter.strained(s.own)
		if member && c.strain.spreads(h, now) {
			c.limiter.strained(s.shared)
		}
	case Refused:
		if !member || !c.takesRefusal(now, s, o.Hold) {
			h.limiter.refused(now, s.own, o.Hold)
		}
	case Unavailable:
		if h.limiter.throttle.hasServed {
			h.limiter.throttle.undo(now)
		}
		if member && c.limiter.throttle.hasServed {
			c.limiter.throttle.undo(now)
		}
	case NoSignal:
	}
}

// takesRefusal cuts the cluster's rate if a refusal seems to come from a shared limit, and reports whether it did.
func (c *cluster) takesRefusal(now time.Time, s *Slot, hold time.Duration) bool {
	t, earlier := &c.limiter.throttle, c.refusal.host
	spread := c.refusal.spreads(s.lane.host, now)
	// A cluster that has a rate has shown that its members share one.
	suspected := t.probing() || t.rate > 0 && earlier != s.lane.host
	if !spread && !suspected && s.shared.throttle == t.cuts {
		t.discount()
		return false
	}
	if spread {
		earlier.limiter.throttle.undo(now)
	}
	if t.rate == 0 {
		// Hosts that are not yet known to be members may share the limit, and would spoil a search.
		hold = max(hold, longestPause)
	}
	c.limiter.refused(now, s.shared, hold)
	c.heldUntil = later(c.heldUntil, now.Add(min(hold, maxSharedHold)))
	return true
}
