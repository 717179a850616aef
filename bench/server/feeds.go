package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/bench/internal/generated"
	"github.com/freshet/freshet/internal/clock"
)

const (
	hosts, entries = 250, 20
	idleTime       = time.Minute
	// In the soak, busyFeeds more are polled every busyPoll, and have a new entry every busyGap.
	busyFeeds         = 100
	busyPoll, busyGap = 10 * time.Second, 30 * time.Second
	samples           = 10
)

// serveFeed lists an entry for each of the last gaps: a day, or for a busy feed less.
func serveFeed(w http.ResponseWriter, r *http.Request) {
	gap := 24 * time.Hour
	if r.PathValue("pace") == "busy" {
		gap = busyGap
	}
	newest := time.Now().Truncate(gap)
	var feed strings.Builder
	feed.WriteString(`<?xml version="1.0"?><rss version="2.0"><channel><title>Notices</title>`)
	for n := range entries {
		date := newest.Add(-time.Duration(n) * gap)
		fmt.Fprintf(&feed, `<item><title>Notice %d of office %s</title><link>/%[2]s/%[1]d</link><pubDate>%[3]s</pubDate><description>%[4]s</description></item>`,
			date.Unix(), r.PathValue("n"), date.Format(time.RFC1123Z), strings.Repeat("The road by the river is closed for repairs. ", 8))
	}
	http.ServeContent(w, r, "feed.xml", newest, strings.NewReader(feed.String()+"</channel></rss>"))
}

// listen serves a handler on the nth loopback address until ctx ends.
func listen(ctx context.Context, n int, handler http.Handler) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.%d.%d:0", 1+n/250, 1+n%250))
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), nil
}

func watchFeeds(ctx context.Context, s *server, feeds int, soakTime time.Duration) (err error) {
	var delivered atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("GET /feed/{pace}/{n}", serveFeed)
	mux.HandleFunc("POST /hook", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		delivered.Add(1)
	})
	origins := make([]string, hosts)
	for n := range origins {
		if origins[n], err = listen(ctx, n, mux); err != nil {
			return err
		}
	}
	add := func(pace string, count int, schedule string) error {
		for n := range count {
			body := fmt.Sprintf(`{"url":"%s/feed/%s/%d","kind":"feed","schedule":%q}`, origins[n%hosts], pace, n, schedule)
			if _, err := s.call(ctx, "POST /api/v1/sources", body); err != nil {
				return err
			}
		}
		return nil
	}
	began := time.Now()
	if err := add("daily", feeds, ""); err != nil {
		return err
	}
	read, err := s.await(ctx, func(m metrics) bool { return m.runs() >= feeds })
	if err != nil {
		return err
	}
	fmt.Printf("%d feeds added and read in %.0f s, with %.0f CPU-seconds; %.0f events\n", feeds, time.Since(began).Seconds(), read.cpu(), read["freshet_event_sequence"])
	if err := measureIdle(ctx, s); err != nil {
		return err
	}
	site, err := listen(ctx, hosts, generated.Site(500))
	if err != nil {
		return err
	}
	_, subErr := s.call(ctx, "POST /api/v1/subscriptions", fmt.Sprintf(`{"name":"roads","query":"road closed","to":["%s/hook"]}`, origins[0]))
	_, siteErr := s.call(ctx, "POST /api/v1/sources", fmt.Sprintf(`{"url":%q,"schedule":"@every 30s","revisit_max":"0s"}`, site))
	if err := errors.Join(subErr, siteErr, add("busy", busyFeeds, "@every "+busyPoll.String())); err != nil {
		return err
	}
	return soak(ctx, s, soakTime, &delivered)
}

// measureIdle first lets the work that follows the log catch up.
func measureIdle(ctx context.Context, s *server) error {
	const busyShare = 0.2 // of a core, in one second
	before := -1.0
	first, err := s.await(ctx, func(m metrics) bool {
		spent := m.cpu() - before
		before = m.cpu()
		return spent < busyShare
	})
	if err == nil {
		err = clock.System{}.Sleep(ctx, idleTime)
	}
	if err != nil {
		return err
	}
	last, err := s.metrics(ctx)
	fmt.Printf("idle: %.1f%% of a core, %d polls, %.0f MB; peak so far %d MB\n",
		100*(last.cpu()-first.cpu())/idleTime.Seconds(), last.runs()-first.runs(), last.residentMB(), s.PeakMB())
	return err
}

// soak keeps a client listing and following, and samples the server.
func soak(ctx context.Context, s *server, length time.Duration, delivered *atomic.Int64) error {
	fmt.Println("minute  resident MB  goroutines  file handles    runs  deliveries")
	began := time.Now()
	for sample := range samples {
		for time.Since(began) < time.Duration(sample+1)*length/samples {
			for _, path := range []string{"/sources", "/runs", "/subscriptions/roads/matches"} {
				if _, err := s.call(ctx, "GET /api/v1"+path, ""); err != nil {
					return err
				}
			}
			following, leave := context.WithTimeout(ctx, 2*time.Second)
			_, err := s.call(following, "GET /api/v1/events/stream", "")
			if leave(); !errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("the stream ended: %w", err)
			}
		}
		m, err := s.metrics(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("%6.1f  %11.0f  %10.0f  %12.0f  %6d  %10d\n", time.Since(began).Minutes(), m.residentMB(), m["go_goroutines"], m["process_open_fds"], m.runs(), delivered.Load())
	}
	fmt.Printf("peak memory: %d MB\n", s.PeakMB())
	return nil
}
