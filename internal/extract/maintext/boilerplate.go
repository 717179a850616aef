package maintext

import (
	"bytes"
	"slices"

	"github.com/freshet/freshet/internal/weburl"
)

const (
	// A box with more than this share of the core's or the page's weight is content, whatever its name.
	tooMuchToDrop = 0.3
	// A box named as a menu is content when it has more than this size and less than this link density.
	menuSize, menuDensity = 300, 0.2
	// shortNumberSize is the most text in a line that is kept for the number in it.
	shortNumberSize = 100
)

func (p *page) drop(b int32) {
	hints, pieces := p.boxes[b].hints, p.piecesOf(b)
	remote := hints&(comments|overlay|footer) != 0 || hints&(navigation|declared) == navigation|declared
	for i := range pieces {
		pieces[i].boilerplate, pieces[i].remote = true, remote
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
	return p.Subject != Writing && p.around(p.core, thread) != root ||
		p.weight(p.core) < 2*sentenceSize && 2*p.weightUnder(comments) > p.weight(root)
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
