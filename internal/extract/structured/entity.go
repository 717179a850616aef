package structured

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// Entity is a thing as its markup describes it. Every syntax is read into this form, in the
// vocabulary of schema.org. Entities may refer to each other in cycles.
type Entity struct {
	Format source.Format
	// Types are bare names for schema.org's types, and whole addresses for others.
	Types []string
	ID    string
	// Properties are sorted by name. A name is repeated for each of its values.
	Properties []Property

	node htmldoc.Node // the element that shows the entity, or 0
	link string       // where its name links to
	// weak marks an element that themes put around any content. It is an item only with a date, a link or siblings.
	weak bool
	// narrowed marks a product whose offers were cut down to the variant that the page's address names.
	narrowed bool
}

// Property has either an entity or a text as its value.
type Property struct {
	// Name is in lower case, with letters and digits only.
	Name   string
	Entity *Entity
	Text   string

	// shownIn is the element whose text is the value, which is read only when it is needed, or 0.
	shownIn htmldoc.Node
}

func (e *Entity) add(name string, value Property) {
	if value.Name = propertyName(name); value.Name != "" {
		e.Properties = append(e.Properties, value)
	}
}

func (e *Entity) addText(name, text string) {
	if text != "" {
		e.add(name, Property{Text: text})
	}
}

func (e *Entity) sort() {
	slices.SortStableFunc(e.Properties, func(a, b Property) int { return cmp.Compare(a.Name, b.Name) })
}

// all returns the values of one property.
func (e *Entity) all(name string) []Property {
	from := sort.Search(len(e.Properties), func(i int) bool { return e.Properties[i].Name >= name })
	to := sort.Search(len(e.Properties), func(i int) bool { return e.Properties[i].Name > name })
	return e.Properties[from:to]
}

func (e *Entity) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(e.all(name)) > 0 })
}

// addType keeps the first few types, which is more than any real entity has.
func (e *Entity) addType(name string) {
	const maxTypes, maxLength = 8, 200
	if name = strings.TrimSpace(name); name == "" || len(name) > maxLength || len(e.Types) == maxTypes {
		return
	}
	if term, ok := schemaTerm(name); ok {
		name = term
	}
	if !isForeign(name) {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	e.Types = append(e.Types, name)
}

func isForeign(typeName string) bool {
	return strings.ContainsFunc(typeName, func(r rune) bool { return r > 'z' || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// schemaTerm returns "InStock" for "https://schema.org/InStock" and its other spellings.
func schemaTerm(address string) (string, bool) {
	rest := address
	for _, prefix := range [...]string{"http:", "https:", "//", "www.", "rdf."} {
		rest = strings.TrimPrefix(rest, prefix)
	}
	for _, vocabulary := range [...]string{"schema.org/", "schema:", "data-vocabulary.org/"} {
		if len(rest) > len(vocabulary) && strings.EqualFold(rest[:len(vocabulary)], vocabulary) {
			term := strings.Trim(rest[len(vocabulary):], "/#")
			return term, term != "" && !isForeign(term)
		}
	}
	return "", false
}

// propertyName drops a name's vocabulary.
func propertyName(name string) string {
	const maxLength = 64
	name = name[strings.LastIndexAny(name, "/#:")+1:]
	return event.FlatName(name[:min(len(name), maxLength)])
}
