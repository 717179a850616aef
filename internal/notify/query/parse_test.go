package query_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/notify/query"
)

func canonicalForms() map[string]string {
	return map[string]string{
		`((a))`:                         `a`,
		`a XOR b XOR c`:                 `a XOR b XOR c`,
		`(a XOR b) XOR c`:               `(a XOR b) XOR c`,
		`NOT a b`:                       `NOT a AND b`,
		`--a`:                           `NOT NOT a`,
		`NOT(a OR b)`:                   `NOT (a OR b)`,
		`“open   call” «due parole»`:    `"open call" AND "due parole"`,
		`"OR" "-a" "a:b" "a*" "a\"b"`:   `"OR" AND "-a" AND "a:b" AND "a*" AND "a\"b"`,
		`https://a.example/b 10:30`:     `"https://a.example/b" AND "10:30"`,
		`source=https://a.example/?b=c`: `source = "https://a.example/?b=c"`,
		`Yahoo! a!=b`:                   `Yahoo! AND a != b`,
		`t>=-5 *<=2027-03-01`:           `t >= -5 AND * <= 2027-03-01`,
		`Dropped( Offers.Price ,10% )`:  `dropped(offersprice, 10%)`,
		`title: "a b"* *:c`:             `title:"a b"* AND *:c`,
		`title:(a text:b -c) d`:         `(title:a AND text:b AND NOT title:c) AND d`,
		"has rose\n*":                   `has AND rose AND *`,
	}
}

func TestCanonicalForm(t *testing.T) {
	for text, want := range canonicalForms() {
		if got := parse(t, text).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestErrorsPointAtTheirColumn(t *testing.T) {
	for _, c := range []struct {
		text   string
		column int
		says   string
	}{
		{" ", 1, "empty"},
		{"città AND", 10, "condition is missing"},
		{"OR a", 1, "no condition before"},
		{"a OR OR b", 6, "no condition before"},
		{"a ()", 4, "condition is missing"},
		{"a) b", 2, "closes nothing"},
		{`a "b c`, 3, "quote is never closed"},
		{"a - b", 3, "stands alone"},
		{"a && b", 3, "AND, OR"},
		{"title:", 7, "word is missing"},
		{"title:*", 7, "has(title)"},
		{"b*do", 2, "only at the end"},
		{"< 5", 1, "no attribute"},
		{"5 < price", 1, "no attribute"},
		{"a == b", 4, "cannot follow"},
		{"a = OR b", 5, "value is missing"},
		{"a = b*", 6, "a:word*"},
		{"a < 2027-02-30", 5, "neither a number nor a date"},
		{"droped(a)", 1, "no function"},
		{"has()", 5, "needs an attribute"},
		{"has(a, 5)", 6, "not closed"},
		{"rose(a, -5)", 9, "10%"},
		{"a\xff", 2, "UTF-8"},
		{strings.Repeat("я", 4097), 4097, "length limit of 4096"},
		{strings.Repeat("fifteen_letters ", 250), 1, "length limit of 4096"},
		{strings.Repeat("(", 33) + "a", 33, "depth limit of 32"},
		{strings.Repeat("-", 33) + "a", 33, "depth limit of 32"},
		{strings.Repeat("a OR b (", 17) + "c" + strings.Repeat(")", 17), 1, "depth limit of 32"},
		{strings.Repeat("a ", 257), 513, "limit of 256 conditions"},
	} {
		_, err := query.Parse(c.text)
		if syntax, ok := errors.AsType[*query.SyntaxError](err); !ok || syntax.Column != c.column || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.40q: got %v, want column %d and %q", c.text, err, c.column, c.says)
		}
	}
}

func TestBuild(t *testing.T) {
	word := query.Node{Op: query.Contains, Attribute: "Brand.Name", Value: `a") OR (b`}
	q, err := query.Build(query.Node{Op: query.And, Children: []query.Node{word, {Op: query.Less, Attribute: "price", Value: "5"}}})
	if want := `brandname:"a\") OR (b" AND price < 5`; err != nil || q.String() != want {
		t.Errorf("got %v, %v, want %s", q, err, want)
	}
	for says, tree := range map[string]query.Node{
		"no operator":   {Op: "NEAR"},
		"is empty":      {Op: query.Or},
		"one group":     {Op: query.Not, Children: []query.Node{word, word}},
		"has children":  {Op: query.Always, Children: []query.Node{word}},
		"the attribute": {Op: query.Has, Attribute: "a) OR has(b"},
		"nor a date":    {Op: query.Less, Attribute: "price", Value: "5 OR b"},
	} {
		if _, err := query.Build(tree); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v: got %v, want %q", tree, err, says)
		}
	}
}

func TestAttributes(t *testing.T) {
	got := parse(t, `a Title:b offers.price < 5 -(type != x OR dropped(offersprice)) * > 1 has(color) added:c`).Attributes()
	if want := []string{"title", "offersprice", "type", "color", "added"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := slices.DeleteFunc(got, query.Builtin); !slices.Equal(got, []string{"title", "offersprice", "color"}) {
		t.Errorf("not built in: %q", got)
	}
}

func TestNearest(t *testing.T) {
	seen := []string{"title", "offerspricecurrency", "offersprice", "offerslowprice", "brandname", "sku", "org"}
	for name, want := range map[string]string{
		"offerprice": "offersprice", "price": "offersprice", "titel": "title", "brand": "brandname",
		"currency": "offerspricecurrency", "weight": "", "x": "", "": "",
	} {
		if got := query.Nearest(name, seen); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range canonicalForms() {
		f.Add(text)
	}
	f.Add(`iphone offersprice < 1000 added:blu* OR "東京" XOR rose(*, 5) startdate = 2027-03-01 title:"ﬁ\\"`)
	reader := query.NewAnalyzer()
	f.Fuzz(func(t *testing.T, text string) {
		q, err := query.Parse(text)
		if err != nil {
			syntax, ok := errors.AsType[*query.SyntaxError](err)
			if !ok || syntax.Column < 1 || syntax.Column > utf8.RuneCountInString(text)+1 || strings.Contains(err.Error(), "\n") {
				t.Fatalf("bad error: %v", err)
			}
			return
		}
		built, err := query.Build(q.Tree())
		if err != nil || !reflect.DeepEqual(built, q) || !reflect.DeepEqual(parse(t, q.String()), q) {
			t.Fatalf("%s is read back as %v, %v", q, built, err)
		}
		e := priceDrop()
		e.Data.Text = text
		d := query.NewDocument(e)
		if q.Match(d) != (len(q.Explain(d)) > 0) {
			t.Errorf("%s: the match and its explanation disagree", q)
		}
		reader.Read(d, func(facts *query.Facts) {
			shown := func(c query.IndexTerm) bool {
				return facts.MayHave(c.BloomBits) && (c.Ranged || slices.Contains(facts.Keys, c.Key))
			}
			if q.Match(d) && !slices.ContainsFunc(reader.IndexTerms(q), shown) {
				t.Errorf("%s matches an event that shows none of its clues", q)
			}
		})
	})
}
