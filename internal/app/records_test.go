package app_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/transfer/export"
)

func (w *world) recordsByPath(request transfer.ExportRequest) map[string]export.Record {
	lines, _ := w.export(request, "")
	byPath := map[string]export.Record{}
	for _, r := range w.records(lines) {
		if r.Kind == event.KindSite {
			byPath["site"] = r
		} else {
			byPath[w.path(r.URL)] = r
		}
	}
	return byPath
}

func TestARecordTiesAFileToItsMeeting(t *testing.T) {
	site := town("/meeting")
	site["/agenda.txt"] = "Roads and the playground"
	site["/meeting"] = strings.Replace(edited("Meeting", `Read the <a href="/agenda.txt">Agenda</a> and <a href="https://law.example/act">the act</a> before you come.`, "/"),
		"<title>", `<meta property="og:title" content="Meeting"><meta property="og:type" content="article"><meta property="article:published_time" content="2026-11-03T10:00:00Z"><title>`, 1)
	w := newWorld(t, site)
	w.baseline(source.Choices{Files: []string{"txt"}})
	records := w.recordsByPath(transfer.ExportRequest{})
	m := records["/meeting"]
	if diff := gocmp.Diff(
		[]any{w.site.URL("/meeting"), source.ContentPage, "en", "2026-11-03T10:00:00Z", []string{w.site.URL("/agenda.txt"), "https://law.example/act"}},
		[]any{records["/agenda.txt"].FoundOn, m.PageType, m.Language, m.Published, m.Links},
	); diff != "" {
		t.Error(diff)
	}
}

func TestWhatASiteSharesIsOneRecordThatASearchFinds(t *testing.T) {
	w := newWorld(t, town("/a", "/b", "/c"))
	w.baseline()
	site := w.recordsByPath(transfer.ExportRequest{Format: transfer.ExportJSONL})["site"]
	found, err := w.app.Pages.Search(t.Context(), pages.SearchRequest{Query: `"rights reserved"`})
	w.check(err)
	if site.Text != "Published by the Example Office. All rights reserved." || len(found.Items) != 1 || found.Items[0].ID != site.ID || found.Items[0].URL != w.start {
		t.Errorf("the record is %+v, and a search finds %+v", site, found.Items)
	}

	// A site that withdraws every page withdraws what they share.
	w.site.Set("/robots.txt", "User-agent: *\nDisallow: /")
	w.try(runs.CrawlRequest{})
	if changes := w.recordsByPath(transfer.ExportRequest{After: w.seen}); len(w.recordsByPath(transfer.ExportRequest{})) > 0 || !changes["/"].Deleted {
		t.Errorf("the changes are %+v", changes)
	}
}

func TestASearchRanksContentAboveListings(t *testing.T) {
	site := town("/tender", "/roads", "/pool", "/archive/1", "/archive/2")
	site["/tender"] = edited("Tender", "Bids for the playground are due in May.")
	for _, path := range []string{"/archive/1", "/archive/2"} {
		var entries strings.Builder
		for _, link := range []string{"/tender", "/roads", "/pool"} {
			fmt.Fprintf(&entries, `<article><h2><a href="%s">The playground at %[1]s</a></h2><p>What %s says of the playground at %[1]s, in a few words.</p></article>`, link, path)
		}
		site[path] = testsite.Page("Playground "+path, entries.String())
	}
	w := newWorld(t, site)
	w.baseline()
	found, err := w.app.Pages.Search(t.Context(), pages.SearchRequest{Query: "playground"})
	w.check(err)
	if len(found.Items) < 3 || w.path(found.Items[0].URL) != "/tender" {
		t.Errorf("%+v", found.Items)
	}
}

func TestRenamingASourceMovesItsFilesAndAlertsNobody(t *testing.T) {
	w, dir := newWorld(t, town("/a", "/b")), t.TempDir()
	w.baseline()
	_, err := w.app.Subscriptions.Add(t.Context(), subscriptions.SubscriptionSettings{Name: new("all"), Query: new("*")})
	w.check(err)
	request := transfer.ExportRequest{Source: name, Format: transfer.ExportMarkdown}
	_, request.After = w.export(request, dir)
	var want []string
	for file := range filesIn(w, dir) {
		want = append(want, strings.Replace(file, name, "city", 1))
	}
	_, err = w.app.Sources.Edit(t.Context(), service.Selection{Refs: []string{name}}, sources.Change{Choices: source.Choices{Name: new("city")}})
	w.check(err)
	w.export(request, dir)
	w.wantSame("files", want, slices.Collect(maps.Keys(filesIn(w, dir))))
	if _, err := os.Stat(filepath.Join(dir, name)); len(want) < 3 || err == nil {
		t.Errorf("the former folder is still there, or it had only %v", want)
	}
	_, err = w.app.Subscriptions.Deliver(t.Context())
	w.check(err)
	if matches, err := w.app.Subscriptions.Matches(t.Context(), "all", "", 0); err != nil || len(matches.Items) > 0 {
		t.Errorf("%+v, %v", matches, err)
	}
}

func TestAnEntryThatIsForgottenIsDeleted(t *testing.T) {
	feed := func(id string) string {
		return `<rss version="2.0"><channel><title>News</title><item><guid>urn:` + id + `</guid><title>` + id + `</title></item></channel></rss>`
	}
	w := newWorld(t, testsite.Pages{"/feed.xml": feed("first")})
	w.start, w.config.KeepEvents = w.site.URL("/feed.xml"), source.Day
	w.restart(func() {})
	w.baseline()
	w.site.Set("/feed.xml", feed("second"))
	w.full()
	_, after := w.export(transfer.ExportRequest{}, "")
	w.clock.Advance(items.Memory + day)
	w.full()
	lines, _ := w.export(transfer.ExportRequest{After: after}, "")
	if changes := w.records(lines); len(changes) != 1 || !changes[0].Deleted {
		t.Errorf("%+v", changes)
	}
}

func TestAShortPageIsExportedWithoutTheFootersCalendar(t *testing.T) {
	var calendar strings.Builder
	calendar.WriteString(`<div class="widget widget_calendar"><table id="wp-calendar" class="wp-calendar-table"><caption>January 2027</caption><tr><th>M<th>T<th>W<th>T<th>F<th>S<th>S`)
	for n := range 28 {
		if n%7 == 0 {
			calendar.WriteString("<tr>")
		}
		fmt.Fprintf(&calendar, "<td>%d", n+1)
	}
	calendar.WriteString("</table></div>")
	site := town("/a", "/b", "/short")
	site["/short"] = testsite.Page("Pool", "<p>Closed.</p>")
	for path, page := range site {
		site[path] = strings.Replace(page, "</main>", `</main><aside class="widget-area">`+calendar.String()+"</aside>", 1)
	}
	w := newWorld(t, site)
	w.baseline()
	if text := w.recordsByPath(transfer.ExportRequest{})["/short"].Text; text != "Pool\nClosed." {
		t.Error(text)
	}
}
