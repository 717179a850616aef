package sqldb

import (
	"database/sql/driver"
	"strconv"
	"strings"
)

// adapt turns a statement and its arguments, which are written for SQLite, into the dialect's.
func (db *DB) adapt(query string, args []any) (string, []any) {
	if db.server == nil {
		return query, args
	}
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = postgresValue(arg)
	}
	return numberPlaceholders(query), values
}

// numberPlaceholders replaces each ? outside quotes with $1, $2 and so on, and ?N with $N.
func numberPlaceholders(query string) string {
	var (
		numbered = make([]byte, 0, 2*len(query))
		marks    int64
		quoted   bool
	)
	for i, c := range []byte(query) {
		if c == '\'' {
			quoted = !quoted
		}
		if c != '?' || quoted {
			numbered = append(numbered, c)
			continue
		}
		numbered = append(numbered, '$')
		if hasNumber := i+1 < len(query) && '1' <= query[i+1] && query[i+1] <= '9'; !hasNumber {
			marks++
			numbered = strconv.AppendInt(numbered, marks, 10)
		}
	}
	return string(numbered)
}

func postgresValue(arg any) any {
	value, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		return arg // the driver has the last word on it
	}
	switch v := value.(type) {
	case bool:
		if v {
			return int64(1)
		}
		return int64(0)
	case string:
		// Text from the web can hold what PostgreSQL refuses, and one title must not fail a batch.
		return strings.ReplaceAll(strings.ToValidUTF8(v, "\uFFFD"), "\x00", "\uFFFD")
	}
	return value
}
