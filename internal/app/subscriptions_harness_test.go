package app_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// subscribers is a world with a Telegram bot.
type subscribers struct {
	*world
	bot  *telegramtest.Server
	read int
}

func newSubscribers(t *testing.T, pages testsite.Pages) *subscribers {
	w := &subscribers{world: newWorld(t, pages)}
	w.bot = telegramtest.New(t, w.clock)
	w.restart(func() {
		w.config.Getenv = func(name string) string {
			return map[string]string{"FRESHET_TELEGRAM_TOKEN": telegramtest.Token, "FRESHET_TELEGRAM_API": w.bot.URL}[name]
		}
	})
	return w
}

// onEachArchive runs a test of subscriptions on SQLite and on PostgreSQL.
func onEachArchive(t *testing.T, test func(*testing.T, *subscribers)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, newSubscribers(t, nil)) })
	t.Run("postgres", func(t *testing.T) {
		w := newSubscribers(t, nil)
		w.restart(func() { w.config.Archive = testserver.Database(t) })
		test(t, w)
	})
}

// peer is another process on the same stores.
func (w *subscribers) peer() *app.App {
	a, err := app.New(w.config)
	w.check(err)
	w.t.Cleanup(func() { w.check(a.Close()) })
	return a
}

func (w *subscribers) subscribe(name, query string, settings subscriptions.SubscriptionSettings, to ...string) {
	w.t.Helper()
	settings.Name, settings.Query, settings.To = &name, &query, &to
	_, err := w.app.Subscriptions.Add(w.t.Context(), settings)
	w.check(err)
}

func (w *subscribers) change(name string, settings subscriptions.SubscriptionSettings) {
	w.t.Helper()
	_, err := w.peer().Subscriptions.Edit(w.t.Context(), name, settings)
	w.check(err)
}

func note(id string) json.RawMessage {
	return fmt.Appendf(nil, `{"specversion":"1.0","id":%q,"source":"/notes","type":"freshet.item.created","title":%[1]q,"data":"a note"}`, id)
}

func (w *subscribers) post(ids ...string) {
	w.t.Helper()
	var events []json.RawMessage
	for _, id := range ids {
		events = append(events, note(id))
	}
	_, err := w.app.Events.Publish(w.t.Context(), events)
	w.check(err)
}

func (w *subscribers) deliver() {
	w.t.Helper()
	w.check(w.app.ServeDeliveries(w.t.Context()))
}

// told delivers, and returns the messages since the last call, which must be so many.
func (w *subscribers) told(want int) []telegramtest.Sent {
	w.t.Helper()
	w.deliver()
	sent := w.bot.Messages()[w.read:]
	if w.read += len(sent); len(sent) != want {
		w.t.Fatalf("want %d messages, got %+v; refused: %q", want, sent, w.bot.Refused())
	}
	return sent
}

// destination is the first of the subscription "all".
func (w *subscribers) destination() subscriptions.Destination {
	w.t.Helper()
	s, err := w.app.Subscriptions.Get(w.t.Context(), "all")
	w.check(err)
	return s.Destinations[0]
}

// hook is a webhook's receiver.
type hook struct {
	t   *testing.T
	url string

	mu sync.Mutex
	// answer gives the status for an event, and may set headers. Nil takes all.
	answer   func(e event.Event, w http.ResponseWriter, r *http.Request) int
	taken    []event.Event
	attempts int
}

func newHook(t *testing.T) *hook {
	h := &hook{t: t}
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
	h.url = server.URL + "/hook"
	return h
}

func (h *hook) answerWith(answer func(event.Event, http.ResponseWriter, *http.Request) int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answer = answer
}

func (h *hook) status(code int) {
	h.answerWith(func(event.Event, http.ResponseWriter, *http.Request) int { return code })
}

func (h *hook) tried() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.attempts
}

// want checks the titles of the events taken since the last call, in order.
func (h *hook) want(titles ...string) []event.Event {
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
