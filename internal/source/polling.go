package source

import (
	"time"

	"github.com/freshet/freshet/internal/event"
)

// ScheduleState is the history from which a source's next run is scheduled. Every run that is not partial updates it.
type ScheduleState struct {
	// Started and Finished are those of the last whole run.
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// Interim is the start of the last run made only for the sake of --revisit overrides.
	Interim time.Time `json:"interim,omitzero"`
	// Failures counts the runs in a row that failed or were postponed, and Postponed says which the last was.
	Failures  int  `json:"setbacks,omitempty"`
	Postponed bool `json:"postponed,omitempty"`
	// NotBefore is the end of a pause that the server asked for.
	NotBefore time.Time `json:"not_before,omitzero"`
	Polling   Polling   `json:"polling,omitzero"`
	Pushing   PushState `json:"pushing,omitzero"`
}

// Polling is what the polls of a feed or a page have shown.
type Polling struct {
	// Since is the start of the time that Arrivals cover, and Polled the last poll that succeeded.
	Since  time.Time `json:"since,omitzero"`
	Polled time.Time `json:"polled,omitzero"`
	// Arrivals are the minutes in which new items came, oldest first.
	Arrivals []Arrival `json:"arrivals,omitempty"`
	// Listed is how many entries the feed holds at a time.
	Listed int `json:"listed,omitempty"`
	// TTL is the wait that the feed asks for, and MaxAge the one that its server does.
	TTL    Duration `json:"ttl,omitempty"`
	MaxAge Duration `json:"max_age,omitempty"`
	// Overflowed is the wait before the last poll, if that found no entry that it knew.
	Overflowed Duration `json:"overflowed,omitempty"`
}

// Arrival is a minute, counted from the Unix epoch, and the number of new items in it.
type Arrival [2]int32

// Minute returns the minute.
func (a Arrival) Minute() int { return int(a[0]) }

// Items returns the number of items.
func (a Arrival) Items() int { return int(a[1]) }

// PollResult is what one poll contributes to scheduling the next.
type PollResult struct {
	// New counts the new entries of a feed; it is 1 for a page that has changed.
	New int
	// Contents is nil unless a feed was parsed: one that is unchanged is not.
	Contents *FeedStats
	// MaxAge is how long the server says that its answer stays fresh.
	MaxAge time.Duration
	// Offer is nil if the poll did not learn whether the source can push.
	Offer *PushOffer
}

// FeedStats describe the entries that a feed holds.
type FeedStats struct {
	Entries int
	// Dates are those of the entries that have one.
	Dates []time.Time
	TTL   time.Duration
}

// Lane keeps long runs from holding up short ones.
type Lane int

// The lanes.
const (
	CrawlLane Lane = iota
	PollLane
)

func (l Lane) String() string { return [...]string{"crawls", "polls"}[l] }

// Lane returns the lane that the source's runs wait in.
func (s *Settings) Lane() Lane {
	if s.Kind == Site {
		return CrawlLane
	}
	return PollLane
}

// RunRequest is a run that someone has asked a server for.
type RunRequest struct {
	ID string `json:"id"`
	RunOptions
}

// DatesOf returns the dates of the entries that have one.
func DatesOf(entries []Item) (dates []time.Time) {
	for _, item := range entries {
		for _, layout := range []string{time.RFC3339, time.DateOnly} {
			if date, err := time.Parse(layout, item.Attributes.First(event.Published)); err == nil {
				dates = append(dates, date)
			}
		}
	}
	return dates
}
