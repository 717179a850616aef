package structured

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// marks are the elements at which each syntax starts.
type marks struct {
	scripts, scopes, typed, classed, metas, articles []htmldoc.Node
	// headings are the h1 elements.
	headings []htmldoc.Node
	// buttons are the first ones, of which one may be to buy.
	buttons []htmldoc.Node
	styles  []htmldoc.Node
	// linksStyles is true for a page with style sheets that are not read.
	linksStyles bool
	// soldOut is the first text after the first h1 that says only this, or 0.
	soldOut htmldoc.Node
}

func (m *marks) isEmpty() bool {
	return len(m.scripts)+len(m.scopes)+len(m.typed)+len(m.classed)+len(m.metas)+len(m.articles)+len(m.buttons) == 0 && m.soldOut == 0
}

// findMarks is all the work that a page without markup costs.
func findMarks(doc *htmldoc.Doc) marks {
	var m marks
	for n := htmldoc.Root; n < doc.Len(); n++ {
		switch doc.Tag(n) {
		case atom.Template:
			n = doc.End(n) - 1
			continue
		case atom.Script:
			if kind, _ := doc.RawAttr(n, "type"); len(kind) >= len("application/ld+json") && isJSONLD(htmldoc.AttrValue(kind)) {
				m.scripts = append(m.scripts, n)
			}
		case atom.Style:
			if doc.Tag(doc.Parent(n)) != atom.Noscript {
				m.styles = append(m.styles, n)
			}
		case atom.Link:
			rel, _ := doc.RawAttr(n, "rel")
			m.linksStyles = m.linksStyles || string(rel) == "stylesheet"
		case atom.Meta:
			if openGraphName(doc, n) != nil {
				m.metas = append(m.metas, n)
			}
		case atom.Article:
			m.articles = append(m.articles, n)
		case atom.H1:
			m.headings = append(m.headings, n)
		case atom.Button, atom.Input, atom.A, atom.Div:
			if len(m.buttons) < maxButtons && mayBuy(doc, n) {
				m.buttons = append(m.buttons, n)
			}
		}
		for name, value := range doc.RawAttrs(n) {
			switch string(name) {
			case "itemscope", "itemtype":
				m.scopes = appendOnce(m.scopes, n)
			case "typeof":
				m.typed = appendOnce(m.typed, n)
			case "class":
				if mayNameMicroformat(value) {
					m.classed = appendOnce(m.classed, n)
				}
			}
		}
	}
	if len(m.headings) > 0 {
		m.soldOut = findSoldOut(doc, doc.End(m.headings[0]))
	}
	return m
}

func appendOnce(nodes []htmldoc.Node, n htmldoc.Node) []htmldoc.Node {
	if len(nodes) > 0 && nodes[len(nodes)-1] == n {
		return nodes
	}
	return append(nodes, n)
}

func isJSONLD(contentType string) bool {
	contentType, _, _ = strings.Cut(contentType, ";")
	return strings.EqualFold(strings.TrimSpace(contentType), "application/ld+json")
}

// mayNameMicroformat looks for the class of an entry, a product or an event.
func mayNameMicroformat(class []byte) bool {
	for rest := class; len(rest) >= len("hentry"); {
		if c := rest[0]; c == 'h' || c == 'v' {
			for _, root := range [...]string{"hentry", "h-entry", "hproduct", "h-product", "vevent", "h-event"} {
				if len(rest) >= len(root) && string(rest[:len(root)]) == root {
					return true
				}
			}
		}
		space := bytes.IndexByte(rest, ' ')
		if space < 0 {
			break
		}
		rest = rest[space+1:]
	}
	return false
}
