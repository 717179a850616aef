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
	case !slices.ContainsFunc(both, func(e *entry) bool { return e.clean != mask }):
	case len(was) == 1 && len(is) == 1 && was[0].text == is[0].text:
	case !recut(was, is) || textBytes(both) > maxDiffBytes && flatten(was) != flatten(is):
		for _, e := range both {
			e.changed = true
		}
	case flatten(was) != flatten(is):
		markEditedWords(was, is)
	}
	markRetargeted(was, is)
}

// recut reports whether the two sides could be one text, cut into blocks in two ways.
func recut(was, is []*entry) bool {
	if len(was) == 0 || len(is) == 0 {
		return false
	}
	// Rows against rows and code against code are compared as they stand: cells and indents count.
	return !slices.EqualFunc(was, is, func(a, b *entry) bool {
		return a.Kind == b.Kind && (len(was) == 1 || a.prose() != a.clean || strings.Contains(a.clean, "\n"))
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
func markEditedWords(was, is []*entry) {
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
}

func wordsOf(entries []*entry) (words []string, owners []*entry) {
	for _, e := range entries {
		for _, word := range splitWords(e.prose()) {
			if strings.TrimSpace(word) != "" {
				words, owners = append(words, word), append(owners, e)
			}
		}
	}
	return words, owners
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
	own, other := flatten(ownRest), flatten(otherRest)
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
