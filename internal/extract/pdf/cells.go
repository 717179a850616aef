package pdf

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// cellGap is the least gap between the cells of a row, in the height of their characters. A space is narrower.
	cellGap = 0.55
	// maxLoneLines is how many lines of one cell, such as the headings of groups, a table may have in a row.
	maxLoneLines = 2
)

// cell is a part of a line that gaps set apart.
type cell struct {
	text string
	box
}

// findCells cuts rows into cells. That takes the place of each word, which is slow to ask for, so it starts
// from the lines that are plainly rows and goes on to their neighbours for as long as those have cells.
func (t *pageText) findCells(lines []line, runsOf [][]run) {
	hasCells := func(l *line, runs []run) bool {
		if l.cells == nil && !strings.ContainsFunc(l.text, isRightToLeft) {
			l.cells = t.cells(runs, l.size)
		}
		return len(l.cells) > 1
	}
	for start := range lines {
		if l := &lines[start]; l.cells != nil || !l.isRow() || !hasCells(l, runsOf[start]) {
			continue
		}
		for _, step := range []int{-1, 1} {
			for i, lone := start+step, 0; 0 <= i && i < len(lines) && lines[i].cells == nil && lone <= maxLoneLines; i += step {
				if lone++; hasCells(&lines[i], runsOf[i]) {
					lone = 0
				}
			}
		}
	}
}

func (t *pageText) cells(runs []run, size float64) (cells []cell) {
	var words []run
	for _, r := range runs {
		for from, to := r.from, r.from; to <= r.to; to++ {
			if to < r.to && isDrawn(t.chars[to]) {
				continue
			}
			if to > from {
				words = append(words, run{from: from, to: to, box: t.charBox(from).union(t.charBox(to - 1))})
			}
			from = to + 1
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

// row is the cells that stand at one height, from the left, in whatever order they were drawn.
type row struct {
	cells []cell
	// texts are those of the cells.
	texts []string
	lines []*line
}

func (p page) rows() (rows []row) {
	lines := make([]*line, len(p.lines))
	for i := range lines {
		lines[i] = &p.lines[i]
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(a.top, b.top) })
	for _, l := range lines {
		if n := len(rows) - 1; n < 0 || l.top-rows[n].lines[0].top > l.size/2 {
			rows = append(rows, row{})
		}
		r := &rows[len(rows)-1]
		if r.lines, r.cells = append(r.lines, l), append(r.cells, l.cells...); l.cells == nil {
			r.cells = append(r.cells, cell{l.text, l.box})
		}
	}
	for i := range rows {
		r := &rows[i]
		slices.SortStableFunc(r.cells, func(a, b cell) int { return cmp.Compare(a.left, b.left) })
		for _, c := range r.cells {
			r.texts = append(r.texts, c.text)
		}
	}
	return rows
}
