package push

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// MaxRetryDelay bounds the wait before a request that was not answered is made again.
const MaxRetryDelay = 24 * time.Hour

const (
	// firstRetry doubles with each try.
	firstRetry = time.Minute
	// maxLease caps a granted lease, as a hub that grants ten years may forget sooner.
	maxLease         = 30 * 24 * time.Hour
	maxLeaveAttempts = 8
	timeout          = 20 * time.Second
)

// Profile returns the fetch settings for a hub or an inbox. It may be at a private address only if the source is,
// and is reached through the proxy that the source has now, or had when it was removed.
func (d *Tracker) Profile(ctx context.Context, p *source.Push) (fetch.Profile, error) {
	s, _, exists, err := d.Store.Tracked(ctx, p.Source)
	if err == nil && !exists {
		p, err = d.Store.Push(ctx, p.Token) // it may have been read before the removal
	}
	if err != nil || p == nil {
		return fetch.Profile{}, cmp.Or(err, source.ErrSuperseded)
	}
	return fetch.Profile{Home: p.Home, AllowPrivate: !p.Guarded, WasPublic: p.WasPublic, Timeout: timeout, Proxy: cmp.Or(p.Proxy, s.Proxy)}, nil
}

// Send calls send if a request is due for p. It records the attempt first, because the hub's callback may arrive
// before its response, and so that only one process sends.
func (d *Tracker) Send(ctx context.Context, p *source.Push, send func() error) error {
	now := d.Clock.Now()
	mine, err := d.Store.EditPush(ctx, p, func(*source.PushState) bool {
		if p.Due.IsZero() || p.Due.After(now) {
			return false
		}
		tries := &p.LeaveAttempts
		if !p.Leaving {
			if tries = &p.Attempts; p.Base != d.Base {
				p.Base, p.Until = d.Base, time.Time{} // what was promised goes to the old address
			}
		}
		p.Due = now.Add(clock.Backoff(firstRetry, MaxRetryDelay, *tries))
		*tries++
		return true
	})
	if !mine {
		return err
	}
	if p.LeaveAttempts > maxLeaveAttempts || p.Base == "" {
		return d.Store.DropPush(ctx, p.Token)
	}
	failure := send()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	_, err = d.Store.EditPush(ctx, p, func(*source.PushState) bool {
		if p.Attempts == 0 { // it has been answered meanwhile
			return false
		}
		p.Problem, p.Refused = problem.From(failure), false
		return true
	})
	return err
}

// Grant records that pushes were promised for a time from now.
func Grant(p *source.Push, pushing *source.PushState, lease time.Duration, now time.Time) {
	if !now.Before(p.Until) {
		p.Since = now
		Arrival{PollRequest: true}.Note(pushing, now) // for what appeared before the promise
	}
	lease = min(lease, maxLease)
	p.Until, p.Due = now.Add(lease), now.Add(max(lease*4/5, time.Second))
	p.Attempts, p.Problem, p.Refused = 0, nil, false
}

// Refuse records that there will be no pushes. They are asked for again at retry, unless that is zero.
func Refuse(p *source.Push, why *problem.Problem, retry time.Time) {
	p.Attempts, p.Problem, p.Refused, p.Until, p.Due = 0, why, true, time.Time{}, retry
}

// Failure returns what went wrong with a request to the other side, or nil. remedy is for an address
// that the guard refused.
func Failure(response *fetch.Response, err error, remedy *problem.Problem) error {
	if failure, ok := errors.AsType[*fetch.Error](err); ok && failure.Kind == fetch.Guarded {
		return errPrivate.With(failure.URL.Host(), remedy)
	}
	if err != nil || response.Status/100 == 2 {
		return err
	}
	said := ""
	if !strings.Contains(response.Header.Get("Content-Type"), "html") {
		said = Quote(string(response.Body))
	}
	return errAnswered.With(response.URL.Host(), response.Status, http.StatusText(response.Status), said)
}

// Quote returns the start of what the other side said, fit to end a sentence on a terminal.
func Quote(text string) string {
	const maxBytes = 200
	words := strings.FieldsFunc(strings.ToValidUTF8(text[:min(len(text), maxBytes)], ""), func(r rune) bool { return !unicode.IsGraphic(r) || r == ' ' })
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, " ") + ")"
}

// Explain says in a sentence why a source is or is not pushed to.
func Explain(p *source.Push, now time.Time) *problem.Problem {
	peer, unanswered := theHub, notVerified
	if p.Protocol == source.ByActivityPub {
		peer, unanswered = theAccount, notAccepted
	}
	switch promised := now.Before(p.Until); {
	case promised && p.PushesUntilTrusted > 0:
		return missedItem.With(p.Missed.UTC().Format(time.RFC3339), peer, p.PushesUntilTrusted)
	case promised:
		return isPushing.With(peer)
	case p.Base == "":
		return canPush.With(peer)
	case p.Problem != nil:
		return p.Problem
	case p.Attempts > 0:
		return unanswered.With(p.Base)
	}
	return lapsed
}
