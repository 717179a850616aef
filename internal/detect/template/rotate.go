package template

import (
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// maxBoxes bounds the places of one page that are tested for rotation.
const maxBoxes = 32

// Boxes returns the places of the removed blocks that are a small part of the page, and that most
// of the stored pages have too.
func (c Case) Boxes(stored [][]maintext.Block) []uint64 {
	size, mainSize, total := map[uint64]int{}, map[uint64]int{}, 0
	for i := range c.After {
		b := &c.After[i]
		size[b.Place] += len(b.Text)
		if b.Main {
			mainSize[b.Place], total = mainSize[b.Place]+len(b.Text), total+len(b.Text)
		}
	}
	all := count(stored...)
	var places []uint64
	for i := range c.Removed {
		place := c.Removed[i].Place
		if len(places) < maxBoxes && size[place] > 0 && 2*mainSize[place] < total && all.most(all.places[place]) && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

// MayRotate reports whether the pages differ in one of the boxes, and either a witness has changed
// there too or it draws on the same texts.
func (c Case) MayRotate(boxes []uint64, witnesses []Witness) bool {
	edited := count(slices.Concat(c.Added, c.Removed))
	for _, box := range boxes {
		alike, stirred := true, false
		for _, w := range witnesses {
			was, is := at(w.Before, box), at(w.After, box)
			alike = alike && sameTexts(is, at(c.After, box)) && sameTexts(was, at(c.Before, box))
			stirred = stirred || !sameTexts(was, is) ||
				slices.ContainsFunc(is, func(b maintext.Block) bool { return substantial(&b) && edited.texts[b.Hash] > 0 })
		}
		if stirred && !alike {
			return true
		}
	}
	return false
}

// Rotating returns the keys of the boxes whose text differs between two requests for another page,
// made moments apart. A box where that page also keeps text of its own is not one.
func (c Case) Rotating(boxes []uint64, twice Witness) []uint64 {
	first, here := count(twice.Before), count(c.Before, c.After)
	var keys []uint64
	for _, box := range boxes {
		was, is := at(twice.Before, box), at(twice.After, box)
		keepsOwn := slices.ContainsFunc(is, func(b maintext.Block) bool { return first.keys[blockKey(&b)] > 0 && here.texts[b.Hash] == 0 })
		if len(was) > 0 && len(is) > 0 && !sameTexts(was, is) && !keepsOwn {
			keys = append(keys, boxKey(box, len(was)), boxKey(box, len(is)))
		}
	}
	return keys
}

func at(page []maintext.Block, place uint64) []maintext.Block {
	var blocks []maintext.Block
	for i := range page {
		if page[i].Place == place {
			blocks = append(blocks, page[i])
		}
	}
	return blocks
}

func sameTexts(a, b []maintext.Block) bool {
	return slices.EqualFunc(a, b, func(a, b maintext.Block) bool { return a.Hash == b.Hash })
}
