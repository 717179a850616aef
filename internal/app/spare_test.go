package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// settle makes runs until every page has the longest window, and has just been visited.
func (w *world) settle(choices ...source.Choices) {
	w.t.Helper()
	w.baseline(choices...)
	w.clock.Advance(400 * day)
	w.crawl()
	w.events()
	w.site.Forget()
}

// night makes the next night's run, and returns the paths that it requested under a prefix.
func (w *world) night(prefix string) (paths []string) {
	w.t.Helper()
	w.site.Forget()
	w.clock.Advance(day)
	w.crawl()
	for _, r := range w.site.Requests() {
		if strings.HasPrefix(r.URI, prefix) && !slices.Contains(paths, r.URI) {
			paths = append(paths, r.URI)
		}
	}
	return paths
}

func TestASmallSiteIsCheckedWholeEveryNight(t *testing.T) {
	w := newWorld(t, town("/p/fees", "/p/bins", "/p/own", "/p/hidden"))
	w.spareChecks = true
	w.site.Set("/p/hidden", `<meta name="robots" content="noindex">`+article("Hidden"))
	w.settle()
	w.override("/p/own", source.Override{Revisit: new(30 * source.Day)})
	w.wantSame("pages checked", []string{"/p/fees", "/p/bins"}, w.night("/p/"))

	w.site.Forget()
	w.clock.Advance(59 * time.Minute)
	w.crawl()
	w.wantRequests("/p/fees", 0)

	w.site.Set("/p/fees", edited("/p/fees", "A permit now costs 48 pounds."))
	w.night("")
	w.wantEvents("changed /p/fees")
	s, err := w.app.Sources.Get(t.Context(), name)
	if w.check(err); s.LongestDelay != source.Day {
		t.Errorf("the longest delay is given as %s", s.LongestDelay)
	}
}

func TestSpareChecksKeepToTheDaysAllowanceAndComeRoundToAll(t *testing.T) {
	paths := numbered("/p/%d", 9)
	w := newWorld(t, town(paths...))
	w.spareChecks = true
	w.settle(source.Choices{SpareChecks: new(3)})
	checked := w.night("/p/")
	w.clock.Advance(2 * time.Hour)
	w.wantCounts(w.crawl(), source.Counts{Unchanged: 1, Fresh: 9})
	w.wantSame("pages checked in three nights", paths, slices.Concat(checked, w.night("/p/"), w.night("/p/")))
}

func TestSpareChecksPreferMatchedPagesAndTheDocumentsOfAChangedOne(t *testing.T) {
	paths := append(numbered("/p/%d", 6), "/p/tenders", "/p/zz-rules.txt")
	w := newSubscribers(t, town(paths...))
	w.spareChecks = true
	w.site.Serve("/p/zz-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires before dusk."})
	w.baseline(source.Choices{SpareChecks: new(1), Files: []string{"txt"}})
	w.subscribe("roof", "slate", subscriptions.SubscriptionSettings{})
	w.clock.Advance(400 * day)
	w.site.Set("/p/0", edited("/p/0", "The roof is to be of tiles."))
	w.site.Set("/p/tenders", edited("/p/tenders", "The roof is to be of slate."))
	w.crawl()
	w.deliver()

	for range 2 {
		w.wantSame("pages checked", []string{"/p/tenders"}, w.night("/p/"))
	}

	w.site.Set("/", edited("Home", "The rules have been revised.", paths...))
	w.site.Serve("/p/zz-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires at all."})
	w.events()
	w.night("")
	w.wantEvents("changed /", "changed /p/zz-rules.txt")
}

func TestAPageThatLeavesTheSitemapIsCheckedFirst(t *testing.T) {
	paths := numbered("/p/%02d", 14)
	w := newWorld(t, town(paths...))
	w.spareChecks = true
	list := func(paths []string) {
		w.site.Set("/sitemap.xml", "<urlset><url><loc>"+w.site.URL(strings.Join(paths, "</loc></url><url><loc>"+w.site.URL("")))+"</loc></url></urlset>")
	}
	list(paths)
	w.settle(source.Choices{SpareChecks: new(10)})
	w.site.Remove("/p/13")
	list(paths[:13])
	w.night("")
	w.wantEvents("missing /p/13")
}

func TestPagesThatChangeBringOthersForwardAndListingsDoNot(t *testing.T) {
	busy, quiet := numbered("/busy/%d", 6), numbered("/p/%d", 4)
	// A listing makes due only the page whose entry has changed.
	listing := func(path, news string) string {
		return "<title>" + path + "</title><main><h1>News</h1>" + strings.Repeat(`<article><h2><a href="/p/0">`+news+path+`</a></h2></article>`, 3) + "</main>"
	}
	for kind, c := range map[string]struct {
		page func(path, news string) string
		want []string
	}{"content": {func(path, news string) string { return edited(path, news+path) }, quiet}, "listing": {listing, quiet[:1]}} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, town(slices.Concat(busy, quiet)...))
			show := func(news string) {
				for _, path := range busy {
					w.site.Set(path, c.page(path, news))
				}
			}
			show("The fair opens on Monday at ")
			w.settle(source.Choices{RevisitMax: new(2 * source.Day)})
			w.override("/busy/*", source.Override{Revisit: new(source.Duration(time.Hour))})
			show("The fair opens on Friday at ")
			w.wantSame("pages brought forward", c.want, w.night("/p/"))
		})
	}
}

func TestAnEntryThatHasGoneIsDueAndOneThatHasShiftedIsNot(t *testing.T) {
	w := newWorld(t, town("/p/a", "/p/b", "/p/c", "/p/d", "/p/e", "/news/1", "/news/2"))
	list := func(path string, posts ...string) {
		page := "<title>" + path + "</title><main><h1>News</h1>"
		for _, post := range posts {
			page += `<article><h2><a href="/p/` + post + `">The council has decided on matter ` + post + `</a></h2></article>`
		}
		w.site.Set(path, page+"</main>")
	}
	list("/news/1", "a", "b")
	list("/news/2", "c", "d", "e")
	w.settle()
	w.override("/news/*", source.Override{Revisit: new(source.Duration(time.Hour))})
	list("/news/1", "b", "c")
	list("/news/2", "d", "e")
	w.site.Remove("/p/a")
	w.clock.Advance(day)
	if run := w.crawl(); run.Fresh != 4 {
		t.Errorf("the four that are still listed were not left alone: %+v", run.Counts)
	}
	w.wantEvents("missing /p/a", "changed /news/1", "changed /news/2")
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
			w := newWorld(t, town("/p/a", "/p/b"))
			w.site.Set("/", withHead(article("Home", "/p/a", "/p/b"), c.link))
			list := func(revisions map[string]int) {
				entries := ""
				for path, revision := range revisions {
					entries += fmt.Sprintf(c.entry, w.site.URL(path), revision)
				}
				w.site.Serve(c.path, testsite.Reply{Body: fmt.Sprintf(c.list, entries)})
			}
			list(map[string]int{"/p/a": 1, "/p/b": 1})
			w.settle()
			w.wantSame("pages checked on a quiet night", nil, w.night("/p/"))
			w.wantRequests(c.path, 1)

			w.site.Set("/p/a", edited("/p/a", "The deadline is now in March."))
			w.site.Set("/p/new", article("New"))
			list(map[string]int{"/p/a": 2, "/p/b": 1, "/p/new": 1})
			w.night("")
			w.wantEvents("changed /p/a", "created /p/new")
			w.wantSame("pages checked on the night after", nil, w.night("/p/b"))
		})
	}
}

func TestHintsObeyRobotsAndAreDroppedIfUseless(t *testing.T) {
	paths := numbered("/p/%d", 3)
	w := newWorld(t, town(paths...))
	w.site.Set("/robots.txt", "User-agent: *\nDisallow: /wp-json/\n")
	w.site.Set("/", withHead(article("Home", paths...), `<link rel="https://api.w.org/" href="/wp-json/"><link rel="alternate" type="application/rss+xml" href="/feed.xml">`))
	w.site.Handle("/feed.xml", func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(out, `<rss version="2.0"><channel>`)
		for _, path := range paths {
			fmt.Fprintf(out, `<item><link>%s</link><description>Offer %d</description></item>`, w.site.URL(path), w.clock.Now().Unix())
		}
		fmt.Fprint(out, `</channel></rss>`)
	})
	w.settle()
	for range 5 {
		w.wantSame("barred requests", nil, w.night("/wp-json"))
		w.wantRequests("/feed.xml", 1)
	}
	w.wantSame("requests for the dropped feed", nil, w.night("/feed.xml"))
	w.clock.Advance(30 * day)
	w.wantSame("requests a month later", []string{"/feed.xml"}, w.night("/feed.xml"))
}

func TestAServerThatHidesChangesBehind304IsFoundOutInDays(t *testing.T) {
	paths := numbered("/p/%d", 5)
	w := newWorld(t, nil)
	w.spareChecks = true
	serve := func(path, page string) {
		w.site.Serve(path, testsite.Reply{Header: http.Header{"Last-Modified": {"Mon, 01 Jun 2026 10:00:00 GMT"}}, Body: page})
	}
	for path, page := range town(paths...) {
		serve(path, page)
	}
	w.baseline()
	serve("/", edited("Home", "The office has moved.", paths...))
	serve("/p/4", edited("/p/4", "Applications are closed."))
	w.night("")
	w.night("")
	w.wantEvents("changed /", "changed /p/4")

	serve("/p/3", edited("/p/3", "Applications are open."))
	w.night("")
	w.wantEvents("changed /p/3")
}

func TestUnderALimitContentComesBeforeListings(t *testing.T) {
	posts, archives := numbered("/a-post-with-a-long-address-%d", 4), numbered("/t/%d", 3)
	listing := func(title string, posts []string) string {
		var cards strings.Builder
		for _, path := range posts {
			fmt.Fprintf(&cards, `<article><h2><a href="%s">The news of %[1]s</a></h2>%s</article>`, path, prose(title+path))
		}
		return testsite.Page(title, cards.String())
	}
	w := newWorld(t, town(posts...))
	w.site.Set("/", article("Home", archives...))
	for _, path := range archives {
		w.site.Set(path, listing(path, posts))
	}
	w.baseline(source.Choices{MaxPages: new(6)})
	w.wantStored(append([]string{"/", "/t/0"}, posts...)...)

	w.site.Set("/bin-collections", article("Bins"))
	w.site.Set("/sitemap.xml", `<urlset><url><loc>`+w.site.URL("/bin-collections")+`</loc></url></urlset>`)
	w.crawl()
	w.wantStored(append([]string{"/", "/bin-collections"}, posts...)...)
	w.wantEvents("created /bin-collections", "removed /t/0 page_limit")
	w.night("")
	w.wantEvents()
}

func TestApachesCompressedETagsGet304(t *testing.T) {
	w := newWorld(t, nil)
	w.site.Handle("/", func(out http.ResponseWriter, r *http.Request) {
		if slices.Contains(strings.Split(r.Header.Get("If-None-Match"), ", "), `"2f1-5e0"`) {
			out.WriteHeader(http.StatusNotModified)
			return
		}
		out.Header().Set("ETag", `"2f1-5e0-gzip"`)
		fmt.Fprint(out, article("Home"))
	})
	w.baseline()
	w.night("")
	if !slices.ContainsFunc(w.site.Requests(), func(r testsite.Request) bool { return r.Status == http.StatusNotModified }) {
		t.Errorf("no request got 304: %v", w.site.Requests())
	}
}
