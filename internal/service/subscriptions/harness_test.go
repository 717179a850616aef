package subscriptions_test

import (
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// onEachArchive runs a test of subscriptions on SQLite and on PostgreSQL.
func onEachArchive(t *testing.T, test func(*testing.T, *testapp.Subscribers)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, testapp.NewSubscribers(t, nil)) })
	t.Run("postgres", func(t *testing.T) {
		w := testapp.NewSubscribers(t, nil)
		w.Restart(func() { w.Config.Archive = testserver.Database(t) })
		test(t, w)
	})
}

// peer is another process on the same stores.
func peer(w *testapp.Subscribers) *app.App {
	a, err := app.New(w.Config)
	w.Check(err)
	w.T.Cleanup(func() { w.Check(a.Close()) })
	return a
}

func change(w *testapp.Subscribers, name string, settings subscriptions.Settings) {
	w.T.Helper()
	_, err := peer(w).Subscriptions.Edit(w.T.Context(), name, settings)
	w.Check(err)
}

// destination is the first of the subscription "all".
func destination(w *testapp.Subscribers) subscriptions.Destination {
	w.T.Helper()
	s, err := w.App.Subscriptions.Get(w.T.Context(), "all")
	w.Check(err)
	return s.Destinations[0]
}
