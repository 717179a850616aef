package fediverse

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/extract/post"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// MaxActivityBytes bounds what the inbox takes, and maxDocumentBytes what is fetched.
	MaxActivityBytes = 1 << 20
	maxDocumentBytes = 4 << 20
	maxIDBytes       = 2000
	maxKeyBytes      = 4 << 10
	maxKeys          = 8
	accept           = ContentType + `, application/ld+json; profile="` + streams + `"`
)

// remote fetches ActivityPub documents. It trusts an object only if it comes from the origin of its id.
type remote struct {
	get  ingest.Get
	sign func(*http.Request)
	// authors spares a poll from fetching one twice.
	authors map[string]*activity.Object
}

func (f *Follower) remote(ctx context.Context, get ingest.Get) (*remote, error) {
	sign, err := f.signer(ctx, nil)
	return &remote{get: get, sign: sign, authors: map[string]*activity.Object{}}, err
}

// isPermanent reports whether fetching again would end the same way.
func isPermanent(err error) bool {
	failure, _ := errors.AsType[*fetch.Error](err)
	return errors.As(err, new(activity.SkipError)) ||
		failure != nil && slices.Contains([]fetch.ErrorKind{fetch.Guarded, fetch.TooLarge, fetch.Redirects}, failure.Kind)
}

func skipf(format string, args ...any) error { return activity.SkipError(fmt.Sprintf(format, args...)) }

func (r *remote) download(ctx context.Context, address, mediaType string) (*fetch.Response, error) {
	target, err := weburl.Parse(address)
	if err != nil || len(address) > maxIDBytes {
		return nil, skipf("%.100q is no web address", address)
	}
	response, err := r.get(ctx, fetch.Request{URL: target, MaxBytes: maxDocumentBytes, Prepare: func(out *http.Request) {
		out.Header.Set("Accept", mediaType)
		r.sign(out)
	}})
	if err != nil || response.Status == http.StatusOK {
		return response, err
	}
	answer := fmt.Sprintf("%s answered %d %s", target.Key(), response.Status, http.StatusText(response.Status))
	switch {
	case response.Status >= http.StatusInternalServerError, response.Status == http.StatusTooManyRequests:
		return nil, ingest.ErrAnswered.With(target.Key(), ingest.StatusText(response.Status))
	case response.Status == http.StatusUnauthorized:
		return nil, activity.SkipError(answer + ": it wants signed requests, which only `freshet serve` with --public-url can make")
	}
	return nil, activity.SkipError(answer)
}

// document returns the object at an address. One that claims an id elsewhere is fetched from there.
func (r *remote) document(ctx context.Context, address string) (*activity.Object, error) {
	for range 2 {
		response, err := r.download(ctx, address, accept)
		if err != nil {
			return nil, err
		}
		o, err := activity.Parse(response.Body)
		if err != nil {
			return nil, skipf("%s: %v", response.URL.Key(), err)
		}
		if o.ID == "" || sameOrigin(o.ID, response.URL.String()) {
			return o, nil
		}
		address = o.ID
	}
	return nil, skipf("%.100q is not served by its own host", address)
}

func sameOrigin(a, b string) bool {
	first, err := weburl.Parse(a)
	second, otherErr := weburl.Parse(b)
	return err == nil && otherErr == nil && first.Origin() == second.Origin()
}

// resolve returns an embedded object as it is if it has the account's origin. Otherwise it fetches the object from its
// own.
func (r *remote) resolve(ctx context.Context, o *activity.Object, account string) (*activity.Object, error) {
	if !o.IsReference() && sameOrigin(o.ID, account) {
		return o, nil
	}
	return r.document(ctx, o.ID)
}

// item returns the post that an account's Create, Update or Announce is about.
func (r *remote) item(ctx context.Context, act, account *activity.Object) (source.Item, error) {
	switch objection := act.Objection(); {
	case objection != "":
		return source.Item{}, skipf("the activity says %s", objection)
	case act.Type == "Announce":
		return r.shared(ctx, act, account)
	case act.Type != "Create" && act.Type != "Update":
		return source.Item{}, skipf("%.40q activities are not read", act.Type)
	}
	own, err := r.resolve(ctx, act.Object.One(), account.ID)
	if err != nil {
		return source.Item{}, err
	}
	if !sameOrigin(own.ID, account.ID) || len(own.AttributedTo) > 0 && !own.AttributedTo.Has(account.ID) {
		return source.Item{}, activity.SkipError("the post is another account's")
	}
	if len(own.To)+len(own.CC) == 0 {
		own.To = act.To
	}
	return own.Item(account)
}

// shared applies the consent of the post's author, who has not been followed.
func (r *remote) shared(ctx context.Context, act, account *activity.Object) (source.Item, error) {
	o := act.Object.One()
	if o.Type == "Create" || o.Type == "Update" { // a group passes on its members' activities
		o = o.Object.One()
	}
	if !act.IsPublic() {
		return source.Item{}, activity.SkipError("the post was not shared in public")
	}
	var err error
	if o.IsReference() || o.IsPost() {
		if o, err = r.resolve(ctx, o, account.ID); err != nil {
			return source.Item{}, err
		}
	}
	if !o.IsPost() {
		return source.Item{}, skipf("a shared %.40q is no post", o.Type)
	}
	id := o.AttributedTo.One().ID
	if !sameOrigin(id, o.ID) {
		return source.Item{}, activity.SkipError("the shared post is not on its author's server")
	}
	if r.authors[id] == nil {
		if r.authors[id], err = r.document(ctx, id); err != nil {
			return source.Item{}, err
		}
	}
	item, err := o.Item(r.authors[id])
	if err == nil {
		post.Draft{Attributes: item.Attributes}.Add(post.SharedBy, account.Handle())
	}
	return item, err
}

// offerOf says how to follow an account. Only keys that the account itself lists, as its own, count.
func offerOf(account *activity.Object) *source.PushOffer {
	inbox, err := weburl.Parse(account.Inbox.One().ID)
	if _, idErr := weburl.Parse(account.ID); err != nil || idErr != nil || post.Tidy(account.ID) != account.ID ||
		max(len(account.ID), len(inbox.String()), len(account.PreferredUsername)) > maxIDBytes {
		return &source.PushOffer{}
	}
	offer := &source.PushOffer{Protocol: source.ByActivityPub, Endpoint: inbox, Topic: account.ID, Handle: account.PreferredUsername}
	for i := range account.PublicKey[:min(len(account.PublicKey), maxKeys)] {
		if key := &account.PublicKey[i]; key.Owner == account.ID && len(key.PublicKeyPEM) <= maxKeyBytes {
			offer.Keys = append(offer.Keys, key.PublicKeyPEM)
		}
	}
	return offer
}
