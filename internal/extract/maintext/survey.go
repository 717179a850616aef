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

// survey is where a page's content lies, as far as its markup and the amount of its prose show.
type survey struct {
	weights
	core  int32 // the box where prose is densest
	price int32 // the piece with a product's price, or none
	body  int32 // the core, widened by more of the same prose
	area  int32 // the box that holds the headline, the price and most of the prose
	grid  int32 // the box with the most text in cards
}

// locate finds the spot that is most surely content, marks what the markup calls boilerplate, and
// widens the spot to the body and the content area.
func (s *survey) locate() {
	s.weigh()
	s.addUp()
	// A name that most of the prose has marks no boilerplate. Page builders call everything a widget, and blogs name each post after its author.
	for _, h := range [...]hint{widget, byline} {
		if 2*s.weightUnder(h) > s.weight(root) {
			s.clearHints(h)
		}
	}
	s.rateContainers()
	s.headline = s.findHeadline()
	if s.Subject == Discussion || s.commentsFollowHeadline() {
		s.clearHints(comments)
		s.rateContainers()
	}
	s.excludePathLinks()
	s.markPromotionBoxes()
	s.core = s.findCore()
	if s.isDiscussion() {
		s.clearHints(comments)
	}
	s.dropBoilerplate()
	s.addUp()

	s.price = s.findPrice()
	s.area = s.findArea(s.price)
	s.body, s.grid, s.content = s.findBody(s.area), s.findGrid(), s.area
	if s.isArticle() {
		s.dropPromotions(s.body)
	}
	s.findEntries()
}

// findGrid returns the box with the most text in a run of cards, or the root.
func (s *survey) findGrid() int32 {
	grid, most := root, 0.0
	for b := root + 1; b < s.boxes[root].end; b++ {
		box, parent := &s.boxes[b], &s.boxes[s.boxes[b].parent]
		if box.peers < 3 || box.pieces.len() < 2 {
			continue
		}
		parent.cardsSize += float32(s.totals(b).size)
		if size := float64(parent.cardsSize) * min(parent.prior, 1); size > most && !s.holds(box.parent, s.headline) {
			grid, most = box.parent, size
		}
	}
	return grid
}

// findArea widens the core to the landmark around it, or until it has the headline, the price
// and most of the page's weight.
func (s *survey) findArea(price int32) int32 {
	if declared := s.around(s.core, landmark); declared != root {
		return declared
	}
	area := s.core
	covers := func(piece int32) bool { return piece == none || s.holds(area, piece) }
	for area != root && (s.weight(area) < max(areaShare*s.weight(root), areaWeight) || !covers(s.headline) || !covers(price)) {
		area = s.boxes[area].parent
	}
	return area
}

// findBody widens the core for as long as that adds more of the same prose.
func (s *survey) findBody(area int32) int32 {
	body := s.core
	for b := s.core; b != area; {
		isSection, hasNextSection := s.isSection(b), s.hasNextSection(b)
		b = s.boxes[b].parent
		inner, outer := s.totals(body), s.totals(b)
		gain, size := outer.weight-inner.weight, outer.size-inner.size
		if hasNextSection || isSection && gain > sectionDensity*size || gain > bodyGain*inner.weight && gain > bodyDensity*size {
			body = b
		}
	}
	return body
}

// isSection reports whether a box is one part of a longer text: it has a subheading, or is one of
// a series, or follows a heading and paragraphs of its parent's.
func (s *survey) isSection(b int32) bool {
	box, parent := &s.boxes[b], &s.boxes[s.boxes[b].parent]
	return s.pieces[box.pieces.from].kind == Heading && box.pieces.from != s.headline ||
		box.peers > 2 && !s.holds(b, s.headline) ||
		parent.hasParagraph && s.pieces[parent.pieces.from].kind == Heading
}

// hasNextSection reports whether a box starts with a subheading, and a neighbour of its kind with one of the same rank.
func (s *survey) hasNextSection(b int32) bool {
	first, parent := s.boxes[b].pieces.from, s.boxes[b].parent
	if s.pieces[first].kind != Heading || first == s.headline {
		return false
	}
	for other := parent + 1; other < s.boxes[parent].end; other = s.boxes[other].end {
		start := &s.piecesOf(other)[0]
		if other != b && start.kind == Heading && start.level == s.pieces[first].level && !start.boilerplate && s.alike(b, other) {
			return true
		}
	}
	return false
}

// isArticle reports whether one run of prose dominates the content area.
func (s *survey) isArticle() bool {
	t := s.totals(s.body)
	return s.price == none && t.weight > max(articleWeight, articleShare*s.weight(s.area)) && t.linkDensity() < listingDensity
}

// fromHeadline cuts off the links and labels that come before the headline.
func (s *survey) fromHeadline(content interval) interval {
	if content.from < s.headline && s.headline < content.to && (s.price == none || s.price > s.headline) {
		before := s.sum(interval{content.from, s.headline})
		if 10*before.weight < s.sum(content).weight && before.linkDensity() >= listingDensity {
			content.from = s.headline
		}
	}
	return content
}
