package site

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/trap"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// maxSampleBlocks keeps a huge page from waiting, in memory, for the template.
const maxSampleBlocks = 10_000

// worker is what the goroutines that visit pages share. It is safe for concurrent use once they have started.
type worker struct {
	*visit.Visitor
	job        *ingest.Job
	robots     *ingest.Robots
	hints      *hints
	traps      trap.Detector
	companions trap.Companions
	learning   atomic.Bool
	leftOut    leftOut
}

// remember takes in a page of an earlier run.
func (w *worker) remember(record *ingest.Record, address weburl.URL) {
	page, c, scope := &record.Page, &record.Copy, &w.Bounds.Scope
	w.Renderer.Remember(c)
	if page.Reason == source.Trap && !w.companions.Recall(address, page.FoundOn, page.Detail.Error()) {
		w.traps.Recall(address)
	}
	if !c.Stored() {
		return
	}
	w.companions.Observe(address, page.FoundOn, false)
	if c.FileType == source.HTMLType && !c.Missing && c.Held == "" && !scope.IsEntrance(c.Key) && scope.Contains(address) {
		w.Evidence.Consider(address, *scope)
	}
}

// suspectsTrap reports whether a page may be cut as part of a trap, unless a sitemap lists it.
func (w *worker) suspectsTrap(t *visit.Task) bool {
	return t.Lead.Tier == source.Doubtful || t.Page.Reason == source.Trap || w.companions.GivenUp(t.URL, t.FoundOn())
}

// screen decides what can be decided about a page without a request. Its Outcome is Read if that is nothing.
func (w *worker) screen(t *visit.Task, listed bool) (ending visit.Ending, fileType string) {
	if !w.Bounds.Reaches(t.URL) {
		return visit.Ending{Outcome: visit.OutOfScope}, ""
	}
	if why := w.robots.CachedRefusal(t.URL); why != nil {
		return visit.Exclusion(source.Robots, why), ""
	}
	// An extension can mislead, so what an earlier answer said counts for more.
	if fileType = filetype.ByExtension(t.URL.Path()); t.Copy.Stored() {
		fileType = t.Copy.FileType
	}
	if fileType != "" && !w.job.Source.Wants(fileType) && !w.Bounds.Scope.IsEntrance(t.Key) {
		return visit.Exclusion(source.FormatDisabled, nil), fileType
	}
	named := listed && w.job.Source.SignIn == "" || w.job.Names(t.URL) || w.Bounds.Scope.IsEntrance(t.Key)
	if !named && w.acts(t) {
		return visit.Exclusion(source.Acts, nil), ""
	}
	if listed || t.Copy.Key != "" || w.job.Names(t.URL) {
		return ending, ""
	}
	why := w.companions.Check(t.URL, t.FoundOn())
	if why == nil {
		why = w.traps.Check(t.URL, t.Lead.Barren)
	}
	if why != nil {
		ending = visit.Exclusion(source.Trap, why)
	}
	return ending, ""
}

// acts reports whether a request for a page may do something. The text of a link is known only when it is first seen.
func (w *worker) acts(t *visit.Task) bool {
	didBefore := t.Page.Reason == source.Acts
	// A cookie may be no more than a consent, so a page that has been stored with it stays.
	if s := &w.job.Source; s.SignIn != "" || s.SendsSession() && !t.Copy.Stored() {
		return didBefore || t.URL.ActsForMember(t.Lead.Text)
	}
	return t.URL.Acts(t.Lead.NoFollow || didBefore)
}

// visit reads a page, and queues where it leads.
func (w *worker) visit(ctx context.Context, job *candidate) *candidate {
	v := &candidate{sequence: job.sequence, reserved: job.reserved}
	if v.Result, v.err = w.Visit(ctx, job.Task); v.err != nil {
		return v
	}
	page := v.Document
	switch {
	case v.Ending.Outcome == visit.Redirected:
		v.links, v.hasLinks, v.err = []string{v.Ending.Target.String()}, true, w.followRedirect(ctx, v)
	case page != nil:
		w.companions.Observe(v.URL, v.FoundOn(), !page.IsFile && v.Ending.Reason == source.NoIndex && v.NoFollow)
		if v.Fetched.Barren = v.Copy.Barren; v.Copy.Key == "" && !page.IsFile {
			v.Fetched.Barren = w.traps.Observe(v.URL, v.Lead.Barren, page.Title, page.Blocks)
		}
		if v.hasLinks = true; !v.NoFollow && !w.Bounds.Scope.Single() {
			v.links, v.err = w.followLinks(ctx, v)
		}
	}
	if v.FormerLinks = nil; page != nil { // they would keep their document in memory
		v.Fetched.Published, v.contentLinks = page.Published(), page.ContentLinks()
		v.covered = w.hints.cover(v.Key, page)
	}
	if page != nil && !v.Home && (!w.learning.Load() || len(page.Blocks) > maxSampleBlocks) {
		v.text, v.Document = w.Text(page), nil
	}
	return v
}

func (w *worker) followRedirect(ctx context.Context, v *candidate) error {
	target := v.Ending.Target
	if v.Home || !w.Bounds.Reaches(target) { // the coordinator follows the source's own address
		return nil
	}
	claimed, err := w.job.Frontier.Claim(ctx, []string{target.Key()})
	if err != nil || len(claimed) == 0 {
		return err
	}
	lead := leadTo(target, v.Key, v.Lead.Barren)
	lead.Text, lead.Hops, lead.Exposed = v.Lead.Text, v.Lead.Hops+1, v.Lead.Exposed
	return w.job.Frontier.Push(ctx, lead)
}

// followLinks queues the links that are new to the run, and returns them all.
func (w *worker) followLinks(ctx context.Context, v *candidate) ([]string, error) {
	page := v.Document
	keys, links := make([]string, len(page.Links)), make([]string, len(page.Links))
	for i, link := range page.Links {
		keys[i], links[i] = link.URL.Key(), link.URL.String()
	}
	claimed, err := w.job.Frontier.Claim(ctx, keys)
	if err != nil {
		return nil, err
	}
	former := make(map[string]bool, len(v.FormerLinks))
	for _, link := range v.FormerLinks {
		former[link.URL.Key()] = true
	}
	var leads []source.Lead
	for _, i := range claimed {
		if link := page.Links[i]; w.Bounds.Reaches(link.URL) && (!w.job.Partial() || w.job.Names(link.URL)) {
			lead := leadTo(link.URL, v.Key, v.Fetched.Barren)
			lead.Exposed, lead.Text, lead.NoFollow = v.Exposed || former[keys[i]], page.LinkText(link), link.NoFollow
			leads = append(leads, lead)
		} else if w.Bounds.Baseline == nil && (!w.Bounds.Scope.OnHost(link.URL) || !w.Bounds.Scope.Excludes(link.URL)) {
			w.leftOut.add(&w.job.Source, filetype.ByExtension(link.URL.Path())) // --files would take it from anywhere
		}
	}
	return links, w.job.Frontier.Push(ctx, leads...)
}

func (w *worker) report() []error {
	return slices.DeleteFunc(append(w.traps.Report(), w.companions.Report(), w.leftOut.report(&w.job.Source)), func(warning error) bool { return warning == nil })
}

func leadTo(address weburl.URL, from string, barren int) source.Lead {
	lead := source.Lead{Address: address.String(), From: from, Barren: barren}
	if barren > trap.BarrenStep {
		lead.Tier = source.Doubtful
	}
	return lead
}
