package change

import (
	"slices"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxBylineBytes bounds a line that dates or files a post.
	maxBylineBytes = 120
	// minLabelUses is how many such lines must start with a word for it to be a design's.
	minLabelUses = 3
	maxTabBytes  = 24
	// excerptWords is how much of an excerpt all designs are taken to show.
	excerptWords = 10
)

var (
	datePattern = lazyPattern(`(?i)` + calendarDate)
	// excerptEnd is an ellipsis, and a "Continue reading" after it.
	excerptEnd = lazyPattern(`(?:…|\.\.\.)[^.…]{0,120}$`)
)

// Redesigned reports whether a page has new markup in its content or around it.
func Redesigned(before, after []maintext.Block) bool {
	return contentMoved(before, after) || FrameReplaced(before, after)
}

// FrameReplaced reports whether most of the places around the content are gone, whatever text they held.
func FrameReplaced(before, after []maintext.Block) bool {
	const minPlaces = 6
	gone := map[uint64]bool{}
	for i := range before {
		if !before[i].Main {
			gone[before[i].Place] = true
		}
	}
	all := len(gone)
	for i := range after {
		delete(gone, after[i].Place)
	}
	return all >= minPlaces && 2*len(gone) > all
}

// contentMoved reports whether most of the main text that a page has kept now stands in other places.
func contentMoved(before, after []maintext.Block) bool {
	places := map[uint64][]uint64{}
	for i := range before {
		places[before[i].Hash] = append(places[before[i].Hash], before[i].Place)
	}
	kept, moved := 0, 0
	for i := range after {
		// A text that is repeated mostly has one place, which keeps the search short.
		if was, found := places[after[i].Hash]; found && after[i].Main {
			if kept++; !slices.Contains(was[:min(len(was), 8)], after[i].Place) {
				moved++
			}
		}
	}
	return 2*moved > kept
}

// OnlyRestyled reports whether a redesigned page differs in nothing but what a design words for
// itself: "Published 3 May 2026 by Ann" for "3 May 2026", a line of categories, the end of an
// excerpt. The other pages, as they were and as they are, show which labels came or went with it.
func OnlyRestyled(before, after []maintext.Block, othersBefore, othersAfter [][]maintext.Block) bool {
	was, is := labelUses(append(slices.Clone(othersBefore), before)), labelUses(append(slices.Clone(othersAfter), after))
	isDesigns := func(label string) bool {
		return min(was[label], is[label]) == 0 && was[label]+is[label] >= minLabelUses
	}
	before, after = unstyled(before, isDesigns), unstyled(after, isDesigns)
	d := Compare(before, after)
	return len(d.Added) == 0 && areTabs(d.Removed, before) || len(d.Removed) == 0 && areTabs(d.Added, after)
}

// areTabs reports whether the blocks are links of a word or two that fill their boxes, as a row of
// tabs or of categories does. A new entry in a list has neighbours.
func areTabs(blocks, page []maintext.Block) bool {
	others := map[uint64]int{}
	for i := range page {
		if page[i].Main {
			others[page[i].Place]++
		}
	}
	for i := range blocks {
		others[blocks[i].Place]--
	}
	return !slices.ContainsFunc(blocks, func(b maintext.Block) bool {
		return others[b.Place] > 0 || b.Kind == maintext.Heading || len(b.Text) > maxTabBytes || strings.ContainsFunc(b.Text, unicode.IsDigit) ||
			len(b.Links) == 0 || slices.ContainsFunc(b.Links, weburl.NamesDocument)
	})
}

func labelUses(pages [][]maintext.Block) map[string]int {
	uses := map[string]int{}
	for _, page := range pages {
		for i := range page {
			if label := bylineLabel(&page[i]); label != "" {
				uses[label]++
			}
		}
	}
	return uses
}

// bylineLabel returns the first word of a short line with a date or a link, or "" for any other block.
func bylineLabel(b *maintext.Block) string {
	if b.Kind == maintext.Heading || len(b.Text) > maxBylineBytes || len(b.Links) == 0 && !datePattern().MatchString(b.Text) {
		return ""
	}
	label, _, _ := strings.Cut(b.Text, " ")
	return label
}

// unstyled cuts a design's bylines down to their dates, and excerpts to their first words.
func unstyled(blocks []maintext.Block, isDesigns func(label string) bool) []maintext.Block {
	plain := slices.Clone(blocks)
	for i := range plain {
		b := &plain[i]
		if label := bylineLabel(b); label != "" && isDesigns(label) && !b.HasCurrency() {
			b.Text, b.Links = strings.Join(datePattern().FindAllString(b.Text, -1), " "), nil
			b.Main = b.Main && b.Text != ""
		} else if words := strings.Fields(b.Text); b.Unit != 0 && len(words) > excerptWords && excerptEnd().MatchString(b.Text) {
			b.Text, b.Links = strings.Join(words[:excerptWords], " "), nil
		}
	}
	return plain
}
