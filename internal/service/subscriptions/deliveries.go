package subscriptions

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/deliver"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/worker"
)

// DeliveryResult is what one try did for one destination.
type DeliveryResult = deliver.Result

// Deliver does once what a server does all the time: it matches the new events, and sends what is due
// to each destination until that is all or the destination fails.
func (svc Service) Deliver(ctx context.Context) ([]DeliveryResult, error) {
	arc, err := svc.Archive(ctx, service.Administer)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(svc.FinishBackfills(ctx), svc.Sender.Dispatcher(arc).MatchNew(ctx)); err != nil {
		return nil, err
	}
	ids, err := svc.Sender.DueRoutes(ctx, arc.Outbox, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	return svc.Sender.Deliver(ctx, arc.Outbox, ids, deliver.Round{Length: worker.LastRound, Last: true})
}

// Retry puts what was set aside back in line, and has the destinations that fail or have
// paused try again. It sends for a few seconds itself, and leaves the rest to the server or the next crawl.
func (svc Service) Retry(ctx context.Context, ref string) ([]DeliveryResult, error) {
	arc, s, err := svc.find(ctx, service.Edit, ref)
	if err != nil {
		return nil, err
	}
	if s.Paused {
		return nil, errPaused.With(s.Name)
	}
	var ids []int64
	for _, r := range s.Routes {
		ids, err = append(ids, r.ID), errors.Join(err, arc.Outbox.RetrySetAside(ctx, r.ID, svc.Clock.Now()))
	}
	if err := errors.Join(err, arc.Outbox.WakeRoutes(ctx, s.ID, svc.Clock.Now())); err != nil {
		return nil, err
	}
	results, err := svc.Sender.Deliver(ctx, arc.Outbox, ids, deliver.Round{Length: worker.ShortRound, Last: true})
	names := destination.Names(s.Routes)
	for i := range results {
		results[i].Destination = names[results[i].DestinationID]
	}
	return append([]DeliveryResult{}, results...), err
}

// Test sends a sample to each destination, past its backlog. A result without an Error arrived.
func (svc Service) Test(ctx context.Context, ref string) ([]DeliveryResult, error) {
	_, s, err := svc.find(ctx, service.Edit, ref)
	if err != nil {
		return nil, err
	}
	if len(s.Routes) == 0 {
		return nil, errNoDestination.With(s.Name)
	}
	now := svc.Clock.Now()
	parcel := channel.Parcel{Subscription: s.Name, Events: []event.Event{message.Sample(now)}, Secrets: s.Secrets(now), Template: s.Template}
	results, names := make([]DeliveryResult, len(s.Routes)), destination.Names(s.Routes)
	var group sync.WaitGroup
	for i, r := range s.Routes {
		group.Go(func() {
			sender, _, err := svc.Sender.Open(r)
			if err == nil {
				err = errors.Join(sender.Send(ctx, parcel), sender.Close())
			}
			if results[i] = (DeliveryResult{Subscription: s.Name, Destination: names[r.ID], DestinationID: r.ID, Delivered: 1}); err != nil {
				results[i].Delivered, results[i].Error, results[i].Problem = 0, err.Error(), problem.From(err)
			}
		})
	}
	group.Wait()
	return results, ctx.Err()
}

var (
	errPaused = problem.Define(problem.Invalid, "paused",
		problem.Text{EN: "{1} is paused", IT: "{1} è in pausa", RU: "{1} приостановлена"},
		problem.Remedy{EN: "resume it first", IT: "prima riattivala", RU: "сначала возобновите её"})
	errNoDestination = problem.Define(problem.Invalid, "no_destination",
		problem.Text{EN: "{1} has no destination", IT: "{1} non ha destinazioni", RU: "у {1} нет получателей"},
		problem.Remedy{EN: "give it one", IT: "aggiungine una", RU: "добавьте получателя", CLI: "give it one with `freshet sub set {1} --to DEST`"})
)
