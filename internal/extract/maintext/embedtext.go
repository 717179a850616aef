package maintext

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// embedKind is what a diff calls an element that shows something besides text.
type embedKind string

const (
	picture embedKind = "picture"
	inset   embedKind = "frame"
	media   embedKind = "media"
	submit  embedKind = "button"
	field   embedKind = "field"
	gauge   embedKind = "gauge"
	icon    embedKind = "icon"
	// folded is hidden text within a line.
	folded embedKind = "folded"
)

// BarePicture is the text of a picture that has no description.
const BarePicture = "[" + string(picture) + "]"

const (
	// maxIconWidth is the width in pixels up to which a picture without a description is an icon or a counter's dot.
	maxIconWidth = 48
	maxEmbedText = 300
	// maxDrawingNodes bounds the search for the words in an svg element.
	maxDrawingNodes = 500
)

// embedKind returns "" for an element that shows only text, or nothing.
func (c *cutter) embedKind(n htmldoc.Node) embedKind {
	switch tag := c.doc.Tag(n); tag {
	case atom.Img:
		return picture
	case atom.Iframe, atom.Object, atom.Embed:
		return inset
	case atom.Video, atom.Audio:
		return media
	case atom.Progress, atom.Meter:
		return gauge
	case atom.Input:
		if kind, _ := c.doc.RawAttr(n, "type"); string(kind) == "submit" || string(kind) == "button" {
			return submit
		}
		return field
	case atom.Svg, atom.I, atom.Span:
		// An icon in a link or a button adorns it. Elsewhere it may be all that says "open" or "closed".
		if (tag == atom.Svg || c.doc.End(n) == n+1) && c.anchor == 0 && !c.control {
			return icon
		}
	}
	return ""
}

// embedBlock describes an embed, as in "[picture: The new bridge]". It reports false for one that says nothing.
func (p *page) embedBlock(e embed) (Block, bool) {
	var address, label []byte
	for name, value := range p.doc.RawAttrs(e.node) {
		// Scripts hide a picture by its class until it has loaded.
		if string(name) != "class" && hides(p.doc, e.node, name, value) {
			return Block{}, false
		}
	}
	switch e.kind {
	case submit, gauge:
		label, _ = p.doc.RawAttr(e.node, "value")
	case field:
		label = p.statedValue(e.node)
	case icon:
		label = p.iconLabel(e.node)
	default:
		if address, label = p.addressOf(e.node), p.firstAttr(e.node, "alt", "title"); len(address) == 0 || len(label) == 0 && p.isTiny(e.node) {
			return Block{}, false
		}
	}
	words := strings.ToValidUTF8(strings.Join(strings.Fields(htmldoc.AttrValue(label[:min(len(label), maxEmbedText)])), " "), "")
	block := Block{Text: "[" + string(e.kind) + ": " + words + "]", First: e.node, Last: e.node, Kind: Embed}
	switch {
	case words == "":
		block.Text = "[" + string(e.kind) + "]"
	case e.kind == submit && p.isDisabled(e.node):
		block.Text = struckMark + block.Text + struckMark
	}
	if words != "" {
		block.Text = p.cellOf(e) + block.Text
	}
	if block.Hash = xxh3.HashString(block.Text); len(address) > 0 {
		block.Links = []string{htmldoc.AttrValue(address)}
	}
	return block, words != "" || len(address) > 0
}

// cellOf names the cell of a table that an embed stands in, by the first cell of its row. A tick means nothing without that.
func (p *page) cellOf(e embed) string {
	const maxColumn = 32
	if e.column < 2 || e.row == len(p.pieces) || p.pieces[e.row].kind != TableRow {
		return ""
	}
	row := p.textOf(&p.pieces[e.row])
	first, _, _ := bytes.Cut(row[:min(len(row), maxEmbedText)], []byte(" |"))
	return strings.ToValidUTF8(string(first), "") + strings.Repeat(" |", min(e.column, maxColumn)-1) + " "
}

// firstAttr returns the first of these attributes that has a value, as written.
func (p *page) firstAttr(n htmldoc.Node, names ...string) []byte {
	for _, name := range names {
		if value, _ := p.doc.RawAttr(n, name); len(value) > 0 {
			return value
		}
	}
	return nil
}

// addressOf returns what a picture, a frame or a player loads. Beside data-src, src is a placeholder.
func (p *page) addressOf(n htmldoc.Node) []byte {
	address := p.firstAttr(n, "data-src", "data-lazy-src")
	for child := range p.doc.Children(n) {
		if address == nil && p.doc.Tag(child) == atom.Source {
			address = p.firstAttr(child, "src")
		}
	}
	if address == nil {
		address = p.firstAttr(n, "src", "data")
	}
	if address == nil || bytes.HasPrefix(address, []byte("data:")) {
		address, _, _ = bytes.Cut(bytes.TrimSpace(p.firstAttr(n, "data-srcset", "srcset")), []byte(" "))
	}
	if bytes.HasPrefix(address, []byte("data:")) {
		return nil
	}
	return address
}

func (p *page) isTiny(n htmldoc.Node) bool {
	width, err := strconv.Atoi(string(p.firstAttr(n, "width")))
	return err == nil && width <= maxIconWidth
}

// statedValue returns what a field says that the reader cannot edit. Any other only suggests an answer.
func (p *page) statedValue(input htmldoc.Node) []byte {
	_, isReadOnly := p.doc.RawAttr(input, "readonly")
	_, isChecked := p.doc.RawAttr(input, "checked")
	switch kind := string(p.firstAttr(input, "type")); {
	case !isReadOnly && !p.isDisabled(input), kind == "hidden", kind == "password":
		return nil
	case kind != "checkbox" && kind != "radio":
		return p.firstAttr(input, "value")
	case isChecked:
		return []byte("ticked")
	}
	return nil
}

// iconLabel returns what a screen reader would say of an icon or a drawing, with the words that are drawn in it.
func (p *page) iconLabel(n htmldoc.Node) []byte {
	if string(p.firstAttr(n, "aria-hidden")) == "true" {
		return p.firstAttr(n, "title")
	}
	label := bytes.Clone(p.firstAttr(n, "aria-label", "title"))
	for i := n + 1; i < min(p.doc.End(n), n+maxDrawingNodes) && len(label) < maxEmbedText; i++ {
		switch tag := p.doc.Tag(i); {
		case tag == atom.Style, tag == atom.Script, !p.doc.IsText(i) && isDefinition(p.doc.Name(i)):
			i = p.doc.End(i) - 1
		case p.doc.IsText(i):
			label = append(append(label, ' '), p.doc.RawText(i)...)
		}
	}
	return label
}

// isDefinition recognises the parts of a drawing that are not drawn where they stand.
func isDefinition(name string) bool {
	return name == "defs" || name == "symbol" || name == "metadata" || name == "desc"
}
