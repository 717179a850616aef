package maintext

import (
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

func (p *page) keepOne(i int32) {
	if i != none && !p.pieces[i].boilerplate {
		p.pieces[i].main = true
	}
}

// keepLead keeps the headline, a product's price, and the notices and dates under the headline.
func (p *page) keepLead() {
	p.keepOne(p.headline)
	p.keepOne(p.price)
	for i := p.headline + 1; p.headline != none && i <= p.headline+maxLeadPieces && p.holds(p.area, i); i++ {
		if piece := &p.pieces[i]; piece.linked == 0 && !piece.summary && piece.text.len() <= maxNoticeSize {
			p.keepOne(i)
		}
	}
}

// keepLinks keeps the content's links to documents, and the entries of a listing.
func (p *page) keepLinks() {
	isListing := p.shareOfEntries() > listingShare && !p.isArticle() && p.price == none
	for i := p.boxes[p.area].pieces.from; i < p.boxes[p.area].pieces.to; i++ {
		piece := &p.pieces[i]
		if !piece.main && !piece.boilerplate && (isListing && piece.entry > 0 && i > p.headline || hasDocument(p.links[piece.links.from:piece.links.to])) {
			piece.main = true
		}
	}
}

// listingShare is the share of the content area's text from which its entries make it a listing.
const listingShare = 0.6

// shareOfEntries returns how much of the content area's text presents other pages.
func (p *page) shareOfEntries() float32 {
	var size float32
	for i := range p.groups {
		if g := &p.groups[i]; p.holds(p.area, g.first) && !p.pieces[g.first].boilerplate {
			size += g.presenting
		}
	}
	return share(float64(size), p.totals(p.area).size)
}

// fallBack keeps more when nothing was kept: a page of nothing but links or labels still has text.
func (p *page) fallBack() {
	if slices.ContainsFunc(p.pieces, func(piece piece) bool { return piece.main }) {
		return
	}
	for i := range p.pieces {
		p.pieces[i].main = !p.pieces[i].excluded
	}
}

// maxInsertPieces bounds a dialog or a list of choices that is part of the running text.
const maxInsertPieces = 12

// keepRunningText keeps what an author has put among the paragraphs of the content, whatever its
// class: a paragraph, a small dialog, a list of choices.
func (p *page) keepRunningText() {
	for b := root + 1; b < p.boxes[root].end; b++ {
		box, pieces := &p.boxes[b], p.piecesOf(b)
		if pieces[0].main || box.hidden || len(pieces) > maxInsertPieces || !p.isMainProse(box.pieces.from-1, box.parent, -1) {
			continue
		}
		tag := p.doc.Tag(box.node)
		isParagraph := len(pieces) == 1 && box.hints&(declared|caption) == 0 && pieces[0].kind == Paragraph && isSentence(&pieces[0]) &&
			(tag == atom.P || p.isMainProse(box.pieces.to, box.parent, 1))
		isDialog := box.hints&(overlay|consent|declared) == overlay|declared && tag != atom.Noscript
		if isParagraph || isDialog || box.hints&^vague == 0 && p.holdsChoices(pieces) {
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
func (p *page) isMainProse(i, parent, step int32) bool {
	const reach = 4
	for range reach {
		if !p.holds(parent, i) {
			return false
		}
		if piece := &p.pieces[i]; piece.main && piece.kind == Paragraph && p.boxes[piece.box].parent == parent && isSentence(piece) {
			return true
		}
		i += step
	}
	return false
}

func (p *page) holdsChoices(pieces []piece) bool {
	return slices.ContainsFunc(pieces, func(piece piece) bool { return p.doc.Tag(p.boxes[piece.box].node) == atom.Option })
}
