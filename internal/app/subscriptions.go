package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// AtomPath is the path below which each subscription's Atom token is its feed.
const AtomPath = "/atom/"

const (
	// secretOverlap is how long a secret that was rotated out still signs.
	secretOverlap = 24 * time.Hour
)

// Subscription is a subscription as users see it. It holds no secret.
type Subscription struct {
	Name string `json:"name"`
	// Ref names the subscription beyond doubt for this caller: NAME, or NAME@ORG.
	Ref   string `json:"ref"`
	Org   string `json:"org,omitempty"`
	Query string `json:"query"`
	// To lists the destinations, with their secrets masked. An edit takes them back in this form.
	To           []string            `json:"to"`
	Notify       subscription.Notify `json:"notify,omitempty"`
	Digest       source.Duration     `json:"digest,omitempty"`
	Backfill     bool                `json:"backfill,omitempty"`
	Paused       bool                `json:"paused"`
	Created      time.Time           `json:"created"`
	Chat         int64               `json:"chat,omitempty"`
	Destinations []Destination       `json:"destinations"`
	// Warnings come only with the answer to an addition or an edit.
	Warnings []string `json:"warnings,omitempty"`
}

// Destination says how one destination of a subscription is doing.
type Destination struct {
	// ID stays the same for as long as the destination keeps its backlog.
	ID      int64  `json:"id"`
	To      string `json:"to"`
	Channel string `json:"channel"`
	// Status is ok, failing or paused, for the reason in Cause.
	Status        string    `json:"status"`
	Cause         string    `json:"cause,omitempty"`
	FailingSince  time.Time `json:"failing_since,omitzero"`
	NextAttempt   time.Time `json:"next_attempt,omitzero"`
	Backlog       int       `json:"backlog"`
	SetAside      int       `json:"set_aside"`
	Delivered     int       `json:"delivered"`
	LastDelivered time.Time `json:"last_delivered,omitzero"`
}

// SubscriptionSecrets are what only those who may edit a subscription can ask for.
type SubscriptionSecrets struct {
	// Secret signs webhooks.
	Secret    string `json:"secret"`
	AtomToken string `json:"atom_token"`
	// AtomURL is only a path if the public address of the server is not known.
	AtomURL string `json:"atom_url"`
}

// Rotation says which secrets to replace.
type Rotation struct{ Secret, Atom bool }

func (a *App) subscriptionRecord(s *subscription.Subscription) Subscription {
	record := Subscription{
		Name: s.Name, Ref: s.Name, Org: s.Org, Query: s.Query, To: []string{}, Notify: s.Notify, Digest: source.Duration(s.Digest),
		Backfill: s.Backfill, Paused: s.Paused, Created: s.Created, Chat: s.Chat, Destinations: []Destination{},
	}
	if s.Org != a.caller.Org {
		record.Ref += "@" + s.Org
	}
	names := destination.Names(s.Routes)
	for _, r := range s.Routes {
		d := Destination{
			ID: r.ID, To: names[r.ID], Channel: destination.Of(r).Channel(), Status: "ok", Cause: r.Cause, FailingSince: r.FailingSince,
			Backlog: r.Backlog, SetAside: r.SetAside, Delivered: r.Delivered, LastDelivered: r.LastDelivered,
		}
		if r.Paused {
			d.Status = "paused"
		} else if r.Failures > 0 {
			d.Status = "failing"
		}
		if !r.Paused && !s.Paused {
			d.NextAttempt = r.Due.Truncate(time.Second)
		}
		record.To, record.Destinations = append(record.To, d.To), append(record.Destinations, d)
	}
	return record
}

// Subscriptions lists the caller's subscriptions by name.
func (a *App) Subscriptions(ctx context.Context, cursor string, limit int) (Listing[Subscription], error) {
	list := Listing[Subscription]{Items: []Subscription{}}
	arc, err := a.archive(ctx)
	if err != nil {
		return list, err
	}
	filter, limit := archive.SubscriptionFilter{Org: a.caller.Org}, listLimit(limit)
	position, err := positionOf(cursor)
	if err != nil || !utf8.ValidString(position) || strings.ContainsRune(position, 0) {
		return list, badCursor(cursor)
	}
	filter.AfterName, filter.AfterOrg, _ = strings.Cut(position, "@")
	found, err := arc.Subscriptions(ctx, filter, limit+1)
	if len(found) > limit {
		found, list.Next = found[:limit], cursorAt(found[limit-1].Name+"@"+found[limit-1].Org)
	}
	for i := range found {
		list.Items = append(list.Items, a.subscriptionRecord(&found[i]))
	}
	return list, err
}

// Subscription returns the subscription that ref names: NAME, or NAME@ORG where several organisations use the name.
func (a *App) Subscription(ctx context.Context, ref string) (Subscription, error) {
	_, s, err := a.findSubscription(ctx, ref)
	if err != nil {
		return Subscription{}, err
	}
	return a.subscriptionRecord(s), nil
}

func (a *App) findSubscription(ctx context.Context, ref string) (*archive.Archive, *subscription.Subscription, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, nil, err
	}
	var found []subscription.Subscription
	if name, org, _ := strings.Cut(ref, "@"); isSubscriptionName(name) && (org == "" || a.caller.sees(org)) {
		found, err = arc.Subscriptions(ctx, archive.SubscriptionFilter{Name: name, Org: cmp.Or(org, a.caller.Org)}, 2)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case len(found) == 0:
		return nil, nil, notFoundf("there is no subscription %q: see `freshet sub list`", ref)
	case len(found) > 1 && found[0].Org != "":
		return nil, nil, source.Invalidf("several organisations have a subscription %s: say which, as in %[1]s@%s", found[0].Name, found[0].Org)
	}
	return arc, &found[0], nil
}

// findToEdit is findSubscription for the operations that a viewer may not use.
func (a *App) findToEdit(ctx context.Context, ref string) (*archive.Archive, *subscription.Subscription, error) {
	if err := a.caller.mayEdit(); err != nil {
		return nil, nil, err
	}
	return a.findSubscription(ctx, ref)
}

// AddSubscription makes a subscription, which matches the events from now on. With Backfill it
// also gets the current state of what matches.
func (a *App) AddSubscription(ctx context.Context, settings SubscriptionSettings) (Subscription, error) {
	return a.addSubscription(ctx, settings, 0)
}

func (a *App) addSubscription(ctx context.Context, settings SubscriptionSettings, chat int64) (Subscription, error) {
	if err := a.caller.mayEdit(); err != nil {
		return Subscription{}, err
	}
	if settings.Name == nil || settings.Query == nil {
		return Subscription{}, source.Invalidf("a subscription needs a name and a query")
	}
	s := &subscription.Subscription{
		Org: a.caller.Org, Chat: chat, Created: a.clock.Now().UTC().Truncate(time.Second), Secret: destination.NewSecret(), AtomToken: rand.Text(),
	}
	warnings, err := a.applySettings(s, settings)
	if err != nil {
		return Subscription{}, err
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return Subscription{}, err
	}
	if err := a.refuseOthersChats(ctx, arc, nil, settings.To); err != nil {
		return Subscription{}, err
	}
	if err := arc.AddSubscription(ctx, s); err != nil {
		return Subscription{}, explainNameTaken(err, s.Name)
	}
	if s.Backfill {
		if err := a.awaitBackfill(ctx, arc, s.ID); err != nil {
			// The caller is told that it failed, and must be free to try again.
			return Subscription{}, errors.Join(err, arc.RemoveSubscription(context.WithoutCancel(ctx), s.ID, a.clock.Now()))
		}
	}
	return a.reread(ctx, arc, s, warnings)
}

func explainNameTaken(err error, name string) error {
	if errors.Is(err, subscription.ErrNameTaken) {
		return source.Invalidf("%w: there is already a subscription %s; choose another name, or change that one with `freshet sub set`", subscription.ErrNameTaken, name)
	}
	return err
}

func (a *App) reread(ctx context.Context, arc *archive.Archive, s *subscription.Subscription, warnings []string) (Subscription, error) {
	found, err := arc.SubscriptionsByID(ctx, []int64{s.ID})
	if err != nil || len(found) == 0 {
		return Subscription{}, cmp.Or(err, notFoundf("the subscription %s was removed meanwhile", s.Name))
	}
	record := a.subscriptionRecord(&found[0])
	record.Warnings = warnings
	return record, nil
}

// EditSubscription changes the settings that are given. Setting Paused to false also resumes the
// destinations that have paused themselves.
func (a *App) EditSubscription(ctx context.Context, ref string, settings SubscriptionSettings) (Subscription, error) {
	arc, s, err := a.findToEdit(ctx, ref)
	if err != nil {
		return Subscription{}, err
	}
	if settings.Backfill != nil && *settings.Backfill && !s.Backfill {
		return Subscription{}, source.Invalidf("backfill can only be chosen when a subscription is made: add a new one")
	}
	if err := a.refuseOthersChats(ctx, arc, s.Routes, settings.To); err != nil {
		return Subscription{}, err
	}
	var warnings []string
	err = arc.EditSubscription(ctx, s.ID, a.clock.Now(), func(current *subscription.Subscription) (err error) {
		s = current
		warnings, err = a.applySettings(current, settings)
		return err
	})
	if err == nil && settings.Paused != nil && !*settings.Paused {
		err = arc.WakeRoutes(ctx, s.ID, a.clock.Now())
	}
	if err != nil {
		return Subscription{}, explainNameTaken(err, s.Name)
	}
	return a.reread(ctx, arc, s, warnings)
}

// RemoveSubscription deletes a subscription, with its matches and whatever it had yet to send.
func (a *App) RemoveSubscription(ctx context.Context, ref string) error {
	arc, s, err := a.findToEdit(ctx, ref)
	if err != nil {
		return err
	}
	return arc.RemoveSubscription(ctx, s.ID, a.clock.Now())
}

// SubscriptionSecrets returns a subscription's secrets, after replacing those that rotate names.
// The former signing secret signs beside the new one for a day; the former Atom address ends at once.
func (a *App) SubscriptionSecrets(ctx context.Context, ref string, rotate Rotation) (SubscriptionSecrets, error) {
	arc, s, err := a.findToEdit(ctx, ref)
	if err == nil && rotate != (Rotation{}) {
		err = arc.EditSubscription(ctx, s.ID, a.clock.Now(), func(current *subscription.Subscription) error {
			if s = current; rotate.Secret {
				a.replaceSecret(s, destination.NewSecret())
			}
			if rotate.Atom {
				s.AtomToken = rand.Text()
			}
			return nil
		})
	}
	if err != nil {
		return SubscriptionSecrets{}, err
	}
	return SubscriptionSecrets{Secret: s.Secret, AtomToken: s.AtomToken, AtomURL: a.config.PublicURL + AtomPath + s.AtomToken}, nil
}

func (a *App) replaceSecret(s *subscription.Subscription, secret string) {
	if s.ID != 0 && secret != s.Secret {
		s.FormerSecret, s.FormerUntil = s.Secret, a.clock.Now().Add(secretOverlap)
	}
	s.Secret = secret
}
