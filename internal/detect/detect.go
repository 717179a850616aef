// Package detect decides what a new reading of a page means: a change, a soft error, or nothing.
//
// It is pure. When it needs another page, or the same page again, it returns a Request in place
// of a verdict; the caller makes it and asks again. So a recorded run can be replayed offline, and
// no verdict depends on the order in which pages were read.
package detect

import (
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
)

// Rules are the user's corrections.
type Rules struct {
	// Extraction is what both readings were made under. It may be nil.
	Extraction *extract.Rules
	// Selected is true if the user has chosen the main content with a selector.
	Selected bool
}

// Decision is either the requests that Decide needs answered first, or its result.
type Decision struct {
	// Needs is what to add to Evidence.Answers. If it is not empty, no other field is set.
	Needs []Request

	// SoftError is set if the server sent something else in place of the page.
	SoftError *SoftError
	// Change is nil unless the page has changed.
	Change *event.Change
	// Replacement is set if the change has replaced the page's text. Pages whose replacements are the
	// same show a soft error, which the caller finds by comparing those of a run.
	Replacement *Replacement
	// Text is the page's own text. OldText is that of the old reading, and is set only if nothing changed.
	Text, OldText string
	// Learned holds the keys to add to the site's template.
	Learned []uint64
}

// SoftError is a failure that a server sent with status 200.
type SoftError struct {
	Reason source.Reason
	Detail string
	// SiteWide is true if other pages have failed in the same way.
	SiteWide bool
}

// Decide compares a page's stored reading with its new one. For a page that was not stored, old is nil.
// It changes none of its arguments.
func Decide(old, now *extract.Document, evidence Evidence, rules Rules) Decision {
	c := &comparison{old: old, now: now, inquiry: inquiry{Evidence: evidence}, rules: rules, template: template.Over(evidence.Template)}
	var d Decision
	if old == nil {
		d = c.decideNew()
	} else {
		d = c.decideStored()
	}
	switch {
	case len(c.needs) > 0:
		return Decision{Needs: c.needs}
	case d.SoftError == nil:
		d.Text, d.Learned = c.template.Text(now.Blocks), c.template.Hashes()
	}
	return d
}
