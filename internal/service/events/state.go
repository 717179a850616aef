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

// sharedAtOnce bounds the items or pages that one statement returns.
const sharedAtOnce = 2000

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

// shareOut shows look up to budget items or pages, and reports whether there are more. Each round gives
// the sources that have more an equal share of what is left.
func shareOut[T any](ctx context.Context, sources []source.Source, budget int,
	read func(context.Context, archive.Share) ([]archive.Owned[T], error), look func(*source.Source, *T) error,
) (more bool, err error) {
	byID, open := make(map[source.ID]*source.Source, len(sources)), make([]source.ID, len(sources))
	for i := range sources {
		byID[sources[i].ID], open[i] = &sources[i], sources[i].ID
	}
	for share := (archive.Share{}); len(open) > 0; share.Skip += share.Take {
		share.Take = min(max(budget/len(open), 1), sharedAtOnce)
		taken := map[source.ID]int{}
		for share.Sources = range slices.Chunk(open, min(sharedAtOnce/share.Take, paging.PartSize)) {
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
