package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

// FromNow is the After that has Follow start at the end of the log.
const FromNow Sequence = -1

const (
	firstRetry, longestRetry = 100 * time.Millisecond, 15 * time.Second
	// maxSilence is three of the server's heartbeats.
	maxSilence = 45 * time.Second
)

// EventFilter picks events from the log. The zero value picks all that it holds.
type EventFilter struct {
	// Query is as in a subscription.
	Query string
	// After is the sequence of the last event already seen.
	After Sequence
	// Reconnecting, if set, is told why each time that Follow has lost its connection.
	Reconnecting func(error)
}

// Events reads the log to its present end, oldest first.
func (c *Client) Events(ctx context.Context, filter EventFilter) iter.Seq2[Event, error] {
	return list[Event](ctx, c, "/events", "q", filter.Query, "after", filter.After.String())
}

// Follow reads the log and waits for more. It connects again for as long as it takes, and neither skips nor
// repeats an event. It ends with the context's error, or with an *Error if the server refuses: a revoked
// token, a wrong query, or a sequence that the log no longer holds.
func (c *Client) Follow(ctx context.Context, filter EventFilter) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		f := follower{c, filter, firstRetry, yield}
		for {
			goOn, err := f.connect(ctx)
			if refusal, ok := errors.AsType[*Error](err); ctx.Err() != nil {
				goOn, err = false, ctx.Err()
			} else if ok && refusal.Status < 500 && refusal.Status != http.StatusTooManyRequests && refusal.Status != http.StatusRequestTimeout {
				goOn = false
			}
			if !goOn {
				if f.yield != nil {
					yield(Event{}, err)
				}
				return
			}
			if f.Reconnecting != nil {
				f.Reconnecting(err)
			}
			select {
			case <-ctx.Done():
			case <-time.After(f.wait/2 + rand.N(f.wait)):
			}
			f.wait = min(2*f.wait, longestRetry)
		}
	}
}

// follower is the state of one Follow. Its After moves with the stream.
type follower struct {
	client *Client
	EventFilter
	wait time.Duration
	// yield is nil once the caller wants no more.
	yield func(Event, error) bool
}

// connect reads server-sent events until the stream ends. It reports whether another connection is worth making.
func (f *follower) connect(ctx context.Context) (goOn bool, err error) {
	// A connection that has died without a word is found by its silence.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(maxSilence, cancel)
	defer silence.Stop()
	after := f.After.String()
	if f.After == FromNow {
		after = ""
	}
	response, err := f.client.open(ctx, http.MethodGet, withQuery("/events/stream", "q", f.Query, "after", after), nil)
	if err != nil {
		return true, err
	}
	defer response.Body.Close()
	if kind := response.Header.Get("Content-Type"); !strings.HasPrefix(kind, "text/event-stream") {
		return false, fmt.Errorf("freshet: the answer is %q and no stream of events: check the server's address", kind)
	}
	var id, data []byte
	for lines := bufio.NewReader(response.Body); ; {
		silence.Reset(maxSilence)
		line, err := lines.ReadBytes('\n')
		if silence.Stop(); err != nil {
			return true, err
		}
		line = bytes.TrimRight(line, "\r\n")
		switch name, value, _ := bytes.Cut(line, []byte(":")); {
		case string(name) == "id":
			id = bytes.TrimSpace(value)
		case string(name) == "data":
			data = append(data, value...)
		case len(line) == 0:
			if err := f.take(id, data); err != nil || f.yield == nil {
				return false, err
			}
			id, data = nil, nil
		}
	}
}

// take handles a whole message, which may be a heartbeat or only say where the stream starts.
func (f *follower) take(id, data []byte) error {
	if len(id) > 0 {
		if err := f.After.UnmarshalText(id); err != nil {
			return fmt.Errorf("freshet: reading an event's sequence: %w", err)
		}
	}
	if f.wait = firstRetry; len(data) == 0 {
		return nil
	}
	var e Event
	if err := json.Unmarshal(data, &e); err != nil {
		return fmt.Errorf("freshet: reading event %d: %w", f.After, err)
	}
	if !f.yield(e, nil) {
		f.yield = nil
	}
	return nil
}

// OwnEvent is an event of the caller's own. One with the Source and ID of an earlier one is left out.
type OwnEvent struct {
	ID      string    `json:"id"`
	Source  string    `json:"source"`
	Type    Type      `json:"type"`
	Subject string    `json:"subject,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	// Data is encoded as JSON, and its values become attributes.
	Data any `json:"data,omitempty"`
}

// Publish adds events to the log, all or none.
func (c *Client) Publish(ctx context.Context, events ...OwnEvent) error {
	type cloudEvent struct {
		SpecVersion string `json:"specversion"`
		OwnEvent
	}
	batch := make([]cloudEvent, len(events))
	for i, e := range events {
		batch[i] = cloudEvent{"1.0", e}
	}
	return c.Do(ctx, http.MethodPost, "/events", batch, nil)
}
