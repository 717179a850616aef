package app

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"path/filepath"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/deliver"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/dispatch"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	// jobRound and lastRound are how long a route goes on sending in a server's job, and before a command exits.
	jobRound  = 10 * time.Second
	lastRound = 10 * time.Minute
	// routesAtOnce is how many destinations one process sends to at a time.
	routesAtOnce = 2500
)

// DeliveryResult is what one try did for one destination.
type DeliveryResult = deliver.Result

// notifier is what a process keeps in order to match and deliver. Each part is made when it is first needed.
type notifier struct {
	mu                 sync.Mutex
	unguarded, guarded *destination.Channels
	dispatcher         *dispatch.Dispatcher
	holder             string
	presence           *frontier.Presence
	places             chan struct{}
}

// sending has an element for each route that the process is sending along.
func (n *notifier) sending() chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.places == nil {
		n.places = make(chan struct{}, routesAtOnce)
	}
	return n.places
}

func (n *notifier) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.unguarded != nil {
		n.unguarded.Close()
		n.guarded.Close()
	}
	if n.presence != nil {
		_ = n.presence.Close() // the lock ends with the process anyway
	}
}

func (a *App) channels(guarded bool) *destination.Channels {
	n := &a.notifier
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.unguarded == nil {
		userAgent := a.config.UserAgent
		if userAgent == "" {
			userAgent = fetch.DefaultUserAgent(a.config.Version)
		}
		n.unguarded = destination.NewChannels(destination.Config{
			TelegramToken: a.config.Getenv("FRESHET_TELEGRAM_TOKEN"), TelegramAPI: a.config.Getenv("FRESHET_TELEGRAM_API"),
			SMTP: a.config.Getenv("FRESHET_SMTP"), UserAgent: userAgent, Dial: a.fetcher.Dial(false), Clock: a.clock,
		})
		n.guarded = n.unguarded.Through(a.fetcher.Dial(true))
	}
	if guarded {
		return n.guarded
	}
	return n.unguarded
}

func (a *App) dispatcher(arc *archive.Archive) *dispatch.Dispatcher {
	n := &a.notifier
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.dispatcher == nil {
		n.dispatcher = dispatch.New(arc, a.clock, a.config.Log)
	}
	return n.dispatcher
}

func (a *App) holdersDir() string { return filepath.Join(a.config.DataDir, "locks", "holders") }

// holder names this process in the leases that it takes.
func (a *App) holder() string {
	n := &a.notifier
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.holder == "" {
		n.holder = rand.Text()
		var err error
		if n.presence, err = frontier.Announce(a.holdersDir(), n.holder); err != nil {
			a.config.Log.Warn("should this process be killed, its deliveries will wait for their leases to lapse", "error", err)
		}
	}
	return n.holder
}

// matchNew matches the events that are new. It is cheap when there are none.
func (a *App) matchNew(ctx context.Context) error {
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	return a.dispatcher(arc).MatchNew(ctx)
}

// dueRoutes returns up to limit routes that have something due and no live lease. The leases of this
// machine's dead processes do not count.
func (a *App) dueRoutes(ctx context.Context, limit int) ([]int64, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, err
	}
	if err := frontier.ClearDeparted(a.holdersDir(), func(holder string) error { return arc.ReleaseLeases(ctx, holder) }); err != nil {
		a.config.Log.Warn("cannot free the leases of stopped processes, which are left to lapse", "error", err)
	}
	return arc.DueRoutes(ctx, a.clock.Now(), limit)
}

// deliverRoutes sends along routes side by side, each for less than 40 seconds. It passes over a
// route that is not due or is held by another, so a second call does no harm.
func (a *App) deliverRoutes(ctx context.Context, ids []int64) error {
	_, err := a.deliverRound(ctx, ids, deliver.Round{Length: jobRound})
	return err
}

func (a *App) deliverRound(ctx context.Context, ids []int64, round deliver.Round) ([]DeliveryResult, error) {
	arc, err := a.archive(ctx)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	courier := deliver.Courier{Store: arc, Open: a.openRoute, Holder: a.holder(), Places: a.notifier.sending(), Clock: a.clock, Log: a.config.Log}
	return courier.Deliver(ctx, ids, round)
}

func (a *App) openRoute(r subscription.Route) (channel.Sender, string, error) {
	d := destination.Of(r)
	sender, err := a.channels(r.Guarded).Open(d)
	return sender, d.String(), err
}

// pruneDeliveries forgets the matches from before a time, unless they have yet to be delivered.
func (a *App) pruneDeliveries(ctx context.Context, before time.Time) error {
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	return arc.PruneMatches(ctx, before, a.clock.Now().Add(-dispatch.StoryMemory))
}

// Deliver does once what a server does all the time: it matches the new events, and sends what is due
// to each destination until that is all or the destination fails.
func (a *App) Deliver(ctx context.Context) ([]DeliveryResult, error) {
	if err := a.caller.mayAdminister(); err != nil {
		return nil, err
	}
	if err := errors.Join(a.finishBackfills(ctx), a.matchNew(ctx)); err != nil {
		return nil, err
	}
	ids, err := a.dueRoutes(ctx, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	return a.deliverRound(ctx, ids, deliver.Round{Length: lastRound, Last: true})
}

// RetrySubscription puts what was set aside back in line, and has the destinations that fail or have
// paused try again. It sends for a few seconds itself, and leaves the rest to the server or the next crawl.
func (a *App) RetrySubscription(ctx context.Context, ref string) ([]DeliveryResult, error) {
	arc, s, err := a.findToEdit(ctx, ref)
	if err != nil {
		return nil, err
	}
	if s.Paused {
		return nil, source.Invalidf("%s is paused: resume it first", s.Name)
	}
	var ids []int64
	for _, r := range s.Routes {
		ids, err = append(ids, r.ID), errors.Join(err, arc.RetrySetAside(ctx, r.ID, a.clock.Now()))
	}
	if err := errors.Join(err, arc.WakeRoutes(ctx, s.ID, a.clock.Now())); err != nil {
		return nil, err
	}
	results, err := a.deliverRound(ctx, ids, deliver.Round{Length: jobRound, Last: true})
	names := destination.Names(s.Routes)
	for i := range results {
		results[i].Destination = names[results[i].DestinationID]
	}
	return append([]DeliveryResult{}, results...), err
}

// TestSubscription sends a sample to each destination, past its backlog. A result without an Error arrived.
func (a *App) TestSubscription(ctx context.Context, ref string) ([]DeliveryResult, error) {
	_, s, err := a.findToEdit(ctx, ref)
	if err != nil {
		return nil, err
	}
	if len(s.Routes) == 0 {
		return nil, source.Invalidf("%s has no destination: give it one with `freshet sub set %[1]s --to DEST`", s.Name)
	}
	now := a.clock.Now()
	parcel := channel.Parcel{Subscription: s.Name, Events: []event.Event{message.Sample(now)}, Secrets: s.Secrets(now)}
	results, names := make([]DeliveryResult, len(s.Routes)), destination.Names(s.Routes)
	var group sync.WaitGroup
	for i, r := range s.Routes {
		group.Go(func() {
			sender, _, err := a.openRoute(r)
			if err == nil {
				err = errors.Join(sender.Send(ctx, parcel), sender.Close())
			}
			if results[i] = (DeliveryResult{Subscription: s.Name, Destination: names[r.ID], DestinationID: r.ID, Delivered: 1}); err != nil {
				results[i].Delivered, results[i].Error = 0, err.Error()
			}
		})
	}
	group.Wait()
	return results, ctx.Err()
}
