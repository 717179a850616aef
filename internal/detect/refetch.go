package detect

import (
	"slices"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

const (
	// maxRounds bounds the fetches of another page that are spent, once in a run, on finding a box that rotates.
	maxRounds = 8
	// doubtfulRounds is how often a page is fetched again where one fetch may agree by chance.
	doubtfulRounds = 4
)

// refetch tests differences against further fetches, and gathers the places that prove noisy.
type refetch struct {
	*comparison
	noisy []source.NoisyPlace
}

// fetchAgain sets aside what would be told, and does not hold when the page is fetched again.
// It returns what Decision has as Noisy and Unsettled.
func fetchAgain(c *comparison) (noisy []source.NoisyPlace, unsettled bool) {
	r := &refetch{comparison: c}
	var doubted []*finding
	for i := range c.findings {
		if f := &c.findings[i]; f.verdict != source.Ruled && (f.told || f.shared && !c.isToldOf(f)) {
			doubted = append(doubted, f)
		}
	}
	isSettled := func(f *finding) bool { return f.verdict == source.Noise }
	r.findRotating(doubted)
	// A difference that other pages have too has held at their fetches.
	doubted = slices.DeleteFunc(doubted, func(f *finding) bool { return isSettled(f) || f.shared })
	for round := 0; len(doubted) > 0 && round < r.rounds(doubted); round++ {
		again := c.read(Request{Kind: Repeat, Key: c.Key, Round: round})
		if again == nil || again.Unread != nil || ErrorPage(again.Document) != nil && ErrorPage(c.now) == nil {
			break
		}
		if _, moved := withMovedValues(c.old, again.Document, c.rules.Extraction); moved != again.Document {
			again = newReading(moved)
		}
		if change.Align(c.after.blocks, again.blocks).Empty() {
			continue
		}
		if r.isOldReading(again, doubted) {
			for _, f := range doubted {
				f.told = false
				f.judge(source.Noise, noiseWavered)
			}
			return r.noisy, true
		}
		r.compareWith(again, doubted)
		doubted = slices.DeleteFunc(doubted, isSettled)
	}
	return r.noisy, false
}

// Wavered is the reason for a change that is not told yet, as the server still sends the old page too.
var Wavered = noiseWavered.Error()

func (r *refetch) rounds(doubted []*finding) int {
	if r.Wavering || slices.ContainsFunc(doubted, func(f *finding) bool { return !f.Alike && r.mayRotate(f) && len(r.Sample) == 0 }) {
		return doubtfulRounds
	}
	return 1
}

// isOldReading reports whether a fetch shows none of the differences, as when one of a site's servers lags.
func (r *refetch) isOldReading(again *reading, doubted []*finding) bool {
	differing := map[uint64]bool{}
	for _, d := range change.Align(r.before.blocks, again.blocks).Differences {
		differing[d.Block().Place] = differing[d.Block().Place] || d.Slight == 0
	}
	return !slices.ContainsFunc(doubted, func(f *finding) bool { return f.Any(func(b *maintext.Block) bool { return differing[b.Place] }) })
}

// compareWith sets aside the differences in the words that another fetch has changed again.
func (r *refetch) compareWith(again *reading, doubted []*finding) {
	moved := map[*maintext.Block]change.Difference{}
	rotating := map[uint64]bool{}
	for _, d := range change.Align(r.after.blocks, again.blocks).Differences {
		if d.Slight == 0 {
			moved[d.Was] = d
			rotating[d.Block().Place] = rotating[d.Block().Place] || !d.Alike
		}
	}
	for _, f := range doubted {
		next, unstable := moved[f.Is]
		inBox := !r.inRunningText(f.Difference) && !r.isListed(f)
		switch {
		case f.Is == nil:
			if again.texts[f.Was.Hash] > r.after.texts[f.Was.Hash] || rotating[f.Was.Place] && inBox {
				r.setAside(f, nil)
			}
		case !unstable:
			if rotating[f.Is.Place] && inBox && !f.Alike {
				r.setAside(f, nil)
			}
		case !next.Alike:
			r.setAside(f, &source.NoisyPlace{})
		case f.Was != nil:
			r.compareWords(f, tokens(f.Was), tokens(f.Is), tokens(next.Is))
		}
	}
}

// compareWords sets an edit aside if it lies wholly in the words that differ between two fetches.
func (r *refetch) compareWords(f *finding, was, is, next []string) {
	edited, varying := change.EditedWords(was, is), change.EditedWords(next, is)
	if len(varying) > 0 && 2*len(varying) < len(is) && f.Alike && slices.ContainsFunc(edited, func(i int) bool {
		_, found := slices.BinarySearch(varying, i)
		return !found
	}) {
		return
	}
	var learned *source.NoisyPlace
	if lead, trail := stableEnds(is, next); len(is)-lead-trail <= len(varying)+1 {
		learned = &source.NoisyPlace{Lead: lead, Trail: trail, Key: endsKey(is, lead, trail)}
	}
	r.setAside(f, learned)
}

// setAside makes noise of a finding. What is learned spares the second fetch from then on.
func (r *refetch) setAside(f *finding, learned *source.NoisyPlace) {
	f.told = false
	f.judge(source.Noise, noiseBetweenFetches)
	if learned != nil && (learned.Lead+learned.Trail > 0 || r.mayRotate(f)) {
		learned.ID, learned.Seen = f.id, r.Now
		r.noisy = append(r.noisy, *learned)
	}
}

// findRotating fetches another page again and again, for the boxes in which the site's pages differ
// from each other and from before. So a box that draws on a few texts is found out once for the whole run.
func (r *refetch) findRotating(doubted []*finding) {
	for _, f := range doubted {
		if len(r.Sample) == 0 || !r.mayRotate(f) || !r.isCommonPlace(f.Is) {
			continue
		}
		shows := func(page *reading) (sum uint64) {
			for _, b := range page.places[f.Is.Place] {
				sum += withLinks(b)
			}
			return sum
		}
		others := slices.DeleteFunc(r.fewSiblings(), func(s sibling) bool { return s.after.places[f.Is.Place] == nil })
		stirred := slices.ContainsFunc(others, func(s sibling) bool { return shows(s.before) != shows(s.after) })
		alike := !slices.ContainsFunc(others, func(s sibling) bool { return shows(s.after) != shows(r.after) })
		for round := 0; stirred && !alike && round < maxRounds; round++ {
			again := r.read(Request{Kind: Again, Key: others[0].key, Round: round})
			if again == nil || again.places[f.Is.Place] == nil {
				break
			}
			if shows(again) != shows(others[0].after) {
				if rotatesWhole(others[0].after, again, f) {
					r.setAside(f, &source.NoisyPlace{})
				}
				break
			}
		}
	}
}

// rotatesWhole reports whether no block of a box stays from one fetch to the next, but for those that this page kept too.
func rotatesWhole(first, second *reading, f *finding) bool {
	was, is := first.places[f.Is.Place], second.places[f.Is.Place]
	if len(was) == 1 && len(is) == 1 {
		// A token in a line leaves the rest of it to be watched.
		a, b := tokens(was[0]), tokens(is[0])
		lead, trail := stableEnds(a, b)
		ownLead, ownTrail := stableEnds(tokens(f.Was), tokens(f.Is))
		return ownLead >= lead && ownTrail >= trail || 2*(lead+trail) < len(a)
	}
	return !f.Alike || f.Is.IsLink
}
