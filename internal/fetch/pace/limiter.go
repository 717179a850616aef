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
	// NoSignal says nothing: the request was cancelled, never reached the server, or failed as it had before.
	NoSignal Signal = iota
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

// limiter is the learned limit of a host or a cluster. It takes no locks and reads no clock.
type limiter struct {
	window   window
	throttle throttle
}

// A generation records how often a limiter had changed when a request started. The response to an older request says
// nothing about the current limits.
type generation struct {
	window, throttle int
	bunched          bool
}

func newLimiter() limiter { return limiter{window: window{limit: 1}} }

// start notes a request that makes inFlight in all. share is this process's part of the limit.
func (r *limiter) start(now time.Time, inFlight int, share float64) generation {
	// The highest limit of which inFlight is this process's whole part.
	r.window.peak = max(r.window.peak, float64(inFlight+1)/share-1)
	return generation{r.window.changes, r.throttle.cuts, r.throttle.start(now, 1/share)}
}

// served reports whether the answer showed that the server has slowed down.
func (r *limiter) served(now time.Time, m generation, latency time.Duration) (slowed bool) {
	if m.throttle == r.throttle.cuts {
		r.throttle.served(now)
	}
	if r.window.baseLatency() <= latencyFloor {
		r.throttle.arrived(now)
	}
	return m.window == r.window.changes && r.window.served(now, latency)
}

func (r *limiter) strained(m generation) {
	if m.window == r.window.changes {
		r.window.shrink(0.5)
	}
}

func (r *limiter) refused(now time.Time, m generation, hold time.Duration) {
	if searching := r.throttle.search.active(); r.throttle.refused(now, m, hold) && !searching {
		// Some servers count connections rather than requests.
		r.window.shrink(0.75)
	}
}

func (r *limiter) learned() source.Pace {
	w, t := &r.window, &r.throttle
	return source.Pace{
		Concurrency: w.limit, ConcurrencyCeiling: w.ceiling, Latency: w.baseLatency().Seconds(),
		Rate: t.rate, RateCeiling: t.ceiling, Refused: t.cutAt.UTC(), HoldDown: source.Duration(t.holdDown), Even: t.even,
	}
}

// resume takes up a saved pace, unless the server has refused a request since.
func (r *limiter) resume(p source.Pace) {
	if p.Concurrency < 1 || r.throttle.rate > 0 {
		return
	}
	r.window.resume(p)
	if p.Rate > 0 {
		// A run that ended while it was trying a higher rate has not shown that rate to be safe.
		ceiling := max(p.RateCeiling, p.Rate*overshoot, minRate)
		r.throttle.limit = limit{rate: margin * ceiling, ceiling: ceiling, cutAt: p.Refused, holdDown: time.Duration(p.HoldDown), even: p.Even}
	}
}

// forget starts the limiter afresh, and keeps the requests in flight from being taken for new ones.
func (r *limiter) forget() {
	*r = limiter{window: window{limit: 1, changes: r.window.changes + 1}, throttle: throttle{cuts: r.throttle.cuts + 2}}
}
