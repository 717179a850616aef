package maintext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// maxEmbeds bounds the pictures and frames that are kept of one page.
const maxEmbeds = 500

// embed is a picture, a frame or a hidden part of a line that the cutter has passed.
type embed struct {
	node, anchor htmldoc.Node
	kind         embedKind
	selected     bool
	// row is the piece of the table row that it stands in, and column its cell there, from 1. That is 0 outside a table.
	row, column int
}

func (c *cutter) addEmbed(n htmldoc.Node, kind embedKind) {
	e := embed{node: n, anchor: c.anchor, kind: kind, selected: c.selected || c.Selected != nil && c.Selected[n]}
	if c.kind == TableRow {
		e.row, e.column = len(c.page.pieces), c.cells
	}
	c.embeds = append(c.embeds, e)
}

// appendEmbeds adds those within the content. Each takes after the block that it stands by.
func (p *page) appendEmbeds(extras, blocks []Block) []Block {
	content := p.boxes[p.content].node
	for _, e := range p.embeds {
		if !e.selected && (p.Selected != nil || e.node < content || p.doc.End(content) <= e.node) || len(extras) >= maxEmbeds {
			continue
		}
		read := p.embedBlock
		if e.kind == folded {
			read = p.foldedBlock
		}
		block, ok := read(e)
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

// foldedBlock returns the prose of a hidden inline element, such as the rest of a paragraph behind "Read more".
// Anything shorter is a label or a script's data.
func (p *page) foldedBlock(e embed) (Block, bool) {
	const minWords = 8
	n := e.node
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
