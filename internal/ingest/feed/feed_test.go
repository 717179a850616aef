package feed_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAFeedIsASilentBaselineAndThenOnlyNews(t *testing.T) {
	w := testapp.New(t, nil)
	w.Start = w.Site.URL("/feed")
	if run := w.Poll(testapp.Posts(200, 1)...); run.ItemsNew != 200 {
		t.Errorf("%d new items, want 200", run.ItemsNew)
	}
	for _, e := range w.Events() {
		if !e.Baseline || e.Type != event.ItemCreated {
			t.Fatalf("the first reading logged %s, baseline %t", e.Type, e.Baseline)
		}
	}
	if s, err := w.App.Sources.Get(t.Context(), testapp.Name); err != nil || s.Kind != source.Feed {
		t.Errorf("the source is a %s (%v), want a feed", s.Kind, err)
	}
	w.Poll(testapp.Posts(202, 3)...)
	events := w.WantEvents("item created Post 201", "item created Post 202")
	if e := events[0]; e.Subject != w.Site.URL("/p/201") || e.Kind != event.KindEntry || e.Format != "rss" {
		t.Errorf("the older entry should come first, whole: %+v", e)
	}
	w.Restart(func() {})
	w.Site.Forget()
	w.Crawl()
	if requests := w.Site.Requests(); len(requests) != 1 || requests[0].Status != http.StatusNotModified {
		t.Errorf("an idle poll made %+v, want one conditional request", requests)
	}
	w.Full()
	w.WantEvents()
}

func TestEntriesAreRecognisedByTheBestEvidence(t *testing.T) {
	const monday, tuesday = "Mon, 04 Jan 2027 09:30:00 GMT", "Tue, 05 Jan 2027 09:30:00 GMT"
	tests := map[string]struct {
		before, after []testapp.Entry
		want          []string
	}{
		"a corrected guid": {
			[]testapp.Entry{{GUID: "n-41-brige", Link: "/n/41", Title: "Brige", Date: monday}}, []testapp.Entry{{GUID: "n-41-bridge", Link: "/n/41", Title: "Bridge", Date: monday}},
			[]string{"item changed Bridge"},
		},
		"one guid for all": {
			[]testapp.Entry{{GUID: "post", Link: "/1", Title: "A"}, {GUID: "post", Link: "/2", Title: "B"}, {GUID: "post", Link: "/3", Title: "C"}},
			[]testapp.Entry{{GUID: "post", Link: "/4", Title: "D"}, {GUID: "post", Link: "/1", Title: "A"}, {GUID: "post", Link: "/2", Title: "B"}},
			[]string{"item created D"},
		},
		"one guid, one entry at a time": {
			[]testapp.Entry{{GUID: "post", Link: "/1", Title: "A"}}, []testapp.Entry{{GUID: "post", Link: "/2", Title: "B"}}, []string{"item created B"},
		},
		"tracking in the link": {
			[]testapp.Entry{{Link: "/p/5?fbclid=aa", Title: "A"}}, []testapp.Entry{{Link: "/p/5?fbclid=bb", Title: "A"}}, nil,
		},
		"an id and a date made up for each request": {
			[]testapp.Entry{{GUID: "x1", Link: "/a", Title: "A", Date: monday}, {GUID: "x2", Link: "/b", Title: "B", Date: monday}},
			[]testapp.Entry{{GUID: "y1", Link: "/a", Title: "A", Date: tuesday}, {GUID: "y2", Link: "/b", Title: "B", Date: tuesday}}, nil,
		},
		"one link for all": {
			[]testapp.Entry{{GUID: "1", Link: "/status", Title: "Backup done", Date: monday}},
			[]testapp.Entry{{GUID: "2", Link: "/status", Title: "Backup done", Date: tuesday}, {GUID: "1", Link: "/status", Title: "Backup done", Date: monday}},
			[]string{"item created Backup done"},
		},
		"entries that are places on one page": {
			[]testapp.Entry{{Link: "/log#v1", Title: "Release", Text: "First"}}, []testapp.Entry{{Link: "/log#v2", Title: "Release", Text: "Second"}}, []string{"item created Release"},
		},
		"nothing but words": {
			[]testapp.Entry{{Title: "A", Text: "one"}}, []testapp.Entry{{Title: "A", Text: "two"}, {Title: "A", Text: "one"}}, []string{"item created A"},
		},
		"a move to https": {
			[]testapp.Entry{{GUID: "http://example.org/a", Link: "http://example.org/a", Title: "A"}},
			[]testapp.Entry{{GUID: "https://www.example.org/a", Link: "https://www.example.org/a", Title: "A"}}, nil,
		},
		"a counter in the text": {
			[]testapp.Entry{{GUID: "1", Link: "/a", Title: "A", Text: "Posted 3 hours ago"}}, []testapp.Entry{{GUID: "1", Link: "/a", Title: "A", Text: "Posted 4 hours ago"}}, nil,
		},
		"an edit": {
			[]testapp.Entry{{GUID: "1", Link: "/a", Title: "A", Text: "Open on Monday"}}, []testapp.Entry{{GUID: "1", Link: "/a", Title: "A", Text: "Open on Friday"}}, []string{"item changed A"},
		},
		"a story listed under two guids": {
			nil, []testapp.Entry{{GUID: "http://example.org/2#0", Link: "/2", Title: "A", Date: monday, Text: "one"}, {GUID: "http://example.org/2#3", Link: "/2", Title: "A", Date: monday, Text: "one"}}, []string{"item created A"},
		},
		"an entry listed twice": {
			nil, []testapp.Entry{{GUID: "1", Link: "/a", Title: "A"}, {GUID: "1", Link: "/a", Title: "A"}}, []string{"item created A"},
		},
	}
	for title, test := range tests {
		t.Run(title, func(t *testing.T) {
			w := testapp.NewFeed(t, test.before...)
			w.Poll(test.after...)
			w.WantEvents(test.want...)
			w.Site.Serve("/feed", testsite.Reply{ContentType: "text/xml", Body: testapp.RSS(test.after...) + "\n"})
			w.Crawl()
			w.WantEvents()
		})
	}
}

func TestAFeedIsRecognisedWhateverItsContentType(t *testing.T) {
	for _, contentType := range []string{"text/plain", "application/octet-stream", "text/html"} {
		t.Run(contentType, func(t *testing.T) {
			w := testapp.New(t, nil)
			for _, path := range []string{"/", "/again"} {
				w.Site.Serve(path, testsite.Reply{ContentType: contentType, Body: testapp.RSS(testapp.Posts(2, 1)...)})
			}
			added, err := w.App.Sources.Add(t.Context(), sources.NewSource{Address: w.Site.URL("/again")})
			if err != nil || added.Kind != source.Feed {
				t.Errorf("added as a %s (%v)", added.Kind, err)
			}
			w.Crawl()
			w.WantEvents("item baseline Post 1", "item baseline Post 2")
		})
	}
}

func TestAPageInPlaceOfTheFeedLosesNothing(t *testing.T) {
	w := testapp.NewFeed(t, testapp.Posts(10, 1)...)
	w.Site.Serve("/comments", testsite.Reply{Body: testapp.RSS(testapp.Posts(99, 90)...)})
	w.Site.Set("/feed", `<link rel=alternate type=application/rss+xml href=/comments>`+testapp.Article("Home"))
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Failed {
		t.Errorf("the run is %s", run.Status)
	}
	w.Poll(testapp.Posts(11, 1)...)
	w.WantEvents("failing", "item created Post 11", "recovered")
}

func TestAFeedThatBreaksOffBeforeItsFirstEntryIsFailing(t *testing.T) {
	w := testapp.New(t, nil)
	w.Start = w.Site.URL("/feed")
	head, _, _ := strings.Cut(testapp.RSS(testapp.Posts(2, 1)...), "<item>")
	w.Site.Serve("/feed", testsite.Reply{ContentType: "application/rss+xml", Body: head + "<b>Fatal error</b>: out of memory"})
	w.WantFailing("breaks off")
	w.Poll(testapp.Posts(2, 1)...)
	w.WantEvents("item baseline Post 1", "item baseline Post 2", "recovered")
}

func TestAFeedThatRedirectsIsAskedAtItsOwnAddress(t *testing.T) {
	w := testapp.New(t, nil)
	w.Start = w.Site.URL("/feed")
	for n := 1; n <= 3; n++ {
		mirror := fmt.Sprintf("/mirror%d/feed", n)
		w.Site.Serve(mirror, testsite.Reply{ContentType: "text/html", Body: testapp.RSS(testapp.Posts(n, 1)...)})
		w.Site.Redirect("/feed", mirror, http.StatusFound)
		w.Crawl()
	}
	w.WantEvents("item baseline Post 1", "item created Post 2", "item created Post 3")
	w.WantStored("/feed")
}

func TestAPagesAdvertisedFeedIsFoundAndFoundAgain(t *testing.T) {
	advertising := func(path string) string {
		return `<link rel=alternate type=application/rss+xml href=` + path + `>` + testapp.Article("Home")
	}
	w := testapp.New(t, testsite.Pages{"/": advertising("/feed")})
	w.Publish(testapp.Posts(2, 1)...)
	w.Baseline(source.Choices{Kind: new(source.Feed)})
	w.Poll(testapp.Posts(3, 1)...)
	w.WantEvents("item created Post 3")
	w.WantRequests("/", 0)

	w.Site.Remove("/feed")
	w.Site.Set("/", advertising("/new.xml"))
	w.Site.Serve("/new.xml", testsite.Reply{Body: testapp.RSS(testapp.Posts(4, 1)...)})
	w.Crawl()
	w.Crawl()
	w.WantEvents("item created Post 4")
	w.WantStored("/new.xml")
}

func TestAPageWithNoFeedIsRefusedAsOne(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	run := w.Try(runs.CrawlRequest{Choices: source.Choices{Kind: new(source.Feed)}})
	if run.Status != source.Failed || !strings.Contains(run.Error, "advertises none") {
		t.Errorf("the run is %s: %s", run.Status, run.Error)
	}
}

func TestAnEntryIsRememberedFromWhenItWasLastListed(t *testing.T) {
	w := testapp.NewFeed(t, testapp.Posts(2, 1)...)
	first := func() int { return w.WantEvents("item created Post 2")[0].Revision }
	for n := range 4 {
		w.Clock.Advance(45 * testapp.Day)
		w.Poll(append(testapp.Posts(10+n, 10+n), testapp.Posts(1, 1)...)...)
		w.WantEvents(fmt.Sprint("item created Post ", 10+n))
	}
	w.Poll(testapp.Posts(12, 12)...) // it left six weeks ago, and Post 2 over ninety days ago
	w.WantEvents()
	w.Poll(testapp.Posts(2, 2)...)
	if revision := first(); revision < 2 {
		t.Errorf("a forgotten entry came back at revision %d, and so with an event id that was used", revision)
	}
}

func TestAnEntryThatItsFeedDeletesIsRemoved(t *testing.T) {
	atom := func(body string) testsite.Reply {
		return testsite.Reply{Body: `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:at="http://purl.org/atompub/tombstones/1.0"><title>T</title>` + body + `</feed>`}
	}
	w := testapp.New(t, nil)
	w.Site.Serve("/", atom(`<entry><id>tag:a</id><title>A</title></entry><entry><id>tag:b</id><title>B</title></entry>`))
	w.Baseline()
	w.Site.Serve("/", atom(`<at:deleted-entry ref="tag:a" when="2027-01-05T00:00:00Z"/>`))
	w.Crawl()
	w.Site.Serve("/", atom(` <at:deleted-entry ref="tag:a" when="2027-01-05T00:00:00Z"/>`))
	w.Crawl()
	w.WantEvents("item removed A")
}
