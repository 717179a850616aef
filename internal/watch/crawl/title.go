package crawl

import (
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract"
)

// retitled returns the difference in a page's title, if that has gained a word of the page's own.
// A word is the site's if most other pages have it too, or if they all have new titles as well.
func (r *run) retitled(ctx context.Context, v *visit, old, page *extract.Page) (change.Delta, error) {
	was, is := r.rules.Cut(old.Title), r.rules.Cut(page.Title)
	if was == is || was == "" || len(r.Source.Select) > 0 {
		return change.Delta{}, nil
	}
	words := change.NewInTitle(is, was, old.Blocks)
	if len(words) == 0 {
		return change.Delta{}, nil
	}
	witnesses, jurors, err := r.fewWitnesses(ctx, v)
	if err != nil {
		return change.Delta{}, err
	}
	sharing, retitled := map[string]int{}, 0
	for _, t := range witnesses {
		theirs := change.TitleWords(t.after.Title)
		for i := range t.after.Blocks {
			// A motto, say. A link may be one to this very page, under its new title.
			if b := &t.after.Blocks[i]; !b.Main && len(b.Links) == 0 && strings.Contains(is, b.Text) {
				theirs = append(theirs, change.TitleWords(b.Text)...)
			}
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(theirs))) {
			sharing[word]++
		}
		if t.before.Title != t.after.Title {
			retitled++
		}
	}
	own := slices.ContainsFunc(words, func(word string) bool { return 2*sharing[word] <= len(witnesses) })
	if !own || jurors > 0 && retitled == len(witnesses) {
		return change.Delta{}, nil
	}
	return change.CompareText(was, is), nil
}
