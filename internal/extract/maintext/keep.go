package maintext

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

// What a watcher must not miss is main whatever the model says, since the model's data was labelled for
// readers of articles, who do without it.

const (
	// maxLeadPieces bounds how far under the headline a notice is looked for.
	maxLeadPieces = 2
	// maxNoticeSize is the most text in a notice.
	maxNoticeSize = 200
)

func (c *classifier) keepOne(i int32) {
	if i != none && !c.pieces[i].boilerplate {
		c.pieces[i].main = true
	}
}

// keepLead keeps the headline, a product's price, and the notices and dates under the headline.
func (c *classifier) keepLead() {
	c.keepOne(c.headline)
	c.keepOne(c.price)
	for i := c.headline + 1; c.headline != none && i <= c.headline+maxLeadPieces && c.holds(c.area, i); i++ {
		if piece := &c.pieces[i]; piece.linked == 0 && !piece.summary && piece.text.len() <= maxNoticeSize {
			c.keepOne(i)
		}
	}
}

// keepLinks keeps the content's links to documents, and the entries of a listing.
func (c *classifier) keepLinks() {
	isListing := c.shareOfEntries() > listingShare && !c.isArticle() && c.price == none
	for i := c.boxes[c.area].pieces.from; i < c.boxes[c.area].pieces.to; i++ {
		piece := &c.pieces[i]
		if !piece.main && !piece.boilerplate && (isListing && piece.entry > 0 && i > c.headline || hasDocument(c.links[piece.links.from:piece.links.to])) {
			piece.main = true
		}
	}
}

// listingShare is the share of the content area's text from which its entries make it a listing.
const listingShare = 0.6

// shareOfEntries returns how much of the content area's text presents other pages.
func (c *classifier) shareOfEntries() float32 {
	var size float32
	for i := range c.groups {
		if g := &c.groups[i]; c.holds(c.area, g.first) && !c.pieces[g.first].boilerplate {
			size += g.presenting
		}
	}
	return share(float64(size), c.totals(c.area).size)
}

// fallBack keeps more when nothing was kept: a page of nothing but links or labels still has text.
func (c *classifier) fallBack() {
	if slices.ContainsFunc(c.pieces, func(piece piece) bool { return piece.main }) {
		return
	}
	for i := range c.pieces {
		c.pieces[i].main = !c.pieces[i].excluded
	}
}

// maxInsertPieces bounds a dialog or a list of choices that is part of the running text.
const maxInsertPieces = 12

// keepRunningText keeps what an author has put among the paragraphs of the content, whatever its
// class: a paragraph, a small dialog, a list of choices.
func (c *classifier) keepRunningText() {
	for b := root + 1; b < c.boxes[root].end; b++ {
		box, pieces := &c.boxes[b], c.piecesOf(b)
		if pieces[0].main || box.hidden || len(pieces) > maxInsertPieces || !c.isMainProse(box.pieces.from-1, box.parent, -1) {
			continue
		}
		tag := c.doc.Tag(box.node)
		isParagraph := len(pieces) == 1 && box.hints&(declared|caption) == 0 && pieces[0].kind == Paragraph && isSentence(&pieces[0]) &&
			(tag == atom.P || c.isMainProse(box.pieces.to, box.parent, 1))
		isDialog := box.hints&(overlay|consent|declared) == overlay|declared && tag != atom.Noscript
		if isParagraph || isDialog || box.hints&^vague == 0 && c.holdsChoices(pieces) {
			for i := range pieces {
				pieces[i].main = !pieces[i].excluded
			}
		}
	}
}

// isSentence reports whether a piece is more than a label, a link or a button.
func isSentence(piece *piece) bool {
	return piece.text.len()-2*(piece.linked+piece.control) >= titleSize
}

// isMainProse reports whether a main paragraph of a box is among the few pieces from i on, in a direction.
func (c *classifier) isMainProse(i, parent, step int32) bool {
	const reach = 4
	for range reach {
		if !c.holds(parent, i) {
			return false
		}
		if piece := &c.pieces[i]; piece.main && piece.kind == Paragraph && c.boxes[piece.box].parent == parent && isSentence(piece) {
			return true
		}
		i += step
	}
	return false
}

func (c *classifier) holdsChoices(pieces []piece) bool {
	return slices.ContainsFunc(pieces, func(piece piece) bool { return c.doc.Tag(c.boxes[piece.box].node) == atom.Option })
}

// dropEmptyHeadings drops the headings and labels, such as "Related posts:", of what has been dropped.
func (c *classifier) dropEmptyHeadings() {
	next := len(c.pieces) // the nearest main piece after i
	for i := next - 1; i >= 0; i-- {
		piece := &c.pieces[i]
		if piece.main && next > i+1 && piece.linked == 0 && int32(i) != c.headline {
			if piece.kind == Heading {
				piece.main = next < len(c.pieces) && (c.pieces[next].kind != Heading || c.pieces[next].level > piece.level)
			} else {
				piece.main = !piece.summary && (piece.text.len() >= sentenceSize || !bytes.HasSuffix(c.textOf(piece), []byte(":")))
			}
		}
		if piece.main {
			next = i
		}
	}
}
