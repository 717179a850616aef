package pushes_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/api"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// pushWorld is a world with a public address. A second process answers there, as a web node does.
type pushWorld struct {
	*testapp.World
	web atomic.Pointer[http.Handler]
}

func newPushWorld(t *testing.T) *pushWorld {
	w := &pushWorld{World: testapp.New(t, nil)}
	w.reconfigure(func(c *app.Config) {
		c.PublicURL, c.AllowPrivate = w.listen(), true
		c.Log = slog.New(slog.NewTextHandler(failing{t}, &slog.HandlerOptions{Level: slog.LevelError}))
	})
	return w
}

// failing fails a test that logs an error in the background.
type failing struct{ t *testing.T }

func (f failing) Write(line []byte) (int, error) {
	f.t.Errorf("logged: %s", line)
	return len(line), nil
}

func onEachPushArchive(t *testing.T, test func(*pushWorld)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(newPushWorld(t)) })
	t.Run("postgres", func(t *testing.T) {
		w := newPushWorld(t)
		w.reconfigure(func(c *app.Config) { c.Archive = testserver.Database(t) })
		test(w)
	})
}

func (w *pushWorld) listen() string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) { (*w.web.Load()).ServeHTTP(out, r) }))
	w.T.Cleanup(server.Close)
	return server.URL
}

// reconfigure restarts both processes.
func (w *pushWorld) reconfigure(change func(*app.Config)) {
	w.Restart(func() { change(&w.Config) })
	node, err := app.New(w.Config)
	w.Check(err)
	w.T.Cleanup(func() { w.Check(node.Close()) })
	w.web.Store(new(api.Handler(w.T.Context(), node, api.Options{Log: w.Config.Log})))
}

func (w *pushWorld) serve() {
	w.T.Helper()
	w.Check(servePushes(w.T.Context(), w.App))
}

// pollAfter crawls the source some time later.
func (w *pushWorld) pollAfter(wait time.Duration) {
	w.T.Helper()
	w.Clock.Advance(wait)
	w.Crawl()
}

func shown(w *testapp.World) sources.Source {
	w.T.Helper()
	s, err := w.App.Sources.Get(w.T.Context(), testapp.Name)
	w.Check(err)
	return s
}

func wantInForce(w *testapp.World, inForce, reason string) {
	w.T.Helper()
	if p := shown(w).Push; p.InForce != inForce || !strings.Contains(p.Reason, reason) {
		w.T.Fatalf("in force is %s: %s; want %s: %s", p.InForce, p.Reason, inForce, reason)
	}
}

// wantPollIn checks the wait for the next poll.
func wantPollIn(w *testapp.World, least, most time.Duration) {
	w.T.Helper()
	if wait := max(shown(w).NextRun.Sub(w.Clock.Now().Truncate(time.Second)), 0); wait < least || wait > most {
		w.T.Errorf("the next poll is in %s, want %s to %s", wait, least, most)
	}
}

func wantStatus(w *testapp.World, what string, got, want int) {
	w.T.Helper()
	if got != want {
		w.T.Errorf("%s: status %d, want %d", what, got, want)
	}
}

// ask makes a request, after prepare if that is set.
func ask(w *testapp.World, method, address, body string, prepare func(*http.Request)) (status int, header http.Header, answer string) {
	w.T.Helper()
	request, err := http.NewRequestWithContext(w.T.Context(), method, address, strings.NewReader(body))
	if w.Check(err); prepare != nil {
		prepare(request)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	w.Check(err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	w.Check(err)
	return response.StatusCode, response.Header, string(read)
}

// servePushes does once what a server does for pushes and for the hub.
func servePushes(ctx context.Context, a *app.App) error {
	arc, err := testapp.Access(a).Archive(ctx, service.View)
	if err != nil {
		return err
	}
	running := testapp.Access(a).NewRequests()
	defer running.Wait()
	return errors.Join(a.Pushes.RenewalTask(running)(ctx), testapp.Access(a).Sender.Dispatcher(arc).MatchNew(ctx), a.Subscriptions.HubTask(running)(ctx))
}
