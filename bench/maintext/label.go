package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// shingleWidth is how many words in a row must agree for a text to count as found in another.
const shingleWidth = 4

// label is what a page's expected text says of one block.
type label struct {
	// share is how much of the block is main content, from 0 to 1.
	share float32
	words int
}

// labelBlocks aligns a page's blocks with its expected text. Where the page repeats a text more often
// than the expected text does, the copies whose neighbours agree too come first.
func labelBlocks(blocks []maintext.Block, expected string) []label {
	left, lines := map[string]int{}, map[string]int{}
	for _, shingle := range shingles(strings.ToLower(expected)) {
		left[shingle]++
	}
	for line := range strings.Lines(strings.ToLower(expected)) {
		lines[strings.Join(words(line), " ")]++
	}
	var all []string
	starts := make([]int, len(blocks)+1)
	for i := range blocks {
		all = append(all, words(strings.ToLower(blocks[i].Text))...)
		starts[i+1] = len(all)
	}
	shingleAt := func(i int) string {
		if i < 0 || i+shingleWidth > len(all) {
			return ""
		}
		return strings.Join(all[i:i+shingleWidth], " ")
	}
	order, agreeing := make([]int, len(blocks)), make([]int, len(blocks))
	for i := range blocks {
		order[i] = i
		for back := 1; back < shingleWidth; back++ {
			agreeing[i] += min(left[shingleAt(starts[i]-back)], 1) + min(left[shingleAt(starts[i+1]-back)], 1)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(agreeing[b], agreeing[a]) })

	labels := make([]label, len(blocks))
	for _, i := range order {
		own := all[starts[i]:starts[i+1]]
		labels[i].words = len(own)
		if len(own) >= shingleWidth {
			labels[i].share = takeShingles(left, own)
		} else if line := strings.Join(own, " "); agreeing[i] > 1 || len(own) > 0 && lines[line] > 0 {
			lines[line]--
			labels[i].share = 1
		}
	}
	return labels
}

// takeShingles returns the share of a text's words that are in one of the shingles left, and uses those
// up if it is most of them.
func takeShingles(left map[string]int, text []string) float32 {
	var found []string
	covered, end := 0, 0
	for i := 0; i+shingleWidth <= len(text); i++ {
		if shingle := strings.Join(text[i:i+shingleWidth], " "); left[shingle] > 0 {
			found = append(found, shingle)
			covered += i + shingleWidth - max(end, i)
			end = i + shingleWidth
		}
	}
	if 2*covered > len(text) {
		for _, shingle := range found {
			left[shingle]--
		}
	}
	return float32(covered) / float32(len(text))
}

// labelSnippets labels the blocks that hold a snippet, and gives the others no words.
func labelSnippets(blocks []maintext.Block, page sample) []label {
	const wordsPerSnippet = 20
	labels := make([]label, len(blocks))
	for share, snippets := range [][]string{page.Without, page.With} {
		for _, snippet := range snippets {
			snippet = collapse(snippet)
			for i := range blocks {
				if strings.Contains(blocks[i].Text, snippet) && (share == 0 || len(snippet) > 25) {
					labels[i] = label{float32(share), wordsPerSnippet}
				}
			}
		}
	}
	return labels
}
