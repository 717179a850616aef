package app

import (
	"context"
	"errors"
	"net/http"

	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/watch/fediverse"
)

// The ActivityPub actor's paths, which are open to anyone, and the terms of its documents.
const (
	ActorPath           = fediverse.ActorPath
	InboxPath           = fediverse.InboxPath
	OutboxPath          = fediverse.OutboxPath
	ActivityContentType = fediverse.ContentType
	MaxActivityBytes    = fediverse.MaxActivityBytes
)

// ActivityError says why the inbox has turned an activity away.
type ActivityError = fediverse.RefusalError

func (a *App) follower(arc *archive.Archive) *fediverse.Follower {
	return &fediverse.Follower{Desk: a.pushDesk(arc), Fetcher: a.fetcher, Key: arc.ActorKey, AllowPrivate: a.config.AllowPrivate}
}

// publicArchive is the archive for what exists only under a public address.
func (a *App) publicArchive(ctx context.Context) (*archive.Archive, error) {
	if a.config.PublicURL == "" {
		return nil, notFoundf("this server has no public address: start it with --public-url")
	}
	return a.archive(ctx)
}

// Actor returns the document of Freshet's ActivityPub actor.
func (a *App) Actor(ctx context.Context) ([]byte, error) {
	arc, err := a.publicArchive(ctx)
	if err != nil {
		return nil, err
	}
	return a.follower(arc).Actor(ctx)
}

// Outbox returns the actor's outbox.
func (a *App) Outbox(ctx context.Context) ([]byte, error) {
	arc, err := a.publicArchive(ctx)
	if err != nil {
		return nil, err
	}
	return a.follower(arc).Outbox()
}

// WebFinger leads from the actor's handle to its document.
func (a *App) WebFinger(ctx context.Context, resource string) ([]byte, error) {
	arc, err := a.publicArchive(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := a.follower(arc).WebFinger(resource)
	if err == nil && answer == nil {
		err = notFoundf("the only account here is freshet")
	}
	return answer, err
}

// ReceiveActivity takes what is posted to the actor's inbox. Its signature stands in for a caller.
func (a *App) ReceiveActivity(ctx context.Context, header http.Header, read func() ([]byte, error)) error {
	arc, err := a.publicArchive(ctx)
	if err != nil {
		return err
	}
	body, err := read()
	if err != nil {
		return err
	}
	switch err = a.follower(arc).Receive(ctx, header, body); {
	case errors.As(err, new(activity.SkipError)):
		a.config.Log.Debug("skipped an activity", "reason", err)
		return nil
	case errors.As(err, new(ActivityError)):
		a.config.Log.Debug("refused an activity", "reason", err)
		return err
	}
	a.pushed()
	return err
}
