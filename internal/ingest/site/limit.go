package site

import (
	"context"
	"maps"
	"slices"

	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
)

const (
	// maxWaitingBytes bounds the listings that wait to see whether content leaves them room.
	maxWaitingBytes = 32 << 20
	// minPassedOver is how many listings a run may read for their links alone, however low the limit.
	minPassedOver = 100
)

// pageLimit enforces --max-pages. Content pages have priority: a listing is evicted when one needs its place.
type pageLimit struct {
	// stored counts the pages in the index, and reserved the visits that may add to them.
	maxPages, stored, reserved, rejected int
	// listings holds the keys of the stored pages that would give way.
	listings map[string]bool
	// overLimit counts the pages that have come in over the limit, for which listings must go.
	overLimit int
	// waiting holds the new listings that have been read, and passedOver counts those that found no room.
	waiting                  []*candidate
	waitingBytes, passedOver int
}

func newPageLimit(limit int) pageLimit {
	return pageLimit{maxPages: limit, listings: map[string]bool{}}
}

func (r *pageLimit) atLimit() bool { return r.maxPages > 0 && r.stored >= r.maxPages }

// full reports whether not even content can come in. A site of listings without end is full too.
func (r *pageLimit) full() bool {
	return r.atLimit() && (r.stored-len(r.listings) >= r.maxPages || r.passedOver >= max(r.maxPages, minPassedOver))
}

// mayFill reports whether the visits under way could take all the room that is left.
func (r *pageLimit) mayFill() bool {
	return r.maxPages > 0 && !r.full() && r.stored-len(r.listings)+r.reserved >= r.maxPages
}

// countsTowardLimit reports whether a visit is expected to add a page to the index.
func countsTowardLimit(t *visit.Task) bool {
	return !t.Copy.Stored() && !keepsRecord(t.Copy.Withheld) && !t.Forced && !t.Home
}

// admits reports whether a page that was read can be stored.
func (r *pageLimit) admits(v *candidate) bool {
	switch {
	case v.Copy.Stored() || v.Forced || v.Home || !r.atLimit():
		return true
	case v.Fetched.PageType == source.ListingPage:
		r.passedOver++
		return false
	case r.full():
		return false
	}
	r.overLimit++
	return true
}

// note records whether a stored page would give way.
func (r *pageLimit) note(c *source.Copy, isEntrance bool) {
	if r.maxPages > 0 && c.PageType == source.ListingPage && !c.Forced && !isEntrance {
		r.listings[c.Key] = true
	} else {
		delete(r.listings, c.Key)
	}
}

// keepsWaiting reports whether a candidate is a new listing that has to wait for the site's content, and keeps it if so.
func (r *pageLimit) keepsWaiting(v *candidate) bool {
	if r.maxPages == 0 || !v.reserved || v.Ending.Outcome != visit.Read || v.Fetched.PageType != source.ListingPage ||
		len(r.waiting) >= max(r.maxPages, minPassedOver) || r.waitingBytes >= maxWaitingBytes {
		return false
	}
	v.reserved = false
	r.reserved--
	r.waiting, r.waitingBytes = append(r.waiting, v), r.waitingBytes+len(v.Body)
	return true
}

func (r *pageLimit) takeWaiting() (listings []*candidate) {
	listings, r.waiting, r.waitingBytes = r.waiting, nil, 0
	return listings
}

// evictListings takes out of the index as many listings as content has come in over the limit, those with the longest addresses first.
func (l *ledger) evictListings(ctx context.Context) error {
	r := &l.limit
	keys := slices.SortedFunc(maps.Keys(r.listings), source.CompareAddresses)
	n := max(min(r.overLimit, r.stored-r.maxPages, len(keys)), 0)
	r.overLimit = 0
	return l.settleStored(ctx, keys[len(keys)-n:], func(s *settlement) {
		s.exclude(source.PageLimit, nil)
		s.page.Status = 0 // so that each run decides anew
	})
}
