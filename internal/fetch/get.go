package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/fetch/pace"
	"github.com/freshet/freshet/internal/weburl"
)

const maxHops = 10

// Get fetches an address, following redirects and briefly retrying passing faults. Any HTTP
// status is a Response. The error is an *Error, or the context's own if that has ended.
func (s *Session) Get(ctx context.Context, req Request) (*Response, error) {
	if s.interceptor != nil {
		return s.interceptor(ctx, req)
	}
	return s.GetDirect(ctx, req)
}

// Intercept has get answer in place of Get. It must be called before the session is in use.
func (s *Session) Intercept(get func(context.Context, Request) (*Response, error)) {
	s.interceptor = get
}

// GetDirect is Get for an interceptor.
func (s *Session) GetDirect(ctx context.Context, req Request) (*Response, error) {
	get := s.get
	if s.profile.Post && req.URL.Key() == s.profile.Home.Key() {
		get = s.submit
	}
	response, err := get(ctx, req)
	if err == nil && reloadsForCookie(response) {
		return get(ctx, req)
	}
	return response, err
}

func (s *Session) get(ctx context.Context, req Request) (*Response, error) {
	if req.MaxBytes <= 0 {
		req.MaxBytes = defaultMaxBytes
	}
	var hops []Hop
	for u := req.URL; ; {
		resp, err := s.getHop(ctx, &req, u, hops)
		if err != nil || !isRedirect(resp.Status) {
			return resp, err
		}
		to, err := redirectTarget(resp)
		if err != nil {
			return nil, &Error{Kind: Redirects, URL: u, Err: err}
		}
		hop := Hop{From: u, To: to, Status: resp.Status}
		if req.Follow != nil && !req.Follow(hop) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			resp.Location = to
			return resp, nil
		}
		// Only the count ends a loop: with a new cookie, the same address may answer differently.
		if len(hops) == maxHops {
			return nil, &Error{Kind: Redirects, URL: u, Err: tooManyHops(hops, to)}
		}
		hops, u = append(hops, hop), to
	}
}

func isRedirect(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

// redirectTarget does not quote a bad Location, which may hold a password.
func redirectTarget(resp *Response) (weburl.URL, error) {
	location := resp.Header.Get("Location")
	if location == "" {
		return weburl.URL{}, fmt.Errorf("status %d came with no Location", resp.Status)
	}
	to, err := resp.URL.Resolve(escapeLegacyBytes(location))
	if err != nil {
		return weburl.URL{}, errors.New("its Location is not a valid http or https address")
	}
	return to, nil
}

// escapeLegacyBytes lets a Location in an old charset go back to its server as the same bytes.
func escapeLegacyBytes(location string) string {
	if utf8.ValidString(location) {
		return location
	}
	var escaped []byte
	for _, b := range []byte(location) {
		if b < utf8.RuneSelf {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		}
	}
	return string(escaped)
}

func tooManyHops(hops []Hop, next weburl.URL) error {
	if slices.ContainsFunc(hops, func(h Hop) bool { return h.From.String() == next.String() }) {
		return fmt.Errorf("still in a loop after the limit of %d hops", maxHops)
	}
	return fmt.Errorf("over the limit of %d hops", maxHops)
}

// getHop requests one address, as often as the retry rule allows.
func (s *Session) getHop(ctx context.Context, req *Request, u weburl.URL, hops []Hop) (*Response, error) {
	clock := s.fetcher.config.Clock
	s.profile.Activity.add(clock.Now(), 1, 0)
	defer func() { s.profile.Activity.add(clock.Now(), -1, 0) }()
	s.introduce(ctx, u)
	var tries retries
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		slot, err := s.pace.Acquire(ctx, u.Host())
		if postponed, ok := errors.AsType[*pace.PostponedError](err); ok {
			return nil, postponedError(u, postponed.Until)
		} else if err != nil {
			return nil, err
		}
		if s.profile.LastCheck != nil {
			s.profile.LastCheck()
		}
		resp := &Response{URL: u, Hops: hops}
		watch := &stopwatch{clock: clock}
		s.profile.Activity.add(clock.Now(), 0, 1)
		failure := s.exchange(ctx, req, resp, watch)
		s.profile.Activity.add(clock.Now(), 0, -1)
		if err := ctx.Err(); err != nil {
			slot.Release(pace.Outcome{})
			return nil, err
		}
		now := clock.Now()
		next := tries.after(resp, failure, now)
		next.outcome.Latency, next.outcome.Addr = watch.read()
		slot.Release(next.outcome)
		switch {
		case next.outcome.Hold > pace.MaxWait:
			return nil, postponedError(u, now.Add(next.outcome.Hold))
		case next.retry && !req.unrepeatable:
			if err := clock.Sleep(ctx, next.pause); err != nil {
				return nil, err
			}
		case failure != nil:
			return nil, failure
		default:
			return resp, nil
		}
	}
}

// exchange makes one request to resp.URL and fills in resp.
func (s *Session) exchange(ctx context.Context, req *Request, resp *Response, watch *stopwatch) *Error {
	ctx, cancel := context.WithTimeout(ctx, s.profile.Timeout)
	defer cancel()
	if err := s.roundTrip(ctx, req, resp, watch); err != nil {
		return classify(ctx, resp.URL, s.profile.Timeout, err)
	}
	return nil
}

func (s *Session) roundTrip(ctx context.Context, req *Request, resp *Response, watch *stopwatch) error {
	transport, proxy, err := s.route(ctx, resp.URL)
	if err != nil {
		return err
	}
	watch.proxied = proxy != nil
	out := s.newRequest(watch.attach(ctx), req, resp.URL)
	forwarded := proxy != nil && strings.HasPrefix(proxy.Scheme, "http") && out.URL.Scheme == "http"
	if forwarded && out.URL.Opaque != "" {
		out.URL.Opaque = "//" + out.URL.Host + out.URL.Opaque // a proxy is told the whole address (RFC 9112 §3.2.2)
	}
	if req.Prepare != nil {
		out.Header = out.Header.Clone()
		req.Prepare(out)
	}
	s.requests.Add(1)
	in, err := transport.RoundTrip(out)
	if err != nil {
		if proxy != nil {
			return proxyFailure(resp.URL, proxy, err)
		}
		return err
	}
	defer in.Body.Close()
	if forwarded && isProxysOwn(in) {
		return proxyFailure(resp.URL, proxy, &tunnelError{in.StatusCode})
	}
	resp.Status, resp.Header = in.StatusCode, in.Header
	if resp.Status < http.StatusOK {
		// The body of a 101 is the bare connection, which no timeout would end.
		return nil
	}
	if !req.jarless {
		s.jar.store(out.URL, in.Cookies(), time.Now())
	}
	received, err := s.fetcher.pools.readBody(in, req, resp)
	s.bytes.Add(received)
	return err
}
