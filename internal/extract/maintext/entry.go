package maintext

import "slices"

// maxEntryPieces bounds the card that presents another page. A longer one is a text in its own right.
const maxEntryPieces = 40

// findEntries finds the cards and list entries that present other pages. Each has a title that is a link.
func (p *page) findEntries() {
	for i := range int32(len(p.pieces)) {
		if piece := &p.pieces[i]; piece.kind == Heading && isTitleLink(piece) {
			p.markEntry(p.cardUnder(i), piece)
		}
	}
	for i := range int32(len(p.pieces)) {
		piece := &p.pieces[i]
		if piece.entry > 0 || !isTitleLink(piece) {
			continue
		}
		card := interval{i, i + 1}
		if unit := p.boxes[piece.unit].pieces; piece.unit != 0 && p.isCardOf(unit, piece) {
			card = unit
		}
		p.markEntry(card, piece)
	}
}

// isTitleLink accepts a date or a count beside the link, as lists of posts have.
func isTitleLink(piece *piece) bool {
	const maxBeside = 24
	plain := piece.text.len() - piece.linked
	isListed := piece.kind == ListItem || piece.kind == TableRow
	return piece.links.len() > 0 && piece.linked > 0 && !piece.samePage && (plain <= piece.linked || isListed && plain <= maxBeside)
}

// isCardOf reports whether some pieces are few, and have no better title than the one given.
func (p *page) isCardOf(card interval, title *piece) bool {
	const maxPieces = 8
	return card.len() <= maxPieces && title.kind != ListItem && !slices.ContainsFunc(p.pieces[card.from:card.to], func(other piece) bool {
		return other.entry > 0 || other.linked > title.linked || other.kind == Heading
	})
}

// cardUnder returns the pieces that belong to a heading: the largest box in which it has no rival, or
// else those up to the next heading.
func (p *page) cardUnder(i int32) interval {
	isRival := func(j int32) bool {
		other := &p.pieces[j]
		level := p.pieces[i].level
		return j == p.headline || other.kind == Heading && (other.level < level || other.level == level && (level == 1 || isTitleLink(other)))
	}
	free := interval{i, i + 1}
	for free.from > 0 && i-free.from < maxEntryPieces && !isRival(free.from-1) {
		free.from--
	}
	for int(free.to) < len(p.pieces) && free.to-i < maxEntryPieces && !isRival(free.to) {
		free.to++
	}
	card, b := interval{i, i + 1}, p.pieces[i].box
	for ; !p.within(p.content, b) && free.from <= p.boxes[b].pieces.from && p.boxes[b].pieces.to <= free.to; b = p.boxes[b].parent {
		if card = p.boxes[b].pieces; p.boxes[b].peers > 0 && card.len() > 1 {
			break
		}
	}
	// Outside the content, a lone heading that is a link is the name of the site or of a box.
	if card.len() == 1 && i != p.headline && p.within(b, p.content) {
		card.to = min(free.to, p.boxes[b].pieces.to)
	}
	return card
}

// markEntry takes a title's last link, as one to a category often comes first.
func (p *page) markEntry(card interval, title *piece) {
	link := title.links.to
	if title.kind != Heading {
		link = title.links.from + 1
	}
	for i := card.from; i < card.to; i++ {
		p.pieces[i].entry = link
	}
}
