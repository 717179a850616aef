package template

import (
	"github.com/freshet/freshet/internal/extract/maintext"
)

// census counts the pages that have each text, each text in a place, and each place.
type census struct {
	pages       int
	texts, keys map[uint64]int
	// settled holds the texts that most of the pages have in one and the same place.
	settled map[uint64]bool
}

func count(pages ...[]maintext.Block) census {
	c := census{
		pages: len(pages), texts: map[uint64]int{}, keys: map[uint64]int{}, settled: map[uint64]bool{},
	}
	for _, page := range pages {
		addOnce(c.texts, page, func(b *maintext.Block) uint64 { return b.Hash })
		addOnce(c.keys, page, Key)

		for i := range page {
			if c.most(c.keys[Key(&page[i])]) {
				c.settled[page[i].Hash] = true
			}
		}
	}
	return c
}

func addOnce(counts map[uint64]int, page []maintext.Block, key func(*maintext.Block) uint64) {
	seen := make(map[uint64]bool, len(page))
	for i := range page {
		if k := key(&page[i]); !seen[k] {
			seen[k] = true
			counts[k]++
		}
	}
}

func (c census) most(n int) bool { return n > 0 && n*4 >= c.pages*3 }

// inPlace reports whether a block with a shared text stands where the template has it. Elsewhere
// it is the page's own, as the footer's address is on a contact page. The exception is a lone
// paragraph, which takes its place from the layout of each page.
func (c census) inPlace(b *maintext.Block, page tally) bool {
	switch {
	case c.most(c.keys[Key(b)]):
		return true
	case page.texts[b.Hash] > 1:
		return false
	case !c.settled[b.Hash]:
		return true
	case len(b.Links) > 0:
		return b.Kind == maintext.Paragraph && page.linked[b.Place] == 1
	}
	return b.Kind == maintext.Paragraph && b.Unit == 0
}

// tally counts the blocks of one page that have each text, and those with links in each place.
type tally struct{ texts, linked map[uint64]int }

func tallyOf(page []maintext.Block) tally {
	t := tally{texts: make(map[uint64]int, len(page)), linked: map[uint64]int{}}
	for i := range page {
		t.texts[page[i].Hash]++
		if len(page[i].Links) > 0 {
			t.linked[page[i].Place]++
		}
	}
	return t
}

// Common reports whether the text of any of the blocks is on most of the pages.
func Common(pages [][]maintext.Block, blocks []maintext.Block) bool {
	c := count(pages...)
	for i := range blocks {
		if c.most(c.texts[blocks[i].Hash]) {
			return true
		}
	}
	return false
}

// substantial is false for labels, which pages share by chance: "Description" and "In stock" are content.
func substantial(b *maintext.Block) bool {
	const minBytes = 24
	return !isPrice(b) && (len(b.Links) > 0 || b.Kind != maintext.Heading && len(b.Text) >= minBytes)
}

// isPrice keeps prices out of the template, since a whole range of products may share one.
func isPrice(b *maintext.Block) bool {
	const maxBytes = 32
	return len(b.Text) <= maxBytes && b.HasPrice()
}
