package app_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// wantFailing runs the source twice, and wants it to say why it sees nothing, with one event.
func (w *world) wantFailing(cause string, alsoEvents ...string) {
	w.t.Helper()
	for range 2 {
		if run := w.try(runs.CrawlRequest{}); run.Status != source.Failed || !strings.Contains(run.Error, cause) {
			w.t.Fatalf("the run is %s (%s), want it to fail with %q", run.Status, run.Error, cause)
		}
	}
	if s, err := w.app.Sources.Get(w.t.Context(), name); err != nil || !s.Failing || !strings.Contains(s.Failure, cause) {
		w.t.Errorf("failing is %t for %q: %v", s.Failing, s.Failure, err)
	}
	w.wantEvents(append(alsoEvents, "failing")...)
}

func asPage() source.Choices { return source.Choices{Kind: new(source.SinglePage)} }

func TestANamedPageIsReadWhateverItsNoIndexSays(t *testing.T) {
	w := newWorld(t, nil)
	publish := func(page string) {
		w.site.Serve("/", testsite.Reply{Body: withHead(page, metaRobots("noindex")), Header: http.Header{"X-Robots-Tag": {"noindex"}}})
	}
	publish(article("Terms"))
	w.baseline(asPage())
	w.crawl()
	publish(edited("Terms", "The fee is 40 euros."))
	w.crawl()
	w.wantEvents("changed /")
}

func TestANamedFeedIsReadWhateverRobotsTxtSays(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/robots.txt": "User-agent: *\nDisallow: /feeds/", "/feeds/a.xml": rss(posts(2, 1)...), "/feeds/b.xml": rss(posts(2, 1)...)})
	added, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: w.site.URL("/feeds/a.xml")})
	if w.check(err); added.Kind != source.Feed || added.Failure != "" {
		t.Errorf("it is added as a %s, with %q", added.Kind, added.Failure)
	}
	w.start = w.site.URL("/feeds/b.xml")
	w.baseline()
	w.site.Set("/feeds/b.xml", rss(posts(3, 1)...))
	if run := w.crawl(); run.ItemsNew != 1 {
		t.Errorf("got %+v", run.Counts)
	}
}

func TestWhatRobotsTxtBarsWhollyIsFailing(t *testing.T) {
	for kind, choices := range map[string]source.Choices{"site": {}, "page": asPage()} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, town("/a"))
			w.site.Set("/robots.txt", "User-agent: *\nDisallow: /")
			choices.Name = new(name)
			wanted := sources.NewSource{Address: w.start, Choices: choices, Forewarn: true}
			inspection, err := w.app.Sources.Inspect(t.Context(), wanted)
			if w.check(err); inspection.Problem == nil || !strings.Contains(inspection.Problem.Error(), "Disallow: /") {
				t.Errorf("the preview says %v", inspection.Problem)
			}
			added, err := w.app.Sources.Add(t.Context(), wanted)
			if w.check(err); !strings.Contains(added.Failure, "--robots-file") {
				t.Errorf("adding it says %q", added.Failure)
			}
			w.wantFailing("robots.txt forbids it")
			w.wantRequests("/", 0)
			w.site.Remove("/robots.txt")
			w.clock.Advance(2 * day)
			w.crawl()
			if got := w.describe(w.events()); !slices.Contains(got, "recovered") || !slices.Contains(got, "baseline /") {
				t.Errorf("got %q", got)
			}
		})
	}
}

const signInForm = `<!doctype html><title>Sign in</title><main><h1>Sign in</h1><form><input name="user"><input type="password" name="pw"></form></main>`

func TestAnExpiredSignInIsFailing(t *testing.T) {
	for how, expire := range map[string]func(*testsite.Site){
		"a redirect":    func(s *testsite.Site) { s.Redirect("/members", "/login", http.StatusFound) },
		"for good":      func(s *testsite.Site) { s.Redirect("/members", "/login", http.StatusMovedPermanently) },
		"a notice":      func(s *testsite.Site) { s.Redirect("/members", "/notice", http.StatusFound) },
		"in its place":  func(s *testsite.Site) { s.Set("/members", signInForm) },
		"a bare denial": func(s *testsite.Site) { s.Serve("/members", testsite.Reply{Status: http.StatusUnauthorized}) },
	} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t, testsite.Pages{"/members": article("Members"), "/login": signInForm, "/notice": article("Session ended")})
			w.start = w.site.URL("/members")
			w.baseline(source.Choices{Kind: new(source.SinglePage), Headers: []string{"Cookie: id=1"}})
			expire(w.site)
			w.wantFailing("--header")
			w.try(runs.CrawlRequest{})
			w.try(runs.CrawlRequest{})
			w.wantStored("/members")
			w.site.Set("/members", edited("Members", "The fee has risen."))
			w.crawl()
			w.wantEvents("recovered", "changed /members")
		})
	}
}

func TestASourceThatLeadsToASignInFromTheStartIsFailing(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/login": signInForm})
	w.site.Redirect("/", "/login", http.StatusFound)
	w.wantFailing("asks for a sign-in")
	w.wantStored()
}

func TestOtherWatchesThatSeeNothingAreFailing(t *testing.T) {
	t.Run("a site that says noindex", func(t *testing.T) {
		w := newWorld(t, testsite.Pages{"/": withHead(article("Home"), metaRobots("noindex"))})
		w.wantFailing("--noindex ignore")
	})
	t.Run("a page that has outgrown the limit", func(t *testing.T) {
		w := newWorld(t, town())
		w.baseline(source.Choices{Kind: new(source.SinglePage), MaxSize: new(2 * source.KB)})
		w.site.Set("/", edited("Home", strings.Repeat("long ", 1000)))
		w.wantFailing("--max-size", "removed / too_large")
	})
	t.Run("a page that is gone", func(t *testing.T) {
		w := newWorld(t, town())
		w.baseline(asPage())
		w.site.Remove("/")
		w.wantFailing("404", "missing /")
	})
	t.Run("a shell without a browser", func(t *testing.T) {
		w := newWorld(t, testsite.Pages{"/": `<!doctype html><title>App</title><div id="app"></div><script src="/app.js"></script>`})
		w.wantFailing("install Chromium", "baseline /")
		w.crawlWith(source.Choices{Render: new(source.RenderNever)})
		w.wantEvents("recovered")
	})
	t.Run("a site that keeps putting runs off", func(t *testing.T) {
		w := newWorld(t, town("/a"))
		w.baseline()
		w.site.Intercept(answer(http.StatusTooManyRequests, ""))
		for _, want := range [][]string{nil, nil, {"failing"}, nil} {
			w.clock.Advance(day)
			if run := w.try(runs.CrawlRequest{}); run.Status != source.Postponed {
				t.Fatalf("the run is %s: %s", run.Status, run.Error)
			}
			w.wantEvents(want...)
		}
	})
}

func TestAnOwnRobotsTxtIsObeyedHoweverItWasSaved(t *testing.T) {
	wide := []byte("\xff\xfe")
	for _, c := range []byte("User-agent: *\r\nDisallow: /private\r\n") {
		wide = append(wide, c, 0)
	}
	for how, text := range map[string]string{"UTF-16": string(wide), "no user agent": "Disallow: /private"} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t, town("/public", "/private"))
			w.baseline(source.Choices{RobotsTxt: &text})
			w.wantStored("/", "/public")
			_, err := w.app.Sources.Edit(t.Context(), service.Selection{All: true}, sources.Change{Choices: source.Choices{RobotsTxt: new("/private")}})
			if !problem.Is(err, problem.Invalid) {
				t.Errorf("a file without a rule gives %v", err)
			}
		})
	}
}

func TestFailingLastsUntilARunSucceeds(t *testing.T) {
	w := newWorld(t, town())
	w.baseline()
	w.site.Serve("/", testsite.Reply{Status: http.StatusInternalServerError})
	w.wantFailing("500")
	want := func(when string) {
		t.Helper()
		all, err := w.app.Sources.Standings(t.Context(), "")
		if w.check(err); all[0].Condition != sources.ConditionFailing || !strings.Contains(all[0].Cause.Error(), "500") {
			t.Errorf("%s it is %s, for %v", when, all[0].Condition, all[0].Cause)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	w.site.Handle("/", func(_ http.ResponseWriter, r *http.Request) {
		want("while it is tried again")
		stop()
		<-r.Context().Done()
	})
	_, err := w.app.Runs.Crawl(ctx, runs.CrawlRequest{})
	w.check(err)
	want("after that is stopped")
}

func TestCrawlTakesAFeedBesideOrInsideASite(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/docs/": article("Docs"), "/feed.xml": rss(posts(2, 1)...), "/docs/feed.xml": rss(posts(2, 1)...)})
	w.start = w.site.URL("/docs/")
	w.baseline()
	for _, path := range []string{"/feed.xml", "/docs/feed.xml"} {
		if run := w.run(runs.CrawlRequest{Refs: []string{w.site.URL(path)}}); run.Source == name || run.ItemsNew != 2 {
			t.Errorf("%s was read as %s: %+v", path, run.Source, run.Counts)
		}
	}
}

func TestALinkThatDiffersAtEveryVisitLeavesNothingBehind(t *testing.T) {
	w := newWorld(t, nil)
	w.site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/about" {
			http.NotFound(out, r)
			return
		}
		fmt.Fprint(out, article("About"))
	})
	var last source.Run
	for n := range 20 {
		w.site.Set("/", article("Home", fmt.Sprint("/about?cb=", 100+n)))
		last = w.crawlWith(always())
	}
	if known := len(w.pages()); last.Requests > 8 || known > 3 {
		t.Errorf("the last run made %d requests, and %d pages are known", last.Requests, known)
	}
}

func TestAnExpiredCookieIsFailingThoughMostOfTheSiteIsPublic(t *testing.T) {
	for how, lock := range map[string]func(*testsite.Site, string){
		"a redirect": func(s *testsite.Site, path string) {
			s.Set("/gate?next="+path, signInForm)
			s.Redirect(path, "/gate?next="+path, http.StatusFound)
		},
		"in its place": func(s *testsite.Site, path string) { s.Set(path, signInForm) },
	} {
		t.Run(how, func(t *testing.T) {
			members := numbered("/z%d", 3)
			w, choices := newWorld(t, town(append(numbered("/p%d", 6), members...)...)), always()
			choices.Headers = []string{"Cookie: id=1"}
			w.baseline(choices)
			for _, path := range members {
				lock(w.site, path)
			}
			w.wantFailing("--header")
			w.try(runs.CrawlRequest{})
			for _, path := range members {
				w.site.Set(path, edited(path, "The fee of "+path+" has risen."))
			}
			w.crawl()
			w.wantEvents(append(each("changed", members), "recovered")...)
		})
	}
}

func TestASiteIsFailingWhileMostOfItsPagesAre(t *testing.T) {
	broken := numbered("/z%02d", 10)
	site := town(append(numbered("/p%d", 4), broken...)...)
	w := newWorld(t, site)
	w.baseline(always())
	for _, path := range broken {
		w.site.Serve(path, testsite.Reply{Status: http.StatusForbidden})
	}
	w.wantFailing("10 of the site's 15 pages")
	w.try(runs.CrawlRequest{})
	for _, path := range broken {
		w.site.Set(path, site[path])
	}
	if run := w.crawl(); run.Unchanged != len(site) {
		t.Errorf("%d pages were read, so some had been paused", run.Unchanged)
	}
	w.wantEvents("recovered")

	for _, path := range broken {
		w.site.Serve(path, testsite.Reply{Status: http.StatusForbidden})
	}
	if run := w.run(runs.CrawlRequest{RunOptions: source.RunOptions{AcceptRemovals: true}}); run.Removed != len(broken) {
		t.Errorf("%d pages were removed on request", run.Removed)
	}
	w.crawl()
}

func TestACookieKeepsACrawlFromLinksThatAct(t *testing.T) {
	w := newWorld(t, testsite.Pages{
		"/":               strings.Replace(article("Home"), "</h1>", `</h1><a href="/posts/7/delete">x</a> <a href="/bye">Sign out</a>`, 1),
		"/posts/7/delete": article("Deleted"), "/bye": article("Goodbye"),
	})
	w.baseline(source.Choices{Headers: []string{"cookie: id=1"}})
	if w.wantStored("/"); w.pages()["/bye"].Reason != source.Acts {
		t.Errorf("the link that signs out is %+v", w.pages()["/bye"])
	}
}

func TestAnEmptySelectionIsWatchedUntilItFills(t *testing.T) {
	page := func(news, slots string) string {
		return strings.Replace(edited("Dates", news), "</h1>", `</h1><div id="slots">`+slots+"</div>", 1)
	}
	w, choices := newWorld(t, testsite.Pages{"/": page("We open on Monday.", "")}), asPage()
	choices.Select = []string{"#slots"}
	w.baseline(choices)
	w.site.Set("/", page("We open on Friday.", ""))
	if run := w.crawl(); run.Changed != 0 {
		t.Error("text outside the selection was told")
	}
	for _, slots := range []string{"<p>12 March at 10:00</p>", ""} {
		w.events()
		w.site.Set("/", page("We open on Friday.", slots))
		w.crawl()
		w.wantEvents("changed /")
	}
}

func TestAnAddressThatOnlyRefreshesToAnotherIsWatchedThere(t *testing.T) {
	for _, kind := range []source.Kind{source.SinglePage, source.Site} {
		t.Run(string(kind), func(t *testing.T) {
			w := newWorld(t, testsite.Pages{"/old/": `<meta http-equiv="refresh" content="0; url=/new/"><p>Redirecting…`, "/new/": article("Terms")})
			w.start = w.site.URL("/old/")
			w.baseline(source.Choices{Kind: &kind})
			w.site.Set("/new/", edited("Terms", "The fee is 40 euros."))
			w.crawl()
			w.wantEvents("changed /new/")
		})
	}
}

func TestAPageThatLeadsSomewhereNewHasChanged(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/v1": edited("Release", "It is 1.1."), "/v2": edited("Release", "It is 1.2.")})
	w.start = w.site.URL("/latest")
	w.site.Redirect("/latest", "/v1", http.StatusFound)
	w.baseline(asPage())
	for _, path := range []string{"/v2", "/v1"} {
		w.site.Redirect("/latest", path, http.StatusFound)
		if run := w.crawl(); run.Removed != 1 {
			t.Errorf("the step to %s removed %d pages", path, run.Removed)
		}
		if !slices.ContainsFunc(w.events(), func(e event.Event) bool { return e.Type == event.PageChanged && w.path(e.Subject) == path }) {
			t.Errorf("the step to %s was not told", path)
		}
		w.wantStored(path)
	}
}

func TestAPageThatIsWhollyIgnoredIsFailing(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": article("Terms")})
	w.baseline(asPage())
	w.try(runs.CrawlRequest{Choices: source.Choices{Ignore: []string{"body"}}})
	w.wantFailing("--ignore", "reindexed /")
}
