package extract

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// Markdown converts all that a page shows. Links and images get absolute addresses. It costs many times what HTML does.
func Markdown(in Input) (string, error) { return markdown(in, nil) }

// MarkdownOf converts the blocks of a page that make up a text, so that both forms carry the same content
// whatever has been learned of the site since the text was stored.
func MarkdownOf(in Input, text string) (string, error) { return markdown(in, &text) }

// blocksOf marks the blocks that give a text, and reports whether they give all of it.
func blocksOf(text string, blocks []maintext.Block, mainOnly bool) (kept []bool, whole bool) {
	kept = make([]bool, len(blocks))
	for i := range blocks {
		if rest, found := strings.CutPrefix(text, maintext.Render(blocks[i:i+1])); found && (rest == "" || rest[0] == '\n') && (blocks[i].Main || !mainOnly) {
			kept[i], text = true, strings.TrimPrefix(rest, "\n")
		}
	}
	return kept, text == ""
}

// blocksNear is blocksOf for a body in which noise has moved on since the text was stored. A main block that the text
// lacks is kept where it stands in for a line that the body lacks. It reports whether most of the text was found.
func blocksNear(text string, blocks []maintext.Block) (kept []bool, near bool) {
	lines, kept := strings.Split(text, "\n"), make([]bool, len(blocks))
	first, shown := map[string]int{}, map[string]bool{}
	for i, line := range slices.Backward(lines) {
		first[line] = i
	}
	for line := range strings.SplitSeq(maintext.RenderMain(blocks), "\n") {
		shown[line] = true
	}
	next, found := 0, 0
	for i := range blocks {
		if !blocks[i].Main {
			continue
		}
		own := strings.Split(maintext.Render(blocks[i:i+1]), "\n")
		switch at, known := first[own[0]]; {
		case known && next < len(lines) && lines[next] == own[0]:
			kept[i], next, found = true, next+len(own), found+len(own)
		case known && at >= next:
			kept[i], next, found = true, at+len(own), found+len(own)
		default:
			kept[i] = next < len(lines) && !shown[lines[next]]
		}
	}
	return kept, 2*found >= len(lines)
}

func markdown(in Input, text *string) (string, error) {
	doc := htmldoc.Parse(in.Body, in.ContentType)
	defer doc.Release()
	r := newReader(doc, in)
	defer r.release()
	blocks := r.read().Blocks

	var keep []bool
	if text != nil {
		var whole bool
		if keep, whole = blocksOf(*text, blocks, true); !whole {
			keep, whole = blocksOf(*text, blocks, false)
		}
		if !whole {
			keep, whole = blocksNear(*text, blocks)
		}
		if !whole { // it was stored under other rules, and the next run reads the page again
			return strings.ReplaceAll(*text, "\n", "\n\n"), nil
		}
	}
	kept := keptNodes(doc, blocks, keep)
	dom := doc.DOM()
	var rules maintext.Options
	in.Rules.apply(doc, &rules)
	for n := htmldoc.Root + 1; n < doc.Len(); n++ {
		if !kept[n] || doc.IsUnseen(n) || rules.Ignored != nil && rules.Ignored[n] {
			dom[n].Parent.RemoveChild(dom[n])
			n = doc.End(n) - 1
			continue
		}
		if address := doc.ProtectedEmail(n); address != nil {
			dom[n].Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: string(address)}, dom[n])
			dom[n].Parent.RemoveChild(dom[n])
			n = doc.End(n) - 1
		}
		r.prepare(dom[n], rules)
	}
	converted, err := newConverter().ConvertNode(dom[htmldoc.Root].Parent)
	if err != nil {
		return "", fmt.Errorf("convert the page to Markdown: %w", err)
	}
	return string(converted), nil
}

func newConverter() *converter.Converter {
	return converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithHeaderPromotion(true),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		),
	))
}

// keptNodes marks the nodes of the accepted blocks, the images and rules between two such blocks,
// and the elements around them.
func keptNodes(doc *htmldoc.Doc, blocks []maintext.Block, keep []bool) []bool {
	kept := make([]bool, doc.Len())
	markWithAncestors := func(n htmldoc.Node) {
		for ; n >= 0 && !kept[n]; n = doc.Parent(n) {
			kept[n] = true
		}
	}
	gap, afterKept := htmldoc.Root, keep == nil
	markGap := func(end htmldoc.Node) {
		for n := gap; n < end; n++ {
			if tag := doc.Tag(n); tag == atom.Img || tag == atom.Hr || tag == atom.Br {
				markWithAncestors(n)
			}
		}
	}
	for i, block := range blocks {
		accepted := keep == nil || keep[i]
		if accepted && afterKept {
			markGap(block.First)
		}
		for n := block.First; accepted && n <= block.Last; n++ {
			markWithAncestors(n)
		}
		if accepted {
			for _, n := range unwritten(doc, &block) {
				kept[n] = false
			}
		}
		gap, afterKept = block.Last+1, accepted
	}
	if keep == nil {
		markGap(doc.Len())
	}
	for n := range doc.Len() { // an empty cell holds its column's place
		if tag := doc.Tag(n); (tag == atom.Td || tag == atom.Th) && kept[doc.Parent(n)] {
			kept[n] = true
		}
	}
	return kept
}

// unwritten returns the text nodes within a block that its text leaves out, such as hidden labels. It returns
// none where the others do not add up to that text.
func unwritten(doc *htmldoc.Doc, block *maintext.Block) (nodes []htmldoc.Node) {
	if block.First == block.Last {
		return nil
	}
	rest := lettersOf(block.Text)
	for n := block.First; n <= block.Last; n++ {
		if doc.IsUnseen(n) {
			n = doc.End(n) - 1
		} else if doc.IsText(n) {
			var found bool
			if rest, found = strings.CutPrefix(rest, lettersOf(string(doc.AppendText(nil, n)))); !found {
				nodes = append(nodes, n)
			}
		}
	}
	if rest != "" {
		return nil
	}
	return nodes
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// prepare makes a node say to the converter what it says in a block.
func (r *reader) prepare(node *html.Node, rules maintext.Options) {
	switch node.DataAtom {
	case 0:
		if node.Type == html.TextNode {
			for _, pattern := range rules.IgnoreText {
				node.Data = pattern.ReplaceAllLiteralString(node.Data, "")
			}
		}
	case atom.A:
		if !r.makeAbsolute(node, "href") {
			node.DataAtom, node.Data = atom.Span, "span"
		}
	case atom.Img:
		if !r.makeAbsolute(node, "src") {
			node.Attr = nil
		}
	case atom.Noscript: // the converter would drop it
		node.DataAtom, node.Data = atom.Div, "div"
	case atom.Table:
		boundTable(node)
	}
}

// makeAbsolute resolves the address in an attribute, and reports whether a reader could follow it.
func (r *reader) makeAbsolute(node *html.Node, key string) bool {
	i := slices.IndexFunc(node.Attr, func(attr html.Attribute) bool { return attr.Key == key })
	if i < 0 || htmldoc.IsProtectedEmailLink([]byte(node.Attr[i].Val)) {
		return false
	}
	reference := node.Attr[i].Val
	address := r.resolve(reference)
	if address.IsZero() {
		scheme, _, hasScheme := strings.Cut(reference, ":")
		return !hasScheme || scheme == "mailto" || scheme == "tel"
	}
	if node.Attr[i].Val = address.String(); address.Fragment() != "" {
		node.Attr[i].Val += "#" + address.Fragment()
	}
	return true
}
