package feed_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/problem"
)

const jsonStart = `{"version":"https://jsonfeed.org/version/1.1","items":[`

func TestBadEntryCostsOnlyItself(t *testing.T) {
	xml := func(entry string) string {
		return rss("<item><title>A</title></item>" + entry + "<item><title><![CDATA[C]]></title></item>")
	}
	json := func(entry string) string { return jsonStart + `{"title":"A"},` + entry + `,{"title":"C"},]}` }
	for _, c := range []struct{ body, titles, warning string }{
		{xml("<item><title>B</title>"), "A|B|C", "entry 2: <item> is not closed"},
		{xml("<item><title>B<link>/b</link></item>"), "A|B|C", "entry 2: <title> is not closed"},
		{xml("<item><title>B"), "A|B|C", "entry 2: <item> is not closed"},
		{xml("<item><title><![CDATA[B</title></item>"), "A|B|C", "entry 2: <![CDATA["},
		{xml("<item><title>B</title></p><!-- </item>"), "A|B|C", ""},
		{xml(`<item><enclosure url="/b/><TITLE>B</title></item>`), "A|B|C", ""},
		{xml("<title>B</title></item>"), "A|C", "what follows entry 1 lacks its <item>"},
		{xml("<item/>"), "A|C", "entry 2 is empty"},
		{json(`{"title":"B" "id" 2,"x":"y"}`), "A|C", "entry 2 is not a valid JSON"},
		{json(`{"title":oops}`), "A|C", "entry 2 is not a valid JSON"},
		{json(`7`), "A|C", "entry 2 is not a valid JSON"},
		{json("{\"title\":\"12\" of\nsnow\",}"), `A|12" of snow|C`, ""},
		{json(`{"title":"B","tags":{},"authors":7,"attachments":"none"}`), "A|B|C", ""},
	} {
		t.Run(c.warning, func(t *testing.T) {
			got := parse(t, c.body, "")
			if titles := column(got, event.Title); titles != c.titles || got.Truncated {
				t.Errorf("%s: titles %q, want %q; truncated %v", c.body, titles, c.titles, got.Truncated)
			}
			wantWarning(t, got, c.warning)
		})
	}
}

// Half an entry would later pass for a changed one.
func TestBrokenOffFeedGivesWholeEntriesOnly(t *testing.T) {
	for _, body := range []string{
		strings.TrimSpace(sample(t, "notices.rss")),
		jsonStart + `{"id":"1","tags":["a"],"title":"A"},{"id":"2","title":"B"}],"title":"T"}`,
	} {
		whole, most := parse(t, body, ""), 0
		for end := range body {
			got, err := feed.Parse([]byte(body[:end]), "", address())
			if err != nil {
				continue
			}
			if !got.Truncated || len(got.Warnings) == 0 {
				t.Fatalf("cut at %d: not reported", end)
			}
			most = max(most, len(got.Items))
			for i, item := range got.Items {
				if diff := cmp.Diff(whole.Items[i], item); diff != "" {
					t.Fatalf("cut at %d:\n%s", end, diff)
				}
			}
		}
		if most != len(whole.Items) {
			t.Errorf("at most %d of %d entries were saved", most, len(whole.Items))
		}
	}
}

func TestEntities(t *testing.T) {
	got := parse(t, `<!DOCTYPE rss [<!ENTITY a "Town"><!ENTITY b "&a; hall"><!ENTITY c SYSTEM "testdata/posts.json"><!ENTITY d "&d;">]>`+
		rss("<item><title>&b; &c; &d;</title></item>"), "")
	if title := column(got, event.Title); title != "Town hall &c; &d;" {
		t.Errorf("title %q", title)
	}
	wantWarning(t, got, "external")
}

func TestLimits(t *testing.T) {
	laughs := `<!DOCTYPE rss [<!ENTITY e0 "ha">`
	for i := range 30 {
		laughs += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	var categories strings.Builder
	for i := range feed.MaxValues + 1 {
		fmt.Fprintf(&categories, "<category>%d</category>", i)
	}
	const entry = "<item><guid>1</guid></item>"
	within := func(fields string) string { return rss("<item><guid>0</guid>" + fields + "</item>" + entry) }
	for _, c := range []struct {
		body, warning string
		items         int
		truncated     bool
	}{
		{laughs + "]>" + within("<title>&e30;</title>"), "limit of 1 MiB", 2, false},
		{rss(strings.Repeat(entry, 100_000)), "limit of 10000 entries", feed.MaxItems, true},
		{jsonStart + strings.Repeat(`{"id":1},`, 100_000) + "]}", "limit of 10000 entries", feed.MaxItems, true},
		{within(categories.String()), "limit of 100 values of categories", 2, false},
		{within(strings.Repeat("<x/>", 30_000)), "limit of 20000 elements", 2, false},
		{within(strings.Repeat("<x>", 30_000)), "limit of 32", 2, false},
		{rss(strings.Repeat("<item/>", 50)), "30 more warnings", 0, false},
		{rss(entry) + rss(entry), "follow the end", 1, true},
		{
			`<rss xml:base="/` + strings.Repeat("a", 2000) + `">` + strings.Repeat("<item>"+strings.Repeat("<link>/b</link>", 18_000)+"</item>", 2) + "</rss>",
			"limit of 64 MiB", 1, true,
		},
	} {
		t.Run(c.warning, func(t *testing.T) {
			got := parse(t, c.body, "")
			if len(got.Items) != c.items || got.Truncated != c.truncated {
				t.Errorf("%d entries, truncated %v; want %d, %v", len(got.Items), got.Truncated, c.items, c.truncated)
			}
			wantWarning(t, got, c.warning)
		})
	}
}

func FuzzXML(f *testing.F) {
	f.Add(sample(f, "notices.rss"))
	f.Add(sample(f, "videos.atom"))
	f.Add(`<!DOCTYPE rss [<!ENTITY a "b">]><rss><item><title mode="base64">YQ==</title><link>&a;<![CDATA[</link><item>`)
	f.Fuzz(checkAnyInput)
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"id":1,"title":"a"b","tags":["c",],"authors":[{"name":"d"}],"attachments":[{"url":"/e"}],"content_html":"<p>f"}]}`)
	f.Fuzz(func(t *testing.T, items string) { checkAnyInput(t, jsonStart+items) })
}

func checkAnyInput(t *testing.T, body string) {
	got, err := feed.Parse([]byte(body), "", address())
	if feed.Is([]byte(body)) != (err == nil) {
		t.Fatalf("Is disagrees with Parse, which gives %v", err)
	}
	if err != nil {
		return
	}
	if got.Truncated && len(got.Warnings) == 0 {
		t.Error("truncated without a warning")
	}
	texts := append([]string{got.Title, got.Language, got.Self}, problem.Lines(got.Warnings)...)
	for _, item := range got.Items {
		texts = append(texts, item.ID, item.Text)
		for name, values := range item.Attributes {
			texts = append(texts, values...)
			if len(values) == 0 || values[0] == "" || strings.HasSuffix(name, "url") && !strings.HasPrefix(values[0], "http") {
				t.Errorf("%s = %q", name, values)
			}
		}
	}
	for _, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x08\x1b") {
			t.Errorf("%q is not clean text", text)
		}
	}
}
