package archive_test

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

func product(id string, aliases ...source.Alias) source.ItemRecord {
	return source.ItemRecord{ID: id, Revision: 1, Owner: "/list", Aliases: aliases, Item: source.Item{
		Kind: "Product", Format: source.JSONLD, Attributes: event.Attributes{"offersprice": {"80", "100"}}, Text: "About " + id,
	}}
}

// itemWrite logs an event for the record.
func itemWrite(before *source.ItemRecord, r source.ItemRecord) source.ItemWrite {
	e := event.Origin{Address: "s"}.New(event.ItemChanged, r.ID, r.Revision, day(r.Revision))
	e.Data.Text = r.Item.Text
	return source.ItemWrite{Record: r, Before: before, Events: []event.Event{e}}
}

func (f *fixture) commitItems(writes ...source.ItemWrite) error {
	return f.archive.Content.Commit(f.Context(), source.Commit{Source: f.id, Epoch: f.epoch, Items: writes})
}

func (f *fixture) items(query source.ItemQuery) source.KnownItems {
	f.Helper()
	known, err := f.archive.Content.Items(f.Context(), f.id, query)
	f.ok(err)
	return known
}

func (f *fixture) wantItems(what string, records []source.ItemRecord, ids ...string) {
	f.Helper()
	var got []string
	for _, r := range records {
		got = append(got, r.ID)
	}
	slices.Sort(got)
	f.same(what, got, ids)
}

func byAlias(aliases ...source.Alias) source.ItemQuery { return source.ItemQuery{Aliases: aliases} }

func testItemRoundTrip(f *fixture) {
	kettle := product("kettle", math.MinInt64, 2)
	kettle.Item.ID, kettle.Item.Main, kettle.Fallback, kettle.Hold = "#k", true, source.Fallback{Page: "/more", Ahead: true}, source.HeldBaseline
	f.ok(f.commitItems(itemWrite(nil, kettle)))
	f.same("by owner and alias", f.items(source.ItemQuery{Owners: []string{"/list"}, Aliases: kettle.Aliases}).Records, []source.ItemRecord{kettle})
	f.wantItems("in another source", f.another(2).items(byAlias(2)).Records)

	// The lamp takes an alias before the kettle gives it up.
	gone := kettle
	gone.Revision, gone.Aliases, gone.LeftAt, gone.Removed, gone.Item.Text = 2, []source.Alias{math.MinInt64}, day(2), true, ""
	f.ok(f.commitItems(itemWrite(nil, product("lamp", 2)), itemWrite(&kettle, gone)))
	f.same("by its first alias", f.items(byAlias(math.MinInt64)).Records, []source.ItemRecord{gone})
	f.wantItems("by the alias that moved", f.items(byAlias(2)).Records, "lamp")
	f.wantItems("by owner", f.items(source.ItemQuery{Owners: []string{"/list"}}).Records, "lamp")
	f.same("the log", f.log(0), []string{"1:About kettle", "2:About lamp", "3:"})

	var (
		writes []source.ItemWrite
		query  source.ItemQuery
	)
	for n := range source.Alias(600) { // more than one statement takes
		writes, query.Aliases = append(writes, source.ItemWrite{Record: product(fmt.Sprint(n), 100+n)}), append(query.Aliases, 100+n)
	}
	f.ok(f.commitItems(writes...))
	f.same("many at once", len(f.items(query).Records), len(writes))
}

func testItemConflict(f *fixture) {
	first := product("kettle", 1)
	second := first
	second.Revision = 2
	f.ok(f.commitItems(itemWrite(nil, first)))
	f.ok(f.commitItems(itemWrite(&first, second)))
	for what, late := range map[string]source.ItemWrite{
		"a second creation": itemWrite(nil, first), "an old revision": itemWrite(&first, second), "a forgotten item": itemWrite(&first, product("mug", 3)),
	} {
		if err := f.commitItems(itemWrite(nil, product("lamp", 2)), late); !errors.Is(err, source.ErrItemConflict) {
			f.Errorf("%s gave %v", what, err)
		}
	}
	f.wantItems("after refused commits", f.items(byAlias(1, 2, 3)).Records, "kettle")
	f.same("the log", f.log(0), []string{"1:About kettle", "2:About kettle"})
}

func testItemsForgotten(f *fixture) {
	listed, held, early, late := product("listed", 1), product("held", 2), product("early", 3), product("late", 4)
	held.Hold, early.LeftAt, early.Revision, late.LeftAt, listed.Revision = source.HeldNews, day(2), 5, day(9), 7
	f.ok(f.commitItems(itemWrite(nil, early), source.ItemWrite{Record: listed}, source.ItemWrite{Record: held}, source.ItemWrite{Record: late}))
	records, err := f.archive.Content.HeldItems(f.Context(), f.id, 10)
	f.ok(err)
	f.wantItems("held", records, "held")
	records, err = f.archive.Content.ItemsAfter(f.Context(), f.id, "", 10)
	f.ok(err)
	f.wantItems("listed", records, "listed")

	all := byAlias(1, 2, 3, 4)
	f.ok(f.archive.Log.PruneEvents(f.Context(), day(30)))
	f.wantItems("after the log is pruned", f.items(all).Records, "early", "held", "late", "listed")
	f.ok(f.archive.Content.ForgetItems(f.Context(), day(5)))
	f.wantItems("after forgetting", f.items(all).Records, "held", "late", "listed")
	f.same("the floor", f.items(all).Floor, 5)
	f.ok(f.archive.Log.PruneEvents(f.Context(), day(30)))
	f.same("the log", f.log(0), []string{"1:About early"})

	f.ok(f.archive.Content.DropSnapshot(f.Context(), f.id))
	f.same("after the source is removed", f.items(all), source.KnownItems{Floor: 7})
}
