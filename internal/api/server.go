// Package api is Freshet's HTTP front end: the JSON API, health checks, metrics and the Atom feeds.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/mcp"
	"github.com/freshet/freshet/internal/service/subscriptions"
)

const (
	maxConnections = 2048
	maxHeaderBytes = 64 << 10
	// maxBodyBytes has room for a robots.txt of the largest size, or a batch of events.
	maxBodyBytes  = 4 << 20
	headerTimeout = 10 * time.Second
	// bodyTimeout bounds the reading of a whole request, and writeTimeout each write of an answer.
	bodyTimeout     = 30 * time.Second
	writeTimeout    = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 5 * time.Second
)

// Options say what a server offers.
type Options struct {
	Version string
	Log     *slog.Logger
	// MonitoringOnly leaves out all but the health checks and the metrics.
	MonitoringOnly bool
	// Dashboard gets the paths that nothing else has. It may be nil.
	Dashboard http.Handler
}

type server struct {
	Options
	app     *app.App
	metrics *metrics
	streams streams
	// closing ends the streams, which would otherwise hold up a shutdown.
	closing context.Context
}

// Handler returns all routes. Streams end when ctx does.
func Handler(ctx context.Context, a *app.App, options Options) http.Handler {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	s := &server{Options: options, app: a, metrics: newMetrics(a, options.Version), streams: streams{open: map[string]int{}}, closing: ctx}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", healthz)
	mux.HandleFunc("GET /readyz", s.readyz)
	mux.Handle("GET /metrics", s.signedIn(http.HandlerFunc(s.serveMetrics)))
	if !s.MonitoringOnly {
		mux.Handle(prefix+"/", s.signedIn(s.routes()))
		mux.Handle("/mcp", s.signedIn(mcp.New(s.Version, s.Log).Handler(func(r *http.Request) *app.App { return visitorOf(r.Context()).app })))
		mux.HandleFunc("GET "+subscriptions.AtomPath+"{token}", s.atom)
		s.pushRoutes(mux)
		if s.Dashboard != nil {
			mux.Handle("/", s.Dashboard)
		}
	}
	return s.observed(mux)
}

// Serve answers on a listener until ctx ends, and then lets the requests in progress finish.
func Serve(ctx context.Context, listener net.Listener, a *app.App, options Options) error {
	srv := &http.Server{
		Handler:           Handler(ctx, a, options),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	if options.Log != nil {
		srv.ErrorLog = slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn)
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := srv.Shutdown(patience); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return srv.Close()
}

// observed counts and logs requests, and gives up on a client that stops reading.
func (s *server) observed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		answer := &answer{ResponseWriter: w, status: http.StatusOK}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(answer, r)
		answer.extend() // for what is still buffered
		s.metrics.requested(answer.status, time.Since(started))
		// The pattern and not the path, which may hold a secret.
		s.Log.Debug("request", "method", r.Method, "route", r.Pattern, "status", answer.status, "seconds", time.Since(started).Seconds())
	})
}

type answer struct {
	http.ResponseWriter
	status int
}

func (a *answer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

func (a *answer) WriteHeader(status int) {
	a.status = status
	a.ResponseWriter.WriteHeader(status)
}

func (a *answer) Write(p []byte) (int, error) {
	a.extend()
	return a.ResponseWriter.Write(p)
}

func (a *answer) extend() {
	_ = http.NewResponseController(a.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only without a connection
}
