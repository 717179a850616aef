// Package events reads the event log, takes the events that callers publish, and tries queries.
package events

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
)

// Service acts for one caller.
type Service struct{ service.Access }

// followInterval is how often a reader at the end of the log looks for more.
const followInterval = 250 * time.Millisecond

// Request says which part of the log is wanted.
type Request struct {
	// Query, if given, leaves out the events that do not match it.
	Query string
	// After is the last sequence already seen; 0 starts at the oldest event kept.
	After event.Sequence
	// Follow waits at the end of the log for new events, until the context ends.
	Follow bool
}

// Read yields what the caller sees of the log, oldest first. An error is yielded once, and ends it.
func (svc Service) Read(ctx context.Context, request Request) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		wanted, err := svc.eventFilter(request.Query)
		if err != nil {
			yield(nil, err)
			return
		}
		arc, err := svc.Archive(ctx, service.View)
		if err == nil {
			err = svc.checkCursor(ctx, request.After)
		}
		read := func(after event.Sequence, limit int) ([]event.Event, error) {
			return arc.Log.EventsAfter(ctx, after, limit)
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

// checkCursor rejects a cursor beyond the end of the log, which must come from other stores. Waiting for the log to
// reach it would skip events.
func (svc Service) checkCursor(ctx context.Context, after event.Sequence) error {
	last, err := svc.LastSequence(ctx)
	if err == nil && after > last {
		return errPastEnd.With(int64(after), int64(last))
	}
	return err
}

func (svc Service) eventFilter(text string) (func(*event.Event) bool, error) {
	q, err := service.ParseQuery(cmp.Or(text, "*"))
	return func(e *event.Event) bool {
		return svc.Caller.Sees(e.Org) && (text == "" || q.Match(query.NewDocument(e)))
	}, err
}

// List returns one page of the results of Read. It scans a bounded number of events, so a page may be short or empty
// and still have a next.
func (svc Service) List(ctx context.Context, text string, after event.Sequence, limit int) (service.Listing[event.Event], error) {
	const maxLookedAt = 10_000
	list := service.Listing[event.Event]{Items: []event.Event{}}
	wanted, err := svc.eventFilter(text)
	if err != nil {
		return list, err
	}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return list, err
	}
	if err := svc.checkCursor(ctx, after); err != nil {
		return list, err
	}
	limit = service.ListLimit(limit)
	for lookedAt := 0; lookedAt < maxLookedAt; {
		size := min(max(limit+1, lookedAt), paging.PartSize)
		events, err := arc.Log.EventsAfter(ctx, after, size)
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
func (svc Service) LastSequence(ctx context.Context) (event.Sequence, error) {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return 0, err
	}
	return arc.Log.LastSequence(ctx)
}

// Match is an event that a query accepted, with what a person would be told of it.
type Match struct {
	Time time.Time `json:"time"`
	// Why has a line for each condition that decided.
	Why []string `json:"why"`
	// Title and Lines are plain text, and Link is empty or an http(s) address.
	Title string      `json:"title"`
	Link  string      `json:"link,omitempty"`
	Lines []string    `json:"lines,omitempty"`
	Event event.Event `json:"event"`
}

// NewMatch words an event that a query has accepted.
func NewMatch(e *event.Event, at time.Time, why []string) Match {
	m := message.For("", e)
	return Match{Time: at, Why: why, Title: m.Title, Link: m.Link, Lines: m.Lines, Event: *e}
}

var (
	errPastEnd = problem.Define(problem.Invalid, "past_end",
		problem.Text{
			EN: "the sequence {1} lies past the end of this log, so it is from other stores or from before a restore",
			IT: "la sequenza {1} è oltre la fine del registro: viene da altri archivi o da prima di un ripristino",
			RU: "номер {1} за концом журнала: он из другого хранилища или выдан до восстановления",
		},
		problem.Remedy{
			EN: "go on from {2}, or from 0 for all that the log holds",
			IT: "continua da {2}, o da 0 per tutto il registro",
			RU: "продолжите с {2} или с 0, чтобы получить весь журнал",
		})
)
