package testapp

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/export"
)

// Pages returns the catalog's pages by path.
func (w *World) Pages() map[string]pages.Page {
	w.T.Helper()
	all, err := w.App.Pages.All(w.T.Context(), Name, "")
	w.Check(err)
	pages := map[string]pages.Page{}
	for page, err := range all {
		w.Check(err)
		pages[w.Path(page.URL)] = page
	}
	return pages
}

// WantStored checks which paths have stored content.
func (w *World) WantStored(paths ...string) {
	w.T.Helper()
	var stored []string
	for path, page := range w.Pages() {
		if page.Stored {
			stored = append(stored, path)
		}
	}
	w.WantSame("stored pages", paths, stored)
}

// WantPage checks a page's state and the reason for it.
func (w *World) WantPage(path string, state source.State, reason source.Reason) pages.Page {
	w.T.Helper()
	page := w.Pages()[path]
	if page.State != state || page.Reason != reason {
		w.T.Errorf("%s is %q for %q (%s), want %q for %q", path, page.State, page.Reason, page.Detail, state, reason)
	}
	return page
}

// Events returns the events since the last call.
func (w *World) Events() []event.Event {
	w.T.Helper()
	var logged []event.Event
	for e, err := range w.App.Events.Read(w.T.Context(), events.Request{After: w.Seen}) {
		w.Check(err)
		// Those two only keep records exact, which the tests of exports look at.
		if w.Seen = e.Sequence; e.Type != event.SiteReindexed && e.Type != event.ItemReindexed {
			logged = append(logged, *e)
		}
	}
	return logged
}

// WantEvents checks the events since the last call, each written as "changed /a". A baseline
// event is "baseline /a", and a removal names its reason: "removed /a noindex". An item is
// named by its title: "item changed Kettle".
func (w *World) WantEvents(want ...string) []event.Event {
	w.T.Helper()
	events := w.Events()
	w.WantSame("events", want, w.Describe(events))
	return events
}

// WantNews is WantEvents for the events that can be delivered.
func (w *World) WantNews(want ...string) []event.Event {
	w.T.Helper()
	events := slices.DeleteFunc(w.Events(), func(e event.Event) bool { return e.Type == event.PageReindexed })
	w.WantSame("events", want, w.Describe(events))
	return events
}

// Describe writes each event in the short form that WantEvents takes.
func (w *World) Describe(events []event.Event) []string {
	var got []string
	for _, e := range events {
		line := string(e.Type)[strings.LastIndexByte(string(e.Type), '.')+1:]
		switch {
		case e.Type == event.SiteChanged:
			line = "site changed"
		case e.Returned:
			line = "returned"
		case e.MovedFrom != "":
			line = "moved " + w.Path(e.MovedFrom) + " to"
		case e.Baseline:
			line = "baseline"
		}
		switch {
		case e.ItemID != "":
			line = "item " + line + " " + e.Data.Attributes.First(event.Title)
		case e.PageID != "":
			line = strings.TrimSpace(line + " " + w.Path(e.Subject) + " " + e.Data.Reason)
		}
		got = append(got, line)
	}
	return got
}

// WantSame compares two lists in any order.
func (w *World) WantSame(what string, want, got []string) {
	w.T.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		w.T.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// WantRequests checks how often the site was asked for a path.
func (w *World) WantRequests(path string, n int) {
	w.T.Helper()
	if got := w.Site.Count(path); got != n {
		w.T.Errorf("%s was requested %d times, want %d", path, got, n)
	}
}

// WantCounts checks the counts in a run's report.
func (w *World) WantCounts(run source.Run, want source.Counts) {
	w.T.Helper()
	if diff := cmp.Diff(want, run.Counts); diff != "" {
		w.T.Errorf("counts (-want +got):\n%s", diff)
	}
}

// WantWarning wants one of a run's warnings to contain the text.
func (w *World) WantWarning(run source.Run, part string) {
	w.T.Helper()
	if !slices.ContainsFunc(run.Warnings, func(warning string) bool { return strings.Contains(warning, part) }) {
		w.T.Errorf("no warning holds %q: %q", part, run.Warnings)
	}
}

// Text returns a page's stored text.
func (w *World) Text(path string) string {
	w.T.Helper()
	content, err := w.App.Pages.Content(w.T.Context(), w.Site.URL(path), pages.ContentOptions{})
	w.Check(err)
	return content.Text
}

// WantFailing runs the source twice, and wants it to say why it sees nothing, with one event.
func (w *World) WantFailing(cause string, alsoEvents ...string) {
	w.T.Helper()
	for range 2 {
		if run := w.Try(runs.CrawlRequest{}); run.Status != source.Failed || !strings.Contains(run.Error, cause) {
			w.T.Fatalf("the run is %s (%s), want it to fail with %q", run.Status, run.Error, cause)
		}
	}
	if s, err := w.App.Sources.Get(w.T.Context(), Name); err != nil || !s.Failing || !strings.Contains(s.Failure, cause) {
		w.T.Errorf("failing is %t for %q: %v", s.Failing, s.Failure, err)
	}
	w.WantEvents(append(alsoEvents, "failing")...)
}

// WantFailedRun runs the source, and wants the run to fail.
func (w *World) WantFailedRun() {
	w.T.Helper()
	if run := w.Try(runs.CrawlRequest{}); run.Status != source.Failed {
		w.T.Errorf("the run is %s, want failed", run.Status)
	}
}

// WantPrevious checks the earlier values that an event carries.
func (w *World) WantPrevious(e event.Event, want event.Attributes) {
	w.T.Helper()
	if diff := cmp.Diff(want, e.Data.Previous); diff != "" {
		w.T.Errorf("previous (-want +got):\n%s", diff)
	}
}

// Search returns the titles that a search finds.
func (w *World) Search(request pages.SearchRequest) (titles []string) {
	w.T.Helper()
	results, err := w.App.Pages.Search(w.T.Context(), request)
	w.Check(err)
	for _, hit := range results.Items {
		titles = append(titles, hit.Title)
	}
	return titles
}

// WantFound checks the titles that a query finds.
func (w *World) WantFound(query string, titles ...string) {
	w.T.Helper()
	w.WantSame("found by "+query, titles, w.Search(pages.SearchRequest{Query: query}))
}

// Export returns what an export writes, and the sequence at which the next can go on.
func (w *World) Export(request transfer.ExportRequest, dir string) (string, event.Sequence) {
	w.T.Helper()
	x, err := w.App.Transfer.Export(w.T.Context(), request)
	w.Check(err)
	var out strings.Builder
	if dir == "" {
		w.Check(x.Write(w.T.Context(), &out))
	} else {
		w.Check(x.Save(w.T.Context(), &out, dir))
	}
	return out.String(), x.Through
}

// Records parses an export in JSON Lines.
func (w *World) Records(lines string) (records []export.Record) {
	w.T.Helper()
	for line := range strings.Lines(lines) {
		var r export.Record
		w.Check(json.Unmarshal([]byte(line), &r))
		records = append(records, r)
	}
	return records
}

// Exported returns the paths of the pages in a whole export.
func (w *World) Exported() (paths []string) {
	lines, _ := w.Export(transfer.ExportRequest{}, "")
	for _, r := range w.Records(lines) {
		if r.Kind != event.KindSite {
			paths = append(paths, w.Path(r.URL))
		}
	}
	return paths
}
