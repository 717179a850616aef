// Package testsite is a scriptable web site on loopback, for tests.
//
// Wherever a method takes a path, it means a request URI: the path with its query, if it has one.
package testsite

import (
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Pages maps request URIs to HTML bodies.
type Pages map[string]string

// Request is a request that the site received.
type Request struct {
	URI    string
	Header http.Header
	// Status is 0 until the site starts to answer.
	Status int
}

// Site is a running site. Its methods are safe for concurrent use, also from its own handlers.
type Site struct {
	server *httptest.Server

	mu           sync.Mutex
	routes       map[string]http.HandlerFunc
	fallback     http.HandlerFunc
	intercept    http.HandlerFunc
	requests     []*Request
	down         bool
	noValidators bool
}

// New starts a site that serves pages, answers 404 to anything else, and stops when the test ends.
func New(t testing.TB, pages Pages) *Site {
	t.Helper()
	s := &Site{routes: make(map[string]http.HandlerFunc, len(pages))}
	for path, html := range pages {
		s.Set(path, html)
	}
	s.server = httptest.NewUnstartedServer(http.HandlerFunc(s.route))
	s.server.Listener = listener{s.server.Listener, s}
	s.server.Start()
	t.Cleanup(func() {
		s.Down() // Releases handlers that wait for their client to leave.
		s.server.Close()
	})
	return s
}

// URL returns the full address of path.
func (s *Site) URL(path string) string { return s.server.URL + path }

// Set serves html at path.
func (s *Site) Set(path, html string) { s.Serve(path, Reply{Body: html}) }

// Serve answers path with r.
func (s *Site) Serve(path string, r Reply) {
	s.Handle(path, func(w http.ResponseWriter, req *http.Request) {
		s.mu.Lock()
		tag := !s.noValidators
		s.mu.Unlock()
		r.write(w, req, tag)
	})
}

// Redirect answers path with the given status and a Location of to, as written.
func (s *Site) Redirect(path, to string, status int) {
	s.Serve(path, Reply{Status: status, Header: http.Header{"Location": {to}}})
}

// Handle gives path to h.
func (s *Site) Handle(path string, h http.HandlerFunc) { s.edit(func() { s.routes[path] = h }) }

// Remove makes path unknown again.
func (s *Site) Remove(path string) { s.edit(func() { delete(s.routes, path) }) }

// Fallback gives unknown paths to h; nil brings back the 404.
func (s *Site) Fallback(h http.HandlerFunc) { s.edit(func() { s.fallback = h }) }

// Intercept gives every path to h, until it is called with nil.
func (s *Site) Intercept(h http.HandlerFunc) { s.edit(func() { s.intercept = h }) }

// NoValidators stops the site from adding an ETag to its replies.
func (s *Site) NoValidators() { s.edit(func() { s.noValidators = true }) }

// Down cuts every connection, and each new one, until Up. The site keeps its port.
func (s *Site) Down() {
	s.edit(func() { s.down = true })
	s.server.CloseClientConnections()
}

// Up ends an outage.
func (s *Site) Up() { s.edit(func() { s.down = false }) }

// Requests returns the requests received so far, in order of arrival.
func (s *Site) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := make([]Request, len(s.requests))
	for i, r := range s.requests {
		requests[i] = *r
	}
	return requests
}

// Count returns how often path was requested.
func (s *Site) Count(path string) int {
	return len(slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.URI != path }))
}

// Forget clears the record of requests.
func (s *Site) Forget() { s.edit(func() { s.requests = nil }) }

func (s *Site) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Site) isDown() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.down
}

func (s *Site) route(w http.ResponseWriter, r *http.Request) {
	if s.isDown() {
		panic(http.ErrAbortHandler)
	}
	rec := &recorder{ResponseWriter: w, site: s, request: &Request{URI: r.RequestURI, Header: r.Header.Clone()}}
	s.receive(rec.request)(rec, r)
	rec.note(http.StatusOK)
}

// receive records r and picks its handler.
func (s *Site) receive(r *Request) http.HandlerFunc {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	for _, h := range []http.HandlerFunc{s.intercept, s.routes[r.URI], s.fallback} {
		if h != nil {
			return h
		}
	}
	return http.NotFound
}

// listener resets new connections while the site is down. Closing the port would let another test take it.
type listener struct {
	net.Listener
	site *Site
}

func (l listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || !l.site.isDown() {
			return conn, err
		}
		if tcp, ok := conn.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0)
		}
		_ = conn.Close()
	}
}
