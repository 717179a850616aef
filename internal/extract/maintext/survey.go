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
	// leadWeight is the weight from which an aside among paragraphs is taken to belong to them.
	leadWeight = 80
)

// classify marks the main pieces. It surveys the page, has the model judge each group of like pieces,
// and adds what a watcher must not miss.
func (p *page) classify() {
	p.survey()
	p.findGroups()
	p.judge()
	p.dropEmptyHeadings()
	p.keepLead()
	p.keepLinks()
	p.keepRunningText()
	p.fallBack()
}

// survey finds the spot that is most surely content, marks what the markup calls boilerplate, and
// widens the spot to the body and the content area.
func (p *page) survey() {
	p.weigh()
	p.addUp()
	// A name that most of the prose has marks no boilerplate. Page builders call everything a widget, and blogs name each post after its author.
	for _, h := range [...]hint{widget, byline} {
		if 2*p.weightUnder(h) > p.weight(root) {
			p.clearHints(h)
		}
	}
	p.rateContainers()
	p.headline = p.findHeadline()
	if p.Subject == Discussion || p.commentsFollowHeadline() {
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

	p.price = p.findPrice()
	p.area = p.findArea(p.price)
	p.body, p.grid, p.content = p.findBody(p.area), p.findGrid(), p.area
	if p.isArticle() {
		p.dropPromotions(p.body)
	}
	p.findEntries()
}

// findGrid returns the box with the most text in a run of cards, or the root.
func (p *page) findGrid() int32 {
	grid, most := root, 0.0
	for b := root + 1; b < p.boxes[root].end; b++ {
		box, parent := &p.boxes[b], &p.boxes[p.boxes[b].parent]
		if box.peers < 3 || box.pieces.len() < 2 {
			continue
		}
		parent.cardsSize += float32(p.totals(b).size)
		if size := float64(parent.cardsSize) * min(parent.prior, 1); size > most && !p.holds(box.parent, p.headline) {
			grid, most = box.parent, size
		}
	}
	return grid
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

// isArticle reports whether one run of prose dominates the content area.
func (p *page) isArticle() bool {
	t := p.totals(p.body)
	return p.price == none && t.weight > max(articleWeight, articleShare*p.weight(p.area)) && t.linkDensity() < listingDensity
}

// fromHeadline cuts off the links and labels that come before the headline.
func (p *page) fromHeadline(content interval) interval {
	if content.from < p.headline && p.headline < content.to && (p.price == none || p.price > p.headline) {
		before := p.sum(interval{content.from, p.headline})
		if 10*before.weight < p.sum(content).weight && before.linkDensity() >= listingDensity {
			content.from = p.headline
		}
	}
	return content
}
