package maintext

import (
	"regexp"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// Options adjusts how a page is read. The slices indexed by node may be nil.
type Options struct {
	// Title is the page's title, which helps to find its headline.
	Title string
	// Target returns the address that an anchor leads to, or "" to leave it out of Block.Links.
	Target func(anchor htmldoc.Node) string
	// Ignored marks, by node, the elements whose text is in no block.
	Ignored []bool
	// Selected marks, by node, the elements that hold the main content. It replaces the classifier.
	Selected []bool
	// IgnoreText matches the text that is removed from each block.
	IgnoreText []*regexp.Regexp
}

// page is the working memory for one page.
type page struct {
	Options
	doc *htmldoc.Doc

	text   []byte   // of all blocks, end to end
	links  []string // of all blocks, end to end
	pieces []piece
	boxes  []box

	headline int32 // the piece that names the page, or none
	core     int32 // the box where prose is densest

	frames  []frame  // the cutter's stack
	decoded []byte   // the text node being read
	sums    []totals // sums[i] adds up pieces[:i]
}

// maxPooledText keeps one huge page from holding its memory for good.
const maxPooledText = 1 << 20

var pages = sync.Pool{New: func() any { return new(page) }}

// Extract returns the visible text of a page as blocks, in order, each marked as main content or not.
// The blocks share one string for their text, and refer to neither the Doc nor the page's source.
func Extract(doc *htmldoc.Doc, options Options) []Block {
	p := pages.Get().(*page)
	p.Options, p.doc = options, doc
	p.text, p.links, p.pieces, p.boxes = p.text[:0], p.links[:0], p.pieces[:0], p.boxes[:0]

	p.cut()
	p.findBoxes()
	p.findUnits()
	p.findPlaces()
	p.headline = none
	if options.Selected == nil && len(p.pieces) > 0 {
		p.classify()
	}
	blocks := p.blocks()

	p.Options, p.doc = Options{}, nil
	clear(p.links)
	if cap(p.text) <= maxPooledText {
		pages.Put(p)
	}
	return blocks
}

func (p *page) blocks() []Block {
	text, links := string(p.text), slices.Clone(p.links)
	blocks := make([]Block, 0, len(p.pieces))
	for i := range p.pieces {
		piece := &p.pieces[i]
		if p.boxes[piece.box].hidden && !piece.main {
			continue
		}
		block := Block{
			Text: text[piece.text.from:piece.text.to],
			Unit: piece.unit, Node: p.boxes[piece.box].node, First: piece.first, Last: piece.last,
			Kind: piece.kind, Level: piece.level, Main: piece.main,
		}
		block.Hash = xxh3.HashString(block.Text)
		block.Place = p.place(int32(i), block.Hash)
		if piece.links.len() > 0 {
			block.Links = links[piece.links.from:piece.links.to:piece.links.to]
		}
		blocks = append(blocks, block)
	}
	return blocks
}
