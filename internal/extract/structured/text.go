package structured

import (
	"bytes"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/weburl"
)

// text returns a property's value on one line; it is "" for an entity.
func (r *reader) text(p Property) string {
	if p.shownIn != 0 {
		return r.shownText(p.shownIn)
	}
	if !r.spend(min(len(p.Text), MaxValueBytes) / bytesPerStep) {
		return ""
	}
	return oneLine(r.bounded(p.Text))
}

// first returns the first value of the first of the names that has one.
func (r *reader) first(e *Entity, names ...string) string {
	for _, name := range names {
		for _, p := range e.all(name) {
			if !r.spend(1) {
				return ""
			}
			if text := r.text(p); text != "" {
				return text
			}
		}
	}
	return ""
}

func (r *reader) bounded(text string) string {
	if len(text) > MaxValueBytes {
		r.warn(errLongValue)
		return strings.ToValidUTF8(text[:MaxValueBytes], "")
	}
	return text
}

// shownText returns the text in an element, on one line.
func (r *reader) shownText(n htmldoc.Node) string { return r.textWithout(n, r.Doc.IsUnseen) }

func (r *reader) textWithout(n htmldoc.Node, isLeftOut func(htmldoc.Node) bool) string {
	if r.steps < 0 {
		return ""
	}
	text, visited := appendShown(nil, r.Doc, n, isLeftOut)
	if !r.spend(visited + len(text)/bytesPerStep) {
		return ""
	}
	return r.bounded(oneLine(string(text)))
}

// appendShown puts a space where a reader sees one: at the edges of blocks, and before raised digits.
func appendShown(text []byte, doc *htmldoc.Doc, n htmldoc.Node, isLeftOut func(htmldoc.Node) bool) (_ []byte, visited int) {
	const maxRawBytes = 8 * MaxValueBytes // leaves room for white space
	var blockEnds []htmldoc.Node
	for i := n; i < doc.End(n) && len(text) < maxRawBytes; i++ {
		visited++
		for len(blockEnds) > 0 && blockEnds[len(blockEnds)-1] <= i {
			text, blockEnds = append(text, ' '), blockEnds[:len(blockEnds)-1]
		}
		switch tag := doc.Tag(i); {
		case doc.IsText(i):
			text = doc.AppendText(text, i)
		case i > n && isLeftOut(i):
			i = doc.End(i) - 1
		case doc.IsBlock(i) || tag == atom.Br:
			text, blockEnds = append(text, ' '), append(blockEnds, doc.End(i))
		case tag == atom.A || tag == atom.Span:
			if address := doc.ProtectedEmail(i); address != nil {
				text, i = append(text, address...), doc.End(i)-1
				break
			}
			fallthrough
		default:
			if len(text) > 0 && isDigit(text[len(text)-1]) && startsOwnNumber(doc, i) {
				text = append(text, ' ')
			}
		}
	}
	return text, visited
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// startsOwnNumber recognises two digits, which are cents, and any that are raised, such as a footnote's.
func startsOwnNumber(doc *htmldoc.Doc, n htmldoc.Node) bool {
	text := bytes.TrimSpace(doc.RawText(n))
	if doc.Tag(n) == atom.Sup && (len(text) == 0 || isDigit(text[0])) {
		return true
	}
	return len(text) >= 2 && isDigit(text[0]) && isDigit(text[1]) && (len(text) == 2 || !isDigit(text[2]))
}

// plainText undoes the HTML that publishers leave in values which should be text.
func plainText(value string) string {
	if strings.Contains(value, "&") {
		value = htmldoc.AttrValue([]byte(value))
	}
	if strings.Contains(value, "</") || strings.Contains(value, "<br") || strings.Contains(value, "<p>") {
		doc := htmldoc.Parse([]byte(value), "text/html; charset=utf-8")
		defer doc.Release()
		text, _ := appendShown(nil, doc, htmldoc.Root, doc.IsUnseen)
		return string(text)
	}
	return value
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

// lettersOf keeps the letters and digits of a title, in lower case.
func lettersOf(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// resolve returns the web address that a reference leads to, or the zero URL.
func (r *reader) resolve(reference string) weburl.URL {
	base := r.Base
	if base.IsZero() {
		base = r.Canonical
	}
	parse := base.Resolve
	if base.IsZero() {
		parse = weburl.Parse
	}
	if reference == "" || !r.spend((len(base.String())+len(reference))/bytesPerStep) {
		return weburl.URL{}
	}
	address, err := parse(reference)
	if err != nil {
		return weburl.URL{}
	}
	return address
}

// absolute resolves a reference, and leaves alone one that is not a web address.
func (r *reader) absolute(reference string) string {
	reference = strings.TrimSpace(reference)
	if address := r.resolve(reference); !address.IsZero() {
		return withFragment(address.String(), address)
	}
	return reference
}

func withFragment(text string, address weburl.URL) string {
	if address.Fragment() != "" {
		return text + "#" + address.Fragment()
	}
	return text
}

// isThisPage ignores the fragment, the scheme and a final slash, about which markup is careless.
func (r *reader) isThisPage(address weburl.URL) bool {
	if address.IsZero() || address.IsRoute() {
		return false
	}
	key := looseKey(address)
	return !r.URL.IsZero() && key == looseKey(r.URL) || !r.Canonical.IsZero() && key == looseKey(r.Canonical)
}

func looseKey(address weburl.URL) string {
	_, key, _ := strings.Cut(address.Key(), "://")
	return strings.TrimSuffix(strings.TrimPrefix(key, "www."), "/")
}

func (r *reader) hasAttr(n htmldoc.Node, name string) bool {
	_, found := r.Doc.RawAttr(n, name)
	return found
}

// elementValue returns the value that an element gives its property in Microdata (HTML §5.2.4) and
// RDFa. Like search engines, it accepts a content attribute on any element.
func (r *reader) elementValue(n htmldoc.Node) Property {
	if content := r.Doc.Attr(n, "content"); content != "" || r.Doc.Tag(n) == atom.Meta {
		return Property{Text: content}
	}
	if address := r.addressIn(n); address != "" {
		return Property{Text: r.absolute(address)}
	}
	switch r.Doc.Tag(n) {
	case atom.Data, atom.Meter, atom.Input:
		return Property{Text: r.Doc.Attr(n, "value")}
	}
	if datetime := r.Doc.Attr(n, "datetime"); datetime != "" {
		return Property{Text: datetime}
	}
	return Property{shownIn: n}
}

// addressIn returns the reference that an element links to or embeds, or "".
func (r *reader) addressIn(n htmldoc.Node) string {
	switch r.Doc.Tag(n) {
	case atom.A, atom.Area, atom.Link:
		return r.Doc.Attr(n, "href")
	case atom.Img: // the src of an image that loads late is a stand-in
		for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "src"} {
			if address := r.Doc.Attr(n, name); address != "" && !strings.HasPrefix(address, "data:") {
				return address
			}
		}
	case atom.Audio, atom.Embed, atom.Iframe, atom.Source, atom.Track, atom.Video:
		return r.Doc.Attr(n, "src")
	case atom.Object:
		return r.Doc.Attr(n, "data")
	}
	return ""
}

// addValue gives each of the names the element's value. A name is never an address, so for a link it is the link's text.
func (r *reader) addValue(e *Entity, names string, n htmldoc.Node, value Property) {
	for name := range strings.FieldsSeq(names) {
		if !r.spend(valueSteps + len(value.Text)/bytesPerStep) {
			return
		}
		if value.Entity == nil && r.Doc.Tag(n) == atom.A && isWording(propertyName(name)) && !r.hasAttr(n, "content") {
			e.add(name, Property{shownIn: n})
			if propertyName(name) == "name" || propertyName(name) == "headline" {
				e.link = value.Text
			}
			continue
		}
		e.add(name, value)
	}
}

func isWording(name string) bool {
	switch name {
	case "name", "headline", "title", "author", "brand", "keywords", "category", "articlesection", "recipecategory", "genre", "price":
		return true
	}
	return false
}
