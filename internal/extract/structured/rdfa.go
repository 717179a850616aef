package structured

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// rdfa reads RDFa Lite 1.1, and the about, content and rel attributes of full RDFa that pages mix in.
type rdfa struct {
	*parser
	roots    []*Entity
	prefixes map[string]string
}

// rdfaContext is what an element inherits.
type rdfaContext struct {
	vocabulary string
	subject    *Entity
	// relation is a rel that the typed elements inside complete.
	relation string
}

func (p *parser) readRDFa() []*Entity {
	if len(p.marks.typed) == 0 {
		return nil
	}
	walk := rdfa{parser: p, prefixes: map[string]string{}}
	walk.read(htmldoc.Root, rdfaContext{})
	return walk.roots
}

func (p *rdfa) read(n htmldoc.Node, in rdfaContext) {
	if p.Doc.IsText(n) || p.Doc.Tag(n) == atom.Template || !p.spend(1) {
		return
	}
	if p.hasAttr(n, "vocab") {
		in.vocabulary = strings.TrimSpace(p.Doc.Attr(n, "vocab"))
	}
	for words := strings.Fields(p.Doc.Attr(n, "prefix")); len(words) >= 2; words = words[2:] {
		p.prefixes[strings.TrimSuffix(words[0], ":")] = words[1]
	}
	names, resource := p.Doc.Attr(n, "property"), cmp.Or(p.Doc.Attr(n, "resource"), p.Doc.Attr(n, "about"))
	if openGraphName(p.Doc, n) != nil {
		names = ""
	}
	switch typed := p.hasAttr(n, "typeof"); {
	case typed || resource != "" && names == "" && !p.hasAttr(n, "rel"):
		e := p.newEntity(source.RDFa, n)
		if e == nil {
			return
		}
		for name := range strings.FieldsSeq(p.Doc.Attr(n, "typeof")) {
			e.addType(p.expand(name, in.vocabulary))
		}
		e.ID, e.link = p.identifier(resource), p.absolute(p.addressIn(n))
		if names = cmp.Or(names, p.Doc.Attr(n, "rel"), in.relation); names != "" && in.subject != nil {
			p.addValue(in.subject, names, n, Property{Entity: e})
		} else {
			p.roots = append(p.roots, e)
		}
		in.subject, in.relation = e, ""
	case in.subject == nil:
	case names != "" && resource != "" && !p.hasAttr(n, "content"):
		p.addValue(in.subject, names, n, Property{Text: p.identifier(resource)})
	case names != "":
		p.addValue(in.subject, names, n, p.elementValue(n))
	case p.hasAttr(n, "rel") && p.addressIn(n) == "":
		in.relation = p.Doc.Attr(n, "rel")
	}
	for child := range p.Doc.Children(n) {
		p.read(child, in)
	}
}

// expand returns the address of a type. One without a vocabulary is taken to be schema.org's.
func (p *rdfa) expand(name, vocabulary string) string {
	const maxVocabulary = 200
	prefix, term, prefixed := strings.Cut(name, ":")
	if prefixed {
		if vocabulary = p.prefixes[prefix]; vocabulary == "" {
			return name
		}
		name = term
	}
	if vocabulary == "" {
		return name
	}
	return strings.TrimSuffix(vocabulary[:min(len(vocabulary), maxVocabulary)], "/") + "/" + name
}
