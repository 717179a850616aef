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
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestANamedPageIsReadWhateverItsNoIndexSays(t *testing.T) {
	w := testapp.New(t, nil)
	publish := func(page string) {
		w.Site.Serve("/", testsite.Reply{Body: testapp.WithHead(page, testapp.MetaRobots("noindex")), Header: http.Header{"X-Robots-Tag": {"noindex"}}})
	}
	publish(testapp.Article("Terms"))
	w.Baseline(testapp.AsPage())
	w.Crawl()
	publish(testapp.Edited("Terms", "The fee is 40 euros."))
	w.Crawl()
	w.WantEvents("changed /")
}

func TestANamedFeedIsReadWhateverRobotsTxtSays(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/robots.txt": "User-agent: *\nDisallow: /feeds/", "/feeds/a.xml": testapp.RSS(testapp.Posts(2, 1)...), "/feeds/b.xml": testapp.RSS(testapp.Posts(2, 1)...)})
	added, err := w.App.Sources.Add(t.Context(), sources.NewSource{Address: w.Site.URL("/feeds/a.xml")})
	if w.Check(err); added.Kind != source.Feed || added.Failure != "" {
		t.Errorf("it is added as a %s, with %q", added.Kind, added.Failure)
	}
	w.Start = w.Site.URL("/feeds/b.xml")
	w.Baseline()
	w.Site.Set("/feeds/b.xml", testapp.RSS(testapp.Posts(3, 1)...))
	if run := w.Crawl(); run.ItemsNew != 1 {
		t.Errorf("got %+v", run.Counts)
	}
}

func TestWhatRobotsTxtBarsWhollyIsFailing(t *testing.T) {
	for kind, choices := range map[string]source.Choices{"site": {}, "page": testapp.AsPage()} {
		t.Run(kind, func(t *testing.T) {
			w := testapp.New(t, testapp.Town("/a"))
			w.Site.Set("/robots.txt", "User-agent: *\nDisallow: /")
			choices.Name = new(testapp.Name)
			wanted := sources.NewSource{Address: w.Start, Choices: choices, CheckRobots: true}
			inspection, err := w.App.Sources.Inspect(t.Context(), wanted)
			if w.Check(err); inspection.Problem == nil || !strings.Contains(inspection.Problem.Error(), "Disallow: /") {
				t.Errorf("the preview says %v", inspection.Problem)
			}
			added, err := w.App.Sources.Add(t.Context(), wanted)
			if w.Check(err); !strings.Contains(added.Failure, "--robots-file") {
				t.Errorf("adding it says %q", added.Failure)
			}
			w.WantFailing("robots.txt forbids it")
			w.WantRequests("/", 0)
			w.Site.Remove("/robots.txt")
			w.Clock.Advance(2 * testapp.Day)
			w.Crawl()
			if got := w.Describe(w.Events()); !slices.Contains(got, "recovered") || !slices.Contains(got, "baseline /") {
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
			w := testapp.New(t, testsite.Pages{"/members": testapp.Article("Members"), "/login": signInForm, "/notice": testapp.Article("Session ended")})
			w.Start = w.Site.URL("/members")
			w.Baseline(source.Choices{Kind: new(source.SinglePage), Headers: []string{"Cookie: id=1"}})
			expire(w.Site)
			w.WantFailing("--header")
			w.Try(runs.CrawlRequest{})
			w.Try(runs.CrawlRequest{})
			w.WantStored("/members")
			w.Site.Set("/members", testapp.Edited("Members", "The fee has risen."))
			w.Crawl()
			w.WantEvents("recovered", "changed /members")
		})
	}
}

func TestASourceThatLeadsToASignInFromTheStartIsFailing(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/login": signInForm})
	w.Site.Redirect("/", "/login", http.StatusFound)
	w.WantFailing("asks for a sign-in")
	w.WantStored()
}

func TestOtherWatchesThatSeeNothingAreFailing(t *testing.T) {
	t.Run("a site that says noindex", func(t *testing.T) {
		w := testapp.New(t, testsite.Pages{"/": testapp.WithHead(testapp.Article("Home"), testapp.MetaRobots("noindex"))})
		w.WantFailing("--noindex ignore")
	})
	t.Run("a page that has outgrown the limit", func(t *testing.T) {
		w := testapp.New(t, testapp.Town())
		w.Baseline(source.Choices{Kind: new(source.SinglePage), MaxSize: new(2 * source.KB)})
		w.Site.Set("/", testapp.Edited("Home", strings.Repeat("long ", 1000)))
		w.WantFailing("--max-size", "removed / too_large")
	})
	t.Run("a page that is gone", func(t *testing.T) {
		w := testapp.New(t, testapp.Town())
		w.Baseline(testapp.AsPage())
		w.Site.Remove("/")
		w.WantFailing("404", "missing /")
	})
	t.Run("a shell without a browser", func(t *testing.T) {
		w := testapp.New(t, testsite.Pages{"/": `<!doctype html><title>App</title><div id="app"></div><script src="/app.js"></script>`})
		w.WantFailing("install Chromium", "baseline /")
		w.CrawlWith(source.Choices{Render: new(source.RenderNever)})
		w.WantEvents("recovered")
	})
	t.Run("a site that keeps putting runs off", func(t *testing.T) {
		w := testapp.New(t, testapp.Town("/a"))
		w.Baseline()
		w.Site.Intercept(testapp.Answer(http.StatusTooManyRequests, ""))
		for _, want := range [][]string{nil, nil, {"failing"}, nil} {
			w.Clock.Advance(testapp.Day)
			if run := w.Try(runs.CrawlRequest{}); run.Status != source.Postponed {
				t.Fatalf("the run is %s: %s", run.Status, run.Error)
			}
			w.WantEvents(want...)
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
			w := testapp.New(t, testapp.Town("/public", "/private"))
			w.Baseline(source.Choices{RobotsTxt: &text})
			w.WantStored("/", "/public")
			for _, useless := range []string{"/private", "Disallow: /public\nDisallow: private", "Disallow: " + w.Site.URL("/private")} {
				_, err := w.App.Sources.Edit(t.Context(), service.Selection{All: true}, sources.Change{Choices: source.Choices{RobotsTxt: &useless}})
				if !problem.Is(err, problem.Invalid) {
					t.Errorf("%q gives %v", useless, err)
				}
			}
		})
	}
}

func TestFailingLastsUntilARunSucceeds(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	w.Baseline()
	w.Site.Serve("/", testsite.Reply{Status: http.StatusInternalServerError})
	w.WantFailing("500")
	want := func(when string) {
		t.Helper()
		all, err := w.App.Sources.Summaries(t.Context(), "")
		if w.Check(err); all[0].Condition != sources.ConditionFailing || !strings.Contains(all[0].Cause.Error(), "500") {
			t.Errorf("%s it is %s, for %v", when, all[0].Condition, all[0].Cause)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	w.Site.Handle("/", func(_ http.ResponseWriter, r *http.Request) {
		want("while it is tried again")
		stop()
		<-r.Context().Done()
	})
	_, err := w.App.Runs.Crawl(ctx, runs.CrawlRequest{})
	w.Check(err)
	want("after that is stopped")
}

func TestCrawlTakesAFeedBesideOrInsideASite(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/docs/": testapp.Article("Docs"), "/feed.xml": testapp.RSS(testapp.Posts(2, 1)...), "/docs/feed.xml": testapp.RSS(testapp.Posts(2, 1)...)})
	w.Start = w.Site.URL("/docs/")
	w.Baseline()
	for _, path := range []string{"/feed.xml", "/docs/feed.xml"} {
		if run := w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL(path)}}); run.Source == testapp.Name || run.ItemsNew != 2 {
			t.Errorf("%s was read as %s: %+v", path, run.Source, run.Counts)
		}
	}
}

func TestALinkThatDiffersAtEveryVisitLeavesNothingBehind(t *testing.T) {
	w := testapp.New(t, nil)
	w.Site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/about" {
			http.NotFound(out, r)
			return
		}
		fmt.Fprint(out, testapp.Article("About"))
	})
	var last source.Run
	for n := range 20 {
		w.Site.Set("/", testapp.Article("Home", fmt.Sprint("/about?cb=", 100+n)))
		last = w.CrawlWith(testapp.Always())
	}
	if known := len(w.Pages()); last.Requests > 8 || known > 3 {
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
			members := testapp.Numbered("/z%d", 3)
			w, choices := testapp.New(t, testapp.Town(append(testapp.Numbered("/p%d", 6), members...)...)), testapp.Always()
			choices.Headers = []string{"Cookie: id=1"}
			w.Baseline(choices)
			for _, path := range members {
				lock(w.Site, path)
			}
			w.WantFailing("--header")
			w.Try(runs.CrawlRequest{})
			for _, path := range members {
				w.Site.Set(path, testapp.Edited(path, "The fee of "+path+" has risen."))
			}
			w.Crawl()
			w.WantEvents(append(testapp.Each("changed", members), "recovered")...)
		})
	}
}

func TestASiteIsFailingWhileMostOfItsPagesAre(t *testing.T) {
	broken := testapp.Numbered("/z%02d", 10)
	site := testapp.Town(append(testapp.Numbered("/p%d", 4), broken...)...)
	w := testapp.New(t, site)
	w.Baseline(testapp.Always())
	for _, path := range broken {
		w.Site.Serve(path, testsite.Reply{Status: http.StatusForbidden})
	}
	w.WantFailing("10 of the site's 15 pages")
	w.Try(runs.CrawlRequest{})
	for _, path := range broken {
		w.Site.Set(path, site[path])
	}
	if run := w.Crawl(); run.Unchanged != len(site) {
		t.Errorf("%d pages were read, so some had been paused", run.Unchanged)
	}
	w.WantEvents("recovered")

	for _, path := range broken {
		w.Site.Serve(path, testsite.Reply{Status: http.StatusForbidden})
	}
	if run := w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{AcceptRemovals: true}}); run.Removed != len(broken) {
		t.Errorf("%d pages were removed on request", run.Removed)
	}
	w.Crawl()
}

func TestRemovalsAreAcceptedWhenOnlyTheHomePageIsLeft(t *testing.T) {
	for _, status := range []int{http.StatusGone, http.StatusForbidden, http.StatusFound} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			paths := testapp.Numbered("/p%d", 10)
			w := testapp.New(t, testapp.Town(paths...))
			w.Baseline(testapp.Always())
			for _, path := range paths {
				w.Site.Redirect(path, "/", status) // only a 302 is followed
			}
			w.WantFailedRun()
			w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{AcceptRemovals: true}})
			w.WantSame("exported pages", []string{"/"}, w.Exported())
		})
	}
}

func TestEventsHaveTheNameThatTheirSourceGotDuringTheRun(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Baseline(testapp.Always())
	w.Site.Handle("/a", func(rw http.ResponseWriter, r *http.Request) {
		if _, err := w.App.Sources.Edit(r.Context(), service.Selection{All: true}, sources.Change{Choices: source.Choices{Name: new("city")}}); err != nil {
			t.Error(err)
		}
		_, _ = rw.Write([]byte(testapp.Edited("/a", "The fee has risen.")))
	})
	w.Crawl()
	if events := w.WantEvents("reindexed", "reindexed", "changed /a"); len(events) == 3 && events[2].SourceName != "city" {
		t.Errorf("the change is one of %q", events[2].SourceName)
	}
}

func TestACookieKeepsACrawlFromLinksThatAct(t *testing.T) {
	w := testapp.New(t, testsite.Pages{
		"/":               strings.Replace(testapp.Article("Home"), "</h1>", `</h1><a href="/posts/7/delete">x</a> <a href="/bye">Sign out</a>`, 1),
		"/posts/7/delete": testapp.Article("Deleted"), "/bye": testapp.Article("Goodbye"),
	})
	w.Baseline(source.Choices{Headers: []string{"cookie: id=1"}})
	if w.WantStored("/"); w.Pages()["/bye"].Reason != source.Acts {
		t.Errorf("the link that signs out is %+v", w.Pages()["/bye"])
	}
}

func TestAnEmptySelectionIsWatchedUntilItFills(t *testing.T) {
	page := func(news, slots string) string {
		return strings.Replace(testapp.Edited("Dates", news), "</h1>", `</h1><div id="slots">`+slots+"</div>", 1)
	}
	w, choices := testapp.New(t, testsite.Pages{"/": page("We open on Monday.", "")}), testapp.AsPage()
	choices.Select = []string{"#slots"}
	w.Baseline(choices)
	w.Site.Set("/", page("We open on Friday.", ""))
	if run := w.Crawl(); run.Changed != 0 {
		t.Error("text outside the selection was told")
	}
	for _, slots := range []string{"<p>12 March at 10:00</p>", ""} {
		w.Events()
		w.Site.Set("/", page("We open on Friday.", slots))
		w.Crawl()
		w.WantEvents("changed /")
	}
}

func TestAnAddressThatOnlyRefreshesToAnotherIsWatchedThere(t *testing.T) {
	for _, kind := range []source.Kind{source.SinglePage, source.Site} {
		t.Run(string(kind), func(t *testing.T) {
			w := testapp.New(t, testsite.Pages{"/old/": `<meta http-equiv="refresh" content="0; url=/new/"><p>Redirecting…`, "/new/": testapp.Article("Terms")})
			w.Start = w.Site.URL("/old/")
			w.Baseline(source.Choices{Kind: &kind})
			w.Site.Set("/new/", testapp.Edited("Terms", "The fee is 40 euros."))
			w.Crawl()
			w.WantEvents("changed /new/")
		})
	}
}

func TestAPageThatLeadsSomewhereNewHasChanged(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/v1": testapp.Edited("Release", "It is 1.1."), "/v2": testapp.Edited("Release", "It is 1.2.")})
	w.Start = w.Site.URL("/latest")
	w.Site.Redirect("/latest", "/v1", http.StatusFound)
	w.Baseline(testapp.AsPage())
	for _, path := range []string{"/v2", "/v1"} {
		w.Site.Redirect("/latest", path, http.StatusFound)
		if run := w.Crawl(); run.Removed != 1 {
			t.Errorf("the step to %s removed %d pages", path, run.Removed)
		}
		if !slices.ContainsFunc(w.Events(), func(e event.Event) bool { return e.Type == event.PageChanged && w.Path(e.Subject) == path }) {
			t.Errorf("the step to %s was not told", path)
		}
		w.WantStored(path)
	}
}

func TestAPageThatIsWhollyIgnoredIsFailing(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": testapp.Article("Terms")})
	w.Baseline(testapp.AsPage())
	w.Try(runs.CrawlRequest{Choices: source.Choices{Ignore: []string{"body"}}})
	w.WantFailing("--ignore", "reindexed /")
}
