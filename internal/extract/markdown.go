package extract

import (
	"fmt"
	"slices"
	"strings"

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

// Markdown converts the blocks of a page that keep accepts, or with a nil keep all of them. Links
// and images get absolute addresses. It costs many times what HTML does.
func Markdown(in Input, keep func(maintext.Block) bool) (string, error) {
	doc := htmldoc.Parse(in.Body, in.ContentType)
	defer doc.Release()
	r := newReader(doc, in)
	defer r.release()

	blocks := r.read().Blocks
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
	markdown, err := newConverter().ConvertNode(dom[htmldoc.Root].Parent)
	if err != nil {
		return "", fmt.Errorf("convert the page to Markdown: %w", err)
	}
	return string(markdown), nil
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
func keptNodes(doc *htmldoc.Doc, blocks []maintext.Block, keep func(maintext.Block) bool) []bool {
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
	for _, block := range blocks {
		accepted := keep == nil || keep(block)
		if accepted && afterKept {
			markGap(block.First)
		}
		for n := block.First; accepted && n <= block.Last; n++ {
			markWithAncestors(n)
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
