package pace

import "time"

// Signal is what one request says about its server's health.
type Signal int

// The signals.
const (
	// Silent says nothing: the request was cancelled, or never reached the server.
	Silent Signal = iota
	// Served is a whole answer that shows no strain.
	Served
	// Strained is a 429, a server error, a timeout or a cut connection.
	Strained
)

// rule decides how many requests a host gets at once. It takes no locks and reads no clock;
// the Pacer enforces its answer together with the limits that always bind.
type rule struct {
	// extra is how many requests may run beside the first. Fractions carry over.
	extra    float64
	strained bool
}

func (r *rule) concurrency() int { return 1 + int(r.extra) }

// observe doubles the concurrency with each round of successes until the host first shows
// strain. Strain halves it, and from then on it grows by one a round.
func (r *rule) observe(s Signal, ceiling int) {
	switch s {
	case Served:
		step := 1.0
		if r.strained {
			step /= float64(r.concurrency())
		}
		r.extra = max(r.extra, min(r.extra+step, float64(ceiling-1)))
	case Strained:
		r.strained = true
		r.extra = float64(max(r.concurrency()/2-1, 0))
	case Silent:
	}
}

// Outcome is how a request ended.
type Outcome struct {
	Signal Signal
	// Hold is how long no request may start to the host.
	Hold time.Duration
}
