package evidence_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAnAlertOnEveryPageButTheHomePageIsOneEvent(t *testing.T) {
	paths := testapp.Named(5)
	w := testapp.New(t, testapp.Town(paths...))
	w.Baseline(testapp.Always())
	for _, path := range paths {
		w.Site.Set(path, strings.Replace(testapp.Article(path), "<main>", `<main><div role="alert">`+roadworks+"</div>", 1))
	}
	w.Crawl()
	if events := w.WantNews("site changed"); len(events) == 1 && (events[0].Data.Added != roadworks || events[0].Subject != w.Start) {
		t.Errorf("got %+v", events[0])
	}
	w.Crawl()
	w.WantEvents()
}

func TestOneSentenceInTheContentOfSixPagesIsEachOnesOwn(t *testing.T) {
	paths := testapp.Named(6)
	w := testapp.New(t, testapp.Town(paths...))
	w.Baseline(testapp.Always())
	for _, path := range paths {
		w.Site.Set(path, testapp.Edited(path, roadworks))
	}
	w.Crawl()
	w.WantEvents(testapp.Each("changed", paths)...)
}

func TestAChangeThatAServerLagsBehindIsToldOnceItHolds(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Baseline(testapp.Always())
	var fetches atomic.Int64
	w.Site.Handle("/a", testapp.Serving(func(path string) string {
		if fetches.Add(1) == 2 {
			return testapp.Article(path)
		}
		return testapp.Edited(path, roadworks)
	}))
	w.Crawl()
	w.WantEvents()
	w.Crawl()
	w.WantEvents("changed /a")
}

func TestLinksThatActOnAPageAreNotRequested(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/a?do=show": testapp.Article("A"), "/": testsite.Page("Home", testapp.Prose("Home")+
		`<a href="/a?do=edit">Edit</a> <a href="/a?do=revisions" rel="nofollow">Old</a> <a href="/a?do=show" rel="nofollow">Show</a>`)})
	w.Crawl()
	w.Full()
	w.WantStored("/", "/a?do=show")
	for _, path := range []string{"/a?do=edit", "/a?do=revisions"} {
		w.WantRequests(path, 0)
		w.WantPage(path, source.Excluded, source.Acts)
	}
}

func TestARuleOverrulesAVerdictAndShowsWhatItWouldHaveDone(t *testing.T) {
	page := func(entry string) string {
		return strings.Replace(testapp.Article("/a", "/"), `>/</a>`, ">"+entry+"</a>", 1)
	}
	w := testapp.New(t, testsite.Pages{"/a": page("Start")})
	w.Start = w.Site.URL("/a")
	w.Baseline(source.Choices{Kind: new(source.SinglePage)})
	w.Site.Set("/a", page("Welcome"))
	w.Crawl()
	w.WantNews()
	diff, err := w.App.Pages.DiffAll(t.Context(), w.Start, 0)
	if w.Check(err); len(diff.Differences) != 1 || diff.Differences[0].Verdict != source.Peripheral {
		t.Fatalf("differences = %+v", diff.Differences)
	}
	rule, err := w.App.Sources.AddRule(t.Context(), testapp.Name, sources.RuleRequest{Always: diff.Differences[0].ID})
	if w.Check(err); len(rule.Effects) != 1 || rule.Effects[0].Added != "Welcome" {
		t.Errorf("effects = %+v", rule.Effects)
	}
	w.Site.Set("/a", page("Front page"))
	w.Crawl()
	w.WantNews("changed /a")
	_, err = w.App.Sources.RemoveRule(t.Context(), testapp.Name, rule.ID, "")
	w.Check(err)
	w.Site.Set("/a", page("Start"))
	w.Crawl()
	w.WantNews()
}

// blogOf is a site whose home page and twelve archives list its posts, the newest first, three at a time.
func blogOf(posts int) testsite.Pages {
	archives, pages := testapp.Numbered("/topic/t%d", 12), testsite.Pages{}
	var cards strings.Builder
	for n := posts; n > 0; n-- {
		path := fmt.Sprintf("/post-%d", n)
		if pages[path] = testapp.Article(path); n > posts-3 {
			fmt.Fprintf(&cards, `<article><h2><a href="%s">%s</a></h2>%s</article>`, path, headline(n), testapp.Prose(path))
		}
	}
	for _, path := range append(archives, "/") {
		pages[path] = testsite.Page("Archive "+path, cards.String(), archives...)
	}
	return pages
}

func TestOneNewPostIsOneMessageThoughItChangesEveryArchive(t *testing.T) {
	w := testapp.NewSubscribers(t, blogOf(3))
	w.Baseline(testapp.Always())
	w.Subscribe("all", "sourcename = "+testapp.Name, subscriptions.Settings{}, "telegram:7")
	w.Subscribe("archives", "pagetype = listing", subscriptions.Settings{}, "telegram:8")
	for path, page := range blogOf(4) {
		w.Site.Set(path, page)
	}
	w.Crawl()
	w.WantNews(append(testapp.Each("changed", testapp.Numbered("/topic/t%d", 12)), "changed /", "created /post-4", "item created "+headline(4))...)
	for _, m := range w.WantMessages(2) {
		if m.Chat == 7 && !slices.Contains(m.Links, w.Site.URL("/post-4")) {
			t.Errorf("the message is not the post's own: %+v", m)
		}
	}
}

func TestPeopleGetOneMessageForANewFooterAndOneForAPageThatHasGone(t *testing.T) {
	pages := testapp.Town(testapp.Named(4)...)
	w := testapp.NewSubscribers(t, pages)
	w.Baseline(testapp.Always())
	w.Subscribe("all", "sourcename = "+testapp.Name, subscriptions.Settings{}, "telegram:7")
	for path, page := range pages {
		w.Site.Set(path, strings.Replace(page, "All rights reserved.", "Call 555 0100 234.", 1))
	}
	w.Crawl()
	w.WantNews("changed /", "site changed")
	w.WantMessages(1)
	w.Site.Remove("/aa")
	w.Crawl()
	w.WantMessages(1)
}
