package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
)

const (
	healthyFeeds = 20
	healthyPoll  = 5 * time.Second
	// allowedStretch is the longest acceptable gap between two polls, in intervals.
	allowedStretch = 1.2
)

// pollLog records the gaps between the requests for each feed.
type pollLog struct {
	mu   sync.Mutex
	last map[string]time.Time
	gaps []time.Duration
}

func (l *pollLog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	if last, polled := l.last[r.URL.Path]; polled {
		l.gaps = append(l.gaps, time.Since(last))
	}
	l.last[r.URL.Path] = time.Now()
	l.mu.Unlock()
	serveFeed(w, r)
}

// sortedGaps includes the gaps that are still open and overdue, so that a feed which is no longer polled counts.
func (l *pollLog) sortedGaps() []time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	gaps := slices.Clone(l.gaps)
	for _, last := range l.last {
		if open := time.Since(last); open > healthyPoll {
			gaps = append(gaps, open)
		}
	}
	slices.Sort(gaps)
	return gaps
}

func serveSlowShop(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/robots.txt" {
		fmt.Fprint(w, "User-agent: *\nCrawl-delay: 10\n")
		return
	}
	fmt.Fprint(w, "<!doctype html><title>Kettle</title><p>A steel kettle, in stock.</p>")
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// measureIsolation times the polls of healthy feeds while slow and hanging sources are added and read.
func measureIsolation(ctx context.Context, s *server, slowPages, hangingHosts int, length time.Duration) error {
	listeners := 0
	// watch adds count sources on a new host, at a path that ends in their number.
	watch := func(handler http.Handler, kind, path string, count int) error {
		origin, err := listen(ctx, listeners, handler)
		listeners++
		for n := 0; n < count && err == nil; n++ {
			_, err = s.call(ctx, "POST /api/v1/sources",
				fmt.Sprintf(`{"url":"%s%s%d","kind":%q,"schedule":"@every %s"}`, origin, path, n, kind, healthyPoll))
		}
		return err
	}
	polls, feeds := &pollLog{last: map[string]time.Time{}}, http.NewServeMux()
	feeds.Handle("GET /feed/{pace}/{n}", polls)
	for n := range healthyFeeds {
		if err := watch(feeds, "feed", fmt.Sprintf("/feed/daily/%d-", n), 1); err != nil {
			return err
		}
	}
	if _, err := s.await(ctx, func(m metrics) bool { return m.runs() >= healthyFeeds }); err != nil {
		return err
	}
	if err := watch(http.HandlerFunc(serveSlowShop), "page", "/product/", slowPages); err != nil {
		return err
	}
	for range hangingHosts {
		if err := watch(http.HandlerFunc(hang), "feed", "/feed/", 1); err != nil {
			return err
		}
	}
	if err := (clock.System{}).Sleep(ctx, max(length, 2*healthyPoll)); err != nil {
		return err
	}
	gaps := polls.sortedGaps()
	longest := gaps[len(gaps)-1]
	stretch := longest.Seconds() / healthyPoll.Seconds()
	fmt.Printf("%d feeds every %s, beside %d slow pages and %d hanging hosts: %d gaps, median %.2f s, longest %.2f s (%.2f intervals); peak %d MB\n",
		healthyFeeds, healthyPoll, slowPages, hangingHosts, len(gaps), gaps[len(gaps)/2].Seconds(), longest.Seconds(), stretch, s.PeakMB())
	if stretch > allowedStretch {
		return fmt.Errorf("a gap is over %.1f intervals", allowedStretch)
	}
	return nil
}
