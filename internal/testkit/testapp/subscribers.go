package testapp

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// Subscribers is a world with a Telegram bot.
type Subscribers struct {
	*World
	Bot  *telegramtest.Server
	read int
}

// NewSubscribers returns a world whose Telegram API is a test server.
func NewSubscribers(t *testing.T, pages testsite.Pages) *Subscribers {
	w := &Subscribers{World: New(t, pages)}
	w.Bot = telegramtest.New(t, w.Clock)
	w.Restart(func() {
		w.Config.Getenv = func(name string) string {
			return map[string]string{"FRESHET_TELEGRAM_TOKEN": telegramtest.Token, "FRESHET_TELEGRAM_API": w.Bot.URL}[name]
		}
	})
	return w
}

// Subscribe adds a subscription.
func (w *Subscribers) Subscribe(name, query string, settings subscriptions.Settings, to ...string) {
	w.T.Helper()
	settings.Name, settings.Query, settings.To = &name, &query, &to
	_, err := w.App.Subscriptions.Add(w.T.Context(), settings)
	w.Check(err)
}

// Note returns an event to publish, whose title is its id.
func Note(id string) json.RawMessage {
	return fmt.Appendf(nil, `{"specversion":"1.0","id":%q,"source":"/notes","type":"freshet.item.created","title":%[1]q,"data":"a note"}`, id)
}

// Post publishes a Note for each id.
func (w *Subscribers) Post(ids ...string) {
	w.T.Helper()
	var events []json.RawMessage
	for _, id := range ids {
		events = append(events, Note(id))
	}
	_, err := w.App.Events.Publish(w.T.Context(), events)
	w.Check(err)
}

// Deliver matches the new events and sends what is due.
func (w *Subscribers) Deliver() {
	w.T.Helper()
	w.Check(ServeDeliveries(w.T.Context(), w.App))
}

// WantMessages delivers, and returns the messages since the last call, which must be so many.
func (w *Subscribers) WantMessages(want int) []telegramtest.Sent {
	w.T.Helper()
	w.Deliver()
	sent := w.Bot.Messages()[w.read:]
	if w.read += len(sent); len(sent) != want {
		w.T.Fatalf("want %d messages, got %+v; refused: %q", want, sent, w.Bot.Refused())
	}
	return sent
}

// RunBot answers the bot's messages until the test ends.
func (w *Subscribers) RunBot() {
	ctx, stop := context.WithCancel(w.T.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.App.Subscriptions.RunBot(ctx, w.App.Pushes.ReceiveChannelPost); err != nil {
			w.T.Error(err)
		}
	})
	w.T.Cleanup(func() {
		stop()
		running.Wait()
	})
}
