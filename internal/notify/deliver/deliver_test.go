package deliver_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/deliver"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// crowded is a chat at which a parcel misses so many turns.
type crowded struct{ misses int }

func (c *crowded) Send(context.Context, channel.Parcel) error {
	if c.misses--; c.misses >= 0 {
		return &channel.Refusal{Kind: channel.Queued}
	}
	return nil
}

func (*crowded) Close() error { return nil }

func TestAMissedTurnIsNoFailure(t *testing.T) {
	ctx, now := t.Context(), time.Now()
	store, err := archive.OpenSQLite(ctx, filepath.Join(t.TempDir(), "archive.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	s := &subscription.Subscription{Name: "all", Query: "*", Routes: []subscription.Route{{Destination: "telegram:1", ForPeople: true}}}
	if err := store.Outbox.AddSubscription(ctx, s); err != nil {
		t.Fatal(err)
	}
	route := s.Routes[0].ID
	found := subscription.Finding{Match: subscription.Match{Subscription: s.ID}, State: new(message.Sample(now)), Due: map[int64]time.Time{route: now}}
	if err := store.Outbox.CommitMatches(ctx, subscription.Batch{Time: now, Findings: []subscription.Finding{found}}); err != nil {
		t.Fatal(err)
	}
	deliverer := deliver.Deliverer{
		Store: store.Outbox, Slots: make(chan struct{}, 1), Clock: clock.NewVirtual(now), Log: slog.New(slog.DiscardHandler),
		Open: func(subscription.Route) (channel.Sender, string, error) { return &crowded{misses: 2}, "", nil },
	}
	results, err := deliverer.Deliver(ctx, []int64{route}, deliver.Round{Length: time.Minute, Last: true})
	if err != nil || len(results) != 1 || results[0].Delivered != 1 || results[0].Error != "" {
		t.Errorf("%+v, %v", results, err)
	}
}
