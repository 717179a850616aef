package events

import (
	"cmp"
	"context"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/store/archive"
)

// One call to Recent scans, and decodes, at most this many events.
const maxScanned, maxDecoded = 100_000, 5_000

// RecentRequest says which of the latest events are wanted. Each filter that is empty lets all through.
type RecentRequest struct {
	Query, Source string
	Types         []event.Type
	// Baseline takes in what was already there, and pages that were only extracted anew.
	Baseline bool
	// After and Before are not in the answer. 0 sets no bound.
	After, Before event.Sequence
	Limit         int
}

// Recent is a part of the log, the newest event first.
type Recent struct {
	Events []Match
	// Newest is the After that asks for what has happened since. Older is the Before that asks for
	// the part before, and 0 if there is none.
	Newest, Older event.Sequence
}

// Recent reads the log backwards. It looks at a bounded number of events, so a part may be short or
// empty and yet have an older one.
func (svc Service) Recent(ctx context.Context, request RecentRequest) (recent Recent, err error) {
	matches, err := svc.eventFilter(request.Query)
	if err != nil {
		return recent, err
	}
	wanted := func(e *event.Event) bool {
		return (request.Baseline || !e.Baseline && !e.Type.Silent()) &&
			(len(request.Types) == 0 || slices.Contains(request.Types, e.Type)) && matches(e)
	}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return recent, err
	}
	span := archive.EventRange{News: !request.Baseline}
	if request.Source != "" {
		_, s, err := svc.Source(ctx, service.View, request.Source)
		if err != nil {
			return recent, err
		}
		span.Source = s.ID
	}
	if recent.Newest, err = arc.Log.LastSequence(ctx); err != nil {
		return recent, err
	}
	span.Before = min(cmp.Or(request.Before, recent.Newest+1), recent.Newest+1)
	reach, err := arc.Log.Back(ctx, span.Before, maxScanned)
	if err != nil {
		return recent, err
	}
	span.After = max(request.After, reach)
	limit := service.ListLimit(request.Limit)
	for decoded := 0; decoded < maxDecoded; {
		size := min(max(limit+1, decoded), paging.PartSize)
		events, err := arc.Log.EventsIn(ctx, span, size)
		for i := range events {
			if e := &events[i]; wanted(e) {
				if len(recent.Events) == limit {
					recent.Older = span.Before
					return recent, nil
				}
				recent.Events = append(recent.Events, NewMatch(e, e.Time, nil))
			}
			span.Before = events[i].Sequence
		}
		if decoded += size; len(events) < size {
			if span.After > request.After {
				recent.Older = span.After + 1
			}
			return recent, err
		}
	}
	recent.Older = span.Before
	return recent, nil
}
