// Package testdoc writes small PDFs and archives for tests and benchmarks.
package testdoc

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Text is drawn on an A4 page in Helvetica of 10 points. Y counts from the top.
type Text struct {
	X, Y int
	Text string
}

// Page is what a page shows. Operators are added to its content as they are, and Scan is the pixels of a picture.
type Page struct {
	Texts     []Text
	Operators string
	Scan      string
}

// Column sets lines under each other. An empty one leaves a gap.
func Column(x, y int, lines ...string) (texts []Text) {
	for i, line := range lines {
		if line != "" {
			texts = append(texts, Text{x, y + 13*i, line})
		}
	}
	return texts
}

// Table sets rows, whose cells are parted by semicolons, in columns of a width.
func Table(y, width int, rows ...string) (texts []Text) {
	for i, row := range rows {
		for j, text := range strings.Split(row, ";") {
			if text != "" {
				texts = append(texts, Text{60 + j*width, y + 15*i, text})
			}
		}
	}
	return texts
}

// Wrap breaks a paragraph into lines of at most so many characters.
func Wrap(paragraph string, width int) (lines []string) {
	for word := range strings.FieldsSeq(paragraph) {
		if n := len(lines) - 1; n >= 0 && len(lines[n])+1+len(word) <= width {
			lines[n] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// PDF is a document. Saved is its creation date.
type PDF struct {
	Title, Language, Saved string
	Pages                  []Page
}

// Bytes returns the file.
func (d PDF) Bytes() []byte {
	quote := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace
	objects := []string{
		fmt.Sprintf("<</Type/Catalog/Pages 2 0 R/Lang(%s)>>", d.Language),
		"",
		fmt.Sprintf("<</Title(%s)/CreationDate(D:%s)>>", quote(d.Title), d.Saved),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
	}
	var kids strings.Builder
	for _, page := range d.Pages {
		var content strings.Builder
		for _, t := range page.Texts {
			fmt.Fprintf(&content, "BT /F 10 Tf %d %d Td (%s) Tj ET\n", t.X, 842-t.Y, quote(t.Text))
		}
		if page.Scan != "" {
			content.WriteString("q 500 0 0 700 50 50 cm /I Do Q\n")
		}
		n := len(objects) + 1
		fmt.Fprintf(&kids, "%d 0 R ", n)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R/Resources<</Font<</F 4 0 R>>/XObject<</I %d 0 R>>>>>>", n+1, n+2),
			stream("", content.String()+page.Operators),
			stream(fmt.Sprintf("/Subtype/Image/Width %d/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8", len(page.Scan)), page.Scan))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(d.Pages), &kids)

	var out, index bytes.Buffer
	out.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", out.Len())
		fmt.Fprintf(&out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(&out, "xref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[1]d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, &index, out.Len())
	return out.Bytes()
}

func stream(entries, data string) string {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // the level is valid, and a buffer takes any write
	_, _ = io.WriteString(w, data)
	_ = w.Close()
	return fmt.Sprintf("<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", entries, packed.Len(), &packed)
}

// Zip returns an archive of these parts.
func Zip(parts map[string]string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, _ := w.Create(name) // a buffer takes any write
		_, _ = io.WriteString(part, parts[name])
	}
	_ = w.Close()
	return out.Bytes()
}

// Report returns a document of so many pages, each with a running head, a number and five paragraphs.
// edit may change the text of a paragraph.
func Report(pages int, edit func(page int, paragraph string) string) PDF {
	words := strings.Fields("council fee permit budget road school water library tender meeting contract district annual public market harbour licence survey")
	random := rand.New(rand.NewPCG(1, 2))
	d := PDF{Title: "Annual report", Language: "en", Saved: "20260101"}
	for page := 1; page <= pages; page++ {
		var lines []string
		for paragraph := range 5 {
			text := fmt.Sprintf("The charge under clause %d.%d is 40 euros a year.", page, paragraph+1)
			for range 6 {
				text += " Each"
				for range 8 + random.IntN(8) {
					text += " " + words[random.IntN(len(words))]
				}
				text += "."
			}
			lines = append(append(lines, Wrap(edit(page, text), 100)...), "")
		}
		d.Pages = append(d.Pages, Page{Texts: append(Column(60, 90, lines...), Text{60, 45, "Annual report"}, Text{280, 810, fmt.Sprintf("Page %d of %d", page, pages)})})
	}
	return d
}
