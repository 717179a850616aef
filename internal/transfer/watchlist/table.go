package watchlist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

type row struct {
	line  int
	cells []string
}

func (r *row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// table is CSV as a spreadsheet saves it, less any title above the heading.
type table struct {
	heading row
	rows    []row
	// address is the column of the addresses.
	address int
}

// findTable tries each separator. Without a heading, text is a table only if it is expected to be,
// or if its lines do not start with the address: an address may have commas of its own.
func findTable(text string, expected bool) (best table, ok bool) {
	bestScore := 0
	for _, separator := range ",;\t|" {
		t, addresses := layOut(splitRows(text, separator))
		width := len(t.heading.cells)
		if width == 0 && addresses > 0 && (expected || t.address > 0) {
			width = len(t.rows[0].cells)
		}
		if score := addresses * width; width > 1 && score > bestScore {
			best, bestScore = t, score
		}
	}
	return best, bestScore > 0
}

// splitRows returns the rows that are neither empty nor comments.
func splitRows(text string, separator rune) (rows []row) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, true, -1, separator != '\t'
	for len(rows) <= 2*maxEntries {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil
		}
		for i, cell := range cells {
			cells[i] = cleanCell(cell)
		}
		isComment := strings.HasPrefix(cells[0], "#") && (len(rows) > 0 || !slices.ContainsFunc(cells[1:], isAddressHeading))
		if line, _ := reader.FieldPos(0); !isComment && slices.ContainsFunc(cells, func(cell string) bool { return !isBlank(cell) }) {
			rows = append(rows, row{line, cells})
		}
	}
	return rows
}

// cleanCell undoes what spreadsheets do to keep a cell as text.
func cleanCell(cell string) string {
	cell = strings.TrimSpace(cell)
	for _, marks := range [][2]string{{`="`, `"`}, {"'", "'"}, {"“", "”"}, {"'", ""}} {
		if rest, ok := strings.CutPrefix(cell, marks[0]); ok && strings.HasSuffix(rest, marks[1]) {
			cell = strings.TrimSuffix(rest, marks[1])
			break
		}
	}
	return cell
}

// isBlank also knows the ways in which programs show that a cell is empty.
func isBlank(cell string) bool {
	return slices.Contains([]string{"", "-", "–", "—", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", `\N`}, cell)
}

// isLimit reports whether a column holds numbers, of which one that is not known must not pass for no limit.
func isLimit(name string) bool {
	setting, _ := settingNamed(name)
	return setting.Shape == source.Count || setting.Placeholder == "SIZE" || setting.Placeholder == "D"
}

// layOut finds the heading and the column of the addresses, and counts those.
func layOut(rows []row) (t table, addresses int) {
	first := slices.IndexFunc(rows, func(r row) bool { return slices.ContainsFunc(r.cells, isAddress) })
	heading := slices.IndexFunc(rows, func(r row) bool { return slices.ContainsFunc(r.cells, isAddressHeading) })
	if heading < 0 || heading > first+1 || heading > first && slices.ContainsFunc(rows[heading].cells, isAddress) {
		heading = first - 1
	}
	if first < 0 {
		return t, 0
	}
	if t.rows = rows[heading+1:]; heading >= 0 {
		t.heading = rows[heading]
	}
	counts := map[int]int{}
	for _, r := range t.rows {
		for column, cell := range r.cells {
			if isAddress(cell) {
				counts[column]++
			}
		}
	}
	// A heading that says so counts most, as names and sitemaps can look like addresses too.
	bestRank := 0
	for column, count := range counts {
		rank := count
		switch name := t.heading.cell(column); {
		case columnName(name) == "url":
			rank += 3 * len(rows)
		case isAddressHeading(name):
			rank += 2 * len(rows)
		case !isSetting(columnName(name)):
			rank += len(rows)
		}
		if rank > bestRank || rank == bestRank && column < t.address {
			t.address, addresses, bestRank = column, count, rank
		}
	}
	return t, addresses
}

// columnName makes "Max. pages", "--max-pages" and "max_pages" the same.
func columnName(heading string) string { return strings.ReplaceAll(source.Slug(heading), "-", "") }

func isAddressHeading(heading string) bool {
	return slices.Contains([]string{"url", "urls", "uri", "address", "addresses", "webaddress", "link", "links", "site", "sites",
		"website", "websites", "homepage", "domain", "feedurl", "xmlurl"}, columnName(heading)) && !isAddress(heading)
}

func (t *table) read() (list List, err error) {
	var unknown []string
	for column, heading := range t.heading.cells {
		if column != t.address && heading != "" && !isSetting(columnName(heading)) {
			unknown = append(unknown, heading)
		}
	}
	if unknown != nil {
		list.Notes = append(list.Notes, fmt.Sprintf("these columns are not settings, and were left out: %s", strings.Join(unknown, ", ")))
	}
	for _, r := range t.rows {
		switch {
		case slices.Equal(r.cells, t.heading.cells): // two files were joined
		case slices.ContainsFunc(r.cells, t.swallowsRow):
			return list, fmt.Errorf("line %d: a quotation mark is not closed", r.line)
		default:
			list.Entries = append(list.Entries, t.entry(&r))
		}
	}
	return list, nil
}

// swallowsRow reports whether a cell of several lines holds what looks like a whole row.
func (t *table) swallowsRow(cell string) bool {
	_, rest, _ := strings.Cut(cell, "\n")
	return slices.ContainsFunc(strings.Split(rest, "\n"), func(line string) bool {
		separators := max(strings.Count(line, ","), strings.Count(line, ";"), strings.Count(line, "\t"))
		return strings.Contains(line, "://") && separators >= max(len(t.heading.cells)-1, 1)
	})
}

func (t *table) entry(r *row) Entry {
	e := Entry{Line: r.line, Address: r.cell(t.address)}
	if !isAddress(e.Address) {
		e.Problem = noAddress
		return e
	}
	for column, cell := range r.cells {
		heading := t.heading.cell(column)
		switch name := columnName(heading); {
		case column == t.address || cell == "" || isBlank(cell) && !isLimit(name):
		case column >= len(t.heading.cells) && t.heading.cells != nil:
			e.Problem = "the row has more cells than the heading: put quotes around a cell that holds the separator"
		case heading == "":
			e.notef("%q was left out, as its column has no heading", cell)
		case isSetting(name):
			if err := e.set(name, cell); err != nil && e.Problem == "" {
				e.Problem = fmt.Sprintf("%s: %v", heading, err)
			}
		}
	}
	return e
}
