package fetch

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// Relayed is what a page in a browser has asked to send.
type Relayed struct {
	URL    weburl.URL
	Method string
	Header http.Header
	Body   []byte
	// OwnCookies is true for a browser that keeps its cookies apart from the session's.
	OwnCookies bool
}

// Relay sends a page's request, at the pace and behind the guard of any other. It leaves redirects to
// the browser, and sends a POST only once.
func (s *Session) Relay(ctx context.Context, r *Relayed) (*Response, error) {
	return s.get(ctx, Request{
		URL: r.URL, Prepare: r.apply, Follow: func(Hop) bool { return false }, unrepeatable: r.Method == http.MethodPost, jarless: r.OwnCookies,
	})
}

// apply makes out the page's request. The fetcher still says who is calling, and the source's
// own headers win.
func (r *Relayed) apply(out *http.Request) {
	out.Method = r.Method
	for name, values := range r.Header {
		switch name {
		case "Host", "Connection", "Content-Length", "Transfer-Encoding", "Upgrade", "If-None-Match", "If-Modified-Since":
		case "Cookie":
			out.Header.Set(name, mergeCookies(r.Header.Get(name), out.Header.Get(name)))
		default:
			if name == "Accept" || out.Header[name] == nil {
				out.Header[name] = values
			}
		}
	}
	if len(r.Body) > 0 {
		out.Body, out.ContentLength = io.NopCloser(bytes.NewReader(r.Body)), int64(len(r.Body))
	}
}

// mergeCookies adds to the page's cookies those of the session that it does not have.
func mergeCookies(page, session string) string {
	for cookie := range strings.SplitSeq(session, "; ") {
		if name, _, found := strings.Cut(cookie, "="); found && !strings.Contains("; "+page, "; "+name+"=") {
			page += "; " + cookie
		}
	}
	return page
}
