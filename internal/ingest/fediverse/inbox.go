package fediverse

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/extract/post"
	"github.com/freshet/freshet/internal/fetch/httpsig"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/ingest/push"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// followLease is how long an Accept is taken to hold.
	followLease = 30 * 24 * time.Hour
	// keyRefetchInterval spaces the fetches of a key that forged signatures can cause.
	keyRefetchInterval = 5 * time.Minute
)

// RefusalError is an activity that is turned away, with the status that says whether to send it again.
type RefusalError struct {
	Status int
	error
}

// Receive takes an activity that was posted to the inbox. The error is a RefusalError, an activity.SkipError
// for one that is taken and gives nothing, or the store's.
func (f *Follower) Receive(ctx context.Context, header http.Header, body []byte) error {
	inbox, err := weburl.Parse(f.Base + InboxPath)
	if err != nil {
		return err
	}
	request := httpsig.Request{Method: http.MethodPost, Scheme: inbox.Scheme(), Host: inbox.Host(), Target: inbox.RequestURI(), Header: header, Body: body}
	signature, err := httpsig.Read(&request, f.Clock.Now())
	if err != nil {
		return RefusalError{http.StatusUnauthorized, err}
	}
	act, err := activity.Parse(body)
	if err != nil {
		return RefusalError{http.StatusBadRequest, err}
	}
	follows, err := f.Store.PushesOn(ctx, act.Actor.One().ID)
	follows = slices.DeleteFunc(follows, func(p source.Push) bool { return p.Protocol != source.ByActivityPub || p.Base == "" })
	switch {
	case err != nil:
		return err
	case len(follows) == 0 && act.Type == "Delete": // servers tell everyone they know of these
		return activity.SkipError("the account is not followed")
	case len(follows) == 0:
		return RefusalError{http.StatusForbidden, errors.New("this server does not follow the account")}
	}
	if err := f.verify(ctx, &follows[0], signature); err != nil {
		return err
	}
	var skipped error
	for i := range follows {
		if err := f.handle(ctx, &follows[i], act); errors.As(err, new(activity.SkipError)) {
			skipped = err
		} else if err != nil {
			return err
		}
	}
	return skipped
}

// verify takes keys from the followed account's own document, and never from where a signature points.
func (f *Follower) verify(ctx context.Context, p *source.Push, signature httpsig.Signature) error {
	fits := func() bool { return slices.ContainsFunc(p.Keys, signature.MadeWith) }
	if fits() {
		return nil
	}
	forged, now := RefusalError{http.StatusUnauthorized, errors.New("the signature is not the account's")}, f.Clock.Now()
	if now.Sub(p.KeysRead) < keyRefetchInterval {
		return forged
	}
	mine, err := f.Store.EditPush(ctx, p, func(*source.PushState) bool {
		due := now.Sub(p.KeysRead) >= keyRefetchInterval
		p.KeysRead = now
		return due
	})
	if err != nil {
		return err
	} else if !mine {
		return forged
	}
	session, err := f.session(ctx, p)
	if err != nil {
		return err
	}
	defer session.Close()
	r, err := f.remote(ctx, session.Get)
	if err != nil {
		return err
	}
	account, err := r.document(ctx, p.Topic)
	if err != nil || account.ID != p.Topic {
		return forged
	}
	_, err = f.Store.EditPush(ctx, p, func(*source.PushState) bool {
		p.Keys = offerOf(account).Keys
		return true
	})
	if err == nil && !fits() {
		return forged
	}
	return err
}

// handle carries out a genuine activity of the account that p follows.
func (f *Follower) handle(ctx context.Context, p *source.Push, act *activity.Object) error {
	object := act.Object.One()
	switch aboutFollow := object.ID == followID(p) || object.Type == "Follow" && object.Actor.Has(f.id()); {
	case act.Type == "Accept" && aboutFollow:
		_, err := f.Store.EditPush(ctx, p, func(pushing *source.PushState) bool {
			if !p.Leaving {
				push.Grant(p, pushing, followLease, f.Clock.Now())
			}
			return !p.Leaving
		})
		return err
	case act.Type == "Reject" && aboutFollow, act.Type == "Block" && object.ID == f.id():
		return f.end(ctx, p, errFollowRefused)
	case act.Type == "Update" && object.ID == p.Topic:
		return f.profileUpdated(ctx, p, object)
	case p.Refused:
		return RefusalError{http.StatusForbidden, errors.New("this server no longer follows the account")}
	}
	s, _, exists, err := f.Store.Tracked(ctx, p.Source)
	if !exists {
		return err
	}
	if !push.Wanted(&s) {
		return f.Arrived(ctx, p, push.Arrival{Urgent: true})
	}
	view, err := f.view(ctx, &s, p, act)
	if err != nil {
		return err
	}
	outcome, err := f.Commit(ctx, &s, view)
	switch {
	case err != nil:
		return err
	case act.Type == "Delete" && object.ID == p.Topic:
		return f.end(ctx, p, errAccountDeleted)
	}
	return f.Arrived(ctx, p, push.Arrival{New: outcome.New})
}

func (f *Follower) end(ctx context.Context, p *source.Push, why *problem.Problem) error {
	_, err := f.Store.EditPush(ctx, p, func(*source.PushState) bool {
		push.Refuse(p, why, time.Time{})
		return !p.Leaving
	})
	return err
}

// profileUpdated requests a poll, which reads the account's keys and its consent again.
func (f *Follower) profileUpdated(ctx context.Context, p *source.Push, account *activity.Object) error {
	objects := account.Objection() != ""
	if err := f.Arrived(ctx, p, push.Arrival{PollRequest: true, Urgent: objects}); err != nil || !objects {
		return err
	}
	return f.Store.ReplacePush(ctx, p.Source, nil)
}

// view returns what an activity says about posts.
func (f *Follower) view(ctx context.Context, s *source.Source, p *source.Push, act *activity.Object) (view items.View, err error) {
	object := act.Object.One()
	switch {
	case act.Type == "Delete" && object.ID == p.Topic:
		return f.everythingDeleted(ctx, s)
	case act.Type == "Delete":
		return f.deleted(ctx, s, object.ID)
	case act.Type == "Announce" && object.Type == "Delete":
		return f.deleted(ctx, s, object.Object.One().ID)
	case act.Type == "Undo" && object.Type == "Announce":
		return f.unshared(ctx, s, object)
	case act.Type == "Announce":
		if undone, err := f.undone(ctx, s, act); undone || err != nil {
			return view, err
		}
	}
	session, err := f.session(ctx, p)
	if err != nil {
		return view, err
	}
	defer session.Close()
	r, err := f.remote(ctx, session.Get)
	if err != nil {
		return view, err
	}
	item, err := r.item(ctx, act, &activity.Object{ID: p.Topic, PreferredUsername: p.Handle})
	if isPermanent(err) {
		return view, activity.SkipError(err.Error())
	} else if err != nil {
		return view, RefusalError{http.StatusServiceUnavailable, fmt.Errorf("the post could not be fetched: %w", err)}
	}
	// An edit may be the first that is heard of a post from before the follow.
	published, _ := time.Parse(time.RFC3339, item.Attributes.First(event.Published))
	edit := act.Type == "Update" || object.Type == "Update"
	return items.View{Items: []source.Item{item}, Baseline: edit && published.Before(p.Created.Truncate(time.Second))}, nil
}

func (f *Follower) deleted(ctx context.Context, s *source.Source, id string) (items.View, error) {
	return items.View{Deleted: []string{id}}, f.saveTombstone(ctx, s, id)
}

func (f *Follower) everythingDeleted(ctx context.Context, s *source.Source) (view items.View, err error) {
	listed, err := f.Store.Items(ctx, s.ID, source.ItemQuery{Owners: []string{""}})
	for i := range listed.Records {
		view.Deleted = append(view.Deleted, listed.Records[i].Item.ID)
	}
	return view, err
}

// unshared removes a post that is no longer shared, unless it is the account's own.
func (f *Follower) unshared(ctx context.Context, s *source.Source, share *activity.Object) (items.View, error) {
	view := items.View{Deleted: []string{share.Object.One().ID}, Partial: true}
	trial, err := (&items.Tracker{Source: s, Store: f.Store}).Reconcile(ctx, view)
	if err != nil {
		return items.View{}, err
	} else if len(trial.Writes) == 0 {
		return items.View{}, f.saveTombstone(ctx, s, share.ID) // and not the post, which may be shared anew
	}
	if shown := trial.Writes[0].Record.Item.Attributes; shown[post.SharedBy] == nil || slices.Equal(shown[post.SharedBy], shown[event.Author]) {
		return items.View{}, nil
	}
	return view, nil
}
