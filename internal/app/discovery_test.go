package app_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestACrawlCopiesTheSiteAndTheNextReportsTheEdit(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.wantCounts(w.crawl(), source.Counts{New: 3})
	w.wantEvents("baseline /", "baseline /a", "baseline /b")
	content, err := w.app.Pages.Content(t.Context(), w.site.URL("/a"), pages.ContentOptions{Raw: true})
	w.check(err)
	if string(content.Body) != article("/a") {
		t.Errorf("the stored body differs from what was served:\n%s", content.Body)
	}
	if agent := w.site.Requests()[0].Header.Get("User-Agent"); !strings.Contains(agent, "Freshet") {
		t.Errorf("User-Agent %q lacks the token", agent)
	}

	w.wantCounts(w.full(), source.Counts{Unchanged: 3})
	w.site.Set("/a", edited("/a", "Closed on Monday.", "/c"))
	w.site.Set("/c", article("/c"))
	w.wantCounts(w.full(), source.Counts{New: 1, Changed: 1, Unchanged: 2})
	w.wantEvents("changed /a", "created /c")
	diff, err := w.app.Pages.Diff(t.Context(), w.site.URL("/a"), 0)
	w.check(err)
	if diff.Added != "Closed on Monday." || diff.Removed != "" || diff.Version != 2 {
		t.Errorf("diff = %+v", diff)
	}
}

func TestEveryKindOfLinkIsFollowed(t *testing.T) {
	pages := town("/docs/p.html", "/area", "/frame", "/iframe", "/refresh", "/frames")
	pages["/"] = `<base href="/docs/"><meta http-equiv="refresh" content="5; url=/refresh"><a href="p.html">p</a>
		<map><area href="/area"></map><iframe src="/iframe"></iframe><a href="/frames">f</a>`
	pages["/frames"] = `<frameset><frame src="/frame"></frameset>`
	w := newWorld(t, pages)
	w.crawl()
	w.wantStored("/", "/docs/p.html", "/area", "/frame", "/iframe", "/refresh", "/frames")
}

func TestSpellingsOfOneAddressAreOnePage(t *testing.T) {
	w := newWorld(t, testsite.Pages{
		"/": article("Home", "/a?id=7&utm_source=mail", "/a?id=7", "/a?id=8", "/fees#rates", "/fees#dates",
			"/offices/", "/offices", "/app#/news", "/app#top", "/news;jsessionid=9F3A71C2.node2?p=4"),
		"/a?id=7&utm_source=mail": article("7"), "/a?id=7": article("7"), "/a?id=8": article("8"),
		"/fees": article("Fees"), "/offices/": article("Offices"), "/app": article("App"),
		"/news;jsessionid=9F3A71C2.node2?p=4": article("News"),
	})
	w.site.Redirect("/offices", "/offices/", http.StatusMovedPermanently)
	w.wantWarning(w.crawl(), "routes")
	w.wantStored("/", "/a?id=7", "/a?id=8", "/fees", "/offices/", "/app", "/news?p=4")
	w.wantRequests("/fees", 1)
	w.wantRequests("/offices/", 1)
	w.wantPage("/offices", source.Redirect, "")
	w.wantCounts(w.full(), source.Counts{Unchanged: 7})
}

func TestScopeIsTheFolderGivenUnlessPatternsSayOtherwise(t *testing.T) {
	pages := town("/docs/a", "/docs/old/b", "/blog/c")
	pages["/docs/"] = pages["/"]
	w := newWorld(t, pages)
	w.site.Redirect("/docs", "/docs/", http.StatusMovedPermanently)
	w.start = w.site.URL("/docs")
	w.baseline()
	w.wantStored("/docs/", "/docs/a", "/docs/old/b")

	w.crawlWith(source.Choices{Include: w.patterns("/docs/", "/blog/"), Exclude: w.patterns("/docs/old/")})
	w.wantStored("/docs/", "/docs/a", "/blog/c")
	w.wantEvents("baseline /blog/c", "removed /docs/old/b out_of_scope")
	if why, err := w.app.Pages.Why(t.Context(), w.site.URL("/docs/old/b")); err != nil || !why.Kept || !strings.Contains(why.Why, "outside the scope") {
		t.Errorf("why = %+v, %v", why, err)
	}
}

func TestTheScopeTakesInWhereTheStartRedirects(t *testing.T) {
	w := newWorld(t, nil)
	www := testsite.New(t, town("/a", "/b"))
	landing := strings.Replace(www.URL("/"), "127.0.0.1", "www.example.org", 1)
	w.site.Redirect("/", landing, http.StatusMovedPermanently)
	w.start = strings.Replace(w.start, "127.0.0.1", "example.org", 1)
	w.baseline()
	w.wantStored(landing, landing+"a", landing+"b")
	w.wantCounts(w.full(), source.Counts{Unchanged: 3})
	s, err := w.app.Sources.Get(t.Context(), landing)
	if w.check(err); s.URL != w.start {
		t.Errorf("the source's address became %s", s.URL)
	}
}

func TestRedirects(t *testing.T) {
	pages := town("/a")
	pages["/"] = article("Home", "/out?id=3", "/loop1", "/round1", "/temporary", "/to-private")
	w := newWorld(t, pages)
	other := testsite.New(t, town())
	w.site.Set("/robots.txt", "User-agent: *\nDisallow: /private")
	w.site.Redirect("/out?id=3", other.URL("/"), http.StatusFound)
	w.site.Redirect("/loop1", "/loop2", http.StatusFound)
	w.site.Redirect("/loop2", "/loop1", http.StatusFound)
	w.site.Redirect("/round1", "/round2", http.StatusMovedPermanently)
	w.site.Redirect("/round2", "/round1", http.StatusMovedPermanently)
	w.site.Redirect("/temporary", "/a", http.StatusFound)
	w.site.Redirect("/to-private", "/private", http.StatusFound)
	w.crawl()
	w.wantStored("/", "/a")
	if page := w.wantPage("/out?id=3", source.Redirect, ""); page.RedirectsTo != other.URL("/") || len(other.Requests()) > 0 {
		t.Errorf("off-site redirect: %+v, with %d requests there", page, len(other.Requests()))
	}
	w.wantPage("/loop1", source.Failing, source.ServerError)
	if pages := w.pages(); pages["/round1"].State != source.Failing && pages["/round2"].State != source.Failing {
		t.Error("a loop of permanent redirects was not reported")
	}
	w.wantPage("/private", source.Excluded, source.Robots)
	w.wantRequests("/private", 0)
	if w.text("/temporary") != w.text("/a") {
		t.Error("a redirect does not show its target")
	}
}

func TestARedirectThatSetsACookieIsNoLoop(t *testing.T) {
	w := newWorld(t, nil)
	w.site.Handle("/", func(out http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("ok"); err != nil {
			http.SetCookie(out, &http.Cookie{Name: "ok", Value: "1"})
			http.Redirect(out, r, "/", http.StatusFound)
			return
		}
		fmt.Fprint(out, article("Home"))
	})
	w.crawl()
	w.wantStored("/")
	w.wantRequests("/", 2)
}

func TestAMovedPageIsNotNews(t *testing.T) {
	w := newWorld(t, town("/old", "/login-bound"))
	w.baseline(always())
	w.site.Set("/new", article("/old"))
	w.site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.site.Redirect("/login-bound", "/", http.StatusFound)
	w.crawl()
	w.wantEvents("removed /old redirect", "moved /old to /new")
	w.crawl()
	w.wantStored("/", "/new", "/login-bound")
	w.crawl()
	w.wantEvents("removed /login-bound redirect")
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
	pages := town("/a", "/b", "/c", "/d")
	pages["/"] = article("Home")
	w := newWorld(t, pages)
	w.site.Set("/robots.txt", "Sitemap: "+w.site.URL("/index.xml")+"\nSitemap: "+w.site.URL("/absent.xml"))
	w.site.Set("/index.xml", fmt.Sprintf(`<sitemapindex><sitemap><loc>%s</loc></sitemap><sitemap><loc>%s</loc></sitemap></sitemapindex>`,
		w.site.URL("/index.xml"), w.site.URL("/pages.xml.gz")))
	w.site.Set("/pages.xml.gz", urlset(w.site, "/a", "/b"))
	w.site.Set("/sitemap.xml", urlset(w.site, "/c"))
	w.site.Set("/list.txt", w.site.URL("/d")+"\nhttps://other.example.net/x\n")
	w.wantWarning(w.crawl(), "/absent.xml")
	w.wantRequests("/index.xml", 1)
	w.wantRequests("/pages.xml.gz", 1)
	w.wantStored("/", "/a", "/b", "/c")
	w.events()

	w.crawlWith(source.Choices{Sitemaps: []string{"/list.txt"}})
	w.wantEvents("baseline /d")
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
	paths := numbered("/page%d", 20)
	pages := town(paths...)
	pages["/"] = article("Home", append(paths, "/agenda?year=2027")...)
	w := newWorld(t, pages)
	serveCalendar(w.site)
	first := w.crawl()
	w.wantWarning(first, "/agenda?year=")
	for _, path := range paths {
		w.wantPage(path, source.Indexed, "")
	}
	if first.New > 100 || first.Excluded != 1 {
		t.Errorf("the first run stored %d pages and excluded %d", first.New, first.Excluded)
	}
	if again := w.full(); again.New != 0 || again.Excluded != 1 {
		t.Errorf("the second run stored %d more pages and excluded %d", again.New, again.Excluded)
	}

	w.site.Set("/sitemap.xml", urlset(w.site, "/agenda?year=2500"))
	w.crawl()
	w.wantPage("/agenda?year=2500", source.Indexed, "")
}

func TestBranchingAndNestingTrapsEnd(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": article("Home", "/shop?f=a", "/deep/x/")})
	w.site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/shop":
			fmt.Fprint(out, article("Shop", r.RequestURI+"a", r.RequestURI+"b", r.RequestURI+"c"))
		case strings.HasPrefix(r.URL.Path, "/deep/"):
			fmt.Fprint(out, article(strconv.Itoa(len(r.URL.Path)), "x/"))
		default:
			http.NotFound(out, r)
		}
	})
	run := w.crawl()
	w.wantWarning(run, "/shop?f=")
	w.wantWarning(run, "/deep/")
	if run.Requests > 400 {
		t.Errorf("%d requests", run.Requests)
	}
}

func TestALongChainOfRealPagesIsNoTrap(t *testing.T) {
	const length = 300
	pages := testsite.Pages{"/": article("Home", "/list?page=0")}
	for i, path := range numbered("/list?page=%d", length) {
		pages[path] = article(path, fmt.Sprint("/list?page=", (i+1)%length))
	}
	w := newWorld(t, pages)
	w.wantCounts(w.crawl(), source.Counts{New: length + 1})
}

func TestNamedPagesAreRefreshedAlone(t *testing.T) {
	w := newWorld(t, town("/a", "/b", "/news/1", "/news/2"))
	w.baseline()
	w.site.Set("/unlinked", article("Unlinked"))
	for _, path := range []string{"/a", "/b", "/news/1"} {
		w.site.Set(path, strings.Replace(article(path), "The ", "A ", 1))
	}
	w.run(runs.CrawlRequest{Refs: []string{w.site.URL("/a"), w.site.URL("/unlinked")}})
	w.wantEvents("changed /a", "created /unlinked")
	w.wantCounts(w.run(runs.CrawlRequest{RunOptions: source.RunOptions{Only: w.patterns("/news/")}}), source.Counts{Changed: 1, Unchanged: 1})
	w.wantRequests("/", 0)
	w.wantRequests("/b", 0)
	sources, err := w.app.Sources.All(t.Context())
	if w.check(err); len(sources) != 1 {
		t.Errorf("%d sources, want 1", len(sources))
	}
}

func TestAPageSourceReadsOneAddress(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.baseline(source.Choices{Kind: new(source.SinglePage)})
	w.wantStored("/")
	w.site.Set("/", article("Home", "/a", "/new-menu-entry"))
	w.crawl()
	w.wantNews()
	w.site.Remove("/")
	w.try(runs.CrawlRequest{})
	w.site.Set("/", edited("Home", "Back again."))
	w.crawl()
	w.wantEvents("missing /", "failing", "restored /", "changed /", "recovered")
}

func TestChainsOfFiguresAndCaptionsAreNoTrap(t *testing.T) {
	const length = 120
	for kind, page := range map[string]func(i int, next string) string{
		"tables": func(i int, next string) string {
			return testsite.Page("Readings", fmt.Sprintf("<table><tr><td>Ozone<td>%d.5<td>%d</table>", i, i*7), next)
		},
		"captions": func(i int, next string) string {
			return testsite.Page(prose(next)[7:60], fmt.Sprint("<p>Photo ", i), next)
		},
	} {
		t.Run(kind, func(t *testing.T) {
			pages := testsite.Pages{"/": article("Home", "/n?i=0")}
			for i, path := range numbered("/n?i=%d", length) {
				pages[path] = page(i, fmt.Sprint("/n?i=", (i+1)%length))
			}
			w := newWorld(t, pages)
			w.wantCounts(w.crawl(), source.Counts{New: length + 1})
		})
	}
}

func TestACalendarWithAQuoteOfTheDayEndsAndStaysCapped(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": article("Home", "/cal?day=5000")})
	w.site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi(r.URL.Query().Get("day"))
		if err != nil {
			http.NotFound(out, r)
			return
		}
		var links []string
		for _, step := range []int{-365, -1, 1, 365} {
			links = append(links, fmt.Sprint("/cal?day=", n+step))
		}
		fmt.Fprint(out, testsite.Page(fmt.Sprint("Day ", n), prose(fmt.Sprint(n))[:60], links...))
	})
	w.wantWarning(w.crawl(), "/cal?day=")
	if again := w.full(); again.New > 0 {
		t.Errorf("the trap grew by %d pages", again.New)
	}
}

func TestATypoInsideAKnownSiteFailsAndLeavesNoPage(t *testing.T) {
	w := newWorld(t, town())
	w.baseline()
	if run := w.try(runs.CrawlRequest{Refs: []string{w.site.URL("/tpyo")}}); run.Status != source.Failed || len(w.pages()) != 1 {
		t.Errorf("the run is %s, and the pages are %v", run.Status, w.pages())
	}
	w.wantEvents()
}
