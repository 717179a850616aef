package push

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

const day = 24 * time.Hour

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// onePush is a store in which the push that it is handed is the stored one.
type onePush struct {
	Store
	pushing source.PushState
	dropped bool
}

func (s *onePush) EditPush(_ context.Context, _ *source.Push, edit func(*source.PushState) bool) (bool, error) {
	return edit(&s.pushing), nil
}

func (s *onePush) DropPush(context.Context, string) error {
	s.dropped = true
	return nil
}

func newTracker() (*Tracker, *onePush, *clock.Virtual) {
	store, now := &onePush{}, clock.NewVirtual(noon)
	return &Tracker{Store: store, Clock: now, Base: "https://freshet.example"}, store, now
}

func TestARequestWithoutAnAnswerIsRepeatedEverMoreSeldom(t *testing.T) {
	tracker, _, now := newTracker()
	p, asked := &source.Push{Due: noon}, 0
	for want := time.Minute; want < 4*day; want *= 2 {
		before := asked
		for range 2 { // the second is not due
			if err := tracker.Send(t.Context(), p, func() error { asked++; return errors.New("no route") }); err != nil {
				t.Fatal(err)
			}
		}
		if wait := p.Due.Sub(now.Now()); asked != before+1 || wait != min(want, MaxRetryDelay) || Explain(p, now.Now()).Error() != "no route" {
			t.Fatalf("%d requests, then a wait of %v for %v: %v", asked-before, wait, want, Explain(p, now.Now()))
		}
		now.Advance(p.Due.Sub(now.Now()))
	}
}

func TestAFarewellIsGivenUpAtLast(t *testing.T) {
	tracker, store, now := newTracker()
	p, asked := &source.Push{Due: noon, Leaving: true, Base: tracker.Base}, 0
	for range maxLeaveAttempts + 1 {
		if err := tracker.Send(t.Context(), p, func() error { asked++; return nil }); err != nil {
			t.Fatal(err)
		}
		now.Advance(MaxRetryDelay)
	}
	if asked != maxLeaveAttempts || !store.dropped {
		t.Errorf("asked %d times; dropped: %v", asked, store.dropped)
	}
}

func TestALeaseIsRenewedEarlyAndNotBelievedForYears(t *testing.T) {
	for lease, want := range map[time.Duration]time.Duration{10 * day: 10 * day, 3650 * day: maxLease} {
		p, pushing := &source.Push{Attempts: 3}, &source.PushState{}
		Grant(p, pushing, lease, noon)
		if p.Until.Sub(noon) != want || !p.Due.Before(p.Until) || p.Attempts != 0 || pushing.PollRequest.At != noon {
			t.Errorf("a lease of %v gave %+v and %+v", lease, p, pushing)
		}
		renewal := p.Due
		if Grant(p, pushing, lease, renewal); p.Since != noon || pushing.PollRequest.At != noon {
			t.Errorf("a renewal in time left a gap: %+v and %+v", p, pushing)
		}
	}
}

func TestAPushThatAPollOnlyJustBeatIsNoMiss(t *testing.T) {
	for delay, want := range map[time.Duration]int{time.Minute: 0, time.Hour: pushesToRegainTrust - 1} {
		tracker, _, now := newTracker()
		p := &source.Push{Missed: noon, PushesUntilTrusted: pushesToRegainTrust}
		now.Advance(delay)
		if err := tracker.Arrived(t.Context(), p, Arrival{}); err != nil || p.PushesUntilTrusted != want {
			t.Errorf("after %v, %d pushes are owed, want %d: %v", delay, p.PushesUntilTrusted, want, err)
		}
	}
}

func TestPollsLookForThePushedNewsUntilTheyFindIt(t *testing.T) {
	request := source.PollRequest{At: noon, Urgent: true}
	for name, c := range map[string]struct {
		poll Poll
		open bool
	}{
		"began before the push": {Poll{Began: noon.Add(-time.Second), New: 1}, true},
		"found nothing":         {Poll{Began: noon.Add(time.Minute)}, true},
		"found it":              {Poll{Began: noon.Add(time.Minute), Changed: 1}, false},
		"came too late":         {Poll{Began: noon.Add(pollRequestTimeout)}, false},
	} {
		if got := afterPoll(request, c.poll); got.Urgent != c.open {
			t.Errorf("a poll that %s left %+v", name, got)
		}
	}
}
