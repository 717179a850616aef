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
		case keepsHeader(f, headers), f.Was != nil && f.Is != nil && isRecord(f.Was) && isRecord(f.Is) && sameRow(f.Was.Text, f.Is.Text):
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

// sameRow reports whether a row of a sheet says what it did, as when a spreadsheet in another country has saved it again.
func sameRow(before, after string) bool {
	was, is := strings.Split(before, cellSeparator), strings.Split(after, cellSeparator)
	// Cells without a name are told apart by their order, which a stable sort keeps.
	byName := func(a, b string) int { return cmp.Compare(cellOf(a).name, cellOf(b).name) }
	slices.SortStableFunc(was, byName)
	slices.SortStableFunc(is, byName)
	return slices.EqualFunc(was, is, func(before, after string) bool {
		a, b := cellOf(before), cellOf(after)
		return a.name == b.name && (a.value == b.value || sameTruth(a.value, b.value) || noise.SameNumber(a.value, b.value) || min(len(a.value), len(b.value)) >= len("1.1.26") && noise.Respelled(a.value, b.value))
	})
}

// sameTruth allows for the capitals in which a spreadsheet saves true and false.
func sameTruth(a, b string) bool {
	return strings.EqualFold(a, b) && (strings.EqualFold(a, "true") || strings.EqualFold(a, "false"))
}

type cell struct{ name, value string }

func cellOf(text string) cell {
	if name, value, named := strings.Cut(text, ": "); named {
		return cell{strings.ToLower(name), value}
	}
	return cell{value: text}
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
