package subscriptions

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
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	maxSubscriptionName = 64
	maxDestinations     = 20
	maxDigest           = 31 * source.Day
)

// Settings are the choices for a new subscription, or the changes to one. Nil leaves a setting as it is.
type Settings struct {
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
	// Template is the text of a template. It, Quiet and Timezone are undone by "".
	Template *string `json:"template,omitempty"`
	Quiet    *string `json:"quiet,omitempty"`
	Timezone *string `json:"timezone,omitempty"`
	// MayDiscard, if set, is the most unsent matches that a change of To may drop. Past it the error is a *DiscardError.
	MayDiscard *int `json:"-"`
}

// DiscardError refuses an edit that would drop more unsent matches than it may.
type DiscardError struct{ Matches int }

func (e *DiscardError) Error() string {
	return fmt.Sprintf("the edit would drop %d unsent matches", e.Matches)
}

func unsent(routes []subscription.Route) (matches int) {
	for _, r := range routes {
		matches += r.Backlog + r.SetAside
	}
	return matches
}

// Unset chooses the default for each of these settings that has one.
func (s *Settings) Unset(names ...string) {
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
		case "template":
			s.Template = new("")
		case "quiet":
			s.Quiet = new("")
		case "timezone":
			s.Timezone = new("")
		case "paused":
			s.Paused = new(false)
		}
	}
}

func isSubscriptionName(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune("._- ", r) && !unicode.IsMark(r)) {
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

func (svc Service) applySettings(s *subscription.Subscription, settings Settings) (warnings []error, err error) {
	formerOrg := s.Org
	if settings.Name != nil {
		s.Name = source.TidyName(*settings.Name)
	}
	assign(&s.Org, settings.Org)
	assign(&s.Notify, settings.Notify)
	assign((*source.Duration)(&s.Digest), settings.Digest)
	assign(&s.Backfill, settings.Backfill)
	assign(&s.Paused, settings.Paused)
	switch {
	case !isSubscriptionName(s.Name):
		return nil, errSubscriptionName.With(s.Name, maxSubscriptionName)
	case s.Notify != "" && s.Notify != subscription.Enter && s.Notify != subscription.Every:
		return nil, source.NotOneOf("notify", string(s.Notify), "enter", "every")
	case s.Digest < 0 || s.Digest > time.Duration(maxDigest):
		return nil, errDigest.With(maxDigest)
	}
	if s.Org, err = svc.Caller.OrgFor(s.Org); err != nil {
		return nil, err
	}
	if settings.Query != nil {
		q, err := service.ParseQuery(*settings.Query)
		if err != nil {
			return nil, err
		}
		s.Query = q.String()
	}
	if settings.Secret != nil && *settings.Secret != "" {
		if err := destination.CheckSecret(*settings.Secret); err != nil {
			return nil, problem.In("secret", err)
		}
		svc.replaceSecret(s, *settings.Secret)
	}
	before := unsent(s.Routes)
	if settings.To != nil {
		if s.Routes, warnings, err = svc.reroute(s.Routes, *settings.To); err != nil {
			return nil, err
		}
	}
	if lost := before - unsent(s.Routes); settings.MayDiscard != nil && lost > *settings.MayDiscard {
		return nil, &DiscardError{lost}
	}
	if s.Org != formerOrg && s.Org != "" && unsent(s.Routes) > 0 {
		return nil, errBacklogOfOthers.With(s.Name, s.Org)
	}
	if s.Digest > 0 && slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return !r.ForPeople }) {
		warnings = append(warnings, errDigestForPeople)
	}
	ofTemplate, err := svc.applyTemplate(s, settings.Template)
	if err != nil {
		return nil, err
	}
	ofQuiet, err := applyQuiet(s, settings.Quiet, settings.Timezone)
	return slices.Concat(warnings, ofTemplate, ofQuiet), err
}

// reroute returns the routes to the destinations given, reusing those that there are.
func (svc Service) reroute(former []subscription.Route, to []string) (routes []subscription.Route, warnings []error, err error) {
	if len(to) > maxDestinations {
		return nil, nil, errManyDestinations.With(maxDestinations)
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
			return nil, nil, errMaskedDestination.With(channel.Mask)
		case err != nil:
			return nil, nil, problem.In("to", err)
		case svc.Guarded() && fetch.IsPrivateHost(d.Hostname()):
			return nil, nil, errPrivateDestination.With(d)
		case !slices.ContainsFunc(routes, same) && !slices.ContainsFunc(added, d.Same):
			added = append(added, d)
		}
	}
	for _, d := range added {
		r, _ := take(func(r subscription.Route) bool { return r.ForPeople == d.ForPeople() })
		r.Destination, r.ForPeople, r.Guarded = d.Reveal(), d.ForPeople(), svc.Guarded()
		routes = append(routes, r)
		if err := svc.Sender.Channels(r.Guarded).Check(d); err != nil {
			warnings = append(warnings, errCannotSend.With(d, err))
		}
	}
	for _, r := range former {
		if lost := r.Backlog + r.SetAside; lost > 0 {
			warnings = append(warnings, errBacklogDropped.With(names[r.ID], lost))
		}
	}
	return routes, warnings, nil
}

// checkChatsLinked limits an organisation to the Telegram chats that it has linked, as all organisations share one
// bot. Chats that the subscription already has are allowed.
func (svc Service) checkChatsLinked(ctx context.Context, arc *archive.Archive, routes []subscription.Route, to *[]string) error {
	if svc.Caller.Org == "" || to == nil {
		return nil
	}
	chats, err := arc.Accounts.Chats(ctx, 0)
	if err != nil {
		return err
	}
	for _, text := range *to {
		d, _ := destination.Parse(text) // reroute says what is wrong with it
		linked := func(c subscription.Chat) bool {
			return c.Org == svc.Caller.Org && d.Chat() == fmt.Sprint(c.ID)
		}
		stays := func(r subscription.Route) bool { return r.Destination == d.Reveal() }
		if d.Chat() != "" && !slices.ContainsFunc(chats, linked) && !slices.ContainsFunc(routes, stays) {
			return errChatNotLinked.With(d, svc.Caller.Org)
		}
	}
	return nil
}

var (
	errSubscriptionName = problem.Define(problem.Invalid, "subscription_name",
		problem.Text{EN: "the name {1:q}", IT: "il nome {1:q}", RU: "имя {1:q}"},
		problem.Remedy{
			EN: "use up to {2} letters, digits, spaces, dots, dashes and underscores, starting with a letter or digit",
			IT: "usa fino a {2} lettere, cifre, spazi, punti, trattini e trattini bassi, iniziando con una lettera o una cifra",
			RU: "допустимо до {2} букв, цифр, пробелов, точек, дефисов и подчёркиваний, в начале — буква или цифра",
		})
	errDigest = problem.Define(problem.Invalid, "digest", problem.Text{
		EN: "{--digest}: give a period of up to {1}, or 0 for none",
		IT: "{--digest}: indica un periodo fino a {1}, o 0 per nessuno",
		RU: "{--digest}: укажите срок до {1} или 0, чтобы отключить",
	})
	errBacklogOfOthers = problem.Define(problem.Invalid, "backlog_of_others",
		problem.Text{
			EN: "{1} has yet to send events that {2} may not see",
			IT: "{1} deve ancora inviare eventi che {2} non può vedere",
			RU: "{1} ещё не отправила события, которые не должна видеть организация {2}",
		},
		problem.Remedy{
			EN:  "let it send them first, or drop them by emptying {--to}",
			IT:  "lascia che li invii, o scartali svuotando {--to}",
			RU:  "дождитесь отправки или сбросьте их, очистив {--to}",
			CLI: "let it send them first, or drop them with --unset to",
		})
	errManyDestinations = problem.Define(problem.Invalid, "many_destinations",
		problem.Text{
			EN: "a subscription is limited to {1} destinations",
			IT: "un’iscrizione ha al massimo {1} destinazioni",
			RU: "у подписки не больше {1} получателей",
		},
		problem.Remedy{EN: "make several", IT: "creane più di una", RU: "создайте несколько"})
	errMaskedDestination = problem.Define(problem.Invalid, "masked_destination",
		problem.Text{
			EN: "{--to}: a destination with {1} in it is masked",
			IT: "{--to}: una destinazione con {1} è mascherata",
			RU: "{--to}: получатель с {1} скрыт",
		},
		problem.Remedy{
			EN: "give it whole, or exactly as the subscription lists it",
			IT: "indicala per intero, o esattamente come la elenca l’iscrizione",
			RU: "укажите его полностью или точно так, как он записан в подписке",
		})
	errPrivateDestination = problem.Define(problem.Invalid, "private_destination",
		problem.Text{EN: "{1} is at a private address", IT: "{1} è a un indirizzo privato", RU: "{1} находится по частному адресу"},
		service.NeedsAllowPrivate)
	errChatNotLinked = problem.Define(problem.Forbidden, "chat_not_linked",
		problem.Text{
			EN: "{1} is not linked to the organisation {2}",
			IT: "{1} non è collegata all’organizzazione {2}",
			RU: "{1} не связан с организацией {2}",
		},
		problem.Remedy{
			EN: "link the chat first, with a code from `freshet telegram link`",
			IT: "prima collega la chat, con un codice di `freshet telegram link`",
			RU: "сначала привяжите чат кодом из `freshet telegram link`",
		})
)

// The warnings that come with an edit.
var (
	errDigestForPeople = problem.Define(problem.Invalid, "digest_for_people", problem.Text{
		EN: "a digest is for people: webhooks and NATS still get each event at once",
		IT: "il riepilogo è per le persone: webhook e NATS ricevono comunque subito ogni evento",
		RU: "сводка — для людей: вебхуки и NATS по-прежнему получают каждое событие сразу",
	})
	errCannotSend = problem.Define(problem.Invalid, "cannot_send", problem.Text{
		EN: "this process cannot send to {1}: {2}",
		IT: "questo processo non può inviare a {1}: {2}",
		RU: "этот процесс не может отправлять в {1}: {2}",
	})
	errBacklogDropped = problem.Define(problem.Invalid, "backlog_dropped", problem.Text{
		EN: "{1} is removed, with the matches that it had not been sent: {2}",
		IT: "{1} è rimossa, con le corrispondenze non ancora inviate: {2}",
		RU: "получатель {1} удалён вместе с неотправленными совпадениями: {2}",
	})
)
