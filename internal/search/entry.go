package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// Text returns what is searched of a document besides its title: its text, then what an item's
// attributes add to that.
func Text(d *source.Document) string {
	lines := []string{d.Text}
	for _, name := range slices.Sorted(maps.Keys(d.Attributes)) {
		for _, value := range d.Attributes[name] {
			isAddress := strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
			repeats := value == d.Title || len(value) > snippetBytes/4 && strings.Contains(d.Text, strings.TrimSuffix(value, "…"))
			if name != event.Language && !isAddress && !repeats && value != d.Text {
				lines = append(lines, value)
			}
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func entryOf(d *source.Document) source.IndexEntry {
	return source.IndexEntry{Ref: d.Ref, Page: d.Page, Title: fold(d.Title), Text: fold(Text(d))}
}
