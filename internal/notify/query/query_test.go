package query_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/query"
)

func parse(t testing.TB, text string) *query.Query {
	t.Helper()
	q, err := query.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return q
}

func priceDrop() *event.Event {
	return &event.Event{
		Type: event.ItemChanged, Source: "https://shop.example/", SourceName: "shop", Subject: "https://shop.example/phones/7",
		Org: "Trento", Kind: "Product", Format: "jsonld", Revision: 2,
		Data: event.Data{
			Text: "An open call for testers.\nShips with two Cases.",
			Attributes: event.Attributes{
				"title": {"Apple iPhone 15"}, "offersprice": {"999.9", "1200"}, "offersavailability": {"InStock"},
				"language": {"en"}, "startdate": {"2027-03-01T23:30:00-05:00"}, "color": {"red", "dark blue"},
			},
			Previous: event.Attributes{"offersprice": {"1111", "1200"}, "offersavailability": {}, "color": {"green", "red"}, "gift": {"mug"}},
		},
	}
}

func TestExplain(t *testing.T) {
	for text, want := range map[string][]string{
		`iphone offers.price<1000`:    {"iphone (title: iPhone)", "offersprice < 1000 (999.9)"},
		`android OR "two case"`:       {`"two case" (text: two Cases)`},
		`title:app* -used`:            {"title:app* (Apple)", "NOT used"},
		`language != it`:              {"NOT language = it (en)"},
		`-(android OR weight > 3)`:    {"NOT android", "NOT weight > 3 (none)"},
		`iphone XOR android`:          {"iphone (title: iPhone)", "NOT android"},
		`dropped(offersprice, 10%)`:   {"dropped(offersprice, 10%) (1111 → 999.9)"},
		`changed(offersavailability)`: {"changed(offersavailability) (none → InStock)"},
		`* > 1100 has(color)`:         {"* > 1100 (offersprice: 1200)", "has(color) (red)"},
		`*`:                           {"*"},
		`android`:                     nil,
	} {
		if got := parse(t, text).Explain(query.NewDocument(priceDrop())); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestMatch(t *testing.T) {
	changedPage := &event.Event{Type: event.PageChanged, Data: event.Data{
		Text: "Old grants. New tenders.", Change: event.Change{Added: "New tenders.", Removed: "Closed calls."},
	}}
	newItem := priceDrop()
	newItem.Type, newItem.Data.Previous = event.ItemCreated, nil
	offers := func(now, before []string) *event.Event {
		return &event.Event{Type: event.ItemChanged, Data: event.Data{
			Attributes: event.Attributes{"p": now}, Previous: event.Attributes{"p": before},
		}}
	}
	for _, c := range []struct {
		event       *event.Event
		all, noneOf string
	}{
		{changedPage, "added:tender removed:call grant changed(text) has(added)", "added:grant OR call OR changed(title)"},
		{newItem, "added:iphone added:testers", "has(removed) OR changed(*) OR dropped(offersprice)"},
		{priceDrop(), "changed(gift) removed:mug org = TRENTO revision > 1 baseline = false", "mug OR trento OR rose(*) OR dropped(color)"},
		{priceDrop(), "source = http://SHOP.example startdate <= 2027-03-01", "startdate > 5 OR offersprice < 2027-01-01 OR title < 5"},
		{offers([]string{"120", "80"}, []string{"80", "120"}), "p < 100", "changed(p) OR dropped(p) OR rose(p)"},
		{offers([]string{"1499.9"}, nil), "p > 1000 changed(p)", "p < 1000 OR rose(p)"},
		{offers([]string{"0.27"}, []string{"0.3"}), "dropped(p, 10%) dropped(p, 0.03)", "dropped(p, 0.0300000000000000001)"},
		{offers([]string{"-5"}, []string{"-10"}), "rose(p, 50%) p < 0 p > -5.1 p = -05.0", "p < -5 OR rose(p, 51%)"},
		{offers([]string{"9007199254740993"}, nil), "p > 9007199254740992", "p = 9007199254740992"},
	} {
		d := query.NewDocument(c.event)
		if !parse(t, c.all).Match(d) {
			t.Errorf("%s does not match", c.all)
		}
		if why := parse(t, c.noneOf).Explain(d); why != nil {
			t.Errorf("%s matches: %q", c.noneOf, why)
		}
	}
}

func TestExplanationsAreShortLines(t *testing.T) {
	d := entry("en", "", "one\r\n\ttwo\x1b "+strings.Repeat("я", 100))
	want := []string{"has(text) (one two " + strings.Repeat("я", 51) + "…)"}
	if got := parse(t, "has(text)").Explain(d); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
