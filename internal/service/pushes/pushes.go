// Package pushes takes what other servers push: WebSub, ActivityPub and Telegram. Each request proves itself in place of a caller.
package pushes

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/freshet/freshet/internal/ingest/websub"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/worker"
)

// Service acts for one caller.
type Service struct{ service.Access }

// CallbackPath is followed by the token of a subscription at a hub. The token stands in for a caller.
const CallbackPath = websub.CallbackPath

// VerifyIntent returns the reply to a hub that asks a callback whether a request was meant.
func (svc Service) VerifyIntent(ctx context.Context, token string, query url.Values) (string, error) {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return "", err
	}
	reply, err := svc.Subscriber(arc).Verify(ctx, token, query)
	if errors.Is(err, websub.ErrUnknown) {
		return "", problem.Errorf(problem.NotFound, "%w", err)
	}
	svc.ScheduleChanged.Raise()
	return reply, err
}

// ReceivePush takes what a hub sends to a callback. A push that is not properly signed is dropped,
// and is no error.
func (svc Service) ReceivePush(ctx context.Context, token string, header http.Header, read func() ([]byte, error)) error {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return err
	}
	switch err = svc.Subscriber(arc).Receive(ctx, token, header, read); {
	case errors.Is(err, websub.ErrUnknown):
		return problem.Errorf(problem.NotFound, "%w", err)
	case errors.Is(err, websub.ErrSignature):
		svc.Log.Warn("dropped a push", "reason", err)
		return nil
	}
	svc.wakeWorker()
	return err
}

// RenewalTask returns the step of a server's task that asks hubs and inboxes for pushes, and renews their leases.
func (svc Service) RenewalTask(running *worker.Requests) func(context.Context) error {
	moved := false
	return func(ctx context.Context) error {
		arc, err := svc.Archive(ctx, service.Administer)
		if err == nil && !moved { // the public address may not be that of the last server
			err = arc.Schedules.MovePushes(ctx, svc.PublicURL)
		}
		if moved = err == nil; err != nil {
			return err
		}
		due, err := arc.Schedules.DuePushes(ctx, svc.Clock.Now(), worker.MaxRequests)
		for i := range due {
			running.Start(ctx, func() error {
				if due[i].Protocol == source.ByActivityPub {
					return svc.Follower(arc).SendDue(ctx, &due[i])
				}
				return svc.Subscriber(arc).SendDue(ctx, &due[i])
			})
		}
		return err
	}
}

// wakeWorker wakes this process's worker after a push.
func (svc Service) wakeWorker() {
	svc.EventsLogged.Raise()
	svc.ScheduleChanged.Raise()
}
