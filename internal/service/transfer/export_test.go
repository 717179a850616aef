package transfer_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlnwa/gowarc/v3"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/transfer/export"
	"github.com/freshet/freshet/internal/weburl"
)

const awkwardPDF = "%PDF-1.4\n\x00\xff\r\n\r\nWARC/1.1\r\n"

// wantExported checks an export, whose records are written as "/a" or "deleted /a", and moves the request past it.
func wantExported(w *testapp.World, request *transfer.ExportRequest, want ...string) []export.Record {
	w.T.Helper()
	lines, through := w.Export(*request, "")
	var got []string
	for _, r := range w.Records(lines) {
		line := w.Path(r.URL)
		if line == "/" && r.ID != weburl.ID(r.URL) {
			line = "site"
		}
		if r.Deleted {
			line = "deleted " + line
		}
		got = append(got, line)
		if r.Sequence > through || r.Sequence <= request.After {
			w.T.Errorf("%s has the sequence %d, outside %d to %d", r.URL, r.Sequence, request.After, through)
		}
	}
	w.WantSame("exported", want, got)
	request.After = through
	return w.Records(lines)
}

func filesIn(w *testapp.World, dir string) map[string]string {
	files := map[string]string{}
	w.Check(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = string(content)
		}
		return err
	}))
	return files
}

func TestAnExportOfChangesKeepsACopyInStep(t *testing.T) {
	testapp.InBothDialects(t, testapp.Town("/a", "/b", "/c", "/d"), func(w *testapp.World) {
		choices := testapp.Always()
		choices.Org = new("north")
		w.Baseline(choices)
		request := transfer.ExportRequest{Source: testapp.Name}
		first := wantExported(w, &request, "/", "/a", "/b", "/c", "/d", "site")[1]
		if first.ID != w.Pages()["/a"].ID || first.Text != w.Text("/a") || first.Org != "north" || len(first.SHA256) != 64 {
			w.T.Errorf("the record is %+v", first)
		}
		w.Crawl()
		wantExported(w, &request)

		for _, sentence := range []string{"It opens in May.", "It stays shut for good."} {
			w.Site.Set("/a", testapp.Edited("/a", sentence))
			w.Crawl()
		}
		w.Site.Remove("/b")
		w.Site.Set("/c", strings.Replace(testapp.Article("/c"), "<head>", `<head><meta name="robots" content="noindex">`, 1))
		w.Crawl()
		if changed := wantExported(w, &request, "/a", "deleted /b", "deleted /c")[0]; !strings.Contains(changed.Text, "shut") || changed.LastModified.IsZero() {
			w.T.Errorf("the record is %+v", changed)
		}

		w.CrawlWith(source.Choices{Ignore: []string{"h1"}})
		wantExported(w, &request, "/", "/a", "/d")

		w.Check(w.App.Sources.Remove(w.T.Context(), testapp.Name))
		for _, r := range []transfer.ExportRequest{{}, {Source: testapp.Name}, {Source: w.Start}, {Org: "north"}} {
			r.After = request.After
			wantExported(w, &r, "deleted /", "deleted /a", "deleted /b", "deleted /d", "deleted site")
		}
		operator := w.App
		w.App = operator.As(service.Caller{Role: service.Viewer, Org: "south", Remote: true})
		wantExported(w, &transfer.ExportRequest{After: request.After})
		if _, err := w.App.Transfer.Export(w.T.Context(), request); !problem.Is(err, problem.NotFound) {
			w.T.Errorf("another organisation's removed source gives %v", err)
		}
		w.App = operator
	})
}

func TestAnExportRefusesASequenceOutsideTheLog(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Clock.Advance(100 * testapp.Day)
	w.Site.Set("/a", testapp.Edited("/a", "It opens in May."))
	w.Crawl()
	w.Crawl()
	for _, after := range []event.Sequence{1, 99} {
		if _, err := w.App.Transfer.Export(t.Context(), transfer.ExportRequest{After: after}); err == nil || !strings.Contains(err.Error(), "without --after") {
			t.Errorf("after %d: %v", after, err)
		}
	}
}

func TestAFeedIsExportedAsItsEntries(t *testing.T) {
	w := testapp.NewFeed(t, testapp.Posts(2, 1)...)
	var request transfer.ExportRequest
	wantExported(w, &request, "/p/1", "/p/2")
	w.Poll(testapp.Posts(3, 2)...)
	wantExported(w, &request, "/p/3")
}

func TestTheEntriesOfARemovedFeedAreDeleted(t *testing.T) {
	testapp.InBothDialects(t, nil, func(w *testapp.World) {
		const last = paging.PartSize + 1
		w.Start = w.Site.URL("/feed")
		w.Publish(testapp.Posts(last-1, 1)...)
		w.Baseline()
		w.Poll(testapp.Posts(last, 2)...) // the first has left the feed, and is still exported
		dir := w.T.TempDir()
		_, through := w.Export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, dir)
		paths := testapp.Numbered("/p/%d", last+1)[1:]
		wantExported(w, &transfer.ExportRequest{}, paths...)

		w.Check(w.App.Sources.Remove(w.T.Context(), testapp.Name))
		for _, only := range []string{"", testapp.Name} {
			wantExported(w, &transfer.ExportRequest{Source: only, After: through}, testapp.Each("deleted", paths)...)
		}
		if w.Export(transfer.ExportRequest{Format: transfer.ExportMarkdown, After: through}, dir); len(filesIn(w, dir)) > 0 {
			w.T.Errorf("%d files are left", len(filesIn(w, dir)))
		}
		for e, err := range w.App.Events.Read(w.T.Context(), events.Request{After: through}) {
			if w.Check(err); e.Type != event.ItemRemoved || e.Data.Reason != "source_removed" {
				w.T.Fatalf("logged %s, for the reason %q", e.Type, e.Data.Reason)
			}
		}
	})
}

// newFileWorld has a page with a table, one whose title is a formula, and a file at an awkward address.
func newFileWorld(t *testing.T, start func(*testing.T, testsite.Pages) *testapp.World) (w *testapp.World, file string) {
	file = "/docs/..%2F..%2F..%5Cetc%2Fcon.pdf"
	w = start(t, testsite.Pages{
		"/":    testsite.Page("Fees", testapp.Prose("Fees")+`<h2>Hall</h2><table><tr><th>Day</th><th>Fee</th></tr><tr><td>Monday</td><td>12</td></tr></table><p>The rules are in <a href="/sum">the sums</a> for this year.</p>`, file),
		"/sum": testapp.Article("=SUM(A1:A9)"),
	})
	w.Site.Serve(file, testsite.Reply{ContentType: "application/pdf", Body: awkwardPDF})
	choices := testapp.Always()
	choices.Files = []string{"pdf"}
	w.Baseline(choices)
	return w, file
}

func TestExportedFilesStayInTheirFolderAndInStep(t *testing.T) {
	w, _ := newFileWorld(t, testapp.New)
	around := t.TempDir()
	dir := filepath.Join(around, "a", "b", "out")
	lines, _ := w.Export(transfer.ExportRequest{}, dir)
	if r := w.Records(lines)[1]; r.File == "" || filesIn(w, dir)[r.File] != awkwardPDF {
		t.Errorf("the record of the file is %+v", r)
	}
	_, through := w.Export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, dir)
	var all string
	for path, content := range filesIn(w, around) {
		if all += content; filepath.Dir(path) != filepath.Join("a", "b", "out", testapp.Name) {
			t.Errorf("a file was written to %s", path)
		}
	}
	for _, part := range []string{`title: "Fees"`, "## Hall", "| Monday | 12", "[the sums](" + w.Site.URL("/sum") + ")"} {
		if !strings.Contains(all, part) {
			t.Errorf("no %q in:\n%s", part, all)
		}
	}
	w.Check(os.WriteFile(filepath.Join(dir, testapp.Name, "notes.md"), []byte("mine"), 0o600))
	w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
	w.Export(transfer.ExportRequest{Format: transfer.ExportMarkdown, After: through}, dir)
	if left := filesIn(w, dir); len(left) != 1 || left[testapp.Name+"/notes.md"] != "mine" {
		t.Errorf("the folder holds %q", left)
	}
}

func TestAnExportFollowsNoLinkOutOfItsFolder(t *testing.T) {
	w, _ := newFileWorld(t, testapp.New)
	dir, outside := t.TempDir(), t.TempDir()
	w.Check(os.Symlink(outside, filepath.Join(dir, testapp.Name)))
	x, err := w.App.Transfer.Export(t.Context(), transfer.ExportRequest{})
	w.Check(err)
	if err := x.Save(t.Context(), io.Discard, dir); err == nil || len(filesIn(w, outside)) > 0 {
		t.Errorf("got %v, and outside %q", err, filesIn(w, outside))
	}
}

func TestCSVHoldsNoFormulaAndFullTextHoldsTheFooter(t *testing.T) {
	w, _ := newFileWorld(t, testapp.New)
	text, _ := w.Export(transfer.ExportRequest{Format: transfer.ExportCSV}, "")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if w.Check(err); len(rows) != 5 || rows[0][5] != "title" || rows[3][5] != "'=SUM(A1:A9)" || !strings.HasPrefix(rows[3][6], "'=SUM") {
		t.Errorf("the rows are %q", rows)
	}
	if full, _ := w.Export(transfer.ExportRequest{Full: true}, ""); strings.Count(full, "All rights reserved") != 3 || strings.Count(text, "All rights reserved") != 1 {
		t.Errorf("main:\n%s\nfull:\n%s", text, full)
	}
}

func TestAnotherReaderValidatesOurWARC(t *testing.T) {
	// The reader sets a global of the uuid package, which other tests read.
	w, file := newFileWorld(t, testapp.NewAlone)
	read := func(warc string) (found []string, err error) {
		reader, err := gowarc.NewWarcFileReaderFromStream(strings.NewReader(warc), 0, gowarc.WithStrictValidation())
		w.Check(err)
		defer reader.Close()
		for r, err := range reader.Records() {
			if err = errors.Join(append(r.Validation, err)...); err != nil {
				return nil, err
			}
			raw, err := r.WarcRecord.Block().RawBytes()
			w.Check(err)
			block, err := io.ReadAll(raw)
			w.Check(errors.Join(err, r.Close()))
			address := r.WarcRecord.WarcHeader().Get(gowarc.WarcTargetURI)
			if w.Path(address) == file && !bytes.Equal(block, []byte(awkwardPDF)) || r.WarcRecord.Version() != gowarc.V1_1 {
				t.Errorf("%s holds %q", r.WarcRecord, block)
			}
			found = append(found, strings.TrimSpace(r.WarcRecord.Type().String()+" "+w.Path(address)))
		}
		return found, nil
	}
	want := func(warc string, records ...string) {
		t.Helper()
		found, err := read(warc)
		w.Check(err)
		w.WantSame("records", append(records, "warcinfo"), found)
	}
	plain, through := w.Export(transfer.ExportRequest{Format: transfer.ExportWARC}, "")
	want(plain, "resource /", "resource /sum", "resource "+file, "metadata /")
	if _, err := read(strings.Replace(plain, "Monday", "Sunday", 1)); err == nil {
		t.Error("the reader does not check digests")
	}

	w.Site.Remove("/sum")
	w.Site.Set("/", testapp.Article("Home"))
	w.Crawl()
	dir := t.TempDir()
	w.Export(transfer.ExportRequest{Format: transfer.ExportWARC, After: through}, dir)
	compressed, err := os.ReadFile(filepath.Join(dir, "freshet-3-5.warc.gz"))
	w.Check(err)
	want(string(compressed), "resource /", "metadata /sum")
}
