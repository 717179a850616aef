package fetch

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// submit asks for the source's own address with its POST. Whatever that leads to on the same host counts as
// the answer of the address itself, as a form's result often has a new address each time.
func (s *Session) submit(ctx context.Context, req Request) (*Response, error) {
	posting, accept := true, req.Accept
	req.ETag, req.LastModified = "", "" // they would be preconditions (RFC 9110 §13.2.2)
	req.Prepare = func(out *http.Request) {
		if !posting {
			return
		}
		if setBody(out, s.profile.Body); out.Header.Get("Content-Type") == "" {
			out.Header.Set("Content-Type", bodyType(s.profile.Body))
		}
	}
	req.Follow = func(hop Hop) bool {
		// A browser also drops the body at a 301, but the form's empty page is not what is watched.
		posting = posting && hop.Status != http.StatusFound && hop.Status != http.StatusSeeOther
		return Within(req.URL, hop.To)
	}
	if accept != nil {
		req.Accept = func(r *Response, head []byte) bool {
			own := *r
			own.URL, own.Hops = req.URL, nil
			return accept(&own, head)
		}
	}
	response, err := s.get(ctx, req)
	switch {
	case err != nil:
		return nil, err
	case !response.Location.IsZero():
		return nil, &Error{Kind: Redirects, URL: req.URL, Err: fmt.Errorf("the POST leads to another host, %s", response.Location.Host())}
	}
	response.URL, response.Hops = req.URL, nil
	return response, nil
}

// Within reports whether u is on the host of owner, with or without www, and is no step down to http.
func Within(owner, u weburl.URL) bool {
	return strings.TrimPrefix(owner.Host(), "www.") == strings.TrimPrefix(u.Host(), "www.") && (u.Scheme() == "https" || owner.Scheme() == "http")
}

func setBody(out *http.Request, body []byte) {
	if out.Method = http.MethodPost; len(body) > 0 {
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		out.ContentLength, out.Body = int64(len(body)), io.NopCloser(bytes.NewReader(body))
	}
}

func bodyType(body []byte) string {
	switch body = bytes.TrimSpace(body); {
	case json.Valid(body):
		return "application/json"
	case bytes.HasPrefix(body, []byte("<")):
		return "text/xml; charset=utf-8"
	}
	return "application/x-www-form-urlencoded"
}
