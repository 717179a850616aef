package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

type entry struct{ guid, link, title, date, text string }

func rss(entries ...entry) string {
	var items strings.Builder
	for _, e := range entries {
		items.WriteString("<item>")
		for _, field := range [][2]string{{"guid", e.guid}, {"link", e.link}, {"title", e.title}, {"pubDate", e.date}, {"description", e.text}} {
			if field[1] != "" {
				fmt.Fprintf(&items, "<%s>%s</%[1]s>", field[0], strings.ReplaceAll(field[1], "&", "&amp;"))
			}
		}
		items.WriteString("</item>")
	}
	return `<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>` + items.String() + "</channel></rss>"
}

// posts returns entries from the newest down.
func posts(newest, oldest int) []entry {
	var entries []entry
	for n := newest; n >= oldest; n-- {
		entries = append(entries, entry{guid: fmt.Sprint("post-", n), link: fmt.Sprint("/p/", n), title: fmt.Sprint("Post ", n)})
	}
	return entries
}

// newFeedWorld watches /feed, whose first reading is over.
func newFeedWorld(t *testing.T, entries ...entry) *world {
	t.Helper()
	w := newWorld(t, nil)
	w.publish(entries...)
	w.start = w.site.URL("/feed")
	w.baseline()
	return w
}

func (w *world) publish(entries ...entry) {
	w.site.Serve("/feed", testsite.Reply{ContentType: "application/rss+xml", Body: rss(entries...)})
}

func (w *world) poll(entries ...entry) source.Run {
	w.t.Helper()
	w.clock.Advance(time.Hour)
	w.publish(entries...)
	return w.crawl()
}

func TestAFeedIsASilentBaselineAndThenOnlyNews(t *testing.T) {
	w := newWorld(t, nil)
	w.start = w.site.URL("/feed")
	if run := w.poll(posts(200, 1)...); run.ItemsNew != 200 {
		t.Errorf("%d new items, want 200", run.ItemsNew)
	}
	for _, e := range w.events() {
		if !e.Baseline || e.Type != event.ItemCreated {
			t.Fatalf("the first reading logged %s, baseline %t", e.Type, e.Baseline)
		}
	}
	if s, err := w.app.Sources.Get(t.Context(), name); err != nil || s.Kind != source.Feed {
		t.Errorf("the source is a %s (%v), want a feed", s.Kind, err)
	}
	w.poll(posts(202, 3)...)
	events := w.wantEvents("item created Post 201", "item created Post 202")
	if e := events[0]; e.Subject != w.site.URL("/p/201") || e.Kind != event.KindEntry || e.Format != "rss" {
		t.Errorf("the older entry should come first, whole: %+v", e)
	}
	w.restart(func() {})
	w.site.Forget()
	w.crawl()
	if requests := w.site.Requests(); len(requests) != 1 || requests[0].Status != http.StatusNotModified {
		t.Errorf("an idle poll made %+v, want one conditional request", requests)
	}
	w.full()
	w.wantEvents()
}

func TestEntriesAreRecognisedByTheBestEvidence(t *testing.T) {
	const monday, tuesday = "Mon, 04 Jan 2027 09:30:00 GMT", "Tue, 05 Jan 2027 09:30:00 GMT"
	tests := map[string]struct {
		before, after []entry
		want          []string
	}{
		"a corrected guid": {
			[]entry{{"n-41-brige", "/n/41", "Brige", monday, ""}}, []entry{{"n-41-bridge", "/n/41", "Bridge", monday, ""}},
			[]string{"item changed Bridge"},
		},
		"one guid for all": {
			[]entry{{"post", "/1", "A", "", ""}, {"post", "/2", "B", "", ""}, {"post", "/3", "C", "", ""}},
			[]entry{{"post", "/4", "D", "", ""}, {"post", "/1", "A", "", ""}, {"post", "/2", "B", "", ""}},
			[]string{"item created D"},
		},
		"one guid, one entry at a time": {
			[]entry{{"post", "/1", "A", "", ""}}, []entry{{"post", "/2", "B", "", ""}}, []string{"item created B"},
		},
		"tracking in the link": {
			[]entry{{"", "/p/5?fbclid=aa", "A", "", ""}}, []entry{{"", "/p/5?fbclid=bb", "A", "", ""}}, nil,
		},
		"an id and a date made up for each request": {
			[]entry{{"x1", "/a", "A", monday, ""}, {"x2", "/b", "B", monday, ""}},
			[]entry{{"y1", "/a", "A", tuesday, ""}, {"y2", "/b", "B", tuesday, ""}}, nil,
		},
		"one link for all": {
			[]entry{{"1", "/status", "Backup done", monday, ""}},
			[]entry{{"2", "/status", "Backup done", tuesday, ""}, {"1", "/status", "Backup done", monday, ""}},
			[]string{"item created Backup done"},
		},
		"entries that are places on one page": {
			[]entry{{"", "/log#v1", "Release", "", "First"}}, []entry{{"", "/log#v2", "Release", "", "Second"}}, []string{"item created Release"},
		},
		"nothing but words": {
			[]entry{{"", "", "A", "", "one"}}, []entry{{"", "", "A", "", "two"}, {"", "", "A", "", "one"}}, []string{"item created A"},
		},
		"a move to https": {
			[]entry{{"http://example.org/a", "http://example.org/a", "A", "", ""}},
			[]entry{{"https://www.example.org/a", "https://www.example.org/a", "A", "", ""}}, nil,
		},
		"a counter in the text": {
			[]entry{{"1", "/a", "A", "", "Posted 3 hours ago"}}, []entry{{"1", "/a", "A", "", "Posted 4 hours ago"}}, nil,
		},
		"an edit": {
			[]entry{{"1", "/a", "A", "", "Open on Monday"}}, []entry{{"1", "/a", "A", "", "Open on Friday"}}, []string{"item changed A"},
		},
		"a story listed under two guids": {
			nil, []entry{{"http://example.org/2#0", "/2", "A", monday, "one"}, {"http://example.org/2#3", "/2", "A", monday, "one"}}, []string{"item created A"},
		},
		"an entry listed twice": {
			nil, []entry{{"1", "/a", "A", "", ""}, {"1", "/a", "A", "", ""}}, []string{"item created A"},
		},
	}
	for title, test := range tests {
		t.Run(title, func(t *testing.T) {
			w := newFeedWorld(t, test.before...)
			w.poll(test.after...)
			w.wantEvents(test.want...)
			w.site.Serve("/feed", testsite.Reply{ContentType: "text/xml", Body: rss(test.after...) + "\n"})
			w.crawl()
			w.wantEvents()
		})
	}
}

func TestAFeedIsRecognisedWhateverItsContentType(t *testing.T) {
	for _, contentType := range []string{"text/plain", "application/octet-stream", "text/html"} {
		t.Run(contentType, func(t *testing.T) {
			w := newWorld(t, nil)
			for _, path := range []string{"/", "/again"} {
				w.site.Serve(path, testsite.Reply{ContentType: contentType, Body: rss(posts(2, 1)...)})
			}
			added, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: w.site.URL("/again")})
			if err != nil || added.Kind != source.Feed {
				t.Errorf("added as a %s (%v)", added.Kind, err)
			}
			w.crawl()
			w.wantEvents("item baseline Post 1", "item baseline Post 2")
		})
	}
}

func TestAPageInPlaceOfTheFeedLosesNothing(t *testing.T) {
	w := newFeedWorld(t, posts(10, 1)...)
	w.site.Serve("/comments", testsite.Reply{Body: rss(posts(99, 90)...)})
	w.site.Set("/feed", `<link rel=alternate type=application/rss+xml href=/comments>`+article("Home"))
	if run := w.try(runs.CrawlRequest{}); run.Status != source.Failed {
		t.Errorf("the run is %s", run.Status)
	}
	w.poll(posts(11, 1)...)
	w.wantEvents("failing", "item created Post 11", "recovered")
}

func TestAFeedThatRedirectsIsAskedAtItsOwnAddress(t *testing.T) {
	w := newWorld(t, nil)
	w.start = w.site.URL("/feed")
	for n := 1; n <= 3; n++ {
		mirror := fmt.Sprintf("/mirror%d/feed", n)
		w.site.Serve(mirror, testsite.Reply{ContentType: "text/html", Body: rss(posts(n, 1)...)})
		w.site.Redirect("/feed", mirror, http.StatusFound)
		w.crawl()
	}
	w.wantEvents("item baseline Post 1", "item created Post 2", "item created Post 3")
	w.wantStored("/feed")
}

func TestAPagesAdvertisedFeedIsFoundAndFoundAgain(t *testing.T) {
	advertising := func(path string) string {
		return `<link rel=alternate type=application/rss+xml href=` + path + `>` + article("Home")
	}
	w := newWorld(t, testsite.Pages{"/": advertising("/feed")})
	w.publish(posts(2, 1)...)
	w.baseline(source.Choices{Kind: new(source.Feed)})
	w.poll(posts(3, 1)...)
	w.wantEvents("item created Post 3")
	w.wantRequests("/", 0)

	w.site.Remove("/feed")
	w.site.Set("/", advertising("/new.xml"))
	w.site.Serve("/new.xml", testsite.Reply{Body: rss(posts(4, 1)...)})
	w.crawl()
	w.crawl()
	w.wantEvents("item created Post 4")
	w.wantStored("/new.xml")
}

func TestAPageWithNoFeedIsRefusedAsOne(t *testing.T) {
	w := newWorld(t, town())
	run := w.try(runs.CrawlRequest{Choices: source.Choices{Kind: new(source.Feed)}})
	if run.Status != source.Failed || !strings.Contains(run.Error, "advertises none") {
		t.Errorf("the run is %s: %s", run.Status, run.Error)
	}
}

func TestAnEntryIsRememberedFromWhenItWasLastListed(t *testing.T) {
	w := newFeedWorld(t, posts(2, 1)...)
	first := func() int { return w.wantEvents("item created Post 2")[0].Revision }
	for n := range 4 {
		w.clock.Advance(45 * day)
		w.poll(append(posts(10+n, 10+n), posts(1, 1)...)...)
		w.wantEvents(fmt.Sprint("item created Post ", 10+n))
	}
	w.poll(posts(12, 12)...) // it left six weeks ago, and Post 2 over ninety days ago
	w.wantEvents()
	w.poll(posts(2, 2)...)
	if revision := first(); revision < 2 {
		t.Errorf("a forgotten entry came back at revision %d, and so with an event id that was used", revision)
	}
}

func TestAnEntryThatItsFeedDeletesIsRemoved(t *testing.T) {
	atom := func(body string) testsite.Reply {
		return testsite.Reply{Body: `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:at="http://purl.org/atompub/tombstones/1.0"><title>T</title>` + body + `</feed>`}
	}
	w := newWorld(t, nil)
	w.site.Serve("/", atom(`<entry><id>tag:a</id><title>A</title></entry><entry><id>tag:b</id><title>B</title></entry>`))
	w.baseline()
	w.site.Serve("/", atom(`<at:deleted-entry ref="tag:a" when="2027-01-05T00:00:00Z"/>`))
	w.crawl()
	w.site.Serve("/", atom(` <at:deleted-entry ref="tag:a" when="2027-01-05T00:00:00Z"/>`))
	w.crawl()
	w.wantEvents("item removed A")
}
