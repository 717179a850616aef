package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/source"
)

// heartbeat keeps proxies from closing a quiet stream, and is when its token is checked again.
const heartbeat = 15 * time.Second

// maxStreams keeps one organisation's streams from taking all of the server's connections.
const maxStreams = 256

// streams counts those that each organisation has open.
type streams struct {
	mu   sync.Mutex
	open map[string]int
}

// admit counts a stream in until its request ends, unless there are too many.
func (s *streams) admit(request context.Context, org string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[org] == maxStreams {
		return false
	}
	s.open[org]++
	context.AfterFunc(request, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open[org]--
	})
	return true
}

// Filter picks events from the log.
type Filter struct {
	Query string `query:"q" doc:"A query. Default: every event."`
	After string `query:"after" doc:"The sequence of the last event already seen."`
}

func sequenceOf(text string) (after event.Sequence, err error) {
	if err := after.UnmarshalText([]byte(cmp.Or(text, "0"))); err != nil {
		return 0, source.Invalidf("%w", err)
	}
	return after, nil
}

func eventRoutes(r router) {
	handle(r, route{id: "list-events", pattern: "GET /events", summary: "Read the log, oldest first; a part may be empty and yet have a next"},
		func(ctx context.Context, a *app.App, in *struct {
			Filter
			Part
		}) (*reply[service.Listing[event.Event]], error) {
			after, err := sequenceOf(cmp.Or(in.Cursor, in.After))
			if err != nil {
				return nil, err
			}
			return replying(a.Events.List(ctx, in.Query, after, in.Limit))
		})
	handle(r, route{id: "follow-events", pattern: "GET /events/stream", summary: "Follow the log, from now on or from a sequence",
		produces: []string{"text/event-stream"}}, r.stream)
	publishRoute(r)
	handle(r, route{id: "preview-query", pattern: "GET /query", summary: "Check a query, and see what it matches"},
		func(ctx context.Context, a *app.App, in *struct {
			Query string `query:"q" required:"true"`
			OfOrg
		}) (*reply[events.Preview], error) {
			return replying(a.Events.Preview(ctx, in.Query, in.Org))
		})
	handle(r, route{id: "list-attributes", pattern: "GET /attributes", summary: "The attributes of recent events"},
		func(ctx context.Context, a *app.App, in *struct {
			OfOrg
			Part
		}) (*reply[service.Listing[events.Attribute]], error) {
			attributes, err := a.Events.Attributes(ctx, in.Org)
			return partOf(in.Part, attributes, err, func(at events.Attribute) string { return descending(at.Count) + at.Name })
		})
}

// OfOrg narrows a request to one organisation.
type OfOrg struct {
	Org string `query:"org"`
}

func (s *server) stream(ctx context.Context, a *app.App, in *struct {
	Filter
	LastEventID string `header:"Last-Event-ID" doc:"Wins over after."`
}) (*huma.StreamResponse, error) {
	start := cmp.Or(in.LastEventID, in.After)
	after, err := sequenceOf(start)
	if start == "" {
		after, err = a.Events.LastSequence(ctx)
	}
	if err == nil { // a wrong query, or a sequence that has been pruned, is refused while that can still be said
		_, err = a.Events.List(ctx, "", after, 1)
	}
	if err == nil && in.Query != "" {
		_, err = events.ParseQuery(in.Query)
	}
	if err == nil && !s.streams.admit(ctx, a.Caller.Org) {
		err = newProblem(http.StatusTooManyRequests, fmt.Sprintf("an organisation is limited to %d open streams: close some", maxStreams))
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		_, w := humago.Unwrap(c)
		s.follow(ctx, w, events.Request{Query: in.Query, After: after, Follow: true})
	}}, err
}

// follow writes server-sent events, each with its sequence as its id.
func (s *server) follow(ctx context.Context, w http.ResponseWriter, request events.Request) {
	v := visitorOf(ctx)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()
	messages := make(chan string)
	go func() {
		defer close(messages)
		for e, err := range v.app.Events.Read(ctx, request) {
			var record []byte
			if err == nil {
				record, err = e.MarshalJSON()
			}
			if err != nil {
				return // the client comes back, and is then told
			}
			select {
			case messages <- fmt.Sprintf("id: %s\ndata: %s\n\n", e.Sequence, record):
			case <-ctx.Done():
				return
			}
		}
	}()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	// An id at once, so that a client that is cut off before the first event resumes from here.
	for message, open := fmt.Sprintf("id: %s\n\n", request.After), true; open; {
		if _, err := fmt.Fprint(w, message); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case message, open = <-messages:
		case <-beat.C:
			message, open = ":\n\n", v.stillWelcome()
		}
	}
}
