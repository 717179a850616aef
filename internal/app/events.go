package app

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
)

// followInterval is how often a reader at the end of the log looks for more.
const followInterval = 250 * time.Millisecond

// EventsRequest says which part of the log is wanted.
type EventsRequest struct {
	// Query, if given, leaves out the events that do not match it.
	Query string
	// After is the last sequence already seen; 0 starts at the oldest event kept.
	After event.Sequence
	// Follow waits at the end of the log for new events, until the context ends.
	Follow bool
}

// Events yields what the caller sees of the log, oldest first. An error is yielded once, and ends it.
func (a *App) Events(ctx context.Context, request EventsRequest) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		wanted, err := a.eventFilter(request.Query)
		if err != nil {
			yield(nil, err)
			return
		}
		arc, err := a.archive(ctx)
		if err == nil {
			err = a.refusePastEnd(ctx, request.After)
		}
		read := func(after event.Sequence, limit int) ([]event.Event, error) {
			return arc.EventsAfter(ctx, after, limit)
		}
		for after := request.After; err == nil; err = (clock.System{}).Sleep(ctx, followInterval) {
			for e, err := range paging.All(after, read, func(e *event.Event) event.Sequence { return e.Sequence }) {
				if (err != nil || wanted(e)) && !yield(e, err) || err != nil {
					return
				}
				after = e.Sequence
			}
			if !request.Follow {
				return
			}
		}
		yield(nil, err)
	}
}

// refusePastEnd refuses a cursor of another log. To wait for it would be to skip all the events up to it.
func (a *App) refusePastEnd(ctx context.Context, after event.Sequence) error {
	last, err := a.LastSequence(ctx)
	if err == nil && after > last {
		return source.Invalidf("the sequence %d lies past the end of this log, so it is from other stores or from before a restore: "+
			"go on from %d, or from 0 for all that the log holds", after, last)
	}
	return err
}

func (a *App) eventFilter(text string) (func(*event.Event) bool, error) {
	q, err := parseQuery(cmp.Or(text, "*"))
	return func(e *event.Event) bool {
		return a.caller.sees(e.Org) && (text == "" || q.Match(query.NewDocument(e)))
	}, err
}

// EventList returns one part of what Events does. It looks at a bounded number of events, so a part
// may be short or empty and yet have a next.
func (a *App) EventList(ctx context.Context, text string, after event.Sequence, limit int) (Listing[event.Event], error) {
	const maxLookedAt = 10_000
	list := Listing[event.Event]{Items: []event.Event{}}
	wanted, err := a.eventFilter(text)
	if err != nil {
		return list, err
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return list, err
	}
	if err := a.refusePastEnd(ctx, after); err != nil {
		return list, err
	}
	limit = listLimit(limit)
	for lookedAt := 0; lookedAt < maxLookedAt; {
		size := min(max(limit+1, lookedAt), paging.PartSize)
		events, err := arc.EventsAfter(ctx, after, size)
		for i := range events {
			if len(list.Items) == limit {
				list.Next = after.String()
				return list, nil
			}
			if after = events[i].Sequence; wanted(&events[i]) {
				list.Items = append(list.Items, events[i])
			}
		}
		if lookedAt += size; len(events) < size {
			return list, err
		}
	}
	list.Next = after.String()
	return list, nil
}

// LastSequence returns the sequence of the newest event, or 0.
func (a *App) LastSequence(ctx context.Context) (event.Sequence, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return 0, err
	}
	return arc.LastSequence(ctx)
}
