// Package worker does the work of a process: it carries out runs, delivers matches and keeps the
// index, either when a service asks or, in a server, whenever they fall due.
package worker

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/fediverse"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/ingest/push"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/ingest/render/model"
	"github.com/freshet/freshet/internal/ingest/websub"
	"github.com/freshet/freshet/internal/notify/dispatch"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/frontier"
)

// DefaultKeepEvents is how long events stay in the log unless Config says otherwise.
const DefaultKeepEvents = 90 * source.Day

// Config holds the settings that apply to all sources.
type Config struct {
	// DataDir holds the stores. It is created when one of them is first needed.
	DataDir string
	// Catalog and Archive are addresses of PostgreSQL, and Frontier one of Redis. Each that is set
	// replaces the store in DataDir.
	Catalog, Archive, Frontier string
	// Version goes into the default UserAgent.
	Version   string
	UserAgent string
	// Resolve holds entries of the form HOST=IP[,IP], which replace DNS.
	Resolve []string
	// Proxy is the address of one, "off", or empty for what the standard variables of Getenv name.
	Proxy string
	// KeepEvents of 0 is DefaultKeepEvents, or a longer period that the archive remembers.
	KeepEvents source.Duration
	// Browser is Chromium's path, a DevTools address or "off". If empty, the PATH of Getenv is searched.
	Browser string
	// NoBrowserSandbox is for a container that forbids the namespaces that Chromium's sandbox needs.
	NoBrowserSandbox bool
	// AllowPrivate lets remote callers give private addresses, for sources and destinations.
	AllowPrivate bool
	// PublicURL is where other servers reach this one, without a final slash; "" if they cannot.
	PublicURL string
	// Getenv reads the variables that have no flag. Nil means that none is set.
	Getenv func(name string) string
	// Log receives what happens in the background. Nil discards it.
	Log *slog.Logger
	// Clock is the machine's unless a test gives another.
	Clock clock.Clock
}

// Process is what all the work of one process shares. It is safe for concurrent use.
type Process struct {
	Config
	Fetcher *fetch.Fetcher
	Engine  render.Engine
	Runner  *Runner
	Sender  *Sender
	Indexer *Indexer
	Mirrors *Mirrors
	// These signals wake this process's Worker early. Workers in other processes poll.
	ScheduleChanged, EventsLogged, PushesDue Signal

	stores *store.Stores
	peers  *peers // nil unless the frontier is shared
}

// NewProcess checks the configuration. It connects to nothing, and starts no browser.
func NewProcess(config Config, stores *store.Stores) (*Process, error) {
	resolve, err := fetch.ParseResolve(config.Resolve)
	if err != nil {
		return nil, source.Invalidf("%w", err)
	}
	if !httpguts.ValidHeaderFieldValue(config.UserAgent) {
		return nil, source.Invalidf("--user-agent must be one line of text")
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Clock = cmp.Or[clock.Clock](config.Clock, clock.System{})
	config.UserAgent = cmp.Or(config.UserAgent, fetch.DefaultUserAgent(config.Version))
	if config.Getenv == nil {
		config.Getenv = func(string) string { return "" }
	}
	proxies, err := fetch.ParseProxies(config.Proxy, config.Getenv)
	if err != nil {
		return nil, source.Invalidf("%w", err)
	}
	p := &Process{Config: config, stores: stores, ScheduleChanged: newSignal(), EventsLogged: newSignal(), PushesDue: newSignal()}
	p.Fetcher = fetch.New(fetch.Config{UserAgent: config.UserAgent, Resolve: resolve, Proxies: proxies, Clock: config.Clock})
	p.Runner = &Runner{p: p, budget: ingest.NewBudget()}
	p.Sender = &Sender{p: p, slots: make(chan struct{}, routesAtOnce)}
	p.Indexer = &Indexer{p: p}
	p.Mirrors = newMirrors(p)
	if err := p.chooseEngine(); err != nil {
		return nil, err
	}
	if shared, ok := stores.Frontier.(*frontier.Redis); ok {
		p.peers = newPeers(shared, p.Fetcher.Pacer())
	}
	return p, nil
}

func (p *Process) chooseEngine() error {
	location, err := browser.Locate(p.Browser, p.Getenv("PATH"))
	if err != nil {
		return source.Invalidf("--browser: %w", err)
	}
	if location != "" {
		p.Engine.Browser = browser.NewPool(browser.Config{Location: location, NoSandbox: p.NoBrowserSandbox})
	}
	if address := p.Getenv("FRESHET_AI_URL"); address != "" {
		config := model.Config{URL: address, Name: p.Getenv("FRESHET_AI_MODEL"), Key: p.Getenv("FRESHET_AI_KEY")}
		config.Transport = p.Fetcher.Proxy(false)(&http.Transport{DialContext: p.Fetcher.Dial(false), DisableKeepAlives: true})
		if p.Engine.Model, err = model.New(config); err != nil {
			return source.Invalidf("%w", err)
		}
	}
	return nil
}

// Close closes the browser, the connections and the stores.
func (p *Process) Close() error {
	if p.Engine.Browser != nil {
		p.Engine.Browser.Close()
	}
	if p.peers != nil {
		p.peers.close()
	}
	p.Fetcher.Close()
	p.Sender.close()
	return p.stores.Close()
}

// Pushes returns the tracker of the sources' pushes.
func (p *Process) Pushes(arc *archive.Archive) push.Tracker {
	return push.Tracker{Clock: p.Clock, Base: p.PublicURL, Store: struct {
		*archive.Content
		*archive.Schedules
	}{arc.Content, arc.Schedules}}
}

// Follower returns Freshet's ActivityPub actor.
func (p *Process) Follower(arc *archive.Archive) *fediverse.Follower {
	return &fediverse.Follower{Tracker: p.Pushes(arc), Fetcher: p.Fetcher, Key: arc.Schedules.ActorKey, AllowPrivate: p.AllowPrivate}
}

// Subscriber returns Freshet's WebSub subscriber.
func (p *Process) Subscriber(arc *archive.Archive) *websub.Subscriber {
	return &websub.Subscriber{Tracker: p.Pushes(arc), Fetcher: p.Fetcher}
}

// Prune deletes the matches, items, events and history that are older than the retention period. Versions and runs are
// limited when they are written.
func (p *Process) Prune(ctx context.Context) error {
	arc, err := p.stores.Archive(ctx)
	if err != nil {
		return err
	}
	keep, err := p.retention(ctx, arc.Log)
	if err != nil {
		return err
	}
	now := p.Clock.Now()
	return cmp.Or(
		arc.Outbox.PruneMatches(ctx, now.Add(-keep), now.Add(-dispatch.StoryMemory)),
		arc.Content.ForgetItems(ctx, now.Add(-max(keep, items.Memory))),
		arc.Content.PruneHistory(ctx, now.Add(-keep)),
		arc.Outbox.ForgetReaders(ctx, now),
		arc.Log.PruneEvents(ctx, now.Add(-keep)),
	)
}

// retention returns how long events are kept. The archive saves the configured period, so that a command run without
// --keep-events does not delete events that the server should keep.
func (p *Process) retention(ctx context.Context, log *archive.Log) (time.Duration, error) {
	if given := time.Duration(p.KeepEvents); given != 0 {
		return given, log.SaveRetention(ctx, given)
	}
	remembered, err := log.Retention(ctx)
	return max(remembered, time.Duration(DefaultKeepEvents)), err
}

// Signal wakes a loop before its time. Any number of calls meanwhile wake it once.
type Signal chan struct{}

func newSignal() Signal { return make(Signal, 1) }

// Raise wakes the loop.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
