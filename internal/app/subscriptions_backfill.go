package app

import (
	"context"
	"iter"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/watch/crawl"
	"github.com/freshet/freshet/internal/watch/items"
)

// sourcesOf returns the sources of an organisation, or for "" all that the caller sees.
func (a *App) sourcesOf(ctx context.Context, org string) ([]source.Source, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(d.sources), func(s source.Source) bool { return org != "" && s.Org != org }), nil
}

// itemStates yields an event for each item that a source lists now, as if it had just been created.
func (a *App) itemStates(ctx context.Context, arc *archive.Archive, s *source.Source) iter.Seq2[event.Event, error] {
	read := func(after string, limit int) ([]source.ItemRecord, error) {
		return arc.ItemsAfter(ctx, s.ID, after, limit)
	}
	return func(yield func(event.Event, error) bool) {
		for r, err := range paging.All("", read, func(r *source.ItemRecord) string { return r.ID }) {
			if err != nil {
				yield(event.Event{}, err)
			} else if !r.Removed && !yield(items.Event(s, r, event.ItemCreated, a.clock.Now()), nil) {
				return
			}
		}
	}
}

// pageStates does the same for the pages that a source has stored.
func (a *App) pageStates(ctx context.Context, arc *archive.Archive, s *source.Source) iter.Seq2[event.Event, error] {
	read := func(after string, limit int) ([]source.Copy, error) { return arc.CopiesAfter(ctx, s.ID, after, limit) }
	return func(yield func(event.Event, error) bool) {
		for c, err := range paging.All("", read, func(c *source.Copy) string { return c.Key }) {
			var e event.Event
			if err == nil {
				if c.Version == 0 || c.Missing || c.FileType == source.FeedType {
					continue
				}
				e = crawl.Event(s, c, event.PageCreated, a.clock.Now())
				e.Data.Text, err = arc.CurrentText(ctx, s.ID, c.Key)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// backfill queues the current state of what a new subscription matches. Items go first, so that a
// person hears of a product rather than of its page.
func (a *App) backfill(ctx context.Context, arc *archive.Archive, s *subscription.Subscription) error {
	q, err := parseQuery(s.Query)
	if err != nil {
		return err
	}
	sources, err := a.sourcesOf(ctx, s.Org)
	if err != nil {
		return err
	}
	var part []event.Event
	for i := range sources {
		for _, states := range []iter.Seq2[event.Event, error]{a.itemStates(ctx, arc, &sources[i]), a.pageStates(ctx, arc, &sources[i])} {
			for e, err := range states {
				e.Baseline, e.Sequence = true, s.Since
				if part = append(part, e); err == nil && len(part) == paging.PartSize {
					part, err = nil, a.dispatcher(arc).Backfill(ctx, s, q, part)
				}
				if err != nil {
					return err
				}
			}
		}
	}
	return a.dispatcher(arc).Backfill(ctx, s, q, part)
}
