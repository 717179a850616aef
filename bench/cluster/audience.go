package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/event"
)

// entry is the part of an event that the trial checks.
type entry struct {
	ID, Sequence, Subject string
	Type                  event.Type
}

// audience follows the log from another process, and takes a subscription's webhooks.
type audience struct {
	webhook *httptest.Server

	mu        sync.Mutex
	read      []entry
	delivered map[string]int // by event id
}

func newAudience() *audience {
	a := &audience{delivered: map[string]int{}}
	a.webhook = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e entry
		if err := json.NewDecoder(r.Body).Decode(&e); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.delivered[e.ID]++
	}))
	return a
}

// follow starts the command again from its last event if it ends, as it does with the archive down.
func (a *audience) follow(ctx context.Context, c *cluster) {
	for after := "0"; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		command := c.command(ctx, "events", "--follow", "--json", "--after", after)
		out, err := command.StdoutPipe()
		if err != nil || command.Start() != nil {
			continue
		}
		for decoder, e := json.NewDecoder(out), (entry{}); decoder.Decode(&e) == nil; after = e.Sequence {
			a.mu.Lock()
			a.read = append(a.read, e)
			a.mu.Unlock()
		}
		_ = command.Wait()
	}
}

// awaitEvents waits until n events of a type have been read and, if they are news, delivered.
func (a *audience) awaitEvents(ctx context.Context, kind event.Type, n int) error {
	return await(ctx, fmt.Sprintf("%d of %s", n, kind), 100*time.Millisecond, func() (bool, error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		seen := 0
		for _, e := range a.read {
			if e.Type == kind && (kind == event.PageCreated || a.delivered[e.ID] > 0) {
				seen++
			}
		}
		return seen >= n, nil
	})
}

// audit checks that the log holds one event for each page and each of its changes and no other, and
// that the reader saw just that. It returns how many deliveries were repeats.
func (a *audience) audit(log []entry, f *farm, editions int) (repeats int, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.read, log) {
		return 0, fmt.Errorf("the %d events that the reader followed are not the %d in the log", len(a.read), len(log))
	}
	surplus := map[entry]int{}
	for _, e := range log {
		surplus[entry{Subject: e.Subject, Type: e.Type}]++
		repeats += max(a.delivered[e.ID]-1, 0)
	}
	for _, home := range f.urls {
		surplus[entry{Subject: home, Type: event.PageCreated}]--
		for number := 1; number < f.pages; number++ {
			page := fmt.Sprint(home, "page/", number)
			surplus[entry{Subject: page, Type: event.PageCreated}]--
			if number <= changing {
				surplus[entry{Subject: page, Type: event.PageChanged}] -= editions
			}
		}
	}
	for e, n := range surplus {
		if n != 0 {
			return 0, fmt.Errorf("the log has %+d of %s for %s", n, e.Type, e.Subject)
		}
	}
	return repeats, nil
}
