package match

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/query"
)

// generator draws queries and events from one small stock, so that they often meet.
type generator struct{ *rand.Rand }

func (g generator) oneOf(choices string) string {
	list := strings.Split(choices, "|")
	return list[g.IntN(len(list))]
}

func (g generator) word() string {
	return g.oneOf("run|Running|runs|cases|case|the|a|C++|15|bando|Bandi|università|universita|della|Häuser|haus|und|" +
		"chevaux|cheval|fermées|ferme|les|información|informaciones|el|eleição|eleições|boeken|boek|" +
		"книга|Книги|ёлка|елки|東京|京都|東京都|カメラ|ｶﾒﾗ|international|internationally|shop|product|item")
}

func (g generator) text(most int) string {
	text := g.word()
	for range g.IntN(most) {
		text += g.oneOf(" | | |, |-|\n") + g.word()
	}
	return text
}

func (g generator) quantity() string {
	if g.IntN(2) == 0 {
		return g.oneOf("0|-0|-3.5|5|5.0|05|.5|99.99|100|100.00000000000000000001|9007199254740993|9007199254740992|1")
	}
	return g.oneOf("2027-02-27|2027-03-01|2027-03-02|2027-03-01T00:00:00Z|2027-03-01T23:59:59-12:00|2027-03-01T00:00:00+14:00|" +
		"2027-03-01T10:00|2027-03-01T10:00:00.5Z|2027-03-09 10:00:00")
}

func (g generator) value() string {
	switch g.IntN(8) {
	case 0:
		return strings.Repeat("Ⱥ long  value ", 5) + g.oneOf("a|A|b")
	case 1, 2, 3:
		return g.text(2)
	}
	return g.quantity()
}

const extractedNames = "title|price|start"

func (g generator) event() *event.Event {
	e := &event.Event{
		Type:   event.Type(g.oneOf("freshet.item.created|freshet.item.changed|freshet.page.created|freshet.page.changed")),
		Source: g.oneOf("https://shop.example/|https://bandi.it/|http://haus.de"), SourceName: g.oneOf("shop|5|"),
		Kind: g.oneOf("Product|Entry"), Revision: g.IntN(6), ID: g.word(), Org: g.word(),
		Data: event.Data{Text: g.text(12), Attributes: event.Attributes{}, Previous: event.Attributes{}},
	}
	e.Data.Attributes.Add(event.Language, g.oneOf("||en|it-IT|de|fr|es|pt|nl|ru|ja|pl"))
	for range g.IntN(7) {
		e.Data.Attributes.Add(g.oneOf(extractedNames), g.value())
	}
	if e.Type == event.ItemChanged {
		e.Data.Previous[g.oneOf(extractedNames)] = nil
		for range g.IntN(5) {
			e.Data.Previous.Add(g.oneOf(extractedNames), g.value())
		}
	}
	if e.Type == event.PageChanged {
		e.Data.Added, e.Data.Removed = g.text(4), g.text(4)
	}
	if g.IntN(20) == 0 { // more keys than a reader starts with room for
		for n := range 600 {
			e.Data.Text += fmt.Sprint(" ", n*37)
		}
	}
	return e
}

func (g generator) tree(depth int) query.Node {
	if depth > 0 && g.IntN(4) > 0 {
		n := query.Node{Op: query.Op(g.oneOf("AND|AND|AND|OR|OR|XOR|NOT")), Children: []query.Node{g.tree(depth - 1)}}
		for n.Op != query.Not && (len(n.Children) < 2 || g.IntN(3) == 0) {
			n.Children = append(n.Children, g.tree(depth-1))
		}
		return n
	}
	n := query.Node{
		Op:        query.Op(g.oneOf(":|:|:|:|:|:|=|=|!=|<|<=|>|>=|has|changed|dropped|rose|*")),
		Attribute: g.oneOf(extractedNames + "|" + extractedNames + "|*|added|removed|text|" + g.oneOf("source|kind|type|revision|id|org|absent")),
	}
	switch n.Op {
	case query.Contains:
		if g.IntN(2) == 0 {
			n.Attribute = ""
		}
		n.Value, n.Prefix = g.text(1+g.IntN(2)), g.IntN(4) == 0
		if runes := []rune(n.Value); n.Prefix {
			n.Value = string(runes[:1+g.IntN(len(runes))])
		}
	case query.Equal, query.NotEqual:
		n.Value = g.value()
		if query.Builtin(n.Attribute) && g.IntN(2) == 0 {
			n.Value = g.oneOf("shop|SHOP.example|https://haus.de/|product|item.changed|freshet.page.created")
		}
	case query.Less, query.AtMost, query.Greater, query.AtLeast:
		n.Value = g.quantity()
	case query.Dropped, query.Rose:
		n.Value = g.oneOf("|1|10%")
	}
	return n
}

func (g generator) query(t *testing.T) *query.Query {
	t.Helper()
	tree := g.tree(g.IntN(4))
	q, err := query.Build(tree)
	if err != nil {
		t.Fatalf("%+v: %v", tree, err)
	}
	return q
}

func TestIndexAgreesWithPlainEvaluation(t *testing.T) {
	const ids = 400
	matched, tried := 0, 0
	for seed := range uint64(12) {
		g := generator{rand.New(rand.NewPCG(seed, 6))}
		x, plain := NewIndex(), map[int64]*query.Query{}
		for round := range 40 {
			for range max(20, ids*(1-round)) { // the first round fills the index
				if id := g.Int64N(ids) - 10; g.IntN(5) == 0 {
					x.Remove(id)
					delete(plain, id)
				} else {
					plain[id] = g.query(t)
					x.Set(id, plain[id])
				}
			}
			e := g.event()
			got, d := x.Match(query.NewDocument(e)), query.NewDocument(e)
			var want []int64
			for _, id := range slices.Sorted(maps.Keys(plain)) {
				if plain[id].Match(d) {
					want = append(want, id)
					if !slices.Contains(got, id) || len(plain[id].Explain(d)) == 0 {
						t.Fatalf("seed %d: %s is missed or unexplained on %+v", seed, plain[id], e)
					}
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: got %v, want %v", seed, got, want)
			}
			matched, tried = matched+len(want), tried+len(plain)
		}
		for id := range plain {
			x.Remove(id)
		}
		if left := x.Len() + x.keyed.Len() + len(x.ranged); left != 0 {
			t.Errorf("seed %d: %d entries outlive their queries", seed, left)
		}
	}
	if matched < tried/10 || matched > tried/2 {
		t.Errorf("%d of %d pairs match, which tests one outcome too little", matched, tried)
	}
}

func parse(t *testing.T, text string) *query.Query {
	t.Helper()
	q, err := query.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func kettle() *query.Document {
	return query.NewDocument(&event.Event{Type: event.ItemCreated, Kind: "Product", Data: event.Data{
		Text:       "A steel kettle of model7, for the kitchen",
		Attributes: event.Attributes{"offersprice": {"7.5"}, "sku": {"k7"}},
	}})
}

func TestFewQueriesAreEvaluated(t *testing.T) {
	for _, shape := range []string{
		"model%d", "kind = Product model%d", "the model%d -used", `"of model%d"`, "kitchen model%d", "sku = K%d",
		"(model%d OR teapot) steel", "model%d XOR teapot", "NOT (NOT model%d OR used)", "k%d offersprice < 1000",
		"offersprice > %d offersprice < %[1]d.9", "kind = Product * >= %d * <= %[1]d.9", "offersprice > %d",
	} {
		x := NewIndex()
		for id := range int64(1000) {
			x.Set(id+7, parse(t, fmt.Sprintf(shape, id+7)))
		}
		query.NewAnalyzer().Read(kettle(), func(facts *query.Facts) {
			if got := len(x.candidates(facts)); got > 10 {
				t.Errorf("%s: %d of 1000 queries are evaluated", shape, got)
			}
		})
		if got := x.Match(kettle()); !slices.Equal(got, []int64{7}) {
			t.Errorf("%s: got %v, want [7]", shape, got)
		}
	}
}

func TestMatchSeesEachEditWhole(t *testing.T) {
	x := NewIndex()
	matching := []*query.Query{parse(t, "kettles"), parse(t, "offersprice < 10"), parse(t, "-teapot")}
	other := parse(t, "teapot OR offersprice > 10")
	x.Set(1, matching[0])
	var group sync.WaitGroup
	for worker := range int64(2) {
		group.Go(func() {
			for i := range 1000 {
				x.Set(1, matching[i%len(matching)])
				x.Set(2+worker, other)
				x.Remove(2 + worker)
			}
		})
		group.Go(func() {
			for range 500 {
				if got := x.Match(kettle()); !slices.Equal(got, []int64{1}) {
					t.Errorf("got %v, want [1]", got)
					return
				}
			}
		})
	}
	group.Wait()
	if x.Set(1, other); x.Query(1) != other || x.Query(2) != nil || x.Match(kettle()) != nil {
		t.Error("the last edit did not take effect")
	}
}

func TestShortNamesAndSpacedConstantsAreIndexed(t *testing.T) {
	e := &event.Event{Type: event.ItemChanged, Data: event.Data{
		Attributes: event.Attributes{"offersprice": {"25"}, "offersavailability": {"InStock"}},
		Previous:   event.Attributes{"offersprice": {"40"}},
	}}
	for _, text := range []string{"price < 30", "dropped(price)", `offersavailability = "in stock"`, "availability = in_stock"} {
		q, err := query.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		x := NewIndex()
		if x.Set(1, q); len(x.Match(query.NewDocument(e))) != 1 {
			t.Errorf("%s does not match", text)
		}
	}
}
