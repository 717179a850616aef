package htmldoc

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

// builder applies the tree construction rules of the HTML standard (section 13.2.6) that decide
// where elements end. It never moves or clones a node, so that nodes stay in document order:
// stray content stays inside its table, and misnested formatting ends with the block that it entered.
type builder struct {
	doc   *Doc
	open  []openElement
	body  Node // 0 while the head is being read
	xhtml bool // "<x/>" is an empty element

	// These counts of open elements spare most searches of the stack.
	paragraphs, anchors, foreigners int
}

type openElement struct {
	node   Node
	tag    atom.Atom
	traits traits
	ended  bool // its end tag came early: it closes as soon as it is the innermost
}

// headDepth is the number of open elements directly inside the head or the body.
const headDepth = 2

func newBuilder(doc *Doc) builder {
	doc.nodes, doc.attrs = doc.nodes[:0], doc.attrs[:0]
	b := builder{doc: doc, open: doc.stack[:0]}
	b.imply(atom.Html)
	b.imply(atom.Head)
	return b
}

func (b *builder) finish() {
	b.enterBody()
	b.closeFrom(0)
	b.doc.stack = b.open
}

func (b *builder) enterBody() {
	if b.body == 0 {
		b.closeFrom(1)
		b.body = b.doc.Len()
		b.imply(atom.Body)
	}
}

func (b *builder) innermost() *openElement { return &b.open[len(b.open)-1] }

func (b *builder) add(n node) {
	n.parent, n.end = -1, b.doc.Len()+1
	if len(b.open) > 0 {
		n.parent = b.innermost().node
	}
	b.doc.nodes = append(b.doc.nodes, n)
}

func (b *builder) push(element node) {
	b.add(element)
	b.open = append(b.open, openElement{node: b.doc.Len() - 1, tag: element.tag, traits: element.traits})
	b.count(element.tag, 1)
}

func (b *builder) imply(tag atom.Atom) { b.push(node{tag: tag, traits: traitsOf(tag)}) }

func (b *builder) count(tag atom.Atom, change int) {
	switch tag {
	case atom.P:
		b.paragraphs += change
	case atom.A:
		b.anchors += change
	case atom.Svg, atom.Math:
		b.foreigners += change
	}
}

// closeFrom closes the open element at the given depth and those inside it. A depth of -1 closes nothing.
func (b *builder) closeFrom(depth int) {
	for depth >= 0 && len(b.open) > 0 && (len(b.open) > depth || b.innermost().ended) {
		element := b.innermost()
		b.doc.nodes[element.node].end = b.doc.Len()
		b.count(element.tag, -1)
		b.open = b.open[:len(b.open)-1]
	}
}

// find returns the depth of the innermost open element with the tag, or -1 if a barrier comes first.
func (b *builder) find(tag atom.Atom, barrier traits) int {
	for depth := len(b.open) - 1; depth >= headDepth; depth-- {
		if element := &b.open[depth]; element.tag == tag && !element.ended {
			return depth
		} else if element.traits&barrier != 0 {
			break
		}
	}
	return -1
}

// inHead reports whether visible content would end the head.
func (b *builder) inHead() bool {
	return b.body == 0 && (len(b.open) == headDepth || len(b.open) == headDepth+1 && b.innermost().tag == atom.Noscript)
}

func (b *builder) addText(content span) {
	if b.inHead() {
		if len(bytes.TrimLeft(b.doc.bytes(content), " \t\r\n\f")) == 0 {
			return
		}
		b.enterBody()
	}
	b.add(node{content: content, traits: text})
}

// startTag adds an element, and reports whether it is left open.
func (b *builder) startTag(element node, selfClosing bool) bool {
	switch element.tag {
	case atom.Html:
		b.adoptAttributes(Root, element)
		return false
	case atom.Head:
		b.adoptAttributes(Root+1, element)
		return false
	case atom.Body:
		b.enterBody()
		b.adoptAttributes(b.body, element)
		return false
	case atom.Div:
		if b.isStreamed(element) {
			element.content = span{}
		}
	case atom.Template:
		if b.isShadowRoot(element) {
			element.traits &^= unseen
		}
	}
	if element.traits&metadata == 0 && b.inHead() {
		b.enterBody()
	}
	if b.foreigners > 0 && element.traits&block != 0 {
		b.leaveForeignContent()
	}
	if element.traits&tablePart != 0 && !b.prepareTable(element.tag) {
		return false
	}
	b.closeImplied(element)

	empty := selfClosing && (b.xhtml || b.foreigners > 0 || element.traits&foreign != 0)
	if empty || element.traits&void != 0 || len(b.open) >= MaxDepth && element.traits&rawText == 0 {
		b.add(element)
		return false
	}
	b.push(element)
	return true
}

// isStreamed recognises <div hidden id="S:1">. React's server sends the slow parts of a page so, and
// a script shows each as it arrives. They are often all of the content.
func (b *builder) isStreamed(div node) bool {
	attrs := b.doc.attrs[div.content.from:div.content.to]
	return len(attrs) == 2 && string(b.doc.bytes(attrs[0].name)) == "hidden" &&
		string(b.doc.bytes(attrs[1].name)) == "id" && bytes.Contains(b.doc.bytes(attrs[1].value), []byte("S:"))
}

// isShadowRoot recognises a template that browsers show in place, as the inside of its parent.
func (b *builder) isShadowRoot(template node) bool {
	return slices.ContainsFunc(b.doc.attrs[template.content.from:template.content.to], func(attr attribute) bool {
		return string(b.doc.bytes(attr.name)) == "shadowrootmode"
	})
}

// adoptAttributes gives an implied element the attributes of the first tag that has any.
func (b *builder) adoptAttributes(n Node, tag node) {
	if content := &b.doc.nodes[n].content; content.from == content.to {
		*content = tag.content
	}
}

// leaveForeignContent closes an svg or math element whose end tag is missing.
func (b *builder) leaveForeignContent() {
	for depth := len(b.open) - 1; depth >= headDepth && b.open[depth].tag != atom.Foreignobject; depth-- {
		if b.open[depth].traits&foreign != 0 {
			b.closeFrom(depth)
			return
		}
	}
}

// closeImplied closes the elements whose end a start tag implies.
func (b *builder) closeImplied(element node) {
	switch element.tag {
	case atom.Li:
		b.closeItem(atom.Li, atom.Li)
	case atom.Dd, atom.Dt:
		b.closeItem(atom.Dd, atom.Dt)
	case atom.A:
		if b.anchors > 0 {
			b.endFormatting(atom.A)
		}
	case atom.Option:
		b.closeFrom(b.find(atom.Option, special))
	case atom.Optgroup:
		b.closeFrom(b.find(atom.Option, special))
		b.closeFrom(b.find(atom.Optgroup, special))
	case atom.Button, atom.Select:
		b.closeFrom(b.find(element.tag, scope))
	case atom.Rt, atom.Rp:
		b.closeFrom(max(b.find(atom.Rt, special), b.find(atom.Rp, special)))
	case atom.Table:
		b.closeFrom(b.find(atom.Table, scope))
	}
	if element.traits&closesP != 0 && b.paragraphs > 0 {
		if depth := b.find(atom.P, scope); depth > b.find(atom.Button, scope) {
			b.closeFrom(depth)
		}
	}
	if element.traits&b.innermost().traits&heading != 0 {
		b.closeFrom(len(b.open) - 1)
	}
}

func (b *builder) closeItem(one, other atom.Atom) {
	for depth := len(b.open) - 1; depth >= headDepth; depth-- {
		switch element := b.open[depth]; element.tag {
		case one, other:
			b.closeFrom(depth)
			return
		case atom.Address, atom.Div, atom.P:
		default:
			if element.traits&special != 0 {
				return
			}
		}
	}
}

// tableLevel ranks the parts of a table from the outside in; it is 0 for any other element.
func tableLevel(tag atom.Atom) int {
	switch tag {
	case atom.Table, atom.Template:
		return 1
	case atom.Tbody, atom.Thead, atom.Tfoot, atom.Caption, atom.Colgroup:
		return 2
	case atom.Tr:
		return 3
	case atom.Td, atom.Th:
		return 4
	}
	return 0
}

// prepareTable makes the proper parent of a table part the innermost element, implying a tbody
// and a tr where they are missing. It reports false outside any table, where the tag is dropped.
func (b *builder) prepareTable(tag atom.Atom) bool {
	level := tableLevel(tag)
	for depth := len(b.open) - 1; depth >= headDepth; depth-- {
		parent := b.open[depth].tag
		above := tableLevel(parent)
		if above == 0 || above >= level || parent == atom.Caption || parent == atom.Colgroup {
			continue
		}
		b.closeFrom(depth + 1)
		for ; above+1 < level && len(b.open) < MaxDepth; above++ {
			b.imply([...]atom.Atom{1: atom.Tbody, 2: atom.Tr}[above])
		}
		return true
	}
	return false
}

func (b *builder) endTag(name []byte) {
	tag := atom.Lookup(name)
	if tag != 0 && tag == b.innermost().tag && len(b.open) > headDepth {
		b.closeFrom(len(b.open) - 1)
		return
	}
	switch traits := traitsOf(tag); {
	case tag == 0:
		b.endUnknown(name)
	case tag == atom.Br:
		b.startTag(node{tag: tag, traits: traits}, false)
	case tag == atom.P:
		if b.find(tag, scope) < 0 && b.body != 0 {
			b.add(node{tag: tag, traits: traits})
		}
		b.closeFrom(b.find(tag, scope))
	case tag == atom.Li:
		if depth := b.find(tag, scope); depth > max(b.find(atom.Ul, scope), b.find(atom.Ol, scope)) {
			b.closeFrom(depth)
		}
	case tag == atom.Form:
		b.endLater(b.find(tag, scope))
	case tag == atom.Table || tag == atom.Template:
		b.closeFrom(b.find(tag, 0))
	case traits&tablePart != 0:
		if depth := b.find(tag, 0); depth > b.find(atom.Table, 0) {
			b.closeFrom(depth)
		}
	case traits&heading != 0:
		b.endHeading()
	case traits&formatting != 0:
		b.endFormatting(tag)
	case traits&(special|unseen) != 0 || tag == atom.Noscript:
		b.closeFrom(b.find(tag, scope))
	default:
		b.closeFrom(b.find(tag, special))
	}
}

func (b *builder) endUnknown(name []byte) {
	for depth := len(b.open) - 1; b.open[depth].traits&special == 0; depth-- {
		if element := b.open[depth]; element.tag == 0 && bytes.Equal(b.doc.unknownName(element.node), name) {
			b.closeFrom(depth)
			return
		}
	}
}

// endHeading closes the open heading of any rank.
func (b *builder) endHeading() {
	for depth := len(b.open) - 1; b.open[depth].traits&scope == 0; depth-- {
		if b.open[depth].traits&heading != 0 {
			b.closeFrom(depth)
			return
		}
	}
}

func (b *builder) endFormatting(tag atom.Atom) {
	if depth := b.find(tag, special); depth >= 0 {
		b.closeFrom(depth)
	} else {
		b.endLater(b.find(tag, scope))
	}
}

// endLater ends an element without closing the blocks that are open inside it.
func (b *builder) endLater(depth int) {
	if depth >= 0 {
		b.open[depth].ended = true
	}
}
