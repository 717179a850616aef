package site

import (
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// pageState is the state of a known page in this run.
type pageState uint8

const (
	// The three states of a page that is not due differ only in how the run counts them.
	notDue pageState = iota + 1
	notDueExcluded
	notDueRedirect
	paused
	// unclaimed pages have been deleted, and are visited only if a link leads to them.
	unclaimed
	// unlinked pages have no content. They are visited if a link still leads to them, and forgotten if none does.
	unlinked
	queued
	// queuedOffline pages are extracted again from their stored body.
	queuedOffline
	// entered pages were visited on the way to the home page, before the queue was opened.
	entered
	settled
)

// isNotDue reports whether the page is inside its window.
func (s pageState) isNotDue() bool {
	return s == notDue || s == notDueExcluded || s == notDueRedirect || s == queuedOffline
}

// planner decides what a run does about each page that the stores know.
type planner struct {
	run     *ingest.Run
	visitor *visit.Visitor
	policy  revisit.Policy
}

func (p planner) stateOf(record *ingest.Record, address weburl.URL) pageState {
	page, c, bounds := &record.Page, &record.Copy, p.visitor.Bounds
	_, forced := bounds.Forced[record.Key()]
	// A page that the settings take in again needs no link to be found.
	if c.Forgotten && page.Key == "" && (!c.HasHistory() || !bounds.Reaches(address)) {
		return unclaimed
	}
	hasNoContent := !c.HasHistory() && (page.State == source.Excluded || page.State == source.Redirect)
	asked := forced || p.run.SinglesOut(address)
	switch s := p.byRecord(record, address, forced); {
	case page.Reason == source.Trap && asked:
		return unclaimed
	case s == queued && hasNoContent && page.FoundOn != "" && !asked && !bounds.Scope.IsEntrance(page.Key):
		return unlinked
	default:
		return s
	}
}

func (p planner) byRecord(record *ingest.Record, address weburl.URL, forced bool) pageState {
	page, c, bounds := &record.Page, &record.Copy, p.visitor.Bounds
	switch {
	case p.run.Names(address):
		return queued
	case p.run.Partial():
		return notDueRedirect // a partial run does not count what it leaves alone
	case p.run.Full, c.Held != "", bounds.Scope.IsEntrance(record.Key()), !record.InSync(), page.ExcludedUnfetched(), p.due(page, address):
		return queued
	case !forced && (!bounds.Reaches(address) || p.run.Robots.CachedRefusal(address) != nil):
		return queued
	case page.State == source.Paused:
		return paused
	case page.State == source.Redirect:
		return notDueRedirect
	case forced != c.Forced, forced && !c.Stored(), !forced && settingsDisagree(&p.run.Source, page), p.visitor.Renderer.Outdated(c, address):
		return queued
	case p.visitor.UnderOldRules(c) && c.Stored():
		return queuedOffline
	case p.visitor.UnderOldRules(c) && c.Withheld == source.Duplicate:
		return queued
	case page.State == source.Excluded:
		return notDueExcluded
	}
	return notDue
}

func (p planner) due(page *source.Page, address weburl.URL) bool {
	if p.run.Interim {
		if _, overridden := p.run.Source.Overrides.Revisit(address); !overridden {
			return false
		}
	}
	return p.policy.Due(page, p.run.Started)
}

// settingsDisagree reports whether the settings now say something else about a page than they did at its last visit.
func settingsDisagree(s *source.Source, page *source.Page) bool {
	switch page.Reason {
	case source.FormatDisabled:
		return s.Wants(page.FileType)
	case source.TooLarge:
		return page.Size <= int64(s.MaxSize)
	case source.NoIndex:
		return !s.ObeysNoIndex()
	default:
		return page.Stored() && (!s.Wants(page.FileType) || page.Size > int64(s.MaxSize))
	}
}
