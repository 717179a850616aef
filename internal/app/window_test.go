package app_test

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
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// windowsOf gives every page the same window.
func windowsOf(window time.Duration) source.Choices {
	return source.Choices{RevisitMin: new(source.Duration(window)), RevisitMax: new(source.Duration(window))}
}

func (w *world) window(path string) time.Duration {
	w.t.Helper()
	page := w.pages()[path]
	return page.NextVisit.Sub(page.LastVisited)
}

// reworded is the article with a word more. Unlike a new paragraph, which might be a banner, that
// sends the run to no other page.
func reworded(topic, word string) string {
	return strings.Replace(article(topic), "<p>The", "<p>The "+word, 1)
}

// busyNights runs for some nights, and edits one page before each.
func (w *world) busyNights(nights int, path string) {
	w.t.Helper()
	for range nights {
		w.site.Set(path, reworded(path, fmt.Sprintf("form-%x", w.clock.Now().YearDay())))
		w.nextNight()
	}
}

// wantVisited checks what was requested since the last call, besides what every run reads.
func (w *world) wantVisited(paths ...string) {
	w.t.Helper()
	var got []string
	for _, request := range w.site.Requests() {
		got = append(got, request.URI)
	}
	w.site.Forget()
	w.wantSame("requests", append([]string{"/robots.txt", "/sitemap.xml", "/"}, paths...), got)
}

func (w *world) wantModified(path string, date time.Time, origin source.DateOrigin) {
	w.t.Helper()
	if page := w.pages()[path]; !page.LastModified.Equal(date) || page.LastModifiedFrom != origin {
		w.t.Errorf("%s was modified %s by its %q, want %s by its %q", path, page.LastModified, page.LastModifiedFrom, date, origin)
	}
}

// wantSent checks a header of the last request for a path.
func (w *world) wantSent(path, header, want string) {
	w.t.Helper()
	for _, request := range slices.Backward(w.site.Requests()) {
		if request.URI == path {
			if got := request.Header.Get(header); got != want {
				w.t.Errorf("%s was requested with %s %q, want %q", path, header, got, want)
			}
			return
		}
	}
	w.t.Errorf("%s was not requested", path)
}

type lastmods map[string]time.Time

func (w *world) serveDates(dates lastmods) {
	var body strings.Builder
	for path, date := range dates {
		fmt.Fprintf(&body, "<url><loc>%s</loc><lastmod>%s</lastmod></url>", w.site.URL(path), date.Format(time.RFC3339))
	}
	w.site.Serve("/sitemap.xml", testsite.Reply{Body: "<urlset>" + body.String() + "</urlset>"})
}

func (w *world) serveModified(path, body string, date time.Time) {
	w.site.Serve(path, testsite.Reply{Body: body, Header: http.Header{"Last-Modified": {date.Format(http.TimeFormat)}}})
}

func (w *world) serveTagged(path, body, tag string) {
	w.site.Serve(path, testsite.Reply{Body: body, Header: http.Header{"Etag": {tag}}})
}

func newYear(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

func TestWindowsLengthenAndShortenOverWeeks(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline()
	w.busyNights(42, "/a")
	w.wantRequests("/a", 2*42) // each change is confirmed by a second fetch
	quiet := w.window("/b")
	if visits := w.site.Count("/b"); visits > 21 || quiet < 5*day {
		t.Errorf("in six quiet weeks /b had %d visits, and its window is %s", visits, quiet)
	}
	w.busyNights(28, "/b")
	if a, b := w.window("/a"), w.window("/b"); a < 2*day || b > day {
		t.Errorf("four weeks after they swapped, the quiet page's window is %s, and the busy one's %s", a, b)
	}
}

func TestANewPageBorrowsTheWindowOfItsSiblings(t *testing.T) {
	w := newWorld(t, town("/law/a"))
	w.baseline()
	first := w.window("/law/a")
	w.clock.Advance(28 * day)
	w.crawl()
	w.site.Set("/", article("Home", "/law/a", "/law/b"))
	w.site.Set("/law/b", article("/law/b"))
	w.nextNight()
	if borrowed := w.window("/law/b"); first > day || borrowed < 4*day {
		t.Errorf("a new page has a window of %s on a new site, and of %s on a quiet one", first, borrowed)
	}
}

func TestNewPagesBorrowFromTheirOwnFolder(t *testing.T) {
	w := newWorld(t, town("/news/a", "/law/a"))
	w.baseline()
	w.busyNights(28, "/news/a")
	for path, page := range town("/news/a", "/law/a", "/news/b", "/law/b") {
		w.site.Set(path, page)
	}
	w.nextNight()
	if news, law := w.window("/news/b"), w.window("/law/b"); news <= 0 || news > day || law < 4*day {
		t.Errorf("the new page among busy ones has a window of %s, and that among quiet ones %s", news, law)
	}
}

func TestWithNothingDueOnlyRobotsSitemapsAndTheHomePageAreRead(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.serveDates(lastmods{"/a": newYear(2020)})
	w.baseline()
	w.site.Set("/a", reworded("/a", "new"))
	w.clock.Advance(time.Hour)
	w.wantCounts(w.crawl(), source.Counts{Unchanged: 1, Fresh: 2})
	w.wantVisited()
	w.wantEvents()

	w.wantCounts(w.full(), source.Counts{Changed: 1, Unchanged: 2})
	w.wantSent("/b", "If-None-Match", "")
	w.wantEvents("changed /a")
}

func TestAPageIsCheckedThoughAllThatLinksItIsFreshOrUnmodified(t *testing.T) {
	pages := town("/list")
	pages["/list"], pages["/a"] = article("List", "/a", "/later"), article("/a")
	pages["/later"] = article("/later")
	w := newWorld(t, pages)
	w.baseline(source.Choices{Exclude: w.patterns("/later")})
	w.override("/list", source.Override{Revisit: new(30 * source.Day)})
	w.site.Set("/a", reworded("/a", "new"))
	w.nextNight()
	w.wantRequests("/list", 0)
	w.wantEvents("changed /a")

	w.crawlWith(source.Choices{Exclude: w.patterns("/other")})
	w.wantRequests("/list", 0)
	w.wantStored("/", "/list", "/a", "/later")
}

func TestAPageDueMinutesAfterTonightsRunIsTakenTonight(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.baseline(windowsOf(2 * day))
	w.nextNight()
	w.wantVisited()
	w.clock.Advance(day - 10*time.Minute)
	w.crawl()
	w.wantVisited("/a")
}

func TestOverridesWinOverWhatIsLearned(t *testing.T) {
	w := newWorld(t, town("/news/a", "/news/old", "/b"))
	w.baseline()
	w.override("/news/", source.Override{Revisit: new(source.Duration(10 * time.Minute))})
	w.override(w.site.URL("/news/old"), source.Override{Revisit: new(60 * source.Day)})
	w.clock.Advance(10 * time.Minute)
	w.crawl()
	w.wantVisited("/news/a")
	w.clock.Advance(30 * day)
	w.crawl()
	w.wantVisited("/news/a", "/b")
	w.full()
	w.wantVisited("/news/a", "/news/old", "/b")

	_, removalErr := w.app.Sources.RemoveOverride(t.Context(), name, "/news/")
	w.check(removalErr)
	w.clock.Advance(time.Hour)
	w.crawl()
	w.wantVisited()
}

func TestANewerSitemapDateMakesAPageDueOnceAndAnOldOneNeverPostpones(t *testing.T) {
	w := newWorld(t, town("/a", "/b", "/c"))
	w.serveDates(lastmods{"/a": newYear(2020), "/b": newYear(2020)})
	w.baseline(windowsOf(4 * day))
	w.site.Set("/a", reworded("/a", "new"))
	w.site.Set("/b", reworded("/b", "new"))
	w.serveDates(lastmods{"/a": w.clock.Now().Add(time.Hour), "/b": newYear(2020), "/c": newYear(2021)})
	w.nextNight()
	w.wantEvents("changed /a")
	w.wantRequests("/b", 0)
	w.wantRequests("/c", 0)
	w.site.Forget()
	w.nextNight()
	w.wantVisited()
	w.nextNight()
	w.nextNight()
	w.wantEvents("changed /b")
}

func TestASitemapThatStampsEverythingNowIsDistrusted(t *testing.T) {
	w := newWorld(t, town("/a", "/b", "/c"))
	stamp := func() {
		now := w.clock.Now()
		w.serveDates(lastmods{"/": now, "/a": now, "/b": now, "/c": now})
	}
	stamp()
	w.baseline(windowsOf(7 * day))
	for range 3 {
		w.clock.Advance(day)
		stamp()
		w.crawl()
		w.wantVisited()
	}
	w.wantModified("/a", time.Time{}, "")
}

func TestLastModifiedComesFromAChangeThenTheSitemapThenTheHeader(t *testing.T) {
	w := newWorld(t, town("/both", "/header", "/none"))
	w.serveModified("/both", article("/both"), newYear(2021))
	w.serveModified("/header", article("/header"), newYear(2021))
	w.serveDates(lastmods{"/": newYear(2019), "/both": newYear(2020)})
	wantFirstDates := func() {
		t.Helper()
		w.wantModified("/", newYear(2019), source.FromSitemap)
		w.wantModified("/both", newYear(2020), source.FromSitemap)
		w.wantModified("/header", newYear(2021), source.FromHeader)
		w.wantModified("/none", time.Time{}, "")
	}
	w.baseline(always())
	wantFirstDates()

	// Newer dates on the same content are no change.
	w.serveModified("/header", article("/header"), newYear(2022))
	w.serveDates(lastmods{"/both": newYear(2022)})
	w.nextNight()
	wantFirstDates()

	w.site.Remove("/sitemap.xml")
	w.site.Set("/both", article("/both"))
	w.site.Set("/header", article("/header"))
	w.nextNight()
	wantFirstDates()

	w.site.Set("/both", reworded("/both", "new"))
	w.nextNight()
	changed := w.pages()["/both"].LastVisited
	w.serveDates(lastmods{"/both": changed.Add(time.Hour)})
	w.nextNight()
	w.wantModified("/both", changed, source.FromContent)
	w.wantEvents("changed /both")
}

func TestEveryPageOfAFirstRunGetsItsSitemapDate(t *testing.T) {
	paths := numbered("/p%02d", 40)
	w := newWorld(t, town(paths...))
	dates := lastmods{}
	for i, path := range paths {
		dates[path] = newYear(1980 + i)
	}
	w.serveDates(dates)
	w.baseline()
	for path, date := range dates {
		w.wantModified(path, date, source.FromSitemap)
	}
	w.crawl()
	w.wantVisited()
}

func TestLastVisitedMovesOnEveryVisit(t *testing.T) {
	w := newWorld(t, town("/unmodified", "/same", "/changed", "/failing", "/fresh"))
	w.baseline(always())
	w.override("/fresh", source.Override{Revisit: new(30 * source.Day)})
	w.serveTagged("/same", article("/same"), `"new"`)
	w.site.Set("/changed", reworded("/changed", "new"))
	w.site.Remove("/failing")
	tonight := w.clock.Now().Add(day)
	w.nextNight()
	for path, page := range w.pages() {
		if page.LastVisited.Before(tonight.Truncate(time.Second)) != (path == "/fresh") {
			t.Errorf("after the run of %s, %s was last visited %s", tonight, path, page.LastVisited)
		}
	}
}

// nextHour makes a run too soon for any page to be downloaded as a test of its validators.
func (w *world) nextHour() source.Run {
	w.t.Helper()
	w.clock.Advance(time.Hour)
	return w.crawl()
}

func TestValidatorsAreEchoedVerbatim(t *testing.T) {
	w := newWorld(t, town("/tagged", "/dated"))
	w.serveTagged("/tagged", article("/tagged"), `W/"v1"`)
	w.serveModified("/dated", article("/dated"), newYear(2020))
	w.baseline(always())
	for range 2 { // a 304 leaves them as they are
		w.wantCounts(w.nextHour(), source.Counts{Unchanged: 3})
		w.wantSent("/tagged", "If-None-Match", `W/"v1"`)
		w.wantSent("/dated", "If-Modified-Since", newYear(2020).Format(http.TimeFormat))
	}
	w.serveTagged("/tagged", article("/tagged"), `"v2"`)
	w.nextHour()
	w.nextHour()
	w.wantSent("/tagged", "If-None-Match", `"v2"`)
	w.wantEvents()
}

func TestALyingValidatorIsDistrustedForAMonth(t *testing.T) {
	for _, loseCatalog := range []bool{false, true} {
		t.Run(fmt.Sprint("catalog lost ", loseCatalog), func(t *testing.T) {
			w := newWorld(t, town("/a"))
			w.useFiles()
			w.serveTagged("/a", article("/a"), `"stuck"`)
			w.baseline(always())
			if loseCatalog {
				w.restart(func() { w.check(os.Remove(filepath.Join(w.config.DataDir, "catalog.db"))) })
				w.crawl()
			}
			w.serveTagged("/a", reworded("/a", "new"), `"stuck"`)
			for _, want := range [][]string{nil, {"changed /a"}, nil} {
				w.nextNight()
				w.wantEvents(want...)
			}
			w.wantSent("/a", "If-None-Match", "")
			w.clock.Advance(30 * day)
			w.crawl()
			w.nextHour()
			w.wantSent("/a", "If-None-Match", `"stuck"`)
		})
	}
}

func TestTheTagOfABodyThatWasNotAcceptedIsNotKept(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.serveTagged("/a", article("/a"), `"v1"`)
	w.baseline(always())
	w.serveTagged("/a", `<title>Checking your browser</title><script src="/challenge.js"></script>`, `"v2"`)
	w.nextHour()
	w.serveTagged("/a", reworded("/a", "new"), `"v2"`)
	w.site.Forget()
	w.nextHour()
	// A second fetch, which checks the change, may follow.
	requests := w.site.Requests()
	if first := slices.IndexFunc(requests, func(r testsite.Request) bool { return r.URI == "/a" }); first < 0 || requests[first].Header.Get("If-None-Match") != `"v1"` {
		t.Errorf("/a was not first asked for with its stored tag: %v", requests)
	}
	w.nextHour()
	w.wantEvents("changed /a")
}

func TestALastModifiedInTheFutureIsNeitherSentBackNorShown(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.serveModified("/a", article("/a"), newYear(2049))
	w.baseline(always())
	w.wantModified("/a", time.Time{}, "")
	w.serveModified("/a", reworded("/a", "new"), newYear(2049))
	w.nextNight()
	w.wantSent("/a", "If-Modified-Since", "")
	w.wantEvents("changed /a")
}

func TestPagesThatNothingLinksAnyMoreStayAndAreStillChecked(t *testing.T) {
	paths := numbered("/p%02d", 20)
	w := newWorld(t, town(paths...))
	w.baseline(always())
	w.site.Set("/", article("Home"))
	for range 5 {
		w.nextNight()
	}
	w.site.Set("/p07", reworded("/p07", "new"))
	w.nextNight()
	w.wantEvents("changed /", "changed /p07")
	w.wantStored(append(paths, "/")...)
}
