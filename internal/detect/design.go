package detect

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

// findRedesigned finds what a new design words in its own way: "Published 3 May by Ann" for "3 May".
// For the home page, it reports whether the whole site has been redesigned.
func findRedesigned(c *comparison) (ofSite bool) {
	unexplained := slices.ContainsFunc(c.findings, func(f finding) bool { return f.verdict == "" && (f.Was == nil || f.Is == nil) })
	if c.now.IsFile || !Redesigned(c.old, c.now) && (!unexplained || !c.now.IsListing || !c.homeIsRedesigned()) {
		return false
	}
	// Markup that changes only within one page's content is more likely its state, such as "open".
	d := design{comparison: c, others: slices.Collect(c.siblings())}
	d.fresh = slices.ContainsFunc(d.others, func(s sibling) bool { return Redesigned(s.before.Document, s.after.Document) })
	if !d.fresh && !FrameReplaced(c.old, c.now) {
		return false
	}
	var candidates []*finding
	gains, losses := map[string]bool{}, map[string]bool{} // by entry
	for f := range c.open() {
		if (!c.inRunningText(f.Difference) || c.now.IsListing && (f.Is == nil || !f.Any(isProse))) && !d.isContent(f) {
			candidates = append(candidates, f)
			if d.now.IsListing && f.Block().Entry == "" && !f.Alike {
				continue
			}
			entry := f.Block().Entry
			gains[entry], losses[entry] = gains[entry] || f.Main() && d.gainsWord(f), losses[entry] || f.Main() && d.losesWord(f)
		}
	}
	for _, f := range candidates {
		// One word in the place of another is a new fact: another author, another date.
		if entry := f.Block().Entry; !gains[entry] || !losses[entry] || !f.Main() || !d.gainsWord(f) && !d.losesWord(f) {
			f.judge(source.Restyled, restyledDesign)
		}
	}
	return c.isHome() && d.fresh
}

func (q *inquiry) homeIsRedesigned() bool {
	home, ok := q.sibling(q.Home)
	return ok && Redesigned(home.before.Document, home.after.Document)
}

// design compares a page across a redesign, beside other pages of its site.
type design struct {
	*comparison
	others []sibling
	// fresh is true if those were stored in the old design.
	fresh bool
}

// isContent reports whether a difference says something that no design would.
func (d design) isContent(f *finding) bool {
	b := f.Block()
	switch {
	case b.Entry != "" && f.Main() && d.now.IsListing:
		if !d.presents(d.before, b.Entry) || !d.presents(d.after, b.Entry) {
			return true
		}
		return (f.Any((*maintext.Block).HasPrice) || b.Kind == maintext.Heading || f.Was != nil && f.Is != nil && isProse(f.Was) && isProse(f.Is)) &&
			d.gainsWord(f) && (f.Was != nil || b.HasPrice()) && (!isProse(b) || !d.isPart(f))
	case d.now.IsListing && (f.Was == nil && isSlogan(b) || f.Is == nil && !mattersAnywhere(b)):
		return false // a theme frames its listings with words of its own
	case f.Was != nil && f.Is != nil && f.Was.Text == f.Is.Text:
		return f.Main() // a link has a new target
	case f.Any(mattersAnywhere), f.Main() && (f.Any(isProse) && !d.isByline(f) || b.Kind == maintext.Embed):
		return d.gainsWord(f) || d.losesWord(f)
	case b.Kind == maintext.Embed:
		return b.Zone == 0 && d.before.places[b.Place] != nil && d.after.places[b.Place] != nil
	case f.Main() && b.Kind == maintext.Heading && f.Alike:
		return d.gainsWord(f) || !d.now.IsListing && d.losesWord(f)
	case f.Main() && b.IsLink && (f.Was == nil || f.Is == nil) && d.fresh:
		return !d.othersHavePlace(f) && (d.gainsWord(f) || d.losesWord(f))
	}
	return false
}

func isSlogan(b *maintext.Block) bool {
	return (b.Kind == maintext.Heading || b.Zone&maintext.Margin != 0 || len(b.Text) < minProseBytes) && !mattersAnywhere(b) && !strings.ContainsAny(b.Text, "0123456789")
}

func (d design) presents(page *reading, entry string) bool {
	return slices.ContainsFunc(page.blocks, func(b maintext.Block) bool { return b.Entry == entry && isInside(&b) })
}

// isPart reports whether the words of one side of an edit are all in the other, as an excerpt's are.
func (d design) isPart(f *finding) bool {
	was, is := termsOf(excerptEnd.ReplaceAllString(f.Was.Text, "")), termsOf(excerptEnd.ReplaceAllString(f.Is.Text, ""))
	return !slices.ContainsFunc(was, func(term string) bool { return !d.after.has(term) }) ||
		!slices.ContainsFunc(is, func(term string) bool { return !d.before.has(term) })
}

// isByline recognises a longer line of dates, names and categories.
func (d design) isByline(f *finding) bool {
	const maxBytes = 160
	return !f.Any(func(b *maintext.Block) bool { return len(b.Text) > maxBytes || strings.HasSuffix(b.Text, ".") })
}

func (d design) othersHavePlace(f *finding) bool {
	return slices.ContainsFunc(d.others, func(s sibling) bool {
		return f.Is != nil && s.after.places[f.Is.Place] != nil || f.Was != nil && s.before.places[f.Was.Place] != nil
	})
}

// gainsWord reports whether a block has a word that the page did not have, and that did not come with the design.
func (d design) gainsWord(f *finding) bool {
	return f.Is != nil && slices.ContainsFunc(termsOf(f.Is.Text), func(term string) bool {
		return !d.before.has(term) && !d.isDesigns(term, f.Is, func(s sibling) (with, without *reading) { return s.after, s.before })
	})
}

// losesWord is gainsWord for a word that has gone.
func (d design) losesWord(f *finding) bool {
	return f.Was != nil && slices.ContainsFunc(termsOf(f.Was.Text), func(term string) bool {
		return !d.after.has(term) && !d.isDesigns(term, f.Was, func(s sibling) (with, without *reading) { return s.before, s.after })
	})
}

// isDesigns reports whether a word has come or gone in the same place on other pages too, or is on all
// that have the place. A number is always the page's.
func (d design) isDesigns(term string, b *maintext.Block, sides func(sibling) (with, without *reading)) bool {
	if strings.ContainsAny(term, "0123456789") {
		return false
	}
	having, lacking := 0, 0
	for _, s := range d.others {
		with, without := sides(s)
		there := with.places[b.Place]
		has := slices.ContainsFunc(there, func(other *maintext.Block) bool {
			return (b.Entry == "" || other.Entry != b.Entry) && slices.Contains(termsOf(other.Text), term)
		})
		switch {
		case has && !without.has(term):
			return true
		case has:
			having++
		case len(there) > 0:
			lacking++
		}
	}
	return having > 1 && lacking == 0
}

// Redesigned reports whether a page has new markup in its content or around it.
func Redesigned(old, now *extract.Document) bool {
	return contentMoved(old.Blocks, now.Blocks) || FrameReplaced(old, now)
}

// FrameReplaced reports whether most of the places around the content are gone, whatever text they held.
func FrameReplaced(old, now *extract.Document) bool {
	const minPlaces = 4
	gone := map[uint64]bool{}
	for i := range old.Blocks {
		if b := &old.Blocks[i]; !b.Main {
			gone[b.Place] = true
		}
	}
	all := len(gone)
	for i := range now.Blocks {
		delete(gone, now.Blocks[i].Place)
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
