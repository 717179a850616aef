// Package subscriptions manages standing queries: what they match, where that goes, and the bot, feeds and hub that serve them.
package subscriptions

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

// Service acts for one caller.
type Service struct{ service.Access }

// AtomPath is the path below which each subscription's Atom token is its feed.
const AtomPath = "/atom/"

// identityMark starts a ref that gives a subscription by its id. No name has it.
const identityMark = "#"

// secretOverlap is how long a secret that was rotated out still signs.
const secretOverlap = 24 * time.Hour

// Subscription is a subscription as users see it. It holds no secret.
type Subscription struct {
	Name string `json:"name"`
	// Ref identifies the subscription for this caller: NAME, or NAME@ORG.
	Ref string `json:"ref"`
	// Identity is a ref that no other subscription ever has, whatever is renamed or removed.
	Identity string `json:"-"`
	Org      string `json:"org,omitempty"`
	Query    string `json:"query"`
	// To lists the destinations, with their secrets masked. An edit takes them back in this form.
	To           []string            `json:"to"`
	Notify       subscription.Notify `json:"notify,omitempty"`
	Digest       source.Duration     `json:"digest,omitempty"`
	Template     string              `json:"template,omitempty"`
	Quiet        string              `json:"quiet,omitempty"`
	Timezone     string              `json:"timezone,omitempty"`
	Backfill     bool                `json:"backfill,omitempty"`
	Paused       bool                `json:"paused"`
	Created      time.Time           `json:"created"`
	Chat         int64               `json:"chat,omitempty"`
	Destinations []Destination       `json:"destinations"`
	// Warnings come only with the answer to an addition or an edit.
	Warnings []string `json:"warnings,omitempty"`
	// Problems are the Warnings in translatable form.
	Problems []error `json:"-"`
}

// Destination says how one destination of a subscription is doing.
type Destination struct {
	// ID stays the same for as long as the destination keeps its backlog.
	ID      int64  `json:"id"`
	To      string `json:"to"`
	Channel string `json:"channel"`
	// Status is ok, failing or paused, for the reason in Cause. Problem is that for wording it otherwise.
	Status        string           `json:"status"`
	Cause         string           `json:"cause,omitempty"`
	Problem       *problem.Problem `json:"-"`
	FailingSince  time.Time        `json:"failing_since,omitzero"`
	NextAttempt   time.Time        `json:"next_attempt,omitzero"`
	Backlog       int              `json:"backlog"`
	SetAside      int              `json:"set_aside"`
	Delivered     int              `json:"delivered"`
	LastDelivered time.Time        `json:"last_delivered,omitzero"`
	// Dropped is what came while it was paused with a full backlog.
	Dropped subscription.Dropped `json:"dropped,omitzero"`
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

func (svc Service) record(s *subscription.Subscription) Subscription {
	record := Subscription{
		Name: s.Name, Ref: s.Name, Identity: fmt.Sprint(identityMark, s.ID), Org: s.Org, Query: s.Query, To: []string{}, Notify: s.Notify, Digest: source.Duration(s.Digest),
		Backfill: s.Backfill, Paused: s.Paused, Created: s.Created, Chat: s.Chat, Destinations: []Destination{},
		Template: s.Template, Quiet: s.Quiet, Timezone: s.Timezone,
	}
	if s.Org != svc.Caller.Org {
		record.Ref += "@" + s.Org
	}
	names := destination.Names(s.Routes)
	for _, r := range s.Routes {
		d := Destination{
			ID: r.ID, To: names[r.ID], Channel: destination.Of(r).Channel(), Status: "ok", Cause: r.Cause.Error(), Problem: r.Cause, FailingSince: r.FailingSince,
			Backlog: r.Backlog, SetAside: r.SetAside, Delivered: r.Delivered, LastDelivered: r.LastDelivered, Dropped: r.Dropped,
		}
		if r.Paused {
			d.Status = "paused"
		} else if r.Failures > 0 {
			d.Status = "failing"
		}
		if !r.Paused && !s.Paused {
			d.NextAttempt = r.Due.Truncate(time.Second)
			if r.ForPeople && !r.Due.IsZero() {
				d.NextAttempt = s.QuietHours().End(d.NextAttempt)
			}
		}
		record.To, record.Destinations = append(record.To, d.To), append(record.Destinations, d)
	}
	return record
}

// List lists the caller's subscriptions by name.
func (svc Service) List(ctx context.Context, cursor string, limit int) (service.Listing[Subscription], error) {
	list := service.Listing[Subscription]{Items: []Subscription{}}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return list, err
	}
	filter, limit := archive.SubscriptionFilter{Org: svc.Caller.Org}, service.ListLimit(limit)
	position, err := service.DecodeCursor(cursor)
	if err != nil || !utf8.ValidString(position) || strings.ContainsRune(position, 0) {
		return list, service.BadCursor(cursor)
	}
	filter.AfterName, filter.AfterOrg, _ = strings.Cut(position, "@")
	found, err := arc.Outbox.Subscriptions(ctx, filter, limit+1)
	if len(found) > limit {
		found, list.Next = found[:limit], service.EncodeCursor(found[limit-1].Name+"@"+found[limit-1].Org)
	}
	for i := range found {
		list.Items = append(list.Items, svc.record(&found[i]))
	}
	return list, err
}

// Get returns the subscription that ref names: NAME, or NAME@ORG where several organisations use the name.
func (svc Service) Get(ctx context.Context, ref string) (Subscription, error) {
	_, s, err := svc.find(ctx, service.View, ref)
	if err != nil {
		return Subscription{}, err
	}
	return svc.record(s), nil
}

func (svc Service) find(ctx context.Context, need service.Right, ref string) (*archive.Archive, *subscription.Subscription, error) {
	arc, err := svc.Archive(ctx, need)
	if err != nil {
		return nil, nil, err
	}
	var found []subscription.Subscription
	if number, byIdentity := strings.CutPrefix(ref, identityMark); byIdentity {
		id, _ := strconv.ParseInt(number, 10, 64)
		if found, err = arc.Outbox.SubscriptionsByID(ctx, []int64{id}); err == nil && (len(found) == 0 || !svc.Caller.Sees(found[0].Org)) {
			err = errSubscriptionGone
		}
	} else if name, org, _ := strings.Cut(ref, "@"); isSubscriptionName(name) && (org == "" || svc.Caller.Sees(org)) {
		found, err = arc.Outbox.Subscriptions(ctx, archive.SubscriptionFilter{Name: source.TidyName(name), Org: cmp.Or(org, svc.Caller.Org)}, 2)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case len(found) == 0:
		return nil, nil, errNoSubscription.With(ref)
	case len(found) > 1 && found[0].Org != "":
		return nil, nil, errWhichOrg.With(found[0].Name, found[0].Org)
	}
	return arc, &found[0], nil
}

// Add makes a subscription, which matches the events from now on. With Backfill it
// also gets the current state of what matches.
func (svc Service) Add(ctx context.Context, settings Settings) (Subscription, error) {
	return svc.add(ctx, settings, 0)
}

func (svc Service) add(ctx context.Context, settings Settings, chat int64) (Subscription, error) {
	arc, err := svc.Archive(ctx, service.Edit)
	if err != nil {
		return Subscription{}, err
	}
	if settings.Name == nil || settings.Query == nil {
		return Subscription{}, errIncomplete
	}
	s := &subscription.Subscription{
		Org: svc.Caller.Org, Chat: chat, Created: svc.Clock.Now().UTC().Truncate(time.Second), Secret: destination.NewSecret(), AtomToken: rand.Text(),
	}
	warnings, err := svc.applySettings(s, settings)
	if err != nil {
		return Subscription{}, err
	}
	if err := svc.checkChatsLinked(ctx, arc, nil, settings.To); err != nil {
		return Subscription{}, err
	}
	if err := arc.Outbox.AddSubscription(ctx, s); err != nil {
		return Subscription{}, explainNameTaken(err, s.Name)
	}
	if s.Backfill {
		if err := svc.awaitBackfill(ctx, arc, s.ID); err != nil {
			// The caller is told that it failed, and must be free to try again.
			return Subscription{}, errors.Join(err, arc.Outbox.RemoveSubscription(context.WithoutCancel(ctx), s.ID, svc.Clock.Now()))
		}
	}
	return svc.reread(ctx, arc, s, warnings)
}

func explainNameTaken(err error, name string) error {
	if errors.Is(err, subscription.ErrNameTaken) {
		return errSubscriptionExists.With(subscription.ErrNameTaken, name)
	}
	return err
}

func (svc Service) reread(ctx context.Context, arc *archive.Archive, s *subscription.Subscription, warnings []error) (Subscription, error) {
	found, err := arc.Outbox.SubscriptionsByID(ctx, []int64{s.ID})
	if err != nil || len(found) == 0 {
		return Subscription{}, cmp.Or[error](err, errJustRemoved.With(s.Name))
	}
	record := svc.record(&found[0])
	record.Problems, record.Warnings = warnings, problem.Lines(warnings)
	return record, nil
}

// Edit changes the settings that are given. Setting Paused to false also resumes the
// destinations that have paused themselves.
func (svc Service) Edit(ctx context.Context, ref string, settings Settings) (Subscription, error) {
	arc, s, err := svc.find(ctx, service.Edit, ref)
	if err != nil {
		return Subscription{}, err
	}
	if settings.Backfill != nil && *settings.Backfill && !s.Backfill {
		return Subscription{}, errLateBackfill
	}
	if err := svc.checkChatsLinked(ctx, arc, s.Routes, settings.To); err != nil {
		return Subscription{}, err
	}
	var warnings []error
	err = arc.Outbox.EditSubscription(ctx, s.ID, svc.Clock.Now(), func(current *subscription.Subscription) (err error) {
		s = current
		warnings, err = svc.applySettings(current, settings)
		return err
	})
	if err == nil && settings.Paused != nil && !*settings.Paused {
		err = arc.Outbox.WakeRoutes(ctx, s.ID, svc.Clock.Now())
	}
	if err != nil {
		return Subscription{}, explainNameTaken(err, s.Name)
	}
	return svc.reread(ctx, arc, s, warnings)
}

// Remove deletes a subscription, with its matches and whatever it had yet to send.
func (svc Service) Remove(ctx context.Context, ref string) error {
	arc, s, err := svc.find(ctx, service.Edit, ref)
	if err != nil {
		return err
	}
	return arc.Outbox.RemoveSubscription(ctx, s.ID, svc.Clock.Now())
}

// Secrets returns a subscription's secrets, after replacing those that rotate names.
// The former signing secret signs beside the new one for a day; the former Atom address ends at once.
func (svc Service) Secrets(ctx context.Context, ref string, rotate Rotation) (SubscriptionSecrets, error) {
	arc, s, err := svc.find(ctx, service.Edit, ref)
	if err == nil && rotate != (Rotation{}) {
		err = arc.Outbox.EditSubscription(ctx, s.ID, svc.Clock.Now(), func(current *subscription.Subscription) error {
			if s = current; rotate.Secret {
				svc.replaceSecret(s, destination.NewSecret())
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
	return SubscriptionSecrets{Secret: s.Secret, AtomToken: s.AtomToken, AtomURL: svc.PublicURL + AtomPath + s.AtomToken}, nil
}

func (svc Service) replaceSecret(s *subscription.Subscription, secret string) {
	if s.ID != 0 && secret != s.Secret {
		s.FormerSecret, s.FormerUntil = s.Secret, svc.Clock.Now().Add(secretOverlap)
	}
	s.Secret = secret
}

// Troubled returns the first of the subscriptions with a destination that fails, has paused or has set matches aside.
func (svc Service) Troubled(ctx context.Context) ([]Subscription, error) {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return nil, err
	}
	ids, err := arc.Outbox.TroubledSubscriptions(ctx, svc.Caller.Org, maxTroubled)
	if len(ids) == 0 {
		return nil, err
	}
	found, err := arc.Outbox.SubscriptionsByID(ctx, ids)
	records := make([]Subscription, len(found))
	for i := range found {
		records[i] = svc.record(&found[i])
	}
	return records, err
}

const maxTroubled = 20

var (
	errNoSubscription = problem.Define(problem.NotFound, "no_subscription",
		problem.Text{EN: "there is no subscription {1:q}", IT: "non esiste l’iscrizione {1:q}", RU: "подписки {1:q} нет"},
		problem.Remedy{
			EN:  "see the list of subscriptions",
			IT:  "vedi l’elenco delle iscrizioni",
			RU:  "см. список подписок",
			CLI: "see `freshet sub list`",
		})
	errSubscriptionGone = problem.Define(problem.NotFound, "subscription_gone", problem.Text{
		EN: "this subscription has been removed", IT: "questa iscrizione è stata rimossa", RU: "эта подписка удалена",
	})
	errWhichOrg = problem.Define(problem.Invalid, "which_org",
		problem.Text{
			EN: "several organisations have a subscription {1}",
			IT: "più organizzazioni hanno un’iscrizione {1}",
			RU: "подписка {1} есть у нескольких организаций",
		},
		problem.Remedy{EN: "say which, as in {1}@{2}", IT: "indica quale, come {1}@{2}", RU: "уточните, например {1}@{2}"})
	errIncomplete = problem.Define(problem.Invalid, "incomplete", problem.Text{
		EN: "a subscription needs a name and a query",
		IT: "un’iscrizione richiede un nome e una query",
		RU: "подписке нужны имя и запрос",
	})
	errSubscriptionExists = problem.Define(problem.Invalid, "subscription_exists",
		problem.Text{EN: "{1}: there is already a subscription {2}", IT: "esiste già un’iscrizione {2} ({1})", RU: "подписка {2} уже есть ({1})"},
		problem.Remedy{
			EN:  "choose another name, or change that one",
			IT:  "scegli un altro nome, o modifica quella",
			RU:  "выберите другое имя или измените её",
			CLI: "choose another name, or change that one with `freshet sub set`",
		})
	errJustRemoved = problem.Define(problem.NotFound, "just_removed", problem.Text{
		EN: "the subscription {1} was removed meanwhile",
		IT: "l’iscrizione {1} è stata rimossa nel frattempo",
		RU: "подписка {1} тем временем удалена",
	})
	errLateBackfill = problem.Define(problem.Invalid, "late_backfill",
		problem.Text{
			EN: "backfill can only be chosen when a subscription is made",
			IT: "lo stato attuale si può chiedere solo creando l’iscrizione",
			RU: "текущее состояние можно запросить только при создании подписки",
		},
		problem.Remedy{EN: "add a new one", IT: "aggiungine una nuova", RU: "создайте новую"})
)
