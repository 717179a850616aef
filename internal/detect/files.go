package detect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

// judgeFile judges what is particular to files.
func judgeFile(c *comparison) {
	filtered, headers := c.rules.Extraction.Filters(c.now), [2]map[string]bool{headersIn(c.before), headersIn(c.after)}
	for f := range c.open() {
		switch {
		case !f.Main():
			f.judge(source.Peripheral, peripheralHead)
		case filtered: // a count that the user has asked for is no noise, however often it moves
			f.judge(source.Own, ownByFilter)
		case keepsHeader(f, headers):
			f.judge(source.Restyled, restyledRow)
		}
	}
}

// isRewrittenFile reports whether a file differs in too many lines to search each for clocks and counters,
// which would take minutes. A second fetch still finds its noise.
func (c *comparison) isRewrittenFile() bool {
	const maxSearched = 5000
	return c.now.IsFile && len(c.findings) > maxSearched
}

const cellSeparator = " | "

func isRecord(b *maintext.Block) bool {
	return b.Kind == maintext.TableRow && strings.Contains(b.Text, cellSeparator)
}

// respelledRows finds, wherever they stand, the rows of a file that say what they did, as when a spreadsheet in another
// country has saved it again. It returns their old texts by their new ones.
func respelledRows(before, after *reading) map[string]string {
	if !after.IsFile {
		return nil
	}
	const maxTried = 8
	gone, respelled := map[string][]string{}, map[string]string{}
	for _, row := range rowsOnlyIn(before, after) {
		key := likenessOf(row)
		gone[key] = append(gone[key], row)
	}
	for _, row := range rowsOnlyIn(after, before) {
		key := likenessOf(row)
		like, cells := gone[key], cellsOf(row)
		if i := slices.IndexFunc(like[:min(len(like), maxTried)], func(was string) bool { return slices.EqualFunc(cellsOf(was), cells, sameCell) }); i >= 0 {
			respelled[row], like[i], gone[key] = like[i], like[0], like[1:]
		}
	}
	return respelled
}

func rowsOnlyIn(page, other *reading) (rows []string) {
	listed := map[uint64]bool{}
	for i := range page.blocks {
		if b := &page.blocks[i]; isRecord(b) && other.texts[b.Hash] == 0 && !listed[b.Hash] {
			rows, listed[b.Hash] = append(rows, b.Text), true
		}
	}
	return rows
}

// likenessOf is equal for rows whose cells are the same, and for few others.
func likenessOf(row string) string {
	var key strings.Builder
	for _, c := range cellsOf(row) {
		key.WriteString(noise.Likeness(c.value) + cellSeparator)
	}
	return key.String()
}

type cell struct{ name, value string }

// cellsOf returns a row's cells by name. Those without one are told apart by their order, which a stable sort keeps.
func cellsOf(row string) (cells []cell) {
	for text := range strings.SplitSeq(row, cellSeparator) {
		name, value, named := strings.Cut(text, ": ")
		if !named {
			name, value = "", text
		}
		if strings.EqualFold(value, "true") || strings.EqualFold(value, "false") { // a spreadsheet saves them in capitals
			value = strings.ToLower(value)
		}
		cells = append(cells, cell{strings.ToLower(name), value})
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(a.name, b.name) })
	return cells
}

func sameCell(a, b cell) bool {
	return a.name == b.name &&
		(a.value == b.value || noise.SameNumber(a.value, b.value) || min(len(a.value), len(b.value)) >= len("1.1.26") && noise.Respelled(a.value, b.value))
}

// keepsHeader reports whether a difference is in a header whose columns both readings have.
func keepsHeader(f *finding, headers [2]map[string]bool) bool {
	return !f.Any(func(b *maintext.Block) bool {
		return !isRecord(b) || !headers[0][columnsOf(b)] || !headers[1][columnsOf(b)]
	})
}

// headersIn returns the columns of each row that names those of the next.
func headersIn(page *reading) map[string]bool {
	headers := map[string]bool{}
	for i := 1; i < len(page.blocks); i++ {
		above := &page.blocks[i-1]
		if name, _, named := strings.Cut(page.blocks[i].Text, ": "); named && isRecord(above) && strings.Contains(cellSeparator+above.Text+cellSeparator, cellSeparator+name+cellSeparator) {
			headers[columnsOf(above)] = true
		}
	}
	return headers
}

func columnsOf(row *maintext.Block) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.ToLower(row.Text), cellSeparator)), cellSeparator)
}

// formerValues returns what the fields held in which a difference is told.
func formerValues(c *comparison) (former event.Attributes) {
	seen := map[string]bool{"": true}
	for i := range c.findings {
		f := &c.findings[i]
		for _, b := range []*maintext.Block{f.Was, f.Is} {
			if !f.told || b == nil {
				continue
			}
			name := cmp.Or(c.old.Fields[b.Place], c.now.Fields[b.Place])
			if was := c.old.Values[name]; !seen[name] && !slices.Equal(was, c.now.Values[name]) {
				if former == nil {
					former = event.Attributes{}
				}
				former[name] = append([]string{}, was...)
			}
			seen[name] = true
		}
	}
	return former
}
