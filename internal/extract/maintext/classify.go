package maintext

const (
	root int32 = 0  // the box around everything
	none int32 = -1 // no piece
)

const (
	// Where no landmark declares the content area, it has this weight and this share of the page's.
	areaWeight = 300
	areaShare  = 0.7
	// A page is an article when its body has this weight and this share of the content area's.
	articleWeight = 700
	articleShare  = 0.55
	// A body grows by text that adds this share to its weight and has this weight a byte.
	// Its own further sections need only sectionDensity.
	bodyGain, bodyDensity, sectionDensity = 0.5, 0.6, 0.3
	// listingDensity is the link density from which links are the content, rather than a distraction from it.
	listingDensity = 0.3
	// leadWeight is the weight from which text near an article's body is taken to belong to it.
	leadWeight = 80
)

// classify marks the main pieces. It finds the spot that is most surely content, drops what the
// markup calls boilerplate, and widens the spot to the content area. Only when one run of prose
// dominates that area does it narrow again, to that run and what is close to it.
func (p *page) classify() {
	p.weigh()
	p.addUp()
	if 2*p.weightUnder(widget) > p.weight(root) { // page builders call everything a widget
		p.clearHints(widget)
	}
	p.rateContainers()
	p.headline = p.findHeadline()
	if p.commentsFollowHeadline() {
		p.clearHints(comments)
		p.rateContainers()
	}
	p.excludePathLinks()
	p.markPromotionBoxes()
	p.core = p.findCore()
	if p.isDiscussion() {
		p.clearHints(comments)
	}
	p.dropBoilerplate()
	p.addUp()

	price := p.findPrice()
	area := p.findArea(price)
	body := p.findBody(area)
	isArticle := price == none && p.isArticle(body, area)
	content := p.boxes[area].pieces
	if isArticle {
		content = p.boxes[body].pieces
	}
	content = p.fromHeadline(content, price)
	if t := p.sum(content); t.linkDensity() < listingDensity && t.weight > articleWeight {
		p.dropLinkLists(area)
	}
	p.keep(content)
	p.keepOne(price)
	if isArticle {
		p.keepLead(body)
		p.keepNotices(body, area)
		p.dropPromotions(body)
	}
	p.dropEmptyHeadings()
	p.fallBack()
}

// findArea widens the core to the landmark around it, or until it has the headline, the price
// and most of the page's weight.
func (p *page) findArea(price int32) int32 {
	if declared := p.around(p.core, landmark); declared != root {
		return declared
	}
	area := p.core
	covers := func(piece int32) bool { return piece == none || p.holds(area, piece) }
	for area != root && (p.weight(area) < max(areaShare*p.weight(root), areaWeight) || !covers(p.headline) || !covers(price)) {
		area = p.boxes[area].parent
	}
	return area
}

// findBody widens the core for as long as that adds more of the same prose.
func (p *page) findBody(area int32) int32 {
	body := p.core
	for b := p.core; b != area; {
		isSection, hasNextSection := p.isSection(b), p.hasNextSection(b)
		b = p.boxes[b].parent
		inner, outer := p.totals(body), p.totals(b)
		gain, size := outer.weight-inner.weight, outer.size-inner.size
		if hasNextSection || isSection && gain > sectionDensity*size || gain > bodyGain*inner.weight && gain > bodyDensity*size {
			body = b
		}
	}
	return body
}

// isSection reports whether a box is one part of a longer text: it has a subheading, or is one of
// a series, or follows a heading and paragraphs of its parent's.
func (p *page) isSection(b int32) bool {
	box, parent := &p.boxes[b], &p.boxes[p.boxes[b].parent]
	return p.pieces[box.pieces.from].kind == Heading && box.pieces.from != p.headline ||
		box.peers > 2 && !p.holds(b, p.headline) ||
		parent.hasParagraph && p.pieces[parent.pieces.from].kind == Heading
}

// hasNextSection reports whether a box starts with a subheading, and a neighbour of its kind with one of the same rank.
func (p *page) hasNextSection(b int32) bool {
	first, parent := p.boxes[b].pieces.from, p.boxes[b].parent
	if p.pieces[first].kind != Heading || first == p.headline {
		return false
	}
	for other := parent + 1; other < p.boxes[parent].end; other = p.boxes[other].end {
		start := &p.piecesOf(other)[0]
		if other != b && start.kind == Heading && start.level == p.pieces[first].level && !start.boilerplate && p.alike(b, other) {
			return true
		}
	}
	return false
}

func (p *page) isArticle(body, area int32) bool {
	t := p.totals(body)
	return t.weight > max(articleWeight, articleShare*p.weight(area)) && t.linkDensity() < listingDensity
}

// fromHeadline cuts off the links and labels that come before the headline.
func (p *page) fromHeadline(content interval, price int32) interval {
	if content.from < p.headline && p.headline < content.to && (price == none || price > p.headline) {
		before := p.sum(interval{content.from, p.headline})
		if 10*before.weight < p.sum(content).weight && before.linkDensity() >= listingDensity {
			content.from = p.headline
		}
	}
	return content
}

func (p *page) keep(pieces interval) {
	for i := pieces.from; i < pieces.to; i++ {
		p.pieces[i].main = !p.pieces[i].boilerplate
	}
}

func (p *page) keepOne(piece int32) {
	if piece != none {
		p.keep(interval{piece, piece + 1})
	}
}

// keepLead keeps an article's headline, and the summary, date and table of contents under it.
func (p *page) keepLead(body int32) {
	p.keepOne(p.headline)
	for i := p.headline; i != none && i < p.boxes[body].pieces.from; i++ {
		piece := &p.pieces[i]
		if piece.weight >= leadWeight || piece.samePage && piece.kind == ListItem || piece.linked == 0 && p.isShortNumber(interval{i, i + 1}) {
			p.keepOne(i)
		}
	}
}

// keepNotices keeps what a reader would act on beside an article's body: prices, notices, facts and documents.
func (p *page) keepNotices(body, area int32) {
	for i := p.boxes[area].pieces.from; i < p.boxes[area].pieces.to; i++ {
		if p.isPrice(i) {
			p.keepOne(i)
		}
	}
	for inner := body; inner != area; inner = p.boxes[inner].parent {
		outer := p.boxes[inner].parent
		for b := outer + 1; b < p.boxes[outer].end; b = p.boxes[b].end {
			if b != inner && (p.isNotice(b) || p.isFacts(b) || p.linksToDocument(b)) {
				p.keep(p.boxes[b].pieces)
			}
		}
	}
}

// isNotice recognises a line or a paragraph that stands alone, or under a heading of its own.
func (p *page) isNotice(b int32) bool {
	pieces := p.piecesOf(b)
	if pieces[0].kind == Heading {
		pieces = pieces[1:]
	}
	return len(pieces) == 1 && 2*pieces[0].linked < pieces[0].text.len()
}

// isFacts recognises a list or a table without links, such as ingredients or opening hours.
func (p *page) isFacts(b int32) bool {
	entries := 0
	for _, piece := range p.piecesOf(b) {
		if !piece.boilerplate && piece.linked == 0 && (piece.kind == ListItem || piece.kind == TableRow) {
			entries++
		}
	}
	return entries > 1 && 3*entries >= len(p.piecesOf(b)) && p.totals(b).linkDensity() < menuDensity
}

// fallBack keeps more when nothing was kept: a page of nothing but links or labels still has text.
func (p *page) fallBack() {
	for i := range p.pieces {
		if p.pieces[i].main {
			return
		}
	}
	for i := range p.pieces {
		p.pieces[i].main = !p.pieces[i].excluded
	}
}
