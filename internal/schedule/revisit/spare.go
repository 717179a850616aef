package revisit

import (
	"time"

	"github.com/freshet/freshet/internal/source"
)

// MaySpare reports whether spare checks apply to a page. One with a window of the user's keeps to that.
func (p Policy) MaySpare(page *source.Page) bool {
	_, overridden := p.override(page)
	return p.spareChecks > 0 && page.State == source.Indexed && !overridden
}

// ExpectedChanges ranks a page for a spare check, by how often it is expected to have changed since its last visit.
// It is 0 for a page that may not have one now.
func (p Policy) ExpectedChanges(page *source.Page, now time.Time) float64 {
	const instant = time.Second // the stores keep whole seconds
	elapsed := now.Sub(page.LastVisited)
	if elapsed < p.min || !p.MaySpare(page) {
		return 0
	}
	return days(max(elapsed, instant)) * (page.History.Changes + unseenChanges) / max(page.History.Days, days(instant))
}
