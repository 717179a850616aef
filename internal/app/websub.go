package app

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/watch/websub"
)

// CallbackPath is followed by the token of a subscription at a hub. The token stands in for a caller.
const CallbackPath = websub.CallbackPath

func (a *App) subscriber(ctx context.Context) (*websub.Subscriber, error) {
	arc, err := a.archive(ctx)
	return &websub.Subscriber{Desk: a.pushDesk(arc), Fetcher: a.fetcher}, err
}

// VerifyIntent returns the reply to a hub that asks a callback whether a request was meant.
func (a *App) VerifyIntent(ctx context.Context, token string, query url.Values) (string, error) {
	subscriber, err := a.subscriber(ctx)
	if err != nil {
		return "", err
	}
	reply, err := subscriber.Verify(ctx, token, query)
	if errors.Is(err, websub.ErrUnknown) {
		return "", problem.Errorf(problem.NotFound, "%w", err)
	}
	a.scheduleChanged.raise()
	return reply, err
}

// ReceivePush takes what a hub sends to a callback. A push that is not properly signed is dropped,
// and is no error.
func (a *App) ReceivePush(ctx context.Context, token string, header http.Header, read func() ([]byte, error)) error {
	subscriber, err := a.subscriber(ctx)
	if err != nil {
		return err
	}
	switch err = subscriber.Receive(ctx, token, header, read); {
	case errors.Is(err, websub.ErrUnknown):
		return problem.Errorf(problem.NotFound, "%w", err)
	case errors.Is(err, websub.ErrSignature):
		a.config.Log.Warn("dropped a push", "reason", err)
		return nil
	}
	a.pushed()
	return err
}
