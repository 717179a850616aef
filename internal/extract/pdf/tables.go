package pdf

import (
	"fmt"
	"slices"

	"github.com/freshet/freshet/internal/extract/file"
)

const (
	minColumns, maxColumns = 3, 100
	// endGap between rows, in the height of their characters, ends a table.
	endGap = 5
)

// table is the one that the rows so far belong to. It lasts from page to page.
type table struct {
	// header is the first of its widest rows. It has no cells outside a table.
	header row
	// layout identifies the header's words and where they stand.
	layout string
	// spanning counts the last rows, as far as they reach across columns.
	spanning int
	// afterBreak is true if the next row may be the header of another table.
	afterBreak bool
	// gap is that above its last row, or 0.
	gap float64
}

// readTables notes which column each value is in, where a row's text does not show that. It takes out the headers that
// are repeated at the top of a page, as they move with its break.
func readTables(pages []page, w *file.Writer) {
	var t table
	headers := map[uint64]bool{}
	for i := range pages {
		rows := pages[i].rows()
		for k, r := range rows {
			if k > 0 {
				t.pass((r.lines[0].top - rows[k-1].lines[0].bottom) / r.lines[0].size)
			} else if t.afterBreak = true; headers[file.Place(r.texts...)] {
				for _, l := range r.lines {
					l.text = ""
				}
			}
			if t.isHeader(r) {
				t, headers[file.Place(r.texts...)] = tableUnder(r), true
			} else if columns := t.place(r); columns != nil {
				w.Rows = append(w.Rows, file.Row{Key: file.Place(append(r.texts, t.layout)...), Section: section(i), Cells: r.texts, Columns: columns, Header: t.header.texts})
			}
		}
		pages[i].lines = slices.DeleteFunc(pages[i].lines, func(l line) bool { return l.text == "" })
	}
}

func tableUnder(header row) table {
	t := table{header: header}
	for _, c := range header.cells {
		t.layout += fmt.Sprintf("%s %.0f ", c.text, c.left-header.cells[0].left)
	}
	return t
}

// pass takes in the gap above a row. One that is a line higher than the last may part two tables.
func (t *table) pass(gap float64) {
	if gap > endGap {
		*t = table{}
	}
	t.afterBreak, t.gap = t.afterBreak || t.gap != 0 && gap > t.gap+1, gap
}

// place returns the columns of a row's cells, or nil if they show nothing.
func (t *table) place(r row) (columns []file.Column) {
	if t.afterBreak = len(r.cells) == 1; t.header.texts == nil || len(r.cells) > maxColumns {
		return nil
	}
	if columns = t.columnsOf(r); columns == nil {
		if t.spanning++; t.spanning > maxLoneLines {
			*t = table{}
		}
		return nil
	}
	t.spanning = 0
	// A full row has nowhere to move to, but new alignment can take its values from one side of their headings to the other.
	if len(r.cells) >= len(t.header.texts) && slices.ContainsFunc(columns[1:], file.Column.IsBetween) {
		return nil
	}
	return columns
}

func (t *table) isHeader(r row) bool {
	if len(r.cells) < minColumns || len(r.cells) > maxColumns {
		return false
	}
	// The first cell of a header is often empty, so a row's label may stand to its left.
	wider := len(r.cells) - len(t.header.texts)
	if t.header.texts != nil && r.cells[0].right < t.header.cells[0].left {
		wider--
	}
	isDistinct := len(slices.Compact(slices.Sorted(slices.Values(r.texts)))) == len(r.cells)
	return wider > 0 || isDistinct && (wider == 0 && t.afterBreak || t.columnsOf(r) == nil)
}

// columnsOf returns nil if a cell reaches under two headings.
func (t *table) columnsOf(r row) (columns []file.Column) {
	headings := t.header.cells
	for _, c := range r.cells {
		switch next := slices.IndexFunc(headings, func(heading cell) bool { return c.left < heading.right }); {
		case next < 0:
			columns = append(columns, file.Under(len(headings))-1)
		case c.right <= headings[next].left:
			columns = append(columns, file.Under(next)-1)
		case next+1 < len(headings) && c.right > headings[next+1].left:
			return nil
		default:
			columns = append(columns, file.Under(next))
		}
	}
	return columns
}
