// Package websub subscribes to the hubs of feeds and pages, and takes what they push (W3C WebSub).
package websub

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/ingest/push"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// CallbackPath is followed by a subscription's token.
const CallbackPath = "/websub/callback/"

const (
	requestedLease    = 10 * 24 * time.Hour
	maxChallengeBytes = 2000
	// maxNewAge is the age up to which an unknown entry in a push is news, and not an old one that was edited.
	maxNewAge = 24 * time.Hour
)

// ErrUnknown is the answer to a callback that no subscription has, and to a request that was not made.
var ErrUnknown = errors.New("no such subscription was asked for")

// ErrSignature is the error for a push that was dropped. The hub is not told (WebSub §7.1.2).
var ErrSignature = errors.New("a push had a wrong signature or none")

// Subscriber is Freshet's side of its subscriptions.
type Subscriber struct {
	push.Tracker
	Fetcher *fetch.Fetcher
}

// SendDue subscribes, renews or unsubscribes, if that is due.
func (s *Subscriber) SendDue(ctx context.Context, p *source.Push) error {
	return s.Send(ctx, p, func() error {
		form := url.Values{
			"hub.mode": {"unsubscribe"}, "hub.topic": {p.Topic}, "hub.callback": {p.Base + CallbackPath + p.Token},
			"hub.verify": {"sync"}, // hubs of the older protocol, such as WordPress's, insist on it
		}
		if !p.Leaving {
			form.Set("hub.mode", "subscribe")
			form.Set("hub.secret", p.Secret)
			form.Set("hub.lease_seconds", strconv.Itoa(int(requestedLease.Seconds())))
		}
		profile, err := s.Profile(ctx, p)
		if err != nil {
			return err
		}
		session := s.Fetcher.Session(profile)
		defer session.Close()
		response, err := session.Post(ctx, fetch.Message{
			URL: p.Endpoint, Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, Body: []byte(form.Encode()), FollowMoves: true,
		})
		if err = push.Failure(response, err, privateHub); err != nil {
			// A hub may quote the request, and the message is shown to viewers.
			return problem.From(err).Rewritten(strings.NewReplacer(p.Secret, "***", p.Token, "***").Replace)
		}
		return nil
	})
}

// Verify answers a hub that asks whether a request was meant, or that denies one. It returns the reply.
func (s *Subscriber) Verify(ctx context.Context, token string, query url.Values) (string, error) {
	p, err := s.find(ctx, token)
	if err != nil {
		return "", err
	}
	mode, challenge, now := query.Get("hub.mode"), query.Get("hub.challenge"), s.Clock.Now()
	if query.Get("hub.topic") != p.Topic || mode != "denied" && (challenge == "" || len(challenge) > maxChallengeBytes) {
		return "", ErrUnknown
	}
	if p.Leaving && (mode == "unsubscribe" || mode == "denied") {
		return challenge, s.Store.DropPush(ctx, token)
	}
	meant, err := s.Store.EditPush(ctx, p, func(pushing *source.PushState) bool {
		switch {
		case mode == "denied":
			push.Refuse(p, errDenied.With(push.Quote(query.Get("hub.reason"))), now.Add(push.MaxRetryDelay))
		case mode == "subscribe" && p.Attempts > 0 && !p.Leaving:
			push.Grant(p, pushing, leaseOf(query), now)
		default:
			return false
		}
		return true
	})
	if err == nil && !meant {
		err = ErrUnknown
	}
	return challenge, err
}

func leaseOf(query url.Values) time.Duration {
	seconds, _ := strconv.ParseUint(query.Get("hub.lease_seconds"), 10, 31) // the largest, if it is over
	if seconds == 0 {
		return requestedLease
	}
	return time.Duration(seconds) * time.Second
}

func (s *Subscriber) find(ctx context.Context, token string) (*source.Push, error) {
	p, err := s.Store.Push(ctx, token)
	if err == nil && (p == nil || p.Protocol != source.ByWebSub) {
		err = ErrUnknown
	}
	return p, err
}

// Receive takes a push. Its body is read only if the callback is known.
func (s *Subscriber) Receive(ctx context.Context, token string, header http.Header, read func() ([]byte, error)) error {
	p, err := s.find(ctx, token)
	if err != nil {
		return err
	}
	owner, _, exists, err := s.Store.Tracked(ctx, p.Source)
	if err != nil {
		return err
	} else if !exists || p.Leaving {
		return ErrUnknown
	}
	body, err := read()
	if err != nil {
		return err
	}
	if !signed(body, p.Secret, header.Get("X-Hub-Signature")) {
		return fmt.Errorf("%s: %w", owner.Name, ErrSignature)
	}
	arrival := push.Arrival{PollRequest: true, Urgent: true}
	if owner.Kind == source.Feed && push.Wanted(&owner) {
		view, whole := s.entries(p, body, header.Get("Content-Type"))
		outcome, err := s.Commit(ctx, &owner, view)
		if err != nil {
			return err
		}
		arrival.New, arrival.Urgent = outcome.New, !whole || len(outcome.Writes) == 0
	}
	return s.Arrived(ctx, p, arrival)
}

// entries returns the pushed entries that can be announced without polling the feed, and whether that is all of them.
// Entries without text, as YouTube sends, are left to a poll, because queries need the text.
func (s *Subscriber) entries(p *source.Push, body []byte, contentType string) (view items.View, whole bool) {
	base, err := p.Home.Resolve(p.Topic)
	if err != nil {
		return view, false
	}
	parsed, err := feed.Parse(body, contentType, base)
	if err != nil {
		return view, false
	}
	whole, view.Deleted = !parsed.Truncated, parsed.Deleted
	view.Items = slices.DeleteFunc(parsed.Items, func(item source.Item) bool {
		published, err := time.Parse(time.RFC3339, item.Attributes.First(event.Published))
		old := err == nil && s.Clock.Now().Sub(published) > maxNewAge
		whole = whole && (old || item.Text != "")
		return old || item.Text == ""
	})
	for i := range view.Items {
		view.Items[i].Provisional = true
	}
	return view, whole
}

func signed(body []byte, secret, signature string) bool {
	method, digest, _ := strings.Cut(signature, "=")
	algorithm := map[string]func() hash.Hash{"sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New}[strings.ToLower(method)]
	given, err := hex.DecodeString(digest)
	if algorithm == nil || err != nil {
		return false
	}
	mac := hmac.New(algorithm, []byte(secret))
	mac.Write(body)
	return hmac.Equal(given, mac.Sum(nil))
}
