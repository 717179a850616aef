package subscription

import (
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
)

// EventKey finds a matched event. It is the event's sequence, or negative for an event that was
// never in the log because it tells of a current state.
type EventKey int64

// Match is an event that a subscription's query accepted. Ids grow in the order of the log.
type Match struct {
	ID, Subscription int64
	Event            EventKey
	Time             time.Time
	// Why has a line for each condition that decided.
	Why []string
	// News is true if a person would be told.
	News bool
}

// Finding is a match to be stored.
type Finding struct {
	Match
	// State is the event, if it is not in the log.
	State *event.Event
	// Due gives the routes that get the match, each with the time to send it if nothing else waits there.
	Due map[int64]time.Time
}

// Report records that a reporter, such as a feed, has announced a story, such as a new article. Both are hashes.
type Report struct{ Story, Reporter int64 }

// Batch is what a stretch of the log has matched.
type Batch struct {
	// After and Through bound the stretch.
	After, Through event.Sequence
	// Backfill takes their place for matches of the current state.
	Backfill *BackfillStep
	Time     time.Time
	Findings []Finding
	// Reports says how often each reporter has now told each story.
	Reports map[Report]int
	// MaxPaused is the backlog past which a paused route drops findings, or 0 for none.
	MaxPaused int
}

// State is where a match stands on one route.
type State string

// The states of a delivery.
const (
	Pending   State = "pending"
	Delivered State = "delivered"
	SetAside  State = "set_aside"
)

// Delivery is a match on its way along one route.
type Delivery struct {
	Match, Route int64
	Event        EventKey
	State        State
	// Time is when it came to be in that state.
	Time time.Time
	// Cause says why it was set aside.
	Cause *problem.Problem
}

// Lease is the right to send along a route, for one holder at a time.
type Lease struct {
	Route int64
	// Holder is the name of a process, a slash, and an id for this lease.
	Holder string
	Until  time.Time
}

// Outcome is what an attempt to send came to.
type Outcome struct {
	// Matches leave the backlog for State; a set-aside one keeps Cause.
	Matches []int64
	State   State
	Cause   *problem.Problem
	Time    time.Time
	Health  Health
	// MovedTo, if set, replaces the route's destination.
	MovedTo string
	// Release gives the lease up, which otherwise is renewed while there is a backlog.
	Release bool
}
