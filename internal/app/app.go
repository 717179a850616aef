// Package app wires the stages to the stores, and offers each of Freshet's operations once, for
// every face to call.
package app

import (
	"cmp"
	"log/slog"

	"golang.org/x/net/http/httpguts"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/watch/crawl"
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
	// KeepEvents of 0 is DefaultKeepEvents, or a longer period that the archive remembers.
	KeepEvents source.Duration
	// Browser is Chromium's path, a DevTools address or "off". If empty, the PATH of Getenv is searched.
	Browser string
	// AllowPrivate lets remote callers give private addresses, for sources and destinations.
	AllowPrivate bool
	// PublicURL is where other servers reach this one, without a final slash; "" if they cannot.
	PublicURL string
	// Getenv reads the FRESHET_ variables that have no flag. Nil means that none is set.
	Getenv func(name string) string
	// Log receives what happens in the background. Nil discards it.
	Log *slog.Logger
	// Clock is the machine's unless a test gives another.
	Clock clock.Clock
}

// App is Freshet on one set of stores. It is safe for concurrent use.
type App struct {
	*core
	caller Caller
}

// core is what all callers share.
type core struct {
	config   Config
	clock    clock.Clock
	fetcher  *fetch.Fetcher
	frontier frontier.Frontier
	renderer crawl.Renderer

	tally      tally
	doorkeeper doorkeeper
	// These wake the worker of this process, if it has one. Those of others look for themselves.
	scheduleChanged, eventsLogged, pushesDue signal

	notifier notifier

	opened openedStores
}

// NotFoundError says that a source, page, version or override does not exist.
type NotFoundError struct{ error }

func (e NotFoundError) Unwrap() error { return e.error }

func notFoundf(format string, args ...any) error {
	return NotFoundError{problem.Errorf(problem.NotFound, format, args...)}
}

// New checks the configuration. The stores are opened by the first operation that needs them.
func New(config Config) (*App, error) {
	resolve, err := fetch.ParseResolve(config.Resolve)
	if err != nil {
		return nil, source.Invalidf("%w", err)
	}
	if !httpguts.ValidHeaderFieldValue(config.UserAgent) {
		return nil, source.Invalidf("--user-agent must be one line of text")
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Getenv == nil {
		config.Getenv = func(string) string { return "" }
	}
	a := &App{core: &core{config: config, clock: config.Clock, scheduleChanged: newSignal(), eventsLogged: newSignal(), pushesDue: newSignal()}}
	if a.clock == nil {
		a.clock = clock.System{}
	}
	a.fetcher = fetch.New(fetch.Config{
		UserAgent: cmp.Or(config.UserAgent, fetch.DefaultUserAgent(config.Version)),
		Resolve:   resolve,
		Clock:     a.clock,
	})
	if err := a.chooseRenderer(); err != nil {
		return nil, err
	}
	return a, a.chooseStores()
}

// Close closes the stores and connections.
func (a *App) Close() error {
	a.closeRenderer()
	a.fetcher.Close()
	a.notifier.close()
	return a.closeStores()
}
