package visit_test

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
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testdoc"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func serveFile(w *testapp.World, path, contentType, body string) {
	w.Site.Serve(path, testsite.Reply{ContentType: contentType, Body: body})
}

// watchFile returns a world whose source is one file, which has been read once.
func watchFile(t *testing.T, path, contentType, body string, choices ...source.Choices) *testapp.World {
	t.Helper()
	w := testapp.New(t, nil)
	w.Start = w.Site.URL(path)
	serveFile(w, path, contentType, body)
	w.Baseline(choices...)
	return w
}

// replaceFile serves another body, and returns the events that are news.
func replaceFile(w *testapp.World, contentType, body string, want ...string) []event.Event {
	w.T.Helper()
	serveFile(w, w.Path(w.Start), contentType, body)
	w.Clock.Advance(time.Hour)
	w.Crawl()
	return w.WantNews(want...)
}

func wantMessage(w *testapp.World, e event.Event, lines ...string) {
	w.T.Helper()
	if got := message.For("all", &e).Lines; !slices.Equal(got, lines) {
		w.T.Errorf("the message says %q, want %q", got, lines)
	}
}

func wantWhy(w *testapp.World, path, part string) {
	w.T.Helper()
	why, err := w.App.Pages.Why(w.T.Context(), w.Site.URL(path))
	if w.Check(err); !strings.Contains(why.Why, part) {
		w.T.Errorf("why %s says %q, which lacks %q", path, why.Why, part)
	}
}

func TestAPDFIsComparedByItsText(t *testing.T) {
	const pdf = "application/pdf"
	report := testdoc.Report(4, func(_ int, text string) string { return text })
	w := watchFile(t, "/report.pdf", pdf, string(report.Bytes()))
	w.WantFound("clause", "Annual report")
	folder := t.TempDir()
	w.Export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, folder)
	if saved, _ := filepath.Glob(filepath.Join(folder, testapp.Name, "report-*")); len(saved) != 2 {
		t.Errorf("the export has %q, want the file and its Markdown", saved)
	}

	report.Saved, report.Title = "20270101", "report-final.docx"
	for i := range report.Pages {
		texts := report.Pages[i].Texts
		texts[len(texts)-2].Text, texts[len(texts)-1].Text = "Report, printed again", fmt.Sprintf("- %d -", i+5)
	}
	replaceFile(w, pdf, string(report.Bytes()))

	report = testdoc.Report(4, func(_ int, text string) string {
		return strings.Replace(text, "3.2 is 40 euros", "3.2 is from now on and until further notice 25 euros", 1)
	})
	changed := replaceFile(w, pdf, string(report.Bytes()), "changed /report.pdf")[0]
	wantMessage(w, changed, "+ [page 3] The charge under clause 3.2 is from now on and until further notice 25 euros a year.", "− The charge under clause 3.2 is 40 euros a year.")
	if spans := (pages.Diff{Change: changed.Data.Change}).Words(); spans[0].Text != "… page 3\n" {
		t.Errorf("the diff starts with %q", spans[0].Text)
	}

	scan := testdoc.PDF{Pages: []testdoc.Page{{Scan: "pixels"}}}
	if changed = replaceFile(w, pdf, string(scan.Bytes()), "changed /report.pdf")[0]; !strings.Contains(changed.Data.Diff, "SHA-256") {
		t.Errorf("a scan has the diff %q", changed.Data.Diff)
	}
	w.Crawl()
	w.WantEvents()
	wantWhy(w, "/report.pdf", "compared by its bytes, as it has no text")
}

func TestAHyphenAtTheEndOfALineIsNoChange(t *testing.T) {
	printed := func(lines ...string) string {
		return string(testdoc.PDF{Pages: []testdoc.Page{{Texts: testdoc.Column(60, 200, lines...)}}}.Bytes())
	}
	w := watchFile(t, "/job.pdf", "application/pdf", printed("The council seeks a part-time clerk", "for its register."))
	replaceFile(w, "application/pdf", printed("The council seeks a part-", "time clerk for its regis-", "ter."))
}

func TestAValueThatGoesToAnotherColumnOfAPDFHasChanged(t *testing.T) {
	const pdf = "application/pdf"
	printed := func(width int, rows ...string) string {
		return string(testdoc.PDF{Pages: []testdoc.Page{{Texts: testdoc.Table(200, width, append([]string{"Waste;Monday;Tuesday;Friday"}, rows...)...)}}}.Bytes())
	}
	w := watchFile(t, "/bins.pdf", pdf, printed(120, "Glass;X;;", "Paper;;;X"))
	replaceFile(w, pdf, printed(60, "Glass;X;;", "Paper;;;X"))
	changed := replaceFile(w, pdf, printed(60, "Glass;;X;", "Paper;;;X"), "changed /bins.pdf")
	wantMessage(w, changed[0], "+ [page 1] Glass | X (under Tuesday)", "− Glass | X (under Monday)")
}

func TestASheetIsComparedByRow(t *testing.T) {
	const csv = "text/csv"
	w := watchFile(t, "/fees.csv", csv, "Service,Fee,From,Views\nCafé terrace,1200.50,2026-03-31,5\nDog licence,12,2026-04-15,7\n")
	replaceFile(w, csv, "\xFF\xFE"+strings.Join(strings.Split("Service\tFee\tFrom\tViews\r\nCaf\xE9 terrace\t1200.50\t2026-03-31\t5\r\n\r\nDog licence\t12\t2026-04-15\t7\r\n", ""), "\x00")+"\x00")
	replaceFile(w, csv, "FEE;SERVICE;FROM;VIEWS\r\n1.200,5;Caf\xE9 terrace;31.03.2026;5\r\n12,00;Dog licence;15.04.2026;7\r\n")
	replaceFile(w, csv, "FEE;SERVICE;FROM;VIEWS\r\n12,00;Dog licence;15.04.2026;7\r\n1.200,5;Caf\xE9 terrace;31.03.2026;5\r\n")
	changed := replaceFile(w, csv, "FEE;SERVICE;FROM;VIEWS\r\n12,00;Dog licence;15.04.2026;8\r\n1.200,5;Caf\xE9 terrace;31.03.2026;5\r\n", "changed /fees.csv")
	wantMessage(w, changed[0], "+ FEE: 12,00 | SERVICE: Dog licence | FROM: 15.04.2026 | VIEWS: 8", "− FEE: 12,00 | SERVICE: Dog licence | FROM: 15.04.2026 | VIEWS: 7")
}

func TestRowsAreFoundInAnotherOrderAndFormatAtOnce(t *testing.T) {
	const csv = "text/csv"
	w := watchFile(t, "/fees.csv", csv, "From,Service,Fee\n2026-03-04,Dog,12.50\n2026-04-03,Dog,12.50\n2026-05-16,Cat,1200.50\n2026-06-17,Eel,3.25\n")
	replaceFile(w, csv, "Service;From;Fee\nEel;17.06.26;3,25\nCat;16.05.26;1.200,5\nDog;03.04.26;12,5\nDog;04.03.26;12,5\n")
	changed := replaceFile(w, csv, "Service,From,Fee\nAnt,2026-07-18,4\nCat,2026-05-16,1200.5\nDog,2026-03-04,12.5\nDog,2026-04-03,12.5\nEel,2026-06-17,3.25\n", "changed /fees.csv")
	wantMessage(w, changed[0], "+ Service: Ant | From: 2026-07-18 | Fee: 4")
}

func TestARowThatJoinsAnotherGroupHasChanged(t *testing.T) {
	const csv = "text/csv"
	w := watchFile(t, "/courses.csv", csv, "Course,Day,Fee\nOpen,,\nYoga,Mon,4\nJudo,Tue,5\nFull,,\nChess,Fri,6\n")
	replaceFile(w, csv, "Course,Day,Fee\nOpen,,\nJudo,Tue,5\nYoga,Mon,4\nFull,,\nChess,Fri,6\n")
	replaceFile(w, csv, "Course,Day,Fee\nOpen,,\nYoga,Mon,4\nFull,,\nChess,Fri,6\nJudo,Tue,5\n", "changed /courses.csv")
}

func TestCountsAndTypesInJSONAreData(t *testing.T) {
	const json = "application/json"
	w := watchFile(t, "/api", json, `{"views": 3}`)
	wantMessage(w, replaceFile(w, json, `{"views": 4}`, "changed /api")[0], "views: 3 → 4")
	wantMessage(w, replaceFile(w, json, `{"views": "4"}`, "changed /api")[0], `+ views: "4"`, "− views: 4")
}

func TestASpreadsheetsCapitalsForTruthAreNoChange(t *testing.T) {
	w := watchFile(t, "/halls.csv", "text/csv", "Hall,Open\nNorth,true\nSouth,false\n")
	replaceFile(w, "text/csv", "Hall,Open\nNorth,TRUE\nSouth,FALSE\n")
}

func TestFilteredValuesAreAttributes(t *testing.T) {
	// The label is what a script leaves on whatever it sends.
	const label = "text/html"
	w := watchFile(t, "/api", label, `{"at": 1, "ticket": {"price": 40, "views": 3}}`, source.Choices{JQ: new(".ticket")})
	hooks := map[string]*testapp.Webhook{}
	for name, query := range map[string]string{"cheap": "price < 30", "cheaper": "dropped(price)", "dear": "price > 30"} {
		hooks[name] = testapp.NewWebhook(t)
		_, err := w.App.Subscriptions.Add(t.Context(), subscriptions.Settings{Name: &name, Query: &query, To: &[]string{hooks[name].URL}, Notify: new(subscription.Enter)})
		w.Check(err)
	}
	replaceFile(w, label, `{"ticket":{"views":3,"price":40.0},"at":2}`)
	wantMessage(w, replaceFile(w, label, `{"at": 3, "ticket": {"price": 25, "views": 3}}`, "changed /api")[0], "price: 40 → 25")
	wantMessage(w, replaceFile(w, label, `{"at": 4, "ticket": {"price": 25, "views": 4}}`, "changed /api")[0], "views: 3 → 4")
	w.Check(testapp.ServeDeliveries(t.Context(), w.App))
	hooks["cheap"].Want("api")
	hooks["cheaper"].Want("api")
	hooks["dear"].Want()
}

func TestWhatMovesAtEveryFetchOfJSONIsNoise(t *testing.T) {
	w := testapp.New(t, nil)
	w.Start = w.Site.URL("/stock.json")
	var fetches, price atomic.Int64
	w.Site.Handle("/stock.json", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(out, `{"nonce": "%x", "serial": %d, "ts": %d, "price": %d}`, sha256.Sum256(fmt.Append(nil, fetches.Add(1))), fetches.Load(), w.Clock.Now().Unix(), price.Load())
	})
	w.Baseline()
	for range 3 {
		w.Clock.Advance(time.Hour)
		w.Crawl()
		w.WantEvents()
	}
	price.Store(25)
	w.Crawl()
	wantMessage(w, w.WantEvents("changed /stock.json")[0], "price: 0 → 25")
}

func TestValuesThatTradePlacesHaveChanged(t *testing.T) {
	const format = `[{"amount_payable_each_year_in_euros_with_tax": %d}, {"amount_payable_each_year_in_euros_with_tax": %d}]`
	w := watchFile(t, "/fees.json", "application/json", fmt.Sprintf(format, 40, 12))
	replaceFile(w, "application/json", fmt.Sprintf(format, 12, 40), "changed /fees.json")
}

func TestTheEventsOfACalendarAreItems(t *testing.T) {
	const ics = "text/calendar"
	meeting := func(lines ...string) string {
		return "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Planning\n" + strings.Join(lines, "\n") + "\nEND:VEVENT\nEND:VCALENDAR\n"
	}
	w := watchFile(t, "/council.ics", ics, meeting("DTSTAMP:20270101T000000Z", "DTSTART;TZID=W. Europe Standard Time:20270310T180000"))
	replaceFile(w, ics, meeting("DTSTAMP:20270102T000000Z", "SEQUENCE:2", "DTSTART;TZID=Europe/Berlin:20270310T180000"))
	for _, e := range replaceFile(w, ics, meeting("DTSTART:20270311T170000Z", "STATUS:CANCELLED"), "changed /council.ics", "item changed Planning") {
		if e.ItemID != "" {
			w.WantPrevious(e, event.Attributes{"startdate": {"2027-03-10T17:00:00Z"}, "eventstatus": {"EventScheduled"}})
		}
	}
}

func TestRulesWorkOnFiles(t *testing.T) {
	const format = `<Fees run="%d"><Fee Code="A"><Price>%d</Price><Note>seen %d</Note><Stock>%[1]d</Stock></Fee></Fees>`
	w := watchFile(t, "/data.xml", "application/xml", fmt.Sprintf(format, 1, 40, 1),
		source.Choices{Select: []string{"Fee[Code=A]"}, Ignore: []string{"Stock"}, IgnoreText: []string{`seen \d+`}})
	replaceFile(w, "application/xml", fmt.Sprintf(format, 2, 40, 2))
	wantMessage(w, replaceFile(w, "application/xml", fmt.Sprintf(format, 3, 25, 3), "changed /data.xml")[0], "+ Fee/Price: 25", "− Fee/Price: 40")
}

func TestAFileIsASinglePageAndRefusesRulesThatCannotWork(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	for _, path := range []string{"/a.csv", "/b.csv", "/c.csv", "/download"} {
		serveFile(w, path, "text/csv", "Service,Fee\n"+path+",40\n")
	}
	add := func(path string, choices source.Choices) (sources.Source, error) {
		return w.App.Sources.Add(t.Context(), sources.NewSource{Address: w.Site.URL(path), Choices: choices})
	}
	for _, path := range []string{"/a.csv", "/b.csv", "/download"} {
		if s, err := add(path, source.Choices{}); err != nil || s.Kind != source.SinglePage {
			t.Errorf("%s is a %s (%v)", path, s.Kind, err)
		}
	}
	_, selecting := add("/c.csv", source.Choices{Select: []string{"main"}})
	_, filtering := add("/", source.Choices{JQ: new(".a")})
	_, mistyped := add("/c.csv", source.Choices{JQ: new(".a[")})
	_, editing := w.App.Sources.Edit(t.Context(), service.Selection{Refs: []string{w.Site.URL("/a.csv")}}, sources.Change{Choices: source.Choices{JQ: new(".a")}})
	for words, err := range map[string]error{"a file of type csv has none": selecting, "of type html": filtering, "not a jq program": mistyped, "of type csv": editing} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
}

func TestASiteSaysWhichDocumentsItLeavesOutAndWhichAreUnlinked(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": testapp.Article("home", "/2026.csv", "/minutes.pdf", "/logo.png", "http://example.org:1/plan.docx")})
	serveFile(w, "/2026.csv", "text/csv", "Service,Fee,Form\nParking,40,"+w.Site.URL("/form")+"\n")
	inspection, err := w.App.Sources.Inspect(t.Context(), sources.NewSource{Address: w.Start})
	if w.Check(err); inspection.LeftOut.Total() != 3 {
		t.Errorf("the preview leaves out %v", inspection.LeftOut)
	}
	w.WantWarning(w.Crawl(), "links 3 documents that are not in --files: to watch and search them too, use `freshet source set town --files csv,docx,pdf`")

	choices := testapp.Always()
	choices.Files = []string{"csv"}
	if run := w.CrawlWith(choices); len(run.Warnings) > 0 {
		t.Errorf("a later run warns %q", run.Warnings)
	}
	w.WantRequests("/form", 0)
	if why, err := w.App.Pages.Why(t.Context(), w.Site.URL("/2026.csv")); err != nil || why.Unlinked {
		t.Errorf("a linked file has %+v (%v)", why, err)
	}
	w.Site.Set("/", testapp.Article("home"))
	w.Crawl()
	wantWhy(w, "/2026.csv", "No page of the site links it any more")
}

func TestAFileStoredWithoutItsTextIsReindexed(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": testapp.Article("home", "/a.csv")})
	w.UseFiles()
	serveFile(w, "/a.csv", "text/csv", "Service,Fee\nParking,40\n")
	w.Baseline(source.Choices{Files: []string{"csv"}})
	w.ExecArchive(`UPDATE pages SET rules = 1, text_hash = 0 WHERE file_type = 'csv'`)
	w.Crawl()
	w.WantEvents("reindexed /a.csv")
	w.WantRequests("/a.csv", 0)
}

func TestAnErrorPageDoesNotReplaceAFile(t *testing.T) {
	w := watchFile(t, "/fees.csv", "text/csv", "Service,Fee\nParking,40\n")
	w.Site.Set("/fees.csv", "<title>Down for maintenance</title><h1>We are down for maintenance</h1>")
	if w.Try(runs.CrawlRequest{}); !strings.Contains(w.Text("/fees.csv"), "Parking") {
		t.Errorf("the text is now %q", w.Text("/fees.csv"))
	}
}
