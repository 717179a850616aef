package cli

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/source"
)

// rowsHeld is how many rows a table looks at to size its columns, before it prints them.
const rowsHeld = 1000

// table prints records of any number in bounded memory: as columns, or as JSON Lines.
type table[T any] struct {
	console *console
	cells   func(T) []string
	held    [][]string
	widths  []int
	// count is the number of records so far. A table without any prints nothing.
	count int
}

// newTable starts a table. The last column is not padded, so it suits addresses.
func newTable[T any](c *console, cells func(T) []string, headings ...string) *table[T] {
	return &table[T]{console: c, cells: cells, held: [][]string{headings}, widths: make([]int, len(headings))}
}

func (t *table[T]) add(record T) error {
	t.count++
	if t.console.json {
		return t.console.record(record)
	}
	row := t.cells(record)
	for i := range row {
		row[i] = cmp.Or(oneLine(row[i]), "-")
	}
	if t.held = append(t.held, row); len(t.held) < rowsHeld {
		return nil
	}
	return t.flush()
}

// flush prints the rows so far. Columns only ever widen.
func (t *table[T]) flush() error {
	if t.console.json || t.count == 0 {
		return t.console.out.Flush()
	}
	for _, row := range t.held {
		for i, cell := range row {
			t.widths[i] = max(t.widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range t.held {
		last := len(row) - 1
		for i, cell := range row[:last] {
			fmt.Fprintf(t.console.out, "%-*s  ", t.widths[i], cell)
		}
		fmt.Fprintln(t.console.out, row[last])
	}
	t.held = t.held[:0]
	return t.console.out.Flush()
}

// list prints a whole table.
func (t *table[T]) list(records []T) error {
	for _, record := range records {
		if err := t.add(record); err != nil {
			return err
		}
	}
	return t.flush()
}

// stream prints a whole table, or as much of it as precedes an error.
func (t *table[T]) stream(records iter.Seq2[T, error]) error {
	for record, err := range records {
		if err == nil {
			err = t.add(record)
		}
		if err != nil {
			return cmp.Or(t.flush(), err)
		}
	}
	return t.flush()
}

// field prints a line of a record's details, unless it has no value.
func (c *console) field(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			c.say("%-17s%s", name, value)
			name = ""
		}
	}
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// nonZero writes a number for which 0 means that there is none.
func nonZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func sizeText(bytes int64) string {
	number, unit := source.Size(bytes).Rounded()
	return number + unit
}

func secondsText(seconds float64) string {
	elapsed := time.Duration(seconds * float64(time.Second))
	if elapsed < time.Minute {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return elapsed.Round(time.Second).String()
}

// counted writes "1 page" or "2 pages".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
