package site_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

// discouraged is a site of twelve pages that has started to say noindex on all of them.
func discouraged(t *testing.T) (w *testapp.World, paths []string, publish func(noIndex bool)) {
	paths = testapp.Numbered("/p%02d", 11)
	site := testapp.Town(paths...)
	w = testapp.New(t, site)
	w.Baseline(testapp.Always())
	publish = func(noIndex bool) {
		for path, page := range site {
			if path == "/p03" {
				page = testapp.Edited(path, "The fee is now 45 euros.")
			}
			if noIndex {
				page = testapp.WithHead(page, testapp.MetaRobots("noindex"))
			}
			w.Site.Set(path, page)
		}
	}
	publish(true)
	return w, append(paths, "/"), publish
}

func TestAMassRemovalIsHeldAndItsPagesAreKeptOutMeanwhile(t *testing.T) {
	w, paths, publish := discouraged(t)
	w.WantFailing("--accept-removals", testapp.Each("reindexed", paths)...)
	w.WantSame("exported pages", nil, w.Exported())
	w.WantFound("council")
	publish(false)
	w.Crawl()
	w.WantEvents(append(testapp.Each("reindexed", slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return p == "/p03" })), "changed /p03", "recovered")...)
	w.WantSame("exported pages", paths, w.Exported())
}

func TestAHeldRemovalIsCarriedOutAndCanStillBeUndone(t *testing.T) {
	for how, requests := range map[string][]source.RunOptions{"by the third run": {{}, {}, {}}, "on request": {{}, {AcceptRemovals: true}}} {
		t.Run(how, func(t *testing.T) {
			w, paths, publish := discouraged(t)
			for i, options := range requests {
				if run := w.Try(runs.CrawlRequest{RunOptions: options}); (run.Removed == len(paths)) != (i == len(requests)-1) {
					t.Fatalf("run %d removed %d", i+1, run.Removed)
				}
			}
			w.Events()
			publish(false)
			w.Crawl()
			w.WantEvents(append(testapp.Each("returned", paths), "changed /p03", "recovered")...)
		})
	}
}

func TestPagesThatAllLeadAwayAreAMassRemovalFromTheFirstRun(t *testing.T) {
	paths := testapp.Numbered("/p%02d", 11)
	site := testapp.Town(paths...)
	divert := func(w *testapp.World) {
		for _, path := range paths {
			w.Site.Redirect(path, "/", http.StatusMovedPermanently)
		}
	}
	w := testapp.New(t, site)
	w.Baseline(testapp.Always())
	divert(w)
	w.WantFailing("--accept-removals")
	for path, page := range site {
		w.Site.Set(path, page)
	}
	w.Crawl()
	w.WantEvents("recovered")
	w.WantStored(append(paths, "/")...)

	divert(w)
	w.WantFailing("--accept-removals")
	if run := w.Try(runs.CrawlRequest{}); run.Removed != len(paths) {
		t.Errorf("the third run removed %d", run.Removed)
	}
}

func TestAPartialRunRemovesNoHeldPageThatItHasNotRead(t *testing.T) {
	w, paths, publish := discouraged(t)
	w.WantFailedRun()
	publish(false)
	w.Try(runs.CrawlRequest{RunOptions: source.RunOptions{Only: w.Patterns("/p01", "/p02", "/p04", "/p05")}})
	w.Crawl()
	if told := w.Describe(w.Events()); slices.ContainsFunc(told, func(e string) bool { return strings.HasPrefix(e, "removed") }) {
		t.Errorf("got %q", told)
	}
	w.WantSame("exported pages", paths, w.Exported())
}

func TestAnOutageLastsUntilItsPagesAreRead(t *testing.T) {
	paths := testapp.Numbered("/p%02d", 11)
	w := testapp.New(t, testapp.Town(paths...))
	w.Baseline(source.Choices{SpareChecks: new(0)})
	for _, path := range paths {
		w.Site.Redirect(path, "/", http.StatusFound)
	}
	w.Try(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
	w.WantFailing("all redirect")
}

func TestPagesReturnWithTheirHomePageThoughTheyAreNotDue(t *testing.T) {
	site := testapp.Town("/a", "/b")
	w := testapp.New(t, site)
	w.Baseline()
	for path, page := range site {
		w.Site.Set(path, testapp.WithHead(page, testapp.MetaRobots("noindex")))
	}
	w.Try(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
	w.Events()
	for path, page := range site {
		w.Site.Set(path, page)
	}
	w.Crawl()
	w.WantEvents("returned /", "returned /a", "returned /b", "recovered")
}

func TestAnEditUnderNoIndexIsToldWhenThePageReturns(t *testing.T) {
	w := testapp.NewSubscribers(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Subscribe("all", "*", subscriptions.Settings{}, "telegram:1")
	w.Site.Set("/a", testapp.WithHead(testapp.Edited("/a", "The office has moved."), testapp.MetaRobots("noindex")))
	w.Crawl()
	w.WantEvents("removed /a noindex")
	if versions, err := w.App.Pages.Versions(t.Context(), w.Site.URL("/a")); err != nil || len(versions) != 1 {
		t.Errorf("its history is %v: %v", versions, err)
	}
	w.Deliver()
	w.WantMessages(0)
	w.Site.Set("/a", testapp.Edited("/a", "The office has moved."))
	w.Crawl()
	w.WantEvents("returned /a", "changed /a")
	w.Deliver()
	if told := w.WantMessages(1); !strings.Contains(told[0].Text, "The office has moved.") {
		t.Errorf("a person is told %q", told[0].Text)
	}

	w.CrawlWith(source.Choices{NoIndex: new("ignore")})
	w.Site.Set("/b", testapp.WithHead(testapp.Edited("/b", "It opens at nine."), testapp.MetaRobots("noindex")))
	w.Crawl()
	w.WantEvents("changed /b")
	edited, err := w.App.Sources.Edit(t.Context(), service.Selection{All: true}, sources.Change{Choices: source.Choices{NoIndex: new("obey")}})
	if w.Check(err); edited[0].Drops != 1 {
		t.Errorf("the edit says that %d pages leave", edited[0].Drops)
	}
	w.Crawl()
	w.WantEvents("removed /b noindex")
}

func TestAnEditSaysWhatItDropsAndPuttingItBackRestoresThat(t *testing.T) {
	for setting, choices := range map[string]source.Choices{
		"kind": testapp.AsPage(), "robots_txt": {RobotsTxt: new("Disallow: /docs")}, "max_size": {MaxSize: new(2 * source.KB)},
	} {
		t.Run(setting, func(t *testing.T) {
			paths, padding := []string{"/docs/a", "/docs/b"}, "<!--"+strings.Repeat("x", 3000)+"-->"
			w := testapp.New(t, testapp.Town(paths...))
			for _, path := range paths {
				w.Site.Set(path, testapp.Article(path)+padding)
			}
			w.Baseline()
			w.Site.Set("/docs/a", testapp.Edited("/docs/a", "A first edit.")+padding)
			w.Full()
			edit := func(change sources.Change) int {
				edited, err := w.App.Sources.Edit(t.Context(), service.Selection{All: true}, change)
				w.Check(err)
				return edited[0].Drops
			}
			if n := edit(sources.Change{Choices: choices, DryRun: true}); n != 2 || w.Crawl().Removed != 0 {
				t.Errorf("a dry run says %d, or was saved", n)
			}
			if n := edit(sources.Change{Choices: choices}); n != 2 || w.Crawl().Removed != 2 {
				t.Errorf("the edit says %d, or the run removes others", n)
			}
			w.Events()
			edit(sources.Change{Unset: []string{setting}})
			w.Crawl()
			w.WantEvents(testapp.Each("returned", paths)...)
			if diff, err := w.App.Pages.Diff(t.Context(), w.Site.URL("/docs/a"), 0); err != nil || diff.Added != "A first edit." {
				t.Errorf("its last change is %+v: %v", diff, err)
			}
		})
	}
}

func TestHistoryEndsWithTheEventsOrWhenAPageIsForgotten(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b", "/c"))
	w.Baseline(source.Choices{})
	w.CrawlWith(source.Choices{Exclude: w.Patterns("/a", "/b")})
	kept := func(path string) bool {
		_, err := w.App.Pages.Content(t.Context(), w.Site.URL(path), pages.ContentOptions{})
		return err == nil
	}
	for _, path := range []string{"/b", "/c"} {
		_, err := w.App.Pages.Forget(t.Context(), w.Site.URL(path))
		w.Check(err)
	}
	if !kept("/a") || kept("/b") || kept("/c") {
		t.Errorf("kept are /a %t, /b %t, /c %t", kept("/a"), kept("/b"), kept("/c"))
	}
	w.Seen = 0
	for _, e := range w.Events() {
		if forgotten := strings.HasSuffix(e.Subject, "/b") || strings.HasSuffix(e.Subject, "/c"); forgotten && e.Data.Text != "" {
			t.Errorf("%s of %s still has its text", e.Type, e.Subject)
		}
	}
	w.Clock.Advance(91 * testapp.Day)
	if w.Crawl(); kept("/a") {
		t.Error("a page that left 91 days ago still has its history")
	}
}
