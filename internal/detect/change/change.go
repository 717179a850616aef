// Package change decides whether a page really changed between two extractions, and shows how.
// It is pure: no network, clock or store.
package change

import (
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// Delta is the real difference between two extractions of a page.
type Delta struct {
	// Added and Removed are main blocks. An edited block is in both, as it is and as it was.
	Added, Removed []maintext.Block

	// script is the new main text with the removed blocks put back in their places.
	script []line
}

// Empty reports whether a reader would see no difference.
func (d Delta) Empty() bool { return len(d.Added) == 0 && len(d.Removed) == 0 }

// Compare finds what changed in the main content. Both sides list every visible block, main or not.
//
// These are no change: noise such as a running clock, cards in another order, the same text cut
// into other blocks, and a block that is on both pages but counts as main on only one.
func Compare(before, after []maintext.Block) Delta {
	if slices.EqualFunc(before, after, identical) {
		return Delta{}
	}
	names := interner{readings: make(map[string]reading, len(after))}
	old, oldRest := read(before, &names)
	now, nowRest := read(after, &names)
	old, now = withoutCrossed(old, now, oldRest, nowRest), withoutCrossed(now, old, nowRest, oldRest)

	hunks := []hunk{{End: len(old), ReplEnd: len(now)}}
	if !recut(old, now) {
		old = reorder(old, now, &names)
		hunks = align(old, now)
	}
	for _, h := range hunks {
		judge(old[h.Start:h.End], now[h.ReplStart:h.ReplEnd])
	}
	excuseCrossings(old, oldRest, nowRest)
	excuseCrossings(now, nowRest, oldRest)
	return collect(old, now, hunks)
}

func identical(a, b maintext.Block) bool {
	return a.Main == b.Main && (!a.Main || a.Text == b.Text && slices.Equal(a.Links, b.Links))
}

// align returns the stretches where two pages differ, as short as they can be made.
func align(old, now []*entry) []hunk {
	var hunks []hunk
	// Links take part at first, or a new "Download" would shift every "Download" below it by one.
	for _, wide := range diff(mapped(old, (*entry).exactID), mapped(now, (*entry).exactID)) {
		was, is := old[wide.Start:wide.End], now[wide.ReplStart:wide.ReplEnd]
		if recut(was, is) {
			hunks = append(hunks, wide)
			continue
		}
		i, j := wide.Start, wide.ReplStart
		pairUpTo := func(end int) {
			for ; i < end; i, j = i+1, j+1 {
				hunks = append(hunks, hunk{Start: i, End: i + 1, ReplStart: j, ReplEnd: j + 1})
			}
		}
		for _, h := range diff(mapped(was, (*entry).textID), mapped(is, (*entry).textID)) {
			h = shifted(h, wide.Start, wide.ReplStart)
			pairUpTo(h.Start)
			hunks = append(hunks, h)
			i, j = h.End, h.ReplEnd
		}
		pairUpTo(wide.End)
	}
	return hunks
}

// collect gathers the entries that are marked as changed.
func collect(old, now []*entry, hunks []hunk) Delta {
	var d Delta
	next := 0
	advance := func(end int) {
		for _, e := range now[next:end] {
			op := Same
			if e.changed {
				op = Added
				d.Added = append(d.Added, *e.Block)
			}
			d.script = append(d.script, line{op, e.shown()})
		}
		next = end
	}
	for _, h := range hunks {
		// What was removed goes just above what took its place.
		advance(h.ReplStart + max(0, slices.IndexFunc(now[h.ReplStart:h.ReplEnd], isChanged)))
		for _, e := range old[h.Start:h.End] {
			if e.changed {
				d.Removed = append(d.Removed, *e.Block)
				d.script = append(d.script, line{Removed, e.shown()})
			}
		}
		advance(h.ReplEnd)
	}
	if d.Empty() {
		return Delta{}
	}
	advance(len(now))
	return d
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
