package feed

import (
	"iter"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// element is a part of an XML feed. Its strings are slices of the document, as written.
type element struct {
	// name is in lower case, with the usual prefix of its namespace, whichever the document chose.
	// The elements of the feed's own format have none.
	name       string
	tag        string
	attributes string
	content    string
	// start is where its start tag begins, and contentStart where that ends.
	start, contentStart int
	parent              *element
	children            []*element
	// prefixes maps the prefixes that it declares to the usual ones.
	prefixes map[string]string
	// language is the xml:lang in force in it; xmlBase is only its own attribute.
	language, xmlBase string
	// base caches the address that its links are relative to.
	base *weburl.URL
}

// usualPrefix names the namespaces that are read, however their addresses are misspelt. It returns
// "" for any other.
func usualPrefix(namespace string) string {
	namespace = strings.ToLower(namespace)
	for _, known := range [...]struct{ part, prefix string }{
		{"w3.org/2005/atom", "atom"}, {"purl.org/atom/ns", "atom"}, {"purl.org/atompub/tombstones", "at"},
		{"purl.org/rss/1.0/modules/content", "content"}, {"purl.org/rss/1.0/modules/syndication", "sy"},
		{"purl.org/rss/1.0/modules/slash", "slash"}, {"purl.org/rss/1.0/modules/", "module"},
		{"purl.org/rss/1.0", "rss"}, {"my.netscape.com/rdf", "rss"}, {"userland.com/rss", "rss"},
		{"purl.org/dc/elements", "dc"}, {"purl.org/dc/terms", "dcterms"}, {"22-rdf-syntax-ns", "rdf"},
		{"search.yahoo.com/mrss", "media"}, {"itunes.com/dtds/podcast", "itunes"}, {"youtube.com/xml/schemas", "yt"},
		{"georss.org/georss", "georss"}, {"opengis.net/gml", "gml"}, {"w3.org/2003/01/geo", "geo"},
		{"w3.org/1999/xhtml", "xhtml"},
	} {
		if strings.Contains(namespace, known.part) {
			return known.prefix
		}
	}
	return ""
}

func (e *element) bind(written, usual string) {
	if e.prefixes == nil {
		e.prefixes = map[string]string{}
	}
	e.prefixes[written] = usual
}

// prefixFor returns the usual prefix for one that is written in e. One that was never declared is
// taken at its word.
func (e *element) prefixFor(written string) string {
	for ; e != nil; e = e.parent {
		if usual, declared := e.prefixes[written]; declared {
			return usual
		}
	}
	return strings.ToLower(written)
}

// all yields the children that have one of the names, the first name's first. A nil element has none.
func (e *element) all(names ...string) iter.Seq[*element] {
	return func(yield func(*element) bool) {
		if e == nil {
			return
		}
		for _, name := range names {
			for _, child := range e.children {
				if child.name == name && !yield(child) {
					return
				}
			}
		}
	}
}

// first returns the first of all that has content, or nil.
func (e *element) first(names ...string) *element {
	for child := range e.all(names...) {
		if content := strings.TrimSpace(child.content); content != "" && content != cdataStart+cdataEnd {
			return child
		}
	}
	return nil
}

// attr returns the decoded value of e's attribute, whatever its prefix and case.
func (r *reading) attr(e *element, name string) string {
	if e != nil {
		for written, value := range attributes(e.attributes) {
			if _, local := splitName(written); local == name {
				return strings.TrimSpace(r.unescape(value))
			}
		}
	}
	return ""
}

// value returns e's character data, decoded and trimmed. Tags in it stay as written.
func (r *reading) value(e *element) string {
	if e == nil {
		return ""
	}
	var out strings.Builder
	s := scanner{text: e.content}
	for t := s.next(""); t.kind != endOfText; t = s.next("") {
		switch t.kind {
		case characters:
			out.WriteString(r.unescape(t.text))
		case cdata:
			out.WriteString(t.text)
		case startTag, endTag:
			out.WriteString(e.content[t.start:s.at])
		}
	}
	return strings.TrimSpace(out.String())
}

// baseOf applies xml:base, from the root down to e, to the feed's address.
func (r *reading) baseOf(e *element) weburl.URL {
	if e == nil {
		return r.address
	}
	if e.base == nil {
		e.base = new(r.baseOf(e.parent))
		if e.xmlBase != "" {
			if base, err := e.base.Resolve(r.unescape(e.xmlBase)); err == nil {
				e.base = &base
			}
		}
	}
	return *e.base
}

// link resolves a reference that is written in e. Each use of a base counts towards MaxText, since
// a long one makes addresses far longer than they were written.
func (r *reading) link(e *element, ref string) string {
	if ref == "" || r.size > MaxText {
		return ""
	}
	r.size += len(r.baseOf(e.parent).String())
	return resolve(r.baseOf(e), ref)
}
