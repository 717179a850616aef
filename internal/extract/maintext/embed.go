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
	if kind == cell { // which has not begun yet
		e.column++
	}
	c.embeds = append(c.embeds, e)
}

// embedReader turns a page's embeds into blocks.
type embedReader struct{ *page }

// appendEmbeds adds those within the content. Each takes after the block that it stands by.
func (r embedReader) appendEmbeds(extras, blocks []Block) []Block {
	content := r.boxes[r.content].node
	for _, e := range r.embeds {
		if !e.selected && (r.Selected != nil || e.node < content || r.doc.End(content) <= e.node) || len(extras) >= maxEmbeds {
			continue
		}
		read := r.embedBlock
		if e.kind == folded {
			read = r.foldedBlock
		}
		block, ok := read(e)
		if !ok {
			continue
		}
		b := r.boxAround(e.node)
		block.Zone, block.Division, block.IsLink = block.Zone|r.boxes[b].zone, r.boxes[r.boxes[b].division].node, e.anchor != 0
		block.Place, block.Inside = mix(r.boxes[b].path, uint64(r.doc.Tag(e.node))), true
		next, _ := slices.BinarySearchFunc(blocks, r.boxes[b].node, func(b Block, n htmldoc.Node) int { return cmp.Compare(b.First, n) })
		if next < len(blocks) && b != r.content {
			block.Entry = blocks[next].Entry
		}
		extras = append(extras, block)
	}
	return extras
}

// foldedBlock returns the prose of a hidden inline element, such as the rest of a paragraph behind "Read more".
// Anything shorter is a label or a script's data.
func (r embedReader) foldedBlock(e embed) (Block, bool) {
	const minWords = 8
	n := e.node
	var words []byte
	for i := n + 1; i < r.doc.End(n); i++ {
		switch {
		case r.doc.IsUnseen(i) || r.Ignored != nil && r.Ignored[i]:
			i = r.doc.End(i) - 1
		case r.doc.IsText(i):
			words = appendCollapsed(words, r.doc.DecodedText(i, &r.decoded), len(words) == 0 || words[len(words)-1] == ' ')
		}
	}
	text := Collapse(string(r.withoutIgnored(words, Paragraph)))
	isProse := strings.Count(text, " ") >= minWords && !strings.ContainsAny(text, "{<")
	return Block{Text: text, Hash: xxh3.HashString(text), First: n, Last: n, Zone: Hidden}, isProse
}
