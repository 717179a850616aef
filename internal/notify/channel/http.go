package channel

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
)

const (
	maxIdleConns   = 256
	idleTimeout    = time.Minute
	maxReplyBytes  = 64 << 10
	maxReasonRunes = 200
	// shortestSecret tells a token from a part of an address such as v1, which is no use to mask.
	shortestSecret = 4
)

// Client posts over one pool of connections, and never follows a redirect.
type Client struct {
	transport *http.Transport
	// outlet is the transport, or a way through a proxy in front of it.
	outlet    http.RoundTripper
	userAgent string
	clock     clock.Clock
}

// NewClient returns a client that connects with dial, which may be nil.
func NewClient(dial Dial, userAgent string, c clock.Clock) *Client {
	transport := &http.Transport{
		DialContext:            dial,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: idleTimeout / 2},
		TLSHandshakeTimeout:    Timeout,
		DisableCompression:     true,
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    maxIdleConns,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxReplyBytes,
	}
	return &Client{transport: transport, outlet: transport, userAgent: cmp.Or(userAgent, "Freshet"), clock: c}
}

// Proxy puts the installation's proxy in front of a transport.
type Proxy func(direct http.RoundTripper) http.RoundTripper

// Behind sends the client's requests through a proxy, unless that is nil. It returns the client.
func (c *Client) Behind(proxy Proxy) *Client {
	if proxy != nil {
		c.outlet = proxy(c.transport)
	}
	return c
}

// Close ends the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// ErrNoTLS says that a server answered in plain HTTP.
var ErrNoTLS = problem.Phrase("destination_no_tls", problem.Text{EN: "it does not speak TLS", IT: "non usa TLS", RU: "он не поддерживает TLS"})

// Request is a POST, unless it has another Method.
type Request struct {
	Method string
	// URL may hold a user and password, which are sent as Basic authentication.
	URL    *url.URL
	Header http.Header
	Body   []byte
	// Secrets are masked in errors, as are those of URL.
	Secrets []string
	// AnyAnswer takes a web page for a receipt too. From a service, one is a sign-in screen or a filter that stands in the way.
	AnyAnswer bool
	// Timeout and MaxReply replace the usual limits, if set.
	Timeout  time.Duration
	MaxReply int64
}

// JSON encodes a request's body.
func JSON(payload any) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(payload)
	return body.Bytes(), err
}

// Reply is the answer to a Request.
type Reply struct {
	Status     int
	Body       []byte
	RetryAfter time.Duration
	request    Request
}

// Post sends a request, as JSON unless it says otherwise. Any status is a reply and no error.
func (c *Client) Post(ctx context.Context, r Request) (*Reply, error) {
	timeout := cmp.Or(r.Timeout, Timeout)
	attempt, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := c.post(attempt, r)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case attempt.Err() != nil:
		return nil, errSilent.With(r.URL.Host, timeout)
	case errors.As(err, new(tls.RecordHeaderError)):
		return nil, errUnreached.With(r.URL.Host, ErrNoTLS)
	default:
		return nil, errUnreached.With(r.URL.Host, r.quote(err.Error()))
	}
}

func (c *Client) post(ctx context.Context, r Request) (*Reply, error) {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodPost), r.URL.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper quotes the address
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", c.userAgent)
	if user := r.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	maps.Copy(request.Header, r.Header)
	response, err := c.outlet.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	// The status is the verdict, even if the rest of the answer is lost.
	body, _ := io.ReadAll(io.LimitReader(response.Body, cmp.Or(r.MaxReply, maxReplyBytes)))
	return &Reply{Status: response.StatusCode, Body: body, RetryAfter: fetch.RetryAfter(response.Header, c.clock.Now()), request: r}, nil
}

// quote makes a short line of a stranger's words, which may repeat what it was sent.
func (r Request) quote(text string) string {
	var secrets []string
	parts := strings.FieldsFunc(r.URL.Path+"/"+r.URL.EscapedPath(), func(r rune) bool { return r == '/' })
	for pair := range strings.SplitSeq(r.URL.RawQuery, "&") {
		value := pair[strings.IndexByte(pair, '=')+1:]
		decoded, _ := url.QueryUnescape(value)
		parts = append(parts, value, decoded)
	}
	for _, part := range parts {
		if len(part) >= shortestSecret {
			secrets = append(secrets, part)
		}
	}
	return message.OneLine(Scrub(text, slices.Concat(secrets, UserSecrets(r.URL.User), r.Secrets)...), maxReasonRunes)
}

// UserSecrets returns the forms in which the secret of an account travels: its password, or a token that stands alone.
func UserSecrets(user *url.Userinfo) []string {
	if user == nil {
		return nil
	}
	password, _ := user.Password()
	return []string{cmp.Or(password, user.Username()), base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))}
}

// OK reports whether the receiver took the request.
func (r *Reply) OK() bool {
	// The body decides, as Slack labels its "ok" as HTML.
	return r.Status/100 == 2 && (r.request.AnyAnswer || !strings.HasPrefix(http.DetectContentType(r.Body), "text/html"))
}

// Refusal sorts a reply that is not OK by its status alone, and quotes what the receiver said.
func (r *Reply) Refusal(said string) *Refusal {
	refusal := &Refusal{RetryAfter: r.RetryAfter}
	switch r.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		refusal.Kind = Rejected
	case http.StatusGone:
		refusal.Kind = Gone
	}
	refusal.Reason = errAnswered.With(r.request.URL.Host, strings.TrimSpace(fmt.Sprint(r.Status, " ", http.StatusText(r.Status))))
	switch quoted := r.request.quote(said); {
	case r.Status/100 == 2:
		refusal.Reason = errWebPage.With(r.request.URL.Host)
	case r.Status/100 == 3:
		refusal.Reason = errRedirected.With(refusal.Reason)
	case quoted != "" && !strings.HasPrefix(strings.TrimSpace(said), "<"): // an error page says no more than its status
		refusal.Reason = errSaid.With(refusal.Reason, quoted)
	}
	return refusal
}
