package site_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestACrawlCopiesTheSiteAndTheNextReportsTheEdit(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.WantCounts(w.Crawl(), source.Counts{New: 3})
	w.WantEvents("baseline /", "baseline /a", "baseline /b")
	content, err := w.App.Pages.Content(t.Context(), w.Site.URL("/a"), pages.ContentOptions{Raw: true})
	w.Check(err)
	if string(content.Body) != testapp.Article("/a") {
		t.Errorf("the stored body differs from what was served:\n%s", content.Body)
	}
	if agent := w.Site.Requests()[0].Header.Get("User-Agent"); !strings.Contains(agent, "Freshet") {
		t.Errorf("User-Agent %q lacks the token", agent)
	}

	w.WantCounts(w.Full(), source.Counts{Unchanged: 3})
	w.Site.Set("/a", testapp.Edited("/a", "Closed on Monday.", "/c"))
	w.Site.Set("/c", testapp.Article("/c"))
	w.WantCounts(w.Full(), source.Counts{New: 1, Changed: 1, Unchanged: 2})
	w.WantEvents("changed /a", "created /c")
	diff, err := w.App.Pages.Diff(t.Context(), w.Site.URL("/a"), 0)
	w.Check(err)
	if diff.Added != "Closed on Monday." || diff.Removed != "" || diff.Version != 2 {
		t.Errorf("diff = %+v", diff)
	}
}

func TestPagesThatOnlyNewRulesFindAreNoNews(t *testing.T) {
	for name, edited := range map[string]bool{"unchanged": false, "edited": true} {
		t.Run(name, func(t *testing.T) {
			w := testapp.New(t, testapp.Town("/a"))
			w.UseFiles()
			w.Site.Set("/a", testapp.Article("/a", "/b"))
			w.Baseline()
			// The stores are left as by an extractor that missed the link.
			w.ExecArchive(`UPDATE pages SET rules = 1, links = NULL`)
			_, err := w.Database("catalog.db").ExecContext(t.Context(), `DELETE FROM pages WHERE key LIKE '%/b'`)
			w.Check(err)
			w.Site.Set("/b", testapp.Article("/b"))
			if !edited {
				w.Crawl()
				w.WantNews("baseline /b")
				return
			}
			w.Site.Set("/a", testapp.Edited("/a", "Closed on Monday.", "/b", "/c"))
			w.Site.Set("/c", testapp.Article("/c"))
			w.Full()
			w.WantNews("changed /a", "baseline /b", "created /c")
		})
	}
}

func TestEveryKindOfLinkIsFollowed(t *testing.T) {
	pages := testapp.Town("/docs/p.html", "/area", "/frame", "/iframe", "/refresh", "/frames")
	pages["/"] = `<base href="/docs/"><meta http-equiv="refresh" content="5; url=/refresh"><a href="p.html">p</a>
		<map><area href="/area"></map><iframe src="/iframe"></iframe><a href="/frames">f</a>`
	pages["/frames"] = `<frameset><frame src="/frame"></frameset>`
	w := testapp.New(t, pages)
	w.Crawl()
	w.WantStored("/", "/docs/p.html", "/area", "/frame", "/iframe", "/refresh", "/frames")
}

func TestSpellingsOfOneAddressAreOnePage(t *testing.T) {
	w := testapp.New(t, testsite.Pages{
		"/": testapp.Article("Home", "/a?id=7&utm_source=mail", "/a?id=7", "/a?id=8", "/fees#rates", "/fees#dates",
			"/offices/", "/offices", "/app#/news", "/app#top", "/news;jsessionid=9F3A71C2.node2?p=4"),
		"/a?id=7&utm_source=mail": testapp.Article("7"), "/a?id=7": testapp.Article("7"), "/a?id=8": testapp.Article("8"),
		"/fees": testapp.Article("Fees"), "/offices/": testapp.Article("Offices"), "/app": testapp.Article("App"),
		"/news;jsessionid=9F3A71C2.node2?p=4": testapp.Article("News"),
	})
	w.Site.Redirect("/offices", "/offices/", http.StatusMovedPermanently)
	w.WantWarning(w.Crawl(), "routes")
	w.WantStored("/", "/a?id=7", "/a?id=8", "/fees", "/offices/", "/app", "/news?p=4")
	w.WantRequests("/fees", 1)
	w.WantRequests("/offices/", 1)
	w.WantPage("/offices", source.Redirect, "")
	w.WantCounts(w.Full(), source.Counts{Unchanged: 7})
}

func TestScopeIsTheFolderGivenUnlessPatternsSayOtherwise(t *testing.T) {
	pages := testapp.Town("/docs/a", "/docs/old/b", "/blog/c")
	pages["/docs/"] = pages["/"]
	w := testapp.New(t, pages)
	w.Site.Redirect("/docs", "/docs/", http.StatusMovedPermanently)
	w.Start = w.Site.URL("/docs")
	w.Baseline()
	w.WantStored("/docs/", "/docs/a", "/docs/old/b")

	w.CrawlWith(source.Choices{Include: w.Patterns("/docs/", "/blog/"), Exclude: w.Patterns("/docs/old/")})
	w.WantStored("/docs/", "/docs/a", "/blog/c")
	w.WantEvents("baseline /blog/c", "removed /docs/old/b out_of_scope")
	if why, err := w.App.Pages.Why(t.Context(), w.Site.URL("/docs/old/b")); err != nil || !why.Kept || !strings.Contains(why.Why, "outside the scope") {
		t.Errorf("why = %+v, %v", why, err)
	}
}

func TestTheScopeTakesInWhereTheStartRedirects(t *testing.T) {
	w := testapp.New(t, nil)
	www := testsite.New(t, testapp.Town("/a", "/b"))
	landing := strings.Replace(www.URL("/"), "127.0.0.1", "www.example.org", 1)
	w.Site.Redirect("/", landing, http.StatusMovedPermanently)
	w.Start = strings.Replace(w.Start, "127.0.0.1", "example.org", 1)
	w.Baseline()
	w.WantStored(landing, landing+"a", landing+"b")
	w.WantCounts(w.Full(), source.Counts{Unchanged: 3})
	s, err := w.App.Sources.Get(t.Context(), landing)
	if w.Check(err); s.URL != w.Start {
		t.Errorf("the source's address became %s", s.URL)
	}
}

func TestRedirects(t *testing.T) {
	pages := testapp.Town("/a")
	pages["/"] = testapp.Article("Home", "/out?id=3", "/loop1", "/round1", "/temporary", "/to-private")
	w := testapp.New(t, pages)
	other := testsite.New(t, testapp.Town())
	w.Site.Set("/robots.txt", "User-agent: *\nDisallow: /private")
	w.Site.Redirect("/out?id=3", other.URL("/"), http.StatusFound)
	w.Site.Redirect("/loop1", "/loop2", http.StatusFound)
	w.Site.Redirect("/loop2", "/loop1", http.StatusFound)
	w.Site.Redirect("/round1", "/round2", http.StatusMovedPermanently)
	w.Site.Redirect("/round2", "/round1", http.StatusMovedPermanently)
	w.Site.Redirect("/temporary", "/a", http.StatusFound)
	w.Site.Redirect("/to-private", "/private", http.StatusFound)
	w.Crawl()
	w.WantStored("/", "/a")
	if page := w.WantPage("/out?id=3", source.Redirect, ""); page.RedirectsTo != other.URL("/") || len(other.Requests()) > 0 {
		t.Errorf("off-site redirect: %+v, with %d requests there", page, len(other.Requests()))
	}
	w.WantPage("/loop1", source.Failing, source.ServerError)
	if pages := w.Pages(); pages["/round1"].State != source.Failing && pages["/round2"].State != source.Failing {
		t.Error("a loop of permanent redirects was not reported")
	}
	w.WantPage("/private", source.Excluded, source.Robots)
	w.WantRequests("/private", 0)
	if w.Text("/temporary") != w.Text("/a") {
		t.Error("a redirect does not show its target")
	}
}

func TestARedirectThatSetsACookieIsNoLoop(t *testing.T) {
	w := testapp.New(t, nil)
	w.Site.Handle("/", func(out http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("ok"); err != nil {
			http.SetCookie(out, &http.Cookie{Name: "ok", Value: "1"})
			http.Redirect(out, r, "/", http.StatusFound)
			return
		}
		fmt.Fprint(out, testapp.Article("Home"))
	})
	w.Crawl()
	w.WantStored("/")
	w.WantRequests("/", 2)
}

func TestAMovedPageIsNotNews(t *testing.T) {
	w := testapp.New(t, testapp.Town("/old", "/login-bound"))
	w.Baseline(testapp.Always())
	w.Site.Set("/new", testapp.Article("/old"))
	w.Site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.Site.Redirect("/login-bound", "/", http.StatusFound)
	w.Crawl()
	w.WantEvents("removed /old redirect", "moved /old to /new")
	w.Crawl()
	w.WantStored("/", "/new", "/login-bound")
	w.Crawl()
	w.WantEvents("removed /login-bound redirect")
}

func urlset(site *testsite.Site, entries ...string) string {
	text := `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	for _, entry := range entries {
		path, date, dated := strings.Cut(entry, " ")
		if text += "<url><loc>" + site.URL(path) + "</loc>"; dated {
			text += "<lastmod>" + date + "</lastmod>"
		}
		text += "</url>"
	}
	return text + "</urlset>"
}

func TestSitemapsAreEachReadOnce(t *testing.T) {
	pages := testapp.Town("/a", "/b", "/c", "/d")
	pages["/"] = testapp.Article("Home")
	w := testapp.New(t, pages)
	w.Site.Set("/robots.txt", "Sitemap: "+w.Site.URL("/index.xml")+"\nSitemap: "+w.Site.URL("/absent.xml"))
	w.Site.Set("/index.xml", fmt.Sprintf(`<sitemapindex><sitemap><loc>%s</loc></sitemap><sitemap><loc>%s</loc></sitemap></sitemapindex>`,
		w.Site.URL("/index.xml"), w.Site.URL("/pages.xml.gz")))
	w.Site.Set("/pages.xml.gz", urlset(w.Site, "/a", "/b"))
	w.Site.Set("/sitemap.xml", urlset(w.Site, "/c"))
	w.Site.Set("/list.txt", w.Site.URL("/d")+"\nhttps://other.example.net/x\n")
	w.WantWarning(w.Crawl(), "/absent.xml")
	w.WantRequests("/index.xml", 1)
	w.WantRequests("/pages.xml.gz", 1)
	w.WantStored("/", "/a", "/b", "/c")
	w.Events()

	w.CrawlWith(source.Choices{Sitemaps: []string{"/list.txt"}})
	w.WantEvents("baseline /d")
}

func serveCalendar(site *testsite.Site) {
	site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		year, err := strconv.Atoi(r.URL.Query().Get("year"))
		if err != nil {
			http.NotFound(out, r)
			return
		}
		fmt.Fprint(out, testsite.Page(fmt.Sprint("Agenda ", year), fmt.Sprintf("<p>There are no events in the year %d.</p>", year),
			fmt.Sprint("/agenda?year=", year+1)))
	})
}

func TestAnEndlessCalendarIsCappedForGood(t *testing.T) {
	paths := testapp.Numbered("/page%d", 20)
	pages := testapp.Town(paths...)
	pages["/"] = testapp.Article("Home", append(paths, "/agenda?year=2027")...)
	w := testapp.New(t, pages)
	serveCalendar(w.Site)
	first := w.Crawl()
	w.WantWarning(first, "/agenda?year=")
	for _, path := range paths {
		w.WantPage(path, source.Indexed, "")
	}
	if first.New > 100 || first.Excluded != 1 {
		t.Errorf("the first run stored %d pages and excluded %d", first.New, first.Excluded)
	}
	if again := w.Full(); again.New != 0 || again.Excluded != 1 {
		t.Errorf("the second run stored %d more pages and excluded %d", again.New, again.Excluded)
	}

	w.Site.Set("/sitemap.xml", urlset(w.Site, "/agenda?year=2500"))
	w.Crawl()
	w.WantPage("/agenda?year=2500", source.Indexed, "")
}

func TestBranchingAndNestingTrapsEnd(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": testapp.Article("Home", "/shop?f=a", "/deep/x/")})
	w.Site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/shop":
			fmt.Fprint(out, testapp.Article("Shop", r.RequestURI+"a", r.RequestURI+"b", r.RequestURI+"c"))
		case strings.HasPrefix(r.URL.Path, "/deep/"):
			fmt.Fprint(out, testapp.Article(strconv.Itoa(len(r.URL.Path)), "x/"))
		default:
			http.NotFound(out, r)
		}
	})
	run := w.Crawl()
	w.WantWarning(run, "/shop?f=")
	w.WantWarning(run, "/deep/")
	if run.Requests > 400 {
		t.Errorf("%d requests", run.Requests)
	}
}

func TestALongChainOfRealPagesIsNoTrap(t *testing.T) {
	const length = 300
	pages := testsite.Pages{"/": testapp.Article("Home", "/list?page=0")}
	for i, path := range testapp.Numbered("/list?page=%d", length) {
		pages[path] = testapp.Article(path, fmt.Sprint("/list?page=", (i+1)%length))
	}
	w := testapp.New(t, pages)
	w.WantCounts(w.Crawl(), source.Counts{New: length + 1})
}

func TestNamedPagesAreRefreshedAlone(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b", "/news/1", "/news/2"))
	w.Baseline()
	w.Site.Set("/unlinked", testapp.Article("Unlinked"))
	for _, path := range []string{"/a", "/b", "/news/1"} {
		w.Site.Set(path, strings.Replace(testapp.Article(path), "The ", "A ", 1))
	}
	w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL("/a"), w.Site.URL("/unlinked")}})
	w.WantEvents("changed /a", "created /unlinked")
	w.WantCounts(w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{Only: w.Patterns("/news/")}}), source.Counts{Changed: 1, Unchanged: 1})
	w.WantRequests("/", 0)
	w.WantRequests("/b", 0)
	sources, err := w.App.Sources.All(t.Context())
	if w.Check(err); len(sources) != 1 {
		t.Errorf("%d sources, want 1", len(sources))
	}
}

func TestAPageThatIsNamedBesideItsSiteIsReadThoughNotDue(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(source.Choices{SpareChecks: new(0)})
	w.Site.Set("/a", testapp.Edited("/a", "It opens at nine."))
	run := w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL("/a"), testapp.Name, w.Site.URL("/typo")}})
	w.WantEvents("changed /a")
	w.WantCounts(run, source.Counts{Changed: 1, Unchanged: 1, Fresh: 1, Failed: 1})
	w.WantWarning(run, "/typo")
	if _, kept := w.Pages()["/typo"]; kept {
		t.Error("a mistyped address is kept")
	}
}

func TestAPageSourceReadsOneAddress(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Baseline(source.Choices{Kind: new(source.SinglePage)})
	w.WantStored("/")
	w.Site.Set("/", testapp.Article("Home", "/a", "/new-menu-entry"))
	w.Crawl()
	w.WantNews()
	w.Site.Remove("/")
	w.Try(runs.CrawlRequest{})
	w.Site.Set("/", testapp.Edited("Home", "Back again."))
	w.Crawl()
	w.WantEvents("missing /", "failing", "restored /", "changed /", "recovered")
}

func TestChainsOfFiguresAndCaptionsAreNoTrap(t *testing.T) {
	const length = 120
	for kind, page := range map[string]func(i int, next string) string{
		"tables": func(i int, next string) string {
			return testsite.Page("Readings", fmt.Sprintf("<table><tr><td>Ozone<td>%d.5<td>%d</table>", i, i*7), next)
		},
		"captions": func(i int, next string) string {
			return testsite.Page(testapp.Prose(next)[7:60], fmt.Sprint("<p>Photo ", i), next)
		},
	} {
		t.Run(kind, func(t *testing.T) {
			pages := testsite.Pages{"/": testapp.Article("Home", "/n?i=0")}
			for i, path := range testapp.Numbered("/n?i=%d", length) {
				pages[path] = page(i, fmt.Sprint("/n?i=", (i+1)%length))
			}
			w := testapp.New(t, pages)
			w.WantCounts(w.Crawl(), source.Counts{New: length + 1})
		})
	}
}

func TestACalendarWithAQuoteOfTheDayEndsAndStaysCapped(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": testapp.Article("Home", "/cal?day=5000")})
	w.Site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi(r.URL.Query().Get("day"))
		if err != nil {
			http.NotFound(out, r)
			return
		}
		var links []string
		for _, step := range []int{-365, -1, 1, 365} {
			links = append(links, fmt.Sprint("/cal?day=", n+step))
		}
		fmt.Fprint(out, testsite.Page(fmt.Sprint("Day ", n), testapp.Prose(fmt.Sprint(n))[:60], links...))
	})
	w.WantWarning(w.Crawl(), "/cal?day=")
	if again := w.Full(); again.New > 0 {
		t.Errorf("the trap grew by %d pages", again.New)
	}
}

func TestATypoInsideAKnownSiteFailsAndLeavesNoPage(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	w.Baseline()
	if run := w.Try(runs.CrawlRequest{Refs: []string{w.Site.URL("/tpyo")}}); run.Status != source.Failed || len(w.Pages()) != 1 {
		t.Errorf("the run is %s, and the pages are %v", run.Status, w.Pages())
	}
	w.WantEvents()
}
