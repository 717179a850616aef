package app_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func withHead(page, element string) string {
	return strings.Replace(page, "<title>", element+"<title>", 1)
}

func metaRobots(content string) string { return `<meta name="robots" content="` + content + `">` }

func pdf(content string) testsite.Reply {
	return testsite.Reply{ContentType: "application/pdf", Body: "%PDF-1.4 " + content}
}

func TestRobotsTxt(t *testing.T) {
	w := newWorld(t, town("/private/a", "/public", "/mine"))
	w.site.Set("/robots.txt", "\xEF\xBB\xBFUser-agent: *\nDisallow: /private")
	w.baseline()
	w.wantStored("/", "/public", "/mine")
	why, err := w.app.Pages.Why(t.Context(), w.site.URL("/private/a"))
	if w.check(err); why.Reason != source.Robots || !strings.Contains(why.Why, "Disallow: /private") {
		t.Errorf("why = %+v", why)
	}

	w.run(runs.CrawlRequest{RunOptions: source.RunOptions{IgnoreRobots: true}})
	w.wantEvents("baseline /private/a")
	w.site.Forget()
	w.crawl()
	w.wantEvents("removed /private/a robots")
	w.wantRequests("/private/a", 0)

	w.crawlWith(source.Choices{RobotsTxt: new("User-agent: *\nAllow: /private/a\nDisallow: /mine")})
	w.wantStored("/", "/public", "/private/a")
	w.wantEvents("returned /private/a", "removed /mine robots")
}

func TestCrawlDelaySpacesRequests(t *testing.T) {
	w := newWorld(t, town("/a", "/b", "/c"))
	w.site.Set("/robots.txt", "User-agent: *\nCrawl-delay: 10")
	if run := w.crawl(); run.Seconds < 10*float64(run.Requests-2) {
		t.Errorf("%d requests took %.0f s", run.Requests, run.Seconds)
	}
}

func TestAnUnavailableRobotsTxtPostponesUnlessACopyIsSaved(t *testing.T) {
	w := newWorld(t, town("/a", "/private"))
	unavailable := testsite.Reply{Status: http.StatusServiceUnavailable, Body: "<h1>Oops</h1>"}
	w.site.Serve("/robots.txt", unavailable)
	if run := w.try(runs.CrawlRequest{}); run.Status != source.Postponed {
		t.Errorf("the run is %s", run.Status)
	}
	w.wantRequests("/", 0)

	w.site.Set("/robots.txt", "User-agent: *\nDisallow: /private")
	w.crawl()
	w.site.Serve("/robots.txt", unavailable)
	w.wantCounts(w.full(), source.Counts{Unchanged: 2, Excluded: 1})
	w.wantRequests("/private", 0)
}

func TestNoindexAndNofollow(t *testing.T) {
	pages := town("/meta", "/header", "/nofollow", "/later")
	pages["/meta"] = withHead(article("Meta", "/behind-noindex"), metaRobots("NOINDEX"))
	pages["/nofollow"] = withHead(article("Nofollow", "/behind-nofollow"), metaRobots("nofollow"))
	pages["/behind-noindex"], pages["/behind-nofollow"] = article("Found"), article("Hidden")
	w := newWorld(t, pages)
	w.site.Serve("/header", testsite.Reply{Header: http.Header{"X-Robots-Tag": {"freshet: none"}}, Body: article("Header", "/behind-nofollow")})
	w.baseline(always())
	w.wantStored("/", "/nofollow", "/later", "/behind-noindex")
	w.wantPage("/meta", source.Excluded, source.NoIndex)
	w.wantPage("/header", source.Excluded, source.NoIndex)

	w.site.Set("/later", withHead(article("/later"), metaRobots("noindex")))
	w.crawl()
	w.site.Set("/later", article("/later"))
	w.crawl()
	events := w.wantEvents("removed /later noindex", "returned /later")
	if events[1].Revision != 3 {
		t.Errorf("the revision restarted: %d", events[1].Revision)
	}
	w.wantRequests("/behind-nofollow", 0)
}

func TestFilesAreDownloadedOnlyWhenWanted(t *testing.T) {
	w := newWorld(t, nil)
	cdn := testsite.New(t, town())
	cdn.Serve("/plan.pdf", pdf("plan"))
	w.site.Set("/", testsite.Page("Home", `<p><a href="/call.pdf">Call for tenders</a> <a href="/download?id=4">Budget</a>
		<a href="/copy.pdf">Copy</a> <a href="/photo.jpg">Photo</a> <a href="`+cdn.URL("/plan.pdf")+`">Plan</a> <a href="`+cdn.URL("/")+`">CDN</a></p>`))
	w.site.Serve("/call.pdf", pdf(`<a href="/inside">`))
	w.site.Serve("/copy.pdf", pdf(`<a href="/inside">`))
	w.site.Serve("/download?id=4", pdf("budget"))
	w.crawl()
	w.wantStored("/")
	w.wantPage("/call.pdf", source.Excluded, source.FormatDisabled)
	w.wantPage("/download?id=4", source.Excluded, source.FormatDisabled)
	w.wantRequests("/call.pdf", 0)
	w.events()

	w.crawlWith(source.Choices{Files: []string{"PDF"}})
	w.wantEvents("baseline /call.pdf", "baseline /download?id=4", "baseline "+cdn.URL("/plan.pdf"))
	w.wantPage("/copy.pdf", source.Excluded, source.Duplicate)
	w.wantRequests("/photo.jpg", 0)
	w.wantRequests("/inside", 0)
	if cdn.Count("/") > 0 {
		t.Error("a page on the other host was requested")
	}
	if title := w.pages()["/download?id=4"].Title; title != "Budget" {
		t.Errorf("the file's title is %q, want its link's text", title)
	}

	w.site.Serve("/download?id=4", pdf("new budget"))
	w.full()
	if e := w.wantEvents("changed /download?id=4"); e[0].Kind != "File" {
		t.Errorf("kind = %s", e[0].Kind)
	}
}

func TestMaxSize(t *testing.T) {
	pages := town("/big")
	pages["/big"] = edited("Big", strings.Repeat("long ", 2000))
	w := newWorld(t, pages)
	w.baseline(source.Choices{MaxSize: new(5 * source.KB)})
	w.wantPage("/big", source.Excluded, source.TooLarge)
	w.crawl()
	w.wantRequests("/big", 0)
	w.crawlWith(source.Choices{MaxSize: new(source.MB)})
	w.wantEvents("baseline /big")
}

func TestForceIndexOverridesEveryReasonForOnePage(t *testing.T) {
	forced := []string{"/private/a", "/noindex", "/big", "/file.pdf", "/twin2", "/unlinked"}
	pages := town("/private/a", "/private/ab", "/noindex", "/big", "/file.pdf", "/twin1", "/twin2")
	pages["/noindex"] = withHead(article("Noindex"), metaRobots("noindex"))
	pages["/big"] = edited("Big", strings.Repeat("long ", 2000))
	pages["/twin2"], pages["/unlinked"] = pages["/twin1"], article("Unlinked")
	w := newWorld(t, pages)
	w.site.Serve("/file.pdf", pdf("file"))
	w.site.Set("/robots.txt", "User-agent: *\nDisallow: /private")
	w.baseline(source.Choices{MaxSize: new(5 * source.KB)})
	w.wantStored("/", "/twin1")

	for _, path := range forced {
		w.override(path, source.Override{ForceIndex: true})
	}
	w.crawlWith(source.Choices{MaxPages: new(2)})
	w.wantEvents(each("baseline", forced)...)
	w.full()
	w.wantEvents()

	for _, path := range forced {
		_, removalErr := w.app.Sources.RemoveOverride(t.Context(), name, path)
		w.check(removalErr)
	}
	w.crawl()
	w.wantStored("/", "/twin1", "/unlinked")
}

func TestMaxPagesIsTheArchivesCapacity(t *testing.T) {
	paths := numbered("/p%d", 10)
	w := newWorld(t, town(paths...))
	run := w.crawlWith(source.Choices{MaxPages: new(4)})
	w.wantCounts(run, source.Counts{New: 4, Excluded: 7})
	w.wantWarning(run, "--max-pages")
	w.wantStored("/", "/p0", "/p1", "/p2")
	w.wantPage("/p9", source.Excluded, source.PageLimit)
	w.wantRequests("/p9", 0)
	w.events()

	w.site.Set("/p1", edited("/p1", "Still refreshed."))
	w.run(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}, Choices: source.Choices{MaxPages: new(2)}})
	w.wantEvents("changed /p1")
	w.crawlWith(source.Choices{MaxPages: new(6)})
	w.wantEvents("baseline /p3", "baseline /p4")
}

func TestWhichDuplicateIsKept(t *testing.T) {
	pages := town("/index.html", "/copy-long", "/copy", "/a", "/canonical-a")
	pages["/index.html"] = pages["/"]
	pages["/copy"], pages["/copy-long"] = article("Copy", "/a"), article("Copy")
	pages["/a"] = withHead(article("A"), `<link rel="canonical" href="/canonical-a">`)
	pages["/canonical-a"] = pages["/a"]
	w := newWorld(t, pages)
	w.baseline()
	w.wantStored("/", "/copy", "/canonical-a")
	if page := w.wantPage("/a", source.Excluded, source.Duplicate); page.DuplicateOf != w.site.URL("/canonical-a") {
		t.Errorf("/a is a duplicate of %s", page.DuplicateOf)
	}

	w.site.Set("/copy", article("Copy", "/c"))
	w.site.Set("/c", article("Copy"))
	w.full()
	w.wantNews()
	w.wantPage("/c", source.Excluded, source.Duplicate)
}

func TestTheKeptDuplicateDoesNotDependOnTheOrderOfTheCrawl(t *testing.T) {
	pages := testsite.Pages{"/": article("Home", "/twin-found-first"), "/b": article("Twin")}
	pages["/twin-found-first"] = article("Twin", "/p0")
	for i, path := range numbered("/p%d", 300) { // more than one batch lies between the twins
		pages[path] = article(path, numbered("/p%d", 300)[min(i+1, 299)])
	}
	pages["/p299"] = article("Last", "/b")
	w := newWorld(t, pages)
	w.crawl()
	w.wantPage("/b", source.Indexed, "")
	if page := w.wantPage("/twin-found-first", source.Excluded, source.Duplicate); page.Stored || page.DuplicateOf != w.site.URL("/b") {
		t.Errorf("the displaced page: %+v", page)
	}
}

func TestAnotherDuplicateTakesTheKeepersPlace(t *testing.T) {
	pages := town("/a", "/b", "/c")
	pages["/b"], pages["/c"] = pages["/a"], pages["/a"]
	w := newWorld(t, pages)
	w.baseline()
	w.override("/a$", source.Override{Revisit: new(source.Duration(0))})
	w.site.Set("/a", edited("/a", "It has diverged."))
	w.crawl()
	w.wantEvents("changed /a", "moved /a to /b")
	if of := w.pages()["/c"].DuplicateOf; of != w.site.URL("/b") {
		t.Errorf("/c is a duplicate of %s", of)
	}

	w.override("/b$", source.Override{Revisit: new(source.Duration(0))})
	w.site.Remove("/b")
	w.crawl()
	w.wantEvents("missing /b", "moved /b to /c")
}

func TestDuplicatesThatChangeTogetherGiveOneEvent(t *testing.T) {
	pages := town("/a", "/b")
	pages["/b"] = pages["/a"]
	w := newWorld(t, pages)
	w.baseline()
	w.override("/b$", source.Override{Revisit: new(source.Duration(0))}) // only the spare is due
	w.site.Set("/a", edited("/a", "News."))
	w.site.Set("/b", edited("/a", "News."))
	w.crawl()
	w.wantEvents("changed /a")
	w.wantStored("/", "/a")
}

func TestAFileBehindARedirectToAnotherHostIsStoredAsLinked(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": article("Home", "/call.pdf", "/download?id=4")})
	cdn := testsite.New(t, nil)
	cdn.Serve("/blob/1?sig=2", pdf("call"))
	cdn.Serve("/blob/2?name=budget.pdf", pdf("budget"))
	w.site.Redirect("/call.pdf", cdn.URL("/blob/1?sig=2"), http.StatusFound)
	w.site.Redirect("/download?id=4", cdn.URL("/blob/2?name=budget.pdf"), http.StatusFound)
	w.crawlWith(source.Choices{Files: []string{"pdf"}})
	w.wantStored("/", "/call.pdf", "/download?id=4")
}

func TestAMovedPageKeepsItsRoom(t *testing.T) {
	w := newWorld(t, town("/old"))
	w.baseline(source.Choices{MaxPages: new(2)})
	w.site.Set("/new", article("/old"))
	w.site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.full()
	w.wantStored("/", "/new")
}

func TestLiftingANofollowHeaderOpensTheLinks(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.site.Serve("/", testsite.Reply{Header: http.Header{"X-Robots-Tag": {"nofollow"}}, Body: article("Home", "/a")})
	w.wantWarning(w.crawl(), "says nofollow")
	w.wantStored("/")
	w.site.Set("/", article("Home", "/a"))
	w.full()
	w.wantStored("/", "/a")
}

func TestAPassingRedirectDoesNotReplaceAKeeper(t *testing.T) {
	pages := town("/a", "/b")
	pages["/b"] = pages["/a"]
	w := newWorld(t, pages)
	w.baseline(always())
	w.site.Redirect("/a", "/", http.StatusFound)
	w.crawl()
	w.site.Set("/a", pages["/a"])
	w.crawl()
	w.wantEvents()
	w.wantStored("/", "/a")
}
