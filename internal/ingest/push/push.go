// Package push is the logic that WebSub, ActivityPub and Telegram share: the lifecycle of a source.Push, its effect on
// polling, and committing items outside a run.
package push

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/source"
)

const (
	// pushGracePeriod is how late a push may arrive after a poll found its item, without counting as missed.
	pushGracePeriod = 5 * time.Minute
	// pushesToRegainTrust is how many pushes must arrive after a missed one before polling slows down again.
	pushesToRegainTrust = 3
	// pollRequestTimeout is how long polls keep looking for an item that a push announced without content.
	pollRequestTimeout = 30 * time.Minute
	// minResubscribeInterval limits resubscribing to a feed that names a different topic at every poll.
	minResubscribeInterval = time.Hour
)

// Store is the archive, as pushes need it.
type Store interface {
	items.Store
	Memory(ctx context.Context, id source.ID) (source.Memory, error)
	// Tracked returns a source with its track, and whether it exists.
	Tracked(ctx context.Context, id source.ID) (source.Source, source.ScheduleState, bool, error)
	UpdateTrack(ctx context.Context, id source.ID, update func(source.ScheduleState) source.ScheduleState) error

	// Push and PushOf return nil if there is none. PushOf and PushesOn leave out those that are leaving.
	Push(ctx context.Context, token string) (*source.Push, error)
	PushOf(ctx context.Context, id source.ID) (*source.Push, error)
	PushesOn(ctx context.Context, topic string) ([]source.Push, error)
	// ReplacePush marks the source's push for cancellation, and adds next unless it is nil.
	ReplacePush(ctx context.Context, id source.ID, next *source.Push) error
	// EditPush reads p again and, if edit then reports true, saves it and its source's Pushing.
	EditPush(ctx context.Context, p *source.Push, edit func(*source.PushState) bool) (bool, error)
	DropPush(ctx context.Context, token string) error
}

// Tracker keeps the records of pushes.
type Tracker struct {
	Store Store
	Clock clock.Clock
	// Base is this server's public address.
	Base string
}

// Wanted reports whether a source takes pushes now. One that is read only when asked does not.
func Wanted(s *source.Source) bool { return !s.Paused && s.Schedule != source.ScheduleOff }

// Commit logs what is new in a push.
func (d *Tracker) Commit(ctx context.Context, s *source.Source, view items.View) (items.Outcome, error) {
	tracker := items.Tracker{Source: s, Store: d.Store}
	view.Partial, view.At = true, d.Clock.Now()
	outcome, err := tracker.Commit(ctx, source.Commit{Source: s.ID, Epoch: source.AnyEpoch}, view)
	if errors.Is(err, source.ErrSuperseded) { // the source has just been removed
		return items.Outcome{}, nil
	}
	return outcome, err
}

// Arrival is what one push brought.
type Arrival struct {
	// New counts the items that were taken from it.
	New int
	// PollRequest asks for a poll, and Urgent for one at once, as the push's news could not be taken from it.
	PollRequest, Urgent bool
}

// Note adds an arrival to what times the source's polls.
func (a Arrival) Note(pushing *source.PushState, now time.Time) {
	pushing.Items += a.New
	if a.Urgent || a.PollRequest && !pushing.PollRequest.Urgent {
		pushing.PollRequest = source.PollRequest{At: now, Urgent: a.Urgent}
	}
}

// Arrived records a genuine push.
func (d *Tracker) Arrived(ctx context.Context, p *source.Push, arrival Arrival) error {
	now := d.Clock.Now()
	_, err := d.Store.EditPush(ctx, p, func(pushing *source.PushState) bool {
		arrival.Note(pushing, now)
		p.Last, p.PushesUntilTrusted = now, max(p.PushesUntilTrusted-1, 0)
		if arrival.New == 0 && now.Sub(p.Missed) < pushGracePeriod {
			p.PushesUntilTrusted = 0 // the poll was merely quicker
		}
		return true
	})
	return err
}

// Poll is a run of a source, as far as it concerns pushes.
type Poll struct {
	Began time.Time
	// Offer is nil if the run did not learn whether there is one.
	Offer *source.PushOffer
	// New and Changed count items or pages.
	New, Changed int
}

// Polled updates the source's push after a run. Call it before the run's outcome is saved.
func (d *Tracker) Polled(ctx context.Context, id source.ID, poll Poll) error {
	s, track, exists, err := d.Store.Tracked(ctx, id)
	if !exists {
		return err
	}
	p, err := d.Store.PushOf(ctx, id)
	if err != nil {
		return err
	}
	now := d.Clock.Now()
	// An item counts as missed only if the subscription was active since the previous poll.
	if p != nil && poll.New > 0 && Wanted(&s) && !track.Pushing.PollRequest.Urgent && now.Before(p.Until) && !track.Started.Before(p.Since.Truncate(time.Second)) {
		_, err = d.Store.EditPush(ctx, p, func(*source.PushState) bool {
			p.Missed, p.PushesUntilTrusted = now, pushesToRegainTrust
			return true
		})
	}
	if err == nil && !track.Pushing.PollRequest.At.IsZero() {
		err = d.Store.UpdateTrack(ctx, id, func(track source.ScheduleState) source.ScheduleState {
			track.Pushing.PollRequest = afterPoll(track.Pushing.PollRequest, poll)
			return track
		})
	}
	if err != nil || poll.Offer == nil {
		return err
	}
	return d.takeOffer(ctx, &s, p, poll.Offer)
}

func afterPoll(request source.PollRequest, poll Poll) source.PollRequest {
	switch {
	case request.At.After(poll.Began):
		return request
	case request.Urgent && poll.New+poll.Changed == 0 && poll.Began.Sub(request.At) < pollRequestTimeout:
		request.Tried = true
		return request
	}
	return source.PollRequest{}
}

func (d *Tracker) takeOffer(ctx context.Context, s *source.Source, p *source.Push, offer *source.PushOffer) error {
	now := d.Clock.Now()
	switch {
	case offer.Protocol == "" && p == nil:
		return nil
	case offer.Protocol == "":
		return d.Store.ReplacePush(ctx, s.ID, nil)
	case p != nil && p.Protocol == source.ByActivityPub && p.Topic == offer.Topic:
		_, err := d.Store.EditPush(ctx, p, func(*source.PushState) bool {
			p.PushOffer = *offer // a follow outlasts a new inbox or key
			return true
		})
		return err
	case p != nil && (p.Topic == offer.Topic && p.Endpoint == offer.Endpoint || now.Sub(p.Created) < minResubscribeInterval):
		return nil
	}
	memory, err := d.Store.Memory(ctx, s.ID)
	if err != nil {
		return err
	}
	return d.Store.ReplacePush(ctx, s.ID, &source.Push{
		Token: rand.Text(), Source: s.ID, Due: now, PushOffer: *offer, Secret: rand.Text() + rand.Text(), Created: now,
		Home: s.URL, Guarded: s.Guarded, WasPublic: memory.Public,
	})
}
