// Package sheet reads tables of data by row, each value under the name of its column.
package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// sampleRows is how many first rows show what a table is like.
const sampleRows = 50

// Table takes the rows of one sheet. Close must follow the last.
type Table struct {
	w *file.Writer
	// sample holds the first rows, until the header has been looked for among them.
	sample  [][]string
	sampled bool
	columns []string
}

// New starts a table in the Writer's current section.
func New(w *file.Writer) *Table { return &Table{w: w} }

// Row adds a row, whose slice it takes over. Empty rows, and empty cells, say nothing.
func (t *Table) Row(cells []string) {
	for i, cell := range cells {
		if cell != "" {
			cells[i] = file.Plain(cell)
		}
	}
	switch {
	case filled(cells) == 0:
	case t.sampled:
		t.write(cells)
	default:
		if t.sample = append(t.sample, cells); len(t.sample) == sampleRows {
			t.Close()
		}
	}
}

// Close writes the rows that are still held.
func (t *Table) Close() {
	header := headerOf(t.sample)
	for i, cells := range t.sample {
		if t.write(cells); i == header {
			t.columns = cells
		}
	}
	t.sample, t.sampled = nil, true
}

func (t *Table) write(cells []string) {
	var parts []string
	key := ""
	for i, cell := range cells {
		switch {
		case cell == "" && (len(parts) == 0 || i < len(t.columns) || t.columns != nil):
			continue
		case i < len(t.columns) && t.columns[i] != "":
			parts = append(parts, t.columns[i]+": "+cell)
		default: // without a name, only its position says which column a value is in
			parts = append(parts, cell)
		}
		key = cmp.Or(key, cell)
	}
	for parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	block := maintext.Block{Text: strings.Join(parts, " | "), Kind: maintext.TableRow}
	if len(parts) > 1 {
		block.Place = file.Place(t.w.Section, key)
	} else if filled(t.columns) > 2 { // it heads a group, such as "Cancelled", so the rows cannot pass it unseen
		block.Kind = maintext.Line
	}
	t.w.Add(block)
}

// headerOf returns the index of the row that names the columns, or -1. It is the first that is
// about as wide as the table, as a title or a note above it is not.
func headerOf(rows [][]string) int {
	widths := make([]int, len(rows))
	for i, cells := range rows {
		widths[i] = filled(cells)
	}
	if len(rows) < 2 {
		return -1
	}
	usual := slices.Sorted(slices.Values(widths))[len(rows)*3/4]
	for i, cells := range rows[:len(rows)-1] {
		// The corner of a table is often empty.
		if widths[i] < 2 || 3*widths[i] < 2*usual || groupsColumns(rows[i:]) {
			continue
		}
		if !slices.ContainsFunc(cells, isFigure) || namesPeriods(cells) {
			return i
		}
		if widths[i] >= usual && widths[i] >= widths[i+1] {
			break
		}
	}
	return -1
}

// groupsColumns reports whether the first row only spans the header: the next has words where it has gaps, and figures follow.
func groupsColumns(rows [][]string) bool {
	if len(rows) < 3 || slices.ContainsFunc(rows[1], isFigure) || !slices.ContainsFunc(rows[2], isFigure) {
		return false
	}
	return filled(rows[0][1:]) < filled(rows[1][1:])
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// isFigure reports whether a cell is a number, an amount or a date.
func isFigure(cell string) bool {
	return strings.ContainsFunc(cell, unicode.IsDigit) && !strings.ContainsFunc(cell, unicode.IsLetter)
}

// namesPeriods reports whether a row's figures are years that follow each other, as in "Service, 2025, 2026".
func namesPeriods(cells []string) bool {
	var years []int
	for _, cell := range cells {
		if !isFigure(cell) {
			continue
		}
		year, err := strconv.Atoi(cell[:min(len(cell), 4)])
		if err != nil || year < 1900 || year > 2100 || len(years) > 0 && max(year-years[len(years)-1], years[len(years)-1]-year) > 10 {
			return false
		}
		years = append(years, year)
	}
	return len(years) > 1
}
