package subscriptions

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/notify/template"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/subscription"
)

// Wording is what a template makes of the sample event.
type Wording struct {
	// Text is the message for people.
	Text string `json:"text"`
	// Body is what a webhook gets, as ContentType.
	Body        string `json:"body"`
	ContentType string `json:"content_type"`
}

// IsText reports whether people and programs get the same.
func (w Wording) IsText() bool { return w.ContentType == string(template.Text) }

// PreviewTemplate words the sample that Test sends. It sends nothing.
func (svc Service) PreviewTemplate(ctx context.Context, name, text string) (Wording, error) {
	if _, err := svc.Archive(ctx, service.Edit); err != nil {
		return Wording{}, err
	}
	return svc.renderSample(name, text)
}

func (svc Service) renderSample(name, text string) (Wording, error) {
	parcel := channel.Parcel{Subscription: name, Events: []event.Event{message.Sample(svc.Clock.Now())}, Template: cleanTemplate(text)}
	t, err := template.Parse(parcel.Template)
	if err != nil {
		return Wording{}, problem.In("template", err)
	}
	body, err := t.Body(name, &parcel.Events[0])
	if err != nil {
		return Wording{}, problem.In("template", err)
	}
	return Wording{Text: parcel.Message().String(), Body: string(body), ContentType: string(t.Format())}, nil
}

// cleanTemplate takes out what editors and forms add.
func cleanTemplate(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
}

// applyTemplate refuses a new template that fails on the sample.
func (svc Service) applyTemplate(s *subscription.Subscription, text *string) (warnings []error, err error) {
	if text != nil {
		s.Template = cleanTemplate(*text)
	}
	if s.Template == "" {
		return nil, nil
	}
	w, err := svc.renderSample(s.Name, s.Template)
	if err != nil {
		return nil, err
	}
	if !w.IsText() && slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return r.ForPeople }) {
		warnings = append(warnings, errMarkupForPeople)
	}
	if slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return destination.Of(r).Channel() == destination.NATS }) {
		warnings = append(warnings, errTemplateForNATS)
	}
	return warnings, nil
}

func applyQuiet(s *subscription.Subscription, hours, zone *string) (warnings []error, err error) {
	if zone != nil {
		s.Timezone = strings.ReplaceAll(strings.TrimSpace(*zone), " ", "_")
		if _, err := time.LoadLocation(s.Timezone); err != nil || s.Timezone == "Local" {
			return nil, errTimezone.With(*zone)
		}
	}
	if hours != nil {
		switch q, ok := subscription.ParseQuiet(*hours, time.UTC); {
		case ok:
			s.Quiet = q.String()
		case strings.TrimSpace(*hours) == "" || strings.EqualFold(*hours, "off"):
			s.Quiet = ""
		default:
			return nil, errQuiet.With(*hours)
		}
	}
	if s.Quiet != "" && slices.ContainsFunc(s.Routes, func(r subscription.Route) bool { return !r.ForPeople }) {
		warnings = append(warnings, errQuietForPeople)
	}
	return warnings, nil
}

var (
	errMarkupForPeople = problem.Define(problem.Invalid, "markup_for_people", problem.Text{
		EN: "people get the template as plain text, with its markup showing",
		IT: "le persone ricevono il modello come testo semplice, con i marcatori in vista",
		RU: "люди получат шаблон простым текстом, вместе с разметкой",
	})
	errTemplateForNATS = problem.Define(problem.Invalid, "template_for_nats", problem.Text{
		EN: "NATS gets CloudEvents, whatever the template",
		IT: "NATS riceve CloudEvents, qualunque sia il modello",
		RU: "NATS получает CloudEvents независимо от шаблона",
	})
	errQuietForPeople = problem.Define(problem.Invalid, "quiet_for_people", problem.Text{
		EN: "quiet hours are for people: programs still get each event at once",
		IT: "le ore di silenzio valgono per le persone: i programmi ricevono subito ogni evento",
		RU: "тихие часы действуют для людей: программы получают каждое событие сразу",
	})
	errQuiet = problem.Define(problem.Invalid, "quiet_hours",
		problem.Text{EN: "{--quiet} {1:q}", IT: "{--quiet} {1:q}", RU: "{--quiet} {1:q}"},
		problem.Remedy{
			EN: "give two different times of day, as in 22:00-07:00",
			IT: "indica due orari diversi, come 22:00-07:00",
			RU: "укажите начало и конец, например 22:00-07:00",
		})
	errTimezone = problem.Define(problem.Invalid, "timezone",
		problem.Text{EN: "{--timezone} {1:q} is not known", IT: "{--timezone} {1:q} non è noto", RU: "{--timezone} {1:q}: такого пояса нет"},
		problem.Remedy{EN: "name it as in Europe/Rome, or UTC", IT: "scrivilo come Europe/Rome, o UTC", RU: "запишите его как Europe/Moscow или UTC"})
)
