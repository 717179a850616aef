package archive_test

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/weburl"
)

// opener connects to the same store each time it is called, as separate processes would.
type opener func() (*archive.Archive, error)

// runSuite holds a back end to the archive's contract. newStore makes an empty store.
func runSuite(t *testing.T, newStore func(*testing.T) opener) {
	for name, test := range map[string]func(*fixture){
		"a page comes back as it was written":   testRoundTrip,
		"old versions are pruned":               testVersionsPruned,
		"events keep their text":                testEventsKeepText,
		"a new body makes no version":           testReplaceBody,
		"an old epoch cannot commit":            testEpochFence,
		"a stop reaches only the current run":   testStop,
		"pruning refuses a cursor left behind":  testPruning,
		"pruning passes skipped sequences":      testPruningAfterARestore,
		"sources are apart":                     testSourcesApart,
		"two openers write at once":             testTwoWriters,
		"a reader that follows skips nothing":   testFollower,
		"the longest address is a key":          testLongestKey,
		"an item comes back as it was written":  testItemRoundTrip,
		"an item has one writer at a time":      testItemConflict,
		"items are listed, held and forgotten":  testItemsForgotten,
		"the longest due is claimed first":      testDueOrder,
		"a claim has one holder at a time":      testClaims,
		"a host has only so many claims":        testClaimsPerHost,
		"a plan that is overtaken is not saved": testStaleSchedules,
		"a source has one order at a time":      testOrders,
		"a token is found by its hash":          testTokens,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := &fixture{T: t, open: newStore(t), id: 1, pages: map[string]source.Copy{}}
			f.begin()
			test(f)
		})
	}
}

func day(n int) time.Time { return time.Date(2027, 1, n, 0, 0, 0, 0, time.UTC) }

// fixture is a run on one source.
type fixture struct {
	*testing.T
	open    opener
	archive *archive.Archive
	id      source.ID
	epoch   int64
	pages   map[string]source.Copy
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) same(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (f *fixture) begin() {
	a, err := f.open()
	f.ok(err)
	f.Cleanup(func() { f.ok(a.Close()) })
	f.archive = a
	f.epoch, err = a.Content.RaiseEpoch(f.Context(), f.id)
	f.ok(err)
}

// another begins a run on another connection.
func (f *fixture) another(id source.ID) *fixture {
	other := &fixture{T: f.T, open: f.open, id: id, pages: map[string]source.Copy{}}
	other.begin()
	return other
}

func (f *fixture) commit(writes ...source.Write) error {
	return f.archive.Content.Commit(f.Context(), source.Commit{Source: f.id, Epoch: f.epoch, Writes: writes})
}

// write acts on a page and logs an event for it. Two versions are kept.
func (f *fixture) write(key string, action source.Action, text string, at time.Time) error {
	c := f.pages[key]
	c.Key, c.Address, c.Revision = key, key, c.Revision+1
	switch action {
	case source.AddVersion:
		c.Version, c.Versions = c.Version+1, min(c.Versions+1, 2)
	case source.DropContent:
		c.Version, c.Versions = 0, 0
	}
	f.pages[key] = c
	return f.commit(source.Write{
		Copy: c, Action: action, Content: source.Version{Seen: at, Text: text, Body: []byte("<p>" + text)},
		Events: []event.Event{event.Origin{Address: "s"}.New(event.PageChanged, key, c.Revision, at)},
	})
}

func (f *fixture) version(key string, number int) (source.Version, bool) {
	v, kept, err := f.archive.Content.Version(f.Context(), f.id, key, number)
	f.ok(err)
	return v, kept
}

// log returns each event as "sequence:text".
func (f *fixture) log(after event.Sequence) (lines []string) {
	read := func(after event.Sequence, limit int) ([]event.Event, error) {
		return f.archive.Log.EventsAfter(f.Context(), after, limit)
	}
	for e, err := range paging.All(after, read, func(e *event.Event) event.Sequence { return e.Sequence }) {
		f.ok(err)
		lines = append(lines, fmt.Sprintf("%d:%s", e.Sequence, e.Data.Text))
	}
	return lines
}

func testRoundTrip(f *fixture) {
	page := source.Copy{
		Key: "k", Address: "address", Revision: 3, Version: 1, Versions: 1, Withheld: source.NoIndex, Forgotten: true, Missing: true,
		ETag: `"e"`, LastModified: "then", FileType: "html", ContentType: "text/html", Title: "Città", Language: "it", Size: 1 << 33,
		BodyHash: [32]byte{1, 31: 2}, TextHash: 1<<64 - 1, Fingerprint: source.Fingerprint{3}, Rules: 1 << 63, Canonical: -1,
		Barren: 4, ChangedAt: day(2),
	}
	content := source.Version{
		Number: 1, Seen: day(2), ContentType: "text/html", Body: []byte("\x00\xff\r\nbody"), Text: "text",
		Change: event.Change{Added: "a", Removed: "r", Diff: "d"},
	}
	e := event.Origin{Address: "s", Name: "n", Org: "o"}.New(event.PageCreated, "k", 3, day(2))
	e.Data.Attributes = event.Attributes{"title": {"Città", "City"}}
	f.ok(f.commit(source.Write{Copy: page, Action: source.AddVersion, Content: content, Links: []string{"a", "b"}, SetLinks: true, Events: []event.Event{e}}))
	f.ok(f.commit(source.Write{Copy: page})) // leaves the links and the content alone

	f = f.another(f.id)
	copies, err := f.archive.Content.Copies(f.Context(), f.id, []string{"k", "unknown"})
	f.ok(err)
	f.same("copies", copies, []source.Copy{page})
	current, _ := f.version("k", 0)
	content.FileType = page.FileType
	f.same("version", current, content)
	links, err := f.archive.Content.LinksAfter(f.Context(), f.id, "", 10)
	f.ok(err)
	f.same("links", links, []source.Outlinks{{Key: "k", Barren: 4, Links: []string{"a", "b"}}})
	events, err := f.archive.Log.EventsAfter(f.Context(), 0, 10)
	f.ok(err)
	e.Sequence, e.Data.Text = 1, "text"
	f.same("events", events, []event.Event{e})
}

func testVersionsPruned(f *fixture) {
	for _, text := range []string{"one", "two", "three", "four"} {
		f.ok(f.write("k", source.AddVersion, text, day(1)))
	}
	for number, want := range []string{"four", "", "", "three", "four", ""} {
		if v, kept := f.version("k", number); v.Text != want || kept != (want != "") {
			f.Errorf("version %d is %q (kept: %t), want %q", number, v.Text, kept, want)
		}
	}
	f.same("log", f.log(0), []string{"1:one", "2:two", "3:three", "4:four"})
}

func testEventsKeepText(f *fixture) {
	f.ok(f.write("k", source.AddVersion, "old rules", day(1)))
	f.ok(f.write("k", source.ReplaceContent, "new rules", day(2)))
	v, _ := f.version("k", 0)
	f.same("the version after new rules", []any{v.Number, v.Seen, v.Text}, []any{1, day(1), "new rules"})
	f.ok(f.write("k", source.KeepContent, "", day(3)))
	f.ok(f.write("k", source.DropContent, "", day(4)))
	if _, kept := f.version("k", 1); kept {
		f.Error("a dropped page still has its version")
	}
	f.ok(f.write("k", source.AddVersion, "back", day(5)))
	f.same("log", f.log(0), []string{"1:old rules", "2:new rules", "3:new rules", "4:", "5:back"})
	f.ok(f.archive.Log.PruneEvents(f.Context(), day(3)))
	f.same("pruned log", f.log(0), []string{"3:new rules", "4:", "5:back"})
}

func testReplaceBody(f *fixture) {
	f.ok(f.write("k", source.AddVersion, "text", day(1)))
	f.ok(f.write("k", source.ReplaceBody, "other markup", day(2)))
	v, _ := f.version("k", 0)
	f.same("version", v, source.Version{Number: 1, Seen: day(1), Text: "text", Body: []byte("<p>other markup")})
}

func testEpochFence(f *fixture) {
	newer := f.another(f.id)
	if err := f.write("k", source.AddVersion, "stale", day(1)); !errors.Is(err, source.ErrSuperseded) {
		f.Fatalf("the older run's commit gave %v", err)
	}
	f.ok(newer.write("k", source.AddVersion, "current", day(1)))
	f.same("log", f.log(0), []string{"1:current"})

	f.ok(f.archive.Content.DropSnapshot(f.Context(), f.id))
	if again := f.another(f.id); again.epoch <= newer.epoch {
		f.Errorf("after a removal the epoch went from %d to %d", newer.epoch, again.epoch)
	}
}

func testStop(f *fixture) {
	stopped := func(run *fixture) bool {
		requested, err := run.archive.Content.StopRequested(f.Context(), run.id, run.epoch)
		f.ok(err)
		return requested
	}
	bystander := f.another(2)
	f.same("before the request", stopped(f), false)
	f.ok(bystander.archive.Content.RequestStop(f.Context(), f.id))
	f.same("the run", stopped(f), true)
	f.same("another source", stopped(bystander), false)
	f.same("the next run", stopped(f.another(f.id)), false)
}

func testPruning(f *fixture) {
	f.ok(f.archive.Log.PruneEvents(f.Context(), day(9))) // an empty log
	for n, key := range []string{"a", "b", "c", "d"} {
		f.ok(f.write(key, source.AddVersion, key, day(n+1)))
	}
	f.ok(f.archive.Log.PruneEvents(f.Context(), day(3)))
	f.same("from the start", f.log(0), []string{"3:c", "4:d"})
	f.same("from the last one pruned", f.log(2), []string{"3:c", "4:d"})
	_, err := f.archive.Log.EventsAfter(f.Context(), 1, 10)
	if !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), "go on after 2") {
		f.Errorf("a cursor that has missed an event gave %v", err)
	}

	f.ok(f.archive.Log.PruneEvents(f.Context(), day(30)))
	f.ok(f.write("e", source.AddVersion, "e", day(31)))
	f.same("no sequence is given twice", f.log(4), []string{"5:e"})
	v, _ := f.version("a", 0)
	f.same("a page whose event was pruned", v.Text, "a")
}

func testPruningAfterARestore(f *fixture) {
	f.ok(f.write("a", source.AddVersion, "a", day(1)))
	f.ok(f.archive.Log.SkipLostSequences(f.Context(), day(5)))
	f.ok(f.write("b", source.AddVersion, "b", day(5)))
	f.ok(f.write("c", source.AddVersion, "c", day(6)))
	count, err := f.archive.Log.CountAfter(f.Context(), 1)
	f.ok(err)
	f.same("the events after the first", count, int64(2))

	resumed := day(5).UnixMicro()
	for events, want := range []int64{resumed + 1, resumed, 1, 0, 0} {
		after, err := f.archive.Log.Back(f.Context(), event.Sequence(resumed+2), int64(events))
		f.ok(err)
		f.same(fmt.Sprint(events, " events back"), int64(after), want)
	}
	later := []string{fmt.Sprint(resumed, ":b"), fmt.Sprint(resumed+1, ":c")}
	f.ok(f.archive.Log.PruneEvents(f.Context(), day(3)))
	f.same("from the last one pruned", f.log(1), later)
	f.ok(f.archive.Log.PruneEvents(f.Context(), day(9)))
	f.same("all that is left", f.log(0), later[1:])
}

func testSourcesApart(f *fixture) {
	address, err := weburl.Parse("https://example.org/")
	f.ok(err)
	s, err := source.New(address, source.Choices{MaxPages: new(7)})
	f.ok(err)
	other := f.another(s.ID)
	memory := source.Memory{Failing: true, Revision: 2, Template: []uint64{1<<64 - 1}}
	f.ok(f.archive.Content.Commit(f.Context(), source.Commit{Source: s.ID, Epoch: other.epoch, Memory: &memory}))
	f.ok(f.archive.Content.SaveSnapshot(f.Context(), s))
	f.ok(f.write("k", source.AddVersion, "mine", day(1)))
	f.ok(other.write("k", source.AddVersion, "theirs", day(1)))
	f.ok(other.write("k", source.DropContent, "", day(1)))

	v, _ := f.version("k", 0)
	f.same("text", v.Text, "mine")
	for id, want := range map[source.ID]source.Memory{s.ID: memory, f.id: {}, 99: {}} {
		got, err := f.archive.Content.Memory(f.Context(), id)
		f.ok(err)
		f.same("memory", got, want)
	}
	snapshots, err := f.archive.Content.Snapshots(f.Context())
	f.ok(err)
	f.same("snapshots", snapshots, []source.Source{s})
	f.ok(f.archive.Content.DropSnapshot(f.Context(), s.ID))
	snapshots, err = f.archive.Content.Snapshots(f.Context())
	f.ok(err)
	f.same("snapshots after a removal", len(snapshots), 0)
}

func testTwoWriters(f *fixture) {
	const each = 40
	var writers sync.WaitGroup
	for _, run := range []*fixture{f, f.another(2)} {
		writers.Go(func() {
			for n := range each {
				if err := run.write(fmt.Sprint(n), source.AddVersion, "", day(1)); err != nil {
					f.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if log := f.log(0); len(log) != 2*each || log[len(log)-1] != fmt.Sprintf("%d:", 2*each) {
		f.Errorf("the log has gaps: %v", log)
	}
	copies, err := f.archive.Content.CopiesAfter(f.Context(), f.id, "0", 100)
	f.ok(err)
	if len(copies) != each-1 || !slices.IsSortedFunc(copies, func(a, b source.Copy) int { return cmp.Compare(a.Key, b.Key) }) {
		f.Errorf("the pages after the first are %v", copies)
	}
}
