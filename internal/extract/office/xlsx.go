package office

import (
	"cmp"
	"context"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/office/numfmt"
	"github.com/freshet/freshet/internal/extract/sheet"
)

// maxStrings bounds the shared strings of a workbook, and its styles.
const maxStrings = 8 * file.MaxLines

// ReadXLSX writes the visible sheets of a workbook by row, with numbers and dates in their cells' formats.
// A formula shows the result that was saved with it.
func ReadXLSX(ctx context.Context, body []byte, w *file.Writer) error {
	return read(ctx, "XLSX", body, w, func(a *archive) error {
		main, relations, err := a.mainPart()
		if err != nil {
			return err
		}
		var names, parts []string
		book, byID := workbook{archive: a}, targetsByID(relations)
		err = a.each(main, func(e xml.StartElement) {
			switch name := e.Name.Local; {
			case name == "workbookPr":
				book.from1904 = book.from1904 || attr(e, "date1904") == "1" || attr(e, "date1904") == "true"
			case name == "sheet" && cmp.Or(attr(e, "state"), "visible") == "visible":
				names, parts = append(names, attr(e, "name")), append(parts, related(e, byID))
			}
		})
		if err == nil && a.parts[strings.ToLower(main)] == nil {
			return file.Damaged(a.format, errNoWorkbook)
		}
		for _, part := range targets(relations, "sharedStrings") {
			err = cmp.Or(err, book.readStrings(part))
		}
		for _, part := range targets(relations, "styles") {
			err = cmp.Or(err, book.readStyles(part))
		}
		for i := 0; err == nil && i < len(parts); i++ {
			w.Section = sheetSection(names[i])
			err = book.readSheet(parts[i])
		}
		headSheets(w)
		return err
	})
}

// workbook is what its sheets share. The library for this format is not used, as it builds tables of
// over a megabyte at every start of the program.
type workbook struct {
	*archive
	from1904 bool
	strings  []richText
	styles   []cellStyle
}

type cellStyle struct {
	format *numfmt.Format
	struck bool
}

// richText is what a cell or a shared string holds. Its first bytes, up to a run with a font of its own, are in that of the cell.
type richText struct {
	text      string
	inherited int
}

func (t richText) in(style cellStyle) string {
	text := t.text
	if lead, rest := text[:t.inherited], text[t.inherited:]; style.struck && strings.TrimSpace(lead) != "" {
		text = strings.Replace(struckMark+lead+struckMark+rest, struckMark+struckMark, "", 1)
	}
	// Excel escapes the carriage return of a line break in its own way.
	return strings.ReplaceAll(text, "_x000D_", " ")
}

// cellText gathers a richText.
type cellText struct {
	value            marked
	run              look
	inherited        int
	inValue, hasFont bool
}

// start passes over formulas, and over the readings that Japanese text is annotated with.
func (c *cellText) start(e xml.StartElement) bool {
	switch e.Name.Local {
	case "r":
		c.run = look{}
	case "rPr":
		c.hasFont = true
	case "vertAlign":
		c.run.rise = riseOf(attr(e, "val"))
	case "strike":
		c.run.struck = isOn(e)
	}
	c.inValue = e.Name.Local == "t" || e.Name.Local == "v"
	return e.Name.Local != "f" && e.Name.Local != "rPh"
}

func (c *cellText) text(text []byte) {
	if c.inValue {
		if c.value.write(string(text), c.run); !c.hasFont {
			c.inherited = len(c.value.text)
		}
	}
}

func (c *cellText) take() richText {
	taken := richText{c.value.end(), c.inherited}
	*c = cellText{value: marked{text: c.value.text[:0]}}
	return taken
}

func (b *workbook) readStrings(part string) error {
	var c cellText
	err := b.walk(part, visitor{start: c.start, text: c.text, end: func(name string) {
		if c.inValue = false; name == "si" && len(b.strings) <= maxStrings {
			b.strings = append(b.strings, c.take())
		}
	}})
	if len(b.strings) > maxStrings {
		return file.ErrLines
	}
	return err
}

func (b *workbook) readStyles(part string) error {
	const maxStyles = 1 << 16 // as in Excel
	byID, fonts, struckFonts := map[string]*numfmt.Format{}, 0, map[string]bool{}
	return b.walk(part, visitor{start: func(e xml.StartElement) bool {
		switch id := attr(e, "numFmtId"); {
		case len(byID) == maxStyles || len(b.styles) == maxStyles:
		case e.Name.Local == "font":
			fonts++
		case e.Name.Local == "strike" && fonts <= maxStyles:
			struckFonts[strconv.Itoa(fonts-1)] = isOn(e)
		case e.Name.Local == "numFmt":
			byID[id] = numfmt.Parse(attr(e, "formatCode"))
		case e.Name.Local == "xf":
			if byID[id] == nil {
				byID[id] = numfmt.BuiltIn(id)
			}
			b.styles = append(b.styles, cellStyle{byID[id], struckFonts[attr(e, "fontId")]})
		}
		return e.Name.Local != "cellStyleXfs" && e.Name.Local != "dxfs"
	}})
}

func (b *workbook) readSheet(part string) error {
	var (
		c           cellText
		cells       []string
		column      int
		kind, style string
		size        int
	)
	table := sheet.New(b.w)
	defer table.Close()
	err := b.walk(part, visitor{text: c.text, start: func(e xml.StartElement) bool {
		if e.Name.Local == "c" {
			column, kind, style = cmp.Or(columnOf(attr(e, "r")), column+1), attr(e, "t"), attr(e, "s")
		}
		return c.start(e) && e.Name.Local != "extLst"
	}, end: func(name string) {
		switch c.inValue = false; {
		case name == "c" && len(c.value.text) > 0:
			// A long string can be shared by every cell.
			text := b.shown(c.take(), kind, style)
			if size += len(text); column <= sheet.MaxColumns && size <= int(file.MaxText) {
				cells = append(cells, make([]string, max(column-len(cells), 0))...)
				cells[column-1] = text
			}
		case name == "row" && size <= int(file.MaxText):
			table.Row(cells)
			cells, column = nil, 0
		}
	}})
	if size > int(file.MaxText) {
		return file.ErrText
	}
	return err
}

// columnOf returns the column of a reference such as "AB12", from 1; or 0.
func columnOf(reference string) (column int) {
	for _, c := range strings.ToUpper(reference[:min(len(reference), 3)]) {
		if c >= 'A' && c <= 'Z' {
			column = 26*column + int(c-'A') + 1
		}
	}
	return column
}

func (b *workbook) shown(value richText, kind, styleID string) string {
	style := cellStyle{format: numfmt.General}
	if i, _ := strconv.Atoi(styleID); i >= 0 && i < len(b.styles) {
		style = b.styles[i]
	}
	plain := func(text string) richText { return richText{text, len(text)} }
	switch text := strings.TrimSpace(value.text); kind {
	case "s":
		if i, err := strconv.Atoi(text); err == nil && i >= 0 && i < len(b.strings) {
			value = b.strings[i]
		}
	case "b":
		value = plain(strings.ToUpper(strconv.FormatBool(text == "1" || text == "true")))
	case "", "n":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			value = plain(style.format.Show(number, b.from1904))
		}
	}
	return value.in(style)
}
