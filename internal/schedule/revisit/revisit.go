// Package revisit decides when a page is next visited, and what its failures lead to. Its rules
// are pure functions that are passed the time.
package revisit

import (
	"cmp"
	"math"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const day = 24 * time.Hour

// Times are measured in units of --revisit-max, so that one setting trades delay against requests at any time scale.
// bench/revisit scores these values.
const (
	// halfLife is how many longest windows it takes an observation to lose half its weight.
	halfLife = 12
	// quietGap is the time between changes, in longest windows, that earns a page the longest.
	quietGap = 13
	// firstWatch is how long a page of a site with no history is taken to have been watched.
	firstWatch = 1.0 / 40
	// calmWatch is that time for a page whose edits its site announces. It earns about the longest window.
	calmWatch = 7
	// keptAfterChange is the weight that a change leaves to the past.
	keptAfterChange = 0.65
	// unseenChanges keeps the estimated rate of a page that never changed above zero.
	unseenChanges = 0.35
	// hiddenChanges is the part of the changes expected between two visits that one difference is taken to hide.
	hiddenChanges = 0.2
	// Changes come in bursts. A page counts as calm by a share that is justChanged ÷ calmAfter on the day of a change,
	// and half after calmAfter.
	justChanged, calmAfter = 1.0 / 14, 4
	// A window grows with these powers of the time between changes, and of that share. If changes came at random,
	// the square root of the first would give the least delay.
	gapPower, calmPower = 0.38, 0.3
)

// Policy holds a source's settings for revisits.
type Policy struct {
	min, max, errorPause time.Duration
	overrides            source.Overrides
	spareChecks          int
}

// For returns the policy of a source.
func For(s *source.Source) Policy {
	return Policy{
		min:         time.Duration(s.RevisitMin),
		max:         time.Duration(s.RevisitMax),
		errorPause:  time.Duration(s.ErrorPause),
		overrides:   s.Overrides,
		spareChecks: s.SpareChecks,
	}
}

// Visited records a visit that succeeded, and learns from it. A page that is new starts from the
// history of its siblings.
func (p Policy) Visited(page *source.Page, changed bool, siblings *Siblings, now time.Time) {
	h, expected := page.History, 0.0
	if page.LastVisited.IsZero() || h == (source.History{}) {
		h = cmp.Or(siblings.typical(page), source.History{Days: firstWatch * p.longestDays()})
	} else {
		elapsed := days(max(now.Sub(page.LastVisited), 0))
		if h.Days > 0 {
			expected = min(elapsed*h.Changes/h.Days, 2)
		}
		h = weighted(h, math.Exp2(-elapsed/(halfLife*p.longestDays())))
		h.Days += elapsed
	}
	unchanged := h.Days
	if changed {
		h, unchanged = weighted(h, keptAfterChange), 0
		h.Changes += 1 + hiddenChanges*expected
	} else if !page.ChangedAt.IsZero() {
		unchanged = days(max(now.Sub(page.ChangedAt), 0))
	}
	page.History, page.LastVisited, page.NextVisit = h, now, now.Add(p.window(h, unchanged))
	page.Failures, page.Blocks = 0, 0
	// A page that a lost catalog finds again may never answer anything but 304.
	page.LastDownloaded = cmp.Or(page.LastDownloaded, now)
}

// StartCalm follows the first visit to a page whose edits its site announces. Short first windows would only find the same.
func (p Policy) StartCalm(page *source.Page) {
	page.History = source.History{Days: calmWatch * p.longestDays()}
	page.NextVisit = page.LastVisited.Add(p.window(page.History, page.History.Days))
}

// window returns the wait of a page that has been unchanged for so many days.
func (p Policy) window(h source.History, unchanged float64) time.Duration {
	gap, quiet := h.Days/(h.Changes+unseenChanges)/p.longestDays(), unchanged/p.longestDays()+justChanged
	share := math.Pow(gap/quietGap, gapPower) * math.Pow(quiet/(quiet+calmAfter), calmPower)
	if share >= 1 {
		return p.max
	}
	return max(time.Duration(share*float64(p.max)), p.min)
}

// longestDays is the unit of learning. A source that checks every page in every run learns by the day.
func (p Policy) longestDays() float64 { return days(cmp.Or(p.max, day)) }

func days(d time.Duration) float64 { return float64(d) / float64(day) }

func weighted(h source.History, weight float64) source.History {
	return source.History{Changes: h.Changes * weight, Days: h.Days * weight}
}

// NextVisit returns when a page falls due under the settings as they are now; zero means at once.
func (p Policy) NextVisit(page *source.Page) time.Time {
	if page.NextVisit.IsZero() || page.State == source.Paused {
		return page.NextVisit
	}
	if window, ok := p.override(page); ok {
		return page.LastVisited.Add(time.Duration(window))
	}
	return page.LastVisited.Add(min(max(page.NextVisit.Sub(page.LastVisited), p.min), p.max))
}

func (p Policy) override(page *source.Page) (source.Duration, bool) {
	if len(p.overrides) == 0 {
		return 0, false
	}
	address, err := weburl.Parse(page.Key)
	if err != nil {
		return 0, false
	}
	return p.overrides.Revisit(address)
}

// Due reports whether a run at now visits the page. It takes a page a little early, since one that
// falls due just after this run would otherwise wait for the whole of the next.
func (p Policy) Due(page *source.Page, now time.Time) bool {
	const share, longest = 8, 6 * time.Hour
	next := p.NextVisit(page)
	if next.IsZero() {
		return true
	}
	early := min(next.Sub(page.LastVisited)/share, longest)
	return !next.After(now.Add(early))
}
