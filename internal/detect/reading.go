package detect

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/weburl"
)

// minProseBytes is the length from which a block is a sentence, and not a label.
const minProseBytes = 40

// reading is all that one reading of a page conveys, counted for looking things up.
type reading struct {
	*extract.Document
	// blocks holds the document's Blocks and Extras, in order.
	blocks []maintext.Block
	// texts and keys count the blocks by what they say, and by that and where.
	texts, keys map[uint64]int
	places      map[uint64][]*maintext.Block

	terms     map[string]bool
	linkLists map[int32]bool
	runs      []furnitureRun
}

func newReading(d *extract.Document) *reading {
	r := &reading{Document: d, blocks: d.Blocks, texts: map[uint64]int{}, keys: map[uint64]int{}, places: map[uint64][]*maintext.Block{}}
	if len(d.Extras) > 0 {
		r.blocks = slices.Concat(d.Blocks, d.Extras)
		slices.SortStableFunc(r.blocks, func(a, b maintext.Block) int { return cmp.Compare(a.First, b.First) })
	}
	for i := range r.blocks {
		b := &r.blocks[i]
		r.texts[b.Hash]++
		r.keys[b.Hash^b.Place]++
		if len(b.Links) > 0 {
			r.texts[withLinks(b)]++
		}
		r.places[b.Place] = append(r.places[b.Place], b)
	}
	return r
}

// withLinks identifies a block by its text and its targets.
func withLinks(b *maintext.Block) uint64 {
	if len(b.Links) == 0 {
		return b.Hash
	}
	return b.Hash ^ xxh3.HashString(strings.Join(b.Links, " "))
}

// termsOf returns a text's words in lower case, with one for each date however that is spelled.
func termsOf(text string) []string { return change.Terms(noise.Canonical(text)) }

// has reports whether a word is anywhere on the page.
func (r *reading) has(term string) bool {
	if r.terms == nil {
		r.terms = map[string]bool{}
		for i := range r.blocks {
			for _, t := range termsOf(r.blocks[i].Text) {
				r.terms[t] = true
			}
		}
	}
	return r.terms[term]
}

// amongLinks reports whether at least half of the blocks in a block's division are links.
func (r *reading) amongLinks(b *maintext.Block) bool {
	if r.linkLists == nil {
		balance := map[int32]int{}
		for i := range r.blocks {
			if b := &r.blocks[i]; b.IsLink {
				balance[b.Division]++
			} else {
				balance[b.Division]--
			}
		}
		r.linkLists = map[int32]bool{}
		for division, n := range balance {
			r.linkLists[division] = n >= 0
		}
	}
	return r.linkLists[b.Division]
}

func isInside(b *maintext.Block) bool { return b.Inside || b.Main }

func isProse(b *maintext.Block) bool {
	return b.Kind != maintext.Heading && b.Kind != maintext.Embed && !b.IsLink && len(b.Text) >= minProseBytes
}

// fileLabel matches "Results (PDF, 20 KB)", whose address may not name a file.
var fileLabel = regexp.MustCompile(`(?i)[(\[]\.?(?:pdf|docx?|xlsx?|od[ts]|csv)\b`)

// mattersAnywhere recognises a price, a notice, a document or a way to get in touch.
func mattersAnywhere(b *maintext.Block) bool {
	return b.HasPrice() || b.Zone&(maintext.Notice|maintext.Consent|maintext.Hidden) == maintext.Notice ||
		len(b.Links) > 0 && fileLabel.MatchString(b.Text) ||
		slices.ContainsFunc(b.Links, func(link string) bool { return weburl.NamesDocument(link) || strings.HasPrefix(link, "tel:") })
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
