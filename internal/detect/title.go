package detect

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
)

// retitled returns the difference in a page's title, if that has gained a word of the page's own.
// A word is the site's if most other pages have it too, or if they all have new titles as well.
func (c *comparison) retitled() change.Delta {
	was, is := c.rules.Extraction.Cut(c.old.Title), c.rules.Extraction.Cut(c.now.Title)
	if was == is || was == "" || c.rules.Selected {
		return change.Delta{}
	}
	words := change.NewInTitle(is, was, c.old.Blocks)
	if len(words) == 0 {
		return change.Delta{}
	}
	others := c.fewSiblings()
	sharing, retitled := map[string]int{}, 0
	for _, s := range others {
		theirs := change.TitleWords(s.after.Title)
		for i := range s.after.Blocks {
			// A motto, say. A link may be one to this very page, under its new title.
			if b := &s.after.Blocks[i]; !b.Main && len(b.Links) == 0 && strings.Contains(is, b.Text) {
				theirs = append(theirs, change.TitleWords(b.Text)...)
			}
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(theirs))) {
			sharing[word]++
		}
		if s.before.Title != s.after.Title {
			retitled++
		}
	}
	own := slices.ContainsFunc(words, func(word string) bool { return 2*sharing[word] <= len(others) })
	if !own || len(c.Sample) > 0 && retitled == len(others) {
		return change.Delta{}
	}
	return change.CompareText(was, is)
}
