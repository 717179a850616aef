package maintext

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// How much more or less prose counts in the search for the core, by the kind of box around it.
const (
	trustInProse       = 2
	trustInLandmark    = 1.5
	trustInBoilerplate = 0.4  // a wrapper of the whole page may be named after its sidebar
	trustInRemote      = 0.07 // comments, footers and dialogs often have more prose than the content
)

const (
	// beforeHeadline discounts the prose that comes before the headline.
	beforeHeadline = 0.5
	// inherited is the share of a division's score that passes to its parent. So the parent
	// wins when it has two such divisions, and loses when it only wraps one.
	inherited = 0.6
	// A product's price has at most priceSize bytes, and is within so many pieces of the headline.
	priceSize, pricesBefore, pricesAfter = 40, 8, 15
)

func (s *survey) rateContainers() {
	s.boxes[root].prior = 1
	for b := root + 1; b < s.boxes[root].end; b++ {
		hints, prior := s.boxes[b].hints, s.boxes[s.boxes[b].parent].prior
		switch {
		case hints&landmark != 0:
			prior = trustInLandmark
		case hints&prose != 0 && prior >= 1:
			prior = trustInProse
		case hints&overlay != 0 || hints&footer != 0 && hints&declared != 0:
			prior = min(prior, trustInRemote) / 2
		case hints&(comments|footer|hidden) != 0:
			prior = min(prior, trustInRemote)
		case hints&anyBoilerplate != 0:
			prior = min(prior, trustInBoilerplate)
		}
		s.boxes[b].prior = prior
	}
}

// findHeadline returns the heading that names the page, or none: an h1, or one that the title repeats.
func (s *survey) findHeadline() int32 {
	headline, best := none, 0.0
	title := []byte(s.Title)
	for i := range s.pieces {
		piece := &s.pieces[i]
		text, score := s.textOf(piece), 0.0
		switch {
		case piece.kind == Heading && bytes.Contains(title, text):
			score = 2 * float64(len(text)) / float64(len(title))
		case piece.linked == 0 && 3*len(text) > len(title) && bytes.HasPrefix(title, text):
			score = 0.4
		}
		if piece.kind == Heading && piece.level == 1 {
			score += 0.5
		}
		if piece.linked > 0 { // more likely the site's name
			score /= 2
		}
		if score *= min(1, 2*s.boxes[piece.box].prior); score > best {
			headline, best = int32(i), score
		}
	}
	return headline
}

// findPrice returns the price that stands near the headline on the page of a product, or none.
func (s *survey) findPrice() int32 {
	near := interval{s.headline - pricesBefore, s.headline + pricesAfter}
	if s.headline == none {
		near = interval{s.boxes[s.core].pieces.from - 2*pricesAfter, s.boxes[s.core].pieces.from}
	}
	for i := max(near.from, 0); i < min(near.to, int32(len(s.pieces))); i++ {
		if s.isPrice(i) {
			return i
		}
	}
	return none
}

// isPrice recognises a short text with a number, and with a currency or in a box named as a price.
func (s *survey) isPrice(i int32) bool {
	piece := &s.pieces[i]
	if piece.boilerplate || piece.linked > 0 || piece.kind == Preformatted || piece.text.len() > priceSize || !s.isShortNumber(interval{i, i + 1}) {
		return false
	}
	box := &s.boxes[piece.box]
	if box.hints&pricing != 0 || box.parent >= root && s.boxes[box.parent].hints&pricing != 0 {
		return true
	}
	return hasCurrency(s.textOf(piece))
}

func hasCurrency(text []byte) bool { return bytes.ContainsFunc(text, isCurrencySign) }

// findCore returns the box where prose is densest. It is surely content, though seldom all of it.
func (s *survey) findCore() int32 {
	for i := range s.pieces {
		box := &s.boxes[s.pieces[i].box]
		if int32(i) < s.headline {
			box.score += s.pieces[i].weight * box.prior * beforeHeadline
		} else {
			box.score += s.pieces[i].weight * box.prior
		}
	}
	core, best := root, 0.0
	for b := s.boxes[root].end - 1; b > root; b-- {
		box, parent := &s.boxes[b], &s.boxes[s.boxes[b].parent]
		if box.score > best {
			core, best = b, box.score
		}
		if box.pieces.len() == 1 && s.weight(b) >= sentenceSize && box.hints&anyBoilerplate == 0 {
			parent.hasParagraph = true
		}
		if box.pieces.len() == 1 || box.pieces == parent.pieces || s.isFlow(b) {
			parent.score += box.score
		} else {
			parent.score += box.score * inherited
		}
	}
	if s.boxes[root].score > best {
		return root
	}
	// A paragraph or a list is never the whole of the content if it has neighbours.
	for core != root && s.isFlow(core) {
		core = s.boxes[core].parent
	}
	return core
}

// isFlow reports whether a box is part of running text, rather than a division of the page.
func (p *page) isFlow(b int32) bool {
	switch p.doc.Tag(p.boxes[b].node) {
	case atom.P, atom.Ul, atom.Ol, atom.Dl, atom.Dd, atom.Blockquote, atom.Tbody, atom.Span, atom.Font, atom.Pre:
		return true
	}
	return false
}
