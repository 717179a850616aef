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
	"github.com/freshet/freshet/internal/store/archive"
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
			err = checkCursor(ctx, arc.Log, request.After)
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

// checkCursor rejects a cursor from another log. Its reader has seen events that this one lacks, and may have missed others.
func checkCursor(ctx context.Context, log *archive.Log, after event.Sequence) error {
	foreign, nearest, err := log.Foreign(ctx, after)
	if err == nil && foreign {
		return errForeignCursor.With(int64(after), int64(nearest))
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
	if err := checkCursor(ctx, arc.Log, after); err != nil {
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
	errForeignCursor = problem.Define(problem.Invalid, "foreign_cursor",
		problem.Text{
			EN: "the sequence {1} is not in this log: it lies past the end, or its event was lost in a restore",
			IT: "la sequenza {1} non è in questo registro: è oltre la fine, o il suo evento è andato perso in un ripristino",
			RU: "номера {1} нет в этом журнале: он за его концом, или его событие потеряно при восстановлении",
		},
		problem.Remedy{
			EN: "go on from {2}",
			IT: "continua da {2}",
			RU: "продолжите с {2}",
		})
)
