package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/structured"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

// scoreSyntaxes compares the first item of each example in Microdata and RDFa with its first in JSON-LD.
func scoreSyntaxes(dir string, out *report) error {
	examples, err := corpus.ReadLines[struct {
		Microdata, RDFa string
		JSONLD          string `json:"jsonld_html"`
	}](filepath.Join(dir, "examples.jsonl"))
	if err != nil {
		return err
	}
	const address = "https://example.org/page"
	var kinds, present, equal tally
	for i, example := range examples {
		reference := read([]byte(example.JSONLD), address).Items
		if example.Microdata == "" || example.RDFa == "" || len(reference) == 0 {
			continue
		}
		for _, markup := range []string{example.Microdata, example.RDFa} {
			got := append(read([]byte(markup), address).Items, source.Item{})[0]
			out.check(&kinds, got.Kind == reference[0].Kind, "example %d: %s gives %q, want %s", i+1, got.Format, got.Kind, reference[0].Kind)
			for name, want := range reference[0].Attributes {
				values, found := got.Attributes[name]
				if present.count(found); found {
					equal.count(slices.Equal(slices.Sorted(slices.Values(values)), slices.Sorted(slices.Values(want))))
				}
			}
		}
	}
	out.row("same kind as in JSON-LD", kinds)
	out.row("JSON-LD's attributes present", present)
	out.row("of those, with the same values", equal)
	return nil
}

// microformat is an item in the JSON of microformats2.
type microformat struct {
	Type       []string
	Properties map[string][]any
	Children   []microformat
}

// scoreMicroformats compares the entries, products and events of the suite, and their plain properties.
func scoreMicroformats(dir string, out *report) error {
	cases, err := corpus.ReadLines[struct {
		ID, HTML string
		Expected struct{ Items []microformat }
	}](filepath.Join(dir, "cases.jsonl"))
	if err != nil {
		return err
	}
	base, err := weburl.Parse("http://example.com/")
	if err != nil {
		return err
	}
	var found, values tally
	for _, c := range cases {
		if strings.Contains(c.HTML, "<base") || strings.Contains(c.ID, "-unit/") {
			continue // these have another base address
		}
		got := structured.Entities(structured.Page{Doc: htmldoc.Parse([]byte(c.HTML), "text/html"), URL: base, Base: base})
		got = slices.DeleteFunc(got, func(e *structured.Entity) bool { return e.Format != source.Microformats })
		for _, want := range withChildren(c.Expected.Items) {
			kind := map[string]string{"h-entry": event.KindEntry, "h-product": "Product", "h-event": "Event"}[want.Type[0]]
			if kind == "" {
				continue
			}
			i := slices.IndexFunc(got, func(e *structured.Entity) bool { return e.Types[0] == kind })
			if out.check(&found, i >= 0, "%s lacks %s", c.ID, kind); i < 0 {
				continue
			}
			for theirs, ours := range map[string]string{"name": "name", "url": "url", "summary": "description", "category": "category", "price": "price", "photo": "image"} {
				for _, value := range want.Properties[theirs] {
					if text, isText := value.(string); isText {
						out.check(&values, hasText(got[i], ours, text), "%s: %s is not %q", c.ID, theirs, text)
					}
				}
			}
			got = slices.Delete(got, i, i+1)
		}
	}
	out.row("entries, products and events found", found)
	out.row("their name, url, summary, category, price, photo", values)
	return nil
}

func withChildren(items []microformat) []microformat {
	var all []microformat
	for _, item := range items {
		all = append(append(all, item), withChildren(item.Children)...)
	}
	return all
}

// hasText ignores white space, and the slash that ends the address of a host.
func hasText(e *structured.Entity, name, text string) bool {
	plain := func(text string) string { return strings.TrimSuffix(strings.Join(strings.Fields(text), ""), "/") }
	return slices.ContainsFunc(e.Properties, func(p structured.Property) bool { return p.Name == name && plain(p.Text) == plain(text) })
}
