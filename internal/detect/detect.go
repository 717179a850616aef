// Package detect gives each difference between two readings of a page a verdict. A difference is told
// unless there is a reason not to, and the reasons come from the site's other pages, from the page's own
// history, and from fetching it again.
//
// It is pure. When it needs a page, it returns a Request in place of its verdicts; the caller makes it
// and asks again. So a recorded run can be replayed offline, and no verdict depends on the order in
// which pages were read.
package detect

import (
	"slices"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

// Rules are the user's corrections.
type Rules struct {
	// Extraction is what both readings were made under. It may be nil.
	Extraction *extract.Rules
	// Selected is true if the user has chosen the main content with a selector.
	Selected bool
	// Always says by place whether its differences are always told, or never.
	Always map[string]bool
}

// Decision is either the requests that Decide needs answered first, or its result.
type Decision struct {
	// Needs is what to add to Evidence.Answers. If it is not empty, no other field is set.
	Needs []Request
	// SoftError is set if the server sent something else in place of the page.
	SoftError *SoftError

	// Differences are all that were found, by place and verdict.
	Differences []source.Difference
	// Change holds those that are told. It is nil if none is.
	Change *event.Change
	// Previous holds the former values of the fields of a JSON document that the change is in.
	Previous event.Attributes
	// Entries is set if the change may only repeat the news of other pages.
	Entries *Entries
	// Replacement is set if the change has replaced the page's text. Pages whose replacements are the
	// same show a soft error, which the caller finds by comparing those of a run.
	Replacement *Replacement
	// Unsettled is true if the server still sends the old reading too. That one then stays, so that the
	// change is told when it has settled.
	Unsettled bool

	// Streaks replace those of the page.
	Streaks map[string]int
	// Shared is what the site has changed and not yet told. Template and Noisy add to what is known of it.
	Shared   []source.SharedChange
	Template []uint64
	Noisy    []source.NoisyPlace
}

// OnlyNoise reports whether the page reads as it did, but for what changes by itself.
func (d *Decision) OnlyNoise() bool {
	return !slices.ContainsFunc(d.Differences, func(diff source.Difference) bool { return diff.Verdict != source.Noise })
}

// Decide compares a page's stored reading with its new one. For a page that was not stored, old is nil.
// It changes none of its arguments.
func Decide(old, now *extract.Document, evidence Evidence, rules Rules) Decision {
	q := &inquiry{Evidence: evidence}
	var d Decision
	if old == nil {
		d.SoftError, d.Entries = softErrorOfNew(q, now), entriesOfNew(q.Subject, now)
	} else {
		old, now = withMovedValues(old, now, rules.Extraction)
		d = decide(compare(q, old, now, rules))
	}
	switch {
	case len(q.needs) > 0:
		return Decision{Needs: q.needs}
	case d.SoftError != nil:
		return Decision{SoftError: d.SoftError}
	}
	return d
}

// decide looks for reasons, those that cost no request first. What is left is the page's own.
func decide(c *comparison) (d Decision) {
	softError, replacement := findSoftError(c)
	if softError != nil {
		return Decision{SoftError: softError}
	}
	applyRules(c)
	findSlight(c)
	findMovedDates(c)
	if c.now.IsFile {
		judgeFile(c)
	}
	findKnownNoise(c)
	findRestyledExcerpts(c)
	findShared(c)
	findSiteUpdates(c)
	if findRedesigned(c) {
		d.Shared = []source.SharedChange{{Design: true}}
	}
	findPeripheral(c)
	tellTheRest(c)
	if !c.rules.Extraction.Filters(c.now) {
		d.Noisy, d.Unsettled = fetchAgain(c)
	}

	if told := c.delta.Where(func(i int, _ *change.Difference) bool { return c.findings[i].told }); !told.Empty() {
		d.Change, d.Entries, d.Previous, d.Replacement = new(event.Change(told.Summary())), toldEntries(c), formerValues(c), replacement
	}
	reportShared(c, &d)
	d.Differences, d.Streaks = record(c), streaks(c)
	compareTitles(c, &d)
	return d
}

func tellTheRest(c *comparison) {
	for f := range c.open() {
		f.judge(source.Own, ownByDefault)
	}
	for i := range c.findings {
		// The home page is compared whole, as a new banner or menu entry is the news there.
		f := &c.findings[i]
		around := f.verdict == source.SiteWide || f.verdict == source.Echo || f.verdict == source.Peripheral
		f.told = f.told || f.verdict == source.Own || around && c.isHome() && !c.now.IsFile && f.Block().Zone&maintext.Hidden == 0
	}
}

// Differs compares the main text of two readings, with no further evidence. It reports whether that
// differs, and whether some of it is gone.
func Differs(old, now *extract.Document, shared *template.Template) (differs, lost bool) {
	delta := noise.Without(change.Compare(shared.Apply(old.Blocks), shared.Apply(now.Blocks)))
	return !delta.Empty(), slices.ContainsFunc(delta.Differences, func(d change.Difference) bool { return d.Was != nil })
}
