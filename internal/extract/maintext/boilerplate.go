package maintext

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/weburl"
)

const (
	// A box with more than this share of the core's or the page's weight is content, whatever its name.
	tooMuchToDrop = 0.3
	// A box named as a menu is content when it has more than this size and less than this link density.
	menuSize, menuDensity = 300, 0.2
	// linkListDensity is the link density from which a box is a list of links.
	linkListDensity = 0.6
	// shortNumberSize is the most text in a line that is kept for the number in it.
	shortNumberSize = 100
	// A teaser for another page has at most these pieces and this weight.
	teaserPieces, teaserWeight = 8, 400
)

func (p *page) drop(b int32) {
	pieces := p.piecesOf(b)
	for i := range pieces {
		pieces[i].boilerplate = true
	}
}

// clearHints removes a hint that turns out to mean nothing on this page.
func (p *page) clearHints(hints hint) {
	for b := range p.boxes {
		p.boxes[b].hints &^= hints
	}
}

// isDiscussion reports whether the comments are the content, as in a forum's thread.
func (p *page) isDiscussion() bool {
	if b := p.around(p.core, comments); b != root && !p.holds(b, p.headline) {
		return true
	}
	return p.weight(p.core) < 2*sentenceSize && 2*p.weightUnder(comments) > p.weight(root)
}

// commentsFollowHeadline reports whether there is no article for the comments to be about.
func (p *page) commentsFollowHeadline() bool {
	for b := root; b < p.boxes[root].end && p.headline != none; b++ {
		if from := p.boxes[b].pieces.from; p.boxes[b].hints&comments != 0 && from > p.headline && 2*p.weight(b) > p.weight(root) {
			return p.sum(interval{p.headline + 1, from}).weight < 2*sentenceSize
		}
	}
	return false
}

func (p *page) dropBoilerplate() {
	for b := root + 1; b < p.boxes[root].end; b++ {
		if p.isBoilerplate(b) {
			p.drop(b)
			b = p.boxes[b].end - 1
		}
	}
}

// isBoilerplate follows a box's hints, unless its position or its text contradicts them.
func (p *page) isBoilerplate(b int32) bool {
	box := &p.boxes[b]
	hints := box.hints & (anyBoilerplate | comments | caption | byline | details)
	if hints == 0 || p.within(p.core, b) || p.holds(b, p.headline) {
		return false
	}
	t, coreWeight := p.totals(b), p.weight(p.core)
	switch {
	case p.within(b, p.core) && t.weight > max(tooMuchToDrop*coreWeight, areaWeight):
		return false
	case hints == pageHeader: // in the content it heads an article or a card
		return !p.isCard(box.parent) && (p.headline == none || box.pieces.from < p.headline)
	case hints == details, hints&^details == byline && coreWeight < articleWeight,
		hints == footer && p.around(b, article) != root:
		return !p.isShortNumber(box.pieces)
	case hints == aside && p.boxes[box.parent].prior > 1 && t.linked == 0 && t.size <= shortNumberSize: // a notice
		return false
	case hints == aside && p.boxes[box.parent].hasParagraph: // a note in the running text
		return t.linkDensity() >= listingDensity || t.weight < leadWeight
	case box.hints&declared != 0, hints&(comments|overlay|footer|hidden) != 0:
		return true
	case hints&^(navigation|pathLinks) == 0 && t.size > menuSize && t.linkDensity() < menuDensity: // a restaurant's
		return false
	}
	return t.weight <= max(tooMuchToDrop*p.weight(root), 2*sentenceSize)
}

// isCard reports whether a box is in one of a run of articles.
func (p *page) isCard(b int32) bool { return p.boxes[p.around(b, article)].peers > 0 }

// isShortNumber reports whether the pieces are a short text with a number in it, such as a date or a price.
func (p *page) isShortNumber(pieces interval) bool {
	text := p.text[p.pieces[pieces.from].text.from:p.pieces[pieces.to-1].text.to]
	return len(text) <= shortNumberSize && bytes.ContainsAny(text, "0123456789")
}

// dropLinkLists drops the links and teasers that lie among prose. The author's own stay: those in
// the running text, the page's table of contents, and links to documents.
func (p *page) dropLinkLists(area int32) {
	for b := area + 1; b < p.boxes[area].end; b++ {
		switch {
		case p.within(p.core, b):
		case p.isRunningText(b):
			b = p.boxes[b].end - 1
		case p.isLinkList(b) || p.isTeaser(b):
			if pieces := p.piecesOf(b); !pieces[len(pieces)-1].samePage && !p.linksToDocument(b) {
				p.drop(b)
			}
			b = p.boxes[b].end - 1
		}
	}
}

func (p *page) isRunningText(b int32) bool {
	if tag := p.doc.Tag(p.boxes[b].node); tag == atom.Table || tag == atom.Pre {
		return p.within(b, p.core)
	}
	parent := p.boxes[b].parent
	return p.isFlow(b) && (parent == p.core || p.boxes[parent].hasParagraph)
}

// isLinkList needs two links. One link, even under a heading, is a reference.
func (p *page) isLinkList(b int32) bool {
	pieces := p.piecesOf(b)
	if pieces[0].kind == Heading && pieces[0].linked == 0 {
		pieces = pieces[1:]
	}
	return len(pieces) > 1 && p.totals(b).linkDensity() > linkListDensity
}

// isTeaser recognises one of a run of cards that each give a linked title and a few lines of another page.
func (p *page) isTeaser(b int32) bool {
	pieces := p.piecesOf(b)
	if p.within(b, p.core) || p.boxes[b].peers < 3 || len(pieces) > teaserPieces || p.weight(b) > teaserWeight {
		return false
	}
	return slices.ContainsFunc(pieces, func(piece piece) bool {
		return piece.linked == piece.text.len() && piece.linked > titleSize && !piece.samePage
	})
}

func (p *page) linksToDocument(b int32) bool {
	pieces := p.piecesOf(b)
	return hasDocument(p.links[pieces[0].links.from:pieces[len(pieces)-1].links.to])
}

func hasDocument(links []string) bool { return slices.ContainsFunc(links, weburl.NamesDocument) }

// dropEmptyHeadings drops the headings and labels, such as "Related posts:", of what has been dropped.
func (p *page) dropEmptyHeadings() {
	next := len(p.pieces) // the nearest main piece after i
	for i := next - 1; i >= 0; i-- {
		piece := &p.pieces[i]
		if piece.main && next > i+1 && piece.linked == 0 && int32(i) != p.headline {
			if piece.kind == Heading {
				piece.main = next < len(p.pieces) && (p.pieces[next].kind != Heading || p.pieces[next].level > piece.level)
			} else {
				piece.main = !piece.summary && (piece.text.len() >= sentenceSize || !bytes.HasSuffix(p.textOf(piece), []byte(":")))
			}
		}
		if piece.main {
			next = i
		}
	}
}
