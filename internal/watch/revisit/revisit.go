// Package revisit decides when a page is next visited, and what its failures lead to. Its rules
// are pure functions that are passed the time.
package revisit

import (
	"math"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	day = 24 * time.Hour
	// halfLife is how long it takes an observation to lose half its weight.
	halfLife = 90 * day
	// scale is the window of a page that changes once a day.
	scale = 1 * day
	// downloadEvery bounds how long a server's validators are believed.
	downloadEvery = 30 * day
)

// Policy holds a source's settings for revisits.
type Policy struct {
	min, max, errorPause time.Duration
	overrides            source.Overrides
}

// For returns the policy of a source.
func For(s *source.Source) Policy {
	return Policy{
		min:        time.Duration(s.RevisitMin),
		max:        time.Duration(s.RevisitMax),
		errorPause: time.Duration(s.ErrorPause),
		overrides:  s.Overrides,
	}
}

// Visited records a visit that succeeded, and learns from it. A page that is new starts from the
// history of its siblings.
func (p Policy) Visited(page *source.Page, changed bool, siblings *Siblings, now time.Time) {
	h := &page.History
	if page.LastVisited.IsZero() || *h == (source.History{}) {
		*h = siblings.prior(page)
	} else {
		elapsed := max(now.Sub(page.LastVisited), 0)
		decay := math.Exp2(-float64(elapsed) / float64(halfLife))
		h.Changes, h.Days = h.Changes*decay, h.Days*decay+float64(elapsed)/float64(day)
	}
	if changed {
		h.Changes++
	}
	// Spacing visits by 1/sqrt(rate) gives the least mean delay for a given number of fetches.
	window := time.Duration(min(float64(scale)/math.Sqrt(h.Changes/h.Days), float64(p.max)))
	page.LastVisited, page.NextVisit = now, now.Add(max(window, p.min))
	page.Failures, page.Blocks = 0, 0
}

// NextVisit returns when a page falls due under the settings as they are now; zero means at once.
func (p Policy) NextVisit(page *source.Page) time.Time {
	if page.NextVisit.IsZero() || page.State == source.Paused {
		return page.NextVisit
	}
	if len(p.overrides) > 0 {
		if address, err := weburl.Parse(page.Key); err == nil {
			if window, ok := p.overrides.Revisit(address); ok {
				return page.LastVisited.Add(time.Duration(window))
			}
		}
	}
	return page.LastVisited.Add(min(max(page.NextVisit.Sub(page.LastVisited), p.min), p.max))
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

// NeedsDownload reports whether it is time to fetch a page without validators, in case they lie.
func NeedsDownload(page *source.Page, now time.Time) bool {
	return !page.LastDownloaded.IsZero() && now.Sub(page.LastDownloaded) > downloadEvery
}
