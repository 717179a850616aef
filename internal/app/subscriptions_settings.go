package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	maxSubscriptionName = 64
	maxOrgBytes         = 200
	maxDestinations     = 20
	maxDigest           = 31 * source.Day
)

// SubscriptionSettings are the choices for a new subscription, or the changes to one. Nil leaves a setting as it is.
type SubscriptionSettings struct {
	Name  *string `json:"name,omitempty"`
	Query *string `json:"query,omitempty"`
	// To replaces the destinations. One that stays, given whole or masked, keeps its backlog, and a
	// new one takes over the backlog of one that goes.
	To     *[]string `json:"to,omitempty"`
	Org    *string   `json:"org,omitempty"`
	Secret *string   `json:"secret,omitempty"`
	// Digest of 0 and Notify of "" restore the defaults.
	Digest   *source.Duration     `json:"digest,omitempty"`
	Notify   *subscription.Notify `json:"notify,omitempty"`
	Backfill *bool                `json:"backfill,omitempty"`
	Paused   *bool                `json:"paused,omitempty"`
}

// Unset chooses the default for each of these settings that has one: to, org, digest, notify and paused.
func (s *SubscriptionSettings) Unset(names ...string) {
	for _, name := range names {
		switch name {
		case "to":
			s.To = new([]string)
		case "org":
			s.Org = new("")
		case "digest":
			s.Digest = new(source.Duration)
		case "notify":
			s.Notify = new(subscription.Notify)
		case "paused":
			s.Paused = new(false)
		}
	}
}

func isSubscriptionName(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune("._-", r)) {
			return false
		}
	}
	return name != "" && len([]rune(name)) <= maxSubscriptionName
}

func assign[T any](setting, choice *T) {
	if choice != nil {
		*setting = *choice
	}
}

// orgFor returns the organisation that something of the caller's gets, given the one it asked for.
func (c Caller) orgFor(asked string) (string, error) {
	switch {
	case asked == "":
		return c.Org, nil
	case !c.sees(asked):
		return "", forbiddenf("the token is limited to the organisation %s", c.Org)
	case len(asked) > maxOrgBytes || strings.ContainsFunc(asked, unicode.IsControl):
		return "", source.Invalidf("an organisation's name is one line of up to %d bytes", maxOrgBytes)
	}
	return asked, nil
}

func (a *App) applySettings(s *subscription.Subscription, settings SubscriptionSettings) (warnings []string, err error) {
	formerOrg := s.Org
	assign(&s.Name, settings.Name)
	assign(&s.Org, settings.Org)
	assign(&s.Notify, settings.Notify)
	assign((*source.Duration)(&s.Digest), settings.Digest)
	assign(&s.Backfill, settings.Backfill)
	assign(&s.Paused, settings.Paused)
	switch {
	case !isSubscriptionName(s.Name):
		return nil, source.Invalidf("the name %q: use up to %d letters, digits, dots, dashes and underscores, starting with a letter or digit",
			s.Name, maxSubscriptionName)
	case s.Notify != "" && s.Notify != subscription.Enter && s.Notify != subscription.Every:
		return nil, source.Invalidf("--notify %q: use enter or every", s.Notify)
	case s.Digest < 0 || s.Digest > time.Duration(maxDigest):
		return nil, source.Invalidf("--digest: give a period of up to %s, or 0 for none", maxDigest)
	}
	if s.Org, err = a.caller.orgFor(s.Org); err != nil {
		return nil, err
	}
	if settings.Query != nil {
		q, err := parseQuery(*settings.Query)
		if err != nil {
			return nil, err
		}
		s.Query = q.String()
	}
	if settings.Secret != nil && *settings.Secret != "" {
		if err := destination.CheckSecret(*settings.Secret); err != nil {
			return nil, source.Invalidf("--secret: %w", err)
		}
		a.replaceSecret(s, *settings.Secret)
	}
	if settings.To != nil {
		if s.Routes, warnings, err = a.reroute(s.Routes, *settings.To); err != nil {
			return nil, err
		}
	}
	if s.Org != formerOrg && s.Org != "" && slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return r.Backlog+r.SetAside > 0 }) {
		return nil, source.Invalidf("%s has yet to send events that %s may not see: let it send them first, or drop them with --unset to", s.Name, s.Org)
	}
	if s.Digest > 0 && slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return !r.ForPeople }) {
		warnings = append(warnings, "a digest is for people: webhooks and NATS still get each event at once")
	}
	return warnings, nil
}

// reroute returns the routes to the destinations given, reusing those that there are.
func (a *App) reroute(former []subscription.Route, to []string) (routes []subscription.Route, warnings []string, err error) {
	if len(to) > maxDestinations {
		return nil, nil, source.Invalidf("a subscription is limited to %d destinations: make several", maxDestinations)
	}
	take := func(wanted func(subscription.Route) bool) (r subscription.Route, found bool) {
		i := slices.IndexFunc(former, wanted)
		if i >= 0 {
			r, former = former[i], slices.Concat(former[:i], former[i+1:])
		}
		return r, i >= 0
	}
	var added []destination.Destination
	names := destination.Names(former)
	for _, text := range destination.Unmask(former, to) {
		d, err := destination.Parse(text)
		same := func(r subscription.Route) bool { return err == nil && d.Same(destination.Of(r)) }
		if r, stays := take(same); stays {
			r.Destination = d.Reveal() // its label may be new
			routes = append(routes, r)
			continue
		}
		switch {
		case strings.Contains(text, channel.Mask):
			return nil, nil, source.Invalidf("--to: a destination with %s in it is masked: give it whole, or exactly as the subscription lists it", channel.Mask)
		case err != nil:
			return nil, nil, source.Invalidf("--to: %w", err)
		case a.guarded() && fetch.IsPrivateHost(d.Hostname()):
			return nil, nil, source.Invalidf("%s is at a private address: add it on the command line, or start the server with --allow-private", d)
		case !slices.ContainsFunc(routes, same) && !slices.ContainsFunc(added, d.Same):
			added = append(added, d)
		}
	}
	for _, d := range added {
		r, _ := take(func(r subscription.Route) bool { return r.ForPeople == d.ForPeople() })
		r.Destination, r.ForPeople, r.Guarded = d.Reveal(), d.ForPeople(), a.guarded()
		routes = append(routes, r)
		if err := a.channels(r.Guarded).Check(d); err != nil {
			warnings = append(warnings, fmt.Sprintf("this process cannot send to %s: %v", d, err))
		}
	}
	for _, r := range former {
		if lost := r.Backlog + r.SetAside; lost > 0 {
			warnings = append(warnings, fmt.Sprintf("%s is removed, with the matches that it had not been sent: %d", names[r.ID], lost))
		}
	}
	return routes, warnings, nil
}

// refuseOthersChats keeps an organisation to the chats that it has linked, as the bot is in everyone's.
// A chat that the subscription has already may stay.
func (a *App) refuseOthersChats(ctx context.Context, arc *archive.Archive, routes []subscription.Route, to *[]string) error {
	if a.caller.Org == "" || to == nil {
		return nil
	}
	chats, err := arc.Chats(ctx, 0)
	if err != nil {
		return err
	}
	for _, text := range *to {
		d, _ := destination.Parse(text) // reroute says what is wrong with it
		linked := func(c subscription.Chat) bool {
			return c.Org == a.caller.Org && d.Reveal() == fmt.Sprint("telegram:", c.ID)
		}
		stays := func(r subscription.Route) bool { return r.Destination == d.Reveal() }
		if d.Channel() == destination.Telegram && !slices.ContainsFunc(chats, linked) && !slices.ContainsFunc(routes, stays) {
			return forbiddenf("%s is not linked to the organisation %s: link the chat first, with a code from `freshet telegram link`", d, a.caller.Org)
		}
	}
	return nil
}
