package dispatch_test

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/dispatch"
	"github.com/freshet/freshet/internal/subscription"
)

const person, program = 1, 2

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// store holds a log and one subscription, with a route to a person and one to a program.
type store struct {
	subscription subscription.Subscription
	log          []event.Event
	matched      event.Sequence
	reports      map[subscription.Report]int
	sent         map[int64][]event.Sequence
}

func (s *store) MatchProgress(context.Context) (subscription.Progress, error) {
	return subscription.Progress{Matched: s.matched, Newest: event.Sequence(len(s.log)), Subscriptions: 1}, nil
}

func (s *store) EventsAfter(_ context.Context, after event.Sequence, _ int) ([]event.Event, error) {
	return s.log[after:], nil
}

func (s *store) SubscriptionEdits(context.Context, int64, int) ([]subscription.Edit, error) {
	return []subscription.Edit{{Number: 1, Subscription: s.subscription.ID, Query: s.subscription.Query}}, nil
}

func (s *store) SubscriptionsByID(_ context.Context, ids []int64) ([]subscription.Subscription, error) {
	return []subscription.Subscription{s.subscription}[:len(ids)], nil
}

func (s *store) Reports(_ context.Context, stories []int64) (map[subscription.Report]int, error) {
	found := maps.Clone(s.reports)
	maps.DeleteFunc(found, func(r subscription.Report, _ int) bool { return !slices.Contains(stories, r.Story) })
	return found, nil
}

func (s *store) CommitMatches(_ context.Context, batch subscription.Batch) error {
	s.matched = batch.Through
	maps.Copy(s.reports, batch.Reports)
	for _, f := range batch.Findings {
		for route := range f.Due {
			s.sent[route] = append(s.sent[route], event.Sequence(f.Event))
		}
	}
	return nil
}

// sent matches batches of events in turn, and returns the sequences that each route is sent.
func sent(t *testing.T, sub subscription.Subscription, batches ...[]event.Event) map[int64][]event.Sequence {
	t.Helper()
	sub.ID, sub.Routes = 1, []subscription.Route{{ID: person, ForPeople: true}, {ID: program}}
	s := &store{subscription: sub, reports: map[subscription.Report]int{}, sent: map[int64][]event.Sequence{}}
	d := dispatch.New(s, clock.NewVirtual(noon), slog.New(slog.DiscardHandler))
	for _, batch := range batches {
		for _, e := range batch {
			e.Sequence = event.Sequence(len(s.log) + 1)
			s.log = append(s.log, e)
		}
		if err := d.MatchNew(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return s.sent
}

func at(kind event.Type, path string, edits ...func(*event.Event)) event.Event {
	e := event.Origin{Address: "https://shop.example/", Name: "shop", Org: "north"}.New(kind, "https://shop.example"+path, 1, noon)
	if e.PageID = path; kind == event.ItemCreated || kind == event.ItemChanged {
		e.ItemID = "item" + path
	}
	for _, edit := range edits {
		edit(&e)
	}
	return e
}

func moving(name, was, is string) func(*event.Event) {
	return func(e *event.Event) {
		e.Data.Attributes, e.Data.Previous = event.Attributes{event.Title: {"Kettle"}, "offersprice": {"25"}, name: {is}}, event.Attributes{name: {was}}
	}
}

func TestAPersonGetsTheNewsAndAProgramEveryMatch(t *testing.T) {
	inFeed := func(e *event.Event) { e.Source, e.PageID = "https://shop.example/feed", "" }
	echo := func(e *event.Event) {
		e.Data.Echo = &event.Echo{Of: []event.Cause{{Subject: "https://shop.example/post", Revision: 1}}}
	}
	for name, c := range map[string]struct {
		query  string
		events []event.Event
		news   []event.Sequence
	}{
		"a change of what the query names": {"offersprice < 30", []event.Event{
			at(event.ItemChanged, "/a", moving("colour", "red", "blue")), at(event.ItemChanged, "/b", moving("offersprice", "28", "25")),
		}, []event.Sequence{2}},
		"a change that makes it match": {"kettle", []event.Event{
			at(event.ItemChanged, "/a", moving(event.Title, "Pot", "Kettle")), at(event.ItemChanged, "/b", moving("colour", "red", "blue")),
		}, []event.Sequence{1}},
		"a price in a source that is followed": {"source = shop", []event.Event{at(event.ItemChanged, "/a", moving("offersprice", "28", "25"))}, []event.Sequence{1}},
		"a source that fails":                  {"source = shop", []event.Event{at(event.SourceFailing, "/")}, []event.Sequence{1}},
		"any source that fails":                {"*", []event.Event{at(event.SourceFailing, "/"), at(event.SourceRecovered, "/")}, []event.Sequence{1, 2}},
		"a page whose source fails":            {`subject = "https://shop.example/"`, []event.Event{at(event.SourceFailing, "/")}, []event.Sequence{1}},
		"a lone page that has gone, once":      {"*", []event.Event{at(event.PageMissing, "/"), at(event.SourceFailing, "/")}, []event.Sequence{1}},
		"no page that has only moved or returned": {"*", []event.Event{
			at(event.PageCreated, "/a", func(e *event.Event) { e.MovedFrom = "https://shop.example/old" }),
			at(event.PageCreated, "/b", func(e *event.Event) { e.Returned = true }),
		}, nil},
		"a story that a feed has told, once": {"*", []event.Event{at(event.ItemCreated, "/post", inFeed), at(event.PageCreated, "/post")}, []event.Sequence{1}},
		"a post and not its archives": {"*", []event.Event{
			at(event.PageCreated, "/post"), at(event.PageChanged, "/2027/", echo), at(event.PageChanged, "/news/", echo),
		}, []event.Sequence{1}},
		"one archive, if the post was not told": {"*", []event.Event{at(event.PageChanged, "/2027/", echo), at(event.PageChanged, "/news/", echo)}, []event.Sequence{1}},
	} {
		// Where a batch ends must make no difference.
		for _, size := range []int{1, len(c.events)} {
			got := sent(t, subscription.Subscription{Query: c.query}, slices.Collect(slices.Chunk(c.events, size))...)
			if !slices.Equal(got[person], c.news) || len(got[program]) != len(c.events) {
				t.Errorf("%s, in batches of %d: got %v; want %v for the person, and all for the program", name, size, got, c.news)
			}
		}
	}
}

func TestSourcesThatShareAPageTellAFactOnce(t *testing.T) {
	by := func(name string) func(*event.Event) {
		return func(e *event.Event) {
			if e.SourceName = name; name != "shop" {
				e.Source = e.Subject
			}
		}
	}
	price := func(name, was, is string, edits ...func(*event.Event)) event.Event {
		return at(event.ItemChanged, "/a", append([]func(*event.Event){by(name), moving("offersprice", was, is)}, edits...)...)
	}
	pot := func(e *event.Event) { e.Data.Attributes[event.Title] = []string{"Pot"} }
	soldOut := func(e *event.Event) {
		e.Data.Attributes["offersavailability"], e.Data.Previous["offersavailability"] = []string{"OutOfStock"}, []string{"InStock"}
	}
	free := func(e *event.Event) { e.Data.Added, e.Data.Removed = "Free", "Taken" }
	for name, c := range map[string]struct {
		query  string
		events []event.Event
		news   []event.Sequence
	}{
		"two watches and a site": {"*", []event.Event{price("one", "40", "30"), price("two", "40", "30"), price("shop", "40", "30")}, []event.Sequence{1}},
		"a new item":             {"*", []event.Event{at(event.ItemCreated, "/a", by("one")), at(event.ItemCreated, "/a", by("two"))}, []event.Sequence{1}},
		"the one that is named":  {"source = two", []event.Event{price("one", "40", "30"), price("two", "40", "30")}, []event.Sequence{2}},
		"a site that missed a step": {"*", []event.Event{
			price("one", "40", "30"), price("one", "30", "25"), price("shop", "40", "25"),
		}, []event.Sequence{1, 2}},
		"a site that has more to say": {"*", []event.Event{price("one", "40", "30"), price("shop", "40", "30", soldOut)}, []event.Sequence{1, 2}},
		"a second fall, whoever sees it": {"dropped(offersprice)", []event.Event{
			price("one", "40", "30"), price("one", "30", "40"), price("shop", "40", "30"), price("one", "40", "30"),
		}, []event.Sequence{1, 3}},
		"two products of a page": {"*", []event.Event{
			price("one", "40", "30"), price("one", "40", "30", pot), price("two", "40", "30"), price("two", "40", "30", pot),
		}, []event.Sequence{1, 2}},
		"the same words in two parts": {"*", []event.Event{
			at(event.PageChanged, "/a", by("north"), free), at(event.PageChanged, "/a", by("south"), free),
		}, []event.Sequence{1, 2}},
	} {
		for _, size := range []int{1, len(c.events)} {
			got := sent(t, subscription.Subscription{Query: c.query}, slices.Collect(slices.Chunk(c.events, size))...)
			if !slices.Equal(got[person], c.news) || c.query == "*" && len(got[program]) != len(c.events) {
				t.Errorf("%s, in batches of %d: got %v; want %v for the person, and all for the program", name, size, got, c.news)
			}
		}
	}
}

func TestAnItemSpeaksForItsPage(t *testing.T) {
	got := sent(t, subscription.Subscription{Query: "*"}, []event.Event{at(event.PageCreated, "/a"), at(event.ItemCreated, "/a")})
	if !slices.Equal(got[person], []event.Sequence{2}) || len(got[program]) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestWhatASubscriptionMayNotHear(t *testing.T) {
	log := []event.Event{
		at(event.PageCreated, "/before"),
		at(event.PageCreated, "/baseline", func(e *event.Event) { e.Baseline = true }),
		at(event.PageCreated, "/south", func(e *event.Event) { e.Org = "south" }),
		at(event.PageReindexed, "/a"),
		at(event.PageCreated, "/b"),
	}
	for backfill, want := range map[bool][]event.Sequence{false: {5}, true: {2, 5}} {
		if got := sent(t, subscription.Subscription{Query: "*", Org: "north", Since: 1, Backfill: backfill}, log); !slices.Equal(got[program], want) {
			t.Errorf("with backfill %v: got %v, want %v", backfill, got[program], want)
		}
	}
}
