package app_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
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
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/transfer/export"
	"github.com/freshet/freshet/internal/weburl"
)

const awkwardPDF = "%PDF-1.4\n\x00\xff\r\n\r\nWARC/1.1\r\n"

func (w *world) export(request transfer.ExportRequest, dir string) (string, event.Sequence) {
	w.t.Helper()
	x, err := w.app.Transfer.Export(w.t.Context(), request)
	w.check(err)
	var out strings.Builder
	if dir == "" {
		w.check(x.Write(w.t.Context(), &out))
	} else {
		w.check(x.Save(w.t.Context(), &out, dir))
	}
	return out.String(), x.Through
}

func (w *world) records(lines string) (records []export.Record) {
	w.t.Helper()
	for line := range strings.Lines(lines) {
		var r export.Record
		w.check(json.Unmarshal([]byte(line), &r))
		records = append(records, r)
	}
	return records
}

// wantExported checks an export, whose records are written as "/a" or "deleted /a", and moves the request past it.
func (w *world) wantExported(request *transfer.ExportRequest, want ...string) []export.Record {
	w.t.Helper()
	lines, through := w.export(*request, "")
	var got []string
	for _, r := range w.records(lines) {
		line := w.path(r.URL)
		if line == "/" && r.ID != weburl.ID(r.URL) {
			line = "site"
		}
		if r.Deleted {
			line = "deleted " + line
		}
		got = append(got, line)
		if r.Sequence > through || r.Sequence <= request.After {
			w.t.Errorf("%s has the sequence %d, outside %d to %d", r.URL, r.Sequence, request.After, through)
		}
	}
	w.wantSame("exported", want, got)
	request.After = through
	return w.records(lines)
}

func filesIn(w *world, dir string) map[string]string {
	files := map[string]string{}
	w.check(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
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
	inBothDialects(t, town("/a", "/b", "/c", "/d"), func(w *world) {
		choices := always()
		choices.Org = new("north")
		w.baseline(choices)
		request := transfer.ExportRequest{Source: name}
		first := w.wantExported(&request, "/", "/a", "/b", "/c", "/d", "site")[1]
		if first.ID != w.pages()["/a"].ID || first.Text != w.text("/a") || first.Org != "north" || len(first.SHA256) != 64 {
			w.t.Errorf("the record is %+v", first)
		}
		w.crawl()
		w.wantExported(&request)

		for _, sentence := range []string{"It opens in May.", "It stays shut for good."} {
			w.site.Set("/a", edited("/a", sentence))
			w.crawl()
		}
		w.site.Remove("/b")
		w.site.Set("/c", strings.Replace(article("/c"), "<head>", `<head><meta name="robots" content="noindex">`, 1))
		w.crawl()
		if changed := w.wantExported(&request, "/a", "deleted /b", "deleted /c")[0]; !strings.Contains(changed.Text, "shut") || changed.LastModified.IsZero() {
			w.t.Errorf("the record is %+v", changed)
		}

		w.crawlWith(source.Choices{Ignore: []string{"h1"}})
		w.wantExported(&request, "/", "/a", "/d")

		w.check(w.app.Sources.Remove(w.t.Context(), name))
		for _, r := range []transfer.ExportRequest{{}, {Source: name}, {Source: w.start}, {Org: "north"}} {
			r.After = request.After
			w.wantExported(&r, "deleted /", "deleted /a", "deleted /b", "deleted /d", "deleted site")
		}
		operator := w.app
		w.app = operator.As(service.Caller{Role: service.Viewer, Org: "south", Remote: true})
		w.wantExported(&transfer.ExportRequest{After: request.After})
		if _, err := w.app.Transfer.Export(w.t.Context(), request); !problem.Is(err, problem.NotFound) {
			w.t.Errorf("another organisation's removed source gives %v", err)
		}
		w.app = operator
	})
}

func TestAnExportRefusesASequenceOutsideTheLog(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline(always())
	w.clock.Advance(100 * day)
	w.site.Set("/a", edited("/a", "It opens in May."))
	w.crawl()
	w.crawl()
	for _, after := range []event.Sequence{1, 99} {
		if _, err := w.app.Transfer.Export(t.Context(), transfer.ExportRequest{After: after}); err == nil || !strings.Contains(err.Error(), "without --after") {
			t.Errorf("after %d: %v", after, err)
		}
	}
}

func TestAFeedIsExportedAsItsEntries(t *testing.T) {
	w := newFeedWorld(t, posts(2, 1)...)
	var request transfer.ExportRequest
	w.wantExported(&request, "/p/1", "/p/2")
	w.poll(posts(3, 2)...)
	w.wantExported(&request, "/p/3")
}

func TestTheEntriesOfARemovedFeedAreDeleted(t *testing.T) {
	inBothDialects(t, nil, func(w *world) {
		const last = paging.PartSize + 1
		w.start = w.site.URL("/feed")
		w.publish(posts(last-1, 1)...)
		w.baseline()
		w.poll(posts(last, 2)...) // the first has left the feed, and is still exported
		dir := w.t.TempDir()
		_, through := w.export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, dir)
		paths := numbered("/p/%d", last+1)[1:]
		w.wantExported(&transfer.ExportRequest{}, paths...)

		w.check(w.app.Sources.Remove(w.t.Context(), name))
		for _, only := range []string{"", name} {
			w.wantExported(&transfer.ExportRequest{Source: only, After: through}, each("deleted", paths)...)
		}
		if w.export(transfer.ExportRequest{Format: transfer.ExportMarkdown, After: through}, dir); len(filesIn(w, dir)) > 0 {
			w.t.Errorf("%d files are left", len(filesIn(w, dir)))
		}
		for e, err := range w.app.Events.Read(w.t.Context(), events.Request{After: through}) {
			if w.check(err); e.Type != event.ItemRemoved || e.Data.Reason != "source_removed" {
				w.t.Fatalf("logged %s, for the reason %q", e.Type, e.Data.Reason)
			}
		}
	})
}

// newFileWorld has a page with a table, one whose title is a formula, and a file at an awkward address.
func newFileWorld(t *testing.T) (w *world, file string) {
	file = "/docs/..%2F..%2F..%5Cetc%2Fcon.pdf"
	w = newWorld(t, testsite.Pages{
		"/":    testsite.Page("Fees", prose("Fees")+`<h2>Hall</h2><table><tr><th>Day</th><th>Fee</th></tr><tr><td>Monday</td><td>12</td></tr></table><p>The rules are in <a href="/sum">the sums</a> for this year.</p>`, file),
		"/sum": article("=SUM(A1:A9)"),
	})
	w.site.Serve(file, testsite.Reply{ContentType: "application/pdf", Body: awkwardPDF})
	choices := always()
	choices.Files = []string{"pdf"}
	w.baseline(choices)
	return w, file
}

func TestExportedFilesStayInTheirFolderAndInStep(t *testing.T) {
	w, _ := newFileWorld(t)
	around := t.TempDir()
	dir := filepath.Join(around, "a", "b", "out")
	lines, _ := w.export(transfer.ExportRequest{}, dir)
	if r := w.records(lines)[1]; r.File == "" || filesIn(w, dir)[r.File] != awkwardPDF {
		t.Errorf("the record of the file is %+v", r)
	}
	_, through := w.export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, dir)
	var all string
	for path, content := range filesIn(w, around) {
		if all += content; filepath.Dir(path) != filepath.Join("a", "b", "out", name) {
			t.Errorf("a file was written to %s", path)
		}
	}
	for _, part := range []string{`title: "Fees"`, "## Hall", "| Monday | 12", "[the sums](" + w.site.URL("/sum") + ")"} {
		if !strings.Contains(all, part) {
			t.Errorf("no %q in:\n%s", part, all)
		}
	}
	w.check(os.WriteFile(filepath.Join(dir, name, "notes.md"), []byte("mine"), 0o600))
	w.check(w.app.Sources.Remove(t.Context(), name))
	w.export(transfer.ExportRequest{Format: transfer.ExportMarkdown, After: through}, dir)
	if left := filesIn(w, dir); len(left) != 1 || left[name+"/notes.md"] != "mine" {
		t.Errorf("the folder holds %q", left)
	}
}

func TestAnExportFollowsNoLinkOutOfItsFolder(t *testing.T) {
	w, _ := newFileWorld(t)
	dir, outside := t.TempDir(), t.TempDir()
	w.check(os.Symlink(outside, filepath.Join(dir, name)))
	x, err := w.app.Transfer.Export(t.Context(), transfer.ExportRequest{})
	w.check(err)
	if err := x.Save(t.Context(), io.Discard, dir); err == nil || len(filesIn(w, outside)) > 0 {
		t.Errorf("got %v, and outside %q", err, filesIn(w, outside))
	}
}

func TestCSVHoldsNoFormulaAndFullTextHoldsTheFooter(t *testing.T) {
	w, _ := newFileWorld(t)
	text, _ := w.export(transfer.ExportRequest{Format: transfer.ExportCSV}, "")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if w.check(err); len(rows) != 5 || rows[0][5] != "title" || rows[3][5] != "'=SUM(A1:A9)" || !strings.HasPrefix(rows[3][6], "'=SUM") {
		t.Errorf("the rows are %q", rows)
	}
	if full, _ := w.export(transfer.ExportRequest{Full: true}, ""); strings.Count(full, "All rights reserved") != 3 || strings.Count(text, "All rights reserved") != 1 {
		t.Errorf("main:\n%s\nfull:\n%s", text, full)
	}
}

func TestAnotherReaderValidatesOurWARC(t *testing.T) {
	w, file := newFileWorld(t)
	read := func(warc string) (found []string, err error) {
		reader, err := gowarc.NewWarcFileReaderFromStream(strings.NewReader(warc), 0, gowarc.WithStrictValidation())
		w.check(err)
		defer reader.Close()
		for r, err := range reader.Records() {
			if err = errors.Join(append(r.Validation, err)...); err != nil {
				return nil, err
			}
			raw, err := r.WarcRecord.Block().RawBytes()
			w.check(err)
			block, err := io.ReadAll(raw)
			w.check(errors.Join(err, r.Close()))
			address := r.WarcRecord.WarcHeader().Get(gowarc.WarcTargetURI)
			if w.path(address) == file && !bytes.Equal(block, []byte(awkwardPDF)) || r.WarcRecord.Version() != gowarc.V1_1 {
				t.Errorf("%s holds %q", r.WarcRecord, block)
			}
			found = append(found, strings.TrimSpace(r.WarcRecord.Type().String()+" "+w.path(address)))
		}
		return found, nil
	}
	want := func(warc string, records ...string) {
		t.Helper()
		found, err := read(warc)
		w.check(err)
		w.wantSame("records", append(records, "warcinfo"), found)
	}
	plain, through := w.export(transfer.ExportRequest{Format: transfer.ExportWARC}, "")
	want(plain, "resource /", "resource /sum", "resource "+file, "metadata /")
	if _, err := read(strings.Replace(plain, "Monday", "Sunday", 1)); err == nil {
		t.Error("the reader does not check digests")
	}

	w.site.Remove("/sum")
	w.site.Set("/", article("Home"))
	w.crawl()
	dir := t.TempDir()
	w.export(transfer.ExportRequest{Format: transfer.ExportWARC, After: through}, dir)
	compressed, err := os.ReadFile(filepath.Join(dir, "freshet-3-5.warc.gz"))
	w.check(err)
	want(string(compressed), "resource /", "metadata /sum")
}
