package app

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// Match is an event that a query accepted, with what a person would be told of it.
type Match struct {
	Time time.Time `json:"time"`
	// Why has a line for each condition that decided.
	Why []string `json:"why"`
	// Title and Lines are plain text, and Link is empty or an http(s) address.
	Title string      `json:"title"`
	Link  string      `json:"link,omitempty"`
	Lines []string    `json:"lines,omitempty"`
	Event event.Event `json:"event"`
}

func matchRecord(e *event.Event, at time.Time, why []string) Match {
	m := message.For("", e)
	return Match{Time: at, Why: why, Title: m.Title, Link: m.Link, Lines: m.Lines, Event: *e}
}

// Delivery is a match on its way to one destination.
type Delivery struct {
	To    string             `json:"to"`
	State subscription.State `json:"state"`
	// Time is when it came to be in that state.
	Time time.Time `json:"time"`
	// Cause says why it was set aside.
	Cause    string         `json:"cause,omitempty"`
	EventID  string         `json:"event_id,omitempty"`
	Sequence event.Sequence `json:"sequence,omitzero"`
	Title    string         `json:"title,omitempty"`
	Link     string         `json:"link,omitempty"`
}

// Matches lists what a subscription has matched, the newest first.
func (a *App) Matches(ctx context.Context, ref, cursor string, limit int) (Listing[Match], error) {
	arc, s, err := a.findSubscription(ctx, ref)
	if err != nil {
		return Listing[Match]{}, err
	}
	return a.listMatches(ctx, arc, s, false, cursor, limit)
}

// AtomMatches returns the subscription that has an Atom token, without its destinations, and the latest
// matches that a person would be told of. The token is all the right that is needed.
func (a *App) AtomMatches(ctx context.Context, token string, limit int) (Subscription, []Match, error) {
	arc, err := a.archive(ctx)
	var found []subscription.Subscription
	if err == nil && isSubscriptionName(token) {
		found, err = arc.Subscriptions(ctx, archive.SubscriptionFilter{AtomToken: token}, 1)
	}
	if err != nil {
		return Subscription{}, nil, err
	} else if len(found) == 0 {
		return Subscription{}, nil, notFoundf("no subscription has this Atom address: `freshet sub secret NAME --atom` prints the current one")
	}
	s := &found[0]
	s.Routes, s.Chat = nil, 0
	list, err := a.As(Caller{Org: s.Org}).listMatches(ctx, arc, s, true, "", limit)
	return a.subscriptionRecord(s), list.Items, err
}

func (a *App) listMatches(ctx context.Context, arc *archive.Archive, s *subscription.Subscription, newsOnly bool, cursor string, limit int) (Listing[Match], error) {
	list, before := Listing[Match]{Items: []Match{}}, int64(math.MaxInt64)
	if _, err := fmt.Sscanf(cursor+"\n", "%d\n", &before); err != nil && cursor != "" {
		return list, badCursor(cursor)
	}
	limit = listLimit(limit)
	matches, err := arc.Matches(ctx, s.ID, before, newsOnly, limit+1)
	if err != nil {
		return list, err
	}
	if len(matches) > limit {
		matches, list.Next = matches[:limit], fmt.Sprint(matches[limit-1].ID)
	}
	keys := make([]subscription.EventKey, len(matches))
	for i, m := range matches {
		keys[i] = m.Event
	}
	events, err := arc.MatchedEvents(ctx, keys)
	for _, m := range matches {
		// A subscription that was moved to an organisation may have matched the events of others before.
		if e, kept := events[m.Event]; kept && a.caller.sees(e.Org) {
			list.Items = append(list.Items, matchRecord(&e, m.Time, m.Why))
		}
	}
	return list, err
}

// Deliveries lists a subscription's deliveries, the newest match first: all, or those in one state.
func (a *App) Deliveries(ctx context.Context, ref string, state subscription.State, cursor string, limit int) (Listing[Delivery], error) {
	list, before := Listing[Delivery]{Items: []Delivery{}}, subscription.Delivery{Match: math.MaxInt64}
	if _, err := fmt.Sscanf(cursor+"\n", "%d-%d\n", &before.Match, &before.Route); err != nil && cursor != "" {
		return list, badCursor(cursor)
	}
	if state != "" && state != subscription.Pending && state != subscription.Delivered && state != subscription.SetAside {
		return list, source.Invalidf("the state %q: use pending, delivered or set_aside", state)
	}
	arc, s, err := a.findSubscription(ctx, ref)
	if err != nil {
		return list, err
	}
	// This spares a healthy subscription the search through all its history.
	if state == subscription.SetAside && !slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return r.SetAside > 0 }) {
		return list, nil
	}
	limit = listLimit(limit)
	deliveries, err := arc.Deliveries(ctx, s.ID, state, before, limit+1)
	if err != nil {
		return list, err
	}
	if len(deliveries) > limit {
		deliveries, list.Next = deliveries[:limit], fmt.Sprintf("%d-%d", deliveries[limit-1].Match, deliveries[limit-1].Route)
	}
	keys := make([]subscription.EventKey, len(deliveries))
	for i, d := range deliveries {
		keys[i] = d.Event
	}
	shown := destination.Names(s.Routes)
	events, err := arc.MatchedEvents(ctx, keys)
	for _, d := range deliveries {
		record := Delivery{To: shown[d.Route], State: d.State, Time: d.Time, Cause: d.Cause}
		if e, kept := events[d.Event]; kept && a.caller.sees(e.Org) {
			m := message.For("", &e)
			record.EventID, record.Sequence, record.Title, record.Link = e.ID, e.Sequence, m.Title, m.Link
		}
		list.Items = append(list.Items, record)
	}
	return list, err
}
