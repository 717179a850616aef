package detect

import (
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// comparison is two readings of a page, with the differences that the rules pass verdicts on.
type comparison struct {
	*inquiry
	old, now *extract.Document
	rules    Rules

	before, after *reading
	delta         change.Delta
	findings      []finding
	running       *[2]runningText
}

// finding is a difference with its verdict, which is "" while nothing has explained it.
type finding struct {
	*change.Difference
	id      string
	verdict source.Verdict
	reason  *problem.Problem
	told    bool
	// shared is true if other pages have the difference too.
	shared bool
}

func (f *finding) judge(verdict source.Verdict, reason *problem.Problem) {
	f.verdict, f.reason = verdict, reason
}

func compare(q *inquiry, old, now *extract.Document, rules Rules) *comparison {
	c := &comparison{inquiry: q, old: old, now: now, rules: rules, before: newReading(old), after: newReading(now)}
	c.delta = change.AlignRespelled(c.before.blocks, c.after.blocks, respelledRows(c.before, c.after))
	for i := range c.delta.Differences {
		d := &c.delta.Differences[i]
		c.findings = append(c.findings, finding{Difference: d, id: c.placeOf(d)})
	}
	return c
}

// open yields the findings that have no verdict yet.
func (c *comparison) open() iter.Seq[*finding] {
	return func(yield func(*finding) bool) {
		for i := range c.findings {
			if f := &c.findings[i]; f.verdict == "" && !yield(f) {
				return
			}
		}
	}
}

// side returns the reading that has a difference's block, and its index there.
func (c *comparison) side(d *change.Difference) (*reading, int) {
	if d.Is != nil {
		return c.after, d.IsAt
	}
	return c.before, d.WasAt
}

// placeOf names the place of a difference, so that the next one there has the same name on any page of
// the site. A box, or a list in it, is one place. In running text, so is each line: it is known by its
// first words, or if those have changed, by the block above it.
func (c *comparison) placeOf(d *change.Difference) string {
	page, at := c.side(d)
	b, anchor := d.Block(), ""
	first := func(b *maintext.Block) string {
		words := strings.SplitN(b.Text, " ", 3)
		label := strings.Join(words[:min(max(len(words)-1, 1), 2)], " ")
		if at := strings.IndexAny(label, "0123456789"); at >= 0 {
			label = label[:at]
		}
		return label
	}
	const maxCounted = 500
	switch neighbours := page.places[b.Place]; {
	case len(neighbours) == 1, b.IsLink, b.Entry != "", d.Slight == change.Order:
	case d.Was != nil && d.Is != nil && first(d.Was) == first(d.Is) && first(b) != "":
		anchor = first(b)
		for _, other := range neighbours[:min(len(neighbours), maxCounted)] {
			if other.First < b.First && first(other) == first(b) {
				anchor += "+"
			}
		}
	case b.Unit == 0 && at > 0 && page.blocks[at-1].Place == b.Place:
		anchor = page.blocks[at-1].Text
	}
	return fmt.Sprintf("%08x", uint32(xxh3.HashStringSeed(anchor, b.Place)))
}

// runningText is where a page's own prose stands in one of its readings.
type runningText struct {
	divisions   map[int32]bool
	first, last int32
}

// runningTextOf finds the prose that a page has kept and does not share with its site.
func (c *comparison) runningTextOf(page, other *reading) runningText {
	text := runningText{divisions: map[int32]bool{}, first: math.MaxInt32}
	edited := map[*maintext.Block]bool{}
	for i := range c.findings {
		if f := &c.findings[i]; f.Alike && f.Main() && !c.isKnownShared(f.Was) {
			edited[f.Was], edited[f.Is] = true, true
		}
	}
	for i := range page.blocks {
		b := &page.blocks[i]
		// An edited paragraph that stands alone in its box may be a banner.
		kept := other.texts[b.Hash] > 0 || edited[b] && len(page.places[b.Place]) > 1
		if b.Main && isProse(b) && b.Entry == "" && kept && !c.isKnownShared(b) {
			text.divisions[b.Division] = true
			text.first, text.last = min(text.first, b.First), b.Last
		}
	}
	return text
}

// inRunningText reports whether a difference stands among the page's own paragraphs.
func (c *comparison) inRunningText(d *change.Difference) bool {
	texts := c.runningTexts()
	holds := func(text runningText, b *maintext.Block) bool {
		return b != nil && (b.Main || b.Inside && b.Zone == 0) && (text.divisions[b.Division] || text.surrounds(b))
	}
	return c.now.IsFile || holds(texts[0], d.Was) || holds(texts[1], d.Is)
}

// amidProse reports whether the page has prose of its own both above and below a difference.
func (c *comparison) amidProse(d *change.Difference) bool {
	texts := c.runningTexts()
	return texts[0].surrounds(d.Was) || texts[1].surrounds(d.Is)
}

func (t runningText) surrounds(b *maintext.Block) bool {
	return b != nil && t.first < b.First && b.First < t.last
}

// runningTexts returns that of the old reading, and that of the new.
func (c *comparison) runningTexts() *[2]runningText {
	if c.running == nil {
		c.running = &[2]runningText{c.runningTextOf(c.before, c.after), c.runningTextOf(c.after, c.before)}
	}
	return c.running
}

func (c *comparison) isListed(f *finding) bool { return f.Main() && c.now.IsListing }

// mayRotate reports whether a difference is in a box whose whole text could be drawn by lot.
func (c *comparison) mayRotate(f *finding) bool {
	return !c.inRunningText(f.Difference) && !c.isListed(f) && f.Was != nil && f.Is != nil &&
		!f.Any(func(b *maintext.Block) bool { return mattersAnywhere(b) && (b.Main || b.Entry == "") })
}
