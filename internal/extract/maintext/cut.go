package maintext

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

const (
	// maxListLevel bounds the indentation of a rendered list.
	maxListLevel = 16
	// maxCellSize is the most text in a cell of a data table; a longer one is a column of a layout.
	maxCellSize = 1000
	// maxLinksCompared bounds the search for a link that a block already has.
	maxLinksCompared = 16
)

// interval is a half-open range of indexes.
type interval struct{ from, to int32 }

func (r interval) len() int32 { return r.to - r.from }

// piece is a block under construction, with what the classifier knows about it.
type piece struct {
	text, links interval
	first, last htmldoc.Node
	linked      int32 // bytes of text inside links
	control     int32 // bytes of text inside buttons and other form controls
	box         int32 // the innermost box around all of it
	unit        int32
	group       int32
	hash        uint64  // of its text
	entry       int32   // one more than the index of the link to the page that it presents; 0 if there is none
	weight      float64 // how much it reads like content, in bytes of prose
	kind        Kind
	level       uint8

	pager       bool // has a link to the previous or the next page
	pagerLabel  bool // has a link that reads like one
	samePage    bool // has a link to a place in the page
	summary     bool // is the label of a details element
	ordered     bool // is in a numbered list
	boilerplate bool // belongs to the site rather than to this page
	remote      bool // is boilerplate beyond doubt: a comment, a dialog, the footer, a declared menu
	excluded    bool // not main even when nothing else is
	main        bool
}

// isLink reports whether most of the text is that of links or buttons.
func (p *piece) isLink() bool { return 2*(p.linked+p.control) > p.text.len() }

// frame is what an open element means for the text inside it.
type frame struct {
	node, end htmldoc.Node
	anchor    htmldoc.Node // the link around the text, or 0
	pieces    int32        // how many there were when the element opened
	links     int32
	kind      Kind
	level     uint8
	listDepth uint8

	breaks, control, selected, pager, samePage, summary, ordered, struck bool
}

// cutter walks the tree once and cuts its text at the edges of block elements.
type cutter struct {
	*page
	frame
	current     piece
	lastAnchor  htmldoc.Node // the last one whose target went into the current piece
	endOfAnchor htmldoc.Node // of the last one opened
	cells       int          // begun in the current piece
	startOfItem bool
	striking    bool // the current piece has an open mark of struck text
}

func (p *page) cut() {
	p.frames = p.frames[:0]
	c := cutter{page: p, frame: frame{end: p.doc.Len() + 1}}
	for n := htmldoc.Root; n < p.doc.Len(); {
		for c.end <= n {
			c.leave()
		}
		switch {
		case p.doc.IsText(n):
			if c.Ignored == nil || !c.Ignored[n] {
				c.write(n, p.doc.DecodedText(n, &p.decoded))
			}
			n++
		case c.enter(n):
			n++
		default:
			n = p.doc.End(n)
		}
	}
	for len(p.frames) > 0 {
		c.leave()
	}
}

// enter opens an element, and reports whether to read what is inside it.
func (c *cutter) enter(n htmldoc.Node) bool {
	tag, isBlock := c.doc.Tag(n), c.doc.IsBlock(n)
	ignored := c.Ignored != nil && c.Ignored[n]
	kind := c.embedKind(n)
	if kind != "" && !ignored {
		c.addEmbed(n, kind)
	}
	if c.doc.IsUnseen(n) || ignored {
		if isBlock {
			c.lineBreak()
		}
		return false
	}
	if !isBlock && !c.showsInline(n, tag, kind != "") {
		return false
	}
	selects := c.Selected != nil && c.Selected[n] && !c.selected
	strikes := !c.struck && c.strikes(n, tag)
	control := isControl(tag) || tag == atom.Span && c.isTooltip(n)
	if !isBlock && !selects && !strikes && tag != atom.A && !control {
		return true
	}

	breaks := selects || isBlock && c.kind != TableRow && (c.kind != Preformatted || tag == atom.Pre)
	switch {
	case breaks:
		c.flush()
	case c.kind == TableRow && (tag == atom.Td || tag == atom.Th):
		c.startCell()
	case isBlock:
		c.lineBreak()
	}
	c.frames = append(c.frames, c.frame)
	c.node, c.end, c.breaks = n, c.doc.End(n), breaks
	c.frame.pieces, c.frame.links = int32(len(c.page.pieces)), int32(len(c.page.links))
	c.selected, c.struck = c.selected || selects, c.struck || strikes
	c.control = c.control || control
	c.setKind(n, tag)
	return true
}

func isControl(tag atom.Atom) bool {
	return tag == atom.Button || tag == atom.Select || tag == atom.Label || tag == atom.Textarea
}

// isTooltip recognises the text that a button shows when it is pointed at.
func (c *cutter) isTooltip(n htmldoc.Node) bool {
	if c.doc.End(n) != n+2 {
		return false
	}
	class, _ := c.doc.RawAttr(n, "class")
	_, hidden := c.doc.RawAttr(n, "aria-hidden")
	return hidden && nameHints(class)&overlay != 0
}

// strikes reports whether an element's text is struck out, or a choice that is not to be had.
func (c *cutter) strikes(n htmldoc.Node, tag atom.Atom) bool {
	switch tag {
	case atom.Del, atom.S, atom.Strike:
		return true
	case atom.Option:
		value, hasValue := c.doc.RawAttr(n, "value")
		return c.isDisabled(n) && (!hasValue || len(value) > 0) // an empty value marks the prompt, "Choose…"
	case atom.Button:
		return c.isDisabled(n)
	case atom.Label:
		return c.labelsDisabledChoice(n)
	}
	for name, value := range c.doc.RawAttrs(n) {
		if string(name) != "style" && string(name) != "class" {
			continue
		}
		// Not the class "hover:line-through", which styles a state that the element may never be in.
		if before, _, found := bytes.Cut(value, []byte("line-through")); found && (string(name) == "style" || !bytes.HasSuffix(before, []byte(":"))) {
			return true
		}
	}
	return false
}

func (p *page) isDisabled(control htmldoc.Node) bool {
	_, disabled := p.doc.RawAttr(control, "disabled")
	state, _ := p.doc.RawAttr(control, "aria-disabled")
	return disabled || string(state) == "true"
}

// labelsDisabledChoice looks for the label's radio button at its start, or else just before it.
func (c *cutter) labelsDisabledChoice(label htmldoc.Node) bool {
	target, _ := c.doc.RawAttr(label, "for")
	for n := max(label-2, 0); n < min(label+3, c.doc.End(label)); n++ {
		id, _ := c.doc.RawAttr(n, "id")
		if kind, _ := c.doc.RawAttr(n, "type"); string(kind) == "radio" && (n > label || len(id) > 0 && bytes.Equal(id, target)) {
			return c.isDisabled(n)
		}
	}
	return false
}

// showsInline deals with the inline elements whose text is not what they contain.
func (c *cutter) showsInline(n htmldoc.Node, tag atom.Atom, isEmbed bool) bool {
	switch tag {
	case atom.Br:
		c.lineBreak()
		return false
	case atom.Img, atom.Input, atom.Button, atom.Label:
		c.space()
	}
	for name, value := range c.doc.RawAttrs(n) {
		if hides(c.doc, n, name, value) && !c.holdsBlock(n) {
			if !isEmbed {
				c.addEmbed(n, folded)
			}
			return false
		}
		switch string(name) {
		case "class":
			if c.isEditButton(n, value) {
				return false
			}
		case "href", "data-cfemail":
			if len(name) == len("href") && isPermalink(value, c.doc.RawText(n)) && c.doc.End(n) == n+2 {
				return false
			}
			if address := c.doc.ProtectedEmail(n); address != nil {
				c.write(n, address)
				return false
			}
		}
	}
	return true
}

// holdsBlock looks only at the start of an element, which keeps the walk linear.
func (c *cutter) holdsBlock(n htmldoc.Node) bool {
	for i := n + 1; i < min(c.doc.End(n), n+16); i++ {
		if c.doc.IsBlock(i) {
			return true
		}
	}
	return false
}

// isEditButton recognises the "[edit]" after a heading. Its link numbers the section, and so moves with each new one.
func (c *cutter) isEditButton(n htmldoc.Node, class []byte) bool {
	const maxNodes = 24
	afterHeading := c.kind == Heading && len(c.written()) > 0 || len(c.written()) == 0 && c.followsHeading()
	if !afterHeading || c.doc.End(n)-n > maxNodes || !bytes.Contains(class, []byte("edit")) || nameHints(class)&editing == 0 {
		return false
	}
	for i := n; i < c.doc.End(n); i++ {
		if c.doc.Tag(i) == atom.A {
			return true
		}
	}
	return false
}

func (c *cutter) followsHeading() bool {
	return len(c.page.pieces) > 0 && c.page.pieces[len(c.page.pieces)-1].kind == Heading
}

// isPermalink recognises the sign that site generators put after each heading.
func isPermalink(href, text []byte) bool {
	switch string(text) {
	case "¶", "#", "§", "&para;", "&#182;", "🔗":
		return bytes.IndexByte(href, '#') >= 0
	}
	return false
}

func (c *cutter) setKind(n htmldoc.Node, tag atom.Atom) {
	if tag == atom.A {
		c.enterAnchor(n)
	}
	if c.kind == TableRow || c.kind == Preformatted {
		return
	}
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.kind, c.level = Heading, tag.String()[1]-'0'
	case atom.Pre, atom.Xmp, atom.Listing, atom.Plaintext:
		c.kind, c.level = Preformatted, 0
	case atom.Ol, atom.Ul:
		c.ordered = tag == atom.Ol
	case atom.Summary:
		c.summary = true
	case atom.Li:
		c.listDepth = min(c.listDepth+1, maxListLevel)
		c.startOfItem = true
	case atom.Tr:
		if c.isDataRow(n) {
			c.kind, c.level = TableRow, 0
		}
	}
}

func (c *cutter) enterAnchor(n htmldoc.Node) {
	href, found := c.doc.RawAttr(n, "href")
	if !found || htmldoc.IsProtectedEmailLink(href) {
		return
	}
	if n == c.endOfAnchor {
		c.space() // two links side by side are two words
	}
	c.endOfAnchor = c.doc.End(n)
	c.anchor, c.pager = n, isPagerLink(c.doc, n)
	c.control = c.control || isAction(c.doc, n, href)
	_, place, _ := bytes.Cut(href, []byte("#"))
	c.samePage = len(place) > 0 && (href[0] == '#' || c.Target != nil && c.Target(n) == "")
}

// isDataRow tells a row of values from a row that lays out parts of the page.
func (c *cutter) isDataRow(row htmldoc.Node) bool {
	cells, size, lines := 0, 0, 0
	for n := row + 1; n < c.doc.End(row); n++ {
		switch c.doc.Tag(n) {
		case atom.Td, atom.Th:
			cells, size, lines = cells+1, 0, 0
		case atom.Table, atom.H1, atom.H2, atom.H3, atom.H4, atom.Pre, atom.Nav:
			return false
		case atom.P, atom.Li, atom.Br, atom.Div:
			lines++
		case 0:
			if c.doc.IsText(n) {
				size += len(c.doc.RawText(n))
			}
		}
		if size > maxCellSize || lines > 4 {
			return false
		}
	}
	return cells > 1
}

func (c *cutter) leave() {
	tag := c.doc.Tag(c.node)
	switch {
	case c.breaks:
		c.flush()
		c.attachTextlessLinks()
	case tag == atom.A:
		c.addLink()
	case c.doc.IsBlock(c.node):
		c.lineBreak()
	case isControl(tag):
		c.space()
	}
	c.startOfItem = c.startOfItem && tag != atom.Li
	c.frame, c.frames = c.frames[len(c.frames)-1], c.frames[:len(c.frames)-1]
}

// addLink puts the open anchor's target among the current piece's links, once.
func (c *cutter) addLink() {
	if c.anchor == 0 || c.anchor == c.lastAnchor || c.Target == nil {
		return
	}
	c.lastAnchor = c.anchor
	recent := c.page.links[max(int(c.current.links.from), len(c.page.links)-maxLinksCompared):]
	if target := c.Target(c.anchor); target != "" && !slices.Contains(recent, target) {
		c.page.links = append(c.page.links, target)
	}
}

// attachTextlessLinks finds a block for the links without text that are left when an element ends: its
// last block, or else the next one. Those of a logo or a row of icons belong to no neighbour.
func (c *cutter) attachTextlessLinks() {
	count := int32(len(c.page.links))
	switch last := len(c.page.pieces) - 1; {
	case c.current.links.from == count:
	case last >= int(c.frame.pieces):
		c.page.pieces[last].links.to, c.current.links.from = count, count
	case hintsOf(c.doc, c.node)&anyBoilerplate != 0:
		kept := max(c.frame.links, c.current.links.from)
		clear(c.page.links[kept:])
		c.page.links = c.page.links[:kept]
	}
}
