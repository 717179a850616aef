package maintext

import (
	"bytes"
	"regexp"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

const (
	cellSeparator = " | "
	struckMark    = "~~"
)

// written returns the current piece's text so far.
func (c *cutter) written() []byte { return c.text[c.current.text.from:] }

// write adds the text of node n to the current piece.
func (c *cutter) write(n htmldoc.Node, text []byte) {
	if c.struck != c.striking {
		text = c.markStruck(text)
	}
	if written := c.written(); len(written) > 0 && isDigit(written[len(written)-1]) && c.kind != Preformatted {
		c.partNumbers(n, text)
	}
	before := len(c.text)
	if c.kind == Preformatted {
		c.text = appendPreformatted(c.text, text)
	} else {
		c.text = appendCollapsed(c.text, text, len(c.written()) == 0 || c.text[before-1] == ' ')
	}
	added := int32(len(c.text) - before)
	if added == 0 || added == 1 && c.text[before] == ' ' {
		return
	}
	if c.current.first == 0 {
		c.current.first = n
	}
	c.current.last = n
	if c.anchor != 0 {
		c.current.linked += added
		c.current.pager = c.current.pager || c.pager
		c.current.pagerLabel = c.current.pagerLabel || isPagerLabel(c.text[before:])
		c.current.samePage = c.samePage
		c.addLink()
	}
	if c.control {
		c.current.control += added
	}
}

// markStruck opens or closes a stretch of struck text before the next words, and returns those.
func (c *cutter) markStruck(text []byte) []byte {
	words := bytes.TrimLeft(text, " \t\r\n")
	switch {
	case len(words) == 0:
		return text
	case !c.struck:
		c.endStruck()
		return text
	case len(words) < len(text):
		c.space()
	}
	c.text, c.striking = append(c.text, struckMark...), true
	return words
}

func (c *cutter) endStruck() {
	if !c.striking {
		return
	}
	spaced := c.text[len(c.text)-1] == ' '
	c.text, c.striking = append(bytes.TrimSuffix(c.text, []byte(" ")), struckMark...), false
	if spaced {
		c.space()
	}
}

// partNumbers keeps the digits of a text node from joining those before it, where they are raised,
// lowered, set as cents or in an element beside the last: "10<sup>4</sup>" is not 104.
func (c *cutter) partNumbers(n htmldoc.Node, text []byte) {
	digits := bytes.TrimLeft(text, "-−+")
	if len(digits) == 0 || !isDigit(digits[0]) {
		return
	}
	areCents := false
	last, isDescendant := c.doc.Parent(c.current.last), func(a, b htmldoc.Node) bool { return b <= a && a < c.doc.End(b) }
	for e := c.doc.Parent(n); !isDescendant(last, e); e = c.doc.Parent(e) {
		switch c.doc.Tag(e) {
		case atom.Sup:
			c.text = append(c.text, '^')
			return
		case atom.Sub:
			c.text = append(c.text, '_')
			return
		}
		class, _ := c.doc.RawAttr(e, "class")
		areCents = areCents || c.doc.Tag(e) == atom.Small || centsClass.Match(class)
	}
	here := c.doc.Parent(n)
	isApart := !isDescendant(here, last) && (!isDescendant(last, here) || c.doc.Tag(last) == atom.Sup || c.doc.Tag(last) == atom.Sub)
	if len(digits) == len(text) && (areCents || isApart) {
		c.space()
	}
}

var centsClass = regexp.MustCompile(`(?i)(^|[^a-z])cents?([^a-z]|$)|decimal|fraction`)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (c *cutter) space() {
	if text := c.written(); c.kind != Preformatted && len(text) > 0 && text[len(text)-1] != ' ' {
		c.text = append(c.text, ' ')
	}
}

func (c *cutter) lineBreak() {
	switch c.kind {
	case Preformatted:
		if !bytes.HasSuffix(c.written(), []byte("\n")) {
			c.text = append(c.text, '\n')
		}
	case TableRow, Heading:
		c.space()
	default:
		c.flush()
	}
}

// startCell separates cells. Empty ones count too: which column a value is in is part of its meaning.
func (c *cutter) startCell() {
	c.endStruck()
	if c.cells++; c.cells > 1 {
		c.space()
		c.text = append(c.text, cellSeparator[1:]...)
	}
}

// flush ends the current piece. One without text is dropped, and its links wait for the next.
func (c *cutter) flush() {
	if len(c.written()) == 0 {
		return
	}
	c.endStruck()
	piece := c.current
	text := c.finishedText()
	c.text = append(c.text[:piece.text.from], text...)
	c.current, c.cells = newPiece(int32(len(c.text)), piece.links.from), 0
	if len(text) == 0 {
		if piece.first != 0 { // the links of ignored text go with it
			c.page.links = c.page.links[:piece.links.from]
		}
		return
	}
	piece.text.to, piece.links.to = int32(len(c.text)), int32(len(c.page.links))
	piece.linked, piece.hash = min(piece.linked, piece.text.len()), xxh3.Hash(c.text[piece.text.from:])
	piece.kind, piece.level, piece.main, piece.summary, piece.ordered = c.kind, c.level, c.selected, c.summary, c.ordered
	if c.startOfItem && c.kind == Paragraph {
		piece.kind, piece.level = ListItem, c.listDepth
	}
	c.page.pieces = append(c.page.pieces, piece)
	c.current.links.from, c.startOfItem = piece.links.to, false
	if c.lastAnchor == c.anchor && c.doc.End(c.anchor) > c.end {
		c.lastAnchor = 0 // the link goes on into the next block
	}
}

func newPiece(textFrom, linksFrom int32) piece {
	return piece{text: interval{from: textFrom}, links: interval{from: linksFrom}}
}

// finishedText returns the current piece's text, trimmed and without what the user ignores.
func (c *cutter) finishedText() []byte {
	if c.current.first == 0 {
		return nil
	}
	text := c.withoutIgnored(c.written(), c.kind)
	if c.kind == Preformatted {
		return bytes.TrimLeft(bytes.TrimRight(text, " \t\n"), "\n")
	}
	return bytes.TrimSuffix(text, []byte(" "))
}

// withoutIgnored cuts what IgnoreText matches from the text of a block.
func (p *page) withoutIgnored(text []byte, kind Kind) []byte {
	for _, pattern := range p.IgnoreText {
		if text = pattern.ReplaceAllLiteral(text, nil); kind != Preformatted {
			text = appendCollapsed(nil, text, true)
		}
	}
	return text
}
