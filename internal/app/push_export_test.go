package app

import (
	"context"
	"errors"
)

// ServePushes does once what a worker does for pushes and for the hub.
func (a *App) ServePushes(ctx context.Context) error {
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	running := a.newErrands()
	defer running.wait()
	return errors.Join(arc.MovePushes(ctx, a.config.PublicURL), a.askForPushes(ctx, arc, running), a.matchNew(ctx), a.serveReaders(ctx, arc, running))
}
