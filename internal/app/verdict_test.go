package app_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAnAlertOnEveryPageButTheHomePageIsOneEvent(t *testing.T) {
	paths := named(5)
	w := newWorld(t, town(paths...))
	w.baseline(always())
	for _, path := range paths {
		w.site.Set(path, strings.Replace(article(path), "<main>", `<main><div role="alert">`+roadworks+"</div>", 1))
	}
	w.crawl()
	if events := w.wantNews("site changed"); len(events) == 1 && (events[0].Data.Added != roadworks || events[0].Subject != w.start) {
		t.Errorf("got %+v", events[0])
	}
	w.crawl()
	w.wantEvents()
}

func TestOneSentenceInTheContentOfSixPagesIsEachOnesOwn(t *testing.T) {
	paths := named(6)
	w := newWorld(t, town(paths...))
	w.baseline(always())
	for _, path := range paths {
		w.site.Set(path, edited(path, roadworks))
	}
	w.crawl()
	w.wantEvents(each("changed", paths)...)
}

func TestAChangeThatAServerLagsBehindIsToldOnceItHolds(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.baseline(always())
	var fetches atomic.Int64
	w.site.Handle("/a", serving(func(path string) string {
		if fetches.Add(1) == 2 {
			return article(path)
		}
		return edited(path, roadworks)
	}))
	w.crawl()
	w.wantEvents()
	w.crawl()
	w.wantEvents("changed /a")
}

func TestLinksThatActOnAPageAreNotRequested(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/a?do=show": article("A"), "/": testsite.Page("Home", prose("Home")+
		`<a href="/a?do=edit">Edit</a> <a href="/a?do=revisions" rel="nofollow">Old</a> <a href="/a?do=show" rel="nofollow">Show</a>`)})
	w.crawl()
	w.full()
	w.wantStored("/", "/a?do=show")
	for _, path := range []string{"/a?do=edit", "/a?do=revisions"} {
		w.wantRequests(path, 0)
		w.wantPage(path, source.Excluded, source.Acts)
	}
}

func TestARuleOverrulesAVerdictAndShowsWhatItWouldHaveDone(t *testing.T) {
	page := func(entry string) string { return strings.Replace(article("/a", "/"), `>/</a>`, ">"+entry+"</a>", 1) }
	w := newWorld(t, testsite.Pages{"/a": page("Start")})
	w.start = w.site.URL("/a")
	w.baseline(source.Choices{Kind: new(source.SinglePage)})
	w.site.Set("/a", page("Welcome"))
	w.crawl()
	w.wantNews()
	diff, err := w.app.Pages.DiffAll(t.Context(), w.start, 0)
	if w.check(err); len(diff.Differences) != 1 || diff.Differences[0].Verdict != source.Peripheral {
		t.Fatalf("differences = %+v", diff.Differences)
	}
	rule, err := w.app.Sources.AddRule(t.Context(), name, sources.RuleRequest{Always: diff.Differences[0].ID})
	if w.check(err); len(rule.Effects) != 1 || rule.Effects[0].Added != "Welcome" {
		t.Errorf("effects = %+v", rule.Effects)
	}
	w.site.Set("/a", page("Front page"))
	w.crawl()
	w.wantNews("changed /a")
	_, err = w.app.Sources.RemoveRule(t.Context(), name, rule.ID, "")
	w.check(err)
	w.site.Set("/a", page("Start"))
	w.crawl()
	w.wantNews()
}

// blogOf is a site whose home page and twelve archives list its posts, the newest first, three at a time.
func blogOf(posts int) testsite.Pages {
	archives, pages := numbered("/topic/t%d", 12), testsite.Pages{}
	var cards strings.Builder
	for n := posts; n > 0; n-- {
		path := fmt.Sprintf("/post-%d", n)
		if pages[path] = article(path); n > posts-3 {
			fmt.Fprintf(&cards, `<article><h2><a href="%s">%s</a></h2>%s</article>`, path, headline(n), prose(path))
		}
	}
	for _, path := range append(archives, "/") {
		pages[path] = testsite.Page("Archive "+path, cards.String(), archives...)
	}
	return pages
}

func TestOneNewPostIsOneMessageThoughItChangesEveryArchive(t *testing.T) {
	w := newSubscribers(t, blogOf(3))
	w.baseline(always())
	w.subscribe("all", "sourcename = "+name, terms{}, "telegram:7")
	w.subscribe("archives", "pagetype = listing", terms{}, "telegram:8")
	for path, page := range blogOf(4) {
		w.site.Set(path, page)
	}
	w.crawl()
	w.wantNews(append(each("changed", numbered("/topic/t%d", 12)), "changed /", "created /post-4", "item created "+headline(4))...)
	for _, m := range w.told(2) {
		if m.Chat == 7 && !slices.Contains(m.Links, w.site.URL("/post-4")) {
			t.Errorf("the message is not the post's own: %+v", m)
		}
	}
}

func TestPeopleGetOneMessageForANewFooterAndOneForAPageThatHasGone(t *testing.T) {
	pages := town(named(4)...)
	w := newSubscribers(t, pages)
	w.baseline(always())
	w.subscribe("all", "sourcename = "+name, terms{}, "telegram:7")
	for path, page := range pages {
		w.site.Set(path, strings.Replace(page, "All rights reserved.", "Call 555 0100 234.", 1))
	}
	w.crawl()
	w.wantNews("changed /", "site changed")
	w.told(1)
	w.site.Remove("/aa")
	w.crawl()
	w.told(1)
}
