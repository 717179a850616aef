package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	intercept "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/publicsuffix"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	maxPostBytes = 1 << 20
	// maxCachedBytes bounds the scripts that a session keeps for its other pages.
	maxCachedBytes = 32 << 20
)

// SameSite reports whether two addresses are under one registered domain.
func SameSite(a, b weburl.URL) bool {
	if a.Hostname() == b.Hostname() {
		return true
	}
	if _, err := netip.ParseAddr(a.Hostname()); err == nil {
		return false
	}
	first, err := publicsuffix.EffectiveTLDPlusOne(a.Hostname())
	second, _ := publicsuffix.EffectiveTLDPlusOne(b.Hostname())
	return err == nil && first == second
}

func isScriptPath(p string) bool { return path.Ext(p) == ".js" || path.Ext(p) == ".mjs" }

// reply is a response as the browser takes it.
type reply struct {
	status int
	header []*intercept.HeaderEntry
	body   []byte
}

func newReply(response *fetch.Response, without ...string) *reply {
	header := response.Header.Clone()
	// The body is decoded, and the browser is to make no connections or reports of its own.
	for _, name := range append(without, "Content-Encoding", "Content-Length", "Alt-Svc", "Link", "Report-To", "Nel") {
		delete(header, name)
	}
	r := &reply{status: response.Status, body: response.Body}
	for name, values := range header {
		for _, value := range values {
			r.header = append(r.header, &intercept.HeaderEntry{Name: name, Value: value})
		}
	}
	return r
}

// replacesPage reports whether the browser shows the answer to a navigation.
func (r *reply) replacesPage() bool {
	isRedirect := r.status/100 == 3
	isDownload := slices.ContainsFunc(r.header, func(h *intercept.HeaderEntry) bool {
		return h.Name == "Content-Disposition" && strings.HasPrefix(strings.ToLower(h.Value), "attachment")
	})
	return !isRedirect && !isDownload && r.status != http.StatusNoContent && r.status != http.StatusResetContent
}

// keepCookies lets the cookies with which a page loads itself again serve the run's plain requests too.
func (s *Session) keepCookies(reload *fetch.Relayed) {
	held := s.fetcher.Cookies()
	for pair := range strings.SplitSeq(reload.Header.Get("Cookie"), "; ") {
		name, value, _ := strings.Cut(pair, "=")
		if !slices.ContainsFunc(held, func(c source.Cookie) bool { return c.Name == name && c.Value == value }) {
			s.fetcher.AddCookies([]source.Cookie{{Domain: reload.URL.Hostname(), Path: "/", Name: name, Value: value, Secure: reload.URL.Scheme() == "https"}})
		}
	}
}

// documentReply makes sure that the browser shows what the crawl has taken for a page.
func documentReply(response *fetch.Response) *reply {
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		return newReply(response, "Content-Disposition")
	}
	r := newReply(response, "Content-Disposition", "Content-Type")
	r.header = append(r.header, &intercept.HeaderEntry{Name: "Content-Type", Value: "text/html"})
	return r
}

func emptyStylesheet() *reply {
	return newReply(&fetch.Response{
		Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/css"}, "Access-Control-Allow-Origin": {"*"}}, Body: []byte("\n"),
	})
}

// relay gets what the page has asked for.
func (l *load) relay(r *request, e *intercept.EventRequestPaused) (*reply, error) {
	relayed := &fetch.Relayed{URL: r.url, Method: e.Request.Method, Header: http.Header{}, OwnCookies: l.walk != nil}
	for name, value := range e.Request.Headers {
		if text, ok := value.(string); ok {
			relayed.Header.Set(name, text)
		}
	}
	for _, part := range e.Request.PostDataEntries {
		relayed.Body = append(relayed.Body, part.Bytes...)
	}
	switch relayed.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost: // many sites read their data with POST
	default:
		return nil, errWrites.With(r.url.Key(), fmt.Sprintf("%.20s", relayed.Method))
	}
	if len(relayed.Body) > maxPostBytes {
		return nil, errLargePost.With(r.url.Key(), maxPostBytes>>20)
	}
	if l.page.Allow != nil {
		if err := l.page.Allow(l.ctx, r.url); err != nil {
			return nil, err
		}
	}
	session := l.tab.session
	if l.walk != nil {
		if err := l.walk.allow(relayed, e.ResourceType); err != nil {
			return nil, err
		}
	} else if e.ResourceType == network.ResourceTypeDocument {
		session.keepCookies(relayed)
	}
	get := func() (*reply, error) {
		ctx, giveUp := context.WithCancel(l.ctx)
		defer giveUp()
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) {
			l.mu.Lock()
			defer l.mu.Unlock()
			if r.sent = time.Now(); r.longPoll {
				time.AfterFunc(l.page.Patience, giveUp) // it may hold the only place that the pace allows
			}
		}})
		response, err := session.fetcher.Relay(ctx, relayed)
		if err != nil {
			return nil, err
		}
		return newReply(response), nil
	}
	if e.ResourceType == network.ResourceTypeScript {
		return session.scripts.get(l.ctx, r.url.String(), get)
	}
	return get()
}

// scriptCache has each script fetched once in a run. Data is always fetched anew.
type scriptCache struct {
	mu      sync.Mutex
	scripts map[string]*script
	bytes   int
}

type script struct {
	done chan struct{}
	// reply is nil if the script was not kept.
	reply *reply
}

func (c *scriptCache) get(ctx context.Context, address string, fetch func() (*reply, error)) (*reply, error) {
	c.mu.Lock()
	s, known := c.scripts[address]
	if !known {
		if c.scripts == nil {
			c.scripts = map[string]*script{}
		}
		s = &script{done: make(chan struct{})}
		c.scripts[address] = s
	}
	c.mu.Unlock()
	if known {
		select {
		case <-s.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if s.reply != nil {
			return s.reply, nil
		}
		return fetch()
	}
	defer close(s.done)
	answer, err := fetch()
	c.mu.Lock()
	defer c.mu.Unlock()
	const overhead = 4 << 10
	if err == nil && answer.status == http.StatusOK && c.bytes+len(answer.body) <= maxCachedBytes {
		s.reply, c.bytes = answer, c.bytes+len(answer.body)+overhead
	} else {
		delete(c.scripts, address)
	}
	return answer, err
}
