package pushes

import (
	"context"
	"errors"
	"net/http"

	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/ingest/fediverse"
	"github.com/freshet/freshet/internal/problem"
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

// Actor returns the document of Freshet's ActivityPub actor.
func (svc Service) Actor(ctx context.Context) ([]byte, error) {
	arc, err := svc.PublicArchive(ctx)
	if err != nil {
		return nil, err
	}
	return svc.Follower(arc).Actor(ctx)
}

// Outbox returns the actor's outbox.
func (svc Service) Outbox(ctx context.Context) ([]byte, error) {
	arc, err := svc.PublicArchive(ctx)
	if err != nil {
		return nil, err
	}
	return svc.Follower(arc).Outbox()
}

// WebFinger leads from the actor's handle to its document.
func (svc Service) WebFinger(ctx context.Context, resource string) ([]byte, error) {
	arc, err := svc.PublicArchive(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := svc.Follower(arc).WebFinger(resource)
	if err == nil && answer == nil {
		err = problem.Errorf(problem.NotFound, "the only account here is freshet")
	}
	return answer, err
}

// ReceiveActivity takes what is posted to the actor's inbox. Its signature stands in for a caller.
func (svc Service) ReceiveActivity(ctx context.Context, header http.Header, read func() ([]byte, error)) error {
	arc, err := svc.PublicArchive(ctx)
	if err != nil {
		return err
	}
	body, err := read()
	if err != nil {
		return err
	}
	switch err = svc.Follower(arc).Receive(ctx, header, body); {
	case errors.As(err, new(activity.SkipError)):
		svc.Log.Debug("skipped an activity", "reason", err)
		return nil
	case errors.As(err, new(ActivityError)):
		svc.Log.Debug("refused an activity", "reason", err)
		return err
	}
	svc.wakeWorker()
	return err
}
