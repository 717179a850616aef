package detect

import (
	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/source"
)

func applyRules(c *comparison) {
	for f := range c.open() {
		switch always, ruled := c.rules.Always[f.id]; {
		case always:
			f.judge(source.Ruled, ruledAlways)
			f.told = true
		case ruled:
			f.judge(source.Ruled, ruledNever)
		case c.rules.Selected && !f.Any(isInside):
			f.judge(source.Ruled, ruledUnselected)
		}
	}
}

// findSlight judges what the two readings alone explain.
func findSlight(c *comparison) {
	for f := range c.open() {
		switch f.Slight {
		case change.Token:
			f.judge(source.Noise, noiseToken)
		case change.Spelling:
			if c.now.IsFile && isRecord(f.Is) {
				f.judge(source.Restyled, restyledRow)
			} else {
				f.judge(source.Restyled, restyledSigns)
			}
		case change.Order:
			f.judge(source.Restyled, restyledOrder)
		case change.Recut:
			f.judge(source.Restyled, restyledLayout)
		default:
			if f.Was != nil && f.Is != nil && f.Was.Text != f.Is.Text && !c.isRewrittenFile() && noise.Respelled(f.Removed(), f.Added()) {
				f.judge(source.Restyled, restyledDate)
			}
		}
	}
}

// findMovedDates finds the dates in a new format that the alignment took for one line gone and another come.
func findMovedDates(c *comparison) {
	const maxCompared = 8
	var went []*finding
	for f := range c.open() {
		if f.Is == nil && len(went) < maxCompared {
			went = append(went, f)
		}
	}
	for f := range c.open() {
		for _, other := range went {
			if f.Was == nil && f.verdict+other.verdict == "" && f.Is.Place == other.Was.Place && f.Is.Entry == other.Was.Entry &&
				f.Is.Text != other.Was.Text && noise.Respelled(other.Was.Text, f.Is.Text) {
				f.judge(source.Restyled, restyledDate)
				other.judge(source.Restyled, restyledDate)
			}
		}
	}
}
