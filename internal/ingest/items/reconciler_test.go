package items

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// shelf keeps items as the archive does, and the events of their commits in words.
type shelf struct {
	Store
	records []source.ItemRecord
	told    []string
}

func (s *shelf) Items(_ context.Context, _ source.ID, query source.ItemQuery) (known source.KnownItems, err error) {
	for _, r := range s.records {
		if slices.Contains(query.Owners, r.Owner) || slices.ContainsFunc(r.Aliases, func(a source.Alias) bool { return slices.Contains(query.Aliases, a) }) {
			known.Records = append(known.Records, r)
		}
	}
	return known, nil
}

func (s *shelf) Commit(_ context.Context, commit source.Commit) error {
	for _, w := range commit.Items {
		s.records = append(slices.DeleteFunc(s.records, func(r source.ItemRecord) bool { return r.ID == w.Record.ID }), w.Record)
		for _, e := range w.Events {
			s.told = append(s.told, strings.TrimPrefix(string(e.Type), "freshet.item.")+" "+e.Data.Attributes.First(event.Title))
		}
	}
	return nil
}

// thing makes an item of pairs of names and values. "id" is the publisher's, and "main" marks what its page is about.
func thing(title string, pairs ...string) source.Item {
	item := source.Item{Kind: "Product", Attributes: event.Attributes{event.Title: {title}}}
	for pair := range slices.Chunk(pairs, 2) {
		switch pair[0] {
		case "id":
			item.ID = pair[1]
		case "main":
			item.Main = true
		default:
			item.Attributes[pair[0]] = pair[1:]
		}
	}
	return item
}

func TestWhatTheLastViewTells(t *testing.T) {
	const link, date, price = event.ObjectURL, event.Published, "offersprice"
	const kettle, listing, may, june = "https://shop.example/kettle", "https://shop.example/", "2027-05-01T09:00:00Z", "2027-06-01T09:00:00Z"
	feed := func(items ...source.Item) View { return View{Items: items} }
	page := func(owner string, items ...source.Item) View { return View{Owner: owner, Items: items} }
	post := thing("Fair", "id", "1", link, "https://town.example/fair", date, may)
	for name, c := range map[string]struct {
		views []View
		want  []string
	}{
		"entries come oldest first": {[]View{feed(thing("Late", date, june), thing("Early", date, may))}, []string{"created Early", "created Late"}},
		"a new id":                  {[]View{feed(post), feed(thing("Fair", "id", "2", link, "https://town.example/fair", date, may))}, nil},
		"a new title":               {[]View{feed(post), feed(thing("Fete", "id", "1", link, "https://town.example/fair", date, may))}, []string{"changed Fete"}},
		"an id used again":          {[]View{feed(post), feed(thing("Flood", "id", "1", link, "https://town.example/flood", date, june))}, []string{"created Flood"}},
		"one story under two ids":   {[]View{feed(post, thing("Fair", "id", "2", link, "https://town.example/fair", date, may))}, []string{"created Fair"}},
		"an entry that returns":     {[]View{feed(post), feed(), feed(post)}, nil},
		"a deletion":                {[]View{feed(post), {Deleted: []string{"1"}}}, []string{"removed Fair"}},
		"a push after its deletion": {[]View{feed(post), {Deleted: []string{"1"}}, {Items: []source.Item{post}, Partial: true}}, nil},
		"a price": {[]View{
			page(kettle, thing("Kettle", "sku", "k", price, "25")), page(kettle, thing("Kettle", "sku", "k", price, "20")),
		}, []string{"changed Kettle"}},
		"a price spelled anew, and a tally": {[]View{
			page(kettle, thing("Kettle", "sku", "k", price, "25.50", "reviewcount", "3")), page(kettle, thing("Kettle", "sku", "k", price, "25.5", "reviewcount", "4")),
		}, nil},
		"a listing that lags the item's own page": {[]View{
			page(kettle, thing("Kettle", link, kettle, price, "20", "main", "")), page(listing, thing("Kettle", link, kettle, price, "25")),
		}, nil},
		"a stored body under new rules": {[]View{
			page(kettle, thing("Kettle", "sku", "k", price, "25")), {Owner: kettle, Items: []source.Item{thing("Kettle", "sku", "k", price, "20")}, Reread: true},
		}, nil},
	} {
		home, _ := weburl.Parse(listing)
		store := &shelf{}
		tracker := Tracker{Source: &source.Source{URL: home}, Store: store}
		for day, view := range c.views {
			store.told, view.At = nil, time.Date(2027, 7, 1+day, 0, 0, 0, 0, time.UTC)
			if _, err := tracker.Commit(t.Context(), source.Commit{}, view); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(store.told, c.want) {
			t.Errorf("%s: got %q, want %q", name, store.told, c.want)
		}
	}
}
