package evidence_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// layout is a town's site whose pages share what stands above and below their own text.
type layout struct {
	*testapp.World
	paths        []string
	above, below string
	// extra is more text of a page's own.
	extra map[string]string
}

func newLayout(t *testing.T, pages int) *layout {
	t.Helper()
	return &layout{World: testapp.New(t, nil), paths: testapp.Numbered("/p%d", pages), extra: map[string]string{}}
}

func (l *layout) page(path, box string) string {
	return testsite.Page("About "+path, l.above+testapp.Prose(path)+l.extra[path]+l.below+box, l.paths...)
}

func (l *layout) publish() {
	for _, path := range append([]string{"/"}, l.paths...) {
		l.Site.Set(path, l.page(path, ""))
	}
}

func (l *layout) begin() {
	l.publish()
	l.Baseline()
}

// visit reads these pages alone, as when no others are due.
func (l *layout) visit(paths ...string) {
	l.T.Helper()
	l.Run(runs.CrawlRequest{RunOptions: source.RunOptions{Only: l.Patterns(paths...)}})
}

// wantChanged checks which pages changed, and allows others to be reindexed.
func (l *layout) wantChanged(paths ...string) map[string]event.Change {
	l.T.Helper()
	changes := map[string]event.Change{}
	var got []string
	for _, e := range l.Events() {
		if e.Type == event.PageChanged {
			changes[l.Path(e.Subject)], got = e.Data.Change, append(got, l.Path(e.Subject))
		}
	}
	l.WantSame("changed pages", paths, got)
	return changes
}

func (l *layout) wantDiff(got event.Change, added, removed string) {
	l.T.Helper()
	if got.Added != added || got.Removed != removed {
		l.T.Errorf("added %q and removed %q, want %q and %q", got.Added, got.Removed, added, removed)
	}
}

func headline(n int) string { return fmt.Sprintf("Council news number %d reaches the town", n) }

// headlines lists the news from one number down to another. The links lead off the site.
func headlines(newest, oldest int) string {
	var list strings.Builder
	for n := newest; n >= oldest; n-- {
		fmt.Fprintf(&list, `<li><a href="https://news.example/%d">%s</a></li>`, n, headline(n))
	}
	return "<ul>" + list.String() + "</ul>"
}

func newsBox(newest int) string {
	return "<div><h3>Latest news</h3>" + headlines(newest, newest-2) + "</div>"
}

const roadworks = "The High Street is closed for repairs until further notice."

func TestABannerChangesTheHomePageAloneThoughFewPagesAreDue(t *testing.T) {
	banners := map[string]string{
		"box":       "<div><h2>Notice</h2><p>" + roadworks + "</p></div>",
		"paragraph": "<p>" + roadworks + "</p>",
		"short":     "<div>Closed today</div>",
		"menu":      `<ul><li><a href="/p0">Bins</a></li><li><a href="/">Start</a></li></ul>`,
	}
	for kind, banner := range banners {
		for _, pages := range []int{1, 2, 12} {
			t.Run(fmt.Sprint(kind, pages), func(t *testing.T) {
				l := newLayout(t, pages)
				l.begin()
				l.above = banner
				l.publish()
				l.visit("/p0")
				l.WantNews("site changed")
				l.Full()
				l.WantNews("changed /")

				l.above = ""
				l.publish()
				l.Full()
				l.WantNews("changed /", "site changed")
			})
		}
	}
}

func TestABannerThatIsRewordedChangesTheHomePageAlone(t *testing.T) {
	for _, pages := range []int{2, 12} {
		t.Run(fmt.Sprint(pages), func(t *testing.T) {
			l := newLayout(t, pages)
			for day := range 3 {
				l.above = fmt.Sprintf("<p>The High Street is closed until %d March.</p>", day+1)
				if day == 0 {
					l.begin()
					continue
				}
				l.publish()
				l.visit("/p0")
				l.Full()
				l.wantChanged("/")
			}
		})
	}
}

func TestANewsBoxChangesNoPageButItsHeadlinesChangeTheListing(t *testing.T) {
	for _, listingHasBox := range []bool{true, false} {
		t.Run(fmt.Sprint(listingHasBox), func(t *testing.T) {
			l := newLayout(t, 10)
			publish := func(newest int) {
				l.below = newsBox(newest)
				l.publish()
				listing := "<div>" + headlines(newest, 1) + "</div>"
				if listingHasBox {
					listing += l.below
				}
				l.Site.Set("/p9", testsite.Page("News", listing, l.paths...))
			}
			publish(5)
			l.Baseline()
			if text := l.Text("/p1"); strings.Contains(text, "news") {
				t.Errorf("the box is in the text: %q", text)
			}
			if text := l.Text("/p9"); strings.Count(text, headline(5)) != 1 {
				t.Errorf("the listing should have its headline once: %q", text)
			}
			for newest := 6; newest < 9; newest++ {
				publish(newest)
				l.visit("/p2")
				l.Full()
				l.wantDiff(l.wantChanged("/", "/p9")["/p9"], headline(newest), "")
			}
		})
	}
}

func TestAPageStoredWithHeadlinesThatNoOtherPageShowedDoesNotChange(t *testing.T) {
	l := newLayout(t, 6)
	l.below = newsBox(3)
	l.begin()
	l.below, l.paths = newsBox(6), append(l.paths, "/new")
	l.publish()
	l.visit("/", "/new")
	l.WantNews("changed /", "created /new", "site changed")
	l.below = newsBox(9)
	l.publish()
	l.visit("/p1")
	l.Full()
	l.wantChanged("/")
}

func TestABoxThatRotatesChangesNoPage(t *testing.T) {
	boxes := map[string]string{
		"titled": "<div><h3>Did you know?</h3><p>The town has had %d mayors since its charter.</p></div>",
		"plain":  "<div>The town has had %d mayors since its charter.</div>",
		"links":  `<div><ul><li><a href="https://walks.example/%[1]d">Walk %[1]d by the river</a></li></ul></div>`,
	}
	for kind, box := range boxes {
		for _, texts := range []int{5, 1000} {
			t.Run(fmt.Sprint(kind, texts), func(t *testing.T) {
				l := newLayout(t, 8)
				var mu sync.Mutex
				random := rand.New(rand.NewPCG(1, 2))
				for _, path := range append([]string{"/"}, l.paths...) {
					l.Site.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
						mu.Lock()
						defer mu.Unlock()
						_, _ = io.WriteString(w, l.page(path, fmt.Sprintf(box, random.IntN(texts))))
					})
				}
				l.Baseline()
				for range 2 {
					l.Full()
					l.wantChanged()
				}
				mu.Lock()
				l.extra["/p3"] = "<p>" + roadworks + "</p>"
				mu.Unlock()
				l.Full()
				l.wantDiff(l.wantChanged("/p3")["/p3"], roadworks, "")
			})
		}
	}
}

func TestARealChangeBesideANewBannerIsShownAlone(t *testing.T) {
	const monday, friday = "The desk is open on Monday.", "The desk is open on Friday."
	for kind, edit := range map[string][2]string{"reworded": {monday, friday}, "added": {"", friday}, "removed": {monday, ""}} {
		t.Run(kind, func(t *testing.T) {
			l := newLayout(t, 10)
			l.extra["/p4"] = "<p>" + edit[0] + "</p>"
			l.begin()
			l.above, l.extra["/p4"] = "<p>"+roadworks+"</p>", "<p>"+edit[1]+"</p>"
			l.publish()
			l.visit("/p4")
			got := l.wantChanged("/p4")["/p4"]
			l.wantDiff(got, edit[1], edit[0])
			if strings.Contains(got.Diff+l.Text("/p4"), roadworks) {
				t.Errorf("the banner is in the diff or the text: %q", got.Diff)
			}
		})
	}
}

func TestOneSentenceAddedToAFewPagesChangesEach(t *testing.T) {
	for i, size := range [][2]int{{3, 3}, {3, 3}, {5, 4}, {5, 4}, {8, 3}, {30, 4}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			l := newLayout(t, size[0])
			l.begin()
			few := l.paths[:size[1]]
			for _, path := range few {
				l.extra[path] = []string{"", "<h2>Update</h2>"}[i%2] + "<p>" + roadworks + "</p>"
			}
			l.publish()
			l.Full()
			l.WantNews(testapp.Each("changed", few)...)
		})
	}
}

func TestFactsThatChangeOnEveryPageAtOnceAreNotTheTemplate(t *testing.T) {
	facts := map[string]func(page, round int) string{
		"stock": func(_, round int) string { return []string{"In stock", "Sold out"}[round%2] },
		"price": func(_, round int) string { return fmt.Sprintf("€%d.00", 20+round) },
		"own": func(page, round int) string {
			return fmt.Sprintf("There are %d places left on this course.", 10*page+round)
		},
	}
	for kind, fact := range facts {
		t.Run(kind, func(t *testing.T) {
			l := newLayout(t, 9)
			for round := range 3 {
				for i, path := range l.paths {
					l.extra[path] = `<div class="fact">` + fact(i, round) + "</div>"
				}
				if round == 0 {
					l.begin()
					continue
				}
				l.publish()
				l.Full()
				l.WantNews(testapp.Each("changed", l.paths)...)
			}
		})
	}
}

func TestOneDigitOrOneLinkTargetCountsAndCostsNoOtherRequest(t *testing.T) {
	l := newLayout(t, 6)
	l.extra["/p1"] = "<p>A permit costs 40 euros a year.</p>"
	l.extra["/p2"] = `<p>Read the <a href="https://files.example/call-v1.pdf">call</a>.</p>`
	l.begin()
	l.extra["/p1"] = strings.Replace(l.extra["/p1"], "40", "45", 1)
	l.extra["/p2"] = strings.Replace(l.extra["/p2"], "v1", "v2", 1)
	l.publish()
	l.visit("/p1", "/p2")
	changes := l.wantChanged("/p1", "/p2")
	l.wantDiff(changes["/p1"], "A permit costs 45 euros a year.", "A permit costs 40 euros a year.")
	var words []string
	for _, span := range (pages.Diff{Change: changes["/p1"]}).Words() {
		if span.Op == change.Added || span.Op == change.Removed {
			words = append(words, span.Text)
		}
	}
	l.WantSame("edited words", []string{"40", "45"}, words)
	if diff := changes["/p2"].Diff; !strings.Contains(diff, "call-v1.pdf") || !strings.Contains(diff, "call-v2.pdf") {
		t.Errorf("the diff lacks a target: %q", diff)
	}
	for _, path := range []string{"/p0", "/p3", "/p4", "/p5"} {
		l.WantRequests(path, 0)
	}
}

func TestTheHomePageIsComparedWhole(t *testing.T) {
	l := newLayout(t, 4)
	l.begin()
	for _, path := range append([]string{"/"}, l.paths...) {
		l.Site.Set(path, strings.Replace(l.page(path, ""), "All rights reserved.", "Open until noon.", 1))
	}
	l.Full()
	if got := l.wantChanged("/")["/"]; !strings.Contains(got.Added, "Open until noon.") {
		t.Errorf("added = %q", got.Added)
	}
}

func TestNewRulesReindexPagesAndChangeNone(t *testing.T) {
	rules := map[string]source.Choices{
		"select":      {Select: []string{"p.note"}},
		"ignore":      {Ignore: []string{"p.note"}},
		"ignore-text": {IgnoreText: []string{`Desk \d`}},
	}
	for kind, choices := range rules {
		for _, full := range []bool{false, true} {
			t.Run(fmt.Sprint(kind, full), func(t *testing.T) {
				l := newLayout(t, 4)
				all := append([]string{"/"}, l.paths...)
				for i, path := range all {
					l.extra[path] = fmt.Sprintf(`<p class="note">Desk %d deals with these matters.</p>`, i)
				}
				l.begin()
				l.below = "<!-- the bodies differ too -->"
				l.publish()
				l.Run(runs.CrawlRequest{Choices: choices, RunOptions: source.RunOptions{Full: full}})
				l.WantEvents(testapp.Each("reindexed", all)...)
				l.Full()
				l.WantNews()
			})
		}
	}
}

func TestANewExtractorReindexesPagesAndChangesNone(t *testing.T) {
	l := newLayout(t, 3)
	l.begin()
	l.ExecArchive("UPDATE pages SET rules = 1, text_hash = 1")
	l.Site.Set("/p1", l.page("/p1", "<!-- this body differs too -->"))
	l.Full()
	l.WantEvents("reindexed /", "reindexed /p0", "reindexed /p1", "reindexed /p2")
}

func TestASelectorWatchesWhatTheTemplateHolds(t *testing.T) {
	l := newLayout(t, 5)
	l.below = newsBox(3)
	l.begin()
	l.CrawlWith(source.Choices{Select: []string{"main"}})
	l.wantChanged()
	l.below = newsBox(4)
	l.publish()
	l.visit("/p1")
	l.wantDiff(l.wantChanged("/p1")["/p1"], headline(4), headline(1))
}

func TestTheFootersAddressIsContentOnTheContactPage(t *testing.T) {
	l := newLayout(t, 8)
	publish := func(number int) {
		address := fmt.Sprintf("<p>Town Hall, %d Market Square, Exampleton</p>", number)
		l.below, l.extra["/p2"] = "<div>"+address+"</div>", address
		l.publish()
	}
	publish(1)
	l.Baseline()
	publish(2)
	l.Full()
	l.wantDiff(l.wantChanged("/", "/p2")["/p2"], "Town Hall, 2 Market Square, Exampleton", "Town Hall, 1 Market Square, Exampleton")
}

func TestABannerUnderEachPagesOwnSubheadingChangesTheHomePageAlone(t *testing.T) {
	l := newLayout(t, 20)
	for _, path := range l.paths {
		l.extra[path] = "<h2>More on " + path + "</h2>" + testapp.Prose("more"+path)
	}
	l.begin()
	l.below = "<p>" + roadworks + ` <a href="https://maps.example/">See the map</a></p>`
	l.publish()
	l.visit("/p3", "/p4")
	l.WantNews("site changed")
	l.Clock.Advance(testapp.Day)
	l.Full()
	l.WantNews("changed /")
	l.below = ""
	l.publish()
	l.Full()
	l.WantNews("changed /", "site changed")
}

func TestOrdinaryEditsCostFewRequests(t *testing.T) {
	l := newLayout(t, 20)
	l.begin()
	l.extra["/p3"], l.extra["/p4"] = "<p>"+roadworks+"</p>", "<p>The pool has opened for the summer.</p>"
	l.publish()
	l.visit("/p3", "/p4")
	l.WantNews("changed /p3", "changed /p4")
	requests := l.Site.Count("/")
	for _, path := range l.paths {
		requests += l.Site.Count(path)
	}
	// Each is fetched twice, and the home page shows that the new sentences are no banner.
	if requests > 2*2+1 {
		t.Errorf("%d requests for two edited pages", requests)
	}
}
