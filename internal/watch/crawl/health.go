package crawl

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// manyFailures in a row are put down to the site, unless other pages speak for it.
	manyFailures = 3
	// maxStreak failures in a row stop the run until that is settled.
	maxStreak = 25
	// maxGoneStreak is the same for 404s, after which a relaunched site's new pages may yet come.
	maxGoneStreak   = 20_000
	healthWitnesses = 3
)

// health tells a failing page from a failing site.
type health struct {
	// streak holds the failures that no later success has yet shown to be their pages' own.
	streak []*visit
	// answered is true once a page has answered well, and witnesses are the first that did.
	answered  bool
	witnesses []weburl.URL
	// broken counts the failures in the streak that are no 404, hard or soft.
	broken int
}

// outageError ends a run whose whole source is down.
type outageError struct{ error }

func (e *outageError) Unwrap() error { return e.error }

// unreachable is the error for a source that did not answer at all.
func (r *run) unreachable(cause error) error {
	if r.memory.Baseline == nil && r.stored == 0 {
		cause = &AddressError{cause}
	}
	return &outageError{cause}
}

// succeeded returns the failures that came before a visit that went well.
func (h *health) succeeded(v *visit) []*visit {
	h.answered = true
	if v.home {
		return nil // a front page often outlives its site, in a cache
	}
	if len(h.witnesses) < healthWitnesses && v.outcome != excluded {
		h.witnesses = append(h.witnesses, v.url)
	}
	var cleared []*visit
	h.streak = slices.DeleteFunc(h.streak, func(failure *visit) bool {
		if failure.ticket < v.ticket {
			cleared = append(cleared, failure)
		}
		return failure.ticket < v.ticket
	})
	if len(h.streak) == 0 {
		h.broken = 0
	}
	return cleared
}

// failed adds to the streak, and reports whether that is now too long to go on.
func (h *health) failed(v *visit) bool {
	if h.streak = append(h.streak, v); v.reason != source.NotFound {
		h.broken++
	}
	return h.broken >= maxStreak || len(h.streak) >= maxGoneStreak
}

// isOwnFault reports whether a failure says nothing about the site.
func (r *run) isOwnFault(v *visit) bool {
	return v.unrendered || v.faulted || !r.scope.OnHost(v.url) || v.reason == source.NotFound && (!v.copy.Stored() || v.copy.Missing)
}

// judgeStreak charges the failures that wait to their pages, or ends the run as an outage.
func (r *run) judgeStreak(ctx context.Context) error {
	streak := r.health.streak
	r.health.streak, r.health.broken = nil, 0
	// A few failures need no second opinion, unless nothing at all has answered.
	if len(streak) == 0 || len(streak) < manyFailures && (r.health.answered || allGone(streak)) || r.siteAnswers(ctx, streak) {
		r.candidates.add(streak...)
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.counts.Failed += len(streak)
	return &outageError{fmt.Errorf("the site is unavailable, so its stored pages were kept: %w", streak[0].failure())}
}

func allGone(failures []*visit) bool {
	return !slices.ContainsFunc(failures, func(v *visit) bool { return v.reason != source.NotFound })
}

// siteAnswers asks pages that are known to be good.
func (r *run) siteAnswers(ctx context.Context, streak []*visit) bool {
	witnesses := slices.Clone(r.health.witnesses)
	for _, member := range r.panel.sections[wholeSite] {
		witnesses = append(witnesses, member.address)
	}
	failing, standIns, lost := map[string]bool{}, map[source.Fingerprint]bool{}, map[string]bool{}
	for _, v := range streak {
		failing[v.key], standIns[v.fetched.Fingerprint] = true, true
		if v.copy.Stored() {
			lost[v.key] = true
		}
	}
	witnesses = slices.DeleteFunc(witnesses, func(address weburl.URL) bool { return failing[address.Key()] })
	for _, address := range witnesses[:min(len(witnesses), healthWitnesses)] {
		if now := r.peekContent(ctx, address); now != nil && !standIns[now.Fingerprint] && !r.hasCollapsed(ctx, address, now) {
			return true
		}
	}
	if failing[r.home.Key()] || len(witnesses) > 0 && !allGone(streak) {
		return false
	}
	// Only the home page is left to ask. Pages that it has stopped linking to may well be gone.
	home := r.peekContent(ctx, r.home)
	if home == nil || len(lost) < manyFailures {
		return home != nil
	}
	return allGone(streak) && !slices.ContainsFunc(home.Links, func(link extract.Link) bool { return lost[link.URL.Key()] })
}

// peekContent returns a page as it is now, or nil if it does not answer with content.
func (r *run) peekContent(ctx context.Context, address weburl.URL) *extract.Page {
	page := r.peek(ctx, address)
	if page == nil || change.Recognize(page.Title, page.Blocks, page.Scripts) != change.None {
		return nil
	}
	return page
}

// hasCollapsed reports whether a page has lost its stored text, and so cannot speak for its site.
func (r *run) hasCollapsed(ctx context.Context, address weburl.URL, now *extract.Page) bool {
	_, stored, err := r.extractStored(ctx, address)
	return err == nil && change.Collapsed(stored.Blocks, now.Blocks)
}

// failure says what went wrong, naming the page once.
func (v *visit) failure() error {
	if v.status == 0 {
		return errors.New(v.detail)
	}
	return fmt.Errorf("%s: %s", v.key, v.detail)
}

// setFailing logs the start and the end of an outage, each once.
func (r *run) setFailing(failing bool, reason string) {
	if r.memory.Failure != reason {
		r.memory.Failure, r.batch.memoryChanged = reason, true
	}
	if r.memory.Failing == failing {
		return
	}
	r.memory.Failing, r.batch.memoryChanged = failing, true
	r.memory.Revision++
	kind := event.SourceRecovered
	if failing {
		kind = event.SourceFailing
	}
	e := r.Source.Origin().New(kind, "", r.memory.Revision, r.Clock.Now())
	e.Subject, e.Data.Reason = e.Source, reason
	r.batch.events = append(r.batch.events, e)
}
