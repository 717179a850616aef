// Package htmldoc decodes a page and reads it, in one pass, into a flat tree.
//
// Nodes are numbered in document order, so the descendants of n are the nodes from n+1 up to
// End(n), and a walk over them is a loop over integers.
package htmldoc

import (
	"bytes"
	"iter"

	"golang.org/x/net/html/atom"
)

// Node numbers an element or a run of text in a Doc. Comments are not kept.
type Node = int32

// Root is the html element, which every Doc has.
const Root Node = 0

// Doc is a parsed page. The byte slices that it returns are valid until Release; strings are copies.
type Doc struct {
	// Truncated reports that the page passed MaxNodes or MaxBytes, and that the rest was not read.
	Truncated bool

	source []byte
	nodes  []node
	attrs  []attribute
	stack  []openElement // the parser's, kept for its capacity
}

// span is a range of Doc.source or of Doc.attrs.
type span struct{ from, to uint32 }

type node struct {
	tag     atom.Atom
	parent  Node
	end     Node
	content span   // an element's attributes, or a text's source
	name    uint32 // where the name of an element without an atom starts in the source
	traits  traits
}

type attribute struct{ name, value span }

func (d *Doc) bytes(s span) []byte { return d.source[s.from:s.to:s.to] }

// Len returns the number of nodes.
func (d *Doc) Len() Node { return Node(len(d.nodes)) }

// Tag returns an element's name; it is 0 for text and for elements that HTML does not define.
func (d *Doc) Tag(n Node) atom.Atom { return d.nodes[n].tag }

// Name returns the name of any element, in lower case.
func (d *Doc) Name(n Node) string {
	if tag := d.nodes[n].tag; tag != 0 || d.IsText(n) {
		return tag.String()
	}
	return string(d.unknownName(n))
}

func (d *Doc) unknownName(n Node) []byte { return tagName(d.source[d.nodes[n].name:]) }

// IsText tells text from elements.
func (d *Doc) IsText(n Node) bool { return d.nodes[n].traits&text != 0 }

// IsBlock reports whether a browser starts a new line for the element.
func (d *Doc) IsBlock(n Node) bool { return d.nodes[n].traits&block != 0 }

// IsUnseen reports whether the element is of a kind whose content is never shown as text: script, template, svg…
func (d *Doc) IsUnseen(n Node) bool { return d.nodes[n].traits&unseen != 0 }

// Parent returns the element that holds n, or -1 for Root.
func (d *Doc) Parent(n Node) Node { return d.nodes[n].parent }

// End returns the first node after n that is not inside it.
func (d *Doc) End(n Node) Node { return d.nodes[n].end }

// Children yields the elements and texts directly inside n.
func (d *Doc) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n + 1; child < d.End(n) && yield(child); {
			child = d.End(child)
		}
	}
}

func (d *Doc) attributes(n Node) []attribute {
	if d.IsText(n) {
		return nil
	}
	return d.attrs[d.nodes[n].content.from:d.nodes[n].content.to]
}

// RawAttrs yields an element's attributes: names in lower case, and values as written, without quotes.
func (d *Doc) RawAttrs(n Node) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for _, attr := range d.attributes(n) {
			if !yield(d.bytes(attr.name), d.bytes(attr.value)) {
				return
			}
		}
	}
}

// RawAttr returns an attribute's value as written, and whether the element has the attribute.
func (d *Doc) RawAttr(n Node, name string) ([]byte, bool) {
	for _, attr := range d.attributes(n) {
		if int(attr.name.to-attr.name.from) == len(name) && string(d.bytes(attr.name)) == name {
			return d.bytes(attr.value), true
		}
	}
	return nil, false
}

// Attr returns an attribute's value with its character references decoded, or "".
func (d *Doc) Attr(n Node, name string) string {
	raw, _ := d.RawAttr(n, name)
	return AttrValue(raw)
}

// RawText returns a text node as written. For an element it returns the text that it starts with,
// which is the whole content of a script, style or title.
func (d *Doc) RawText(n Node) []byte {
	if !d.IsText(n) {
		if n++; n == d.End(n-1) || !d.IsText(n) {
			return nil
		}
	}
	return d.bytes(d.nodes[n].content)
}

// DecodedText returns a text node with its character references decoded. It uses the buffer only if it has any.
func (d *Doc) DecodedText(n Node, buffer *[]byte) []byte {
	raw := d.bytes(d.nodes[n].content)
	if bytes.IndexByte(raw, '&') < 0 {
		return raw
	}
	*buffer = d.AppendText((*buffer)[:0], n)
	return *buffer
}

// AppendText appends the text in n, with character references decoded and white space as written.
// It leaves out the unseen elements inside n.
func (d *Doc) AppendText(dst []byte, n Node) []byte {
	for i := n; i < d.End(n); i++ {
		switch {
		case d.IsText(i) && d.nodes[d.Parent(i)].traits&literal != 0:
			dst = append(dst, d.RawText(i)...)
		case d.IsText(i):
			dst = appendUnescaped(dst, d.RawText(i), false)
		case i > n && d.IsUnseen(i):
			i = d.End(i) - 1
		}
	}
	return dst
}

// Text returns the text in n with its white space collapsed.
func (d *Doc) Text(n Node) string {
	return string(bytes.Join(bytes.Fields(d.AppendText(nil, n)), []byte(" ")))
}
