package crawl

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
)

const (
	// minMassRemoval is the fewest pages whose removal is ever held.
	minMassRemoval = 10
	// runsToAccept is the run that carries out a mass removal which nobody has accepted.
	runsToAccept = 3
	// minRemovalsToSurvey pages must be leaving before those that are not due are checked too.
	minRemovalsToSurvey = 3
)

// removals are those that the site has caused. A run marks each such page as held, and removes them
// at its end, unless they are so many that the site has more likely made a mistake.
type removals struct {
	held map[string]heldPage
	// pages counts those that were in the index when the run began.
	pages int
	// checked counts the stored pages that the run has fetched, and found those that turned out to be leaving.
	checked, found int
	surveyed       bool
}

type heldPage struct {
	reason source.Reason
	// unlogged is true for a withdrawn page that the followers of the log do not know of yet.
	unlogged bool
}

// remember counts a page of an earlier run.
func (m *removals) remember(c *source.Copy, heldRuns int) {
	if c.Stored() && !c.Missing {
		m.pages++
	}
	if c.Held != "" {
		m.held[c.Key] = heldPage{reason: c.Held, unlogged: c.Withdrawn() && heldRuns == 0}
	}
}

func (m *removals) mass() bool { return len(m.held) >= minMassRemoval && 2*len(m.held) > m.pages }

// commonestReason is the first in the alphabet among equals.
func (m *removals) commonestReason() source.Reason {
	counts := map[source.Reason]int{}
	for _, page := range m.held {
		counts[page.reason]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b source.Reason) int { return counts[a] - counts[b] })
}

// mustHold reports whether a page's removal waits for the end of the run. One that follows from
// a change of settings does not.
func (s *settlement) mustHold(reason source.Reason) bool {
	c := &s.write.Copy
	if !c.Stored() || c.Forced || s.baseline == nil || s.removals.pages < minMassRemoval {
		return false
	}
	switch reason {
	case source.NoIndex, source.Duplicate, source.Redirected:
		return true
	case source.Robots:
		return s.baseline.RobotsTxt == s.Source.RobotsTxt
	case source.TooLarge:
		return s.baseline.MaxSize <= s.Source.MaxSize
	case source.FormatDisabled:
		return s.wants(c.FileType)
	default:
		return false
	}
}

// hold marks a stored page as about to be removed.
func (s *settlement) hold(reason source.Reason) {
	v, c := s.v, &s.write.Copy
	if c.Held == "" && reason != source.Robots { // robots.txt is applied to all pages anyway
		s.removals.found++
	}
	s.duplicates.release(c)
	page := s.removals.held[v.key]
	if wasWithdrawn := c.Withdrawn(); !wasWithdrawn {
		if c.Held = reason; c.Withdrawn() {
			page.unlogged = true
			s.withdrawItems()
		}
	}
	page.reason = c.Held
	s.removals.held[v.key] = page
	c.ETag, c.LastModified = "", "" // the page has to be read to be let back in
	if c.Held == source.Duplicate {
		c.Fingerprint = v.fetched.Fingerprint
	}
	s.write.Links, s.write.SetLinks = v.links, v.setLinks
}

// surveyRemovals reads the pages that are not due, if most of those read are leaving. Otherwise a site
// would lose its pages a few at a time, as they fall due, and no run would see how many.
func (r *run) surveyRemovals(ctx context.Context) error {
	m := &r.removals
	_, homeHeld := m.held[r.home.Key()]
	if m.surveyed || r.partial() || 2*m.found <= m.checked || m.found < minRemovalsToSurvey && !homeHeld {
		return nil
	}
	m.surveyed = true
	for c, err := range allCopies(ctx, r.Archive, r.Source.ID) {
		if err != nil {
			return err
		}
		if e, _ := r.known.get(c.Key); e.standing == restingFresh && c.Stored() {
			if err := r.summon(ctx, source.Lead{Address: c.Address}, c.Key); err != nil {
				return err
			}
		}
	}
	return nil
}

// judgeRemovals ends a run's removals. It carries them out, or else returns why the source is failing.
// A run that was cut short, with a cause, leaves the decision to the next.
func (r *run) judgeRemovals(ctx context.Context, cause error) (failure, err error) {
	m := &r.removals
	if cause != nil {
		return cause, r.logWithdrawals(ctx)
	}
	runs := r.memory.HeldRuns
	if !r.partial() && !r.Interim {
		runs++
	}
	if !m.mass() || r.AcceptRemovals || runs >= runsToAccept {
		if err := r.settleHeld(ctx, slices.Sorted(maps.Keys(m.held)), (*settlement).removeHeld); err != nil {
			return nil, err
		}
		r.setHeldRuns(0)
		return nil, nil
	}
	if err := r.logWithdrawals(ctx); err != nil {
		return nil, err
	}
	r.setHeldRuns(runs)
	return &outageError{fmt.Errorf("%d of the site's %d pages would be removed (%s), so that is held until the third such run; "+
		"if the site means it, carry it out now with `freshet crawl %s --accept-removals`", len(m.held), m.pages, m.commonestReason(), r.Source.Name)}, nil
}

func (r *run) setHeldRuns(runs int) {
	if r.memory.HeldRuns != runs {
		r.memory.HeldRuns, r.batch.memoryChanged = runs, true
	}
}

// logWithdrawals has the search index and incremental exports drop the withdrawn pages, by an event that is never delivered.
func (r *run) logWithdrawals(ctx context.Context) error {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(r.removals.held)), func(key string) bool { return !r.removals.held[key].unlogged })
	return r.settleHeld(ctx, keys, func(s *settlement) { s.announce(event.PageReindexed) })
}

// settleHeld settles pages again from their records, without a request.
func (r *run) settleHeld(ctx context.Context, keys []string, settle func(*settlement)) (err error) {
	for part := range slices.Chunk(keys, paging.PartSize) {
		visits := make([]*visit, len(part))
		for i, key := range part {
			if visits[i], err = r.newVisit(source.Lead{Address: key}); err != nil {
				return err
			}
		}
		if err := r.load(ctx, visits...); err != nil {
			return err
		}
		for _, v := range visits {
			v.at, v.offline = r.Clock.Now(), true
			s := r.open(v)
			settle(s)
			s.close()
		}
		if err := r.commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// removeHeld carries out a removal that was held.
func (s *settlement) removeHeld() {
	c := &s.write.Copy
	reason := c.Held
	if removed := s.leave(reason); reason == source.Redirected && isPermanent(s.page.Status) {
		removed.MovedTo = s.page.Target
	}
	if keepsRecord(reason) {
		c.Withheld = reason
	} else {
		forgetCopy(&s.write)
	}
}
