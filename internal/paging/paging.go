// Package paging walks a long list that a store hands out a part at a time.
package paging

import "iter"

// PartSize is how many records are asked for at once.
const PartSize = 500

// All yields every record that follows the cursor start. read returns up to limit records after
// a cursor, and cursor gives a record's own. An error is yielded once, and ends the walk.
func All[T, C any](start C, read func(after C, limit int) ([]T, error), cursor func(*T) C) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for after := start; ; {
			part, err := read(after, PartSize)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range part {
				after = cursor(&part[i])
				if !yield(&part[i], nil) {
					return
				}
			}
			if len(part) < PartSize {
				return
			}
		}
	}
}
