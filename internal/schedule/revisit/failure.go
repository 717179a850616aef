package revisit

import (
	"math"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

const (
	// FailuresToPause is how many runs in a row a page may fail before it is paused.
	FailuresToPause = 3
	// blocksToDelete is the block at which a page is given up.
	blocksToDelete = 3
)

// Failed charges a page with a failing run, and reports whether it is now to be deleted.
func (p Policy) Failed(page *source.Page, now time.Time) (deleted bool) {
	if page.State == source.Paused && !p.Due(page, now) {
		page.LastVisited = now // only a run that ignores pauses gets here, and it must not advance one
		return false
	}
	page.LastVisited = now
	page.Failures++
	if page.Failures < FailuresToPause {
		page.State, page.NextVisit = source.Failing, time.Time{}
		return false
	}
	page.State, page.NextVisit = source.Paused, now.Add(clock.Backoff(p.errorPause, math.MaxInt64, page.Blocks))
	page.Blocks++
	return page.Blocks >= blocksToDelete
}
