package sqldb

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/problem"
)

// Seconds is a time as it is stored: Unix seconds, and 0 for the zero time.
func Seconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

// Time scans a column that holds Seconds into t.
func Time(t *time.Time) sql.Scanner { return (*timeColumn)(t) }

type timeColumn time.Time

func (c *timeColumn) Scan(value any) error {
	seconds, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	*c = timeColumn{}
	if seconds != 0 {
		*c = timeColumn(time.Unix(seconds, 0).UTC())
	}
	return nil
}

// OmitIfEqual returns value, or "" where it equals usual. It keeps an address that is its own key
// from being stored twice.
func OmitIfEqual(value, usual string) string {
	if value == usual {
		return ""
	}
	return value
}

// Placeholders returns n placeholders, separated by commas.
func Placeholders(n int) string { return strings.TrimSuffix(strings.Repeat("?,", n), ",") }

// Args returns first, followed by each of rest, as the arguments of a statement.
func Args[T any](first any, rest []T) []any {
	args := append(make([]any, 0, 1+len(rest)), first)
	for _, value := range rest {
		args = append(args, value)
	}
	return args
}

// Upsert returns a statement that inserts a row, or updates the other columns of the one that
// has the same key. Both lists are separated by commas.
func Upsert(table, key, others string) string {
	var assignments []string
	for column := range strings.SplitSeq(others, ",") {
		column = strings.TrimSpace(column)
		assignments = append(assignments, column+" = excluded."+column)
	}
	return fmt.Sprintf("INSERT INTO %s (%s, %s) VALUES (%s) ON CONFLICT (%[2]s) DO UPDATE SET %[5]s",
		table, key, others, Placeholders(strings.Count(key, ",")+1+len(assignments)), strings.Join(assignments, ", "))
}

// Text returns a reader of rows whose one column is text that decode understands.
func Text[T any](decode func(string) (T, error)) func(Scanner) (T, error) {
	return func(row Scanner) (value T, err error) {
		var text string
		if err := row.Scan(&text); err != nil {
			return value, err
		}
		return decode(text)
	}
}

// Column reads a row of one column.
func Column[T any](row Scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// ProblemText is how a problem is stored in a column of text: "" for nil.
func ProblemText(p *problem.Problem) string {
	if p == nil {
		return ""
	}
	data, _ := p.MarshalJSON() // it holds only strings
	return string(data)
}

// Problem reads what ProblemText wrote, or the plain words that an earlier release did.
func Problem(p **problem.Problem) sql.Scanner { return problemColumn{p} }

type problemColumn struct{ to **problem.Problem }

func (c problemColumn) Scan(value any) error {
	var text sql.NullString
	if err := text.Scan(value); err != nil {
		return err
	}
	if strings.HasPrefix(text.String, `{"class":`) {
		if *c.to = new(problem.Problem); (*c.to).UnmarshalJSON([]byte(text.String)) == nil {
			return nil
		}
	}
	*c.to = problem.Plain(text.String)
	return nil
}
