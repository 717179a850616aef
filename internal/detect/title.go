package detect

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// titlePlace is the id of a difference in the title.
const titlePlace = source.TitlePlace

// compareTitles judges a new title. It is told only if nothing else is, as it mostly follows the headline.
func compareTitles(c *comparison, result *Decision) {
	was, is := c.rules.Extraction.Cut(c.old.Title), c.rules.Extraction.Cut(c.now.Title)
	if was == is || c.now.IsFile && c.old.IsFile { // a file's title is a property, which saving it again may change
		return
	}
	d := source.Difference{ID: titlePlace, Removed: was, Added: is, Seen: c.Now}
	var reason *problem.Problem
	always, ruled := c.rules.Always[titlePlace]
	switch {
	case ruled:
		d.Verdict, reason, d.Told = source.Ruled, ruledTitle, always
	case c.rules.Selected:
		d.Verdict, reason = source.Ruled, ruledUnselected
	case result.Unsettled:
		d.Verdict, reason = source.Noise, noiseWavered
	case result.Change != nil:
		d.Verdict, reason = source.Echo, echoInTitle
	default:
		d.Verdict, reason = judgeTitle(c, result, was, is)
		d.Told = d.Verdict == source.Own
	}
	d.Reason, d.ReasonCode = reason.Error(), reason.Code()
	if result.Differences = append(result.Differences, d); d.Told && result.Change == nil {
		result.Change = new(event.Change(change.CompareText(was, is).Summary()))
	}
}

func judgeTitle(c *comparison, result *Decision, was, is string) (source.Verdict, *problem.Problem) {
	if what := noise.Between(was, is); what != "" {
		return source.Noise, noiseKinds[what]
	}
	gained, lost := onlyIn(is, was, c.before), onlyIn(was, is, c.after)
	if was == "" || is == "" || len(gained)+len(lost) == 0 {
		return source.Restyled, restyledTitle
	}
	others := c.fewSiblings()
	// A word is the site's if other titles have it, or had it, or the other pages show it around their content.
	isOwn := func(word string) bool {
		sharing := 0
		for _, s := range others {
			if inFrame(s.before, word) || inFrame(s.after, word) {
				sharing++
			}
		}
		return 2*sharing <= len(others) && !c.Template.Has(titleWord(word))
	}
	retitled := !slices.ContainsFunc(others, func(s sibling) bool { return s.before.Title == s.after.Title })
	if len(others) > 0 && retitled || !slices.ContainsFunc(slices.Concat(gained, lost), isOwn) {
		for _, word := range lost { // for the pages that are read when no other title has it any more
			result.Template = append(result.Template, template.Key(&maintext.Block{Hash: titleWord(word)}))
		}
		return source.SiteWide, sharedByTitles
	}
	if again := c.read(Request{Kind: Repeat, Key: c.Key}); again != nil && again.Title != c.now.Title {
		result.Unsettled = again.Title == c.old.Title
		return source.Noise, noiseBetweenFetches
	}
	return source.Own, ownTitleWord
}

func titleWord(word string) uint64 { return xxh3.HashString("\x00title " + word) }

// onlyIn returns the words of a title that neither the other title has, nor the other reading's headings or
// frame. Titles are put together from those.
func onlyIn(title, otherTitle string, other *reading) []string {
	words := termsOf(title)
	drop := func(text string) {
		terms := termsOf(text)
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(terms, word) })
	}
	drop(otherTitle)
	for i := range other.blocks {
		if b := &other.blocks[i]; len(words) > 0 && (b.Kind == maintext.Heading || !b.Main) {
			drop(b.Text)
		}
	}
	return words
}

// inFrame reports whether a word is in a page's title, or in the text around its content. A link there
// may be one to the very page whose title is in question.
func inFrame(page *reading, word string) bool {
	return slices.Contains(termsOf(page.Title), word) || slices.ContainsFunc(page.blocks, func(b maintext.Block) bool {
		return !b.Main && len(b.Links) == 0 && slices.Contains(termsOf(b.Text), word)
	})
}
