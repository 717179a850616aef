package maintext

import (
	"bytes"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

const cellSeparator = " | "

// written returns the current piece's text so far.
func (c *cutter) written() []byte { return c.text[c.current.text.from:] }

// write adds the text of node n to the current piece.
func (c *cutter) write(n htmldoc.Node, text []byte) {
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
	piece.linked = min(piece.linked, piece.text.len())
	piece.kind, piece.level, piece.main, piece.summary = c.kind, c.level, c.selected, c.summary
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
	text := c.written()
	for _, pattern := range c.IgnoreText {
		if text = pattern.ReplaceAllLiteral(text, nil); c.kind != Preformatted {
			text = appendCollapsed(nil, text, true)
		}
	}
	if c.kind == Preformatted {
		return bytes.TrimLeft(bytes.TrimRight(text, " \t\n"), "\n")
	}
	return bytes.TrimSuffix(text, []byte(" "))
}
