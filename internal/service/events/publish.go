package events

import (
	"context"
	"encoding/json"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
)

// MaxPublished is the most events that one call of Publish takes.
const MaxPublished = 1000

// Published says what became of an event that was published.
type Published struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	// Duplicate is true if an event with this source and id was there already, and so this one was left out.
	Duplicate bool `json:"duplicate"`
}

// Publish adds the caller's own CloudEvents, each in the JSON format, to the log, where subscriptions
// match them. It takes all or none. Those of a caller that is limited to an organisation become that organisation's.
func (svc Service) Publish(ctx context.Context, encoded []json.RawMessage) ([]Published, error) {
	arc, err := svc.Archive(ctx, service.Edit)
	if err != nil {
		return nil, err
	}
	if len(encoded) > MaxPublished {
		return nil, source.Invalidf("a batch is limited to %d events: send several", MaxPublished)
	}
	now, events := svc.Clock.Now(), make([]event.Event, len(encoded))
	for i, raw := range encoded {
		e, err := event.Decode(raw)
		if err != nil && len(encoded) > 1 {
			return nil, source.Invalidf("event %d of the batch: %w", i+1, err)
		} else if err != nil {
			return nil, source.Invalidf("%w", err)
		}
		if svc.Caller.Org != "" {
			e.Org = svc.Caller.Org
			e.Key = e.Fingerprint() // keeps it from taking an id that another organisation may use later
		}
		if e.Time.IsZero() {
			e.Time = now.UTC().Truncate(time.Second)
		}
		events[i] = e
	}
	if err := svc.checkSourceOwners(ctx, events); err != nil {
		return nil, err
	}
	isNew, err := arc.Log.Publish(ctx, events, now)
	if err != nil {
		return nil, err
	}
	svc.EventsLogged.Raise()
	receipts := make([]Published, len(events))
	for i, e := range events {
		receipts[i] = Published{ID: e.ID, Source: e.Source, Duplicate: !isNew[i]}
	}
	return receipts, nil
}

// checkSourceOwners keeps an organisation's events from passing for those of a source that is not its own.
func (svc Service) checkSourceOwners(ctx context.Context, events []event.Event) error {
	if svc.Caller.Org == "" {
		return nil
	}
	d, err := svc.Directory(ctx, service.View)
	if err != nil {
		return err
	}
	claimed := map[string]string{}
	for i := range events {
		for _, name := range []string{events[i].Source, events[i].SourceName} {
			claimed[query.SourceForm(name)] = name
		}
	}
	for i := range d.All {
		origin := d.All[i].Origin()
		for _, name := range []string{origin.Address, origin.Name} {
			if given, found := claimed[query.SourceForm(name)]; found && !svc.Caller.Sees(origin.Org) {
				return problem.Errorf(problem.Forbidden, "the source %q is not available to this organisation: publish under a name of your own", given)
			}
		}
	}
	return nil
}
