package worker

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/deliver"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/dispatch"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	// ShortRound is how long a server's job keeps sending to one route.
	ShortRound = 10 * time.Second
	// LastRound is the same limit for a command that is about to exit.
	LastRound = 10 * time.Minute
	// routesAtOnce is how many destinations one process sends to at a time.
	routesAtOnce = 2500
)

// Sender matches the log against the subscriptions, and delivers. Each of its parts is made when it is first needed.
type Sender struct {
	p *Process
	// slots is a semaphore that limits the routes being sent to.
	slots chan struct{}

	mu                 sync.Mutex
	unguarded, guarded *destination.Channels
	dispatcher         *dispatch.Dispatcher
	holder             string
	presence           *frontier.Presence
}

func (s *Sender) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unguarded != nil {
		s.unguarded.Close()
		s.guarded.Close()
	}
	if s.presence != nil {
		_ = s.presence.Close() // the lock ends with the process anyway
	}
}

// Channels returns the delivery channels. Guarded ones refuse private addresses.
func (s *Sender) Channels(guarded bool) *destination.Channels {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.p; s.unguarded == nil {
		s.unguarded = destination.NewChannels(destination.Config{
			TelegramToken: p.Getenv("FRESHET_TELEGRAM_TOKEN"), TelegramAPI: p.Getenv("FRESHET_TELEGRAM_API"),
			SMTP: p.Getenv("FRESHET_SMTP"), UserAgent: p.UserAgent, Dial: p.Fetcher.Dial(false), Proxy: p.Fetcher.Proxy(false), Clock: p.Clock,
		})
		s.guarded = s.unguarded.Through(p.Fetcher.Dial(true), p.Fetcher.Proxy(true))
	}
	if guarded {
		return s.guarded
	}
	return s.unguarded
}

// Dispatcher returns the process's matcher of the log.
func (s *Sender) Dispatcher(arc *archive.Archive) *dispatch.Dispatcher {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dispatcher == nil {
		s.dispatcher = dispatch.New(struct {
			*archive.Log
			*archive.Outbox
		}{arc.Log, arc.Outbox}, s.p.Clock, s.p.Log)
	}
	return s.dispatcher
}

func (s *Sender) holdersDir() string { return filepath.Join(s.p.DataDir, "locks", "holders") }

// Holder names this process in the leases that it takes.
func (s *Sender) Holder() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holder == "" {
		s.holder = rand.Text()
		var err error
		if s.presence, err = frontier.Announce(s.holdersDir(), s.holder); err != nil {
			s.p.Log.Warn("should this process be killed, its deliveries will wait for their leases to lapse", "error", err)
		}
	}
	return s.holder
}

// DueRoutes returns up to limit routes that have something due and no live lease. The leases of this
// machine's dead processes do not count.
func (s *Sender) DueRoutes(ctx context.Context, outbox *archive.Outbox, limit int) ([]int64, error) {
	if err := frontier.ReleaseDead(s.holdersDir(), func(holder string) error { return outbox.ReleaseLeases(ctx, holder) }); err != nil {
		s.p.Log.Warn("cannot free the leases of stopped processes, which are left to lapse", "error", err)
	}
	return outbox.DueRoutes(ctx, s.p.Clock.Now(), limit)
}

// Deliver sends to the routes concurrently. It skips routes that are not due or are leased by another process, so
// calling it twice is safe.
func (s *Sender) Deliver(ctx context.Context, outbox *archive.Outbox, routes []int64, round deliver.Round) ([]deliver.Result, error) {
	if len(routes) == 0 {
		return nil, nil
	}
	deliverer := deliver.Deliverer{Store: outbox, Open: s.Open, Holder: s.Holder(), Slots: s.slots, Clock: s.p.Clock, Log: s.p.Log}
	return deliverer.Deliver(ctx, routes, round)
}

// Open returns the sender of a route, and its destination as it may be shown.
func (s *Sender) Open(r subscription.Route) (channel.Sender, string, error) {
	d := destination.Of(r)
	sender, err := s.Channels(r.Guarded).Open(d)
	return sender, d.String(), err
}
