package extract

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// HTML reads a web page, whatever in.FileType says. It never fails: like a browser, it makes something of any bytes.
func HTML(in Input) *Document {
	doc := htmldoc.Parse(in.Body, in.ContentType)
	defer doc.Release()
	r := newReader(doc, in)
	defer r.release()
	return r.read()
}

func (r *reader) read() *Document {
	r.readMetadata()
	r.readLinks()
	r.readRelations()
	r.page.Links, r.page.linkTexts = slices.Clone(r.links), string(r.scratch)
	r.readItems()
	options := maintext.Options{Title: r.page.Title, Subject: subjectOf(r.page.Items), Items: len(r.page.Items), Target: r.target, Fitting: r.in.Fitting}
	values := r.in.Rules.apply(r.doc, &options)
	r.page.Text = maintext.Extract(r.doc, options)
	r.page.Blocks = append(r.page.Blocks, valueBlocks(values, options.IgnoreText)...)
	switch {
	case options.Selected == nil || hasMain(r.page.Blocks):
	case slices.Contains(options.Selected, true): // an empty list of free dates is watched for when it fills
		r.page.Warnings = append(r.page.Warnings, errSelectedEmpty)
	default:
		r.page.Warnings = append(r.page.Warnings, errPageUnselected)
		r.page.Unselected, options.Selected = true, nil
		r.page.Text = maintext.Extract(r.doc, options)
	}
	r.page.AsksSignIn, r.page.IsListing = r.asksSignIn(), r.isListing()
	if r.in.Shape && r.page.Scripts > 0 {
		r.page.Shape = r.shape()
	}
	r.page.Fingerprint = r.fingerprint()
	return r.page
}

func hasMain(blocks []maintext.Block) bool {
	for i := range blocks {
		if blocks[i].Main {
			return true
		}
	}
	return false
}

// readMetadata makes the one pass over all the nodes, and notes those that lead elsewhere.
func (r *reader) readMetadata() {
	if r.doc.Truncated {
		r.page.Warnings = append(r.page.Warnings, errTruncated)
	}
	r.setLanguage(r.doc.Attr(htmldoc.Root, "lang"))
	r.setLanguage(r.doc.Attr(htmldoc.Root, "xml:lang"))
	var endOfGraphic htmldoc.Node
	for n := range r.doc.Len() {
		switch r.doc.Tag(n) {
		case atom.A, atom.Area, atom.Frame, atom.Iframe:
			r.anchors = append(r.anchors, n)
		case atom.Svg:
			endOfGraphic = max(endOfGraphic, r.doc.End(n))
		case atom.Title:
			if r.page.Title == "" && n >= endOfGraphic {
				r.page.Title = oneLine(string(r.doc.AppendText(nil, n)), maxTitle)
			}
		case atom.Input:
			if kind, _ := r.doc.RawAttr(n, "type"); hasWord(kind, "password") {
				r.passwords = append(r.passwords, n)
			}
		case atom.Base:
			r.readBase(n)
		case atom.Link:
			r.relations = append(r.relations, n)
		case atom.Meta:
			r.readMeta(n)
		case atom.Script:
			r.page.Scripts++
			if kind, _ := r.doc.RawAttr(n, "type"); hasWord(kind, "application/ld+json") {
				r.linkedData = append(r.linkedData, n)
			}
		}
	}
}

func (r *reader) readMeta(n htmldoc.Node) {
	if name, _ := r.doc.RawAttr(n, "name"); hasWord(name, "robots") || hasWord(name, "freshet") {
		r.page.Robots = append(r.page.Robots, r.doc.Attr(n, "content"))
	}
	switch header, _ := r.doc.RawAttr(n, "http-equiv"); {
	case hasWord(header, "refresh"):
		r.anchors = append(r.anchors, n)
	case hasWord(header, "content-language"):
		first, _, _ := strings.Cut(r.doc.Attr(n, "content"), ",")
		r.setLanguage(first)
	}
}

func (r *reader) setLanguage(tag string) {
	if r.page.Language == "" {
		r.page.Language = oneLine(tag, maxLanguage)
	}
}

func (r *reader) fingerprint() [16]byte {
	if !hasMain(r.page.Blocks) {
		return xxh3.Hash128(r.in.Body).Bytes()
	}
	content := r.scratch[:0]
	content = append(content, r.page.Title...)
	for i := range r.page.Blocks {
		if block := &r.page.Blocks[i]; block.Main {
			content = binary.LittleEndian.AppendUint64(content, block.Hash)
		}
	}
	for _, script := range r.linkedData {
		content = append(append(content, 0), r.doc.RawText(script)...)
	}
	content = r.appendItems(content)
	r.scratch = content
	return xxh3.Hash128(content).Bytes()
}

// hasWord reports whether an attribute's value has the word, in any case.
func hasWord(value []byte, word string) bool {
	if len(value) < len(word) {
		return false
	}
	for field := range bytes.FieldsSeq(value) {
		if field, _, _ = bytes.Cut(field, []byte(";")); strings.EqualFold(string(field), word) {
			return true
		}
	}
	return false
}

// oneLine returns a copy of text with its white space collapsed, of at most limit bytes.
func oneLine(text string, limit int) string {
	var line strings.Builder
	line.Grow(min(len(text), limit))
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < ' ' || unicode.IsSpace(r) }) {
		if line.Len() >= limit-1 {
			break
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(strings.ToValidUTF8(word[:min(len(word), limit-line.Len())], ""))
	}
	return line.String()
}
