package maintext

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// Zone is what the markup around a block says that it is for.
type Zone uint16

// The zones, of which a block may be in several.
const (
	Menu Zone = 1 << iota
	// Trail is breadcrumbs, or a bar of previous and next links.
	Trail
	// Margin is a header or a footer.
	Margin
	Sidebar
	// Promotion is advertising, sharing, a newsletter's form, or a box of related pages.
	Promotion
	Dialog
	Consent
	Notice
	Calendar
	Hidden
)

// contentShare is the share of the main text that the content's part of the page holds at least.
const contentShare = 0.8

// findZones gives each box the zones of those around it, and finds the content's part of the page.
func (p *page) findZones() {
	for i := range p.pieces {
		if piece := &p.pieces[i]; piece.main {
			p.boxes[piece.box].mainSize += piece.text.len()
		}
	}
	for b := p.boxes[root].end - 1; b > root; b-- {
		p.boxes[p.boxes[b].parent].mainSize += p.boxes[b].mainSize
	}
	all := float64(p.boxes[root].mainSize)
	p.content = root
	for b := root + 1; b < p.boxes[root].end; b++ {
		box := &p.boxes[b]
		if all > 0 && float64(box.mainSize) >= contentShare*all && box.pieces.len() > 1 {
			p.content = b
		}
		// A wrapper of the content may be named after its sidebar.
		if box.zone = p.boxes[box.parent].zone; 2*float64(box.mainSize) <= all {
			box.zone |= zoneOf(box.hints)
		}
	}
	if declared := p.around(p.content, landmark|article); declared != root {
		p.content = declared
	}
}

func zoneOf(hints hint) (zone Zone) {
	if hints == 0 {
		return 0
	}
	for _, z := range [...]struct {
		hints hint
		zone  Zone
	}{
		{navigation, Menu}, {pathLinks, Trail}, {pageHeader | footer, Margin}, {aside | widget, Sidebar}, {promotion | related, Promotion},
		{overlay, Dialog}, {consent, Consent}, {notice, Notice}, {calendar, Calendar}, {hidden, Hidden},
	} {
		if hints&z.hints != 0 {
			zone |= z.zone
		}
	}
	return zone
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
		if isParagraph || isDialog || box.hints == 0 && p.holdsChoices(pieces) {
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
