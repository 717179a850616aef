package feed_test

import (
	"cmp"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func parseFile(t *testing.T, name, file string) *feed.Feed {
	t.Helper()
	body, err := corpus.ReadFile(filepath.Join(corpus.Dir(t, name), file))
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(body), "")
}

func TestRealFeeds(t *testing.T) {
	type expected struct {
		File    string
		Count   *int
		Entries []struct{ ID, Title, Link, Date string }
	}
	for _, c := range corpus.Cases[expected](t, "feeds-real", "expected.jsonl") {
		t.Run(c.File, func(t *testing.T) {
			got := parseFile(t, "feeds-real", c.File)
			if c.Count == nil { // ill-formed
				if len(got.Items) == 0 {
					t.Error("no entries")
				}
				return
			}
			if len(got.Items) != *c.Count || got.Warnings != nil {
				t.Fatalf("%d entries, want %d; warnings %q", len(got.Items), *c.Count, got.Warnings)
			}
			for i, want := range c.Entries {
				value := got.Items[i].Attributes.First
				if strings.ContainsAny(want.Title, "<&") { // the corpus keeps the HTML in a title
					want.Title = ""
				}
				if link, err := address().Resolve(want.Link); err == nil && want.Link != "" {
					want.Link = link.String()
				}
				link, _, _ := strings.Cut(value(event.ObjectURL), "#")
				for _, pair := range [][2]string{
					{got.Items[i].ID, want.ID}, {link, want.Link},
					{value(event.Title), strings.Join(strings.Fields(want.Title), " ")},
					{cmp.Or(value(event.Published), value(feed.Updated)), want.Date},
				} {
					if pair[1] != "" && pair[0] != pair[1] {
						t.Errorf("entry %d: got %q, want %q", i+1, pair[0], pair[1])
					}
				}
			}
		})
	}
}

// The command in bench/feeds scores every field. This test takes those that need no conversion.
func TestFeedparserCases(t *testing.T) {
	type testCase struct {
		ID, XML string
		Bytes   []byte `json:"xml_base64"`
		Checks  []struct {
			Path  []any
			Value any
		}
	}
	compared := 0
	for _, c := range corpus.Cases[testCase](t, "feeds-feedparser", "cases.jsonl") {
		body := string(c.Bytes) + c.XML
		checkAnyInput(t, body)
		for _, check := range c.Checks {
			want, isText := check.Value.(string)
			isEntryTitle := reflect.DeepEqual(check.Path, []any{"entries", 0.0, "title"})
			if !isText || strings.ContainsAny(want, "<&") || !isEntryTitle && !reflect.DeepEqual(check.Path, []any{"feed", "title"}) {
				continue
			}
			got := parse(t, body, "")
			title := got.Title
			if isEntryTitle {
				title = column(got, event.Title)
			}
			if compared++; title != want {
				t.Errorf("%s: title %q, want %q", c.ID, title, want)
			}
		}
	}
	if compared == 0 {
		t.Error("no title was compared")
	}
}

func TestJSONFeedCorpus(t *testing.T) {
	for file, text := range map[string]string{"json10_simple.json": "content_text", "json10_full.json": "content_html", "json11_full.json": "content_html"} {
		got := parseFile(t, "feeds-jsonfeed", file)
		if len(got.Items) != 1 || got.Items[0].Text != text || column(got, event.ImageURL) == "" {
			t.Errorf("%s: %+v", file, got.Items)
		}
	}
}
