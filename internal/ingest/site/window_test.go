package site_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// windowsOf gives every page the same window.
func windowsOf(window time.Duration) source.Choices {
	return source.Choices{RevisitMin: new(source.Duration(window)), RevisitMax: new(source.Duration(window))}
}

func window(w *testapp.World, path string) time.Duration {
	w.T.Helper()
	page := w.Pages()[path]
	return page.NextVisit.Sub(page.LastVisited)
}

// wantVisited checks what was requested since the last call, besides what every run reads.
func wantVisited(w *testapp.World, paths ...string) {
	w.T.Helper()
	var got []string
	for _, request := range w.Site.Requests() {
		got = append(got, request.URI)
	}
	w.Site.Forget()
	w.WantSame("requests", append([]string{"/robots.txt", "/sitemap.xml", "/"}, paths...), got)
}

func wantModified(w *testapp.World, path string, date time.Time, origin source.DateOrigin) {
	w.T.Helper()
	if page := w.Pages()[path]; !page.LastModified.Equal(date) || page.LastModifiedFrom != origin {
		w.T.Errorf("%s was modified %s by its %q, want %s by its %q", path, page.LastModified, page.LastModifiedFrom, date, origin)
	}
}

// wantSent checks a header of the last request for a path.
func wantSent(w *testapp.World, path, header, want string) {
	w.T.Helper()
	for _, request := range slices.Backward(w.Site.Requests()) {
		if request.URI == path {
			if got := request.Header.Get(header); got != want {
				w.T.Errorf("%s was requested with %s %q, want %q", path, header, got, want)
			}
			return
		}
	}
	w.T.Errorf("%s was not requested", path)
}

type lastmods map[string]time.Time

func serveDates(w *testapp.World, dates lastmods) {
	var body strings.Builder
	for path, date := range dates {
		fmt.Fprintf(&body, "<url><loc>%s</loc><lastmod>%s</lastmod></url>", w.Site.URL(path), date.Format(time.RFC3339))
	}
	w.Site.Serve("/sitemap.xml", testsite.Reply{Body: "<urlset>" + body.String() + "</urlset>"})
}

func serveModified(w *testapp.World, path, body string, date time.Time) {
	w.Site.Serve(path, testsite.Reply{Body: body, Header: http.Header{"Last-Modified": {date.Format(http.TimeFormat)}}})
}

func serveTagged(w *testapp.World, path, body, tag string) {
	w.Site.Serve(path, testsite.Reply{Body: body, Header: http.Header{"Etag": {tag}}})
}

func newYear(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

func TestWindowsLengthenAndShortenOverWeeks(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline()
	w.BusyNights(42, "/a")
	w.WantRequests("/a", 2*42) // each change is confirmed by a second fetch
	quiet := window(w, "/b")
	if visits := w.Site.Count("/b"); visits > 21 || quiet < 5*testapp.Day {
		t.Errorf("in six quiet weeks /b had %d visits, and its window is %s", visits, quiet)
	}
	w.BusyNights(28, "/b")
	if a, b := window(w, "/a"), window(w, "/b"); a < 2*testapp.Day || b > testapp.Day {
		t.Errorf("four weeks after they swapped, the quiet page's window is %s, and the busy one's %s", a, b)
	}
}

func TestANewPageBorrowsTheWindowOfItsSiblings(t *testing.T) {
	w := testapp.New(t, testapp.Town("/law/a"))
	w.Baseline()
	first := window(w, "/law/a")
	w.Clock.Advance(28 * testapp.Day)
	w.Crawl()
	w.Site.Set("/", testapp.Article("Home", "/law/a", "/law/b"))
	w.Site.Set("/law/b", testapp.Article("/law/b"))
	w.NextNight()
	if borrowed := window(w, "/law/b"); first > testapp.Day || borrowed < 4*testapp.Day {
		t.Errorf("a new page has a window of %s on a new site, and of %s on a quiet one", first, borrowed)
	}
}

func TestNewPagesBorrowFromTheirOwnFolder(t *testing.T) {
	w := testapp.New(t, testapp.Town("/news/a", "/law/a"))
	w.Baseline()
	w.BusyNights(28, "/news/a")
	for path, page := range testapp.Town("/news/a", "/law/a", "/news/b", "/law/b") {
		w.Site.Set(path, page)
	}
	w.NextNight()
	if news, law := window(w, "/news/b"), window(w, "/law/b"); news <= 0 || news > testapp.Day || law < 4*testapp.Day {
		t.Errorf("the new page among busy ones has a window of %s, and that among quiet ones %s", news, law)
	}
}

func TestWithNothingDueOnlyRobotsSitemapsAndTheHomePageAreRead(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	serveDates(w, lastmods{"/a": newYear(2020)})
	w.Baseline()
	w.Site.Set("/a", testapp.Reworded("/a", "new"))
	w.Clock.Advance(time.Hour)
	w.WantCounts(w.Crawl(), source.Counts{Unchanged: 1, Fresh: 2})
	wantVisited(w)
	w.WantEvents()

	w.WantCounts(w.Full(), source.Counts{Changed: 1, Unchanged: 2})
	wantSent(w, "/b", "If-None-Match", "")
	w.WantEvents("changed /a")
}

func TestAPageIsCheckedThoughAllThatLinksItIsFreshOrUnmodified(t *testing.T) {
	pages := testapp.Town("/list")
	pages["/list"], pages["/a"] = testapp.Article("List", "/a", "/later"), testapp.Article("/a")
	pages["/later"] = testapp.Article("/later")
	w := testapp.New(t, pages)
	w.Baseline(source.Choices{Exclude: w.Patterns("/later")})
	w.Override("/list", source.Override{Revisit: new(30 * source.Day)})
	w.Site.Set("/a", testapp.Reworded("/a", "new"))
	w.NextNight()
	w.WantRequests("/list", 0)
	w.WantEvents("changed /a")

	w.CrawlWith(source.Choices{Exclude: w.Patterns("/other")})
	w.WantRequests("/list", 0)
	w.WantStored("/", "/list", "/a", "/later")
}

func TestAPageDueMinutesAfterTonightsRunIsTakenTonight(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Baseline(windowsOf(2 * testapp.Day))
	w.NextNight()
	wantVisited(w)
	w.Clock.Advance(testapp.Day - 10*time.Minute)
	w.Crawl()
	wantVisited(w, "/a")
}

func TestOverridesWinOverWhatIsLearned(t *testing.T) {
	w := testapp.New(t, testapp.Town("/news/a", "/news/old", "/b"))
	w.Baseline()
	w.Override("/news/", source.Override{Revisit: new(source.Duration(10 * time.Minute))})
	w.Override(w.Site.URL("/news/old"), source.Override{Revisit: new(60 * source.Day)})
	w.Clock.Advance(10 * time.Minute)
	w.Crawl()
	wantVisited(w, "/news/a")
	w.Clock.Advance(30 * testapp.Day)
	w.Crawl()
	wantVisited(w, "/news/a", "/b")
	w.Full()
	wantVisited(w, "/news/a", "/news/old", "/b")

	_, removalErr := w.App.Sources.RemoveOverride(t.Context(), testapp.Name, "/news/")
	w.Check(removalErr)
	w.Clock.Advance(time.Hour)
	w.Crawl()
	wantVisited(w)
}

func TestANewerSitemapDateMakesAPageDueOnceAndAnOldOneNeverPostpones(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b", "/c"))
	serveDates(w, lastmods{"/a": newYear(2020), "/b": newYear(2020)})
	w.Baseline(windowsOf(4 * testapp.Day))
	w.Site.Set("/a", testapp.Reworded("/a", "new"))
	w.Site.Set("/b", testapp.Reworded("/b", "new"))
	serveDates(w, lastmods{"/a": w.Clock.Now().Add(time.Hour), "/b": newYear(2020), "/c": newYear(2021)})
	w.NextNight()
	w.WantEvents("changed /a")
	w.WantRequests("/b", 0)
	w.WantRequests("/c", 0)
	w.Site.Forget()
	w.NextNight()
	wantVisited(w)
	w.NextNight()
	w.NextNight()
	w.WantEvents("changed /b")
}

func TestASitemapThatStampsEverythingNowIsDistrusted(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b", "/c"))
	stamp := func() {
		now := w.Clock.Now()
		serveDates(w, lastmods{"/": now, "/a": now, "/b": now, "/c": now})
	}
	stamp()
	w.Baseline(windowsOf(7 * testapp.Day))
	for range 3 {
		w.Clock.Advance(testapp.Day)
		stamp()
		w.Crawl()
		wantVisited(w)
	}
	wantModified(w, "/a", time.Time{}, "")
}

func TestLastModifiedComesFromAChangeThenTheSitemapThenTheHeader(t *testing.T) {
	w := testapp.New(t, testapp.Town("/both", "/header", "/none"))
	serveModified(w, "/both", testapp.Article("/both"), newYear(2021))
	serveModified(w, "/header", testapp.Article("/header"), newYear(2021))
	serveDates(w, lastmods{"/": newYear(2019), "/both": newYear(2020)})
	wantFirstDates := func() {
		t.Helper()
		wantModified(w, "/", newYear(2019), source.FromSitemap)
		wantModified(w, "/both", newYear(2020), source.FromSitemap)
		wantModified(w, "/header", newYear(2021), source.FromHeader)
		wantModified(w, "/none", time.Time{}, "")
	}
	w.Baseline(testapp.Always())
	wantFirstDates()

	// Newer dates on the same content are no change.
	serveModified(w, "/header", testapp.Article("/header"), newYear(2022))
	serveDates(w, lastmods{"/both": newYear(2022)})
	w.NextNight()
	wantFirstDates()

	w.Site.Remove("/sitemap.xml")
	w.Site.Set("/both", testapp.Article("/both"))
	w.Site.Set("/header", testapp.Article("/header"))
	w.NextNight()
	wantFirstDates()

	w.Site.Set("/both", testapp.Reworded("/both", "new"))
	w.NextNight()
	changed := w.Pages()["/both"].LastVisited
	serveDates(w, lastmods{"/both": changed.Add(time.Hour)})
	w.NextNight()
	wantModified(w, "/both", changed, source.FromContent)
	w.WantEvents("changed /both")
}

func TestEveryPageOfAFirstRunGetsItsSitemapDate(t *testing.T) {
	paths := testapp.Numbered("/p%02d", 40)
	w := testapp.New(t, testapp.Town(paths...))
	dates := lastmods{}
	for i, path := range paths {
		dates[path] = newYear(1980 + i)
	}
	serveDates(w, dates)
	w.Baseline()
	for path, date := range dates {
		wantModified(w, path, date, source.FromSitemap)
	}
	w.Crawl()
	wantVisited(w)
}

func TestLastVisitedMovesOnEveryVisit(t *testing.T) {
	w := testapp.New(t, testapp.Town("/unmodified", "/same", "/changed", "/failing", "/fresh"))
	w.Baseline(testapp.Always())
	w.Override("/fresh", source.Override{Revisit: new(30 * source.Day)})
	serveTagged(w, "/same", testapp.Article("/same"), `"new"`)
	w.Site.Set("/changed", testapp.Reworded("/changed", "new"))
	w.Site.Remove("/failing")
	tonight := w.Clock.Now().Add(testapp.Day)
	w.NextNight()
	for path, page := range w.Pages() {
		if page.LastVisited.Before(tonight.Truncate(time.Second)) != (path == "/fresh") {
			t.Errorf("after the run of %s, %s was last visited %s", tonight, path, page.LastVisited)
		}
	}
}

// nextHour makes a run too soon for any page to be downloaded as a test of its validators.
func nextHour(w *testapp.World) source.Run {
	w.T.Helper()
	w.Clock.Advance(time.Hour)
	return w.Crawl()
}

func TestValidatorsAreEchoedVerbatim(t *testing.T) {
	w := testapp.New(t, testapp.Town("/tagged", "/dated"))
	serveTagged(w, "/tagged", testapp.Article("/tagged"), `W/"v1"`)
	serveModified(w, "/dated", testapp.Article("/dated"), newYear(2020))
	w.Baseline(testapp.Always())
	for range 2 { // a 304 leaves them as they are
		w.WantCounts(nextHour(w), source.Counts{Unchanged: 3})
		wantSent(w, "/tagged", "If-None-Match", `W/"v1"`)
		wantSent(w, "/dated", "If-Modified-Since", newYear(2020).Format(http.TimeFormat))
	}
	serveTagged(w, "/tagged", testapp.Article("/tagged"), `"v2"`)
	nextHour(w)
	nextHour(w)
	wantSent(w, "/tagged", "If-None-Match", `"v2"`)
	w.WantEvents()
}

func TestALyingValidatorIsDistrustedForAMonth(t *testing.T) {
	for _, loseCatalog := range []bool{false, true} {
		t.Run(fmt.Sprint("catalog lost ", loseCatalog), func(t *testing.T) {
			w := testapp.New(t, testapp.Town("/a"))
			w.UseFiles()
			serveTagged(w, "/a", testapp.Article("/a"), `"stuck"`)
			w.Baseline(testapp.Always())
			if loseCatalog {
				w.Restart(func() { w.Check(os.Remove(filepath.Join(w.Config.DataDir, "catalog.db"))) })
				w.Crawl()
			}
			serveTagged(w, "/a", testapp.Reworded("/a", "new"), `"stuck"`)
			for _, want := range [][]string{nil, {"changed /a"}, nil} {
				w.NextNight()
				w.WantEvents(want...)
			}
			wantSent(w, "/a", "If-None-Match", "")
			w.Clock.Advance(30 * testapp.Day)
			w.Crawl()
			nextHour(w)
			wantSent(w, "/a", "If-None-Match", `"stuck"`)
		})
	}
}

func TestTheTagOfABodyThatWasNotAcceptedIsNotKept(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	serveTagged(w, "/a", testapp.Article("/a"), `"v1"`)
	w.Baseline(testapp.Always())
	serveTagged(w, "/a", `<title>Checking your browser</title><script src="/challenge.js"></script>`, `"v2"`)
	nextHour(w)
	serveTagged(w, "/a", testapp.Reworded("/a", "new"), `"v2"`)
	w.Site.Forget()
	nextHour(w)
	// A second fetch, which checks the change, may follow.
	requests := w.Site.Requests()
	if first := slices.IndexFunc(requests, func(r testsite.Request) bool { return r.URI == "/a" }); first < 0 || requests[first].Header.Get("If-None-Match") != `"v1"` {
		t.Errorf("/a was not first asked for with its stored tag: %v", requests)
	}
	nextHour(w)
	w.WantEvents("changed /a")
}

func TestALastModifiedInTheFutureIsNeitherSentBackNorShown(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	serveModified(w, "/a", testapp.Article("/a"), newYear(2049))
	w.Baseline(testapp.Always())
	wantModified(w, "/a", time.Time{}, "")
	serveModified(w, "/a", testapp.Reworded("/a", "new"), newYear(2049))
	w.NextNight()
	wantSent(w, "/a", "If-Modified-Since", "")
	w.WantEvents("changed /a")
}

func TestPagesThatNothingLinksAnyMoreStayAndAreStillChecked(t *testing.T) {
	paths := testapp.Numbered("/p%02d", 20)
	w := testapp.New(t, testapp.Town(paths...))
	w.Baseline(testapp.Always())
	w.Site.Set("/", testapp.Article("Home"))
	for range 5 {
		w.NextNight()
	}
	w.Site.Set("/p07", testapp.Reworded("/p07", "new"))
	w.NextNight()
	w.WantEvents("changed /", "changed /p07")
	w.WantStored(append(paths, "/")...)
}
