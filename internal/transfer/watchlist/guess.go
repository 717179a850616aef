package watchlist

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// KindOf knows the usual addresses of feeds, which would overlap one another, or the site on their host,
// if they were taken for sites. It is "" for any other: a first run finds the remaining feeds out.
func KindOf(address weburl.URL) source.Kind {
	name := strings.ToLower(path.Base(address.Path()))
	isFeedWord := func(word string) bool { return slices.Contains([]string{"feed", "rss", "rss2", "atom"}, word) }
	switch {
	case source.OnTelegram(address), strings.HasPrefix(name, "@"), strings.HasSuffix(name, ".html"), strings.Contains(name, "sitemap"):
		return ""
	case strings.HasSuffix(name, ".xml"), slices.ContainsFunc(strings.Split(name, "."), isFeedWord):
		return source.Feed
	}
	for parameter := range strings.SplitSeq(strings.ToLower(address.Query()), "&") {
		if key, value, _ := strings.Cut(parameter, "="); slices.Contains([]string{"feed", "format", "type", "output"}, key) && isFeedWord(value) {
			return source.Feed
		}
	}
	return ""
}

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
