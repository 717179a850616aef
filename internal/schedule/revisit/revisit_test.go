package revisit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const day = 24 * time.Hour

func start() time.Time { return time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC) }

func policy(shortest, longest time.Duration, overrides ...source.Override) revisit.Policy {
	var s source.Source
	s.RevisitMin, s.RevisitMax, s.ErrorPause = source.Duration(shortest), source.Duration(longest), 3*source.Day
	s.Overrides = overrides
	return revisit.For(&s)
}

func sitePolicy() revisit.Policy { return policy(time.Hour, 14*day) }

func newPage(path string) *source.Page { return &source.Page{Key: "https://example.org" + path} }

// watched returns a page that was last visited at start, with the given window.
func watched(path string, window time.Duration) *source.Page {
	page := newPage(path)
	page.LastVisited, page.NextVisit = start(), start().Add(window)
	return page
}

// visit visits a page when it falls due, and returns its new window.
func visit(p revisit.Policy, page *source.Page, changed bool) time.Duration {
	now := start()
	if !page.NextVisit.IsZero() {
		now = page.NextVisit
	}
	p.Visited(page, changed, &revisit.Siblings{}, now)
	if changed {
		page.ChangedAt = now
	}
	return page.NextVisit.Sub(now)
}

func TestAWindowGrowsToTheLongestAndShrinksWithEachChange(t *testing.T) {
	for _, longest := range []time.Duration{day, 14 * day, 90 * day} {
		p, page := policy(5*time.Minute, longest), newPage("/a")
		window := visit(p, page, false)
		if window > longest/14 {
			t.Errorf("with at most %s, the first window is %s", longest, window)
		}
		for visits := 0; window < longest; visits++ {
			next := visit(p, page, false)
			if next <= window || visits > 40 {
				t.Fatalf("with at most %s, quiet visit %d took the window from %s to %s", longest, visits, window, next)
			}
			window = next
		}
		for range 10 {
			next := visit(p, page, true)
			if next >= window {
				t.Fatalf("with at most %s, a change took the window from %s to %s", longest, window, next)
			}
			window = next
		}
		if window > longest/14 {
			t.Errorf("with at most %s, ten changes in a row leave a window of %s", longest, window)
		}
	}
}

func TestAWindowFollowsTheRateAndTheTimeSinceTheLastChange(t *testing.T) {
	window := func(days float64, unchanged time.Duration) time.Duration {
		page := watched("/a", 0)
		page.History, page.ChangedAt = source.History{Changes: 2, Days: days}, start().Add(-unchanged)
		return visit(sitePolicy(), page, false)
	}
	if rare, often := window(80, 10*day), window(20, 10*day); rare < often*3/2 || rare > often*2 {
		t.Errorf("a quarter of the rate takes the window from %s to %s", often, rare)
	}
	if calm, fresh := window(80, 30*day), window(80, day); calm < 2*fresh {
		t.Errorf("the window is %s a day after a change, and %s a month after", fresh, calm)
	}
}

func TestRecentChangesWeighMore(t *testing.T) {
	window := func(changeOn int) time.Duration {
		page := newPage("/a")
		for night := range 100 {
			sitePolicy().Visited(page, night == changeOn, &revisit.Siblings{}, start().Add(time.Duration(night)*day))
		}
		return page.NextVisit.Sub(page.LastVisited)
	}
	if old, recent := window(10), window(90); recent >= old {
		t.Errorf("an old change leaves %s, and a recent one %s", old, recent)
	}
}

func TestAnyHistoryKeepsTheWindowInBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spans := []time.Duration{0, time.Second, 5 * time.Minute, time.Hour, day, 14 * day, 3650 * day}
	span := func() time.Duration { return spans[random.IntN(len(spans))] }
	for range 300 {
		page, now, chance := newPage("/a"), start(), random.Float64()
		for range 60 {
			a, b := span(), span() // the settings may be edited between any two visits
			shortest, longest := min(a, b), max(a, b)
			p := policy(shortest, longest)
			if !p.Due(page, page.LastVisited.Add(longest)) {
				t.Fatalf("not due after the longest window, %s: %+v", longest, page)
			}
			now = now.Add(span() - time.Minute) // and the clock may be set back
			ifChanged := *page
			p.Visited(&ifChanged, true, &revisit.Siblings{}, now)
			p.Visited(page, random.Float64() < chance, &revisit.Siblings{}, now)
			window := page.NextVisit.Sub(now)
			if window < shortest || window > longest || math.IsNaN(page.History.Changes+page.History.Days) {
				t.Fatalf("between %s and %s the window is %s: %+v", shortest, longest, window, page.History)
			}
			if ifChanged.NextVisit.After(page.NextVisit) {
				t.Fatalf("a change lengthens the window: %+v, against %+v", ifChanged, page)
			}
			if window > 0 && p.Due(page, now) {
				t.Fatalf("due at once, with a window of %s", window)
			}
		}
	}
}

func TestDueTakesAPageALittleEarly(t *testing.T) {
	for _, c := range []struct {
		window, after time.Duration
		want          bool
	}{
		{day, day - 10*time.Minute, true},
		{day, day / 2, false},
		{14 * day, 14*day - time.Hour, true},
		{14 * day, 13 * day, false},
		{time.Hour, 55 * time.Minute, true},
		{time.Hour, 45 * time.Minute, false},
	} {
		if got := sitePolicy().Due(watched("/a", c.window), start().Add(c.after)); got != c.want {
			t.Errorf("%s into a window of %s, due is %t", c.after, c.window, got)
		}
	}
}

func TestSettingsAndOverridesApplyAtOnce(t *testing.T) {
	pattern, err := weburl.ParsePattern("/news/")
	if err != nil {
		t.Fatal(err)
	}
	override := func(window source.Duration) revisit.Policy {
		return policy(time.Hour, 14*day, source.Override{Pattern: pattern, Revisit: &window})
	}
	for name, c := range map[string]struct {
		policy revisit.Policy
		path   string
		want   time.Duration
	}{
		"a lower maximum":       {policy(0, day), "/a", day},
		"a higher minimum":      {policy(9*day, 14*day), "/a", 9 * day},
		"below the minimum":     {override(source.Duration(time.Minute)), "/news/a", time.Minute},
		"above the maximum":     {override(60 * source.Day), "/news/a", 60 * day},
		"outside the overrides": {override(60 * source.Day), "/a", 5 * day},
	} {
		if got := c.policy.NextVisit(watched(c.path, 5*day)).Sub(start()); got != c.want {
			t.Errorf("%s: the window is %s, want %s", name, got, c.want)
		}
	}
}

func TestANewPageBorrowsFromItsFolderOrElseItsSite(t *testing.T) {
	var siblings revisit.Siblings
	for path, h := range map[string]source.History{
		"/news/a": {Changes: 2, Days: 2}, "/news/b/": {Changes: 2, Days: 4}, "/law/a?v=1/2": {Days: 120}, "/law/unread": {},
	} {
		page := newPage(path)
		page.History = h
		siblings.Add(page)
	}
	for path, want := range map[string]source.History{
		"/news/c": {Changes: 2, Days: 3}, "/law/b": {Days: 120}, "/other/a": {Changes: 4.0 / 3, Days: 42},
	} {
		page := newPage(path)
		sitePolicy().Visited(page, false, &siblings, start())
		if got := page.History; math.Abs(got.Changes-want.Changes)+math.Abs(got.Days-want.Days) > 1e-9 {
			t.Errorf("%s starts from %+v, want %+v", path, got, want)
		}
	}
}

func TestPausesDoubleAndTheThirdDeletes(t *testing.T) {
	for _, ignorePauses := range []bool{false, true} {
		p, page := sitePolicy(), newPage("/a")
		var charged []int
		for night, deleted := 1, false; !deleted && night < 30; night++ {
			now, before := start().Add(time.Duration(night)*day), page.Failures
			if ignorePauses || p.Due(page, now) {
				deleted = p.Failed(page, now)
			}
			if page.Failures > before {
				charged = append(charged, night)
			}
		}
		if want := []int{1, 2, 3, 6, 12}; !slices.Equal(charged, want) {
			t.Errorf("ignoring pauses %t: charged on nights %v, want %v", ignorePauses, charged, want)
		}
		if visit(p, page, false); page.Failures != 0 || page.Blocks != 0 {
			t.Errorf("after a success: %+v", page)
		}
	}
}

func TestValidatorsAreBelievedForAMonth(t *testing.T) {
	page := newPage("/a")
	if revisit.NeedsDownload(page, start()) {
		t.Error("a run without the catalog would download every page")
	}
	visit(sitePolicy(), page, false)
	visit(sitePolicy(), page, false)
	if revisit.NeedsDownload(page, start().Add(29*day)) || !revisit.NeedsDownload(page, start().Add(30*day+time.Minute)) {
		t.Errorf("the month does not count from the first visit: %+v", page)
	}
}

func TestCredibleDates(t *testing.T) {
	now, none := start(), time.Time{}
	old, midnight := now.Add(-40*day), now.Truncate(day)
	for name, c := range map[string]struct{ dates, want []time.Time }{
		"all stamped now":    {[]time.Time{now, now.Add(-time.Second), now, none}, make([]time.Time, 4)},
		"all stamped today":  {[]time.Time{midnight, midnight, midnight}, make([]time.Time, 3)},
		"nine in ten":        {append(slices.Repeat([]time.Time{now}, 9), old), make([]time.Time, 10)},
		"a few edited today": {dates: []time.Time{now, now, now, old, old}},
		"all moved long ago": {dates: []time.Time{old, old, old}},
		"too few to tell":    {dates: []time.Time{now, now}},
		"a zone ahead":       {dates: []time.Time{now.Add(9 * time.Hour), old}},
		"in the future":      {[]time.Time{now.Add(2 * day), old}, []time.Time{none, old}},
	} {
		if c.want == nil {
			c.want = slices.Clone(c.dates)
		}
		if got := revisit.CredibleDates(c.dates, now); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestOnlyValidatorsThatCouldLieAreAudited(t *testing.T) {
	const date = "Mon, 01 Jun 2026 10:00:00 GMT"
	at, err := http.ParseTime(date)
	if err != nil {
		t.Fatal(err)
	}
	for etag, want := range map[string]bool{
		"": true, `"v1"`: true, `"1a-2b"`: true,
		fmt.Sprintf(`W/"%x-2f1"`, at.Unix()): false, fmt.Sprintf(`"2f1-%x-gzip"`, at.UnixMicro()+417): false,
	} {
		page, c := &source.Page{LastDownloaded: start()}, &source.Copy{Version: 1, FileType: source.HTMLType, ETag: etag, LastModified: date}
		if revisit.WorthAudit(page, c, start().Add(day)) || revisit.WorthAudit(page, c, start().Add(2*day)) != want {
			t.Errorf("ETag %s: want no audit after a day, and %t after two", etag, want)
		}
	}
}

func TestOnlyManyUnexpectedChangesBringOtherPagesForward(t *testing.T) {
	quiet, lively := source.History{Days: 200}, source.History{Changes: 9, Days: 3}
	ripe := func(h source.History, changed, unchanged int) uint8 {
		var surge revisit.Surge
		for i := range changed + unchanged {
			surge.Add(&source.Page{History: h, LastVisited: start()}, i < changed, start().Add(3*day))
		}
		return surge.Threshold()
	}
	if few, many, usual := ripe(quiet, 1, 999), ripe(quiet, 2, 1), ripe(lively, 3, 0); few != 100 || many > 30 || usual != 100 {
		t.Errorf("pages are ripe at %d%% after few surprises, %d%% after many, and %d%% after the usual changes", few, many, usual)
	}
	page := watched("/a", 10*day)
	if half, soon := sitePolicy().ElapsedPercent(page, start().Add(5*day)), policy(6*day, 14*day).ElapsedPercent(page, start().Add(5*day)); half != 50 || soon != 0 {
		t.Errorf("halfway through its window a page is %d%% ripe, and %d%% within the shortest wait", half, soon)
	}
}
