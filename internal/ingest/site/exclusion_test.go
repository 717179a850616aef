package site_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func pdf(content string) testsite.Reply {
	return testsite.Reply{ContentType: "application/pdf", Body: "%PDF-1.4 " + content}
}

func TestRobotsTxt(t *testing.T) {
	w := testapp.New(t, testapp.Town("/private/a", "/public", "/mine"))
	w.Site.Set("/robots.txt", "\xEF\xBB\xBFUser-agent: *\nDisallow: /private")
	w.Baseline()
	w.WantStored("/", "/public", "/mine")
	why, err := w.App.Pages.Why(t.Context(), w.Site.URL("/private/a"))
	if w.Check(err); why.Reason != source.Robots || !strings.Contains(why.Why, "Disallow: /private") {
		t.Errorf("why = %+v", why)
	}

	w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{IgnoreRobots: true}})
	w.WantEvents("baseline /private/a")
	w.Site.Forget()
	w.Crawl()
	w.WantEvents("removed /private/a robots")
	w.WantRequests("/private/a", 0)

	w.CrawlWith(source.Choices{RobotsTxt: new("User-agent: *\nAllow: /private/a\nDisallow: /mine")})
	w.WantStored("/", "/public", "/private/a")
	w.WantEvents("returned /private/a", "removed /mine robots")
}

func TestCrawlDelaySpacesRequests(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b", "/c"))
	w.Site.Set("/robots.txt", "User-agent: *\nCrawl-delay: 10")
	if run := w.Crawl(); run.Seconds < 10*float64(run.Requests-2) {
		t.Errorf("%d requests took %.0f s", run.Requests, run.Seconds)
	}
}

func TestAnUnavailableRobotsTxtPostponesUnlessACopyIsSaved(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/private"))
	unavailable := testsite.Reply{Status: http.StatusServiceUnavailable, Body: "<h1>Oops</h1>"}
	w.Site.Serve("/robots.txt", unavailable)
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Postponed {
		t.Errorf("the run is %s", run.Status)
	}
	w.WantRequests("/", 0)

	w.Site.Set("/robots.txt", "User-agent: *\nDisallow: /private")
	w.Crawl()
	w.Site.Serve("/robots.txt", unavailable)
	w.WantCounts(w.Full(), source.Counts{Unchanged: 2, Excluded: 1})
	w.WantRequests("/private", 0)
}

func TestNoindexAndNofollow(t *testing.T) {
	pages := testapp.Town("/meta", "/header", "/nofollow", "/later")
	pages["/meta"] = testapp.WithHead(testapp.Article("Meta", "/behind-noindex"), testapp.MetaRobots("NOINDEX"))
	pages["/nofollow"] = testapp.WithHead(testapp.Article("Nofollow", "/behind-nofollow"), testapp.MetaRobots("nofollow"))
	pages["/behind-noindex"], pages["/behind-nofollow"] = testapp.Article("Found"), testapp.Article("Hidden")
	w := testapp.New(t, pages)
	w.Site.Serve("/header", testsite.Reply{Header: http.Header{"X-Robots-Tag": {"freshet: none"}}, Body: testapp.Article("Header", "/behind-nofollow")})
	w.Baseline(testapp.Always())
	w.WantStored("/", "/nofollow", "/later", "/behind-noindex")
	w.WantPage("/meta", source.Excluded, source.NoIndex)
	w.WantPage("/header", source.Excluded, source.NoIndex)

	w.Site.Set("/later", testapp.WithHead(testapp.Article("/later"), testapp.MetaRobots("noindex")))
	w.Crawl()
	w.Site.Set("/later", testapp.Article("/later"))
	w.Crawl()
	events := w.WantEvents("removed /later noindex", "returned /later")
	if events[1].Revision != 3 {
		t.Errorf("the revision restarted: %d", events[1].Revision)
	}
	w.WantRequests("/behind-nofollow", 0)
}

func TestFilesAreDownloadedOnlyWhenWanted(t *testing.T) {
	w := testapp.New(t, nil)
	cdn := testsite.New(t, testapp.Town())
	cdn.Serve("/plan.pdf", pdf("plan"))
	w.Site.Set("/", testsite.Page("Home", `<p><a href="/call.pdf">Call for tenders</a> <a href="/download?id=4">Budget</a>
		<a href="/copy.pdf">Copy</a> <a href="/photo.jpg">Photo</a> <a href="`+cdn.URL("/plan.pdf")+`">Plan</a> <a href="`+cdn.URL("/")+`">CDN</a></p>`))
	w.Site.Serve("/call.pdf", pdf(`<a href="/inside">`))
	w.Site.Serve("/copy.pdf", pdf(`<a href="/inside">`))
	w.Site.Serve("/download?id=4", pdf("budget"))
	w.Crawl()
	w.WantStored("/")
	w.WantPage("/call.pdf", source.Excluded, source.FormatDisabled)
	w.WantPage("/download?id=4", source.Excluded, source.FormatDisabled)
	w.WantRequests("/call.pdf", 0)
	w.Events()

	w.CrawlWith(source.Choices{Files: []string{"PDF"}})
	w.WantEvents("baseline /call.pdf", "baseline /download?id=4", "baseline "+cdn.URL("/plan.pdf"))
	w.WantPage("/copy.pdf", source.Excluded, source.Duplicate)
	w.WantRequests("/photo.jpg", 0)
	w.WantRequests("/inside", 0)
	if cdn.Count("/") > 0 {
		t.Error("a page on the other host was requested")
	}
	if title := w.Pages()["/download?id=4"].Title; title != "Budget" {
		t.Errorf("the file's title is %q, want its link's text", title)
	}

	w.Site.Serve("/download?id=4", pdf("new budget"))
	w.Full()
	if e := w.WantEvents("changed /download?id=4"); e[0].Kind != "File" {
		t.Errorf("kind = %s", e[0].Kind)
	}
}

func TestMaxSize(t *testing.T) {
	pages := testapp.Town("/big")
	pages["/big"] = testapp.Edited("Big", strings.Repeat("long ", 2000))
	w := testapp.New(t, pages)
	w.Baseline(source.Choices{MaxSize: new(5 * source.KB)})
	w.WantPage("/big", source.Excluded, source.TooLarge)
	w.Crawl()
	w.WantRequests("/big", 0)
	w.CrawlWith(source.Choices{MaxSize: new(source.MB)})
	w.WantEvents("baseline /big")
}

func TestForceIndexOverridesEveryReasonForOnePage(t *testing.T) {
	forced := []string{"/private/a", "/noindex", "/big", "/file.pdf", "/twin2", "/unlinked"}
	pages := testapp.Town("/private/a", "/private/ab", "/noindex", "/big", "/file.pdf", "/twin1", "/twin2")
	pages["/noindex"] = testapp.WithHead(testapp.Article("Noindex"), testapp.MetaRobots("noindex"))
	pages["/big"] = testapp.Edited("Big", strings.Repeat("long ", 2000))
	pages["/twin2"], pages["/unlinked"] = pages["/twin1"], testapp.Article("Unlinked")
	w := testapp.New(t, pages)
	w.Site.Serve("/file.pdf", pdf("file"))
	w.Site.Set("/robots.txt", "User-agent: *\nDisallow: /private")
	w.Baseline(source.Choices{MaxSize: new(5 * source.KB)})
	w.WantStored("/", "/twin1")

	for _, path := range forced {
		w.Override(path, source.Override{ForceIndex: true})
	}
	w.CrawlWith(source.Choices{MaxPages: new(2)})
	w.WantEvents(testapp.Each("baseline", forced)...)
	w.Full()
	w.WantEvents()

	for _, path := range forced {
		_, removalErr := w.App.Sources.RemoveOverride(t.Context(), testapp.Name, path)
		w.Check(removalErr)
	}
	w.Crawl()
	w.WantStored("/", "/twin1", "/unlinked")
}

func TestMaxPagesIsTheArchivesCapacity(t *testing.T) {
	paths := testapp.Numbered("/p%d", 10)
	w := testapp.New(t, testapp.Town(paths...))
	run := w.CrawlWith(source.Choices{MaxPages: new(4)})
	w.WantCounts(run, source.Counts{New: 4, Excluded: 7})
	w.WantWarning(run, "--max-pages")
	w.WantStored("/", "/p0", "/p1", "/p2")
	w.WantPage("/p9", source.Excluded, source.PageLimit)
	w.WantRequests("/p9", 0)
	w.Events()

	w.Site.Set("/p1", testapp.Edited("/p1", "Still refreshed."))
	w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}, Choices: source.Choices{MaxPages: new(2)}})
	w.WantEvents("changed /p1")
	w.CrawlWith(source.Choices{MaxPages: new(6)})
	w.WantEvents("baseline /p3", "baseline /p4")
}

func TestWhichDuplicateIsKept(t *testing.T) {
	pages := testapp.Town("/index.html", "/copy-long", "/copy", "/a", "/canonical-a")
	pages["/index.html"] = pages["/"]
	pages["/copy"], pages["/copy-long"] = testapp.Article("Copy", "/a"), testapp.Article("Copy")
	pages["/a"] = testapp.WithHead(testapp.Article("A"), `<link rel="canonical" href="/canonical-a">`)
	pages["/canonical-a"] = pages["/a"]
	w := testapp.New(t, pages)
	w.Baseline()
	w.WantStored("/", "/copy", "/canonical-a")
	if page := w.WantPage("/a", source.Excluded, source.Duplicate); page.DuplicateOf != w.Site.URL("/canonical-a") {
		t.Errorf("/a is a duplicate of %s", page.DuplicateOf)
	}

	w.Site.Set("/copy", testapp.Article("Copy", "/c"))
	w.Site.Set("/c", testapp.Article("Copy"))
	w.Full()
	w.WantNews()
	w.WantPage("/c", source.Excluded, source.Duplicate)
}

func TestTheKeptDuplicateDoesNotDependOnTheOrderOfTheCrawl(t *testing.T) {
	pages := testsite.Pages{"/": testapp.Article("Home", "/twin-found-first"), "/b": testapp.Article("Twin")}
	pages["/twin-found-first"] = testapp.Article("Twin", "/p0")
	for i, path := range testapp.Numbered("/p%d", 300) { // more than one batch lies between the twins
		pages[path] = testapp.Article(path, testapp.Numbered("/p%d", 300)[min(i+1, 299)])
	}
	pages["/p299"] = testapp.Article("Last", "/b")
	w := testapp.New(t, pages)
	w.Crawl()
	w.WantPage("/b", source.Indexed, "")
	if page := w.WantPage("/twin-found-first", source.Excluded, source.Duplicate); page.Stored || page.DuplicateOf != w.Site.URL("/b") {
		t.Errorf("the displaced page: %+v", page)
	}
}

func TestAnotherDuplicateTakesTheKeepersPlace(t *testing.T) {
	pages := testapp.Town("/a", "/b", "/c")
	pages["/b"], pages["/c"] = pages["/a"], pages["/a"]
	w := testapp.New(t, pages)
	w.Baseline()
	w.Override("/a$", source.Override{Revisit: new(source.Duration(0))})
	w.Site.Set("/a", testapp.Edited("/a", "It has diverged."))
	w.Crawl()
	w.WantEvents("changed /a", "moved /a to /b")
	if of := w.Pages()["/c"].DuplicateOf; of != w.Site.URL("/b") {
		t.Errorf("/c is a duplicate of %s", of)
	}

	w.Override("/b$", source.Override{Revisit: new(source.Duration(0))})
	w.Site.Remove("/b")
	w.Crawl()
	w.WantEvents("missing /b", "moved /b to /c")
}

func TestDuplicatesThatChangeTogetherGiveOneEvent(t *testing.T) {
	pages := testapp.Town("/a", "/b")
	pages["/b"] = pages["/a"]
	w := testapp.New(t, pages)
	w.Baseline()
	w.Override("/b$", source.Override{Revisit: new(source.Duration(0))}) // only the spare is due
	w.Site.Set("/a", testapp.Edited("/a", "News."))
	w.Site.Set("/b", testapp.Edited("/a", "News."))
	w.Crawl()
	w.WantEvents("changed /a")
	w.WantStored("/", "/a")
}

func TestAFileBehindARedirectToAnotherHostIsStoredAsLinked(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": testapp.Article("Home", "/call.pdf", "/download?id=4")})
	cdn := testsite.New(t, nil)
	cdn.Serve("/blob/1?sig=2", pdf("call"))
	cdn.Serve("/blob/2?name=budget.pdf", pdf("budget"))
	w.Site.Redirect("/call.pdf", cdn.URL("/blob/1?sig=2"), http.StatusFound)
	w.Site.Redirect("/download?id=4", cdn.URL("/blob/2?name=budget.pdf"), http.StatusFound)
	w.CrawlWith(source.Choices{Files: []string{"pdf"}})
	w.WantStored("/", "/call.pdf", "/download?id=4")
}

func TestAMovedPageKeepsItsRoom(t *testing.T) {
	w := testapp.New(t, testapp.Town("/old"))
	w.Baseline(source.Choices{MaxPages: new(2)})
	w.Site.Set("/new", testapp.Article("/old"))
	w.Site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.Full()
	w.WantStored("/", "/new")
}

func TestLiftingANofollowHeaderOpensTheLinks(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Site.Serve("/", testsite.Reply{Header: http.Header{"X-Robots-Tag": {"nofollow"}}, Body: testapp.Article("Home", "/a")})
	w.WantWarning(w.Crawl(), "says nofollow")
	w.WantStored("/")
	w.Site.Set("/", testapp.Article("Home", "/a"))
	w.Full()
	w.WantStored("/", "/a")
}

func TestAPassingRedirectDoesNotReplaceAKeeper(t *testing.T) {
	pages := testapp.Town("/a", "/b")
	pages["/b"] = pages["/a"]
	w := testapp.New(t, pages)
	w.Baseline(testapp.Always())
	w.Site.Redirect("/a", "/", http.StatusFound)
	w.Crawl()
	w.Site.Set("/a", pages["/a"])
	w.Crawl()
	w.WantEvents()
	w.WantStored("/", "/a")
}
