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
		q, err := parseQuery(cmp.Or(request.Query, "*"))
		if err != nil {
			yield(nil, err)
			return
		}
		wanted := func(e *event.Event) bool {
			return a.caller.sees(e.Org) && (request.Query == "" || q.Match(query.NewDocument(e)))
		}
		arc, err := a.archive(ctx)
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
