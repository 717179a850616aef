package transfer_test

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
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/transfer/export"
)

func recordsByPath(w *testapp.World, request transfer.ExportRequest) map[string]export.Record {
	lines, _ := w.Export(request, "")
	byPath := map[string]export.Record{}
	for _, r := range w.Records(lines) {
		if r.Kind == event.KindSite {
			byPath["site"] = r
		} else {
			byPath[w.Path(r.URL)] = r
		}
	}
	return byPath
}

func TestARecordTiesAFileToItsMeeting(t *testing.T) {
	site := testapp.Town("/meeting")
	site["/agenda.txt"] = "Roads and the playground"
	site["/meeting"] = strings.Replace(testapp.Edited("Meeting", `Read the <a href="/agenda.txt">Agenda</a> and <a href="https://law.example/act">the act</a> before you come.`, "/"),
		"<title>", `<meta property="og:title" content="Meeting"><meta property="og:type" content="article"><meta property="article:published_time" content="2026-11-03T10:00:00Z"><title>`, 1)
	w := testapp.New(t, site)
	w.Baseline(source.Choices{Files: []string{"txt"}})
	records := recordsByPath(w, transfer.ExportRequest{})
	m := records["/meeting"]
	if diff := gocmp.Diff(
		[]any{w.Site.URL("/meeting"), source.ContentPage, "en", "2026-11-03T10:00:00Z", []string{w.Site.URL("/agenda.txt"), "https://law.example/act"}},
		[]any{records["/agenda.txt"].FoundOn, m.PageType, m.Language, m.Published, m.Links},
	); diff != "" {
		t.Error(diff)
	}
}

func TestWhatASiteSharesIsOneRecordThatASearchFinds(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b", "/c"))
	w.Baseline()
	site := recordsByPath(w, transfer.ExportRequest{Format: transfer.ExportJSONL})["site"]
	found, err := w.App.Pages.Search(t.Context(), pages.SearchRequest{Query: `"rights reserved"`})
	w.Check(err)
	if site.Text != "Published by the Example Office. All rights reserved." || len(found.Items) != 1 || found.Items[0].ID != site.ID || found.Items[0].URL != w.Start {
		t.Errorf("the record is %+v, and a search finds %+v", site, found.Items)
	}

	// A site that withdraws every page withdraws what they share.
	w.Site.Set("/robots.txt", "User-agent: *\nDisallow: /")
	w.Try(runs.CrawlRequest{})
	if changes := recordsByPath(w, transfer.ExportRequest{After: w.Seen}); len(recordsByPath(w, transfer.ExportRequest{})) > 0 || !changes["/"].Deleted {
		t.Errorf("the changes are %+v", changes)
	}
}

func TestASearchRanksContentAboveListings(t *testing.T) {
	site := testapp.Town("/tender", "/roads", "/pool", "/archive/1", "/archive/2")
	site["/tender"] = testapp.Edited("Tender", "Bids for the playground are due in May.")
	for _, path := range []string{"/archive/1", "/archive/2"} {
		var entries strings.Builder
		for _, link := range []string{"/tender", "/roads", "/pool"} {
			fmt.Fprintf(&entries, `<article><h2><a href="%s">The playground at %[1]s</a></h2><p>What %s says of the playground at %[1]s, in a few words.</p></article>`, link, path)
		}
		site[path] = testsite.Page("Playground "+path, entries.String())
	}
	w := testapp.New(t, site)
	w.Baseline()
	found, err := w.App.Pages.Search(t.Context(), pages.SearchRequest{Query: "playground"})
	w.Check(err)
	if len(found.Items) < 3 || w.Path(found.Items[0].URL) != "/tender" {
		t.Errorf("%+v", found.Items)
	}
}

func TestRenamingASourceMovesItsFilesAndAlertsNobody(t *testing.T) {
	w, dir := testapp.New(t, testapp.Town("/a", "/b")), t.TempDir()
	w.Baseline()
	_, err := w.App.Subscriptions.Add(t.Context(), subscriptions.Settings{Name: new("all"), Query: new("*")})
	w.Check(err)
	request := transfer.ExportRequest{Source: testapp.Name, Format: transfer.ExportMarkdown}
	_, request.After = w.Export(request, dir)
	var want []string
	for file := range filesIn(w, dir) {
		want = append(want, strings.Replace(file, testapp.Name, "city", 1))
	}
	_, err = w.App.Sources.Edit(t.Context(), service.Selection{Refs: []string{testapp.Name}}, sources.Change{Choices: source.Choices{Name: new("city")}})
	w.Check(err)
	w.Export(request, dir)
	w.WantSame("files", want, slices.Collect(maps.Keys(filesIn(w, dir))))
	if _, err := os.Stat(filepath.Join(dir, testapp.Name)); len(want) < 3 || err == nil {
		t.Errorf("the former folder is still there, or it had only %v", want)
	}
	_, err = w.App.Subscriptions.Deliver(t.Context())
	w.Check(err)
	if matches, err := w.App.Subscriptions.Matches(t.Context(), "all", "", 0); err != nil || len(matches.Items) > 0 {
		t.Errorf("%+v, %v", matches, err)
	}
}

func TestAnEntryThatIsForgottenIsDeleted(t *testing.T) {
	feed := func(id string) string {
		return `<rss version="2.0"><channel><title>News</title><item><guid>urn:` + id + `</guid><title>` + id + `</title></item></channel></rss>`
	}
	w := testapp.New(t, testsite.Pages{"/feed.xml": feed("first")})
	w.Start, w.Config.KeepEvents = w.Site.URL("/feed.xml"), source.Day
	w.Restart(func() {})
	w.Baseline()
	w.Site.Set("/feed.xml", feed("second"))
	w.Full()
	_, after := w.Export(transfer.ExportRequest{}, "")
	w.Clock.Advance(items.Memory + testapp.Day)
	w.Full()
	lines, _ := w.Export(transfer.ExportRequest{After: after}, "")
	if changes := w.Records(lines); len(changes) != 1 || !changes[0].Deleted {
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
	site := testapp.Town("/a", "/b", "/short")
	site["/short"] = testsite.Page("Pool", "<p>Closed.</p>")
	for path, page := range site {
		site[path] = strings.Replace(page, "</main>", `</main><aside class="widget-area">`+calendar.String()+"</aside>", 1)
	}
	w := testapp.New(t, site)
	w.Baseline()
	if text := recordsByPath(w, transfer.ExportRequest{})["/short"].Text; text != "Pool\nClosed." {
		t.Error(text)
	}
}

func TestWhatASiteSharesIsDeletedWhileTheRemovalOfAllItsPagesIsHeld(t *testing.T) {
	w := testapp.New(t, testapp.Town(testapp.Numbered("/p%d", 10)...))
	w.Baseline()
	request := transfer.ExportRequest{After: w.Seen}
	w.Site.Set("/robots.txt", "User-agent: *\nDisallow: /")
	w.WantFailedRun()
	wantExported(w, &request, append(testapp.Each("deleted", testapp.Numbered("/p%d", 10)), "deleted /", "deleted site")...)
}
