// Package template learns the blocks of text that the pages of a site share, so that a new menu
// or banner changes no page. It is pure: no network, clock or store.
package template

import (
	"slices"
	"sync"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// MaxBlocks bounds a template; the blocks learned longest ago make room.
const MaxBlocks = 8192

// Template is the set of shared blocks. It keeps those of earlier designs too, as a page that was
// stored under one is compared with itself under the next. It is safe for concurrent use.
type Template struct {
	mu     sync.RWMutex
	order  []uint64
	blocks map[uint64]struct{}
}

// New returns the template that Hashes saved.
func New(hashes []uint64) *Template {
	t := &Template{blocks: map[uint64]struct{}{}}
	t.Add(hashes)
	return t
}

// Add takes blocks into the template.
func (t *Template) Add(hashes []uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, hash := range hashes {
		if _, known := t.blocks[hash]; !known {
			t.blocks[hash] = struct{}{}
			t.order = append(t.order, hash)
		}
	}
	for len(t.order) > MaxBlocks {
		delete(t.blocks, t.order[0])
		t.order = t.order[1:]
	}
}

// Hashes returns the template's blocks, oldest first.
func (t *Template) Hashes() []uint64 {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Clone(t.order)
}

// Has reports whether a block is shared.
func (t *Template) Has(hash uint64) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	_, shared := t.blocks[hash]
	return shared
}

// Apply returns the blocks of a page with those of the template no longer main. The template
// accounts for one occurrence of each: a headline in a shared box may also be the page's own.
func (t *Template) Apply(page []maintext.Block) []maintext.Block {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if len(t.blocks) == 0 {
		return page
	}
	place := map[uint64]int{}
	for i := range page {
		if _, shared := t.blocks[page[i].Hash]; shared {
			if earlier, seen := place[page[i].Hash]; !seen || page[earlier].Main {
				place[page[i].Hash] = i
			}
		}
	}
	applied, cloned := page, false
	for _, i := range place {
		if page[i].Main {
			if !cloned {
				applied, cloned = slices.Clone(page), true
			}
			applied[i].Main = false
		}
	}
	return applied
}

// Text returns a page's main text without the template, unless that would leave none.
func (t *Template) Text(page []maintext.Block) string {
	if own := maintext.MainOnly(t.Apply(page)); len(own) > 0 {
		return maintext.Render(own)
	}
	return maintext.Render(maintext.MainOnly(page))
}
