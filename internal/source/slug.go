package source

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Slug makes a title fit for the name of a source or of a file: "Città di Forlì" becomes
// "citta-di-forli". It is "" for one without Latin letters or digits.
func Slug(title string) string {
	plain := strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
			return r
		case unicode.IsMark(r):
			return -1
		}
		return ' '
	}, norm.NFKD.String(title))
	slug := strings.Join(strings.Fields(plain), "-")
	return strings.TrimSuffix(slug[:min(len(slug), maxNameLength)], "-")
}
