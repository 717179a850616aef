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
	// rotating counts the keys that stand for boxes.
	rotating uint64
	// base, if set, is a template that this one adds to and never changes.
	base *Template
}

// Over returns an empty template that adds to base, which may be nil. Its Hashes are the additions alone.
func Over(base *Template) *Template {
	t := New(nil)
	if t.base = base; base != nil {
		t.rotating = base.rotating
	}
	return t
}

func (t *Template) holds(key uint64) bool {
	_, found := t.blocks[key]
	return found || t.base != nil && t.base.holds(key)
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
		if !t.holds(hash) {
			t.blocks[hash] = struct{}{}
			t.order = append(t.order, hash)
			t.rotating += hash & isBox
		}
	}
	for len(t.order) > MaxBlocks {
		delete(t.blocks, t.order[0])
		t.rotating -= t.order[0] & isBox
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
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.ContainsFunc(t.order, func(key uint64) bool { return key&(textBits|isBox) == hash&textBits })
}

// Apply returns the blocks of a page with those of the template no longer main.
func (t *Template) Apply(page []maintext.Block) []maintext.Block {
	return t.demote(t.Still(page), blockKey)
}

// Still returns the blocks of a page with those of its rotating boxes no longer main.
func (t *Template) Still(page []maintext.Block) []maintext.Block {
	t.mu.RLock()
	rotates := t.rotating > 0
	t.mu.RUnlock()
	if !rotates {
		return page
	}
	sizes := placeSizes(page)
	return t.demote(page, func(b *maintext.Block) uint64 { return boxKey(b.Place, sizes[b.Place]) })
}

func (t *Template) demote(page []maintext.Block, key func(*maintext.Block) uint64) []maintext.Block {
	t.mu.RLock()
	defer t.mu.RUnlock()
	cloned := false
	for i := range page {
		if !page[i].Main {
			continue
		}
		if t.holds(key(&page[i])) {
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

// A block's key has its text in the upper half and its place in the lower. The lowest bit tells
// the key of a rotating box.
const (
	textBits uint64 = 0xffffffff << 32
	isBox    uint64 = 1
)

// blockKey includes the block's place, as a headline in a shared box may also be a listing's own.
func blockKey(b *maintext.Block) uint64 { return b.Hash&textBits | b.Place&^(textBits|isBox) }

// boxKey includes the number of blocks, so that a page with text of its own in such a place keeps it.
func boxKey(place uint64, blocks int) uint64 { return (place + uint64(blocks)<<1) | isBox }
