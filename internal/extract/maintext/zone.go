package maintext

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
