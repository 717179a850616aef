package items

import (
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/post"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// significant reports whether a new value of an attribute makes its item a changed one. Counters,
// tallies and stamps move by themselves.
func significant(kind, name string) bool {
	hasPart := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch name {
	case event.Published, "updated", "position", "views", "enclosurelength", "comments":
		return false
	}
	switch {
	case strings.HasPrefix(name, "review"):
		return strings.HasSuffix(kind, "Review")
	case strings.HasPrefix(name, "comment"):
		return false
	case strings.HasPrefix(name, "offers") && hasPart("validuntil", "validthrough", "validfrom"):
		return false // shops make these up from the current date
	}
	return !hasPart("aggregaterating", "interactionstatistic", "interactioncount", "ratingcount", "reviewcount", "votecount",
		"answercount", "wordcount", "inventorylevel", "datemodified", "datepublished", "modifiedtime", "publishedtime", "updatedtime")
}

// editedByAuthor is false for what changes about a social post without an edit: the addresses of its media
// expire, link previews come late, and accounts are renamed.
func editedByAuthor(format source.Format, name string) bool {
	return format != source.TelegramPost && format != source.ActivityPub ||
		slices.Contains([]string{event.Title, event.Summary, event.Categories, post.Links, post.Attachments, post.ContentWarning}, name)
}

// normalizedValues returns an attribute's values sorted and in a canonical spelling.
func normalizedValues(name string, values []string) []string {
	plain := make([]string, len(values))
	for i, value := range values {
		plain[i] = plainValue(name, value)
	}
	slices.Sort(plain)
	return slices.Compact(plain)
}

func plainValue(name, value string) string {
	if address, ok := plainAddress(value); ok {
		// The query of a picture or a recording holds a size, a signature or a cache buster.
		if isMedia(name) {
			address, _, _ = strings.Cut(address, "?")
		}
		return address
	}
	if whole, fraction, _ := strings.Cut(strings.TrimPrefix(value, "-"), "."); isDigits(whole) && isDigits(fraction) && !isLabel(name) {
		return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
	}
	return noise.Stable(value)
}

// isLabel is true where 1.10 is not 1.1.
func isLabel(name string) bool {
	return name == event.Title || strings.HasSuffix(name, "name") || strings.HasSuffix(name, "version")
}

func isMedia(name string) bool {
	return slices.ContainsFunc([]string{"image", "thumbnail", "logo", "photo", "video", "enclosure", "media"},
		func(part string) bool { return strings.Contains(name, part) })
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// plainAddress drops from an address what a site changes without meaning another thing: tracking
// parameters, the scheme and "www.". A fragment stays if it may name one entry among a page's many.
func plainAddress(value string) (string, bool) {
	if !strings.HasPrefix(value, "http://") && !strings.HasPrefix(value, "https://") {
		return "", false
	}
	address, err := weburl.Parse(value)
	if err != nil {
		return "", false
	}
	_, plain, _ := strings.Cut(address.Key(), "://")
	plain = strings.TrimPrefix(plain, "www.")
	fragment := address.Fragment()
	if fragment == "" || strings.ContainsAny(plain, "#") || strings.Contains(fragment, "=") || strings.HasPrefix(fragment, "more") {
		return plain, true
	}
	return plain + "#" + fragment, true
}

// isExcerpt reports whether an item's summary is the start of its text, but for a "Read more".
func isExcerpt(item *source.Item) bool {
	summary, text := noise.Stable(item.Attributes.First(event.Summary)), noise.Stable(item.Text)
	if cut := max(strings.LastIndex(summary, "…"), strings.LastIndex(summary, "...")); cut > 0 {
		summary = strings.TrimRight(summary[:cut], " [(")
	}
	return summary != "" && strings.HasPrefix(text, summary)
}

// contentHash is equal for items whose significant attributes and text are.
func contentHash(item *source.Item) uint64 {
	var content strings.Builder
	for _, name := range slices.Sorted(maps.Keys(item.Attributes)) {
		if significant(item.Kind, name) {
			content.WriteString(name + "\x00" + strings.Join(normalizedValues(name, item.Attributes[name]), "\x01") + "\x02")
		}
	}
	content.WriteString(noise.Stable(item.Text))
	return xxh3.HashString(content.String())
}

// previous returns the former values of the attributes that have changed, among those that count.
func previous(before, after *source.Item, counts func(name string) bool) event.Attributes {
	former := event.Attributes{}
	for _, attributes := range []event.Attributes{before.Attributes, after.Attributes} {
		for name := range attributes {
			was, is := before.Attributes[name], after.Attributes[name]
			if !slices.Equal(was, is) && counts(name) && !slices.Equal(normalizedValues(name, was), normalizedValues(name, is)) {
				former[name] = append([]string{}, was...)
			}
		}
	}
	return former
}

// previousPriceAndStock is previous for two descriptions that were not written alike, such as a listing's and
// a product page's. Only a price or an availability that both give can be compared.
func previousPriceAndStock(before, after *source.Item) event.Attributes {
	return previous(before, after, func(name string) bool {
		return (name == "offersprice" || name == "offersavailability") && len(before.Attributes[name]) > 0 && len(after.Attributes[name]) > 0 &&
			!slices.Contains(after.Attributes[name], before.Attributes.First(name))
	})
}
