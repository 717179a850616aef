package maintext

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// maxClassCompared bounds the cost of comparing two boxes.
const maxClassCompared = 128

// box is an element that holds whole pieces. Boxes are in document order, from the root's.
type box struct {
	node   htmldoc.Node
	parent int32    // -1 for the root
	end    int32    // the first box after this one that is not inside it
	pieces interval // those inside it
	hints  hint
	zone   Zone
	// mainSize counts the bytes of main text in it.
	mainSize int32
	// peers counts the boxes of its kind under its parent, itself included, if it is a card, entry or post.
	peers int32
	// score says how much prose lies close inside it; prior, how likely its place is to hold content.
	score, prior float64
	// division is the nearest box, from this one outwards, that is a part of the page's layout.
	division int32
	// path is a hash of the markup from there to here; heading, of a division's latest subheading.
	path, heading uint64
	// lineage is a hash of the markup from the root to here.
	lineage uint64
	// cardsSize counts the bytes of text in the cards directly in it.
	cardsSize float32
	// hidden is true when it, or a box around it, is not shown.
	hidden bool
	// hasParagraph is true when one of its children is a paragraph of prose.
	hasParagraph bool
}

func (p *page) findBoxes() {
	p.boxes = append(slices.Grow(p.boxes, 2*len(p.pieces)), box{node: htmldoc.Root, parent: -1})
	open := int32(0)
	leave := func(pieces int) {
		p.boxes[open].end, p.boxes[open].pieces.to = int32(len(p.boxes)), int32(pieces)
		open = p.boxes[open].parent
	}
	for i := range p.pieces {
		holder := p.holder(i)
		for holder < p.boxes[open].node || p.doc.End(p.boxes[open].node) <= holder {
			leave(i)
		}
		start := len(p.boxes)
		for n := holder; n != p.boxes[open].node; n = p.doc.Parent(n) {
			p.boxes = append(p.boxes, box{node: n, pieces: interval{from: int32(i)}, hints: hintsOf(p.doc, n)})
		}
		slices.Reverse(p.boxes[start:])
		for b := start; b < len(p.boxes); b++ {
			p.boxes[b].hidden = p.boxes[open].hidden || p.boxes[b].hints&hidden != 0
			p.boxes[b].parent, open = open, int32(b)
		}
		p.pieces[i].box = open
	}
	for open >= 0 {
		leave(len(p.pieces))
	}
}

// holder returns the innermost element around all the text of a piece.
func (p *page) holder(i int) htmldoc.Node {
	n := p.doc.Parent(p.pieces[i].first)
	for p.doc.End(n) <= p.pieces[i].last {
		n = p.doc.Parent(n)
	}
	return n
}

func (p *page) piecesOf(b int32) []piece {
	return p.pieces[p.boxes[b].pieces.from:p.boxes[b].pieces.to]
}

func (p *page) textOf(piece *piece) []byte { return p.text[piece.text.from:piece.text.to] }

// within reports whether one box is inside another, or is that box.
func (p *page) within(inner, outer int32) bool { return outer <= inner && inner < p.boxes[outer].end }

// holds reports whether a box holds the piece with the given index.
func (p *page) holds(b, piece int32) bool {
	return p.boxes[b].pieces.from <= piece && piece < p.boxes[b].pieces.to
}

// around returns the innermost box with a hint from b outwards, or the root.
func (p *page) around(b int32, hints hint) int32 {
	for b != root && p.boxes[b].hints&hints == 0 {
		b = p.boxes[b].parent
	}
	return b
}

// findUnits finds the runs of like siblings, and numbers each piece after the one that it belongs to.
// Units nest, as the rows of a grid hold cards and cards hold lists. A piece's unit is the innermost
// one of several pieces, which ties a price to its product; failing that, its own list item or row.
func (p *page) findUnits() {
	for parent := range p.boxes {
		for first := int32(parent) + 1; first < p.boxes[parent].end; {
			next, peers := p.boxes[first].end, int32(1)
			for ; next < p.boxes[parent].end && p.alike(first, next); next = p.boxes[next].end {
				peers++
			}
			for b := first; b < next && peers > 1; b = p.boxes[b].end {
				p.boxes[b].peers = peers
			}
			first = next
		}
	}
	for b := range int32(len(p.boxes)) {
		if p.boxes[b].peers == 0 {
			continue
		}
		pieces := p.piecesOf(b)
		for i := range pieces {
			if len(pieces) > 1 || pieces[i].unit == 0 {
				pieces[i].unit = b
			}
		}
	}
}

// alike reports whether two sibling boxes look like instances of one template.
func (p *page) alike(a, b int32) bool {
	one, other := p.boxes[a].node, p.boxes[b].node
	tag := p.doc.Tag(one)
	if tag != p.doc.Tag(other) {
		return false
	}
	switch tag {
	case atom.Li, atom.Tr, atom.Article:
		return true
	case atom.Div, atom.Section, atom.A, atom.Figure, atom.Table, atom.Dl, atom.Td, atom.Details, 0:
		if class := p.firstClass(one); len(class) > 0 {
			return bytes.Equal(class, p.firstClass(other))
		}
		// Without a class, the way that they start has to tell.
		return len(p.firstClass(other)) == 0 && p.boxes[a].end > a+1 && p.boxes[b].end > b+1 &&
			p.doc.Tag(p.boxes[a+1].node) == p.doc.Tag(p.boxes[b+1].node)
	}
	return false
}

// firstClass returns an element's first class up to any digit, so that "post-17" is like "post-18".
func (p *page) firstClass(n htmldoc.Node) []byte {
	class, _ := p.doc.RawAttr(n, "class")
	class = bytes.TrimSpace(class[:min(len(class), maxClassCompared)])
	for i, c := range class {
		if c <= ' ' || i > 0 && '0' <= c && c <= '9' {
			return class[:i]
		}
	}
	return class
}

// boxAround returns the innermost box that holds a node.
func (p *page) boxAround(n htmldoc.Node) int32 {
	after, _ := slices.BinarySearchFunc(p.boxes, n, func(b box, n htmldoc.Node) int { return cmp.Compare(b.node, n) })
	b := int32(max(after-1, 0))
	for b != root && p.doc.End(p.boxes[b].node) <= n {
		b = p.boxes[b].parent
	}
	return b
}
