// Package hub is the WebSub hub of the subscriptions' Atom feeds: it verifies feed readers, and sends
// each the entries that are new to it.
package hub

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/notify/atom"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/weburl"
)

// Path is the hub's, below the public address.
const Path = "/websub/hub"

// MaxReaders bounds the readers of one feed, and likewise its requests that wait.
const MaxReaders = 100

const (
	usualLease, shortestLease, longestLease = 10 * 24 * time.Hour, time.Minute, 30 * 24 * time.Hour

	maxSecretBytes   = 199
	maxCallbackBytes = 2000
	// timeout bounds a turn with a reader, which is left to one process for twice as long.
	timeout = 20 * time.Second
	// Entries that a reader does not take are sent again after firstRetry, which doubles, and
	// passed over after maxTries.
	firstRetry = 10 * time.Second
	maxTries   = 10
)

// Store is the archive, as the hub needs it. Each method that is false has lost to another process.
type Store interface {
	TakeHubRequest(ctx context.Context, request *subscription.HubRequest) (bool, error)
	// GrantHubRequest starts, renews or ends a reader's lease. A new reader gets what matches from now on.
	GrantHubRequest(ctx context.Context, request *subscription.HubRequest, now time.Time) error
	ClaimReader(ctx context.Context, reader *subscription.Reader, until time.Time) (bool, error)
	SaveReader(ctx context.Context, reader *subscription.Reader) error
}

// Hub is safe for concurrent use.
type Hub struct {
	Store   Store
	Fetcher *fetch.Fetcher
	Clock   clock.Clock
	Log     *slog.Logger
	// Address is the hub's own, and Feeds what each feed's starts with.
	Address, Feeds string
	AllowPrivate   bool
	// News returns a feed of the entries that follow a match, and the match of the last; no feed if
	// none of them can be shown.
	News func(ctx context.Context, feed string, after int64) (body []byte, last int64, err error)
}

// Read checks a request to subscribe or unsubscribe (WebSub §5.1).
func (h *Hub) Read(form url.Values) (subscription.HubRequest, error) {
	request := subscription.HubRequest{Secret: []byte(form.Get("hub.secret"))}
	callback, err := weburl.Parse(form.Get("hub.callback"))
	feed, ours := strings.CutPrefix(form.Get("hub.topic"), h.Feeds)
	switch mode := form.Get("hub.mode"); {
	case mode != "subscribe" && mode != "unsubscribe":
		return request, source.Invalidf("hub.mode must be subscribe or unsubscribe")
	case !ours:
		return request, source.Invalidf("hub.topic must be the self link of one of this server's feeds")
	case err != nil || len(callback.String()) > maxCallbackBytes:
		return request, source.Invalidf("hub.callback must be an http or https address of at most %d bytes", maxCallbackBytes)
	case len(request.Secret) > maxSecretBytes:
		return request, source.Invalidf("hub.secret is over the limit of %d bytes", maxSecretBytes)
	case mode == "subscribe":
		request.Lease = usualLease
		if seconds, _ := strconv.ParseUint(form.Get("hub.lease_seconds"), 10, 31); seconds > 0 {
			request.Lease = min(max(time.Duration(seconds)*time.Second, shortestLease), longestLease)
		}
	}
	request.Feed, request.Callback = feed, callback
	return request, nil
}

func (h *Hub) session(callback weburl.URL) *fetch.Session {
	return h.Fetcher.Session(fetch.Profile{Home: callback, AllowPrivate: h.AllowPrivate, Timeout: timeout})
}

// Verify asks a callback whether it meant a request, and carries that out if so (WebSub §5.3).
func (h *Hub) Verify(ctx context.Context, request *subscription.HubRequest) error {
	if mine, err := h.Store.TakeHubRequest(ctx, request); !mine {
		return err
	}
	challenge := rand.Text()
	query := url.Values{"hub.mode": {"unsubscribe"}, "hub.topic": {h.Feeds + request.Feed}, "hub.challenge": {challenge}}
	if request.Lease > 0 {
		query.Set("hub.mode", "subscribe")
		query.Set("hub.lease_seconds", strconv.Itoa(int(request.Lease.Seconds())))
	}
	address, err := request.Callback.Resolve("?" + strings.TrimPrefix(request.Callback.Query()+"&", "&") + query.Encode())
	if err != nil {
		return err
	}
	session := h.session(request.Callback)
	defer session.Close()
	turn, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := session.Get(turn, fetch.Request{URL: address, MaxBytes: 1 << 10, Follow: func(fetch.Hop) bool { return false }})
	if err != nil || response.Status/100 != 2 || strings.TrimSpace(string(response.Body)) != challenge {
		h.Log.Info("a feed reader did not confirm its request to the hub", "host", request.Callback.Host())
		return nil
	}
	return h.Store.GrantHubRequest(ctx, request, h.Clock.Now())
}

// Deliver sends a reader its next entries (WebSub §7).
func (h *Hub) Deliver(ctx context.Context, reader *subscription.Reader) error {
	if mine, err := h.Store.ClaimReader(ctx, reader, h.Clock.Now().Add(2*timeout)); !mine {
		return err
	}
	body, last, err := h.News(ctx, reader.Feed, reader.LastMatch)
	if err != nil {
		return err
	}
	status := http.StatusNoContent
	if body != nil {
		status = h.send(ctx, reader, body)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case status == http.StatusGone:
		return h.Store.GrantHubRequest(ctx, &subscription.HubRequest{Feed: reader.Feed, Callback: reader.Callback}, h.Clock.Now())
	case status/100 == 2 || reader.Failures+1 == maxTries:
		if status/100 != 2 {
			h.Log.Warn("gave up pushing some entries to a feed reader, which can still poll for them", "host", reader.Callback.Host())
		}
		reader.LastMatch, reader.Failures, reader.NotBefore = last, 0, time.Time{}
	default:
		reader.NotBefore = h.Clock.Now().Add(clock.Backoff(firstRetry, 24*time.Hour, reader.Failures))
		reader.Failures++
	}
	return h.Store.SaveReader(ctx, reader)
}

// Links returns the Link header of a feed.
func Links(hub, self string) string {
	return fmt.Sprintf(`<%s>; rel="hub", <%s>; rel="self"`, hub, self)
}

// send returns the status of the answer, or 0 if there was none.
func (h *Hub) send(ctx context.Context, reader *subscription.Reader, body []byte) int {
	header := http.Header{"Content-Type": {atom.ContentType}, "Link": {Links(h.Address, h.Feeds+reader.Feed)}}
	if len(reader.Secret) > 0 {
		mac := hmac.New(sha256.New, reader.Secret)
		mac.Write(body)
		header.Set("X-Hub-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	session := h.session(reader.Callback)
	defer session.Close()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := session.Post(ctx, fetch.Message{URL: reader.Callback, Header: header, Body: body})
	if err != nil {
		return 0
	}
	return response.Status
}
