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
func (s *survey) isDiscussion() bool {
	if b := s.around(s.core, comments); b != root && !s.holds(b, s.headline) {
		return true
	}
	return s.Subject != Writing && s.around(s.core, thread) != root ||
		s.weight(s.core) < 2*sentenceSize && 2*s.weightUnder(comments) > s.weight(root)
}

// commentsFollowHeadline reports whether there is no article for the comments to be about.
func (s *survey) commentsFollowHeadline() bool {
	for b := root; b < s.boxes[root].end && s.headline != none; b++ {
		if from := s.boxes[b].pieces.from; s.boxes[b].hints&comments != 0 && from > s.headline && 2*s.weight(b) > s.weight(root) {
			return s.sum(interval{s.headline + 1, from}).weight < 2*sentenceSize
		}
	}
	return false
}

func (s *survey) dropBoilerplate() {
	for b := root + 1; b < s.boxes[root].end; b++ {
		if s.isBoilerplate(b) {
			s.drop(b)
			b = s.boxes[b].end - 1
		}
	}
}

// isBoilerplate follows a box's hints, unless its position or its text contradicts them.
func (s *survey) isBoilerplate(b int32) bool {
	box := &s.boxes[b]
	hints := box.hints & (anyBoilerplate | comments | caption | byline | details)
	if hints == 0 || s.within(s.core, b) || s.holds(b, s.headline) {
		return false
	}
	t, coreWeight := s.totals(b), s.weight(s.core)
	switch {
	case s.within(b, s.core) && t.weight > max(tooMuchToDrop*coreWeight, areaWeight):
		return false
	case hints == pageHeader: // in the content it heads an article or a card
		return !s.isCard(box.parent) && (s.headline == none || box.pieces.from < s.headline)
	case hints == details, hints&^details == byline && coreWeight < articleWeight,
		hints == footer && s.around(b, article) != root:
		return !s.isShortNumber(box.pieces)
	case hints == aside && s.boxes[box.parent].prior > 1 && t.linked == 0 && t.size <= shortNumberSize: // a notice
		return false
	case hints == aside && s.boxes[box.parent].hasParagraph: // a note in the running text
		return t.linkDensity() >= listingDensity || t.weight < leadWeight
	case box.hints&declared != 0, hints&(comments|overlay|footer|hidden) != 0:
		return true
	case hints&^(navigation|pathLinks) == 0 && t.size > menuSize && t.linkDensity() < menuDensity: // a restaurant's
		return false
	}
	return t.weight <= max(tooMuchToDrop*s.weight(root), 2*sentenceSize)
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
