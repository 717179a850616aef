// Package mirrors manages the outside search indexes that Freshet keeps in step.
package mirrors

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/mirror"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/weburl"
)

// Service acts for one caller.
type Service struct{ service.Access }

// Status sums up how a mirror is doing.
type Status string

// The statuses.
const (
	InStep  Status = "ok"
	Behind  Status = "behind"
	Filling Status = "filling"
	Failing Status = "failing"
)

const maxPerOrg = 20

const maxNameRunes = 64

var namePattern = regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{N}._-]*$`)

// Mirror is a mirror as users see it. It holds no secret.
type Mirror struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Source is a name, or the address of a source that has been removed.
	Source string `json:"source,omitempty"`
	Org    string `json:"org,omitempty"`
	Status Status `json:"status" enum:"ok,behind,filling,failing"`
	// Sequence is the last event that the index has followed. Behind counts those after it, and
	// LagSeconds is the age of the first of them.
	Sequence   event.Sequence `json:"sequence"`
	Behind     int64          `json:"behind"`
	LagSeconds int64          `json:"lag_seconds"`
	// Written counts the records sent since the index was last filled anew.
	Written int64 `json:"written"`
	// Checked is when the index last answered as it should.
	Checked time.Time `json:"checked,omitzero"`
	// Cause says why it is failing, and Problem is the same for wording it otherwise.
	Cause        string           `json:"cause,omitempty"`
	Problem      *problem.Problem `json:"-"`
	Failures     int              `json:"failures"`
	FailingSince time.Time        `json:"failing_since,omitzero"`
	NextAttempt  time.Time        `json:"next_attempt,omitzero"`
	Created      time.Time        `json:"created"`
}

// NewMirror is a mirror that is to be added.
type NewMirror struct {
	Name   string `json:"name"`
	URL    string `json:"url" doc:"opensearch://USER:PASSWORD@HOST/INDEX or meilisearch://KEY@HOST/INDEX; +http after the scheme for a server without TLS."`
	Source string `json:"source,omitempty" doc:"Only this source."`
	Org    string `json:"org,omitempty" doc:"Only this organisation's sources."`
}

// Add saves a mirror and makes its index ready. One whose server does not answer is saved as failing.
func (svc Service) Add(ctx context.Context, wanted NewMirror) (Mirror, error) {
	arc, err := svc.Archive(ctx, service.Edit)
	if err != nil {
		return Mirror{}, err
	}
	m, err := svc.draft(ctx, wanted)
	if err != nil {
		return Mirror{}, err
	}
	others, err := arc.Mirrors.AllMirrors(ctx)
	if err != nil {
		return Mirror{}, err
	}
	if others = slices.DeleteFunc(others, func(other source.Mirror) bool { return other.Org != m.Org }); len(others) >= maxPerOrg {
		return Mirror{}, errTooMany.With(maxPerOrg)
	}
	if added, err := arc.Mirrors.AddMirror(ctx, m); !added {
		return Mirror{}, cmp.Or[error](err, errExists.With(m.Name))
	}
	if err := svc.Mirrors.Prepare(ctx, arc, m.ID); err != nil {
		return Mirror{}, err
	}
	return svc.Get(ctx, m.Name)
}

func (svc Service) draft(ctx context.Context, wanted NewMirror) (m source.Mirror, err error) {
	m = source.Mirror{
		ID: source.ID(1 + rand.Int64N(math.MaxInt64)), Name: wanted.Name, Address: wanted.URL,
		Guarded: svc.Guarded(), Created: clock.WholeSeconds(svc.Clock.Now()),
	}
	if !namePattern.MatchString(m.Name) || utf8.RuneCountInString(m.Name) > maxNameRunes {
		return m, errName
	}
	address, err := mirror.ParseAddress(wanted.URL)
	if err != nil {
		return m, err
	}
	server, err := weburl.Parse(address.Server)
	if err != nil {
		return m, source.Invalidf("%w", err)
	}
	if m.Org, err = svc.Caller.OrgFor(wanted.Org); err != nil {
		return m, err
	}
	// A mistyped source or organisation would give an index that stays empty.
	_, within, err := svc.SourcesWithin(ctx, wanted.Source, wanted.Org)
	if err != nil {
		return m, err
	}
	if wanted.Source != "" {
		m.Source, m.SourceURL = within[0].ID, within[0].URL.Redacted()
	}
	return m, svc.RefusePrivate(ctx, server)
}

func (svc Service) visible(ctx context.Context, need service.Right) (*archive.Archive, []source.Mirror, error) {
	arc, err := svc.Archive(ctx, need)
	if err != nil {
		return nil, nil, err
	}
	all, err := arc.Mirrors.AllMirrors(ctx)
	return arc, slices.DeleteFunc(all, func(m source.Mirror) bool { return !svc.Caller.Sees(m.Org) }), err
}

// All returns the caller's mirrors by name.
func (svc Service) All(ctx context.Context) ([]Mirror, error) {
	arc, all, err := svc.visible(ctx, service.View)
	records := make([]Mirror, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		records[i], err = svc.describe(ctx, arc, &all[i])
	}
	return records, err
}

func (svc Service) find(ctx context.Context, need service.Right, name string) (*archive.Archive, *source.Mirror, error) {
	arc, all, err := svc.visible(ctx, need)
	if i := slices.IndexFunc(all, func(m source.Mirror) bool { return m.Name == name }); i >= 0 && err == nil {
		return arc, &all[i], nil
	}
	return nil, nil, cmp.Or[error](err, errNoMirror.With(service.WithoutCredentials(name)))
}

// Get returns one mirror.
func (svc Service) Get(ctx context.Context, name string) (Mirror, error) {
	arc, m, err := svc.find(ctx, service.View, name)
	if err != nil {
		return Mirror{}, err
	}
	return svc.describe(ctx, arc, m)
}

// Remove stops keeping a mirror. Its index stays as it is.
func (svc Service) Remove(ctx context.Context, name string) error {
	arc, m, err := svc.find(ctx, service.Edit, name)
	if err != nil {
		return err
	}
	return arc.Mirrors.RemoveMirror(ctx, m.ID)
}

// Sync brings the caller's mirrors up to date, and returns how each then stands.
func (svc Service) Sync(ctx context.Context) ([]Mirror, error) {
	arc, all, err := svc.visible(ctx, service.Edit)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	if err := svc.Mirrors.Sync(ctx, arc, all); err != nil {
		return nil, err
	}
	return svc.All(ctx)
}

func (svc Service) describe(ctx context.Context, arc *archive.Archive, m *source.Mirror) (Mirror, error) {
	address, _ := mirror.ParseAddress(m.Address) // it was checked when it was added
	record := Mirror{
		Name: m.Name, URL: address.String(), Source: m.SourceURL, Org: m.Org, Status: InStep, Sequence: m.Through, Written: m.Written, Checked: m.Checked,
		Problem: m.Failure, Failures: m.Failures, FailingSince: m.FailingSince, NextAttempt: clock.WholeSeconds(m.NextAttempt), Created: m.Created,
	}
	if s, exists, err := arc.Content.Snapshot(ctx, m.Source); err != nil {
		return record, err
	} else if exists && svc.Caller.Sees(s.Org) {
		record.Source = s.Name
	}
	next, err := arc.Log.DocumentEventsAfter(ctx, m.Through, 1)
	if len(next) > 0 {
		record.Behind, err = arc.Log.CountAfter(ctx, m.Through)
		waiting := min(svc.Clock.Now().Sub(next[0].Time), svc.Clock.Now().Sub(m.Created))
		record.Status, record.LagSeconds = Behind, int64(max(waiting, 0).Seconds())
	}
	if m.Failure != nil {
		record.Status, record.Cause = Failing, m.Failure.Error()
	} else if m.Filling() {
		record.Status = Filling
	}
	return record, err
}

var (
	errName = problem.Define(problem.Invalid, "mirror_name", problem.Text{
		EN: "a mirror’s name has up to 64 letters, digits, dots and dashes, and no space",
		IT: "il nome di una copia ha fino a 64 lettere, cifre, punti e trattini, senza spazi",
		RU: "имя зеркала — до 64 букв, цифр, точек и дефисов, без пробелов",
	})
	errExists = problem.Define(problem.Invalid, "mirror_exists",
		problem.Text{EN: "there is already a mirror {1}", IT: "esiste già una copia {1}", RU: "зеркало {1} уже есть"},
		problem.Remedy{EN: "choose another name, or remove that one first", IT: "scegli un altro nome, o prima elimina quella", RU: "выберите другое имя или сначала удалите его"})
	errTooMany = problem.Define(problem.Invalid, "too_many_mirrors",
		problem.Text{EN: "an organisation has at most {1} mirrors", IT: "un’organizzazione ha al massimo {1} copie", RU: "у организации не больше {1} зеркал"},
		problem.Remedy{EN: "remove one first", IT: "prima eliminane una", RU: "сначала удалите одно"})
	errNoMirror = problem.Define(problem.NotFound, "no_mirror",
		problem.Text{EN: "there is no mirror {1:q}", IT: "non esiste la copia {1:q}", RU: "зеркала {1:q} нет"},
		problem.Remedy{EN: "see the list of mirrors", IT: "vedi l’elenco delle copie", RU: "см. список зеркал", CLI: "see `freshet mirror list`"})
)
