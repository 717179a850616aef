package deliver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	// readAhead is how many of a program's events are read at once.
	readAhead = 32
	// maxSummed is the most matches that one summary stands for.
	maxSummed = 10_000
)

// turn is one holder's time on one route.
type turn struct {
	*Deliverer
	round Round
	lease subscription.Lease
	// deadline ends the next attempt. It is on the machine's clock, as is the network.
	deadline time.Time

	subscription *subscription.Subscription
	route        subscription.Route
	sender       channel.Sender
	// waiting is the start of the backlog, and events has the first of their events.
	waiting []subscription.Delivery
	events  map[subscription.EventKey]event.Event
	result  Result
}

func (t *turn) renew() {
	t.lease.Until, t.deadline = t.Clock.Now().Add(leaseTime), time.Now().Add(attemptTime)
}

func (t *turn) take(ctx context.Context) (err error) {
	t.renew()
	if t.subscription, err = t.Store.ClaimRoute(ctx, t.lease, t.Clock.Now()); err != nil || t.subscription == nil {
		return err
	}
	t.route, t.result.Subscription, t.result.DestinationID = t.subscription.Routes[0], t.subscription.Name, t.lease.Route
	defer t.hangUp()
	end := time.Now().Add(t.round.Length)
	for goOn := true; goOn; {
		o, err := t.attempt(ctx)
		o.Time = t.Clock.Now()
		o.Release = o.Release || err != nil || ctx.Err() != nil || time.Now().After(end)
		t.renew()
		// What has arrived is recorded even while the process stops.
		var unsettled error
		if goOn, unsettled = t.Store.RecordAttempt(context.WithoutCancel(ctx), t.lease, t.route.Destination, o); err != nil || unsettled != nil {
			return errors.Join(err, unsettled)
		}
		t.route.Health, t.waiting = o.Health, t.waiting[len(o.Matches):]
		if o.MovedTo != "" {
			t.route.Destination = o.MovedTo
			t.hangUp()
		}
	}
	return nil
}

func (t *turn) hangUp() {
	if t.sender != nil {
		_ = t.sender.Close() // all that it sent has been answered
		t.sender = nil
	}
}

// attempt sends the next parcel, if it is time to.
func (t *turn) attempt(ctx context.Context) (subscription.Outcome, error) {
	untried := subscription.Outcome{Health: t.route.Health, Release: true}
	quiet := t.subscription.QuietHours()
	if now := t.Clock.Now(); t.route.ForPeople && quiet.Holds(now) {
		if overdue, err := t.overdue(ctx, quiet); !overdue {
			untried.Health.Due = quiet.End(now)
			return untried, err
		}
	}
	left := messagesLeft(t.route.Health, t.Clock.Now())
	if t.route.ForPeople && left < 1 && t.subscription.Digest == 0 && !t.round.Last {
		untried.Health.Due = t.route.RefilledAt.Add(-(allowance - 1) * refill)
		return untried, nil
	}
	if err := t.read(ctx); err != nil || len(t.waiting) == 0 || time.Until(t.deadline) < channel.Timeout {
		return untried, err
	}
	count := 1
	heldBack := func(d subscription.Delivery) bool { return quiet.Holds(d.Time) }
	if t.route.ForPeople && (t.subscription.Digest > 0 || slices.ContainsFunc(t.waiting, heldBack) || len(t.waiting) > min(burst, left)) {
		count = len(t.waiting)
	}
	refusal := t.send(ctx, t.waiting[:count])
	if refusal != nil && ctx.Err() != nil {
		return untried, ctx.Err()
	}
	return t.judge(t.waiting[:count], refusal), nil
}

// overdue reports whether a match has waited from one night to another with nothing running in between.
// A crawl that is only ever started in quiet hours would otherwise never send it.
func (t *turn) overdue(ctx context.Context, quiet subscription.Quiet) (bool, error) {
	if !t.round.Last || t.route.Failures > 0 {
		return false, nil
	}
	oldest, err := t.Store.Backlog(ctx, t.route.ID, 1)
	if len(oldest) == 0 {
		return false, err
	}
	due := oldest[0].Time.Add(t.subscription.Digest)
	return quiet.Holds(due) && quiet.End(due).Before(t.Clock.Now()), nil
}

// read fills waiting and events. For a person it does so each time, to see whether a burst has begun.
func (t *turn) read(ctx context.Context) (err error) {
	limit := maxSummed
	if !t.route.ForPeople {
		if limit = readAhead; len(t.waiting) > 0 {
			return nil
		}
	}
	if t.waiting, err = t.Store.Backlog(ctx, t.route.ID, limit); err != nil {
		return err
	}
	keys := make([]subscription.EventKey, min(len(t.waiting), message.MaxEntries))
	for i := range keys {
		keys[i] = t.waiting[i].Event
	}
	t.events, err = t.Store.MatchedEvents(ctx, keys)
	return err
}

// send returns nil once the receiver has the parcel.
func (t *turn) send(ctx context.Context, deliveries []subscription.Delivery) *channel.Refusal {
	if t.sender == nil {
		var err error
		if t.sender, t.result.Destination, err = t.Open(t.route); err != nil {
			return &channel.Refusal{Reason: problem.From(err)}
		}
	}
	parcel := channel.Parcel{Subscription: t.subscription.Name, Total: len(deliveries), Secrets: t.subscription.Secrets(t.Clock.Now()), Template: t.subscription.Template}
	for _, d := range deliveries[:min(len(deliveries), message.MaxEntries)] {
		e, found := t.events[d.Event]
		if !found {
			return &channel.Refusal{Kind: channel.Rejected, Reason: errEventLost}
		}
		parcel.Events = append(parcel.Events, e)
	}
	ctx, cancel := context.WithDeadline(ctx, t.deadline)
	defer cancel()
	refusal := refusalOf(t.sender.Send(ctx, parcel))
	// A program that has just taken an event and fails the next is flaky rather than down. Backing off
	// at each such slip would keep a long backlog from ever draining.
	for _, pause := range []time.Duration{0, 10 * time.Millisecond, 50 * time.Millisecond, 250 * time.Millisecond} {
		slip := refusal != nil && refusal.Kind == channel.Wait && refusal.RetryAfter == 0 && time.Until(t.deadline) > channel.Timeout
		if !slip || t.route.ForPeople || t.result.Delivered == 0 || t.Clock.Sleep(ctx, pause) != nil {
			break
		}
		refusal = refusalOf(t.sender.Send(ctx, parcel))
	}
	return refusal
}

func refusalOf(err error) *channel.Refusal {
	switch refusal, ok := errors.AsType[*channel.Refusal](err); {
	case ok || err == nil:
		return refusal
	case errors.Is(err, context.DeadlineExceeded):
		return &channel.Refusal{Reason: errOutOfTime.With(attemptTime)}
	default:
		return &channel.Refusal{Reason: problem.From(err)}
	}
}

// judge decides what an answer means for the deliveries and for their route.
func (t *turn) judge(deliveries []subscription.Delivery, refusal *channel.Refusal) subscription.Outcome {
	now := t.Clock.Now()
	o := subscription.Outcome{Health: subscription.Health{Due: now, RefilledAt: t.route.RefilledAt}}
	log := t.Log.With("subscription", t.result.Subscription, "destination", t.result.Destination, "destination_id", t.route.ID)
	switch {
	case refusal == nil:
		o.State = subscription.Delivered
		t.result.Delivered += len(deliveries)
	case refusal.Kind == channel.Rejected:
		o.State, o.Cause = subscription.SetAside, refusal.Reason
		t.result.SetAside, t.result.Rejection, t.result.Problem = t.result.SetAside+len(deliveries), refusal.Error(), refusal.Reason
		log.Warn("a delivery was set aside", "cause", refusal.Error())
	case refusal.Kind == channel.Queued:
		return subscription.Outcome{Health: t.route.Health}
	case refusal.Kind == channel.Moved && refusal.MovedTo != t.route.Destination:
		o.MovedTo = refusal.MovedTo
		return o
	default:
		o.Health, o.Release = failed(t.route.Health, refusal, now), true
		t.result.Error, t.result.Problem, t.result.Paused = o.Health.Cause.Error(), o.Health.Cause, o.Health.Paused
		if o.Health.Paused {
			log.Error("a destination is paused, and keeps its backlog until `freshet sub resume`", "cause", o.Health.Cause.Error())
		} else if o.Health.Failures == 1 {
			log.Warn("a destination fails, and will be tried again", "cause", o.Health.Cause.Error())
		}
		return o
	}
	for _, d := range deliveries {
		o.Matches = append(o.Matches, d.Match)
	}
	switch {
	case !t.route.ForPeople:
	case t.subscription.Digest == 0:
		o.Health.RefilledAt = spent(t.route.Health, len(deliveries) > 1, now)
	case len(deliveries) < maxSummed:
		// What came in during the sending belongs to the next digest.
		o.Health.Due, o.Release = now.Add(t.subscription.Digest), true
	}
	return o
}
