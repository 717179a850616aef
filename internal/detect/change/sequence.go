package change

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// maxExactDiff is the length up to which package lcs finds a shortest diff however unlike the
	// sequences are. Past its search depth it gives up on the middle.
	maxExactDiff = 100
	// maxAnchorDepth bounds how many times the same elements are searched for anchors.
	maxAnchorDepth = 6
)

// hunk says that a[Start:End] became b[ReplStart:ReplEnd].
type hunk = lcs.Diff

func shifted(h hunk, a, b int) hunk {
	return hunk{Start: h.Start + a, End: h.End + a, ReplStart: h.ReplStart + b, ReplEnd: h.ReplEnd + b}
}

// diff returns the hunks that turn a into b, in order and in O(n log n) time. It is a patience
// diff: elements that occur once on each side cut the problem into pieces that lcs can solve.
func diff[T comparable](a, b []T) []hunk {
	var known map[T]id
	var last id
	number := func(item T) rune { return rune(intern(&known, item, &last)) }
	d := differ{a: mapped(a, number), b: mapped(b, number)}
	d.split(hunk{End: len(a), ReplEnd: len(b)}, maxAnchorDepth)
	return d.hunks
}

type differ struct {
	a, b  []rune
	hunks []hunk
}

func (d *differ) split(h hunk, depth int) {
	for h.Start < h.End && h.ReplStart < h.ReplEnd && d.a[h.Start] == d.b[h.ReplStart] {
		h.Start++
		h.ReplStart++
	}
	for h.Start < h.End && h.ReplStart < h.ReplEnd && d.a[h.End-1] == d.b[h.ReplEnd-1] {
		h.End--
		h.ReplEnd--
	}
	a, b := d.a[h.Start:h.End], d.b[h.ReplStart:h.ReplEnd]
	if len(a) == 0 || len(b) == 0 {
		if len(a)+len(b) > 0 {
			d.hunks = append(d.hunks, h)
		}
		return
	}
	var fixed []anchor
	if depth > 0 && len(a)+len(b) > maxExactDiff {
		fixed = anchors(a, b)
	}
	if len(fixed) == 0 {
		for _, found := range lcs.DiffRunes(a, b) {
			d.hunks = append(d.hunks, shifted(found, h.Start, h.ReplStart))
		}
		return
	}
	var from anchor
	for _, to := range append(fixed, anchor{len(a), len(b)}) {
		d.split(shifted(hunk{Start: from.a, End: to.a, ReplStart: from.b, ReplEnd: to.b}, h.Start, h.ReplStart), depth-1)
		from = anchor{to.a + 1, to.b + 1}
	}
}

// anchor is the place of one element in both sequences.
type anchor struct{ a, b int }

// anchors returns the longest series of elements that occur once in each sequence, in the same order.
func anchors(a, b []rune) []anchor {
	inA, inB := places(a), places(b)
	var unique []anchor
	for i, item := range a {
		if j, ok := inB[item]; ok && j != repeated && inA[item] != repeated {
			unique = append(unique, anchor{i, j})
		}
	}
	var tails []int // tails[n] ends the best series of n+1 anchors
	previous := make([]int, len(unique))
	for i, u := range unique {
		n := sort.Search(len(tails), func(n int) bool { return unique[tails[n]].b > u.b })
		previous[i] = -1
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	if len(tails) == 0 {
		return nil
	}
	var series []anchor
	for i := tails[len(tails)-1]; i >= 0; i = previous[i] {
		series = append(series, unique[i])
	}
	slices.Reverse(series)
	return series
}

// repeated is the place of an element that has several.
const repeated = -1

func places(items []rune) map[rune]int {
	at := make(map[rune]int, len(items))
	for i, item := range items {
		if _, seen := at[item]; seen {
			i = repeated
		}
		at[item] = i
	}
	return at
}
