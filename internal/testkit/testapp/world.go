// Package testapp runs a whole Freshet against a scriptable site, on a clock that the test moves.
// A package tests its rules with it from an external test package.
package testapp

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// Day is the time between nightly runs.
	Day = 24 * time.Hour
	// Name is the name of the source that a world crawls.
	Name = "town"
)

// World is one Freshet, one site and a clock that the test moves.
type World struct {
	T      *testing.T
	App    *app.App
	Config app.Config
	Site   *testsite.Site
	Clock  *clock.Virtual
	// Start is the address that the source is given.
	Start string
	Seen  event.Sequence
	// SpareChecks leaves them as they are set. Otherwise they are off, so that a run visits only what is due.
	SpareChecks bool
}

// New starts a site with the pages and a Freshet with no sources, and makes the test parallel.
func New(t *testing.T, pages testsite.Pages) *World {
	t.Helper()
	t.Parallel()
	return NewAlone(t, pages)
}

// NewAlone is for a test that others must not slow down, as it has to finish within a request's timeout.
func NewAlone(t *testing.T, pages testsite.Pages) *World {
	t.Helper()
	w := &World{T: t, Site: testsite.New(t, pages), Clock: clock.NewVirtual(time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC))}
	w.Start = w.Site.URL("/")
	w.Config = app.Config{DataDir: t.TempDir(), Clock: w.Clock, Resolve: []string{"example.org=127.0.0.1", "www.example.org=127.0.0.1"}}
	w.Config.Catalog, w.Config.Archive, w.Config.Frontier = testserver.Stores(t)
	w.Open()
	t.Cleanup(func() { w.Check(w.App.Close()) })
	return w
}

// Open opens Freshet with the world's Config.
func (w *World) Open() {
	var err error
	w.App, err = app.New(w.Config)
	w.Check(err)
}

// Restart closes Freshet, lets between work on its files, and opens it again.
func (w *World) Restart(between func()) {
	w.Check(w.App.Close())
	between()
	w.Open()
}

// Check ends the test if there is an error.
func (w *World) Check(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Try runs the source, adding it the first time, and returns the report whatever it says.
func (w *World) Try(request runs.CrawlRequest) source.Run {
	w.T.Helper()
	if request.Refs == nil {
		request.Refs, request.Choices.Name = []string{w.Start}, new(Name)
		if !w.SpareChecks {
			request.Choices.SpareChecks = new(0)
		}
	}
	runs, err := w.App.Runs.Crawl(w.T.Context(), request)
	w.Check(err)
	return runs[0]
}

// Run is Try for a run that must complete.
func (w *World) Run(request runs.CrawlRequest) source.Run {
	w.T.Helper()
	run := w.Try(request)
	if run.Status != source.Completed {
		w.T.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	return run
}

// Crawl makes an ordinary run.
func (w *World) Crawl() source.Run { w.T.Helper(); return w.Run(runs.CrawlRequest{}) }

// Full makes a run in which every page is due.
func (w *World) Full() source.Run {
	w.T.Helper()
	return w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
}

// CrawlWith makes a run with these settings.
func (w *World) CrawlWith(choices source.Choices) source.Run {
	w.T.Helper()
	return w.Run(runs.CrawlRequest{Choices: choices})
}

// Baseline makes the first run, and forgets its requests and events.
func (w *World) Baseline(choices ...source.Choices) {
	w.T.Helper()
	w.CrawlWith(append(choices, source.Choices{})[0])
	w.Events()
	w.Site.Forget()
}

// Always makes every page due in every run.
func Always() source.Choices {
	return source.Choices{RevisitMin: new(source.Duration(0)), RevisitMax: new(source.Duration(0))}
}

// Path returns the path of an address on the site.
func (w *World) Path(address string) string { return strings.TrimPrefix(address, w.Site.URL("")) }

// Override adds an override to the source.
func (w *World) Override(pattern string, o source.Override) {
	w.T.Helper()
	_, err := w.App.Sources.AddOverride(w.T.Context(), Name, pattern, o)
	w.Check(err)
}

// Patterns parses patterns of addresses.
func (w *World) Patterns(texts ...string) []weburl.Pattern {
	w.T.Helper()
	var patterns []weburl.Pattern
	for _, text := range texts {
		pattern, err := weburl.ParsePattern(text)
		w.Check(err)
		patterns = append(patterns, pattern)
	}
	return patterns
}

// InBackground starts a run, and sends its report when it ends.
func (w *World) InBackground(ctx context.Context) <-chan source.Run {
	finished := make(chan source.Run, 1)
	go func() {
		defer close(finished)
		request := runs.CrawlRequest{Refs: []string{w.Start}, Choices: source.Choices{Name: new(Name)}}
		if runs, err := w.App.Runs.Crawl(ctx, request); err == nil {
			finished <- runs[0]
		}
	}()
	return finished
}

// Revise serves a page, and reads that page alone an hour later.
func (w *World) Revise(path, html string) source.Run {
	w.T.Helper()
	w.Clock.Advance(time.Hour)
	w.Site.Set(path, html)
	return w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL(path)}})
}

// BusyNights runs for some nights, and edits one page before each.
func (w *World) BusyNights(nights int, path string) {
	w.T.Helper()
	for range nights {
		w.Site.Set(path, Reworded(path, fmt.Sprintf("form-%x", w.Clock.Now().YearDay())))
		w.NextNight()
	}
}

// AsPage makes the source a single page.
func AsPage() source.Choices { return source.Choices{Kind: new(source.SinglePage)} }

// NextNight runs the source a day later.
func (w *World) NextNight() source.Run {
	w.T.Helper()
	w.Clock.Advance(Day)
	return w.Crawl()
}
