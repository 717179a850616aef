package app

import (
	"context"
	"errors"
)

// ServeDeliveries does once what a server does for subscriptions.
func (a *App) ServeDeliveries(ctx context.Context) error {
	err := a.matchNew(ctx)
	ids, dueErr := a.dueRoutes(ctx, 100)
	return errors.Join(err, dueErr, a.deliverRoutes(ctx, ids))
}

// RunBot is runBot.
func (a *App) RunBot(ctx context.Context) error { return a.runBot(ctx) }

// PollBot has the bot read once, and reports whether it was this process's turn.
func (a *App) PollBot(ctx context.Context) (bool, error) {
	b, err := a.newBot(ctx)
	if err != nil {
		return false, err
	}
	return b.Poll(ctx)
}
