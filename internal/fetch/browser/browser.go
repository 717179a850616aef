// Package browser renders pages in headless Chromium.
//
// The browser has no network of its own: its proxy is a name that cannot exist. What a page asks for is
// intercepted and fetched by the page's fetch.Session, so it keeps to the same pace, limits and address
// guard as any other request. Whatever cannot be intercepted, such as a WebSocket, fails.
package browser

import (
	"cmp"
	"context"
	"time"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/weburl"
)

// Page is a page to render.
type Page struct {
	// URL is opened with its fragment.
	URL weburl.URL
	// Response is what the address has answered. It is not requested again.
	Response *fetch.Response
	// Timeout leaves out the time that the page's requests spend waiting for their turn.
	Timeout time.Duration
	// Patience is how long a page that never rests, such as one with a clock, is given with nothing to
	// wait for. It is also how long another site's answer is waited for. Default: 5 s.
	Patience time.Duration
	// MaxBytes limits the rendered document.
	MaxBytes int64
	// Allow, if set, is asked before each request, and refuses it with an error.
	Allow func(context.Context, weburl.URL) error
	// Blank, if set, reports whether a rendered document still lacks its content.
	Blank func(html []byte) bool
}

const defaultPatience = 5 * time.Second

// ContentType is that of every rendered document.
const ContentType = "text/html; charset=utf-8"

// Document is a page as its scripts have left it.
type Document struct {
	HTML []byte
	// Lost are the scripts and data that the page asked for and did not get.
	Lost []Loss
}

// Loss is a request that failed.
type Loss struct {
	URL weburl.URL
	// Err names the address.
	Err error
	// Passing is true for a fault of the network or the server, which another try may not meet.
	Passing bool
}

// Session renders the pages of one run. It shares no cookie, cache or process with another, and is safe
// for concurrent use.
type Session struct {
	pool    *Pool
	fetcher *fetch.Session
	scripts scriptCache
	polls   longPolls
}

// Session starts a session, which costs nothing until it renders.
func (p *Pool) Session(fetcher *fetch.Session) *Session {
	return &Session{pool: p, fetcher: fetcher}
}

// Close closes the session's tabs. Its renders must have returned.
func (s *Session) Close() { s.pool.dismiss(s) }

// Render runs a page's scripts, and returns the document once it has settled.
func (s *Session) Render(ctx context.Context, page Page) (*Document, error) {
	page.Patience = cmp.Or(page.Patience, defaultPatience)
	t, err := s.pool.acquire(ctx, s)
	if err != nil {
		return nil, err
	}
	document, err := t.render(ctx, page)
	s.pool.release(t, err == nil && t.reset())
	return document, err
}
