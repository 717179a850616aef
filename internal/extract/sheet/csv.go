package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/file"
)

// MaxColumns is the width of a spreadsheet.
const MaxColumns = 16_384

// ReadCSV reads values that are separated by commas, semicolons, tabs or bars, whichever the text uses.
func ReadCSV(text string, w *file.Writer) error {
	text, separator := separatorOf(file.Lines(text))
	for line := range strings.Lines(text) {
		if strings.Count(line, string(separator)) >= MaxColumns && strings.Count(line, `"`) < 2 {
			return errColumns
		}
	}
	table, rows := New(w), newReader(text, separator)
	for w.Err() == nil {
		switch cells, err := rows.Read(); {
		case errors.Is(err, io.EOF):
			table.Close()
			return w.Err()
		case err != nil:
			return file.Damaged("CSV", err)
		case len(cells) > MaxColumns:
			return errColumns
		default:
			table.Row(cells)
		}
	}
	return w.Err()
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return r
}

// separatorOf returns the separator that Excel's "sep=" line names, with the text after that line, or else
// the one that gives the most rows the same number of cells. Commas come last, as values often hold them.
func separatorOf(text string) (string, rune) {
	const separators, sampleBytes = "\t;|,", 256 << 10
	first, rest, _ := strings.Cut(text, "\n")
	if named, found := strings.CutPrefix(strings.ToLower(strings.Trim(first, `"`)), "sep="); found && named != "" && strings.Contains(separators, named[:1]) {
		return rest, rune(named[0])
	}
	best, most := ',', 0
	for _, separator := range separators {
		rows, byWidth := newReader(text[:min(len(text), sampleBytes)], separator), map[int]int{}
		for range sampleRows {
			cells, err := rows.Read()
			if err != nil {
				break
			}
			// A quote that is left at the edge of a cell shows that the row was cut in the wrong places.
			if len(cells) > 1 && !slices.ContainsFunc(cells, isMiscut) {
				byWidth[len(cells)]++
			}
		}
		for _, count := range byWidth {
			if count > most {
				best, most = separator, count
			}
		}
	}
	return text, best
}

func isMiscut(cell string) bool {
	return strings.Contains(cell, `,"`) && strings.Count(cell, `"`)%2 == 1 || strings.Contains(cell, `","`)
}
