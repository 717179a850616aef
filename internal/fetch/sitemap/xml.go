package sitemap

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"strings"
	"time"
)

// readXML reads any of the XML formats. Namespaces are not checked, since sites get them wrong;
// an extension's elements are told apart by their prefix and depth.
func (r *reader) readXML() error {
	decoder := xml.NewDecoder(&r.input)
	decoder.Strict = false // forgives bare ampersands
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }

	root, err := readRoot(decoder)
	if err != nil {
		return notSitemap(err)
	}
	entryName := entryNameUnder(root.Local)
	if entryName == "" {
		return ErrNotSitemap
	}
	r.file.Index = entryName == "sitemap"

	var entry *element
	for rootClosed := false; ; {
		// RawToken keeps no stack of open elements and does not mind mismatched ones.
		token, err := decoder.RawToken()
		if err != nil {
			return r.finish(entry, rootClosed, err)
		}
		start, isStart := token.(xml.StartElement)
		end, isEnd := token.(xml.EndElement)
		opensEntry := isStart && strings.EqualFold(start.Name.Local, entryName) && (start.Name.Space == "" || start.Name.Space == root.Space)
		closesRoot := isEnd && end.Name == root
		rootClosed = rootClosed && !opensEntry || closesRoot

		if entry != nil && (opensEntry || closesRoot || isEnd && end.Name == entry.name) {
			if err := r.add(entry.address(), entry.date()); err != nil {
				return err
			}
			entry = nil
		}
		if opensEntry {
			entry = &element{name: start.Name}
		} else if entry != nil {
			entry.read(token)
		}
	}
}

// finish deals with the end of the input, which is a fault only before the root has closed.
func (r *reader) finish(open *element, rootClosed bool, cause error) error {
	if open != nil && open.link != "" {
		if err := r.add(open.link, open.date()); err != nil {
			return err
		}
	}
	if rootClosed {
		return nil
	}
	return cause
}

func readRoot(decoder *xml.Decoder) (xml.Name, error) {
	for {
		token, err := decoder.RawToken()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start.Name, err
		}
	}
}

func entryNameUnder(root string) string {
	switch strings.ToLower(root) {
	case "urlset":
		return "url"
	case "sitemapindex":
		return "sitemap"
	case "rss", "rdf":
		return "item"
	case "feed":
		return "entry"
	}
	return ""
}

// element gathers what one url, sitemap, item or entry element says.
type element struct {
	name  xml.Name
	depth int    // 0 in the element itself, 1 in a child
	text  []byte // since the last tag

	link, guid          string
	modified, published string
}

func (e *element) read(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		e.depth++
		e.text = e.text[:0]
		if e.depth == 1 && token.Name == (xml.Name{Space: e.name.Space, Local: "link"}) && e.name.Local == "entry" {
			e.link = cmp.Or(e.link, alternateOf(token))
		}
	case xml.CharData:
		e.text = append(e.text, token...)
	case xml.EndElement:
		if e.depth == 1 && (token.Name.Space == e.name.Space || token.Name.Space == "dc") {
			e.set(strings.ToLower(token.Name.Local))
		}
		e.depth--
		e.text = e.text[:0]
	}
}

// set records the text of the child that has just closed.
func (e *element) set(child string) {
	var field *string
	switch child {
	case "loc", "link":
		field = &e.link
	case "guid":
		field = &e.guid
	case "lastmod", "updated", "modified":
		field = &e.modified
	case "pubdate", "published", "issued", "date":
		field = &e.published
	}
	if field != nil && *field == "" {
		*field = string(bytes.TrimSpace(e.text))
	}
}

// address falls back on an RSS guid, and on an address written without its loc element.
func (e *element) address() string {
	if e.link != "" {
		return e.link
	}
	return cmp.Or(absoluteOrNothing(e.guid), absoluteOrNothing(string(bytes.TrimSpace(e.text))))
}

func (e *element) date() time.Time { return parseDate(cmp.Or(e.modified, e.published)) }

// alternateOf returns the target of an Atom link if that is the entry's page (RFC 4287 §4.2.7.2).
func alternateOf(link xml.StartElement) (href string) {
	for _, attribute := range link.Attr {
		switch {
		case attribute.Name.Local == "href":
			href = strings.TrimSpace(attribute.Value)
		case attribute.Name.Local == "rel" && attribute.Value != "alternate":
			return ""
		}
	}
	return href
}
