package change

import (
	"slices"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// TitleWords returns the words of a title in lower case, without noise or punctuation.
func TitleWords(title string) []string {
	return slices.DeleteFunc(splitWords(strings.ToLower(Stable(title))), func(word string) bool {
		return !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	})
}

// NewInTitle returns the words of a title that the page did not have before. Titles are put together
// from headings, breadcrumbs and the site's name, so the words of those are not new.
func NewInTitle(title, oldTitle string, oldBlocks []maintext.Block) []string {
	had := map[string]bool{}
	note := func(text string) {
		for _, word := range TitleWords(text) {
			had[word] = true
		}
	}
	note(oldTitle)
	for i := range oldBlocks {
		if b := &oldBlocks[i]; b.Kind == maintext.Heading || !b.Main {
			note(b.Text)
		}
	}
	return slices.DeleteFunc(TitleWords(title), func(word string) bool { return had[word] })
}
