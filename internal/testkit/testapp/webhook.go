package testapp

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
)

// Webhook is a webhook's receiver.
type Webhook struct {
	t   *testing.T
	URL string

	mu sync.Mutex
	// answer gives the status for an event, and may set headers. Nil takes all.
	answer   func(e event.Event, w http.ResponseWriter, r *http.Request) int
	taken    []event.Event
	attempts int
}

// NewWebhook starts a receiver that takes every event.
func NewWebhook(t *testing.T) *Webhook {
	h := &Webhook{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e event.Event
		if body, _ := io.ReadAll(r.Body); json.Unmarshal(body, &e) != nil {
			t.Errorf("no event: %s", body)
		}
		h.mu.Lock()
		answer, status := h.answer, http.StatusOK
		h.attempts++
		h.mu.Unlock()
		if answer != nil {
			status = answer(e, w, r)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if w.WriteHeader(status); status == http.StatusOK {
			h.taken = append(h.taken, e)
		}
	}))
	t.Cleanup(server.Close)
	h.URL = server.URL + "/hook"
	return h
}

// AnswerWith sets the function that gives the status for each event.
func (h *Webhook) AnswerWith(answer func(event.Event, http.ResponseWriter, *http.Request) int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answer = answer
}

// Status answers every event with one status.
func (h *Webhook) Status(code int) {
	h.AnswerWith(func(event.Event, http.ResponseWriter, *http.Request) int { return code })
}

// Tried returns the number of requests so far.
func (h *Webhook) Tried() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.attempts
}

// Want checks the titles of the events taken since the last call, in order.
func (h *Webhook) Want(titles ...string) []event.Event {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	taken := h.taken
	var got []string
	for _, e := range taken {
		got = append(got, e.Data.Attributes.First(event.Title))
	}
	if h.taken = nil; !slices.Equal(got, titles) {
		h.t.Fatalf("delivered (-want +got):\n%s", cmp.Diff(titles, got))
	}
	return taken
}
