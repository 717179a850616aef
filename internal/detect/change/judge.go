package change

import (
	"slices"
	"strings"
)

const (
	// maxDiffBytes bounds the text of one hunk that is compared by word. A larger one differs as a whole.
	maxDiffBytes = 1 << 20
	// maxSearchBytes bounds the text scanned for blocks that left or joined the main content.
	maxSearchBytes = 64 << 20
	// minSearchBytes is the length below which finding a text inside another proves nothing.
	minSearchBytes = 24
)

// judge marks the entries of a hunk that really changed.
func judge(was, is []*entry) {
	both := slices.Concat(was, is)
	switch {

	case slices.EqualFunc(was, is, func(a, b *entry) bool { return a.text == b.text }), recut(was, is):
	case len(was) == 0, len(is) == 0, len(both) == 2, textBytes(both) > maxDiffBytes:
		markAll(both)
	case sameCut(was, is):
		for i := range was {
			if was[i].text != is[i].text {
				was[i].changed, is[i].changed = true, true
			}
		}
	default:
		if !markEditedWords(was, is) {
			markAll(both)
		}
	}
	markRetargeted(was, is)
}

func markAll(entries []*entry) {
	for _, e := range entries {
		e.changed = true
	}
}

// recut reports whether the two sides are one text, cut into blocks in two ways.
func recut(was, is []*entry) bool {
	return !sameCut(was, is) && flatten(was) == flatten(is)
}

// sameCut reports whether the two sides match block for block, but perhaps for their spacing.
// Then the spacing counts: the column that a tick is in, or the indent of a line of code.
func sameCut(was, is []*entry) bool {
	return slices.EqualFunc(was, is, func(a, b *entry) bool {
		return a.Kind == b.Kind && (a.text == b.text || flatten([]*entry{a}) == flatten([]*entry{b}))
	})
}

func textBytes(entries []*entry) int {
	total := 0
	for _, e := range entries {
		total += len(e.Text)
	}
	return total
}

// markEditedWords marks the entries that gained or lost a word, and their counterparts.
// It reports whether there are any.
func markEditedWords(was, is []*entry) bool {
	oldWords, oldOwners := wordsOf(was)
	newWords, newOwners := wordsOf(is)
	hunks := diff(oldWords, newWords)
	edited := map[*entry]bool{}
	for _, h := range hunks {
		for _, e := range slices.Concat(oldOwners[h.Start:h.End], newOwners[h.ReplStart:h.ReplEnd]) {
			edited[e], e.changed = true, true
		}
	}
	i, j := 0, 0
	for _, h := range append(hunks, hunk{Start: len(oldWords)}) {
		for ; i < h.Start; i, j = i+1, j+1 {
			if a, b := oldOwners[i], newOwners[j]; edited[a] || edited[b] {
				a.changed, b.changed = true, true
			}
		}
		i, j = h.End, h.ReplEnd
	}
	return len(hunks) > 0
}

func wordsOf(entries []*entry) (words []string, owners []*entry) {
	for _, e := range entries {
		for _, word := range Words(e.prose()) {
			if strings.TrimSpace(word) != "" {
				words, owners = append(words, word), append(owners, e)
			}
		}
	}
	return words, owners
}

// withoutCrossed leaves out the main entries of one page that the other page has only outside its
// main content, so that they cannot disturb the matching of their neighbours.
func withoutCrossed(main, otherMain, ownRest, otherRest []*entry) []*entry {
	crossed := map[id]bool{}
	for _, e := range otherRest {
		crossed[e.text] = true
	}
	for _, e := range slices.Concat(otherMain, ownRest) {
		delete(crossed, e.text)
	}
	return slices.DeleteFunc(slices.Clone(main), func(e *entry) bool { return crossed[e.text] })
}

// excuseCrossings unmarks the main entries of one page that the other page has outside its main
// content. A copy that is outside the main content of both pages, as in a menu, excuses nothing.
func excuseCrossings(main, ownRest, otherRest []*entry) {
	if !slices.ContainsFunc(main, isChanged) {
		return
	}
	spare := map[id]int{}
	for _, e := range otherRest {
		spare[e.text]++
	}
	for _, e := range ownRest {
		spare[e.text]--
	}
	shown := slices.DeleteFunc(slices.Clone(otherRest), func(e *entry) bool { return isHidden(e.Block) })
	own, other := flatten(ownRest), flatten(shown)
	budget := maxSearchBytes
	for i, e := range main {
		if !e.changed || len(e.movedLinks) > 0 {
			continue
		}
		if _, whole := spare[e.text]; whole {
			e.changed = spare[e.text] <= 0
			spare[e.text]--
		} else if len(e.clean) >= minSearchBytes && budget > 0 {
			// The block may have been cut differently as it crossed.
			budget -= len(own) + len(other)
			text := flatten(main[i : i+1])
			e.changed = !strings.Contains(other, text) || strings.Contains(own, text)
		}
	}
}
