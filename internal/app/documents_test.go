package app_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/testkit/testdoc"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func (w *world) serveFile(path, contentType, body string) {
	w.site.Serve(path, testsite.Reply{ContentType: contentType, Body: body})
}

// watchFile returns a world whose source is one file, which has been read once.
func watchFile(t *testing.T, path, contentType, body string, choices ...source.Choices) *world {
	t.Helper()
	w := newWorld(t, nil)
	w.start = w.site.URL(path)
	w.serveFile(path, contentType, body)
	w.baseline(choices...)
	return w
}

// replaceFile serves another body, and returns the events that are news.
func (w *world) replaceFile(contentType, body string, want ...string) []event.Event {
	w.t.Helper()
	w.serveFile(w.path(w.start), contentType, body)
	w.clock.Advance(time.Hour)
	w.crawl()
	return w.wantNews(want...)
}

func (w *world) wantMessage(e event.Event, lines ...string) {
	w.t.Helper()
	if got := message.For("all", &e).Lines; !slices.Equal(got, lines) {
		w.t.Errorf("the message says %q, want %q", got, lines)
	}
}

func (w *world) wantWhy(path, part string) {
	w.t.Helper()
	why, err := w.app.Pages.Why(w.t.Context(), w.site.URL(path))
	if w.check(err); !strings.Contains(why.Why, part) {
		w.t.Errorf("why %s says %q, which lacks %q", path, why.Why, part)
	}
}

func TestAPDFIsComparedByItsText(t *testing.T) {
	const pdf = "application/pdf"
	report := testdoc.Report(4, func(_ int, text string) string { return text })
	w := watchFile(t, "/report.pdf", pdf, string(report.Bytes()))
	w.wantFound("clause", "Annual report")
	folder := t.TempDir()
	w.export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, folder)
	if saved, _ := filepath.Glob(filepath.Join(folder, name, "report-*")); len(saved) != 2 {
		t.Errorf("the export has %q, want the file and its Markdown", saved)
	}

	report.Saved, report.Title = "20270101", "report-final.docx"
	for i := range report.Pages {
		texts := report.Pages[i].Texts
		texts[len(texts)-2].Text, texts[len(texts)-1].Text = "Report, printed again", fmt.Sprintf("- %d -", i+5)
	}
	w.replaceFile(pdf, string(report.Bytes()))

	report = testdoc.Report(4, func(_ int, text string) string {
		return strings.Replace(text, "3.2 is 40 euros", "3.2 is from now on and until further notice 25 euros", 1)
	})
	changed := w.replaceFile(pdf, string(report.Bytes()), "changed /report.pdf")[0]
	w.wantMessage(changed, "+ [page 3] The charge under clause 3.2 is from now on and until further notice 25 euros a year.", "− The charge under clause 3.2 is 40 euros a year.")
	if spans := (pages.Diff{Change: changed.Data.Change}).Words(); spans[0].Text != "… page 3\n" {
		t.Errorf("the diff starts with %q", spans[0].Text)
	}

	scan := testdoc.PDF{Pages: []testdoc.Page{{Scan: "pixels"}}}
	if changed = w.replaceFile(pdf, string(scan.Bytes()), "changed /report.pdf")[0]; !strings.Contains(changed.Data.Diff, "SHA-256") {
		t.Errorf("a scan has the diff %q", changed.Data.Diff)
	}
	w.crawl()
	w.wantEvents()
	w.wantWhy("/report.pdf", "compared by its bytes, as it has no text")
}

func TestAHyphenAtTheEndOfALineIsNoChange(t *testing.T) {
	printed := func(lines ...string) string {
		return string(testdoc.PDF{Pages: []testdoc.Page{{Texts: testdoc.Column(60, 200, lines...)}}}.Bytes())
	}
	w := watchFile(t, "/job.pdf", "application/pdf", printed("The council seeks a part-time clerk", "for its register."))
	w.replaceFile("application/pdf", printed("The council seeks a part-", "time clerk for its regis-", "ter."))
}

func TestASheetIsComparedByRow(t *testing.T) {
	const csv = "text/csv"
	w := watchFile(t, "/fees.csv", csv, "Service,Fee,From,Views\nCafé terrace,1200.50,2026-03-31,5\nDog licence,12,2026-04-15,7\n")
	w.replaceFile(csv, "\xFF\xFE"+strings.Join(strings.Split("Service\tFee\tFrom\tViews\r\nCaf\xE9 terrace\t1200.50\t2026-03-31\t5\r\n\r\nDog licence\t12\t2026-04-15\t7\r\n", ""), "\x00")+"\x00")
	w.replaceFile(csv, "FEE;SERVICE;FROM;VIEWS\r\n1.200,5;Caf\xE9 terrace;31.03.2026;5\r\n12,00;Dog licence;15.04.2026;7\r\n")
	w.replaceFile(csv, "FEE;SERVICE;FROM;VIEWS\r\n12,00;Dog licence;15.04.2026;7\r\n1.200,5;Caf\xE9 terrace;31.03.2026;5\r\n")
	changed := w.replaceFile(csv, "FEE;SERVICE;FROM;VIEWS\r\n12,00;Dog licence;15.04.2026;8\r\n1.200,5;Caf\xE9 terrace;31.03.2026;5\r\n", "changed /fees.csv")
	w.wantMessage(changed[0], "+ FEE: 12,00 | SERVICE: Dog licence | FROM: 15.04.2026 | VIEWS: 8", "− FEE: 12,00 | SERVICE: Dog licence | FROM: 15.04.2026 | VIEWS: 7")
}

func TestFilteredValuesAreAttributes(t *testing.T) {
	// The label is what a script leaves on whatever it sends.
	const label = "text/html"
	w := watchFile(t, "/api", label, `{"at": 1, "ticket": {"price": 40, "views": 3}}`, source.Choices{JQ: new(".ticket")})
	hooks := map[string]*hook{}
	for name, query := range map[string]string{"cheap": "price < 30", "cheaper": "dropped(price)", "dear": "price > 30"} {
		hooks[name] = newHook(t)
		_, err := w.app.Subscriptions.Add(t.Context(), terms{Name: &name, Query: &query, To: &[]string{hooks[name].url}, Notify: new(subscription.Enter)})
		w.check(err)
	}
	w.replaceFile(label, `{"ticket":{"views":3,"price":40.0},"at":2}`)
	w.wantMessage(w.replaceFile(label, `{"at": 3, "ticket": {"price": 25, "views": 3}}`, "changed /api")[0], "price: 40 → 25")
	w.wantMessage(w.replaceFile(label, `{"at": 4, "ticket": {"price": 25, "views": 4}}`, "changed /api")[0], "views: 3 → 4")
	w.check(w.app.ServeDeliveries(t.Context()))
	hooks["cheap"].want("api")
	hooks["cheaper"].want("api")
	hooks["dear"].want()
}

func TestWhatMovesAtEveryFetchOfJSONIsNoise(t *testing.T) {
	w := newWorld(t, nil)
	w.start = w.site.URL("/stock.json")
	var fetches, price atomic.Int64
	w.site.Handle("/stock.json", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(out, `{"nonce": "%x", "serial": %d, "ts": %d, "price": %d}`, sha256.Sum256(fmt.Append(nil, fetches.Add(1))), fetches.Load(), w.clock.Now().Unix(), price.Load())
	})
	w.baseline()
	for range 3 {
		w.clock.Advance(time.Hour)
		w.crawl()
		w.wantEvents()
	}
	price.Store(25)
	w.crawl()
	w.wantMessage(w.wantEvents("changed /stock.json")[0], "price: 0 → 25")
}

func TestValuesThatTradePlacesHaveChanged(t *testing.T) {
	const format = `[{"amount_payable_each_year_in_euros_with_tax": %d}, {"amount_payable_each_year_in_euros_with_tax": %d}]`
	w := watchFile(t, "/fees.json", "application/json", fmt.Sprintf(format, 40, 12))
	w.replaceFile("application/json", fmt.Sprintf(format, 12, 40), "changed /fees.json")
}

func TestTheEventsOfACalendarAreItems(t *testing.T) {
	const ics = "text/calendar"
	meeting := func(lines ...string) string {
		return "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Planning\n" + strings.Join(lines, "\n") + "\nEND:VEVENT\nEND:VCALENDAR\n"
	}
	w := watchFile(t, "/council.ics", ics, meeting("DTSTAMP:20270101T000000Z", "DTSTART;TZID=W. Europe Standard Time:20270310T180000"))
	w.replaceFile(ics, meeting("DTSTAMP:20270102T000000Z", "SEQUENCE:2", "DTSTART;TZID=Europe/Berlin:20270310T180000"))
	for _, e := range w.replaceFile(ics, meeting("DTSTART:20270311T170000Z", "STATUS:CANCELLED"), "changed /council.ics", "item changed Planning") {
		if e.ItemID != "" {
			w.wantPrevious(e, event.Attributes{"startdate": {"2027-03-10T17:00:00Z"}, "eventstatus": {"EventScheduled"}})
		}
	}
}

func TestRulesWorkOnFiles(t *testing.T) {
	const format = `<Fees run="%d"><Fee Code="A"><Price>%d</Price><Note>seen %d</Note><Stock>%[1]d</Stock></Fee></Fees>`
	w := watchFile(t, "/data.xml", "application/xml", fmt.Sprintf(format, 1, 40, 1),
		source.Choices{Select: []string{"Fee[Code=A]"}, Ignore: []string{"Stock"}, IgnoreText: []string{`seen \d+`}})
	w.replaceFile("application/xml", fmt.Sprintf(format, 2, 40, 2))
	w.wantMessage(w.replaceFile("application/xml", fmt.Sprintf(format, 3, 25, 3), "changed /data.xml")[0], "+ Fee/Price: 25", "− Fee/Price: 40")
}

func TestAFileIsASinglePageAndRefusesRulesThatCannotWork(t *testing.T) {
	w := newWorld(t, town())
	for _, path := range []string{"/a.csv", "/b.csv", "/c.csv", "/download"} {
		w.serveFile(path, "text/csv", "Service,Fee\n"+path+",40\n")
	}
	add := func(path string, choices source.Choices) (sources.Source, error) {
		return w.app.Sources.Add(t.Context(), sources.NewSource{Address: w.site.URL(path), Choices: choices})
	}
	for _, path := range []string{"/a.csv", "/b.csv", "/download"} {
		if s, err := add(path, source.Choices{}); err != nil || s.Kind != source.SinglePage {
			t.Errorf("%s is a %s (%v)", path, s.Kind, err)
		}
	}
	_, selecting := add("/c.csv", source.Choices{Select: []string{"main"}})
	_, filtering := add("/", source.Choices{JQ: new(".a")})
	_, mistyped := add("/c.csv", source.Choices{JQ: new(".a[")})
	_, editing := w.app.Sources.Edit(t.Context(), service.Selection{Refs: []string{w.site.URL("/a.csv")}}, sources.Change{Choices: source.Choices{JQ: new(".a")}})
	for words, err := range map[string]error{"a file of type csv has none": selecting, "of type html": filtering, "not a jq program": mistyped, "of type csv": editing} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
}

func TestASiteSaysWhichDocumentsItLeavesOutAndWhichAreUnlinked(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": article("home", "/2026.csv", "/minutes.pdf", "/logo.png", "http://example.org:1/plan.docx")})
	w.serveFile("/2026.csv", "text/csv", "Service,Fee,Form\nParking,40,"+w.site.URL("/form")+"\n")
	inspection, err := w.app.Sources.Inspect(t.Context(), sources.NewSource{Address: w.start})
	if w.check(err); inspection.LeftOut.Total() != 3 {
		t.Errorf("the preview leaves out %v", inspection.LeftOut)
	}
	w.wantWarning(w.crawl(), "links 3 documents that are not in --files: to watch and search them too, use `freshet source set town --files csv,docx,pdf`")

	choices := always()
	choices.Files = []string{"csv"}
	if run := w.crawlWith(choices); len(run.Warnings) > 0 {
		t.Errorf("a later run warns %q", run.Warnings)
	}
	w.wantRequests("/form", 0)
	if why, err := w.app.Pages.Why(t.Context(), w.site.URL("/2026.csv")); err != nil || why.Unlinked {
		t.Errorf("a linked file has %+v (%v)", why, err)
	}
	w.site.Set("/", article("home"))
	w.crawl()
	w.wantWhy("/2026.csv", "No page of the site links it any more")
}

func TestAFileStoredWithoutItsTextIsReindexed(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": article("home", "/a.csv")})
	w.useFiles()
	w.serveFile("/a.csv", "text/csv", "Service,Fee\nParking,40\n")
	w.baseline(source.Choices{Files: []string{"csv"}})
	w.execArchive(`UPDATE pages SET rules = 1, text_hash = 0 WHERE file_type = 'csv'`)
	w.crawl()
	w.wantEvents("reindexed /a.csv")
	w.wantRequests("/a.csv", 0)
}

func TestAnErrorPageDoesNotReplaceAFile(t *testing.T) {
	w := watchFile(t, "/fees.csv", "text/csv", "Service,Fee\nParking,40\n")
	w.site.Set("/fees.csv", "<title>Down for maintenance</title><h1>We are down for maintenance</h1>")
	if w.try(runs.CrawlRequest{}); !strings.Contains(w.text("/fees.csv"), "Parking") {
		t.Errorf("the text is now %q", w.text("/fees.csv"))
	}
}
