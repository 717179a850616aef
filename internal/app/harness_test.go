package app_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	day = 24 * time.Hour
	// name is the name of the source that a world crawls.
	name = "town"
)

// world is one Freshet, one site and a clock that the test moves.
type world struct {
	t      *testing.T
	app    *app.App
	config app.Config
	site   *testsite.Site
	clock  *clock.Virtual
	// start is the address that the source is given.
	start string
	seen  event.Sequence
	// spareChecks leaves them as they are set. Otherwise they are off, so that a run visits only what is due.
	spareChecks bool
}

func newWorld(t *testing.T, pages testsite.Pages) *world {
	t.Helper()
	t.Parallel()
	return newWorldAlone(t, pages)
}

// newWorldAlone is for a test that others must not slow down, as it has to finish within a request's timeout.
func newWorldAlone(t *testing.T, pages testsite.Pages) *world {
	t.Helper()
	w := &world{t: t, site: testsite.New(t, pages), clock: clock.NewVirtual(time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC))}
	w.start = w.site.URL("/")
	w.config = app.Config{DataDir: t.TempDir(), Clock: w.clock, Resolve: []string{"example.org=127.0.0.1", "www.example.org=127.0.0.1"}}
	w.config.Catalog, w.config.Archive, w.config.Frontier = testserver.Stores(t)
	w.open()
	t.Cleanup(func() { w.check(w.app.Close()) })
	return w
}

func (w *world) open() {
	var err error
	w.app, err = app.New(w.config)
	w.check(err)
}

// restart closes Freshet, lets between work on its files, and opens it again.
func (w *world) restart(between func()) {
	w.check(w.app.Close())
	between()
	w.open()
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// try runs the source, adding it the first time, and returns the report whatever it says.
func (w *world) try(request runs.CrawlRequest) source.Run {
	w.t.Helper()
	if request.Refs == nil {
		request.Refs, request.Choices.Name = []string{w.start}, new(name)
		if !w.spareChecks {
			request.Choices.SpareChecks = new(0)
		}
	}
	runs, err := w.app.Runs.Crawl(w.t.Context(), request)
	w.check(err)
	return runs[0]
}

func (w *world) run(request runs.CrawlRequest) source.Run {
	w.t.Helper()
	run := w.try(request)
	if run.Status != source.Completed {
		w.t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	return run
}

func (w *world) crawl() source.Run { w.t.Helper(); return w.run(runs.CrawlRequest{}) }

func (w *world) full() source.Run {
	w.t.Helper()
	return w.run(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
}

func (w *world) crawlWith(choices source.Choices) source.Run {
	w.t.Helper()
	return w.run(runs.CrawlRequest{Choices: choices})
}

// baseline makes the first run, and forgets its requests and events.
func (w *world) baseline(choices ...source.Choices) {
	w.t.Helper()
	w.crawlWith(append(choices, source.Choices{})[0])
	w.events()
	w.site.Forget()
}

// always makes every page due in every run.
func always() source.Choices {
	return source.Choices{RevisitMin: new(source.Duration(0)), RevisitMax: new(source.Duration(0))}
}

func (w *world) path(address string) string { return strings.TrimPrefix(address, w.site.URL("")) }

// pages returns the catalog's pages by path.
func (w *world) pages() map[string]pages.Page {
	w.t.Helper()
	all, err := w.app.Pages.All(w.t.Context(), name, "")
	w.check(err)
	pages := map[string]pages.Page{}
	for page, err := range all {
		w.check(err)
		pages[w.path(page.URL)] = page
	}
	return pages
}

func (w *world) wantStored(paths ...string) {
	w.t.Helper()
	var stored []string
	for path, page := range w.pages() {
		if page.Stored {
			stored = append(stored, path)
		}
	}
	w.wantSame("stored pages", paths, stored)
}

func (w *world) wantPage(path string, state source.State, reason source.Reason) pages.Page {
	w.t.Helper()
	page := w.pages()[path]
	if page.State != state || page.Reason != reason {
		w.t.Errorf("%s is %q for %q (%s), want %q for %q", path, page.State, page.Reason, page.Detail, state, reason)
	}
	return page
}

// events returns the events since the last call.
func (w *world) events() []event.Event {
	w.t.Helper()
	var logged []event.Event
	for e, err := range w.app.Events.Read(w.t.Context(), events.Request{After: w.seen}) {
		w.check(err)
		// Those two only keep records exact, which the tests of exports look at.
		if w.seen = e.Sequence; e.Type != event.SiteReindexed && e.Type != event.ItemReindexed {
			logged = append(logged, *e)
		}
	}
	return logged
}

// wantEvents checks the events since the last call, each written as "changed /a". A baseline
// event is "baseline /a", and a removal names its reason: "removed /a noindex". An item is
// named by its title: "item changed Kettle".
func (w *world) wantEvents(want ...string) []event.Event {
	w.t.Helper()
	events := w.events()
	w.wantSame("events", want, w.describe(events))
	return events
}

// wantNews is wantEvents for the events that can be delivered.
func (w *world) wantNews(want ...string) []event.Event {
	w.t.Helper()
	events := slices.DeleteFunc(w.events(), func(e event.Event) bool { return e.Type == event.PageReindexed })
	w.wantSame("events", want, w.describe(events))
	return events
}

func (w *world) describe(events []event.Event) []string {
	var got []string
	for _, e := range events {
		line := string(e.Type)[strings.LastIndexByte(string(e.Type), '.')+1:]
		switch {
		case e.Type == event.SiteChanged:
			line = "site changed"
		case e.Returned:
			line = "returned"
		case e.MovedFrom != "":
			line = "moved " + w.path(e.MovedFrom) + " to"
		case e.Baseline:
			line = "baseline"
		}
		switch {
		case e.ItemID != "":
			line = "item " + line + " " + e.Data.Attributes.First(event.Title)
		case e.PageID != "":
			line = strings.TrimSpace(line + " " + w.path(e.Subject) + " " + e.Data.Reason)
		}
		got = append(got, line)
	}
	return got
}

func (w *world) wantSame(what string, want, got []string) {
	w.t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		w.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (w *world) wantRequests(path string, n int) {
	w.t.Helper()
	if got := w.site.Count(path); got != n {
		w.t.Errorf("%s was requested %d times, want %d", path, got, n)
	}
}

func (w *world) wantCounts(run source.Run, want source.Counts) {
	w.t.Helper()
	if diff := cmp.Diff(want, run.Counts); diff != "" {
		w.t.Errorf("counts (-want +got):\n%s", diff)
	}
}

func (w *world) wantWarning(run source.Run, part string) {
	w.t.Helper()
	if !slices.ContainsFunc(run.Warnings, func(warning string) bool { return strings.Contains(warning, part) }) {
		w.t.Errorf("no warning holds %q: %q", part, run.Warnings)
	}
}

func (w *world) text(path string) string {
	w.t.Helper()
	content, err := w.app.Pages.Content(w.t.Context(), w.site.URL(path), pages.ContentOptions{})
	w.check(err)
	return content.Text
}

func (w *world) override(pattern string, o source.Override) {
	w.t.Helper()
	_, err := w.app.Sources.AddOverride(w.t.Context(), name, pattern, o)
	w.check(err)
}

func (w *world) patterns(texts ...string) []weburl.Pattern {
	w.t.Helper()
	var patterns []weburl.Pattern
	for _, text := range texts {
		pattern, err := weburl.ParsePattern(text)
		w.check(err)
		patterns = append(patterns, pattern)
	}
	return patterns
}

// prose returns two paragraphs that depend on the topic alone, and that no other topic has.
func prose(topic string) string {
	var seed [32]byte
	copy(seed[:], topic)
	random := rand.New(rand.NewChaCha8(seed))
	words := strings.Fields(`council office permit school road library water garden market bridge festival budget clinic
		harbour museum parking election housing waste transport opens closes repairs plans offers needs reviews funds`)
	var text strings.Builder
	for range 2 {
		text.WriteString("<p>The")
		for range 24 {
			text.WriteString(" " + words[random.IntN(len(words))])
		}
		text.WriteString(".</p>")
	}
	return text.String()
}

func article(topic string, links ...string) string {
	return testsite.Page(topic, prose(topic), links...)
}

// edited is the article with a sentence more.
func edited(topic, sentence string, links ...string) string {
	return testsite.Page(topic, prose(topic)+"<p>"+sentence+"</p>", links...)
}

// town returns a home page that links the paths, and an article at each.
func town(paths ...string) testsite.Pages {
	pages := testsite.Pages{"/": article("Home", paths...)}
	for _, path := range paths {
		pages[path] = article(path)
	}
	return pages
}

func numbered(format string, n int) []string {
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprintf(format, i)
	}
	return paths
}

func each(verb string, paths []string) []string {
	lines := make([]string, len(paths))
	for i, path := range paths {
		lines[i] = verb + " " + path
	}
	return lines
}

// useFiles is for a test that works on SQLite's own files. Call it before the first run.
func (w *world) useFiles() { w.moveTo("", "", "") }

// database opens one of the stores behind Freshet's back.
func (w *world) database(file string) *sql.DB {
	driver, address := "sqlite", filepath.Join(w.config.DataDir, file)+"?_pragma=busy_timeout(10000)"
	if w.config.Archive != "" {
		driver, address = "pgx", w.config.Archive+"&search_path=freshet_"+strings.TrimSuffix(file, ".db")
	}
	db, err := sql.Open(driver, address)
	if err != nil {
		w.t.Error(err)
	}
	w.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (w *world) execArchive(statement string) {
	if _, err := w.database("archive.db").Exec(statement); err != nil {
		w.t.Error(err)
	}
}
