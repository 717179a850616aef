package revisit

import (
	"math"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// If every visit of a run finds an unexpected change, windows are divided by 1 + surgeGain.
const surgeGain = 5

// Surge measures how many more pages have changed in a run than their histories predicted. Pages tend to change
// together, so a surge brings other visits forward.
type Surge struct{ visits, surprises float64 }

// Add takes in a visit, before the page has learned from it.
func (s *Surge) Add(page *source.Page, changed bool, now time.Time) {
	if s.visits++; changed && page.History.Days > 0 {
		s.surprises += math.Exp(-days(max(now.Sub(page.LastVisited), 0)) * page.History.Changes / page.History.Days)
	}
}

// Threshold returns the ElapsedPercent from which pages are visited early in this run. At 100 none is.
func (s *Surge) Threshold() uint8 {
	return uint8(math.Ceil(100 / (1 + surgeGain*s.surprises/(s.visits+1))))
}

// ElapsedPercent returns how much of a page's window has passed, or 0 if it may not be visited early.
func (p Policy) ElapsedPercent(page *source.Page, now time.Time) uint8 {
	elapsed, window := now.Sub(page.LastVisited), page.NextVisit.Sub(page.LastVisited)
	if _, overridden := p.override(page); overridden || window <= 0 || elapsed < p.min {
		return 0
	}
	return uint8(min(100*float64(elapsed)/float64(window), 99))
}
