package subscriptions

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// Delivery is a match on its way to one destination.
type Delivery struct {
	To    string             `json:"to"`
	State subscription.State `json:"state"`
	// Time is when it came to be in that state.
	Time time.Time `json:"time"`
	// Cause says why it was set aside, and Problem is the same for wording it otherwise.
	Cause    string           `json:"cause,omitempty"`
	Problem  *problem.Problem `json:"-"`
	EventID  string           `json:"event_id,omitempty"`
	Sequence event.Sequence   `json:"sequence,omitzero"`
	Title    string           `json:"title,omitempty"`
	Link     string           `json:"link,omitempty"`
}

// Matches lists what a subscription has matched, the newest first.
func (svc Service) Matches(ctx context.Context, ref, cursor string, limit int) (service.Listing[events.Match], error) {
	arc, s, err := svc.find(ctx, service.View, ref)
	if err != nil {
		return service.Listing[events.Match]{}, err
	}
	return svc.listMatches(ctx, arc, s, false, cursor, limit)
}

// AtomMatches returns the subscription that has an Atom token, without its destinations, and the latest
// matches that a person would be told of. The token is all the right that is needed.
func (svc Service) AtomMatches(ctx context.Context, token string, limit int) (Subscription, []events.Match, error) {
	arc, err := svc.Archive(ctx, service.View)
	var found []subscription.Subscription
	if err == nil && isSubscriptionName(token) {
		found, err = arc.Outbox.Subscriptions(ctx, archive.SubscriptionFilter{AtomToken: token}, 1)
	}
	if err != nil {
		return Subscription{}, nil, err
	} else if len(found) == 0 {
		return Subscription{}, nil, problem.Errorf(problem.NotFound, "no subscription has this Atom address: `freshet sub secret NAME --atom` prints the current one")
	}
	s := &found[0]
	s.Routes, s.Chat = nil, 0
	list, err := (Service{svc.As(service.Caller{Org: s.Org})}).listMatches(ctx, arc, s, true, "", limit)
	return svc.record(s), list.Items, err
}

func (svc Service) listMatches(ctx context.Context, arc *archive.Archive, s *subscription.Subscription, newsOnly bool, cursor string, limit int) (service.Listing[events.Match], error) {
	list, before := service.Listing[events.Match]{Items: []events.Match{}}, int64(math.MaxInt64)
	if _, err := fmt.Sscanf(cursor+"\n", "%d\n", &before); err != nil && cursor != "" {
		return list, service.BadCursor(cursor)
	}
	limit = service.ListLimit(limit)
	matches, err := arc.Outbox.Matches(ctx, s.ID, before, newsOnly, limit+1)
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
	held, err := arc.Outbox.MatchedEvents(ctx, keys)
	for _, m := range matches {
		// A subscription that was moved to an organisation may have matched the events of others before.
		if e, kept := held[m.Event]; kept && svc.Caller.Sees(e.Org) {
			list.Items = append(list.Items, events.NewMatch(&e, m.Time, m.Why))
		}
	}
	return list, err
}

// Deliveries lists a subscription's deliveries, the newest match first: all, or those in one state.
func (svc Service) Deliveries(ctx context.Context, ref string, state subscription.State, cursor string, limit int) (service.Listing[Delivery], error) {
	list, before := service.Listing[Delivery]{Items: []Delivery{}}, subscription.Delivery{Match: math.MaxInt64}
	if _, err := fmt.Sscanf(cursor+"\n", "%d-%d\n", &before.Match, &before.Route); err != nil && cursor != "" {
		return list, service.BadCursor(cursor)
	}
	if state != "" && state != subscription.Pending && state != subscription.Delivered && state != subscription.SetAside {
		return list, source.Invalidf("the state %q: use pending, delivered or set_aside", state)
	}
	arc, s, err := svc.find(ctx, service.View, ref)
	if err != nil {
		return list, err
	}
	// This spares a healthy subscription the search through all its history.
	if state == subscription.SetAside && !slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return r.SetAside > 0 }) {
		return list, nil
	}
	limit = service.ListLimit(limit)
	deliveries, err := arc.Outbox.Deliveries(ctx, s.ID, state, before, limit+1)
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
	held, err := arc.Outbox.MatchedEvents(ctx, keys)
	for _, d := range deliveries {
		record := Delivery{To: shown[d.Route], State: d.State, Time: d.Time, Cause: d.Cause.Error(), Problem: d.Cause}
		if e, kept := held[d.Event]; kept && svc.Caller.Sees(e.Org) {
			m := message.For("", &e)
			record.EventID, record.Sequence, record.Title, record.Link = e.ID, e.Sequence, m.Title, m.Link
		}
		list.Items = append(list.Items, record)
	}
	return list, err
}
