package extract

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxTableCells bounds the grid that the converter fills in, which spans and ragged rows multiply.
const maxTableCells = 100_000

// boundTable takes the spans off a table whose grid could pass maxTableCells. If that is not enough, its rows become lines.
func boundTable(table *html.Node) {
	var cells []*html.Node
	rows, width, spanned := 0, 0, 0
	for group := range table.ChildNodes() {
		for row := range group.ChildNodes() {
			before := len(cells)
			cells = slices.AppendSeq(cells, row.ChildNodes())
			rows, width = rows+1, max(width, len(cells)-before)
		}
	}
	for _, cell := range cells {
		spanned = min(spanned+span(cell, "colspan")*span(cell, "rowspan")-1, maxTableCells)
	}
	if (rows+spanned)*(width+spanned) <= maxTableCells || spanned == 0 && rows*width <= 2*len(cells) {
		return
	}
	for _, cell := range cells {
		cell.Attr = nil
	}
	if rows*width > max(maxTableCells, 2*len(cells)) {
		table.DataAtom, table.Data = atom.Div, "div"
		for _, cell := range cells {
			cell.Parent.DataAtom, cell.Parent.Data = atom.Div, "div"
			cell.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
		}
	}
}

func span(cell *html.Node, key string) int {
	for _, attr := range cell.Attr {
		if attr.Key == key {
			count, _ := strconv.Atoi(attr.Val) // 0 if it is no number, which counts as 1
			return min(max(count, 1), maxTableCells)
		}
	}
	return 1
}
