package extract

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// Part sums up a block, or what lies between two, as an export can show it.
type Part struct {
	// Words covers its text with what the rules leave out, and Markup all that Markdown can make of it.
	Words, Markup uint64
	Main          bool
}

// Outline returns the parts of a body that was read as d. A block's key stands for its text and its links, and that of
// a gap for the blocks around it. So the keys that two readings share are where comparing their blocks finds nothing.
func Outline(body []byte, contentType string, d *Document) map[uint64]Part {
	blocks := slices.Concat(d.Blocks, d.Extras)
	o := outline{parts: make(map[uint64]Part, 2*len(blocks))}
	if d.IsFile {
		for i := range blocks {
			b := &blocks[i]
			o.add(b, Part{Markup: xxh3.HashString(fmt.Sprint(b.Kind, b.Level, b.Ordered))})
		}
		return o.parts
	}
	doc := htmldoc.Parse(body, contentType)
	defer doc.Release()
	owners := make([]*maintext.Block, doc.Len())
	for i := range blocks {
		for n := blocks[i].First; n <= blocks[i].Last && n < doc.Len(); n++ {
			owners[n] = &blocks[i]
		}
	}
	o.walk(doc, owners)
	return o.parts
}

// HasPictures reports whether a page that was read as d has a picture or a rule amid its main text, ignored or not.
func HasPictures(body []byte, contentType string, d *Document) bool {
	main := maintext.MainOnly(d.Blocks)
	if d.IsFile || len(main) == 0 {
		return false
	}
	doc := htmldoc.Parse(body, contentType)
	defer doc.Release()
	var last htmldoc.Node
	for i := range main {
		last = max(last, main[i].Last)
	}
	for n := main[0].First; n < min(last, doc.Len()); n++ {
		if tag := doc.Tag(n); tag == atom.Img || tag == atom.Hr {
			return true
		}
	}
	return false
}

type outline struct {
	parts map[uint64]Part
	// gap is what has come since the block with the key last.
	gap  Part
	last uint64
}

// add records a block, or a further piece of one, and the gap before it.
func (o *outline) add(b *maintext.Block, part Part) {
	key := mix(b.Hash, xxh3.HashString(strings.Join(b.Links, " ")))
	part.Main = b.Main
	o.put(mix(o.last, key), o.gap)
	o.put(key, part)
	o.gap, o.last = Part{}, key
}

func (o *outline) put(key uint64, part Part) {
	if earlier, repeated := o.parts[key]; repeated {
		part = Part{mix(earlier.Words, part.Words), mix(earlier.Markup, part.Markup), earlier.Main || part.Main}
	}
	o.parts[key] = part
}

// walk takes in each word, picture, rule and cell, with the elements around it.
func (o *outline) walk(doc *htmldoc.Doc, owners []*maintext.Block) {
	var (
		open   *maintext.Block
		part   Part
		opened uint64
		buffer []byte
	)
	paths := make([]uint64, doc.Len())
	for n := htmldoc.Root + 1; n < doc.Len(); n++ {
		if doc.IsUnseen(n) {
			n = doc.End(n) - 1
			continue
		}
		var text []byte
		switch paths[n] = paths[doc.Parent(n)]; {
		case doc.IsText(n):
			if text = bytes.TrimSpace(doc.DecodedText(n, &buffer)); len(text) == 0 {
				continue
			}
		case doc.Tag(n) == atom.Div, doc.Tag(n) == atom.Span:
			continue
		default:
			paths[n] = mix(paths[n], markupOf(doc, n))
			if opened++; !slices.Contains([]atom.Atom{atom.Img, atom.Hr, atom.Br, atom.Td, atom.Th}, doc.Tag(n)) {
				continue
			}
		}
		if owners[n] != open {
			if open != nil {
				o.add(open, part)
			}
			open, part = owners[n], Part{}
		}
		into := &part
		if open == nil {
			into = &o.gap
		}
		if text == nil {
			into.Markup, opened = mix(into.Markup, paths[n]+opened), 0
		}
		for word := range bytes.FieldsSeq(text) {
			into.Words, into.Markup, opened = mix(into.Words, xxh3.Hash(word)), mix(into.Markup, paths[n]+opened), 0
		}
	}
	if open != nil {
		o.add(open, part)
	}
	o.put(mix(o.last, 0), o.gap)
}

// markupOf identifies an element by its name, and by the attributes that the converter to Markdown reads.
func markupOf(doc *htmldoc.Doc, n htmldoc.Node) uint64 {
	tag := doc.Tag(n)
	sum := uint64(tag)
	for name, value := range doc.RawAttrs(n) {
		switch string(name) {
		case "alt", "title", "start", "colspan", "rowspan", "align", "role":
		case "class": // it names the language
			if tag != atom.Pre && tag != atom.Code {
				continue
			}
		case "href", "src":
			if htmldoc.IsProtectedEmailLink(value) {
				continue
			}
			// Tokens go in the query. Where it says more, it is among a block's links.
			address, fragment, _ := bytes.Cut(value, []byte("#"))
			if end := bytes.IndexAny(address, "?;"); end >= 0 {
				address = address[:end]
			}
			sum, value = sum+xxh3.Hash(fragment), address
		default:
			continue
		}
		sum += mix(xxh3.Hash(name), xxh3.Hash(value))
	}
	return sum
}

func mix(sum, next uint64) uint64 {
	sum = (sum ^ sum>>29 + 1) * 0x9e3779b97f4a7c15
	return sum ^ next
}
