package events

import (
	"context"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

// maxRowsPerQuery bounds the items or pages that one statement returns.
const maxRowsPerQuery = 2000

// ItemState describes an item as if it had just been created.
func ItemState(s *source.Source, r *source.ItemRecord, now time.Time) event.Event {
	return items.Event(s, r, event.ItemCreated, now).Redacted()
}

// PageState does the same for a stored page.
func PageState(ctx context.Context, content *archive.Content, s *source.Source, c *source.Copy, now time.Time) (e event.Event, err error) {
	e = c.Event(s, event.PageCreated, now)
	e.Data.Text, err = content.CurrentText(ctx, s.ID, c.Key)
	return e.Redacted(), err
}

// sampleEvenly calls look for at most budget items or pages, and reports whether more exist. Each round divides the
// remaining budget equally among the sources that have records left.
func sampleEvenly[T any](ctx context.Context, sources []source.Source, budget int,
	read func(context.Context, archive.SampleRange) ([]archive.Sourced[T], error), look func(*source.Source, *T) error,
) (more bool, err error) {
	byID, open := make(map[source.ID]*source.Source, len(sources)), make([]source.ID, len(sources))
	for i := range sources {
		byID[sources[i].ID], open[i] = &sources[i], sources[i].ID
	}
	for share := (archive.SampleRange{}); len(open) > 0; share.Skip += share.Take {
		share.Take = min(max(budget/len(open), 1), maxRowsPerQuery)
		taken := map[source.ID]int{}
		for share.Sources = range slices.Chunk(open, min(maxRowsPerQuery/share.Take, paging.PartSize)) {
			records, err := read(ctx, share)
			if err != nil {
				return false, err
			}
			for i := range records {
				if budget--; budget < 0 {
					return true, nil
				}
				r := &records[i]
				taken[r.Source]++
				if err := look(byID[r.Source], &r.Record); err != nil {
					return false, err
				}
			}
		}
		open = slices.DeleteFunc(open, func(id source.ID) bool { return taken[id] < share.Take })
	}
	return false, nil
}
