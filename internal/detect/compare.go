package detect

import (
	"slices"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// enoughPages is how many other pages without a difference show that it is not the site's.
	enoughPages = 3
	// maxRefetches bounds the requests that are spent on finding a box that rotates.
	maxRefetches = 8
)

// comparison is the working state of one call of Decide.
type comparison struct {
	inquiry
	old, now *extract.Document
	rules    Rules
	// template adds what this comparison learns to what was known.
	template *template.Template
}

// Differs compares two readings by what is already known, with no further evidence. It reports
// whether the page's own text differs, and whether some of it is gone.
func Differs(old, now *extract.Document, evidence Evidence, rules Rules) (differs, lost bool) {
	c := comparison{old: old, now: now, inquiry: inquiry{Evidence: evidence}, rules: rules, template: template.Over(evidence.Template)}
	delta := c.delta()
	return !delta.Empty(), len(delta.Removed) > 0
}

// decideNew keeps a banner out of a page that is new, and so the first to be stored with it.
// The banner may be gone before any other page is due.
func (c *comparison) decideNew() Decision {
	if failure := c.softNotFound(Replacement{}); failure != nil {
		return Decision{SoftError: failure}
	}
	if len(c.Sample) == 0 || !c.usesTemplate() {
		return Decision{}
	}
	latest := Request{Kind: Stored, Key: c.Home}
	if c.HomeRead {
		latest.Kind = Current
	}
	if home := c.ask(latest); home != nil && template.Echoes(c.template.Apply(c.now.Blocks), home.Blocks) {
		pages := [][]maintext.Block{c.now.Blocks, home.Blocks}
		for _, s := range c.fewSiblings() {
			pages = append(pages, s.after.Blocks)
		}
		c.template.Add(template.Learn(pages))
	}
	return Decision{}
}

func (c *comparison) decideStored() Decision {
	var d Decision
	delta := c.delta()
	if !delta.Empty() {
		if !c.Forced && looksReplaced(c.old.Blocks, c.now.Blocks) {
			d.Replacement = new(replacementOf(c.old, c.now))
			if failure := c.softError(*d.Replacement); failure != nil {
				return Decision{SoftError: failure}
			}
		}
		c.learnShared(template.Case{Before: c.old.Blocks, After: c.now.Blocks, Added: delta.Added, Removed: delta.Removed})
		delta = c.delta()
	}
	if c.usesTemplate() {
		delta = c.withoutRestyling(c.withDepartures(delta))
	}
	if delta.Empty() {
		d.Replacement, delta = nil, c.retitled()
	}
	if delta.Empty() {
		d.OldText = c.template.Text(c.old.Blocks)
	} else {
		d.Change = new(event.Change(delta.Summary()))
	}
	return d
}

// usesTemplate is false under a selector, and for the home page, where a new banner or menu entry is the news.
func (c *comparison) usesTemplate() bool { return !c.rules.Selected && !c.isHome() }

func (c *comparison) delta() change.Delta {
	before, after := c.old.Blocks, c.now.Blocks
	switch {
	case c.rules.Selected:
		return change.Compare(before, after)
	case c.isHome():
		return change.Compare(c.template.Still(allMain(before)), c.template.Still(allMain(after)))
	}
	return change.Compare(c.template.Apply(before), c.template.Apply(after))
}

func allMain(blocks []maintext.Block) []maintext.Block {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].Main = true
	}
	return blocks
}

// withDepartures adds to a difference what this page alone has done to the template's blocks, such as
// pointing its "Download" at a new file.
func (c *comparison) withDepartures(delta change.Delta) change.Delta {
	before, after := c.old.Blocks, c.now.Blocks
	departures := c.template.Departures(before, after)
	if len(departures) == 0 {
		return delta
	}
	compare := func() change.Delta {
		return change.Compare(c.template.ApplyExcept(before, departures), c.template.ApplyExcept(after, departures))
	}
	if all := compare(); len(all.Removed) == len(delta.Removed) {
		return delta // noise, such as a token in a link
	}
	var others []template.Witness
	for _, s := range c.fewSiblings() {
		others = append(others, s.blocks())
	}
	if c.Home != "" { // the others may come from a cache
		if home, ok := c.sibling(c.Home); ok {
			others = append(others, home.blocks())
		}
	}
	departures = template.Own(departures, others)
	return compare()
}

// withoutRestyling drops a difference that is all in how a new design words the page's dates, categories and excerpts.
func (c *comparison) withoutRestyling(delta change.Delta) change.Delta {
	before, after := c.old.Blocks, c.now.Blocks
	if delta.Empty() || !change.Redesigned(before, after) {
		return delta
	}
	// Markup that changes only within one page's content is more likely its state, such as "open".
	newDesign := change.FrameReplaced(before, after)
	var othersBefore, othersAfter [][]maintext.Block
	for s := range c.siblings() {
		newDesign = newDesign || change.Redesigned(s.before.Blocks, s.after.Blocks)
		othersBefore, othersAfter = append(othersBefore, s.before.Blocks), append(othersAfter, s.after.Blocks)
	}
	if newDesign && change.OnlyRestyled(c.template.Apply(before), c.template.Apply(after), othersBefore, othersAfter) {
		return change.Delta{}
	}
	return delta
}

// learnShared asks other pages whether a difference is the site's and not this page's. What they
// share joins the template. They are fetched only if their stored bodies leave the question open.
func (c *comparison) learnShared(difference template.Case) {
	if c.rules.Selected {
		return
	}
	stored := c.storedSample()
	mayBeShared := !c.isHome() && difference.MayBeShared(stored)
	boxes := difference.Boxes(stored)
	if !mayBeShared && len(boxes) == 0 {
		return // an edit of the page's own text
	}

	var asked []sibling
	var others []template.Witness
	agreeing := 0
	for s := range c.siblings() {
		if pair := s.blocks(); !looksReplaced(pair.Before, pair.After) {
			others = append(others, pair)
			if mayBeShared && difference.Concerns(pair) {
				agreeing++
			}
		}
		if asked = append(asked, s); len(asked)-agreeing >= enoughPages {
			break
		}
	}
	if mayBeShared && (agreeing > 0 || len(stored) == 0 && c.Home != "") {
		c.template.Add(difference.Shared(others, c.homeBlocks()))
	}
	if len(boxes) > 0 && !c.isHome() {
		c.template.Add(difference.Stale(others))
	}
	if difference.MayRotate(boxes, others) {
		c.learnRotation(difference, boxes, asked)
	}
}

// learnRotation reads pages again until one of the boxes is seen to differ from one request to the next.
func (c *comparison) learnRotation(difference template.Case, boxes []uint64, pages []sibling) {
	for i := range maxRefetches {
		first := pages[i%len(pages)]
		again := c.ask(Request{Kind: Again, Key: first.key, Round: i / len(pages)})
		if again == nil {
			continue
		}
		if keys := difference.Rotating(boxes, template.Witness{Before: first.after.Blocks, After: again.Blocks}); len(keys) > 0 {
			c.template.Add(keys)
			return
		}
	}
}
