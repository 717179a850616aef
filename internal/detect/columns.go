package detect

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/file"
)

// withMovedValues returns two readings of a file with a line for each row in which a value has gone to another column.
// Columns are only guessed from where the words stand, so they count only where the table's layout is as it was.
func withMovedValues(old, now *extract.Document, rules *extract.Rules) (*extract.Document, *extract.Document) {
	if len(old.Rows) == 0 {
		return old, now
	}
	before, after := rowsByKey(old), rowsByKey(now)
	was, is := file.Writer{Ignore: rules.Cut}, file.Writer{Ignore: rules.Cut}
	for i := range now.Rows {
		row := &now.Rows[i]
		// Rows that read the same are paired in their order, unless one has come or gone.
		formers := before[row.Key]
		if len(formers) != len(after[row.Key]) {
			continue
		}
		before[row.Key], after[row.Key] = formers[1:], after[row.Key][1:]
		if former := formers[0]; hasMovedValue(former, row) {
			was.Section, is.Section = former.Section, row.Section
			was.Line(describe(former))
			is.Line(describe(row))
		}
	}
	old, now = new(*old), new(*now)
	old.Extras, now.Extras = slices.Concat(old.Extras, was.Blocks), slices.Concat(now.Extras, is.Blocks)
	return old, now
}

func rowsByKey(d *extract.Document) map[uint64][]*file.Row {
	rows := map[uint64][]*file.Row{}
	for i := range d.Rows {
		rows[d.Rows[i].Key] = append(rows[d.Rows[i].Key], &d.Rows[i])
	}
	return rows
}

func hasMovedValue(was, is *file.Row) bool {
	return !slices.EqualFunc(was.Columns, is.Columns, func(a, b file.Column) bool { return !a.IsApartFrom(b) })
}

// describe gives, for example, "Glass | X (under Tuesday)".
func describe(row *file.Row) string {
	cells := slices.Clone(row.Cells)
	for i, column := range row.Columns {
		if isLabel := i == 0 && len(cells) > 1 && column <= file.Under(0); !isLabel {
			cells[i] += " (" + column.In(row.Header) + ")"
		}
	}
	return strings.Join(cells, " | ")
}
