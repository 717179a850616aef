package app_test

import (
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
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// pushWorld is a world with a public address. A second process answers there, as a web node does.
type pushWorld struct {
	*world
	web atomic.Pointer[http.Handler]
}

func newPushWorld(t *testing.T) *pushWorld {
	w := &pushWorld{world: newWorld(t, nil)}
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
	w.t.Cleanup(server.Close)
	return server.URL
}

// reconfigure restarts both processes.
func (w *pushWorld) reconfigure(change func(*app.Config)) {
	w.restart(func() { change(&w.config) })
	node, err := app.New(w.config)
	w.check(err)
	w.t.Cleanup(func() { w.check(node.Close()) })
	w.web.Store(new(api.Handler(w.t.Context(), node, api.Options{Log: w.config.Log})))
}

func (w *pushWorld) serve() {
	w.t.Helper()
	w.check(w.app.ServePushes(w.t.Context()))
}

// pollAfter crawls the source some time later.
func (w *pushWorld) pollAfter(wait time.Duration) {
	w.t.Helper()
	w.clock.Advance(wait)
	w.crawl()
}

func (w *world) shown() sources.Source {
	w.t.Helper()
	s, err := w.app.Sources.Get(w.t.Context(), name)
	w.check(err)
	return s
}

func (w *world) wantInForce(inForce, reason string) {
	w.t.Helper()
	if p := w.shown().Push; p.InForce != inForce || !strings.Contains(p.Reason, reason) {
		w.t.Fatalf("in force is %s: %s; want %s: %s", p.InForce, p.Reason, inForce, reason)
	}
}

// wantPollIn checks the wait for the next poll.
func (w *world) wantPollIn(least, most time.Duration) {
	w.t.Helper()
	if wait := max(w.shown().NextRun.Sub(w.clock.Now().Truncate(time.Second)), 0); wait < least || wait > most {
		w.t.Errorf("the next poll is in %s, want %s to %s", wait, least, most)
	}
}

func (w *world) wantStatus(what string, got, want int) {
	w.t.Helper()
	if got != want {
		w.t.Errorf("%s: status %d, want %d", what, got, want)
	}
}

// ask makes a request, after prepare if that is set.
func (w *world) ask(method, address, body string, prepare func(*http.Request)) (status int, header http.Header, answer string) {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), method, address, strings.NewReader(body))
	if w.check(err); prepare != nil {
		prepare(request)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	w.check(err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	w.check(err)
	return response.StatusCode, response.Header, string(read)
}
