package pace

import (
	"net/netip"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// Signal is what one request says about its server's health.
type Signal int

// The signals.
const (
	// Silent says nothing: the request was cancelled, never reached the server, or failed as it had before.
	Silent Signal = iota
	// Served is a whole answer that shows no strain.
	Served
	// Strained is a server error, a timeout or a cut connection.
	Strained
	// Refused is a 429 or a 503.
	Refused
	// Unavailable is the last of a page's refusals. If other pages were served meanwhile, the pace was not the cause.
	Unavailable
)

// Outcome is how a request ended.
type Outcome struct {
	Signal Signal
	// Hold is how long no request may start to the host.
	Hold time.Duration
	// Latency is the wait for the answer's first byte, once connected.
	Latency time.Duration
	// Addr is the address that was connected to, if any.
	Addr netip.Addr
}

// rule is the learned limit of a host or a cluster. It takes no locks and reads no clock.
type rule struct {
	window   window
	throttle throttle
}

// A mark places the start of a request among a rule's changes. An answer to a request that started
// before a change says nothing about the pace after it.
type mark struct {
	window, throttle int
	bunched          bool
}

func newRule() rule { return rule{window: window{limit: 1}} }

// start notes a request that makes inFlight in all. share is this process's part of the limit.
func (r *rule) start(now time.Time, inFlight int, share float64) mark {
	// The highest limit of which inFlight is this process's whole part.
	r.window.peak = max(r.window.peak, float64(inFlight+1)/share-1)
	return mark{r.window.changes, r.throttle.cuts, r.throttle.start(now, 1/share)}
}

// served reports whether the answer showed that the server has slowed down.
func (r *rule) served(now time.Time, m mark, latency time.Duration) (slowed bool) {
	if m.throttle == r.throttle.cuts {
		r.throttle.served(now)
	}
	if r.window.usual() <= latencyFloor {
		r.throttle.arrived(now)
	}
	return m.window == r.window.changes && r.window.served(now, latency)
}

func (r *rule) strained(m mark) {
	if m.window == r.window.changes {
		r.window.shrink(0.5)
	}
}

func (r *rule) refused(now time.Time, m mark, hold time.Duration) {
	if searching := r.throttle.search.active(); r.throttle.refused(now, m, hold) && !searching {
		// Some servers count connections rather than requests.
		r.window.shrink(0.75)
	}
}

func (r *rule) learned() source.Pace {
	w, t := &r.window, &r.throttle
	return source.Pace{
		Concurrency: w.limit, ConcurrencyCeiling: w.ceiling, Latency: w.usual().Seconds(),
		Rate: t.rate, RateCeiling: t.ceiling, Refused: t.cutAt.UTC(), HoldDown: source.Duration(t.patience), Even: t.even,
	}
}

// resume takes up a saved pace, unless the server has refused a request since.
func (r *rule) resume(p source.Pace) {
	if p.Concurrency < 1 || r.throttle.rate > 0 {
		return
	}
	r.window.resume(p)
	if p.Rate > 0 {
		// A run that ended while it was trying a higher rate has not shown that rate to be safe.
		ceiling := max(p.RateCeiling, p.Rate*overshoot, minRate)
		r.throttle.limit = limit{rate: margin * ceiling, ceiling: ceiling, cutAt: p.Refused, patience: time.Duration(p.HoldDown), even: p.Even}
	}
}

// forget starts the rule afresh, and keeps the requests in flight from being taken for new ones.
func (r *rule) forget() {
	*r = rule{window: window{limit: 1, changes: r.window.changes + 1}, throttle: throttle{cuts: r.throttle.cuts + 2}}
}
