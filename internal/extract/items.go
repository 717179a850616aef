package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/structured"
)

func (r *reader) readItems() {
	items, warnings := structured.Items(structured.Page{
		Doc: r.doc, URL: r.in.URL, Base: r.base, Canonical: r.page.Canonical, Title: r.page.Title, Language: r.page.Language,
	})
	r.page.Items, r.page.Warnings = items, append(r.page.Warnings, warnings...)
}

// appendItems adds the items to a fingerprint's content, without the page's own address, in which duplicates differ.
func (r *reader) appendItems(content []byte) []byte {
	add := func(text string) {
		if rest, found := strings.CutPrefix(text, r.in.URL.String()); found && (rest == "" || rest[0] == '#') {
			text = rest
		}
		content = append(append(content, 0), text...)
	}
	for _, item := range r.page.Items {
		add(item.Kind)
		add(item.ID)
		for _, name := range slices.Sorted(maps.Keys(item.Attributes)) {
			add(name)
			for _, value := range item.Attributes[name] {
				add(value)
			}
		}
	}
	return content
}
