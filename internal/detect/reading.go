package detect

import (
	"cmp"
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
