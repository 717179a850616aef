// Package pdf reads the text of a PDF as sentences and rows, so that neither the breaks of its lines and
// pages nor its running heads matter. PDFium finds the characters, in a sandbox.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
)

const (
	maxPages = 10_000
	// maxStamp is the most text, in bytes, on a page that may be a scan with a stamp or a number on it.
	maxStamp = 200
	// maxObjects bounds the annotations and the objects that are looked at on one page.
	maxObjects = 2000
)

// Read writes the text of a PDF in reading order, with its title and language.
func Read(ctx context.Context, body []byte, w *file.Writer) error {
	if !bytes.Contains(body[:min(len(body), 1024)], []byte("%PDF")) { // no reason to start the engine
		return file.Damaged("PDF", errNoHeader)
	}
	var pages []page
	err := sandboxed(ctx, func(instance pdfium.Pdfium, pageDone func()) error {
		d, err := open(instance, body)
		if err == nil {
			w.Title, w.Language = d.metadata()
			pages, err = d.pages(pageDone)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(pages, func(p page) bool { return len(p.lines) > 0 }) {
		return errScanned
	}
	heads := takeRunningHeads(pages)
	readTables(pages, w)
	writeText(pages, w)
	for _, head := range heads {
		w.Section = ""
		w.RunningHead(head)
	}
	for i, p := range pages {
		if p.pictures != 0 {
			text := fmt.Sprintf("A scan or picture (%016x)", p.pictures)
			w.Extras = append(w.Extras, maintext.Block{
				Text: text, Section: section(i), Hash: p.pictures, Place: file.Place("picture"), Kind: maintext.Line, Main: true, Inside: true,
			})
		}
	}
	return w.Err()
}

func section(index int) string { return "page " + strconv.Itoa(index+1) }

// document is a PDF that is open in an instance.
type document struct {
	pdfium.Pdfium
	handle references.FPDF_DOCUMENT
}

func open(instance pdfium.Pdfium, body []byte) (document, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &body})
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return document{}, file.ErrLock
	case errors.Is(err, pdferrors.ErrFormat):
		return document{}, file.Damaged("PDF", errStructure)
	case err != nil:
		return document{}, fault(atOpening)
	}
	return document{instance, opened.Document}, nil
}

// fault is all that can be said when PDFium gives up: it ends in the same way for want of memory as for a flaw in the file.
func fault(at *problem.Problem) error { return errFault.With(maxMemory>>20, at) }

// metadata leaves empty what the file does not say.
func (d document) metadata() (title, language string) {
	if meta, err := d.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: d.handle, Tag: "Title"}); err == nil {
		title = meta.Value
	}
	if catalog, err := d.FPDFCatalog_GetLanguage(&requests.FPDFCatalog_GetLanguage{Document: d.handle}); err == nil {
		language = catalog.Language
	}
	if slices.Contains([]string{"untitled", "(anonymous)"}, strings.ToLower(title)) { // what programs write for no title
		title = ""
	}
	return title, language
}

func (d document) pages(pageDone func()) ([]page, error) {
	count, err := d.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: d.handle})
	if err != nil {
		return nil, fault(atOpening)
	} else if count.PageCount > maxPages {
		return nil, errPages
	}
	pages, size, lines := make([]page, count.PageCount), 0, 0
	for i := range pages {
		if pages[i], err = d.page(i); err != nil {
			return nil, fault(atPage.With(i + 1))
		}
		pageDone()
		if size, lines = size+pages[i].size(), lines+len(pages[i].lines); size > int(file.MaxText) {
			return nil, file.ErrText
		} else if lines > file.MaxLines {
			return nil, file.ErrLines
		}
	}
	return pages, nil
}

func (d document) page(index int) (page, error) {
	loaded, err := d.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: d.handle, Index: index})
	if err != nil {
		return page{}, err
	}
	ref := requests.Page{ByReference: &loaded.Page}
	bounds, err := d.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: ref})
	if err != nil {
		return page{}, err
	}
	lines, turns, err := d.lines(ref)
	if err != nil {
		return page{}, err
	}
	p := page{box: boxOf(bounds.Rect).turned(turns), lines: inReadingOrder(append(lines, d.entries(ref, turns)...))}
	if p.size() <= maxStamp {
		p.pictures = d.pictures(ref, p.width()*p.height())
	}
	_, err = d.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page})
	return p, err
}

// entries returns what was filled in on a page, or typed over it. Such text is no part of the page's content.
func (d document) entries(p requests.Page, turns int) (lines []line) {
	keys := map[enums.FPDF_ANNOTATION_SUBTYPE]string{enums.FPDF_ANNOT_SUBTYPE_WIDGET: "V", enums.FPDF_ANNOT_SUBTYPE_FREETEXT: "Contents"}
	count, err := d.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: p})
	for i := 0; err == nil && i < min(count.Count, maxObjects); i++ {
		found, err := d.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: p, Index: i})
		if err != nil {
			continue
		}
		if kind, err := d.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation}); err == nil && keys[kind.Subtype] != "" {
			text, noText := d.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: found.Annotation, Key: keys[kind.Subtype]})
			place, noPlace := d.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: found.Annotation})
			if noText == nil && noPlace == nil && text.Value != "Off" { // a box that is not ticked
				at := boxOf(place.Rect).turned(turns)
				lines = append(lines, line{text: file.Plain(text.Value), box: at, size: at.height()})
			}
		}
		_, _ = d.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}) // at worst it goes with the instance
	}
	return lines
}

// pictures returns a hash of the images on a page, or 0 unless they cover a third of its area. A scan among pages of text is compared by that.
func (d document) pictures(p requests.Page, area float64) (hash uint64) {
	covered := 0.0
	count, err := d.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: p})
	for i := 0; err == nil && i < min(count.Count, maxObjects); i++ {
		object, err := d.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: p, Index: i})
		if err != nil {
			continue
		}
		// Unpacking leaves a JPEG as it is, and undoes the compression that saving again may change. It fails for what is no image.
		if image, err := d.FPDFImageObj_GetImageDataDecoded(&requests.FPDFImageObj_GetImageDataDecoded{ImageObject: object.PageObject}); err == nil {
			hash = xxh3.HashSeed(image.Data, hash)
			if at, err := d.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil && len(image.Data) > 0 {
				covered += float64((at.Right - at.Left) * (at.Top - at.Bottom))
			}
		}
	}
	if covered < area/3 {
		return 0
	}
	return hash
}
