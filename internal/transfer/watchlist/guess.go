package watchlist

import (
	"unicode"

	"github.com/freshet/freshet/internal/source"
)

// NameOf makes a title fit for the name of a source. It is "" if most of the title would be lost.
func NameOf(title string) string {
	if source.CheckName("", title) == nil {
		return title
	}
	balance := 0
	for _, r := range title {
		if unicode.Is(unicode.Latin, r) {
			balance++
		} else if unicode.IsLetter(r) {
			balance--
		}
	}
	if balance < 0 {
		return ""
	}
	return source.Slug(title)
}
