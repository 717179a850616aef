package app_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// discouraged is a site of twelve pages that has started to say noindex on all of them.
func discouraged(t *testing.T) (w *world, paths []string, publish func(noIndex bool)) {
	paths = numbered("/p%02d", 11)
	site := town(paths...)
	w = newWorld(t, site)
	w.baseline(always())
	publish = func(noIndex bool) {
		for path, page := range site {
			if path == "/p03" {
				page = edited(path, "The fee is now 45 euros.")
			}
			if noIndex {
				page = withHead(page, metaRobots("noindex"))
			}
			w.site.Set(path, page)
		}
	}
	publish(true)
	return w, append(paths, "/"), publish
}

func (w *world) exported() (paths []string) {
	lines, _ := w.export(transfer.ExportRequest{}, "")
	for _, r := range w.records(lines) {
		if r.Kind != event.KindSite {
			paths = append(paths, w.path(r.URL))
		}
	}
	return paths
}

func TestAMassRemovalIsHeldAndItsPagesAreKeptOutMeanwhile(t *testing.T) {
	w, paths, publish := discouraged(t)
	w.wantFailing("--accept-removals", each("reindexed", paths)...)
	w.wantSame("exported pages", nil, w.exported())
	w.wantFound("council")
	publish(false)
	w.crawl()
	w.wantEvents(append(each("reindexed", slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return p == "/p03" })), "changed /p03", "recovered")...)
	w.wantSame("exported pages", paths, w.exported())
}

func TestAHeldRemovalIsCarriedOutAndCanStillBeUndone(t *testing.T) {
	for how, requests := range map[string][]source.RunOptions{"by the third run": {{}, {}, {}}, "on request": {{}, {AcceptRemovals: true}}} {
		t.Run(how, func(t *testing.T) {
			w, paths, publish := discouraged(t)
			for i, options := range requests {
				if run := w.try(runs.CrawlRequest{RunOptions: options}); (run.Removed == len(paths)) != (i == len(requests)-1) {
					t.Fatalf("run %d removed %d", i+1, run.Removed)
				}
			}
			w.events()
			publish(false)
			w.crawl()
			w.wantEvents(append(each("returned", paths), "changed /p03", "recovered")...)
		})
	}
}

func TestPagesReturnWithTheirHomePageThoughTheyAreNotDue(t *testing.T) {
	site := town("/a", "/b")
	w := newWorld(t, site)
	w.baseline()
	for path, page := range site {
		w.site.Set(path, withHead(page, metaRobots("noindex")))
	}
	w.try(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
	w.events()
	for path, page := range site {
		w.site.Set(path, page)
	}
	w.crawl()
	w.wantEvents("returned /", "returned /a", "returned /b", "recovered")
}

func TestAnEditUnderNoIndexIsToldWhenThePageReturns(t *testing.T) {
	w := newSubscribers(t, town("/a", "/b"))
	w.baseline(always())
	w.subscribe("all", "*", terms{}, "telegram:1")
	w.site.Set("/a", withHead(edited("/a", "The office has moved."), metaRobots("noindex")))
	w.crawl()
	w.wantEvents("removed /a noindex")
	if versions, err := w.app.Pages.Versions(t.Context(), w.site.URL("/a")); err != nil || len(versions) != 1 {
		t.Errorf("its history is %v: %v", versions, err)
	}
	w.deliver()
	w.told(0)
	w.site.Set("/a", edited("/a", "The office has moved."))
	w.crawl()
	w.wantEvents("returned /a", "changed /a")
	w.deliver()
	if told := w.told(1); !strings.Contains(told[0].Text, "The office has moved.") {
		t.Errorf("a person is told %q", told[0].Text)
	}

	w.crawlWith(source.Choices{NoIndex: new("ignore")})
	w.site.Set("/b", withHead(edited("/b", "It opens at nine."), metaRobots("noindex")))
	w.crawl()
	w.wantEvents("changed /b")
	w.crawlWith(source.Choices{NoIndex: new("obey")})
	w.wantEvents("removed /b noindex")
}

func TestAnEditSaysWhatItDropsAndPuttingItBackRestoresThat(t *testing.T) {
	for setting, choices := range map[string]source.Choices{
		"kind": asPage(), "robots_txt": {RobotsTxt: new("Disallow: /docs")}, "max_size": {MaxSize: new(2 * source.KB)},
	} {
		t.Run(setting, func(t *testing.T) {
			paths, padding := []string{"/docs/a", "/docs/b"}, "<!--"+strings.Repeat("x", 3000)+"-->"
			w := newWorld(t, town(paths...))
			for _, path := range paths {
				w.site.Set(path, article(path)+padding)
			}
			w.baseline()
			w.site.Set("/docs/a", edited("/docs/a", "A first edit.")+padding)
			w.full()
			edit := func(change sources.Change) int {
				edited, err := w.app.Sources.Edit(t.Context(), service.Selection{All: true}, change)
				w.check(err)
				return edited[0].Drops
			}
			if n := edit(sources.Change{Choices: choices, DryRun: true}); n != 2 || w.crawl().Removed != 0 {
				t.Errorf("a dry run says %d, or was saved", n)
			}
			if n := edit(sources.Change{Choices: choices}); n != 2 || w.crawl().Removed != 2 {
				t.Errorf("the edit says %d, or the run removes others", n)
			}
			w.events()
			edit(sources.Change{Unset: []string{setting}})
			w.crawl()
			w.wantEvents(each("returned", paths)...)
			if diff, err := w.app.Pages.Diff(t.Context(), w.site.URL("/docs/a"), 0); err != nil || diff.Added != "A first edit." {
				t.Errorf("its last change is %+v: %v", diff, err)
			}
		})
	}
}

func TestHistoryEndsWithTheEventsOrWhenAPageIsForgotten(t *testing.T) {
	w := newWorld(t, town("/a", "/b", "/c"))
	w.baseline(source.Choices{})
	w.crawlWith(source.Choices{Exclude: w.patterns("/a", "/b")})
	kept := func(path string) bool {
		_, err := w.app.Pages.Content(t.Context(), w.site.URL(path), pages.ContentOptions{})
		return err == nil
	}
	for _, path := range []string{"/b", "/c"} {
		_, err := w.app.Pages.Forget(t.Context(), w.site.URL(path))
		w.check(err)
	}
	if !kept("/a") || kept("/b") || kept("/c") {
		t.Errorf("kept are /a %t, /b %t, /c %t", kept("/a"), kept("/b"), kept("/c"))
	}
	w.seen = 0
	for _, e := range w.events() {
		if forgotten := strings.HasSuffix(e.Subject, "/b") || strings.HasSuffix(e.Subject, "/c"); forgotten && e.Data.Text != "" {
			t.Errorf("%s of %s still has its text", e.Type, e.Subject)
		}
	}
	w.clock.Advance(91 * day)
	if w.crawl(); kept("/a") {
		t.Error("a page that left 91 days ago still has its history")
	}
}

func TestAProgramFedByWebhookEndsWithThePagesOfAnExport(t *testing.T) {
	site := town("/old", "/first", "/twin")
	site["/twin"] = site["/first"]
	w := newSubscribers(t, site)
	w.baseline(always())
	hook, mirror := newHook(t), map[string]bool{}
	hook.answerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
		if e.Type == event.PageRemoved || e.Type == event.PageMissing {
			delete(mirror, w.path(e.Subject))
		} else {
			mirror[w.path(e.Subject)] = true
		}
		return http.StatusOK
	})
	w.subscribe("program", "*", terms{Backfill: new(true)}, hook.url)
	w.subscribe("person", "type = page.created", terms{}, "telegram:1")
	w.site.Set("/new", article("/old"))
	w.site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.site.Remove("/twin")
	w.crawl()
	w.deliver()
	w.told(0)
	w.wantSame("mirrored pages", w.exported(), slices.Collect(maps.Keys(mirror)))
	w.wantSame("exported pages", []string{"/", "/new", "/first"}, w.exported())
}

func TestTheEntriesOfASiteThatBecomesAFeedAreNoNews(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": withHead(article("Home"), `<link rel="alternate" type="application/rss+xml" href="/feed.xml">`)})
	w.site.Serve("/feed.xml", testsite.Reply{
		Header: http.Header{"Content-Type": {"application/rss+xml"}},
		Body:   `<rss version="2.0"><channel><title>News</title><item><guid>1</guid><title>An old story</title></item></channel></rss>`,
	})
	w.baseline()
	if run := w.crawlWith(source.Choices{Kind: new(source.Feed)}); run.ItemsNew != 1 {
		t.Fatalf("%d entries were read", run.ItemsNew)
	}
	for _, e := range w.events() {
		if e.Type == event.ItemCreated && !e.Baseline {
			t.Errorf("%s is told as new", e.Subject)
		}
	}
}
