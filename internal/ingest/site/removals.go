package site

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/problem"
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

// removals tracks the pages that the site itself has removed. They are held until the end of the run and then removed,
// unless they are so many that the site has probably made a mistake.
type removals struct {
	held map[string]heldPage
	// diverted pages have a redirect that may yet pass. They count towards a mass removal, and leave early only with one.
	diverted []string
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
	// seen is true once this run has found it leaving.
	seen bool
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

// isMassLoss reports whether losing n of a site's pages is more likely a mistake than intended.
func isMassLoss(n, pages int) bool { return n >= minMassRemoval && 2*n > pages }

// commonestReason is the first in the alphabet among equals.
func (m *removals) commonestReason() source.Reason {
	counts := map[source.Reason]int{source.Redirected: len(m.diverted)}
	for _, page := range m.held {
		counts[page.reason]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b source.Reason) int { return counts[a] - counts[b] })
}

// mustHold reports whether a page's removal waits for the end of the run. One that follows from
// a change of settings does not.
func (s *settlement) mustHold(reason source.Reason) bool {
	c := &s.write.Copy
	if !c.Stored() || c.Forced || s.bounds.Baseline == nil || s.removals.pages < minMassRemoval {
		return false
	}
	switch reason {
	case source.Duplicate, source.Redirected:
		return true
	case source.NoIndex:
		return !s.bounds.Baseline.IgnoresNoIndex
	case source.Robots:
		return s.bounds.Baseline.RobotsTxt == s.run.Source.RobotsTxt
	case source.TooLarge:
		return s.bounds.Baseline.MaxSize <= s.run.Source.MaxSize
	case source.FormatDisabled:
		return s.run.Source.Wants(c.FileType)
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
	page := s.removals.held[v.Key]
	if wasWithdrawn := c.Withdrawn(); !wasWithdrawn {
		if c.Held = reason; c.Withdrawn() {
			page.unlogged = true
			s.release()
		}
	}
	page.reason, page.seen = c.Held, true
	s.removals.held[v.Key] = page
	c.ETag, c.LastModified = "", "" // the page has to be read to be let back in
	if c.Held == source.Duplicate {
		c.Fingerprint = v.Fetched.Fingerprint
	}
	s.write.Links, s.write.SetLinks = v.links, v.hasLinks
}

// surveyRemovals reads the pages that are not due, if most of those read are leaving. Otherwise a site
// would lose its pages a few at a time, as they fall due, and no run would see how many.
func (l *ledger) surveyRemovals(ctx context.Context) error {
	m := &l.removals
	_, homeHeld := m.held[l.bounds.Home.Key()]
	if m.surveyed || l.run.Partial() || 2*m.found <= m.checked || m.found < minRemovalsToSurvey && !homeHeld {
		return nil
	}
	m.surveyed = true
	return l.forceWhere(ctx, func(c *source.Copy, e entry) bool { return e.state == notDue && c.Stored() })
}

// returns counts what has become of the pages that said noindex at their last visit.
type returns struct {
	checked, back      int
	homeBack, surveyed bool
}

func (r *returns) note(v *candidate) {
	if v.Copy.Withheld != source.NoIndex || v.Offline {
		return
	}
	if r.checked++; v.Ending.Outcome == visit.Read {
		r.back++
		r.homeBack = r.homeBack || v.Home
	}
}

// surveyReturns reads the pages that said noindex, if the site seems to have stopped saying so. Otherwise
// they would come back only as each falls due, for weeks after the source has recovered.
func (l *ledger) surveyReturns(ctx context.Context) error {
	r := &l.returns
	if r.surveyed || l.run.Partial() || !r.homeBack && (r.back < minRemovalsToSurvey || 2*r.back <= r.checked) {
		return nil
	}
	r.surveyed = true
	return l.forceWhere(ctx, func(c *source.Copy, e entry) bool {
		return e.state == notDueExcluded && c.Withheld == source.NoIndex && (r.homeBack || c.HasHistory())
	})
}

// logWithdrawals has the search index and incremental exports drop the withdrawn pages, by an event that is never delivered.
func (l *ledger) logWithdrawals(ctx context.Context) error {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(l.removals.held)), func(key string) bool { return !l.removals.held[key].unlogged })
	return l.settleStored(ctx, keys, func(s *settlement) { s.announce(event.PageReindexed) })
}

// removeHeld carries out a removal that was held.
func (s *settlement) removeHeld() {
	c := &s.write.Copy
	reason := c.Held
	if removed := s.leave(reason); reason == source.Redirected && (fetch.Hop{Status: s.page.Status}).Permanent() {
		removed.MovedTo = s.page.Target
	}
	if keepsRecord(reason) {
		c.Withheld = reason
	} else {
		s.write.Forget()
	}
}

// finishRemovals carries out the removals of a run that has ended in order, or else returns why the source is failing.
func (l *ledger) finishRemovals(ctx context.Context) error {
	m, memory := &l.removals, &l.run.Memory
	runs := memory.HeldRuns
	if !l.run.Partial() && !l.run.Interim {
		runs++
	}
	leaving := len(m.held) + len(m.diverted)
	if isMassLoss(leaving, m.pages) {
		if !l.run.AcceptRemovals && runs < runsToAccept {
			err := l.logWithdrawals(ctx)
			memory.HeldRuns = runs
			return cmp.Or[error](err, ErrRemovalsHeld.With(leaving, m.pages, m.commonestReason(), l.run.Source.Name))
		}
		if err := l.settleStored(ctx, m.diverted, func(s *settlement) { s.hold(source.Redirected) }); err != nil {
			return err
		}
	}
	// The pages that a partial run has not asked for may be back, like those that it has.
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(m.held)), func(key string) bool {
		return l.run.Partial() && !l.run.AcceptRemovals && !m.held[key].seen
	})
	if !l.run.Partial() || l.run.AcceptRemovals {
		memory.HeldRuns = 0
	}
	return l.settleStored(ctx, keys, (*settlement).removeHeld)
}

// ErrRemovalsHeld is the failure of a run that would remove most of its site.
var ErrRemovalsHeld = problem.Define(problem.Unreachable, "removals_held",
	problem.Text{
		EN: "{1} of the site's {2} pages would be removed ({3}), so that is held until the third such run",
		IT: "{1} delle {2} pagine del sito sarebbero rimosse ({3}), quindi la rimozione è sospesa fino alla terza esecuzione uguale",
		RU: "было бы удалено страниц: {1} из {2} ({3}), поэтому удаление отложено до третьего такого запуска",
	},
	problem.Remedy{
		EN:  "if the site means it, start a run with {--accept-removals}",
		IT:  "se il sito lo vuole davvero, avvia un'esecuzione con {--accept-removals}",
		RU:  "если так и задумано, выполните запуск с {--accept-removals}",
		CLI: "if the site means it, carry it out now with `freshet crawl {4} --accept-removals`",
	})
