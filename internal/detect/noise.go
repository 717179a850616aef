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

// RestlessVisits is how many visits in a row a place outside the content must have differed, before its next difference is noise.
const RestlessVisits = 3

// findKnownNoise judges the noise that needs no request.
func findKnownNoise(c *comparison) {
	byWording, worded := make([]string, len(c.findings)), !c.isRewrittenFile()
	if worded {
		byWording = noise.In(c.delta)
	}
	for i := range c.findings {
		f := &c.findings[i]
		edited := worded && f.Was != nil && f.Is != nil && f.Was.Text != f.Is.Text
		switch b := f.Block(); {
		case f.verdict != "":
		case byWording[i] != "" && (!c.now.IsFile || !isRecord(b) && noiseKinds[byWording[i]] != noiseCounter): // in a file, rows and counts are data
			f.judge(source.Noise, noiseKinds[byWording[i]])
		case c.Streaks[anyStamp] > 0 && c.isStamp(f):
			f.judge(source.Noise, noiseStamp)
		case edited && f.Alike && noise.SaysWhenSaved(f.Was.Text) && noise.SaysWhenSaved(f.Is.Text) && !c.inRunningText(f.Difference):
			f.judge(source.Noise, noiseSaved)
		case edited && noise.TracksFetch(f.Was.Text, f.Is.Text, c.Then, c.Now):
			f.judge(source.Noise, noiseFetchTime)
		case isKnownNoisy(c, f):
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

func isKnownNoisy(c *comparison, f *finding) bool {
	return slices.ContainsFunc(c.Noisy[f.id], func(p source.NoisyPlace) bool {
		if p.Lead+p.Trail == 0 {
			return c.mayRotate(f)
		}
		return endsKey(tokens(f.Was), p.Lead, p.Trail) == p.Key && endsKey(tokens(f.Is), p.Lead, p.Trail) == p.Key
	})
}
