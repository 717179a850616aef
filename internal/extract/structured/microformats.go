package structured

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// microformat is a root class, and the type that it stands for.
type microformat struct {
	kind    string
	classic bool // from before microformats2: its properties have no prefix
}

// microformatOf knows its roots by name, since style sheets use "h-" for heights.
func microformatOf(classes []string) (found microformat) {
	for _, class := range classes {
		var kind string
		switch class {
		case "h-entry", "hentry":
			kind = event.KindEntry
		case "h-product", "hproduct":
			kind = "Product"
		case "h-event", "vevent":
			kind = "Event"
		case "h-card", "vcard":
			kind = "Person"
		case "h-adr", "adr":
			kind = "PostalAddress"
		case "h-geo", "geo":
			kind = "GeoCoordinates"
		case "h-cite", "h-review", "hreview":
			kind = "Comment"
		case "h-review-aggregate", "hreview-aggregate":
			kind = "AggregateRating"
		default:
			continue
		}
		if classic := class[1] != '-'; found.kind == "" || found.classic && !classic {
			found = microformat{kind, classic}
		}
	}
	return found
}

// classicProperty returns the microformats2 class for a class inside a classic root.
func classicProperty(kind, class string) string {
	if kind == event.KindEntry {
		switch class {
		case "entry-title":
			return "p-name"
		case "entry-summary":
			return "p-summary"
		case "entry-content":
			return "e-content"
		case "published", "updated":
			return "dt-" + class
		case "author", "geo":
			return "p-" + class
		}
		return ""
	}
	switch class {
	case "fn":
		return "p-name"
	case "summary":
		if kind == "Event" {
			return "p-name"
		}
	case "dtstart", "dtend":
		return "dt-" + class[len("dt"):]
	case "url", "photo":
		return "u-" + class
	case "description", "category", "location", "brand", "price", "identifier", "duration", "geo", "adr", "latitude",
		"longitude", "street-address", "locality", "region", "postal-code", "country-name":
		return "p-" + class
	}
	return ""
}

// schemaProperty returns schema.org's name for a property, or "" for a class that is not one.
func schemaProperty(name string) string {
	switch name {
	case "name", "url", "author", "category", "location", "brand", "price", "identifier", "duration", "description",
		"geo", "latitude", "longitude", "organizer", "uid", "postal-code", "street-address":
		return name
	case "summary":
		return "description"
	case "content":
		return "text"
	case "published":
		return "datePublished"
	case "updated":
		return "dateModified"
	case "start", "end":
		return name + "Date"
	case "photo", "featured":
		return "image"
	case "adr":
		return "address"
	case "locality", "region":
		return "address" + name
	case "country-name":
		return "addressCountry"
	}
	return ""
}

func (p *parser) classes(n htmldoc.Node) []string { return strings.Fields(p.Doc.Attr(n, "class")) }

func (p *parser) readMicroformats() []*Entity {
	var roots []*Entity
	read := map[htmldoc.Node]bool{}
	for _, n := range p.marks.classed {
		if root := microformatOf(p.classes(n)); root.kind != "" && !read[n] {
			if e := p.readMicroformat(n, root, read); e != nil {
				roots = append(roots, e)
			}
		}
	}
	return roots
}

func (p *parser) readMicroformat(root htmldoc.Node, format microformat, read map[htmldoc.Node]bool) *Entity {
	e := p.newEntity(source.Microformats, root)
	if read[root] = true; e == nil {
		return nil
	}
	e.Types, e.weak = []string{format.kind}, format == microformat{event.KindEntry, true}
	hasWording := false
	for n := root + 1; n < p.Doc.End(root) && p.spend(1); n++ {
		classes := p.classes(n)
		inner := microformatOf(classes)
		var nested *Entity
		for _, class := range p.propertyClasses(n, classes, format) {
			prefix, name, _ := strings.Cut(class, "-")
			hasWording = hasWording || prefix == "p" || prefix == "e"
			if inner.kind != "" && !read[n] {
				nested = p.readMicroformat(n, inner, read)
			}
			if nested != nil && name != "name" && name != "url" {
				e.add(schemaProperty(name), Property{Entity: nested})
			} else if p.spend(valueSteps) {
				e.add(schemaProperty(name), p.microformatValue(n, prefix))
			}
		}
		if inner.kind != "" {
			hasWording, n = true, p.Doc.End(n)-1
		}
	}
	e.sort()
	p.implyProperties(e, format, hasWording)
	return e
}

// propertyClasses returns the properties that an element gives, as microformats2 classes.
func (p *parser) propertyClasses(n htmldoc.Node, classes []string, in microformat) []string {
	var found []string
	for _, class := range classes {
		if in.classic {
			class = classicProperty(in.kind, class)
		}
		prefix, name, _ := strings.Cut(class, "-")
		isProperty := prefix == "p" || prefix == "u" || prefix == "dt" || prefix == "e"
		if isProperty && (schemaProperty(name) != "" || prefix == "p" && len(name) > len("auto")) && len(found) < 8 {
			found = append(found, class)
		}
	}
	if rel := strings.Fields(p.Doc.Attr(n, "rel")); in.classic && slices.Contains(rel, "bookmark") {
		found = append(found, "u-url")
	} else if in.classic && slices.Contains(rel, "tag") {
		found = append(found, "p-category")
	}
	return found
}

func (p *parser) microformatValue(n htmldoc.Node, prefix string) Property {
	if address := p.addressIn(n); prefix == "u" && address != "" {
		return Property{Text: p.absolute(address)}
	}
	if prefix == "e" {
		return Property{shownIn: n}
	}
	var parts []string // the value class pattern
	for i := n + 1; i < p.Doc.End(n) && p.spend(1); i++ {
		if classes := p.classes(i); slices.Contains(classes, "value-title") {
			parts = append(parts, p.Doc.Attr(i, "title"))
		} else if slices.Contains(classes, "value") {
			parts, i = append(parts, p.text(p.ownValue(i, prefix))), p.Doc.End(i)-1
		}
	}
	switch {
	case len(parts) == 0:
		return p.ownValue(n, prefix)
	case prefix == "dt":
		return Property{Text: strings.Join(parts, " ")}
	}
	return Property{Text: strings.Join(parts, "")}
}

func (p *parser) ownValue(n htmldoc.Node, prefix string) Property {
	var text string
	switch p.Doc.Tag(n) {
	case atom.Abbr, atom.Link:
		text = p.Doc.Attr(n, "title")
	case atom.Data, atom.Input:
		text = p.Doc.Attr(n, "value")
	case atom.Img, atom.Area:
		text = p.Doc.Attr(n, "alt")
	case atom.Meta:
		text = p.Doc.Attr(n, "content")
	}
	if prefix == "dt" {
		text = cmp.Or(p.Doc.Attr(n, "datetime"), text)
	}
	if text == "" {
		return Property{shownIn: n}
	}
	return Property{Text: text}
}

// implyProperties adds the name, address and photo that a root with little inside it stands for.
func (p *parser) implyProperties(e *Entity, format microformat, hasWording bool) {
	e.ID = p.identifier(p.first(e, "uid"))
	if names := e.all("name"); len(names) > 0 && names[0].shownIn != 0 {
		e.link = p.absolute(p.linkOfHeading(names[0].shownIn, e.node))
	}
	if hasWording || format.classic && format.kind != "Person" {
		return
	}
	name, hasURL, hasImage := p.ownValue(e.node, "p"), e.has("url"), e.has("image")
	for n, depth := e.node, 0; n != 0 && depth <= 2; n, depth = p.onlyChild(n), depth+1 {
		switch address := p.absolute(p.addressIn(n)); p.Doc.Tag(n) {
		case atom.A, atom.Area:
			if !hasURL {
				e.addText("url", address)
			}
		case atom.Img:
			if !hasImage {
				e.addText("image", address)
			}
			if p.text(name) == "" {
				name = p.ownValue(n, "p")
			}
		}
	}
	e.add("name", name)
}
