package pdf

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// cellGap is the least gap between the cells of a row, and maxRowGap the most between the rows of a table,
	// both in the height of their characters.
	cellGap   = 0.8
	maxRowGap = 5
	// maxColumns bounds the cells of a row.
	maxColumns = 100
)

// cell is a part of a line that wide gaps set apart.
type cell struct {
	text string
	box
}

// findCells cuts rows into cells. That takes the place of each word, which is slow to ask for, so it starts
// from the lines that are plainly rows and goes on to their neighbours for as long as those have cells.
func (t *pageText) findCells(lines []line, runsOf [][]run) {
	hasCells := func(i int) bool {
		if l := &lines[i]; l.cells == nil && !strings.ContainsFunc(l.text, isRightToLeft) {
			l.cells = t.cells(runsOf[i], l.size)
		}
		return len(lines[i].cells) > 1
	}
	for i := 0; i < len(lines); i++ {
		if !lines[i].isRow() || !hasCells(i) {
			continue
		}
		for above := i - 1; above >= 0 && lines[above].cells == nil && hasCells(above); {
			above--
		}
		for i+1 < len(lines) && hasCells(i+1) {
			i++
		}
	}
}

func (t *pageText) cells(runs []run, size float64) (cells []cell) {
	var words []run
	for _, r := range runs {
		for from, to := r.from, r.from; from < r.to; from = to + 1 {
			for to = from; to < r.to && isDrawn(t.chars[to]); {
				to++
			}
			if to > from {
				words = append(words, run{from: from, to: to, box: t.charBox(from).union(t.charBox(to - 1))})
			}
		}
	}
	slices.SortStableFunc(words, func(a, b run) int { return cmp.Compare(a.left, b.left) })
	for len(words) > 0 {
		at, n := words[0].box, 1
		for ; n < len(words) && words[n].left-at.right < cellGap*size; n++ {
			at = at.union(words[n].box)
		}
		cells, words = append(cells, cell{spell(slices.Concat(t.fromLeft(words[:n], size)...)), at}), words[n:]
	}
	return cells
}

// showEmptyCells puts bars between the cells of each row in which a value follows an empty cell. A mark in a
// timetable would otherwise read the same under any day.
func showEmptyCells(pages []page) {
	var table columns
	for _, p := range pages {
		for i := range p.lines {
			l := &p.lines[i]
			if i > 0 && l.top-p.lines[i-1].bottom > maxRowGap*l.size {
				table = nil
			}
			if row := table.fit(l); slices.Contains(row, "") {
				l.text, l.hasBars = strings.Join(strings.Fields(strings.Join(row, " | ")), " "), true
			}
		}
	}
}

// columns are those of the table so far, as its fullest rows show them. They last from page to page.
type columns []box

// fit learns from a line. For a row that lacks some cells, it returns the text in each column up to its last.
func (c *columns) fit(l *line) (row []string) {
	if len(l.cells) < 2 || len(l.cells) > maxColumns {
		if c.under(l.box) > 1 {
			*c = nil
		}
		return nil
	}
	// A header's first cell is often empty.
	if first := l.cells[0].box; len(*c) > 0 && len(*c) < maxColumns && first.right+cellGap*l.size < (*c)[0].left {
		*c = slices.Insert(*c, 0, first)
	}
	if len(l.cells) >= len(*c) {
		c.widen(l.cells)
		return nil
	}
	for _, each := range l.cells {
		column := c.nearest(each.box)
		if column < len(row) || c.under(each.box) > 1 {
			return nil
		}
		row = append(append(row, make([]string, column-len(row))...), each.text)
	}
	return row
}

// widen takes in a full row. One that does not fit starts another table.
func (c *columns) widen(cells []cell) {
	wider, fits := make(columns, len(cells)), len(cells) == len(*c)
	for i := 0; fits && i < len(cells); i++ {
		wider[i] = (*c)[i].union(cells[i].box)
		fits = i == 0 || wider[i-1].right < wider[i].left
	}
	for i := 0; !fits && i < len(cells); i++ {
		wider[i] = cells[i].box
	}
	*c = wider
}

// under counts the columns that a box reaches into.
func (c *columns) under(b box) (count int) {
	for _, column := range *c {
		if column.sharesColumn(b) {
			count++
		}
	}
	return count
}

func (c *columns) nearest(b box) (index int) {
	distance := func(i int) float64 { return max((*c)[i].left, b.left) - min((*c)[i].right, b.right) }
	for i := range *c {
		if distance(i) < distance(index) {
			index = i
		}
	}
	return index
}
