package subscriptions

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// FinishBackfills carries on those that a stopped process has left.
func (svc Service) FinishBackfills(ctx context.Context) error {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return err
	}
	ids, err := arc.Outbox.UnfinishedBackfills(ctx)
	for _, id := range ids {
		// ErrOvertaken means that another process is working on it.
		if failure := svc.backfill(ctx, arc, id); !errors.Is(failure, subscription.ErrOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// awaitBackfill runs a backfill until it is complete. Other processes may do parts of it.
func (svc Service) awaitBackfill(ctx context.Context, arc *archive.Archive, id int64) error {
	for {
		if err := svc.backfill(ctx, arc, id); !errors.Is(err, subscription.ErrOvertaken) {
			return err
		}
	}
}

// backfill queues the current state of what a subscription matches, from the place that it has reached.
func (svc Service) backfill(ctx context.Context, arc *archive.Archive, id int64) error {
	place, unfinished, err := arc.Outbox.BackfillCursor(ctx, id)
	if !unfinished {
		return err
	}
	found, err := arc.Outbox.SubscriptionsByID(ctx, []int64{id})
	if len(found) == 0 {
		return err
	}
	sources, err := svc.SourcesOf(ctx, found[0].Org)
	if err != nil {
		return err
	}
	logged, err := createdAfter(ctx, arc, found[0].Since)
	if err != nil {
		return err
	}
	step := subscription.BackfillStep{Subscription: id, From: place}
	var part []event.Event
	for state, err := range svc.statesAfter(ctx, arc, sources, place) {
		if err != nil {
			return err
		}
		if step.To = state.place; logged[state.ref()] != state.Revision || state.Revision == 0 { // what was created meanwhile comes from the log
			part = append(part, state.Event)
		}
		if len(part) == paging.PartSize {
			if err := svc.Sender.Dispatcher(arc).Backfill(ctx, step, part); err != nil {
				return err
			}
			step.From, part = step.To, nil
		}
	}
	step.Last = true
	return svc.Sender.Dispatcher(arc).Backfill(ctx, step, part)
}

// createdAfter returns the revision at which each page or item was last created after a sequence.
func createdAfter(ctx context.Context, arc *archive.Archive, since event.Sequence) (map[source.Ref]int, error) {
	read := func(after event.Sequence, limit int) ([]source.DocumentEvent, error) {
		return arc.Log.DocumentEventsAfter(ctx, after, limit)
	}
	revisions := map[source.Ref]int{}
	for e, err := range paging.All(since, read, func(t *source.DocumentEvent) event.Sequence { return t.Sequence }) {
		if err != nil {
			return nil, err
		}
		if e.Type == event.PageCreated || e.Type == event.ItemCreated {
			revisions[e.Ref] = e.Revision
		}
	}
	return revisions, nil
}

// backfillEntry is the current state of an item or a page, with its position in the backfill.
type backfillEntry struct {
	event.Event
	place subscription.BackfillCursor
}

func (s backfillEntry) ref() source.Ref {
	return source.Ref{Source: source.ID(s.place.Source), Item: !s.place.Pages, Key: s.place.Key}
}

// statesAfter yields all that follows a place. Items go first, so that a person hears of a product rather
// than of its page.
func (svc Service) statesAfter(ctx context.Context, arc *archive.Archive, sources []source.Source, from subscription.BackfillCursor) iter.Seq2[backfillEntry, error] {
	slices.SortFunc(sources, func(x, y source.Source) int { return cmp.Compare(x.ID, y.ID) })
	return func(yield func(backfillEntry, error) bool) {
		for i := range sources {
			s := &sources[i]
			at := subscription.BackfillCursor{Source: int64(s.ID)}
			if at.Source < from.Source {
				continue
			} else if at.Source == from.Source {
				at = from
			}
			if !at.Pages {
				if !svc.yieldItems(ctx, arc, s, at, yield) {
					return
				}
				at.Pages, at.Key = true, ""
			}
			if !svc.yieldPages(ctx, arc, s, at, yield) {
				return
			}
		}
	}
}

func (svc Service) yieldItems(ctx context.Context, arc *archive.Archive, s *source.Source, at subscription.BackfillCursor, yield func(backfillEntry, error) bool) bool {
	read := func(after string, limit int) ([]source.ItemRecord, error) {
		return arc.Content.ItemsAfter(ctx, s.ID, after, limit)
	}
	for r, err := range paging.All(at.Key, read, func(r *source.ItemRecord) string { return r.ID }) {
		if err != nil {
			yield(backfillEntry{}, err)
			return false
		}
		if at.Key = r.ID; !r.Removed && !yield(backfillEntry{events.ItemState(s, r, svc.Clock.Now()), at}, nil) {
			return false
		}
	}
	return true
}

func (svc Service) yieldPages(ctx context.Context, arc *archive.Archive, s *source.Source, at subscription.BackfillCursor, yield func(backfillEntry, error) bool) bool {
	read := func(after string, limit int) ([]source.Copy, error) {
		return arc.Content.CopiesAfter(ctx, s.ID, after, limit)
	}
	for c, err := range paging.All(at.Key, read, func(c *source.Copy) string { return c.Key }) {
		var e event.Event
		if err == nil {
			if !c.Searchable() {
				continue
			}
			at.Key = c.Key
			e, err = events.PageState(ctx, arc.Content, s, c, svc.Clock.Now())
		}
		if !yield(backfillEntry{e, at}, err) || err != nil {
			return false
		}
	}
	return true
}
