package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/structured"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

// outline is what is compared of an entity: its syntax, its types and the names of its properties.
type outline struct {
	format       source.Format
	types, names []string
}

func (o outline) covers(want outline) bool {
	return o.format == want.format && slices.Equal(o.types, want.types) &&
		!slices.ContainsFunc(want.names, func(name string) bool { return !slices.Contains(o.names, name) })
}

// scoreEntities looks for each of extruct's entities, nested ones too, among those read before boilerplate is left out.
func scoreEntities(dir string, out *report) error {
	pages, err := filepath.Glob(filepath.Join(dir, "*", "*.html*"))
	if err != nil {
		return err
	}
	found := map[source.Format]*tally{source.JSONLD: {}, source.Microdata: {}}
	var whole tally
	for _, page := range pages {
		expected, err := expectedOutlines(strings.TrimSuffix(strings.TrimSuffix(page, ".gz"), ".html"))
		if err != nil {
			return err
		}
		body, err := corpus.ReadFile(page)
		if err != nil {
			return err
		}
		var got []outline
		for _, e := range structured.Entities(structured.Page{Doc: htmldoc.Parse(body, "text/html")}) {
			got = appendOutlines(got, e, nil)
		}
		take := func(want outline) bool {
			i := slices.IndexFunc(got, func(o outline) bool { return o.covers(want) })
			if i >= 0 {
				got = slices.Delete(got, i, i+1)
			}
			return i >= 0
		}
		var partial []outline
		for _, want := range expected {
			isWhole := take(want)
			if out.check(&whole, isWhole, "%s lacks some of %v", filepath.Base(page), want); isWhole {
				found[want.format].count(true)
			} else {
				partial = append(partial, outline{format: want.format, types: want.types})
			}
		}
		for _, want := range partial {
			out.check(found[want.format], take(want), "%s lacks %v", filepath.Base(page), want.types)
		}
	}
	out.row("JSON-LD entities found", *found[source.JSONLD])
	out.row("Microdata entities found", *found[source.Microdata])
	out.row("of both, with all their properties", whole)
	return nil
}

func appendOutlines(all []outline, e *structured.Entity, path []*structured.Entity) []outline {
	if slices.Contains(path, e) {
		return all
	}
	o := outline{format: e.Format}
	for _, name := range e.Types {
		o.types = append(o.types, localName(name))
	}
	for _, p := range e.Properties {
		if o.names = append(o.names, p.Name); p.Entity != nil {
			all = appendOutlines(all, p.Entity, append(path, e))
		}
	}
	return append(all, o)
}

func localName(address string) string {
	return event.FlatName(address[strings.LastIndexAny(address, "/#:")+1:])
}

func expectedOutlines(stem string) ([]outline, error) {
	var all []outline
	for _, extension := range []string{".jsonld", ".json"} {
		var expected any
		if err := readJSON(stem+extension, &expected); os.IsNotExist(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		bySyntax, isWhole := expected.(map[string]any)
		switch {
		case extension == ".jsonld" && bySyntax["items"] != nil: // one file wraps its blocks
			for _, block := range listOf(bySyntax["items"]) {
				all = appendExpected(all, source.JSONLD, block)
			}
		case extension == ".jsonld":
			all = appendExpected(all, source.JSONLD, expected)
		case isWhole:
			all = appendExpected(appendExpected(all, source.JSONLD, bySyntax["json-ld"]), source.Microdata, bySyntax["microdata"])
		case filepath.Base(filepath.Dir(stem)) != "misc": // those are OpenGraph, microformats and Dublin Core
			all = appendExpected(all, source.Microdata, expected)
		}
	}
	return all, nil
}

func appendExpected(all []outline, format source.Format, value any) []outline {
	for _, member := range listOf(value) {
		object, isObject := member.(map[string]any)
		if !isObject || len(object) == 0 {
			continue
		}
		types, properties := object["@type"], object
		if format == source.Microdata {
			types = object["type"]
			if properties, _ = object["properties"].(map[string]any); types == nil && properties == nil {
				continue // extruct's description of a form field, which has no itemscope
			}
		}
		o := outline{format: format}
		for _, name := range listOf(types) {
			text, _ := name.(string)
			o.types = append(o.types, localName(text))
		}
		for name, value := range properties {
			if !strings.HasPrefix(name, "@") && value != "" && len(listOf(value)) > 0 {
				o.names = append(o.names, localName(name))
			}
			if name != "@context" {
				all = appendExpected(all, format, value)
			}
		}
		all = append(all, o)
	}
	return all
}

func listOf(value any) []any {
	if list, isList := value.([]any); isList || value == nil {
		return list
	}
	return []any{value}
}
