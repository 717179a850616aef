package office

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/extract/sheet"
)

// ReadODF writes an OpenDocument text, presentation or spreadsheet. Its cells hold their values as they are shown.
func ReadODF(ctx context.Context, body []byte, w *file.Writer) error {
	return read(ctx, "OpenDocument", body, w, func(a *archive) error {
		locked := a.parts["encrypted-package"] != nil
		err := a.each("META-INF/manifest.xml", func(e xml.StartElement) { locked = locked || e.Name.Local == "encryption-data" })
		if locked {
			return file.ErrLock
		}
		o := odf{flow: flow{add: w.Add}, w: w, styles: map[string]look{}}
		err = cmp.Or(err, a.properties("meta.xml"), a.walk("content.xml", visitor{start: o.start, end: o.end, text: o.text}))
		if o.isSpreadsheet {
			headSheets(w)
		}
		return err
	})
}

type odf struct {
	flow
	w *file.Writer
	// table is set within a sheet of a spreadsheet.
	table                     *sheet.Table
	isSpreadsheet, startsItem bool
	lists, slides             int
	cellRepeats, rowRepeats   int
	// style is the one being defined. looks has that of each open paragraph and span.
	style  string
	styles map[string]look
	looks  []look
	// A spreadsheet's cell without a style of its own has that of its row, or else of its column.
	cellStyle, rowStyle string
	columnStyles        []string
}

func (o *odf) look() look {
	if len(o.looks) == 0 {
		return look{}
	}
	return o.looks[len(o.looks)-1]
}

func (o *odf) text(text []byte) { o.write(string(text), o.look()) }

func (o *odf) start(e xml.StartElement) bool {
	switch name := e.Name.Local; name {
	case "tracked-changes", "annotation", "note-citation", "page-number", "binary-data", "desc":
		return false
	case "style":
		o.style = attr(e, "name")
	case "text-properties":
		o.styles[o.style] = look{
			struck: cmp.Or(attr(e, "text-line-through-style"), attr(e, "text-line-through-type"), "none") != "none",
			hidden: attr(e, "display") == "none", rise: riseOf(attr(e, "text-position")),
		}
	case "table-properties":
		o.styles[o.style] = look{hidden: attr(e, "display") == "false"}
	case "spreadsheet":
		o.isSpreadsheet = true
	case "page":
		o.slides++
		o.w.Section = "slide " + strconv.Itoa(o.slides)
	case "list":
		o.lists++
	case "list-item":
		o.startsItem = true
	case "p", "h":
		if o.open(); name == "h" {
			o.flow.style(maintext.Heading, count(e, "outline-level"))
		} else if o.startsItem {
			o.flow.style(maintext.ListItem, o.lists)
		}
		o.startsItem = false
		fallthrough
	case "span":
		own := o.styles[attr(e, "style-name")]
		if outer := o.look(); name == "span" {
			own = look{own.struck || outer.struck, own.hidden || outer.hidden, cmp.Or(own.rise, outer.rise)}
		} else if o.table != nil {
			own.struck = own.struck || o.styles[o.cellStyle].struck
		}
		o.looks = append(o.looks, own)
	case "s", "tab", "line-break":
		o.write(" ", o.look())
	case "table":
		if o.styles[attr(e, "style-name")].hidden {
			return false
		} else if o.isSpreadsheet && o.rows == 0 {
			o.w.Section, o.table, o.columnStyles = sheetSection(attr(e, "name")), sheet.New(o.w), nil
		}
	case "table-column":
		repeats := min(count(e, "number-columns-repeated"), sheet.MaxColumns-len(o.columnStyles))
		o.columnStyles = append(o.columnStyles, slices.Repeat([]string{attr(e, "default-cell-style-name")}, repeats)...)
	case "table-row":
		o.openRow()
		o.rowRepeats, o.rowStyle = count(e, "number-rows-repeated"), attr(e, "default-cell-style-name")
	case "table-cell", "covered-table-cell":
		o.cellRepeats, o.cellStyle = count(e, "number-columns-repeated"), cmp.Or(attr(e, "style-name"), o.rowStyle)
		if column := len(o.cells); o.cellStyle == "" && column < len(o.columnStyles) {
			o.cellStyle = o.columnStyles[column]
		}
	}
	return true
}

func (o *odf) end(name string) {
	switch name {
	case "list":
		o.lists--
	case "p", "h":
		o.close()
		fallthrough
	case "span":
		o.looks = o.looks[:max(len(o.looks)-1, 0)]
	case "table-cell", "covered-table-cell":
		o.closeCell(o.cellRepeats)
	case "table-row":
		for cells := o.closeRow(); len(cells) > 0 && o.rowRepeats > 0 && o.w.Err() == nil; o.rowRepeats-- {
			if o.table != nil {
				o.table.Row(cells)
			} else {
				o.addRow(cells)
			}
		}
	case "table":
		if o.table != nil && o.rows == 0 {
			o.table.Close()
		}
	}
}

// count returns an attribute that is a number from 1.
func count(e xml.StartElement, name string) int {
	n, _ := strconv.Atoi(attr(e, name))
	return max(n, 1)
}

func sheetSection(name string) string { return fmt.Sprintf("sheet %.80s", file.Plain(name)) }

// headSheets puts each of several sheets under its name, so that a row which goes to another has not merely moved.
// A lone sheet's name says nothing, and is often the day of its export.
func headSheets(w *file.Writer) {
	rows := w.Blocks
	if len(rows) == 0 || rows[0].Section == rows[len(rows)-1].Section {
		return
	}
	w.Blocks, w.Section = nil, ""
	for _, row := range rows {
		if row.Section != w.Section {
			w.Section = row.Section
			w.Add(maintext.Block{Text: strings.TrimPrefix(row.Section, sheetSection("")), Kind: maintext.Heading, Level: 1})
		}
		w.Blocks = append(w.Blocks, row)
	}
}
