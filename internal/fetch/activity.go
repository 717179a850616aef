package fetch

import (
	"sync"
	"time"
)

// Activity shows whether a session is waiting for a server. The zero value is ready, and it is safe
// for concurrent use.
type Activity struct {
	mu sync.Mutex
	// pending counts the requests that have been asked for, and sent the part of them that is in flight.
	pending, sent int
	changed       time.Time
}

// Waiting returns how long the session has had requests pending without any starting or ending, and
// whether one of them is in flight. If none is, they are waiting for their host's pace.
func (a *Activity) Waiting(now time.Time) (waited time.Duration, inFlight bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.pending == 0 {
		return 0, false
	}
	return now.Sub(a.changed), a.sent > 0
}

func (a *Activity) add(now time.Time, pending, sent int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pending, a.sent, a.changed = a.pending+pending, a.sent+sent, now
}
