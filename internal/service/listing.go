package service

import (
	"cmp"
	"encoding/base64"
	"slices"

	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// MaxListLimit is the most records in one part of a list.
const MaxListLimit = 1000

const defaultListLimit = 100

// Listing is one part of a long list. Next is the cursor of the following part, and "" at the end.
type Listing[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// ListLimit clamps a requested page size. 0 selects the default.
func ListLimit(limit int) int { return min(cmp.Or(max(limit, 0), defaultListLimit), MaxListLimit) }

// Paginate sorts a whole list by its keys, and returns the part after a cursor.
func Paginate[T any](all []T, key func(T) string, cursor string, limit int) (Listing[T], error) {
	after, err := DecodeCursor(cursor)
	list := Listing[T]{Items: slices.DeleteFunc(append([]T{}, all...), func(item T) bool { return key(item) <= after })}
	slices.SortFunc(list.Items, func(x, y T) int { return cmp.Compare(key(x), key(y)) })
	if limit = ListLimit(limit); len(list.Items) > limit {
		list.Items, list.Next = list.Items[:limit], EncodeCursor(key(list.Items[limit-1]))
	}
	return list, err
}

// EncodeCursor makes a position safe for use in a URL.
func EncodeCursor(position string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(position))
}

// DecodeCursor reverses EncodeCursor.
func DecodeCursor(cursor string) (string, error) {
	position, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return "", BadCursor(cursor)
	}
	return string(position), nil
}

// BadCursor refuses a cursor.
func BadCursor(cursor string) error {
	return errCursor.With(cursor)
}

// ParseQuery reads a query that a caller has given.
func ParseQuery(text string) (*query.Query, error) {
	q, err := query.Parse(text)
	if err != nil {
		return nil, source.Invalidf("%w", err)
	}
	return q, nil
}

var (
	errCursor = problem.Define(problem.Invalid, "cursor",
		problem.Text{EN: "{1:q} is not a cursor", IT: "{1:q} non è un cursore", RU: "{1:q} — не курсор"},
		problem.Remedy{
			EN: "pass on the `next` of the part before, or none to start again",
			IT: "passa il `next` della parte precedente, o nulla per ricominciare",
			RU: "передайте `next` из предыдущей части или начните сначала",
		})
)
