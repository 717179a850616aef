package template

import (
	"slices"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// SampleSize is how many pages of a new site its template is learned from.
	SampleSize = 16
	minSample  = 4
	// minWitnesses is how many other pages must agree before a change is put down to the template.
	minWitnesses = 2
)

// Learn returns the blocks that most of a site's pages share, and some show as main content.
// Short ones stay with their pages: "Description" and "In stock" are shared, yet are content.
func Learn(sample [][]maintext.Block) []uint64 {
	if len(sample) < minSample {
		return nil
	}
	pages := map[uint64]int{}
	for _, page := range sample {
		for hash := range hashSet(page) {
			pages[hash]++
		}
	}
	var shared []uint64
	for _, page := range sample {
		for _, b := range page {
			if b.Main && most(pages[b.Hash], len(sample)) && substantial(b) {
				shared = append(shared, b.Hash)
			}
		}
	}
	return shared
}

// Witness is another page of the site, as it was stored and as it is now.
type Witness struct {
	Before, After []maintext.Block
}

// Shared returns the blocks that the witnesses show to be the template's: those that came to or
// went from most of them, and those of added that most of them have.
func Shared(witnesses []Witness, added []maintext.Block) []uint64 {
	if len(witnesses) < minWitnesses {
		return nil
	}
	came, went, present := map[uint64]int{}, map[uint64]int{}, map[uint64]int{}
	for _, w := range witnesses {
		before, after := hashSet(w.Before), hashSet(w.After)
		for hash := range after {
			present[hash]++
			if !before[hash] {
				came[hash]++
			}
		}
		for hash := range before {
			if !after[hash] {
				went[hash]++
			}
		}
	}
	var shared []uint64
	for _, w := range witnesses {
		for _, b := range slices.Concat(w.Before, w.After) {
			if most(max(came[b.Hash], went[b.Hash]), len(witnesses)) && !isPrice(b) {
				shared = append(shared, b.Hash)
			}
		}
	}
	for _, b := range added {
		if most(present[b.Hash], len(witnesses)) && substantial(b) {
			shared = append(shared, b.Hash)
		}
	}
	return shared
}

// Common reports whether any of the blocks is on most of the pages.
func Common(pages [][]maintext.Block, blocks []maintext.Block) bool {
	wanted, found := hashSet(blocks), map[uint64]int{}
	for _, page := range pages {
		for hash := range hashSet(page) {
			if wanted[hash] {
				if found[hash]++; most(found[hash], len(pages)) {
					return true
				}
			}
		}
	}
	return false
}

func most(n, of int) bool { return n*4 >= of*3 }

func substantial(b maintext.Block) bool {
	const minBytes = 24
	return b.Kind != maintext.Heading && !isPrice(b) && (len(b.Text) >= minBytes || len(b.Links) > 0)
}

// isPrice keeps prices out of the template, since a whole range of products may share one.
func isPrice(b maintext.Block) bool {
	const maxBytes = 32
	return len(b.Text) <= maxBytes && strings.ContainsFunc(b.Text, unicode.IsDigit) &&
		strings.ContainsFunc(b.Text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
}

func hashSet(blocks []maintext.Block) map[uint64]bool {
	set := make(map[uint64]bool, len(blocks))
	for _, b := range blocks {
		set[b.Hash] = true
	}
	return set
}
