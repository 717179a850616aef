package maintext

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// BarePicture is the text of a picture that has no description.
const BarePicture = "[picture]"

const (
	// maxEmbeds bounds the pictures and frames that are kept of one page.
	maxEmbeds = 500
	// maxIconWidth is the width in pixels up to which a picture without a description is an icon or a counter's dot.
	maxIconWidth = 48
	maxEmbedText = 300
)

// embed is a picture, a frame or a hidden part of a line that the cutter has passed.
type embed struct {
	node, anchor htmldoc.Node
	selected     bool
}

func (c *cutter) addEmbed(n htmldoc.Node) {
	c.embeds = append(c.embeds, embed{node: n, anchor: c.anchor, selected: c.selected || c.Selected != nil && c.Selected[n]})
}

// appendEmbeds adds those within the content. Each takes after the block that it stands by.
func (p *page) appendEmbeds(extras, blocks []Block) []Block {
	content := p.boxes[p.content].node
	for _, e := range p.embeds {
		if !e.selected && (p.Selected != nil || e.node < content || p.doc.End(content) <= e.node) || len(extras) >= maxEmbeds {
			continue
		}
		read := p.embedBlock
		if embedName(p.doc.Tag(e.node)) == "" {
			read = p.foldedBlock
		}
		block, ok := read(e.node)
		if !ok {
			continue
		}
		b := p.boxAround(e.node)
		block.Zone, block.Division, block.IsLink = block.Zone|p.boxes[b].zone, p.boxes[p.boxes[b].division].node, e.anchor != 0
		block.Place, block.Inside = mix(p.boxes[b].path, uint64(p.doc.Tag(e.node))), true
		next, _ := slices.BinarySearchFunc(blocks, p.boxes[b].node, func(b Block, n htmldoc.Node) int { return cmp.Compare(b.First, n) })
		if next < len(blocks) && b != p.content {
			block.Entry = blocks[next].Entry
		}
		extras = append(extras, block)
	}
	return extras
}

// boxAround returns the innermost box that holds a node.
func (p *page) boxAround(n htmldoc.Node) int32 {
	after, _ := slices.BinarySearchFunc(p.boxes, n, func(b box, n htmldoc.Node) int { return cmp.Compare(b.node, n) })
	b := int32(max(after-1, 0))
	for b != root && p.doc.End(p.boxes[b].node) <= n {
		b = p.boxes[b].parent
	}
	return b
}

// embedName returns what a diff calls an element that shows something besides text, or "".
func embedName(tag atom.Atom) string {
	switch tag {
	case atom.Img:
		return "picture"
	case atom.Iframe, atom.Object, atom.Embed:
		return "frame"
	case atom.Video, atom.Audio:
		return "media"
	case atom.Input:
		return "button"
	}
	return ""
}

// foldedBlock returns the prose of a hidden inline element, such as the rest of a paragraph behind "Read more".
// Anything shorter is a label or a script's data.
func (p *page) foldedBlock(n htmldoc.Node) (Block, bool) {
	const minWords = 8
	var words []byte
	for i := n + 1; i < p.doc.End(n); i++ {
		switch {
		case p.doc.IsUnseen(i) || p.Ignored != nil && p.Ignored[i]:
			i = p.doc.End(i) - 1
		case p.doc.IsText(i):
			words = appendCollapsed(words, p.doc.DecodedText(i, &p.decoded), len(words) == 0 || words[len(words)-1] == ' ')
		}
	}
	text := Collapse(string(p.withoutIgnored(words, Paragraph)))
	isProse := strings.Count(text, " ") >= minWords && !strings.ContainsAny(text, "{<")
	return Block{Text: text, Hash: xxh3.HashString(text), First: n, Last: n, Zone: Hidden}, isProse
}

func (p *page) embedBlock(n htmldoc.Node) (Block, bool) {
	var address, label []byte
	tag, isIcon := p.doc.Tag(n), false
	if kind, _ := p.doc.RawAttr(n, "type"); tag == atom.Input {
		if label, _ = p.doc.RawAttr(n, "value"); len(label) == 0 || string(kind) != "submit" && string(kind) != "button" {
			return Block{}, false
		}
	}
	for child := range p.doc.Children(n) {
		if address == nil && p.doc.Tag(child) == atom.Source {
			address, _ = p.doc.RawAttr(child, "src")
		}
	}
	for name, value := range p.doc.RawAttrs(n) {
		switch string(name) {
		case "data-src", "data-lazy-src": // src is then a placeholder
			address = value
		case "src", "data":
			if address == nil {
				address = value
			}
		case "alt", "title":
			if len(label) == 0 || string(name) == "alt" {
				label = value
			}
		case "width":
			width, err := strconv.Atoi(string(value))
			isIcon = err == nil && width <= maxIconWidth
		case "hidden", "style":
			if hides(name, value) {
				return Block{}, false
			}
		}
	}
	if len(address) == 0 && tag != atom.Input || isIcon && len(label) == 0 || bytes.HasPrefix(address, []byte("data:")) {
		return Block{}, false
	}
	text := "[" + embedName(tag)
	if words := strings.Fields(htmldoc.AttrValue(label[:min(len(label), maxEmbedText)])); len(words) > 0 {
		text += ": " + strings.ToValidUTF8(strings.Join(words, " "), "")
	}
	text += "]"
	block := Block{Text: text, Hash: xxh3.HashString(text), First: n, Last: n, Kind: Embed}
	if len(address) > 0 {
		block.Links = []string{htmldoc.AttrValue(address)}
	}
	return block, true
}
