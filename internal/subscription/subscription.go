// Package subscription defines a standing query, its routes to destinations, and what it has matched.
package subscription

import (
	"errors"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
)

// Notify says which matches are sent.
type Notify string

// The ways of notifying. Without one, programs get Every and people Enter.
const (
	Enter Notify = "enter"
	Every Notify = "every"
)

// MaxPausedBacklog is the backlog at which a paused route takes no more matches.
const MaxPausedBacklog = 100_000

// ErrNameTaken says that the organisation already has a subscription of that name.
var ErrNameTaken = errors.New("the name is taken")

// ErrOvertaken says that another process has matched the same events, or holds the route now.
var ErrOvertaken = errors.New("another process has taken over")

// Subscription is a standing query as it is stored.
type Subscription struct {
	ID        int64
	Name, Org string
	// Query is in the canonical form.
	Query  string
	Notify Notify
	Digest time.Duration
	// Template words messages and webhooks' bodies, or is "".
	Template string
	// Quiet is hours such as 22:00-07:00, or "". See QuietHours.
	Quiet, Timezone string
	// Paused holds back sending. Matching goes on, up to MaxPausedBacklog.
	Paused   bool
	Backfill bool
	// Since is the end of the log when the subscription was made. Only later events can match.
	Since   event.Sequence
	Created time.Time
	// Chat is the Telegram chat that made the subscription, or 0.
	Chat int64

	Secret, AtomToken string
	// FormerSecret also signs until FormerUntil, so that a receiver can change over without a gap.
	FormerSecret string
	FormerUntil  time.Time

	Routes []Route
}

// Secrets returns the signing secrets in force, the current one first.
func (s *Subscription) Secrets(now time.Time) []string {
	if now.Before(s.FormerUntil) {
		return []string{s.Secret, s.FormerSecret}
	}
	return []string{s.Secret}
}

// Route is one destination of a subscription, with a backlog of its own.
type Route struct {
	ID int64
	// Destination is whole, secrets included.
	Destination string
	ForPeople   bool
	// Guarded is true if the destination must be at a public address.
	Guarded bool

	// Backlog, SetAside and Delivered count matches.
	Backlog, SetAside, Delivered int
	LastDelivered                time.Time
	Dropped                      Dropped
	Health
}

// Dropped is the matches that a paused route had no room for.
type Dropped struct {
	Count int       `json:"count"`
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}

// Health is how a route is doing, and when it may next send.
type Health struct {
	// Due is zero while there is no backlog.
	Due time.Time
	// Failures counts the attempts that have failed in a row, the first at FailingSince.
	Failures     int
	FailingSince time.Time
	// Cause is the last failure, or why the route is Paused.
	Cause  *problem.Problem
	Paused bool
	// RefilledAt is when the token bucket that limits messages to a person is full again.
	RefilledAt time.Time
}

// Edit is the latest state of a subscription's query. Edits are numbered in the order of their commits.
type Edit struct {
	Number, Subscription int64
	// Query is "" once the subscription is removed.
	Query string
}

// Progress is how far the log has been matched.
type Progress struct {
	Matched, Newest event.Sequence
	// Subscriptions counts those that exist.
	Subscriptions int
}

// Chat is a Telegram chat that may manage subscriptions of its own.
type Chat struct {
	ID     int64     `json:"chat"`
	Title  string    `json:"title,omitempty"`
	Org    string    `json:"org,omitempty"`
	Linked time.Time `json:"linked"`
}
