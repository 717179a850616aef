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
	form    embedKind = "form"
	submit  embedKind = "button"
	field   embedKind = "field"
	gauge   embedKind = "gauge"
	icon    embedKind = "icon"
	cell    embedKind = "cell"
	// slot is a row, an item or a box whose class says whether it is to be had.
	slot embedKind = "slot"
	// folded is hidden text within a line.
	folded embedKind = "folded"
)

const (
	// BarePicture is the text of a picture that has no description.
	BarePicture = "[" + string(picture) + "]"
	// Form is the text of a form, whose link is where it is sent.
	Form = "[" + string(form) + "]"
)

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
	case atom.Form:
		return form
	case atom.Progress, atom.Meter:
		return gauge
	case atom.Input:
		if kind, _ := c.doc.RawAttr(n, "type"); string(kind) == "submit" || string(kind) == "button" {
			return submit
		}
		return field
	case atom.Td:
		if c.kind == TableRow && c.firstAttr(n, "class", "bgcolor", "style") != nil {
			return cell
		}
	case atom.Svg, atom.I, atom.Span, atom.Div:
		// An icon in a link or a button adorns it. Elsewhere it may be all that says "open" or "closed".
		if c.anchor == 0 && !c.control && (tag == atom.Svg || isWordless(c.doc, n)) {
			return icon
		}
	}
	if c.isSlot(n) {
		return slot
	}
	return ""
}

// embedBlock describes an embed, as in "[picture: The new bridge]". It reports false for one that says nothing.
func (r embedReader) embedBlock(e embed) (Block, bool) {
	var label []byte
	var address, line, inner string
	for name, value := range r.doc.RawAttrs(e.node) {
		// Scripts hide a picture by its class until it has loaded.
		if string(name) != "class" && hides(r.doc, e.node, name, value) {
			return Block{}, false
		}
	}
	switch e.kind {
	case submit, gauge:
		label, _ = r.doc.RawAttr(e.node, "value")
	case field:
		label = r.statedValue(e.node)
	case icon:
		if label = r.iconLabel(e.node); len(bytes.TrimSpace(label)) == 0 {
			label, line = r.iconState(e), r.lineOf(e)
		}
	case cell:
		label = r.cellState(e.node)
	case slot:
		label = r.slotState(e.node)
	case form:
		if r.Target != nil {
			address = r.Target(e.node)
		}
	default:
		address, label = htmldoc.AttrValue(r.addressOf(e.node)), r.firstAttr(e.node, "alt", "title")
		if e.kind == inset {
			inner = r.textWithin(e.node)
		}
		if address+inner == "" || len(label) == 0 && r.isTiny(e.node) {
			return Block{}, false
		}
	}
	words := strings.ToValidUTF8(strings.Join(strings.Fields(htmldoc.AttrValue(label[:min(len(label), maxEmbedText)])+inner), " "), "")
	block := Block{Text: "[" + string(e.kind) + ": " + words + "]", First: e.node, Last: e.node, Kind: Embed}
	switch {
	case words == "":
		block.Text = "[" + string(e.kind) + "]"
	case e.kind == submit && r.isDisabled(e.node):
		block.Text = struckMark + block.Text + struckMark
	}
	if words != "" {
		block.Text = r.cellOf(e) + line + block.Text
	}
	if block.Hash = xxh3.HashString(block.Text); len(address) > 0 {
		block.Links = []string{address}
	}
	return block, words != "" || len(address) > 0
}

// textWithin returns the text of the page that a frame holds in its srcdoc, with a space before each block.
func (r embedReader) textWithin(frame htmldoc.Node) string {
	markup := r.firstAttr(frame, "srcdoc")
	if markup == nil {
		return ""
	}
	within := page{Options: Options{IgnoreText: r.IgnoreText}, doc: htmldoc.Parse([]byte(htmldoc.AttrValue(markup)), "text/html; charset=utf-8")}
	defer within.doc.Release()
	within.cut()
	var text []byte
	for i := range within.pieces {
		text = append(append(text, ' '), within.textOf(&within.pieces[i])...)
	}
	return string(text)
}

// cellOf names the cell of a table that an embed stands in, by the first cell of its row. A tick means nothing without that.
func (r embedReader) cellOf(e embed) string {
	const maxColumn = 32
	if e.column < 2 || e.row == len(r.pieces) || r.pieces[e.row].kind != TableRow {
		return ""
	}
	row := r.textOf(&r.pieces[e.row])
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
func (r embedReader) addressOf(n htmldoc.Node) []byte {
	address := r.firstAttr(n, "data-src", "data-lazy-src")
	for child := range r.doc.Children(n) {
		if address == nil && r.doc.Tag(child) == atom.Source {
			address = r.firstAttr(child, "src")
		}
	}
	if address == nil {
		address = r.firstAttr(n, "src", "data")
	}
	if address == nil || bytes.HasPrefix(address, []byte("data:")) {
		address, _, _ = bytes.Cut(bytes.TrimSpace(r.firstAttr(n, "data-srcset", "srcset")), []byte(" "))
	}
	if bytes.HasPrefix(address, []byte("data:")) {
		return nil
	}
	return address
}

func (r embedReader) isTiny(n htmldoc.Node) bool {
	width, err := strconv.Atoi(string(r.firstAttr(n, "width")))
	return err == nil && width <= maxIconWidth
}

// statedValue returns what a field says that the reader cannot edit. Any other only suggests an answer.
func (r embedReader) statedValue(input htmldoc.Node) []byte {
	_, isReadOnly := r.doc.RawAttr(input, "readonly")
	_, isChecked := r.doc.RawAttr(input, "checked")
	switch kind := string(r.firstAttr(input, "type")); {
	case !isReadOnly && !r.isDisabled(input), kind == "hidden", kind == "password":
		return nil
	case kind != "checkbox" && kind != "radio":
		return r.firstAttr(input, "value")
	case isChecked:
		return []byte("ticked")
	}
	return nil
}

// iconLabel returns what a screen reader would say of an icon or a drawing, with the words that are drawn in it.
func (r embedReader) iconLabel(n htmldoc.Node) []byte {
	if string(r.firstAttr(n, "aria-hidden")) == "true" {
		return r.firstAttr(n, "title")
	}
	label := bytes.Clone(r.firstAttr(n, "aria-label", "title"))
	if r.doc.Tag(n) != atom.Svg {
		return label
	}
	for i := n + 1; i < min(r.doc.End(n), n+maxDrawingNodes) && len(label) < maxEmbedText; i++ {
		switch tag := r.doc.Tag(i); {
		case tag == atom.Style, tag == atom.Script, !r.doc.IsText(i) && isDefinition(r.doc.Name(i)):
			i = r.doc.End(i) - 1
		case r.doc.IsText(i):
			label = append(append(label, ' '), r.doc.RawText(i)...)
		}
	}
	return label
}

// isDefinition recognises the parts of a drawing that are not drawn where they stand.
func isDefinition(name string) bool {
	return name == "defs" || name == "symbol" || name == "metadata" || name == "desc"
}
