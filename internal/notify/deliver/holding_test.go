package deliver_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/deliver"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// office has one subscription, with a person's route and a program's. It records how many matches each parcel stood for.
type office struct {
	*testing.T
	outbox          *archive.Outbox
	clock           *clock.Virtual
	subscription    *subscription.Subscription
	person, program inbox
}

type inbox struct{ parcels []int }

func (i *inbox) Send(_ context.Context, p channel.Parcel) error {
	i.parcels = append(i.parcels, p.Total)
	return nil
}

func (*inbox) Close() error { return nil }

func open(t *testing.T, now time.Time, s subscription.Subscription) *office {
	store, err := archive.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "archive.db"))
	o := &office{T: t, clock: clock.NewVirtual(now), subscription: &s}
	o.ok(err)
	t.Cleanup(func() { store.Close() })
	s.Name, s.Query, s.Routes = "all", "*", []subscription.Route{{Destination: "telegram:1", ForPeople: true}, {Destination: "https://example.org"}}
	o.outbox = store.Outbox
	o.ok(o.outbox.AddSubscription(t.Context(), &s))
	return o
}

func (o *office) ok(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *office) match(count, maxPaused int) {
	now, routes := o.clock.Now(), o.subscription.Routes
	found := subscription.Finding{
		Match: subscription.Match{Subscription: o.subscription.ID}, State: new(message.Sample(now)), Due: map[int64]time.Time{routes[0].ID: now, routes[1].ID: now},
	}
	o.ok(o.outbox.CommitMatches(o.Context(), subscription.Batch{Time: now, Findings: slices.Repeat([]subscription.Finding{found}, count), MaxPaused: maxPaused}))
}

// after lets time pass, sends what is due, and checks all that the person has had.
func (o *office) after(wait time.Duration, want ...int) {
	o.Helper()
	o.ok(o.clock.Sleep(o.Context(), wait))
	deliverer := deliver.Deliverer{
		Store: o.outbox, Slots: make(chan struct{}, 1), Clock: o.clock, Log: slog.New(slog.DiscardHandler),
		Open: func(r subscription.Route) (channel.Sender, string, error) {
			if r.ForPeople {
				return &o.person, "", nil
			}
			return &o.program, "", nil
		},
	}
	due, err := o.outbox.DueRoutes(o.Context(), o.clock.Now(), 10)
	o.ok(err)
	_, err = deliverer.Deliver(o.Context(), due, deliver.Round{Length: time.Minute, Last: true})
	if o.ok(err); !slices.Equal(o.person.parcels, want) {
		o.Fatalf("at %s the person has had %v, want %v", o.clock.Now(), o.person.parcels, want)
	}
}

func (o *office) edit(change func(*subscription.Subscription)) {
	o.ok(o.outbox.EditSubscription(o.Context(), o.subscription.ID, o.clock.Now(), func(s *subscription.Subscription) error {
		change(s)
		o.subscription = s
		return nil
	}))
}

func TestQuietHoursEndInOneSummary(t *testing.T) {
	// It is 23:00 in Rome, on the night that the clocks go forward.
	o := open(t, time.Date(2027, 3, 27, 22, 0, 0, 0, time.UTC), subscription.Subscription{Quiet: "22:00-07:00", Timezone: "Europe/Rome"})
	o.match(1, 0)
	o.after(3 * time.Hour)
	o.match(2, 0)
	o.after(4*time.Hour - time.Second)
	if len(o.program.parcels) != 3 {
		t.Errorf("the program has had %v", o.program.parcels)
	}
	o.after(time.Second, 3)
	o.match(2, 0)
	o.after(time.Hour, 3, 1, 1)

	o.after(15*time.Hour, 3, 1, 1)
	o.match(1, 0)
	o.after(0, 3, 1, 1)
	o.edit(func(s *subscription.Subscription) { s.Quiet = "" })
	o.after(0, 3, 1, 1, 1)
}

func TestWhatNoRunSentByDayGoesOutTheNextNight(t *testing.T) {
	o := open(t, time.Date(2027, 1, 5, 2, 0, 0, 0, time.UTC), subscription.Subscription{Quiet: "22:00-07:00", Timezone: "UTC"})
	o.match(2, 0)
	o.after(0)
	o.after(time.Hour)
	o.after(23*time.Hour, 2)
	o.match(1, 0)
	o.after(time.Hour, 2)
}

func TestOnlyAPausedBacklogIsBounded(t *testing.T) {
	start := time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)
	o := open(t, start, subscription.Subscription{Paused: true})
	o.match(7, 6)
	o.after(time.Hour)
	o.match(2, 6)
	o.edit(func(s *subscription.Subscription) { s.Paused = false })
	if r := o.subscription.Routes[0]; r.Backlog != 6 || r.Dropped.Count != 3 || !r.Dropped.First.Equal(start) || !r.Dropped.Last.Equal(o.clock.Now()) {
		t.Errorf("%+v", r)
	}
	o.match(2, 6)
	o.after(0, 8)
}
