package maintext

import (
	"regexp"
	"slices"
	"sync"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// Options adjusts how a page is read. The slices indexed by node may be nil.
type Options struct {
	// Title is the page's title, which helps to find its headline.
	Title string
	// Subject is what its markup says that it is about, and Items counts the things that the markup describes.
	Subject Subject
	Items   int
	// Target returns the address that an anchor or a form leads to, or "" to leave it out of Block.Links.
	Target func(anchor htmldoc.Node) string
	// Ignored marks, by node, the elements and texts that are in no block.
	Ignored []bool
	// Selected marks, by node, the elements that hold the main content. It replaces the classifier.
	Selected []bool
	// IgnoreText matches the text that is removed from each block.
	IgnoreText []*regexp.Regexp

	Fitting Fitting
}

// Subject is the kind of thing that a page is about.
type Subject uint8

// The subjects that tell where content is.
const (
	Unknown Subject = iota
	Writing
	Product
	Discussion
)

// page is a document cut into pieces of text, with the boxes around them.
type page struct {
	Options
	doc *htmldoc.Doc

	text   []byte   // of all blocks, end to end
	links  []string // of all blocks, end to end
	pieces []piece
	boxes  []box
	embeds []embed

	headline int32 // the piece that names the page, or none
	content  int32 // the box that is the content's part of the page

	frames  []frame // the cutter's stack
	decoded []byte  // the text node being read
}

// maxPooledText keeps one huge page from holding its memory for good.
const maxPooledText = 1 << 20

// maxPooledPieces keeps one from slowing the clearing of the maps.
const maxPooledPieces = 1 << 13

var classifiers = sync.Pool{New: func() any {
	return &classifier{groupOf: map[uint64]int32{}, seen: map[uint64]struct{}{}}
}}

// Text is what a page says.
type Text struct {
	// Blocks is the visible text, in order.
	Blocks []Block
	// Extras are the hidden text that is not main, and the pictures and frames within the content.
	Extras []Block
}

// Extract cuts a page into blocks, each marked as main content or not.
// The blocks share one string for their text, and refer to neither the Doc nor the page's source.
func Extract(doc *htmldoc.Doc, options Options) Text {
	c := classifiers.Get().(*classifier)
	p := &c.page
	p.Options, p.doc = options, doc
	p.text, p.links, p.pieces, p.boxes, p.embeds = p.text[:0], p.links[:0], p.pieces[:0], p.boxes[:0], p.embeds[:0]
	p.cut()
	p.findBoxes()
	p.findUnits()
	p.findPlaces()
	p.headline = none
	if options.Selected == nil && len(p.pieces) > 0 {
		c.classify()
		p.findZones()
	} else {
		p.findZones()
		p.findEntries()
	}
	text := p.blocks()

	p.Options, p.doc = Options{}, nil
	clear(p.links)
	if cap(p.text) <= maxPooledText && len(c.seen) <= maxPooledPieces {
		classifiers.Put(c)
	}
	return text
}

func (p *page) blocks() Text {
	text, links := string(p.text), slices.Clone(p.links)
	t := Text{Blocks: make([]Block, 0, len(p.pieces))}
	for i := range p.pieces {
		piece := &p.pieces[i]
		box := &p.boxes[piece.box]
		block := Block{
			Text: text[piece.text.from:piece.text.to],
			Unit: piece.unit, Division: p.boxes[box.division].node, First: piece.first, Last: piece.last,
			Zone: box.zone, Kind: piece.kind, Level: piece.level,
			Main: piece.main, Inside: piece.main || p.Selected == nil && p.within(piece.box, p.content), Ordered: piece.ordered,
			IsLink: piece.isLink(),
		}
		block.Hash = piece.hash
		block.Place = p.place(int32(i), block.Hash)
		if piece.links.len() > 0 {
			block.Links = links[piece.links.from:piece.links.to:piece.links.to]
		}
		if piece.entry > 0 {
			block.Entry = links[piece.entry-1]
		}
		if piece.excluded {
			block.Zone |= Trail
		}
		if piece.summary && !piece.main { // it opens nothing of the content
			block.Zone, block.IsLink = block.Zone|Menu, true
		}
		if box.hidden && !piece.main {
			t.Extras = append(t.Extras, block)
		} else {
			t.Blocks = append(t.Blocks, block)
		}
	}
	t.Extras = embedReader{p}.appendEmbeds(t.Extras, t.Blocks)
	return t
}
