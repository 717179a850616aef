// Package template learns the blocks of text that the pages of a site share, which are no
// part of any page's text. It is pure: no network, clock or store.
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
	// texts counts the keys by their text.
	texts map[uint64]int
}

// New returns the template that Hashes saved.
func New(hashes []uint64) *Template {
	t := &Template{blocks: map[uint64]struct{}{}, texts: map[uint64]int{}}
	t.Add(hashes)
	return t
}

// Add takes blocks into the template.
func (t *Template) Add(hashes []uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, hash := range hashes {
		if _, held := t.blocks[hash]; !held {
			t.blocks[hash] = struct{}{}
			t.order = append(t.order, hash)
			t.texts[hash&textBits]++
		}
	}
	for len(t.order) > MaxBlocks {
		delete(t.blocks, t.order[0])
		if t.texts[t.order[0]&textBits]--; t.texts[t.order[0]&textBits] == 0 {
			delete(t.texts, t.order[0]&textBits)
		}
		t.order = t.order[1:]
	}
}

// Hashes returns the template's blocks, oldest first.
func (t *Template) Hashes() []uint64 {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Clone(t.order)
}

// Has reports whether the template has the text with this hash, in whatever place.
func (t *Template) Has(hash uint64) bool {
	if t == nil {
		return false
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.texts[hash&textBits] > 0
}

// Apply returns the blocks of a page with those of the template no longer main.
func (t *Template) Apply(page []maintext.Block) []maintext.Block {
	t.mu.RLock()
	defer t.mu.RUnlock()
	cloned := false
	for i := range page {
		if !page[i].Main {
			continue
		}
		if _, shared := t.blocks[Key(&page[i])]; shared {
			if !cloned {
				page, cloned = slices.Clone(page), true
			}
			page[i].Main = false
		}
	}
	return page
}

// Text returns a page's main text without the template, unless that would leave none.
func (t *Template) Text(page []maintext.Block) string {
	if own := maintext.RenderMain(t.Apply(page)); own != "" {
		return own
	}
	return maintext.RenderMain(page)
}

// textBits are the half of a key that stands for its text. The other half stands for its place.
const textBits uint64 = 0xffffffff << 32

// Key identifies a block in a template. It includes the place, as a headline in a shared box may also be a listing's own.
func Key(b *maintext.Block) uint64 { return b.Hash&textBits | b.Place&^(textBits|1) }
