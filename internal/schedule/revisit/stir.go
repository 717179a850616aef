package revisit

import (
	"math"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// stirGain is by how much windows shrink, less one, if every visit of a run has found a change that nobody expected.
const stirGain = 5

// Stir measures how much more a site has changed than its pages' histories foretold, in one run. Pages tend to change together.
type Stir struct{ visits, surprises float64 }

// Add takes in a visit, before the page has learned from it.
func (s *Stir) Add(page *source.Page, changed bool, now time.Time) {
	if s.visits++; changed && page.History.Days > 0 {
		s.surprises += math.Exp(-days(max(now.Sub(page.LastVisited), 0)) * page.History.Changes / page.History.Days)
	}
}

// Ripe returns the Ripeness from which the site's other pages are visited in this run too. At 100 none is.
func (s *Stir) Ripe() uint8 { return uint8(math.Ceil(100 / (1 + stirGain*s.surprises/(s.visits+1)))) }

// Ripeness returns the percentage of its window that a page has behind it, or 0 if its visit may not be brought forward.
func (p Policy) Ripeness(page *source.Page, now time.Time) uint8 {
	elapsed, window := now.Sub(page.LastVisited), page.NextVisit.Sub(page.LastVisited)
	if _, overridden := p.override(page); overridden || window <= 0 || elapsed < p.min {
		return 0
	}
	return uint8(min(100*float64(elapsed)/float64(window), 99))
}
