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

func (r *reader) classes(n htmldoc.Node) []string { return strings.Fields(r.Doc.Attr(n, "class")) }

func (r *reader) readMicroformats() []*Entity {
	var roots []*Entity
	read := map[htmldoc.Node]bool{}
	for _, n := range r.marks.classed {
		if root := microformatOf(r.classes(n)); root.kind != "" && !read[n] {
			if e := r.readMicroformat(n, root, read); e != nil {
				roots = append(roots, e)
			}
		}
	}
	return roots
}

func (r *reader) readMicroformat(root htmldoc.Node, format microformat, read map[htmldoc.Node]bool) *Entity {
	e := r.newEntity(source.Microformats, root)
	if read[root] = true; e == nil {
		return nil
	}
	e.Types, e.weak = []string{format.kind}, format == microformat{event.KindEntry, true}
	hasWording := false
	for n := root + 1; n < r.Doc.End(root) && r.spend(1); n++ {
		classes := r.classes(n)
		inner := microformatOf(classes)
		var nested *Entity
		for _, class := range r.propertyClasses(n, classes, format) {
			prefix, name, _ := strings.Cut(class, "-")
			hasWording = hasWording || prefix == "p" || prefix == "e"
			if inner.kind != "" && !read[n] {
				nested = r.readMicroformat(n, inner, read)
			}
			if nested != nil && name != "name" && name != "url" {
				e.add(schemaProperty(name), Property{Entity: nested})
			} else if r.spend(valueSteps) {
				e.add(schemaProperty(name), r.microformatValue(n, prefix))
			}
		}
		if inner.kind != "" {
			hasWording, n = true, r.Doc.End(n)-1
		}
	}
	e.sort()
	r.implyProperties(e, format, hasWording)
	return e
}

// propertyClasses returns the properties that an element gives, as microformats2 classes.
func (r *reader) propertyClasses(n htmldoc.Node, classes []string, in microformat) []string {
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
	if rel := strings.Fields(r.Doc.Attr(n, "rel")); in.classic && slices.Contains(rel, "bookmark") {
		found = append(found, "u-url")
	} else if in.classic && slices.Contains(rel, "tag") {
		found = append(found, "p-category")
	}
	return found
}

func (r *reader) microformatValue(n htmldoc.Node, prefix string) Property {
	if address := r.addressIn(n); prefix == "u" && address != "" {
		return Property{Text: r.absolute(address)}
	}
	if prefix == "e" {
		return Property{shownIn: n}
	}
	var parts []string // the value class pattern
	for i := n + 1; i < r.Doc.End(n) && r.spend(1); i++ {
		if classes := r.classes(i); slices.Contains(classes, "value-title") {
			parts = append(parts, r.Doc.Attr(i, "title"))
		} else if slices.Contains(classes, "value") {
			parts, i = append(parts, r.text(r.ownValue(i, prefix))), r.Doc.End(i)-1
		}
	}
	switch {
	case len(parts) == 0:
		return r.ownValue(n, prefix)
	case prefix == "dt":
		return Property{Text: strings.Join(parts, " ")}
	}
	return Property{Text: strings.Join(parts, "")}
}

func (r *reader) ownValue(n htmldoc.Node, prefix string) Property {
	var text string
	switch r.Doc.Tag(n) {
	case atom.Abbr, atom.Link:
		text = r.Doc.Attr(n, "title")
	case atom.Data, atom.Input:
		text = r.Doc.Attr(n, "value")
	case atom.Img, atom.Area:
		text = r.Doc.Attr(n, "alt")
	case atom.Meta:
		text = r.Doc.Attr(n, "content")
	}
	if prefix == "dt" {
		text = cmp.Or(r.Doc.Attr(n, "datetime"), text)
	}
	if text == "" {
		return Property{shownIn: n}
	}
	return Property{Text: text}
}

// implyProperties adds the name, address and photo that a root with little inside it stands for.
func (r *reader) implyProperties(e *Entity, format microformat, hasWording bool) {
	e.ID = r.identifier(r.first(e, "uid"))
	if names := e.all("name"); len(names) > 0 && names[0].shownIn != 0 {
		e.link = r.absolute(r.linkOfHeading(names[0].shownIn, e.node))
	}
	if hasWording || format.classic && format.kind != "Person" {
		return
	}
	name, hasURL, hasImage := r.ownValue(e.node, "p"), e.has("url"), e.has("image")
	for n, depth := e.node, 0; n != 0 && depth <= 2; n, depth = r.onlyChild(n), depth+1 {
		switch address := r.absolute(r.addressIn(n)); r.Doc.Tag(n) {
		case atom.A, atom.Area:
			if !hasURL {
				e.addText("url", address)
			}
		case atom.Img:
			if !hasImage {
				e.addText("image", address)
			}
			if r.text(name) == "" {
				name = r.ownValue(n, "p")
			}
		}
	}
	e.add("name", name)
}

// onlyChild returns the one element directly inside n, or 0.
func (r *reader) onlyChild(n htmldoc.Node) (only htmldoc.Node) {
	for child := range r.Doc.Children(n) {
		if !r.Doc.IsText(child) {
			if only != 0 {
				return 0
			}
			only = child
		}
	}
	return only
}
