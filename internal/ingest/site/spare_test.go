package site_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// settle makes runs until every page has the longest window, and has just been visited.
func settle(w *testapp.World, choices ...source.Choices) {
	w.T.Helper()
	w.Baseline(choices...)
	w.Clock.Advance(400 * testapp.Day)
	w.Crawl()
	w.Events()
	w.Site.Forget()
}

// night makes the next night's run, and returns the paths that it requested under a prefix.
func night(w *testapp.World, prefix string) (paths []string) {
	w.T.Helper()
	w.Site.Forget()
	w.Clock.Advance(testapp.Day)
	w.Crawl()
	for _, r := range w.Site.Requests() {
		if strings.HasPrefix(r.URI, prefix) && !slices.Contains(paths, r.URI) {
			paths = append(paths, r.URI)
		}
	}
	return paths
}

func TestASmallSiteIsCheckedWholeEveryNight(t *testing.T) {
	w := testapp.New(t, testapp.Town("/p/fees", "/p/bins", "/p/own", "/p/hidden"))
	w.SpareChecks = true
	w.Site.Set("/p/hidden", `<meta name="robots" content="noindex">`+testapp.Article("Hidden"))
	settle(w)
	w.Override("/p/own", source.Override{Revisit: new(30 * source.Day)})
	w.WantSame("pages checked", []string{"/p/fees", "/p/bins"}, night(w, "/p/"))

	w.Site.Forget()
	w.Clock.Advance(59 * time.Minute)
	w.Crawl()
	w.WantRequests("/p/fees", 0)

	w.Site.Set("/p/fees", testapp.Edited("/p/fees", "A permit now costs 48 pounds."))
	night(w, "")
	w.WantEvents("changed /p/fees")
	s, err := w.App.Sources.Get(t.Context(), testapp.Name)
	if w.Check(err); s.LongestDelay != source.Day {
		t.Errorf("the longest delay is given as %s", s.LongestDelay)
	}
}

func TestSpareChecksKeepToTheDaysAllowanceAndComeRoundToAll(t *testing.T) {
	paths := testapp.Numbered("/p/%d", 9)
	w := testapp.New(t, testapp.Town(paths...))
	w.SpareChecks = true
	settle(w, source.Choices{SpareChecks: new(3)})
	checked := night(w, "/p/")
	w.Clock.Advance(2 * time.Hour)
	w.WantCounts(w.Crawl(), source.Counts{Unchanged: 1, Fresh: 9})
	w.WantSame("pages checked in three nights", paths, slices.Concat(checked, night(w, "/p/"), night(w, "/p/")))
}

func TestSpareChecksPreferMatchedPagesAndTheDocumentsOfAChangedOne(t *testing.T) {
	paths := append(testapp.Numbered("/p/%d", 6), "/p/tenders", "/p/zz-rules.txt")
	w := testapp.NewSubscribers(t, testapp.Town(paths...))
	w.SpareChecks = true
	w.Site.Serve("/p/zz-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires before dusk."})
	w.Baseline(source.Choices{SpareChecks: new(1), Files: []string{"txt"}})
	w.Subscribe("roof", "slate", subscriptions.Settings{})
	w.Clock.Advance(400 * testapp.Day)
	w.Site.Set("/p/0", testapp.Edited("/p/0", "The roof is to be of tiles."))
	w.Site.Set("/p/tenders", testapp.Edited("/p/tenders", "The roof is to be of slate."))
	w.Crawl()
	w.Deliver()

	for range 2 {
		w.WantSame("pages checked", []string{"/p/tenders"}, night(w.World, "/p/"))
	}

	w.Site.Set("/", testapp.Edited("Home", "The rules have been revised.", paths...))
	w.Site.Serve("/p/zz-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires at all."})
	w.Events()
	night(w.World, "")
	w.WantEvents("changed /", "changed /p/zz-rules.txt")
}

func TestAPageThatLeavesTheSitemapIsCheckedFirst(t *testing.T) {
	paths := testapp.Numbered("/p/%02d", 14)
	w := testapp.New(t, testapp.Town(paths...))
	w.SpareChecks = true
	list := func(paths []string) {
		w.Site.Set("/sitemap.xml", "<urlset><url><loc>"+w.Site.URL(strings.Join(paths, "</loc></url><url><loc>"+w.Site.URL("")))+"</loc></url></urlset>")
	}
	list(paths)
	settle(w, source.Choices{SpareChecks: new(10)})
	w.Site.Remove("/p/13")
	list(paths[:13])
	night(w, "")
	w.WantEvents("missing /p/13")
}

func TestPagesThatChangeBringOthersForwardAndListingsDoNot(t *testing.T) {
	busy, quiet := testapp.Numbered("/busy/%d", 6), testapp.Numbered("/p/%d", 4)
	// A listing makes due only the page whose entry has changed.
	listing := func(path, news string) string {
		return "<title>" + path + "</title><main><h1>News</h1>" + strings.Repeat(`<article><h2><a href="/p/0">`+news+path+`</a></h2></article>`, 3) + "</main>"
	}
	for kind, c := range map[string]struct {
		page func(path, news string) string
		want []string
	}{"content": {func(path, news string) string { return testapp.Edited(path, news+path) }, quiet}, "listing": {listing, quiet[:1]}} {
		t.Run(kind, func(t *testing.T) {
			w := testapp.New(t, testapp.Town(slices.Concat(busy, quiet)...))
			show := func(news string) {
				for _, path := range busy {
					w.Site.Set(path, c.page(path, news))
				}
			}
			show("The fair opens on Monday at ")
			settle(w, source.Choices{RevisitMax: new(2 * source.Day)})
			w.Override("/busy/*", source.Override{Revisit: new(source.Duration(time.Hour))})
			show("The fair opens on Friday at ")
			w.WantSame("pages brought forward", c.want, night(w, "/p/"))
		})
	}
}

func TestAnEntryThatHasGoneIsDueAndOneThatHasShiftedIsNot(t *testing.T) {
	w := testapp.New(t, testapp.Town("/p/a", "/p/b", "/p/c", "/p/d", "/p/e", "/news/1", "/news/2"))
	list := func(path string, posts ...string) {
		page := "<title>" + path + "</title><main><h1>News</h1>"
		for _, post := range posts {
			page += `<article><h2><a href="/p/` + post + `">The council has decided on matter ` + post + `</a></h2></article>`
		}
		w.Site.Set(path, page+"</main>")
	}
	list("/news/1", "a", "b")
	list("/news/2", "c", "d", "e")
	settle(w)
	w.Override("/news/*", source.Override{Revisit: new(source.Duration(time.Hour))})
	list("/news/1", "b", "c")
	list("/news/2", "d", "e")
	w.Site.Remove("/p/a")
	w.Clock.Advance(testapp.Day)
	if run := w.Crawl(); run.Fresh != 4 {
		t.Errorf("the four that are still listed were not left alone: %+v", run.Counts)
	}
	w.WantEvents("missing /p/a", "changed /news/1", "changed /news/2")
}

func TestHintsMakeAPageDueAtOnce(t *testing.T) {
	const (
		posts = "/wp-json/wp/v2/posts?orderby=modified&order=desc&per_page=100&_fields=link,modified_gmt"
		wiki  = "/w/api.php?action=query&generator=recentchanges&grclimit=500&prop=info&inprop=url&format=json&formatversion=2"
	)
	// The site's clock is years behind, so only a difference from the last reading can show the news.
	for kind, c := range map[string]struct{ link, path, list, entry string }{
		"feed": {`<link rel="alternate" type="application/rss+xml" href="/feed.xml">`, "/feed.xml",
			`<rss version="2.0"><channel><title>News</title>%s</channel></rss>`, `<item><link>%s?rev=%[2]d&amp;do=diff</link><title>Edit %[2]d</title></item>`},
		"wordpress": {`<link rel="https://api.w.org/" href="/wp-json/">`, posts, `[%s{}]`, `{"link":%q,"modified_gmt":"2020-01-0%dT10:00:00"},`},
		"mediawiki": {`<link rel="EditURI" href="/w/api.php?action=rsd">`, wiki, `{"query":{"pages":[%s{}]}}`, `{"fullurl":%q,"lastrevid":%d,"touched":"2020-01-01T10:00:00Z"},`},
	} {
		t.Run(kind, func(t *testing.T) {
			w := testapp.New(t, testapp.Town("/p/a", "/p/b"))
			w.Site.Set("/", testapp.WithHead(testapp.Article("Home", "/p/a", "/p/b"), c.link))
			list := func(revisions map[string]int) {
				entries := ""
				for path, revision := range revisions {
					entries += fmt.Sprintf(c.entry, w.Site.URL(path), revision)
				}
				w.Site.Serve(c.path, testsite.Reply{Body: fmt.Sprintf(c.list, entries)})
			}
			list(map[string]int{"/p/a": 1, "/p/b": 1})
			settle(w)
			w.WantSame("pages checked on a quiet night", nil, night(w, "/p/"))
			w.WantRequests(c.path, 1)

			w.Site.Set("/p/a", testapp.Edited("/p/a", "The deadline is now in March."))
			w.Site.Set("/p/new", testapp.Article("New"))
			list(map[string]int{"/p/a": 2, "/p/b": 1, "/p/new": 1})
			night(w, "")
			w.WantEvents("changed /p/a", "created /p/new")
			w.WantSame("pages checked on the night after", nil, night(w, "/p/b"))
		})
	}
}

func TestHintsObeyRobotsAndAreDroppedIfUseless(t *testing.T) {
	paths := testapp.Numbered("/p/%d", 3)
	w := testapp.New(t, testapp.Town(paths...))
	w.Site.Set("/robots.txt", "User-agent: *\nDisallow: /wp-json/\n")
	w.Site.Set("/", testapp.WithHead(testapp.Article("Home", paths...), `<link rel="https://api.w.org/" href="/wp-json/"><link rel="alternate" type="application/rss+xml" href="/feed.xml">`))
	w.Site.Handle("/feed.xml", func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(out, `<rss version="2.0"><channel>`)
		for _, path := range paths {
			fmt.Fprintf(out, `<item><link>%s</link><description>Offer %d</description></item>`, w.Site.URL(path), w.Clock.Now().Unix())
		}
		fmt.Fprint(out, `</channel></rss>`)
	})
	settle(w)
	for range 5 {
		w.WantSame("barred requests", nil, night(w, "/wp-json"))
		w.WantRequests("/feed.xml", 1)
	}
	w.WantSame("requests for the dropped feed", nil, night(w, "/feed.xml"))
	w.Clock.Advance(30 * testapp.Day)
	w.WantSame("requests a month later", []string{"/feed.xml"}, night(w, "/feed.xml"))
}

func TestAServerThatHidesChangesBehind304IsFoundOutInDays(t *testing.T) {
	paths := testapp.Numbered("/p/%d", 5)
	w := testapp.New(t, nil)
	w.SpareChecks = true
	serve := func(path, page string) {
		w.Site.Serve(path, testsite.Reply{Header: http.Header{"Last-Modified": {"Mon, 01 Jun 2026 10:00:00 GMT"}}, Body: page})
	}
	for path, page := range testapp.Town(paths...) {
		serve(path, page)
	}
	w.Baseline()
	serve("/", testapp.Edited("Home", "The office has moved.", paths...))
	serve("/p/4", testapp.Edited("/p/4", "Applications are closed."))
	night(w, "")
	night(w, "")
	w.WantEvents("changed /", "changed /p/4")

	serve("/p/3", testapp.Edited("/p/3", "Applications are open."))
	night(w, "")
	w.WantEvents("changed /p/3")
}

func TestUnderALimitContentComesBeforeListings(t *testing.T) {
	posts, archives := testapp.Numbered("/a-post-with-a-long-address-%d", 4), testapp.Numbered("/t/%d", 3)
	listing := func(title string, posts []string) string {
		var cards strings.Builder
		for _, path := range posts {
			fmt.Fprintf(&cards, `<article><h2><a href="%s">The news of %[1]s</a></h2>%s</article>`, path, testapp.Prose(title+path))
		}
		return testsite.Page(title, cards.String())
	}
	w := testapp.New(t, testapp.Town(posts...))
	w.Site.Set("/", testapp.Article("Home", archives...))
	for _, path := range archives {
		w.Site.Set(path, listing(path, posts))
	}
	w.Baseline(source.Choices{MaxPages: new(6)})
	w.WantStored(append([]string{"/", "/t/0"}, posts...)...)

	w.Site.Set("/bin-collections", testapp.Article("Bins"))
	w.Site.Set("/sitemap.xml", `<urlset><url><loc>`+w.Site.URL("/bin-collections")+`</loc></url></urlset>`)
	w.Crawl()
	w.WantStored(append([]string{"/", "/bin-collections"}, posts...)...)
	w.WantEvents("created /bin-collections", "removed /t/0 page_limit")
	night(w, "")
	w.WantEvents()
}

func TestApachesCompressedETagsGet304(t *testing.T) {
	w := testapp.New(t, nil)
	w.Site.Handle("/", func(out http.ResponseWriter, r *http.Request) {
		if slices.Contains(strings.Split(r.Header.Get("If-None-Match"), ", "), `"2f1-5e0"`) {
			out.WriteHeader(http.StatusNotModified)
			return
		}
		out.Header().Set("ETag", `"2f1-5e0-gzip"`)
		fmt.Fprint(out, testapp.Article("Home"))
	})
	w.Baseline()
	night(w, "")
	if !slices.ContainsFunc(w.Site.Requests(), func(r testsite.Request) bool { return r.Status == http.StatusNotModified }) {
		t.Errorf("no request got 304: %v", w.Site.Requests())
	}
}
