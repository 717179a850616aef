package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// server serves sites without end, behind one token bucket or one pool of workers.
type server struct {
	scenario
	port string
	http http.Server

	mu     sync.Mutex
	tokens float64
	filled time.Time
	free   []time.Time // when each worker is
	// began is the arrival of the run's first request.
	began time.Time
	log   []visit
}

type visit struct {
	at, latency time.Duration
	host        string
	refused     bool
}

func address(i int) string { return fmt.Sprintf("127.0.0.%d", 1+i%addresses) }

// listen serves a scenario on one port of each loopback address.
func listen(s scenario, port string) (*server, error) {
	srv := &server{scenario: s, port: port}
	srv.http.Handler = srv
	for i := range addresses {
		listener, err := net.Listen("tcp", net.JoinHostPort(address(i), srv.port))
		if err != nil {
			return nil, errors.Join(err, srv.http.Close())
		}
		_, srv.port, _ = net.SplitHostPort(listener.Addr().String())
		go func() { _ = srv.http.Serve(listener) }()
	}
	return srv, nil
}

// admit decides a request's fate. Workers are booked by the clock, so a late timer costs no capacity.
func (s *server) admit(host string) visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.began.IsZero() {
		s.began = now
	}
	v := visit{at: now.Sub(s.began), host: host, latency: serviceTime}
	rate, workers := s.rate, s.workers
	if s.halves && v.at > s.length/2 {
		rate, workers = rate/2, workers/2
	}
	if workers == 0 {
		s.tokens, s.filled = min(s.tokens+now.Sub(s.filled).Seconds()*rate, rate), now
		if v.refused = s.tokens < 1; v.refused {
			v.latency = 0
		} else {
			s.tokens--
		}
	} else {
		s.free = append(s.free, make([]time.Time, max(workers-len(s.free), 0))...)[:workers]
		first := 0
		for i := range s.free {
			if s.free[i].Before(s.free[first]) {
				first = i
			}
		}
		v.latency += max(s.free[first].Sub(now), 0)
		s.free[first] = now.Add(v.latency)
	}
	s.log = append(s.log, v)
	return v
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := s.admit(r.Host)
	if v.refused {
		if s.retryAfter {
			w.Header().Set("Retry-After", "1")
		}
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	time.Sleep(v.latency)
	n, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/story-"))
	if err != nil && r.URL.Path != "/" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, "<title>Story %d</title><main><h1>Story %[1]d</h1><p>", n)
	// Each page has words of its own, or the site would be taken for a trap.
	for word := uint64(n)*40 + 1; word <= uint64(n+1)*40; word++ {
		for letters := word * 0x9e3779b97f4a7c15 >> 32; letters > 0; letters /= 26 {
			fmt.Fprintf(w, "%c", 'a'+letters%26)
		}
		fmt.Fprint(w, " ")
	}
	fanOut := 4
	if n == 0 {
		fanOut = 100
	}
	for child := 4*n + 1; child <= 4*n+fanOut; child++ {
		fmt.Fprintf(w, `<a href="/story-%d">More</a> `, child)
	}
}

// takeLog ends a run.
func (s *server) takeLog() []visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	s.log, s.began = nil, time.Time{}
	return log
}
