package search_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/search"
	"github.com/freshet/freshet/internal/source"
)

func snippet(t *testing.T, text, query string) string {
	parsed, err := search.Parse(query)
	if err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	for _, span := range search.Snippet(text, parsed) {
		if span.Match {
			span.Text = "[" + span.Text + "]"
		}
		shown.WriteString(span.Text)
	}
	return shown.String()
}

func TestSnippets(t *testing.T) {
	filler := strings.Repeat("lorem ipsum ", 40)
	for _, c := range [][3]string{
		{"Il caffè\n\ndell'Università <b>", "CAFFE universita", "Il [caffè] dell'[Università] <b>"},
		{"An open door, an open  call.", `"open call"`, "An open door, an [open call]."},
		{"Grants were granted.", "grant*", "[Grants] were [granted]."},
		{"東京都の天気は晴れです。", "天気", "東京都の[天気]は晴れです。"},
		{"Nothing here.", "walrus", "Nothing here."},
		{"A fee. " + filler + "\nThe hall fee is 12.", "hall fee", "The [hall] [fee] is 12."},
		{filler + "walrus " + filler, "walrus", "…ipsum " + filler[:48] + "[walrus] " + filler[:173] + "…"},
	} {
		if got := snippet(t, c[0], c[1]); got != c[2] {
			t.Errorf("%s:\n got %q\nwant %q", c[1], got, c[2])
		}
	}
}

func FuzzSearch(f *testing.F) {
	f.Add(`"open call"* -closed a OR b`, "An open call: a, b and 東京。")
	f.Fuzz(func(t *testing.T, query, text string) {
		parsed, err := search.Parse(query)
		if err != nil {
			return
		}
		for _, clause := range append(parsed.Clauses, parsed.Without) {
			for _, phrase := range clause {
				// The stores put words between quotes, as they are.
				if len(phrase.Words) == 0 || strings.ContainsAny(strings.Join(phrase.Words, ""), "\"'\\ _^|\x00") {
					t.Errorf("%q gives %q", query, phrase.Words)
				}
			}
		}
		for _, span := range search.Snippet(text, parsed) {
			if span.Text == "" || utf8.ValidString(text) && strings.ContainsRune(span.Text, utf8.RuneError) && !strings.ContainsRune(text, utf8.RuneError) {
				t.Errorf("a span is %q", span.Text)
			}
		}
	})
}

func TestAnItemsBookkeepingIsNotSearched(t *testing.T) {
	d := source.Document{Title: "Budget", Text: "The budget is out.", Attributes: event.Attributes{
		"title": {"Budget"}, "author": {"Ada"}, "language": {"en"}, "objecturl": {"https://example.org/1"},
		"published": {"2027-01-04T10:00:00Z"}, "updated": {"2027-01-05T10:00:00Z"}, "edited": {"true"},
	}}
	if got := search.Text(&d); got != "The budget is out.\nAda" {
		t.Errorf("the text is %q", got)
	}
}
