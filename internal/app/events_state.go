package app

import (
	"context"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/watch/crawl"
	"github.com/freshet/freshet/internal/watch/items"
)

// sharedAtOnce bounds the items or pages that one statement returns.
const sharedAtOnce = 2000

// sourcesOf returns the sources of an organisation, or for "" all that the caller sees.
func (a *App) sourcesOf(ctx context.Context, org string) ([]source.Source, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(d.sources), func(s source.Source) bool { return org != "" && s.Org != org }), nil
}

// itemState describes an item as if it had just been created.
func (a *App) itemState(s *source.Source, r *source.ItemRecord) event.Event {
	return items.Event(s, r, event.ItemCreated, a.clock.Now()).Redacted()
}

// pageState does the same for a stored page.
func (a *App) pageState(ctx context.Context, arc *archive.Archive, s *source.Source, c *source.Copy) (e event.Event, err error) {
	e = crawl.Event(s, c, event.PageCreated, a.clock.Now())
	e.Data.Text, err = arc.CurrentText(ctx, s.ID, c.Key)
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
