package template

import (
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// fewPages is how many pages may gain the same sentence in their running text, and all have changed.
const fewPages = 4

// Case is a difference on one page, which may be the site's rather than the page's.
type Case struct {
	Before, After  []maintext.Block
	Added, Removed []maintext.Block
}

// Witness is another page of the site, as it was and as it is.
type Witness struct {
	Before, After []maintext.Block
}

// MayBeShared is false when the stored pages show, at no cost in requests, that the page has only
// reworded or dropped text of its own.
func (c Case) MayBeShared(stored [][]maintext.Block) bool {
	if len(stored) == 0 || len(c.Added) > len(c.Removed) || Common(stored, slices.Concat(c.Added, c.Removed)) {
		return true
	}
	for i := range c.Added {
		if !rewords(c.Added[i].Text, c.Removed[i].Text) {
			return true
		}
	}
	return false
}

// rewords reports whether two texts begin and end alike for at least half of the shorter.
func rewords(a, b string) bool {
	size, start, end := min(len(a), len(b)), 0, 0
	for start < size && a[start] == b[start] {
		start++
	}
	for start+end < size && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return 2*(start+end) >= size
}

// Concerns reports whether a witness has some of the added text, or has lost some of the removed.
func (c Case) Concerns(w Witness) bool {
	before, after := count(w.Before), count(w.After)
	return slices.ContainsFunc(c.Added, func(b maintext.Block) bool { return after.texts[b.Hash] > 0 }) ||
		slices.ContainsFunc(c.Removed, func(b maintext.Block) bool { return before.keys[blockKey(&b)] > after.keys[blockKey(&b)] })
}

// Shared returns the keys of the blocks that came to most of the pages, or went from them.
// Doubtful ones must agree with the home page, whose own change then tells of them.
func (c Case) Shared(witnesses []Witness, home []maintext.Block) []uint64 {
	before, after := [][]maintext.Block{c.Before}, [][]maintext.Block{c.After}
	for _, w := range witnesses {
		before, after = append(before, w.Before), append(after, w.After)
	}
	onHome := count(home).texts
	came := moved(after, before, func(b *maintext.Block) bool { return onHome[b.Hash] > 0 })
	// What has given way to the template's text, or has gone with its whole box, was the template's too.
	taken := map[uint64]bool{}
	slices.Sort(came)
	for i := range c.Added {
		if _, shared := slices.BinarySearch(came, blockKey(&c.Added[i])); shared {
			taken[c.Added[i].Place] = true
		}
	}
	left := placeSizes(c.After)
	went := moved(before, after, func(b *maintext.Block) bool { return taken[b.Place] || len(witnesses) > 0 && left[b.Place] == 0 })
	return append(came, went...)
}

// moved returns the keys of the shared blocks that the pages have in one state and not in the other.
// It takes more than a few pages to show that, unless the block refills a box or is vouched for.
func moved(pages, others [][]maintext.Block, vouched func(*maintext.Block) bool) []uint64 {
	only := make([][]maintext.Block, len(pages))
	states := make([]census, len(pages))
	for p := range pages {
		states[p] = count(others[p])
		only[p] = slices.DeleteFunc(slices.Clone(pages[p]), func(b maintext.Block) bool { return states[p].keys[blockKey(&b)] > 0 })
	}
	all, fresh := count(pages...), count(only...)
	var keys []uint64
	for p, page := range only {
		here, own := tallyOf(pages[p]), ownPlaces(pages[p], all)
		sure := func(i int) bool {
			if i < 0 || i >= len(page) || !substantial(&page[i]) {
				return false
			}
			b, n := &page[i], all.texts[page[i].Hash]
			inBox := n > 1 && !own[b.Place] && (len(b.Links) > 0 || states[p].places[b.Place] > 0)
			return all.most(n) && all.inPlace(b, here) && (n > fewPages || inBox || vouched(b))
		}
		for i := range page {
			b := &page[i]
			// A label that takes the place of another, as "Sold out" does, is the page's news.
			label := !substantial(b) && !isPrice(b) && fresh.most(fresh.texts[b.Hash]) && all.inPlace(b, here) &&
				(sure(i-1) || sure(i+1) || vouched(b) || fresh.texts[b.Hash] > fewPages && states[p].places[b.Place] == 0)
			if label || sure(i) {
				keys = append(keys, blockKey(b))
			}
		}
	}
	return keys
}

// ownPlaces returns the places where a page has text that is not shared.
func ownPlaces(page []maintext.Block, all census) map[uint64]bool {
	own := map[uint64]bool{}
	for i := range page {
		if !all.most(all.texts[page[i].Hash]) {
			own[page[i].Place] = true
		}
	}
	return own
}

// Stale returns the keys of the links that have gone from a box that is now the same on most
// pages. The page was stored when the box held links that no other page was seen with.
func (c Case) Stale(witnesses []Witness) []uint64 {
	pages := [][]maintext.Block{c.After}
	for _, w := range witnesses {
		pages = append(pages, w.After)
	}
	all := count(pages...)
	own, was, is := ownPlaces(c.After, all), tallyOf(c.Before).linked, tallyOf(c.After).linked
	var keys []uint64
	for i := range c.Removed {
		b := &c.Removed[i]
		refilled := is[b.Place] > 1 && is[b.Place] == was[b.Place]
		if len(witnesses) > 1 && len(b.Links) > 0 && refilled && !own[b.Place] && all.most(all.places[b.Place]) {
			keys = append(keys, blockKey(b))
		}
	}
	return keys
}
