// Package channel holds what all channels share: the parcel to send, the ways in which it can be
// refused, an HTTP client and the keeping of rates.
package channel

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/notify/template"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// Timeout bounds one attempt to send, apart from the wait for its turn.
const Timeout = 20 * time.Second

// Mask stands in for a secret.
const Mask = weburl.Mask

// Dial opens a connection.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// Parcel is one delivery. Programs get exactly one event; people get one event or a summary.
type Parcel struct {
	Subscription string
	Events       []event.Event
	// Total counts the events that a summary stands for, if they are more than Events.
	Total int
	// Secrets are the webhook keys, the current one first.
	Secrets []string
	// Template is the subscription's own wording, or "".
	Template string
}

// Message is the parcel for a person. Where the template fails or says nothing, it has the usual wording.
func (p Parcel) Message() message.Message {
	single := len(p.Events) == 1 && p.Total <= 1
	m := message.Summary(p.Subscription, p.Events, p.Total)
	if single {
		m = message.For(p.Subscription, &p.Events[0])
	}
	if p.Template == "" {
		return m
	}
	switch texts, err := p.worded(); {
	case err != nil:
		m.Lines = append([]string{message.OneLine("The template failed: "+err.Error(), maxReasonRunes)}, m.Lines...)
	case slices.Contains(texts, ""):
	case single:
		return m.WithText(texts[0])
	default:
		return m.WithEntries(texts)
	}
	return m
}

func (p Parcel) worded() ([]string, error) {
	t, err := template.Parse(p.Template)
	texts := make([]string, min(len(p.Events), message.MaxEntries))
	for i := 0; i < len(texts) && err == nil; i++ {
		texts[i], err = t.Text(p.Subscription, &p.Events[i])
		texts[i] = strings.TrimSpace(texts[i])
	}
	return texts, err
}

// Body is the parcel for a program that takes any format: the CloudEvent, or what the template makes of it.
func (p Parcel) Body() (body []byte, contentType string, err error) {
	if _, body, err = p.CloudEvent(); err != nil || p.Template == "" {
		return body, event.ContentType, err
	}
	t, err := template.Parse(p.Template)
	if err == nil {
		body, err = t.Body(p.Subscription, &p.Events[0])
	}
	if err != nil {
		cause := problem.From(err).Rewritten(func(text string) string { return message.OneLine(text, maxReasonRunes) })
		return nil, "", &Refusal{Kind: Rejected, Reason: errTemplate.With(cause)}
	}
	return body, string(t.Format()), nil
}

// CloudEvent is the parcel for a program.
func (p Parcel) CloudEvent() (id string, body []byte, err error) {
	if len(p.Events) != 1 {
		return "", nil, fmt.Errorf("a program gets one event at a time, not %d", len(p.Events))
	}
	if body, err = p.Events[0].Delivered(p.Subscription); err != nil {
		return "", nil, &Refusal{Kind: Rejected, Reason: problem.From(err)}
	}
	return p.Events[0].DeliveryID(), body, nil
}

// Sender delivers to one destination, a parcel at a time. Its errors hold no secret.
type Sender interface {
	// Send returns nil once the receiver has the parcel. An error that is no *Refusal counts as Wait.
	Send(ctx context.Context, p Parcel) error
	Close() error
}

// RefusalKind says what to do about a refusal.
type RefusalKind int

// The kinds of refusal.
const (
	// Wait asks for the parcel again later.
	Wait RefusalKind = iota
	// Rejected refuses this parcel for good.
	Rejected
	// Gone says that the destination takes nothing more.
	Gone
	// Moved asks to save MovedTo as the destination, and to send the parcel there.
	Moved
	// Queued says that the parcel's turn did not come in time, through no fault of the destination.
	Queued
)

// Refusal is a receiver's reason for not taking a parcel.
type Refusal struct { //nolint:errname // it is an answer to act on, as much as an error
	Kind RefusalKind
	// RetryAfter is how long the receiver asks to be left alone, or 0.
	RetryAfter time.Duration
	MovedTo    string
	Reason     *problem.Problem
}

func (r *Refusal) Error() string { return r.Reason.Error() }

// Worded returns the refusal as front ends translate it.
func (r *Refusal) Worded() *problem.Problem { return r.Reason }

// Advise adds what to do about the refusal.
func (r *Refusal) Advise(advice *problem.Problem) { r.Reason = errAdvised.With(r.Reason, advice) }

// Scrub masks each secret in a text, also where it is percent-encoded.
func Scrub(text string, secrets ...string) string {
	var forms []string
	for _, secret := range secrets {
		if secret != "" {
			forms = append(forms, secret, url.QueryEscape(secret), url.PathEscape(secret))
		}
	}
	// The longest goes first, since one secret may hold another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, Mask)
	}
	return text
}

// IsLoopback reports whether a host name means this machine, where a connection needs no TLS.
func IsLoopback(hostname string) bool {
	addr, err := netip.ParseAddr(hostname)
	return strings.EqualFold(hostname, "localhost") || err == nil && addr.IsLoopback()
}
