// Package fediverse reads accounts of the Fediverse over ActivityPub: by polling their outboxes and,
// with a public address, by following them as a service actor.
package fediverse

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"strings"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/httpsig"
	"github.com/freshet/freshet/internal/ingest/push"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The paths of our actor, below the public address.
const (
	ActorPath  = "/activitypub/actor"
	InboxPath  = "/activitypub/inbox"
	OutboxPath = "/activitypub/outbox"
	followPath = "/activitypub/follows/"
)

// ContentType is that of ActivityPub's documents.
const ContentType = "application/activity+json"

const (
	username = "freshet"
	streams  = "https://www.w3.org/ns/activitystreams"
	keyBits  = 2048
)

// Follower is Freshet's actor. Without a Base it can only poll.
type Follower struct {
	push.Tracker
	Fetcher *fetch.Fetcher
	// Key returns the actor's private key, which generate makes the first time.
	Key func(ctx context.Context, generate func() ([]byte, error)) ([]byte, error)
	// AllowPrivate lets the inboxes and keys of a private source be private too.
	AllowPrivate bool
}

func (f *Follower) id() string    { return f.Base + ActorPath }
func (f *Follower) keyID() string { return f.id() + "#main-key" }

func (f *Follower) key(ctx context.Context) (*rsa.PrivateKey, error) {
	stored, err := f.Key(ctx, func() ([]byte, error) {
		key, err := rsa.GenerateKey(rand.Reader, keyBits)
		if err != nil {
			return nil, err
		}
		return x509.MarshalPKCS1PrivateKey(key), nil
	})
	if err != nil {
		return nil, err
	}
	return x509.ParsePKCS1PrivateKey(stored)
}

// signer returns what signs a request with this body. Without a public address no one could check
// a signature, so it adds none.
func (f *Follower) signer(ctx context.Context, body []byte) (func(*http.Request), error) {
	if f.Base == "" {
		return func(*http.Request) {}, nil
	}
	key, err := f.key(ctx)
	return func(r *http.Request) { httpsig.Sign(r, body, f.keyID(), key, f.Clock.Now()) }, err
}

// Actor returns the actor's document.
func (f *Follower) Actor(ctx context.Context) ([]byte, error) {
	key, err := f.key(ctx)
	if err != nil {
		return nil, err
	}
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		return nil, err
	}
	type publicKey struct {
		ID    string `json:"id"`
		Owner string `json:"owner"`
		PEM   string `json:"publicKeyPem"`
	}
	return json.Marshal(struct {
		Context  []string  `json:"@context"`
		ID       string    `json:"id"`
		Type     string    `json:"type"`
		Username string    `json:"preferredUsername"`
		Name     string    `json:"name"`
		Summary  string    `json:"summary"`
		Inbox    string    `json:"inbox"`
		Outbox   string    `json:"outbox"`
		Key      publicKey `json:"publicKey"`
	}{
		[]string{streams, "https://w3id.org/security/v1"}, f.id(), "Service", username, "Freshet",
		"<p>Reads the public posts of the accounts that it follows, for alerts and search. To be left alone, block it or put nobot, as a hashtag, in your profile.</p>",
		f.Base + InboxPath, f.Base + OutboxPath,
		publicKey{f.keyID(), f.id(), string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))},
	})
}

// Outbox returns the actor's outbox, which is empty.
func (f *Follower) Outbox() ([]byte, error) {
	return json.Marshal(struct {
		outgoing
		Total int `json:"totalItems"`
	}{outgoing: outgoing{Context: streams, ID: f.Base + OutboxPath, Type: "OrderedCollection"}})
}

// WebFinger describes the actor (RFC 7033). It returns nil for any other resource.
func (f *Follower) WebFinger(resource string) ([]byte, error) {
	base, err := weburl.Parse(f.Base)
	if err != nil {
		return nil, err
	}
	subject := "acct:" + username + "@" + base.Host()
	if !strings.EqualFold(resource, subject) && resource != f.id() {
		return nil, nil
	}
	type link struct {
		Rel  string `json:"rel"`
		Type string `json:"type"`
		Href string `json:"href"`
	}
	return json.Marshal(struct {
		Subject string `json:"subject"`
		Links   []link `json:"links"`
	}{subject, []link{{"self", ContentType, f.id()}}})
}

// outgoing is an activity of ours.
type outgoing struct {
	Context string `json:"@context,omitempty"`
	ID      string `json:"id"`
	Type    string `json:"type"`
	Actor   string `json:"actor,omitempty"`
	// Object is an address or another activity.
	Object any `json:"object,omitempty"`
}

func followID(p *source.Push) string { return p.Base + followPath + p.Token }

// session reaches what an account names: its inbox, its key, and the posts that it shares.
func (f *Follower) session(ctx context.Context, p *source.Push) (*fetch.Session, error) {
	profile, err := f.Profile(ctx, p)
	if err != nil {
		return nil, err
	}
	profile.AllowPrivate = profile.AllowPrivate && f.AllowPrivate
	return f.Fetcher.Session(profile), nil
}

// SendDue sends a Follow, or its Undo, if that is due. A Follow is repeated now and then, as a server
// stops delivering to one that has been down for a week.
func (f *Follower) SendDue(ctx context.Context, p *source.Push) error {
	if p.Leaving {
		// Another source, or the same one added anew, may need the follow.
		if others, err := f.Store.PushesOn(ctx, p.Topic); err != nil {
			return err
		} else if len(others) > 0 {
			return f.Store.DropPush(ctx, p.Token)
		}
	}
	delivered := false
	err := f.Send(ctx, p, func() error {
		activity := outgoing{ID: followID(p), Type: "Follow", Actor: f.id(), Object: p.Topic}
		if p.Leaving {
			activity = outgoing{ID: activity.ID + "/undo", Type: "Undo", Actor: f.id(), Object: activity}
		}
		err := f.send(ctx, p, activity)
		delivered = err == nil
		return err
	})
	switch {
	case err != nil || !delivered:
		return err
	case p.Leaving:
		return f.Store.DropPush(ctx, p.Token)
	}
	// A person may have to approve it, and is not to be pestered.
	_, err = f.Store.EditPush(ctx, p, func(*source.PushState) bool {
		if p.Attempts == 0 || p.Leaving {
			return false
		}
		p.Due = f.Clock.Now().Add(push.MaxRetryDelay)
		return true
	})
	return err
}

func (f *Follower) send(ctx context.Context, p *source.Push, activity outgoing) error {
	activity.Context = streams
	body, err := json.Marshal(activity)
	if err != nil {
		return err
	}
	sign, err := f.signer(ctx, body)
	if err != nil {
		return err
	}
	session, err := f.session(ctx, p)
	if err != nil {
		return err
	}
	defer session.Close()
	response, err := session.Post(ctx, fetch.Message{URL: p.Endpoint, Header: http.Header{"Content-Type": {ContentType}}, Body: body, Sign: sign})
	return push.Failure(response, err, privateInbox)
}
