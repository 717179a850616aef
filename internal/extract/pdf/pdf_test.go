package pdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klippa-app/go-pdfium"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testdoc"
)

func TestMain(m *testing.M) {
	if folder, err := os.UserCacheDir(); err == nil {
		CacheIn(filepath.Join(folder, "freshet"))
	}
	m.Run()
}

func read(t *testing.T, pages ...[]testdoc.Text) *file.Writer {
	t.Helper()
	d := testdoc.PDF{Title: "Fees", Language: "en-GB"}
	for _, texts := range pages {
		d.Pages = append(d.Pages, testdoc.Page{Texts: texts})
	}
	w := new(file.Writer)
	if err := Read(t.Context(), d.Bytes(), w); err != nil {
		t.Fatal(err)
	}
	return w
}

const (
	first  = "A permit for parking in the old town costs forty euros a year and has to be renewed each spring at the town hall."
	second = "Residents of the harbour district pay half of that if they show a bill for water or for power in their own name."
)

func TestReflowedLinesReadTheSame(t *testing.T) {
	for width := 30; width <= 110; width += 16 {
		w := read(t, testdoc.Column(60, 200, testdoc.Wrap(first+" "+second, width)...))
		if filetest.Want(t, w, nil, "page 1: "+first, "page 1: "+second); w.Title != "Fees" || w.Language != "en-GB" {
			t.Errorf("got %q in %q", w.Title, w.Language)
		}
	}
}

func TestASentenceRunsOverColumnsPagesAndHyphens(t *testing.T) {
	lines := testdoc.Wrap(first+" "+second, 40)
	filetest.Want(t, read(t, slices.Concat(testdoc.Column(60, 200, lines[:2]...), testdoc.Column(320, 200, lines[2:4]...)), testdoc.Column(60, 200, lines[4:]...)),
		nil, "page 1: "+first, "pages 1–2: "+second)
	filetest.Want(t, read(t, testdoc.Column(60, 200, "The part-time clerk keeps the regis-", "ter of all of those who work part-", "time.")),
		nil, "page 1: The part-time clerk keeps the register of all of those who work part-time.")
}

func TestEntriesStayLines(t *testing.T) {
	lines := []string{"Parking permit for residents 40", "Parking permit for visitors 55", "a) by post or at the town hall", "b) by telephone or on the web"}
	var want []string
	for _, line := range lines {
		want = append(want, "page 1: "+line)
	}
	filetest.Want(t, read(t, testdoc.Column(60, 200, lines...)), nil, want...)
}

func TestWhatIsDrawnOutOfOrderIsReadInOrder(t *testing.T) {
	texts := slices.Concat(testdoc.Column(60, 500, "Signed by the clerk."), testdoc.Column(60, 200, "Parking is 40.", "", "Markets are 7."), testdoc.Column(60, 213, "Dogs are 12."))
	filetest.Want(t, read(t, texts), nil, "page 1: Parking is 40.", "page 1: Dogs are 12.", "page 1: Markets are 7.", "page 1: Signed by the clerk.")
}

func TestRunningHeadsAndPageNumbersAreNoContent(t *testing.T) {
	var pages [][]testdoc.Text
	var want []string
	for i, total := range []int{120, 95, 300} {
		pages = append(pages, slices.Concat(
			testdoc.Column(60, 40, fmt.Sprintf("Fees of 2026, sheet %d", i+7)), testdoc.Column(60, 140, "The same heading.", "The same text."),
			testdoc.Column(60, 770, fmt.Sprint("Total ", total)), testdoc.Column(280, 810, fmt.Sprintf("Page %d of 3", i+1))))
		for _, line := range []string{"The same heading.", "The same text.", fmt.Sprint("Total ", total)} {
			want = append(want, section(i)+": "+line)
		}
	}
	w := read(t, pages...)
	if filetest.Want(t, w, nil, want...); len(w.Blocks) != len(want)+1 || w.Blocks[len(want)].Text != "Fees of 2026, sheet #" {
		t.Errorf("the running head is not kept once, in %+v", w.Blocks[len(want):])
	}
}

func TestAScanAmongPagesOfTextIsComparedByItsPixels(t *testing.T) {
	scanned := func(pixels string) string {
		var w file.Writer
		err := Read(t.Context(), testdoc.PDF{Pages: []testdoc.Page{{Texts: testdoc.Column(60, 200, "Annex")}, {Scan: pixels}}}.Bytes(), &w)
		if err != nil || len(w.Extras) != 1 || w.Extras[0].Section != "page 2" {
			t.Fatalf("got %+v (%v)", w.Extras, err)
		}
		return w.Extras[0].Text
	}
	if before, again, after := scanned("aaaa"), scanned("aaaa"), scanned("aaab"); before != again || before == after {
		t.Errorf("got %q, %q and %q", before, again, after)
	}
}

func TestRealFiles(t *testing.T) {
	for name, want := range map[string]string{
		"libreoffice-writer-password.pdf": "locked with a password",
		"grayscale-image.pdf":             "scans or pictures",
		"libreoffice-form.pdf":            "Alice",
		"habibi-rotated.pdf":              "habibi",
		"pdflatex-4-pages.pdf":            "page 1: This text should show what a printed text will look like at this place.\n",
	} {
		body, err := os.ReadFile(filepath.Join(corpus.Dir(t, "documents"), name))
		var w file.Writer
		err = cmp.Or(err, Read(t.Context(), body, &w))
		if got := fmt.Sprintln(strings.Join(filetest.Lines(&w), "\n"), err); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %.300s", name, want, got)
		}
	}
}

func TestRightToLeft(t *testing.T) {
	for standing, want := range map[string]string{"םילקש 40 ריחמ": "מחיר 40 שקלים", "Say םלוע םולש to them": "Say שלום עולם to them"} {
		var glyphs [][]rune
		for _, c := range standing {
			glyphs = append(glyphs, []rune{c})
		}
		if got := spell(slices.Concat(inLogicalOrder(glyphs)...)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDamage(t *testing.T) {
	for _, body := range []string{"", "<html>", "%PDF-1.4\n1 0 obj"} {
		filetest.WantError(t, Read(t.Context(), []byte(body), new(file.Writer)), "damaged")
	}
}

func TestAFileThatIsStoppedCostsOnlyItself(t *testing.T) {
	body := testdoc.Report(20, func(_ int, text string) string { return text }).Bytes()
	for range maxReaders + 1 {
		ctx, cancel := context.WithCancelCause(t.Context())
		err := sandboxed(ctx, func(instance pdfium.Pdfium, _ func()) error {
			d, err := open(instance, body)
			for err == nil {
				_, err = d.page(0)
				cancel(errTime)
			}
			return err
		})
		if cancel(nil); !errors.Is(err, errTime) {
			t.Fatalf("got %v", err)
		}
	}
	filetest.Want(t, read(t, testdoc.Column(60, 200, "Still here.")), nil, "page 1: Still here.")
}

// FuzzLayout fuzzes what is done with PDFium's lines, which must lose no word.
func FuzzLayout(f *testing.F) {
	f.Add("A line that is wrapped and goes\non in the next. Then hy\x02\nphens\n\f1", []byte{10, 20, 10, 30, 10, 40, 10, 250})
	f.Fuzz(func(t *testing.T, text string, places []byte) {
		var pages []page
		for sheet := range strings.SplitSeq(strings.ToValidUTF8(text, ""), "\f") {
			var lines []line
			for text := range strings.SplitSeq(sheet, "\n") {
				if len(places) > 1 {
					x, y := float64(places[0]), float64(places[1])
					lines, places = append(lines, line{text: spell([]rune(text)), box: box{x, y, x + 4*float64(len(text)), y + 9}, size: 9}), places[2:]
				}
			}
			pages = append(pages, page{box: box{0, 0, 300, 270}, lines: inReadingOrder(lines)})
		}
		takeRunningHeads(pages)
		digits := func(text string) int { return strings.Count(text, "7") }
		want := 0
		for _, p := range pages {
			for _, l := range p.lines {
				want += digits(l.text)
			}
		}
		var w file.Writer
		writeText(pages, &w)
		readTables(pages, &w)
		if filetest.WellFormed(t, &w); digits(maintext.Render(w.Blocks)) != want {
			t.Errorf("text was lost or repeated in %q", maintext.Render(w.Blocks))
		}
	})
}

func TestRaisedDigitsMakeNoOtherNumber(t *testing.T) {
	d := testdoc.PDF{Pages: []testdoc.Page{{
		Operators: "BT /F 10 Tf 60 600 Td (It holds 10) Tj /F 7 Tf 3 Ts (4) Tj /F 10 Tf 0 Ts ( litres, as in 2020.) Tj /F 7 Tf 3 Ts (12) Tj ET",
	}}}
	var w file.Writer
	filetest.Want(t, &w, Read(t.Context(), d.Bytes(), &w), "page 1: It holds 10^4 litres, as in 2020.^12")
}
