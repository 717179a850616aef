package maintext

import (
	"cmp"
	"math"

	"golang.org/x/net/html/atom"
)

// Features describe a group of blocks, what is around it and its page to a Model. None depends on the
// language of the text, and each moves little when the text does. A change to them needs a new fit.
type Features []float32

func (f *Features) add(values ...float32) { *f = append(*f, values...) }

func oneIf(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

func share(part, whole float64) float32 { return float32(part / (whole + 1)) }

// magnitude is close to log₂(1+x), and keeps the sign. It reads the exponent off the float's bits.
func magnitude[T int | int32 | float32 | float64](x T) float32 {
	if x < 0 {
		return -magnitude(-x)
	}
	return float32(math.Float32bits(1+float32(x))-math.Float32bits(1)) / (1 << 23)
}

// describePage adds what is the same for all the groups of a page.
func (c *classifier) describePage(f *Features) {
	prices, threads, products := 0, 0, 0
	for i := c.boxes[c.area].pieces.from; i < c.boxes[c.area].pieces.to; i++ {
		if piece := &c.pieces[i]; !piece.boilerplate && piece.text.len() <= priceSize && hasCurrency(c.textOf(piece)) {
			prices++
		}
	}
	for b := range c.boxes {
		if c.boxes[b].hints&thread != 0 {
			threads++
		}
		if c.boxes[b].hints&product != 0 {
			products++
		}
	}
	all, body := c.totals(root), c.totals(c.body)
	f.add(magnitude(all.weight), magnitude(c.weight(c.core)), magnitude(body.weight), share(body.weight, body.size),
		share(c.weight(c.core), all.weight), share(body.weight, all.weight), float32(c.totals(c.area).linkDensity()),
		c.shareOfEntries(), share(float64(c.boxes[c.grid].cardsSize), all.size), magnitude(prices), magnitude(threads),
		share(float64(products), float64(len(c.boxes))), oneIf(c.price != none && c.Items < 3),
		oneIf(c.price != none), oneIf(c.headline == none), oneIf(c.isArticle()),
		oneIf(c.Subject == Writing), oneIf(c.Subject == Product), oneIf(c.Subject == Discussion), magnitude(c.Items))
}

// describeText adds what a group's own text and its neighbours' are like.
func (c *classifier) describeText(f *Features, g *group) {
	piece, pieces := &c.pieces[g.first], float32(g.pieces)
	f.add(magnitude(g.pieces), magnitude(g.size), magnitude(g.size/pieces), magnitude(g.weight/pieces),
		share(float64(g.weight), c.sumAll(c.boxes[root].pieces).weight),
		g.linked/g.size, g.control/g.size, g.sentences/g.size, g.repeated/g.size, g.presenting/g.size,
		oneIf(piece.kind == Heading), oneIf(piece.boilerplate), magnitude(piece.last-piece.first))
	for _, near := range &g.around {
		count := min(pieces, described)
		f.add(near[0]/count, near[1]/count, near[2]/count)
	}
}

// describePosition adds where a group starts, as seen from the headline and the body.
func (c *classifier) describePosition(f *Features, g *group) {
	i, box := g.first, &c.boxes[c.pieces[g.first].box]
	body, headline := c.boxes[c.body].pieces, max(c.headline, 0)
	f.add(oneIf(c.holds(c.core, i)), oneIf(c.holds(c.body, i)), oneIf(c.holds(c.area, i)), oneIf(c.isArticle() && !c.holds(c.body, i)),
		oneIf(c.grid != root && c.holds(c.grid, i)), oneIf(i < c.headline), magnitude(i-headline), magnitude(c.sum(interval{headline, i}).size),
		share(c.sums[i].weight, c.weight(root)), magnitude(c.sum(interval{body.from, i}).weight), magnitude(c.sum(interval{i, body.to}).weight),
		share(c.sums[g.last+1].weight, c.weight(root)), magnitude(c.sum(interval{g.last + 1, body.to}).weight),
		float32(box.prior), oneIf(box.hasParagraph || c.boxes[max(box.parent, root)].hasParagraph))
}

// telling are the hints that a model is told of.
var telling = [...]hint{
	landmark, article, prose, panel, navigation, pageHeader, footer, aside, overlay, promotion, related, comments, caption, byline,
	details, widget, hidden, declared, reviews, smallPrint, description, carousel, card, product, results, thread, primary, optional, button,
}

// describeMarkup adds the tags and hints of the boxes around a piece. A hint counts for less the more
// of the page its box holds.
func (c *classifier) describeMarkup(f *Features, piece *piece) {
	var strengths [len(telling)]float32
	var paragraph, item, form, link, section, quotation bool
	var seen hint
	for b := piece.box; b != root; b = c.boxes[b].parent {
		box := &c.boxes[b]
		for k := 0; k < len(telling) && box.hints&^seen != 0; k++ {
			if box.hints&^seen&telling[k] != 0 {
				strengths[k] = 1 - 0.9*share(c.sumAll(box.pieces).weight, c.sumAll(c.boxes[root].pieces).weight)
			}
		}
		seen |= box.hints
		tag := c.doc.Tag(box.node)
		paragraph, item, form = paragraph || tag == atom.P, item || tag == atom.Li, form || tag == atom.Form
		link, section, quotation = link || tag == atom.A, section || tag == atom.Section, quotation || tag == atom.Blockquote
	}
	f.add(strengths[:]...)
	f.add(oneIf(paragraph), oneIf(item), oneIf(form), oneIf(link), oneIf(section), oneIf(quotation))
}

// describeBoxes adds the text of ever larger boxes around a piece, of its card, and of its branch: the
// largest box that holds it but not the core.
func (c *classifier) describeBoxes(f *Features, piece *piece) {
	var small, middling, large, branch, card, run, steps int32
	for b := piece.box; b != root; b = c.boxes[b].parent {
		box := &c.boxes[b]
		pieces := box.pieces.len()
		if !c.within(c.core, b) {
			branch, steps = b, steps+int32(oneIf(box.pieces != c.boxes[box.parent].pieces))
		}
		if pieces == 1 {
			continue
		}
		small = cmp.Or(small, b)
		if pieces >= 8 {
			middling = cmp.Or(middling, b)
		}
		if pieces >= 32 {
			large = cmp.Or(large, b)
		}
		if box.peers > 1 {
			card = cmp.Or(card, b)
		}
		if box.peers > max(2, c.boxes[run].peers) {
			run = b
		}
	}
	for _, b := range [...]int32{small, middling, large, branch} {
		box := &c.boxes[b]
		all := c.sumAll(box.pieces)
		f.add(magnitude(box.pieces.len()), float32(all.linkDensity()), share(all.weight, all.size), share(c.weight(b), c.weight(root)),
			min(share(float64(c.doc.End(box.node)-box.node), all.size), 1), oneIf(c.holds(b, c.headline)))
	}
	isCard, isRun := oneIf(card != root), oneIf(run != root)
	f.add(magnitude(steps), share(c.weight(c.core), c.weight(max(c.boxes[branch].parent, root))), magnitude(c.boxes[piece.box].peers),
		magnitude(c.boxes[card].peers), isCard*magnitude(c.boxes[card].pieces.len()), isCard*float32(c.sumAll(c.boxes[card].pieces).linkDensity()),
		magnitude(c.boxes[run].peers), isRun*share(float64(c.boxes[max(c.boxes[run].parent, root)].cardsSize), c.totals(root).size))
}
