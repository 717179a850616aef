package htmldoc

import "golang.org/x/net/html"

// DOM builds the linked tree that selector engines and converters work on. The result is indexed
// by Node, and the parent of its Root is a document node.
func (d *Doc) DOM() []*html.Node {
	all := make([]*html.Node, d.Len())
	for n := range d.Len() {
		parent := &html.Node{Type: html.DocumentNode}
		if n != Root {
			parent = all[d.Parent(n)]
		}
		all[n] = d.domNode(n)
		parent.AppendChild(all[n])
	}
	return all
}

func (d *Doc) domNode(n Node) *html.Node {
	if d.IsText(n) {
		return &html.Node{Type: html.TextNode, Data: string(d.AppendText(nil, n))}
	}
	element := &html.Node{Type: html.ElementNode, DataAtom: d.Tag(n), Data: d.Name(n)}
	for name, value := range d.RawAttrs(n) {
		element.Attr = append(element.Attr, html.Attribute{Key: string(name), Val: AttrValue(value)})
	}
	return element
}
