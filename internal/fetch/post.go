package fetch

import (
	"context"
	"net/http"

	"github.com/freshet/freshet/internal/weburl"
)

const maxReplyBytes = 64 << 10

// Message is a body to send. It is sent again after a passing fault, so a second copy must do no harm.
type Message struct {
	URL    weburl.URL
	Header http.Header
	Body   []byte
	// Sign, if set, is given each request just before it leaves.
	Sign func(*http.Request)
	// FollowMoves sends the message on to the target of a 307 or 308. No other redirect is followed.
	FollowMoves bool
}

// Post sends a message, at the pace and behind the guard of any other request. The reply is as that
// of Get, but cut at 64 KB.
func (s *Session) Post(ctx context.Context, m Message) (*Response, error) {
	req := Request{URL: m.URL, MaxBytes: maxReplyBytes, Truncate: true}
	req.Follow = func(hop Hop) bool {
		return m.FollowMoves && (hop.Status == http.StatusTemporaryRedirect || hop.Status == http.StatusPermanentRedirect)
	}
	req.Prepare = func(out *http.Request) {
		setBody(out, m.Body)
		for name, values := range m.Header {
			out.Header[name] = values
		}
		if m.Sign != nil {
			m.Sign(out)
		}
	}
	return s.get(ctx, req)
}
