package maintext

import (
	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/atom"
)

// findPlaces describes each box by the way to it from its division. What lies further out is left
// aside, so that a shared box has one place in all the layouts of a site.
func (p *page) findPlaces() {
	for b := root + 1; b < p.boxes[root].end; b++ {
		box := &p.boxes[b]
		tag, parent := p.doc.Tag(box.node), &p.boxes[box.parent]
		box.division, box.path = parent.division, mix(parent.path, uint64(tag))
		switch tag {
		case atom.Body, atom.Main:
			box.division, box.path = b, uint64(tag)
		case atom.Div, atom.Section, atom.Article, atom.Aside, atom.Nav, atom.Header, atom.Footer, atom.Form:
			name := p.firstClass(box.node)
			if isCard := box.peers > 0 && (len(name) > 0 || tag == atom.Article); !isCard {
				box.division, box.path = b, uint64(tag)
				if len(name) == 0 {
					name, _ = p.doc.RawAttr(box.node, "id")
				}
			}
			box.path = mix(box.path, xxh3.Hash(name))
		case atom.P, atom.Ul, atom.Ol, atom.Blockquote, atom.Table:
			box.path = mix(box.path, xxh3.Hash(p.firstClass(box.node)))
		}
	}
}

// place returns the place of a piece whose text has this hash. Pieces must be given in order.
func (p *page) place(i int32, hash uint64) uint64 {
	piece := &p.pieces[i]
	box := &p.boxes[piece.box]
	division := &p.boxes[box.division]
	if piece.kind == Heading && piece.linked == 0 && i != p.headline {
		division.heading = hash
		return box.path
	}
	return mix(box.path, division.heading)
}

func mix(a, b uint64) uint64 {
	a = (a ^ a>>29 ^ b) * 0x9e3779b97f4a7c15
	return a ^ a>>32
}
