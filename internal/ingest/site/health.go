package site

import (
	"context"
	"slices"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/detect/errorpage"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// manyFailures in a row count as an outage, unless other pages still respond.
	manyFailures = 3
	// maxStreak failures in a row stop the run until that is settled.
	maxStreak = 25
	// maxGoneStreak is the same for 404s, after which a relaunched site's new pages may yet come.
	maxGoneStreak = 20_000
)

// health tells a failing page from a failing site.
type health struct {
	visitor *visit.Visitor
	// streak holds the failures since the last success, which may yet turn out to be an outage.
	streak []*candidate
	// broken counts the failures in the streak that are no 404, hard or soft.
	broken int
	// answered is true once a page has answered well, and good are the first that did.
	answered bool
	good     []weburl.URL
}

// concernsSite reports whether a failure may say something about the site.
func (h *health) concernsSite(v *candidate) bool {
	wasNeverThere := v.Ending.Reason == source.NotFound && (!v.Copy.Stored() || v.Copy.Missing)
	return !v.Ending.Unrendered && !v.Ending.Faulted && !wasNeverThere && h.visitor.Bounds.Scope.OnHost(v.URL)
}

// succeeded returns the failures that came before a visit that went well.
func (h *health) succeeded(v *candidate) (cleared []*candidate) {
	if h.answered = true; v.Home {
		return nil // a front page often outlives its site, in a cache
	}
	if len(h.good) < visit.SampledPages && v.Ending.Outcome != visit.Excluded {
		h.good = append(h.good, v.URL)
	}
	h.streak = slices.DeleteFunc(h.streak, func(failure *candidate) bool {
		if failure.sequence < v.sequence {
			cleared = append(cleared, failure)
		}
		return failure.sequence < v.sequence
	})
	if len(h.streak) == 0 {
		h.broken = 0
	}
	return cleared
}

// failed adds to the streak, and reports whether that is now too long to go on.
func (h *health) failed(v *candidate) bool {
	if h.streak = append(h.streak, v); v.Ending.Reason != source.NotFound {
		h.broken++
	}
	return h.broken >= maxStreak || len(h.streak) >= maxGoneStreak
}

// judge ends the streak, and returns it with whether its failures are their pages' own.
func (h *health) judge(ctx context.Context) (streak []*candidate, siteIsUp bool) {
	streak, h.streak, h.broken = h.streak, nil, 0
	// A few failures need no second opinion, unless nothing at all has answered.
	return streak, len(streak) == 0 || len(streak) < manyFailures && (h.answered || allGone(streak)) || h.siteAnswers(ctx, streak)
}

func allGone(failures []*candidate) bool {
	return !slices.ContainsFunc(failures, func(v *candidate) bool { return v.Ending.Reason != source.NotFound })
}

// siteAnswers asks pages that are known to be good.
func (h *health) siteAnswers(ctx context.Context, streak []*candidate) bool {
	failing, errorPages, lost := map[string]bool{}, map[source.Fingerprint]bool{}, map[string]bool{}
	for _, v := range streak {
		failing[v.Key], errorPages[v.Fetched.Fingerprint] = true, true
		if v.Copy.Stored() {
			lost[v.Key] = true
		}
	}
	others := slices.DeleteFunc(slices.Concat(h.good, h.visitor.Evidence.Sample()), func(address weburl.URL) bool { return failing[address.Key()] })
	for _, address := range others[:min(len(others), visit.SampledPages)] {
		if now := h.content(ctx, address); now != nil && !errorPages[now.Fingerprint] {
			// A page whose text has collapsed may be an error page too, so it proves nothing.
			if stored, err := h.visitor.Stored(ctx, address); err != nil || !errorpage.Collapsed(stored.Blocks, now.Blocks) {
				return true
			}
		}
	}
	if failing[h.visitor.Bounds.Home.Key()] || len(others) > 0 && !allGone(streak) {
		return false
	}
	// Only the home page is left to ask. Pages that it has stopped linking to may well be gone.
	home := h.content(ctx, h.visitor.Bounds.Home)
	if home == nil || len(lost) < manyFailures {
		return home != nil
	}
	return allGone(streak) && !slices.ContainsFunc(home.Links, func(link extract.Link) bool { return lost[link.URL.Key()] })
}

// content returns a page as it is now, or nil if it does not answer with content.
func (h *health) content(ctx context.Context, address weburl.URL) *extract.Document {
	if page := h.visitor.Fetch(ctx, address); page != nil && !page.AsksSignIn && detect.ErrorPage(page) == nil {
		return page
	}
	return nil
}
