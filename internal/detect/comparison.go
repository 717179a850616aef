package detect

import (
	"iter"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

const (
	// MaxDifferences bounds those that are recorded of one reading, and maxRecordedBytes each side of one.
	MaxDifferences   = 40
	maxRecordedBytes = 400
	// MaxStreaks bounds the places of a page whose history is kept.
	MaxStreaks = 200
)

// comparison is the working state of one call of Decide.
type comparison struct {
	inquiry
	old, now *extract.Document
	rules    Rules

	before, after *reading
	delta         change.Delta
	findings      []finding
	running       *[2]runningText
	// shared holds the differences that other pages have too.
	shared map[*change.Difference]bool
	result Decision
}

// finding is a difference with its verdict, which is "" while nothing has explained it.
type finding struct {
	*change.Difference
	id      string
	verdict source.Verdict
	reason  *problem.Problem
	told    bool
}

func (f *finding) judge(verdict source.Verdict, reason *problem.Problem) {
	f.verdict, f.reason = verdict, reason
}

// decide looks for reasons, those that cost no request first. What is left is the page's own.
func (c *comparison) decide() {
	c.before, c.after, c.shared = newReading(c.old), newReading(c.now), map[*change.Difference]bool{}
	c.delta = change.Align(c.before.blocks, c.after.blocks)
	for i := range c.delta.Differences {
		d := &c.delta.Differences[i]
		c.findings = append(c.findings, finding{Difference: d, id: c.placeOf(d)})
	}
	if c.findSoftError(); c.result.SoftError != nil {
		return
	}
	c.applyRules()
	c.findSlight()
	c.findMovedDates()
	if c.now.IsFile {
		c.judgeFile()
	}
	c.findKnownNoise()
	c.findRestyledExcerpts()
	c.findShared()
	c.findSiteUpdates()
	c.findRedesigned()
	c.findPeripheral()

	for f := range c.open() {
		f.judge(source.Own, ownByDefault)
	}
	for i := range c.findings {
		// The home page is compared whole, as a new banner or menu entry is the news there.
		f := &c.findings[i]
		around := f.verdict == source.SiteWide || f.verdict == source.Echo || f.verdict == source.Peripheral
		f.told = f.told || f.verdict == source.Own || around && c.isHome() && !c.now.IsFile && f.Block().Zone&maintext.Hidden == 0
	}
	if !c.rules.Extraction.Filters(c.now) {
		c.fetchAgain()
	}
	c.conclude()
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

func (c *comparison) applyRules() {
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
func (c *comparison) findSlight() {
	for f := range c.open() {
		switch f.Slight {
		case change.Token:
			f.judge(source.Noise, noiseToken)
		case change.Spelling:
			f.judge(source.Restyled, restyledSigns)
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
func (c *comparison) findMovedDates() {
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

func (c *comparison) conclude() {
	r := &c.result
	if told := c.delta.Where(func(i int, _ *change.Difference) bool { return c.findings[i].told }); !told.Empty() {
		r.Change, r.Entries, r.Previous = new(event.Change(told.Summary())), c.entries(), c.previous()
	} else {
		r.Replacement = nil
	}
	c.reportShared()
	r.Differences = c.record()
	c.compareTitles()
	for i := range c.findings {
		if f := &c.findings[i]; f.Slight == 0 && len(r.Streaks) < MaxStreaks {
			if r.Streaks == nil {
				r.Streaks = map[string]int{}
			}
			if r.Streaks[f.streak()] = c.Streaks[f.streak()] + 1; f.verdict != source.Restyled && c.isStamp(f) {
				r.Streaks[anyStamp] = c.Streaks[anyStamp] + 1
			}
		}
	}
}

// record gathers the findings by place and verdict. Where there are too many, those that were told come first.
func (c *comparison) record() (records []source.Difference) {
	extend := func(text *string, line string) {
		if line != "" && len(*text) < maxRecordedBytes {
			*text = change.Head(strings.TrimPrefix(*text+"\n"+line, "\n"), maxRecordedBytes)
		}
	}
	for _, told := range []bool{true, false} {
		limit := len(records) + MaxDifferences/2
		if !told {
			limit = MaxDifferences
		}
		for i := range c.findings {
			f := &c.findings[i]
			if f.told != told {
				continue
			}
			at := slices.IndexFunc(records, func(r source.Difference) bool { return r.ID == f.id && r.Verdict == f.verdict })
			if at < 0 && len(records) == limit {
				continue
			} else if at < 0 {
				at, records = len(records), append(records, source.Difference{ID: f.id, Verdict: f.verdict, Reason: f.reason.Error(), ReasonCode: f.reason.Code(), Told: told, Seen: c.Now})
			}
			removed, added := change.Contrast(f.Removed(), f.Added(), maxRecordedBytes/2)
			extend(&records[at].Removed, removed)
			extend(&records[at].Added, added)
		}
	}
	return records
}
