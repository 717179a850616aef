package query_test

import (
	"slices"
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
