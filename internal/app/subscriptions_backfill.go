package app

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// finishBackfills carries on those that a stopped process has left.
func (a *App) finishBackfills(ctx context.Context) error {
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	ids, err := arc.UnfinishedBackfills(ctx)
	for _, id := range ids {
		// One that another process moves on is in good hands.
		if failure := a.backfill(ctx, arc, id); !errors.Is(failure, subscription.ErrOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// awaitBackfill returns once a backfill is whole, whichever processes have queued its parts.
func (a *App) awaitBackfill(ctx context.Context, arc *archive.Archive, id int64) error {
	for {
		if err := a.backfill(ctx, arc, id); !errors.Is(err, subscription.ErrOvertaken) {
			return err
		}
	}
}

// backfill queues the current state of what a subscription matches, from the place that it has reached.
func (a *App) backfill(ctx context.Context, arc *archive.Archive, id int64) error {
	place, unfinished, err := arc.BackfillPlace(ctx, id)
	if !unfinished {
		return err
	}
	found, err := arc.SubscriptionsByID(ctx, []int64{id})
	if len(found) == 0 {
		return err
	}
	sources, err := a.sourcesOf(ctx, found[0].Org)
	if err != nil {
		return err
	}
	logged, err := createdAfter(ctx, arc, found[0].Since)
	if err != nil {
		return err
	}
	step := subscription.Step{Subscription: id, From: place}
	var part []event.Event
	for state, err := range a.statesAfter(ctx, arc, sources, place) {
		if err != nil {
			return err
		}
		if step.To = state.place; logged[state.ref()] != state.Revision || state.Revision == 0 { // what was created meanwhile comes from the log
			part = append(part, state.Event)
		}
		if len(part) == paging.PartSize {
			if err := a.dispatcher(arc).Backfill(ctx, step, part); err != nil {
				return err
			}
			step.From, part = step.To, nil
		}
	}
	step.Last = true
	return a.dispatcher(arc).Backfill(ctx, step, part)
}

// createdAfter returns the revision at which each page or item was last created after a sequence.
func createdAfter(ctx context.Context, arc *archive.Archive, since event.Sequence) (map[source.Ref]int, error) {
	read := func(after event.Sequence, limit int) ([]source.Touch, error) {
		return arc.TouchesAfter(ctx, after, limit)
	}
	revisions := map[source.Ref]int{}
	for touch, err := range paging.All(since, read, func(t *source.Touch) event.Sequence { return t.Sequence }) {
		if err != nil {
			return nil, err
		}
		if touch.Type == event.PageCreated || touch.Type == event.ItemCreated {
			revisions[touch.Ref] = touch.Revision
		}
	}
	return revisions, nil
}

// placedState is an item or a page as it stands, with its place in a backfill.
type placedState struct {
	event.Event
	place subscription.Place
}

func (s placedState) ref() source.Ref {
	return source.Ref{Source: source.ID(s.place.Source), Item: !s.place.Pages, Key: s.place.Key}
}

// statesAfter yields all that follows a place. Items go first, so that a person hears of a product rather
// than of its page.
func (a *App) statesAfter(ctx context.Context, arc *archive.Archive, sources []source.Source, from subscription.Place) iter.Seq2[placedState, error] {
	slices.SortFunc(sources, func(x, y source.Source) int { return cmp.Compare(x.ID, y.ID) })
	return func(yield func(placedState, error) bool) {
		for i := range sources {
			s := &sources[i]
			at := subscription.Place{Source: int64(s.ID)}
			if at.Source < from.Source {
				continue
			} else if at.Source == from.Source {
				at = from
			}
			if !at.Pages {
				if !a.yieldItems(ctx, arc, s, at, yield) {
					return
				}
				at.Pages, at.Key = true, ""
			}
			if !a.yieldPages(ctx, arc, s, at, yield) {
				return
			}
		}
	}
}

func (a *App) yieldItems(ctx context.Context, arc *archive.Archive, s *source.Source, at subscription.Place, yield func(placedState, error) bool) bool {
	read := func(after string, limit int) ([]source.ItemRecord, error) {
		return arc.ItemsAfter(ctx, s.ID, after, limit)
	}
	for r, err := range paging.All(at.Key, read, func(r *source.ItemRecord) string { return r.ID }) {
		if err != nil {
			yield(placedState{}, err)
			return false
		}
		if at.Key = r.ID; !r.Removed && !yield(placedState{a.itemState(s, r), at}, nil) {
			return false
		}
	}
	return true
}

func (a *App) yieldPages(ctx context.Context, arc *archive.Archive, s *source.Source, at subscription.Place, yield func(placedState, error) bool) bool {
	read := func(after string, limit int) ([]source.Copy, error) { return arc.CopiesAfter(ctx, s.ID, after, limit) }
	for c, err := range paging.All(at.Key, read, func(c *source.Copy) string { return c.Key }) {
		var e event.Event
		if err == nil {
			if c.Version == 0 || c.Missing || c.FileType == source.FeedType {
				continue
			}
			at.Key = c.Key
			e, err = a.pageState(ctx, arc, s, c)
		}
		if !yield(placedState{e, at}, err) || err != nil {
			return false
		}
	}
	return true
}
