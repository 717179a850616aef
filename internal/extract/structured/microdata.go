package structured

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// microdata follows HTML §5.2.5, "Associating names with items".
type microdata struct {
	*parser
	scopes map[htmldoc.Node]*Entity
	nested map[*Entity]bool
	byID   map[string]htmldoc.Node // filled at the first itemref
}

func (p *parser) readMicrodata() []*Entity {
	if len(p.marks.scopes) == 0 {
		return nil
	}
	m := microdata{parser: p, scopes: map[htmldoc.Node]*Entity{}, nested: map[*Entity]bool{}}
	var all []*Entity
	for _, n := range p.marks.scopes {
		// An itemtype without itemscope is taken for a slip, unless it only describes a value.
		if !p.hasAttr(n, "itemscope") && p.Doc.End(n) <= n+2 {
			continue
		}
		e := p.newEntity(source.Microdata, n)
		if e == nil {
			break
		}
		for name := range strings.FieldsSeq(p.Doc.Attr(n, "itemtype")) {
			e.addType(name)
		}
		e.ID = p.identifier(p.Doc.Attr(n, "itemid"))
		m.scopes[n], all = e, append(all, e)
	}
	for _, e := range all {
		m.readProperties(e, e.node+1, p.Doc.End(e.node))
		for id := range strings.FieldsSeq(p.Doc.Attr(e.node, "itemref")) {
			if n, found := m.element(id); found && (n < e.node || n >= p.Doc.End(e.node)) {
				m.readProperties(e, n, p.Doc.End(n))
			}
		}
	}
	var roots []*Entity
	for _, e := range all {
		if !m.nested[e] {
			roots = append(roots, e)
		}
	}
	return roots
}

func (m *microdata) readProperties(e *Entity, from, to htmldoc.Node) {
	for n := from; n < to && m.spend(1); n++ {
		inner := m.scopes[n]
		switch names := m.Doc.Attr(n, "itemprop"); {
		case names == "" || inner == e:
		case inner != nil:
			m.nested[inner] = true
			m.addValue(e, names, n, Property{Entity: inner})
		case !m.hasAttr(n, "itemscope"):
			m.addValue(e, names, n, m.elementValue(n))
		}
		if inner != nil || m.hasAttr(n, "itemscope") || m.Doc.Tag(n) == atom.Template {
			n = m.Doc.End(n) - 1
		}
	}
}

func (m *microdata) element(id string) (htmldoc.Node, bool) {
	if m.byID == nil {
		m.byID = map[string]htmldoc.Node{}
		for n := m.Doc.Len() - 1; n >= 0; n-- { // the first of several wins
			if id := m.Doc.Attr(n, "id"); id != "" {
				m.byID[id] = n
			}
		}
	}
	n, found := m.byID[id]
	return n, found
}
