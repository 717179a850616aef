package detect

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

const (
	// maxRounds bounds the fetches of another page that are spent, once in a run, on finding a box that rotates.
	maxRounds = 8
	// doubtfulRounds is how often a page is fetched again where one fetch may agree by chance.
	doubtfulRounds = 4

	// RestlessVisits is how many visits in a row a place outside the content must have differed, before its next difference is noise.
	RestlessVisits = 3
)

// findKnownNoise judges the noise that needs no request.
func (c *comparison) findKnownNoise() {
	byWording, worded := make([]string, len(c.findings)), !c.isRewrittenFile()
	if worded {
		byWording = noise.In(c.delta)
	}
	for i := range c.findings {
		f := &c.findings[i]
		edited := worded && f.Was != nil && f.Is != nil && f.Was.Text != f.Is.Text
		switch b := f.Block(); {
		case f.verdict != "":
		case byWording[i] != "" && (!c.now.IsFile || !isRecord(b)): // a column of views is data
			f.judge(source.Noise, noiseKinds[byWording[i]])
		case c.Streaks[anyStamp] > 0 && c.isStamp(f):
			f.judge(source.Noise, noiseStamp)
		case edited && f.Alike && noise.SaysWhenSaved(f.Was.Text) && noise.SaysWhenSaved(f.Is.Text) && !c.inRunningText(f.Difference):
			f.judge(source.Noise, noiseSaved)
		case edited && noise.TracksFetch(f.Was.Text, f.Is.Text, c.Then, c.Now):
			f.judge(source.Noise, noiseFetchTime)
		case c.isKnownNoisy(f):
			f.judge(source.Noise, noiseKnown)
		case c.Streaks[f.streak()] >= RestlessVisits && !f.Any(isInside) && (!f.Any(mattersAnywhere) || b.HasPrice() && b.Entry != ""):
			f.judge(source.Noise, noiseRestless)
		}
	}
}

// streak names what a finding continues. Other words in the place of a figure that moves are news.
func (f *finding) streak() string {
	if f.Alike {
		return f.id + "~"
	}
	return f.id
}

// anyStamp is the place under which a page's stamps have their streak, which so outlasts a redesign.
const anyStamp = "stamp"

func (c *comparison) isStamp(f *finding) bool {
	return f.Was != nil && f.Is != nil && f.Was.Text != f.Is.Text && f.Is.Entry == "" &&
		noise.IsStamp(f.Was.Text, f.Is.Text, c.after.blocks[max(f.IsAt-1, 0)].Text, c.Now)
}

// tokens returns the words of a block and of its links.
func tokens(b *maintext.Block) []string {
	if b == nil {
		return nil
	}
	return change.Terms(b.Text + " " + strings.Join(b.Links, " "))
}

// stableEnds counts the tokens at which two blocks begin and end alike.
func stableEnds(a, b []string) (lead, trail int) {
	for lead < min(len(a), len(b)) && a[lead] == b[lead] {
		lead++
	}
	for lead+trail < min(len(a), len(b)) && a[len(a)-1-trail] == b[len(b)-1-trail] {
		trail++
	}
	return lead, trail
}

func endsKey(words []string, lead, trail int) uint64 {
	if len(words) < lead+trail {
		return 0
	}
	return xxh3.HashString(strings.Join(words[:lead], " ") + "\n" + strings.Join(words[len(words)-trail:], " "))
}

func (c *comparison) isKnownNoisy(f *finding) bool {
	return slices.ContainsFunc(c.Noisy[f.id], func(p source.NoisyPlace) bool {
		if p.Lead+p.Trail == 0 {
			return c.mayRotate(f)
		}
		return endsKey(tokens(f.Was), p.Lead, p.Trail) == p.Key && endsKey(tokens(f.Is), p.Lead, p.Trail) == p.Key
	})
}

func (c *comparison) isListed(f *finding) bool { return f.Main() && c.now.IsListing }

// mayRotate reports whether a difference is in a box whose whole text could be drawn by lot.
func (c *comparison) mayRotate(f *finding) bool {
	return !c.inRunningText(f.Difference) && !c.isListed(f) && f.Was != nil && f.Is != nil &&
		!f.Any(func(b *maintext.Block) bool { return mattersAnywhere(b) && (b.Main || b.Entry == "") })
}

// fetchAgain sets aside what would be told, and does not hold when the page is fetched again.
func (c *comparison) fetchAgain() {
	var doubted []*finding
	for i := range c.findings {
		if f := &c.findings[i]; f.verdict != source.Ruled && (f.told || c.shared[f.Difference] && !c.isToldOf(f)) {
			doubted = append(doubted, f)
		}
	}
	isSettled := func(f *finding) bool { return f.verdict == source.Noise }
	c.findRotating(doubted)
	// A difference that other pages have too has held at their fetches.
	doubted = slices.DeleteFunc(doubted, func(f *finding) bool { return isSettled(f) || c.shared[f.Difference] })
	for round := 0; len(doubted) > 0 && round < c.rounds(doubted); round++ {
		again := c.read(Request{Kind: Repeat, Key: c.Key, Round: round})
		if again == nil || again.Unread != nil || ErrorPage(again.Document) != nil && ErrorPage(c.now) == nil {
			return
		}
		if change.Align(c.after.blocks, again.blocks).Empty() {
			continue
		}
		if c.isOldReading(again, doubted) {
			c.result.Unsettled = true
			for _, f := range doubted {
				f.told = false
				f.judge(source.Noise, noiseWavered)
			}
			return
		}
		c.compareWith(again, doubted)
		doubted = slices.DeleteFunc(doubted, isSettled)
	}
}

// Wavered is the reason for a change that is not told yet, as the server still sends the old page too.
var Wavered = noiseWavered.Error()

func (c *comparison) isToldOf(f *finding) bool {
	shown, told := c.Told[sharedKey(identity(f, f.Block()))]
	return told && shown == (f.Is != nil)
}

func (c *comparison) rounds(doubted []*finding) int {
	if c.Wavering || slices.ContainsFunc(doubted, func(f *finding) bool { return !f.Alike && c.mayRotate(f) && len(c.Sample) == 0 }) {
		return doubtfulRounds
	}
	return 1
}

// isOldReading reports whether a fetch shows none of the differences, as when one of a site's servers lags.
func (c *comparison) isOldReading(again *reading, doubted []*finding) bool {
	differing := map[uint64]bool{}
	for _, d := range change.Align(c.before.blocks, again.blocks).Differences {
		differing[d.Block().Place] = differing[d.Block().Place] || d.Slight == 0
	}
	return !slices.ContainsFunc(doubted, func(f *finding) bool { return f.Any(func(b *maintext.Block) bool { return differing[b.Place] }) })
}

// compareWith sets aside the differences in the words that another fetch has changed again.
func (c *comparison) compareWith(again *reading, doubted []*finding) {
	moved := map[*maintext.Block]change.Difference{}
	rotating := map[uint64]bool{}
	for _, d := range change.Align(c.after.blocks, again.blocks).Differences {
		if d.Slight == 0 {
			moved[d.Was] = d
			rotating[d.Block().Place] = rotating[d.Block().Place] || !d.Alike
		}
	}
	for _, f := range doubted {
		next, unstable := moved[f.Is]
		inBox := !c.inRunningText(f.Difference) && !c.isListed(f)
		switch {
		case f.Is == nil:
			if again.texts[f.Was.Hash] > c.after.texts[f.Was.Hash] || rotating[f.Was.Place] && inBox {
				c.setAside(f, nil)
			}
		case !unstable:
			if rotating[f.Is.Place] && inBox && !f.Alike {
				c.setAside(f, nil)
			}
		case !next.Alike:
			c.setAside(f, &source.NoisyPlace{})
		case f.Was != nil:
			c.compareWords(f, tokens(f.Was), tokens(f.Is), tokens(next.Is))
		}
	}
}

// compareWords sets an edit aside if it lies wholly in the words that differ between two fetches.
func (c *comparison) compareWords(f *finding, was, is, next []string) {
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
	c.setAside(f, learned)
}

// setAside makes noise of a finding. What is learned spares the second fetch from then on.
func (c *comparison) setAside(f *finding, learned *source.NoisyPlace) {
	f.told = false
	f.judge(source.Noise, noiseBetweenFetches)
	if learned != nil && (learned.Lead+learned.Trail > 0 || c.mayRotate(f)) {
		learned.ID, learned.Seen = f.id, c.Now
		c.result.Noisy = append(c.result.Noisy, *learned)
	}
}

// findRotating fetches another page again and again, for the boxes in which the site's pages differ
// from each other and from before. So a box that draws on a few texts is found out once for the whole run.
func (c *comparison) findRotating(doubted []*finding) {
	for _, f := range doubted {
		if len(c.Sample) == 0 || !c.mayRotate(f) || !c.isCommonPlace(f.Is) {
			continue
		}
		shows := func(page *reading) (sum uint64) {
			for _, b := range page.places[f.Is.Place] {
				sum += withLinks(b)
			}
			return sum
		}
		others := slices.DeleteFunc(c.fewSiblings(), func(s sibling) bool { return s.after.places[f.Is.Place] == nil })
		stirred := slices.ContainsFunc(others, func(s sibling) bool { return shows(s.before) != shows(s.after) })
		alike := !slices.ContainsFunc(others, func(s sibling) bool { return shows(s.after) != shows(c.after) })
		for round := 0; stirred && !alike && round < maxRounds; round++ {
			again := c.read(Request{Kind: Again, Key: others[0].key, Round: round})
			if again == nil || again.places[f.Is.Place] == nil {
				break
			}
			if shows(again) != shows(others[0].after) {
				if c.rotatesWhole(others[0].after, again, f) {
					c.setAside(f, &source.NoisyPlace{})
				}
				break
			}
		}
	}
}

// rotatesWhole reports whether no block of a box stays from one fetch to the next, but for those that this page kept too.
func (c *comparison) rotatesWhole(first, second *reading, f *finding) bool {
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
