package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/extract/post"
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
			if !isBookkeeping(name) && !isAddress && !repeats && value != d.Text {
				lines = append(lines, value)
			}
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// isBookkeeping reports the attributes that are not what an item says. With its dates in the index,
// "budget 2027" would find every mention of a budget in that year.
func isBookkeeping(name string) bool {
	return slices.Contains([]string{event.Language, event.Published, feed.Updated, post.Edited}, name)
}

func entryOf(d *source.Document) source.IndexEntry {
	isCard := d.Kind == event.KindEntry && d.Owner != "" && d.Page == "" // it only presents another page
	return source.IndexEntry{Ref: d.Ref, Page: d.Page, Title: fold(d.Title), Text: fold(Text(d)), Listing: isCard || d.PageType == source.ListingPage}
}
