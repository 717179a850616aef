package feed

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/problem"
)

const (
	// MaxElements bounds the elements of one entry, and those outside all entries. The HTML in a text
	// does not count.
	MaxElements = 20_000

	// maxDepth is far deeper than any element that is read.
	maxDepth = 32
)

// builder makes the tree of an XML feed. Each entry is read and dropped as soon as it ends.
type builder struct {
	*reading
	scanner scanner
	root    *element
	// open is the innermost open element, and entry the open entry.
	open, entry *element
	depth       int
	// The counts towards MaxElements.
	inEntry, outside int
}

func (r *reading) readXML(text string) {
	_, start := findRoot(text)
	prolog := scanner{text: text[:start]}
	for t := prolog.next(""); t.kind != endOfText; t = prolog.next("") {
		if t.kind == declaration {
			r.declare(t.text)
		}
	}
	b := builder{reading: r, scanner: scanner{text: text, at: start}}
	for !r.Truncated && (b.root == nil || b.open != nil) {
		b.step()
	}
	if rest := text[b.scanner.at:]; strings.Contains(rest, "</item>") || strings.Contains(rest, "</entry>") {
		r.cut(errAfterEnd)
	}
	r.readChannel(b.root)
}

func (b *builder) step() {
	tag := ""
	if b.open != nil {
		tag = b.open.tag
	}
	switch t := b.scanner.next(tag); t.kind {
	case endOfText:
		b.brokeOff()
	case startTag:
		b.start(t)
	case endTag:
		b.end(t)
	case cdata:
		if t.unclosed {
			b.repaired("<![CDATA[")
		}
	}
}

func (b *builder) start(t token) {
	inText := b.open != nil && holdsText(b.open.name)
	if inText && isHTML(t.name) {
		return
	}
	e := b.newElement(t)
	isEntry := e.name == "item" || e.name == "entry"
	// An extension or inline content may have an <item> of its own; elsewhere it starts the next entry.
	if isEntry && b.entry != nil && (b.open == b.entry || inText && b.open.name != "content") {
		b.closeInside(b.entry.parent, t.start)
		e = b.newElement(t)
	}
	switch {
	case isEntry && b.entry == nil:
		if !b.admit() {
			return
		}
		b.entry, b.inEntry = e, 0
	case b.depth >= maxDepth:
		b.warn(errDeep.With(b.place(), maxDepth))
		return
	case b.open != nil && !b.adopt(e):
		return
	}
	b.root = cmp.Or(b.root, e)
	b.open = e
	b.depth++
	if t.empty {
		b.close(e.contentStart)
	}
}

// end closes the nearest open element of that name. An end tag that has none is passed over.
func (b *builder) end(t token) {
	for e := b.open; e != nil; e = e.parent {
		if strings.EqualFold(e.tag, t.name) {
			b.closeInside(e, t.start)
			b.close(t.start)
			return
		}
	}
	if t.name == "item" || t.name == "entry" {
		b.warn(errLacksTag.With(b.entryName(), t.name))
	}
}

// adopt adds e to the open element, if the limit allows.
func (b *builder) adopt(e *element) bool {
	count := &b.outside
	if b.entry != nil {
		count = &b.inEntry
	}
	if *count++; *count > MaxElements {
		if *count == MaxElements+1 {
			b.warn(errManyElements.With(b.place(), MaxElements))
		}
		return false
	}
	b.open.children = append(b.open.children, e)
	return true
}

func (b *builder) newElement(t token) *element {
	e := &element{tag: t.name, attributes: t.text, start: t.start, contentStart: b.scanner.at, parent: b.open}
	if b.open != nil {
		e.language = b.open.language
	}
	for name, value := range attributes(t.text) {
		switch {
		case name == "xml:base":
			e.xmlBase = value
		case name == "xml:lang" && len(value) <= maxName:
			e.language = value
		case name == "xmlns", strings.HasPrefix(name, "xmlns:"):
			written := strings.TrimPrefix(name[len("xmlns"):], ":")
			e.bind(written, cmp.Or(usualPrefix(b.unescape(value)), strings.ToLower(written)))
		}
	}
	written, local := splitName(t.name)
	if b.root == nil && local != "rdf" {
		e.bind(written, "") // whatever namespace the root claims is the format's own
	}
	e.name = local
	if prefix := e.prefixFor(written); prefix != "" && prefix != string(b.Format) {
		e.name = prefix + ":" + local
	}
	return e
}

// closeInside ends the elements inside outer that lack their end tags. The fields that such an
// element seemed to hold are its siblings.
func (b *builder) closeInside(outer *element, at int) {
	for e := b.open; e != outer; e = b.open {
		end := at
		b.repaired("<" + e.tag + ">")
		if e != b.entry && e.name != "channel" && len(e.children) > 0 {
			end = e.children[0].start
			e.parent.children = append(e.parent.children, e.children...)
			e.children = nil
		}
		b.close(end)
	}
}

func (b *builder) close(at int) {
	e := b.open
	e.content = b.scanner.text[e.contentStart:at]
	b.open = e.parent
	b.depth--
	if e == b.entry {
		b.entry = nil
		b.readEntry(e)
	}
}

func (b *builder) repaired(what string) {
	b.warn(errUnclosed.With(b.place(), what))
}

func (b *builder) place() *problem.Problem {
	if b.entry == nil {
		return inFeed
	}
	return b.entryName()
}

func holdsText(name string) bool {
	switch name {
	case "title", "description", "summary", "content", "subtitle", "link", "guid", "id", "pubdate",
		"content:encoded", "xhtml:body", "itunes:summary", "media:description", "atom:content", "atom:summary":
		return true
	}
	return false
}

// isHTML reports whether a tag is HTML's, and not also a field of an entry.
func isHTML(tag string) bool {
	switch prefix, name := splitName(tag); name {
	case "link", "title", "summary", "content", "id":
		return false
	default:
		return prefix == "xhtml" || prefix == "" && atom.Lookup([]byte(name)) != 0
	}
}
