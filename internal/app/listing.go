package app

import (
	"cmp"
	"encoding/base64"
	"slices"

	"github.com/freshet/freshet/internal/source"
)

const defaultListLimit, maxListLimit = 100, 1000

// Listing is one part of a long list. Next is the cursor of the following part, and "" at the end.
type Listing[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// listLimit makes a number of records that was asked for usable; 0 asks for the default.
func listLimit(limit int) int { return min(cmp.Or(max(limit, 0), defaultListLimit), maxListLimit) }

// PartOf sorts a whole list by its keys, and returns the part after a cursor.
func PartOf[T any](all []T, key func(T) string, cursor string, limit int) (Listing[T], error) {
	after, err := positionOf(cursor)
	list := Listing[T]{Items: slices.DeleteFunc(append([]T{}, all...), func(item T) bool { return key(item) <= after })}
	slices.SortFunc(list.Items, func(x, y T) int { return cmp.Compare(key(x), key(y)) })
	if limit = listLimit(limit); len(list.Items) > limit {
		list.Items, list.Next = list.Items[:limit], cursorAt(key(list.Items[limit-1]))
	}
	return list, err
}

// cursorAt wraps a position so that it can be put into an address as it is.
func cursorAt(position string) string { return base64.RawURLEncoding.EncodeToString([]byte(position)) }

func positionOf(cursor string) (string, error) {
	position, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return "", badCursor(cursor)
	}
	return string(position), nil
}

func badCursor(cursor string) error {
	return source.Invalidf("%q is not a cursor: pass on the `next` of the part before, or none to start again", cursor)
}
