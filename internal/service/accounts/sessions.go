package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/store/archive"
)

const (
	// SessionLife is how long a browser stays signed in.
	SessionLife = 30 * 24 * time.Hour
	linkLife    = 24 * time.Hour
)

// ErrNoSession is the answer to a session or link that has been used, has expired or has lost its token.
var ErrNoSession = errors.New("the session or link is no longer good: sign in with a token")

// OpenSession returns the secret of a new session with the caller's token, which any server on the archive accepts.
func (svc Service) OpenSession(ctx context.Context) (string, error) {
	return svc.addSession(ctx, svc.Caller.Name, false, SessionLife)
}

func (svc Service) addSession(ctx context.Context, token string, link bool, life time.Duration) (string, error) {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return "", err
	}
	secret, now := rand.Text(), svc.Clock.Now()
	return secret, arc.Accounts.AddSession(ctx, archive.Session{Hash: hashOf(secret), Token: token, Link: link, Expires: now.Add(life)}, now)
}

// ResumeSession returns the holder of a session.
func (svc Service) ResumeSession(ctx context.Context, secret string) (service.Caller, error) {
	return svc.holderOf(ctx, secret, false)
}

func (svc Service) holderOf(ctx context.Context, secret string, link bool) (service.Caller, error) {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return service.Caller{}, err
	}
	token, found, err := arc.Accounts.SessionToken(ctx, hashOf(secret), link, svc.Clock.Now())
	if !found {
		return service.Caller{}, cmp.Or(err, ErrNoSession)
	}
	return callerOf(token), nil
}

// CloseSession ends a session, or uses up a link. The error is ErrNoSession if that has been done already.
func (svc Service) CloseSession(ctx context.Context, secret string) error {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return err
	}
	if removed, err := arc.Accounts.RemoveSession(ctx, hashOf(secret)); !removed {
		return cmp.Or(err, ErrNoSession)
	}
	return nil
}

// UseLink is SignIn with the code of a one-time link.
func (svc Service) UseLink(ctx context.Context, code string) (service.Caller, error) {
	holder, err := svc.holderOf(ctx, code, true)
	if err == nil {
		err = svc.CloseSession(ctx, code)
	}
	if err != nil {
		return service.Caller{}, err
	}
	return holder, nil
}

// FirstLink returns the code of a one-time link that signs in as an administrator, if there is no other
// way in: nobody has made a token, and no browser is signed in. Otherwise it returns "".
func (svc Service) FirstLink(ctx context.Context) (string, error) {
	tokens, err := svc.Tokens(ctx)
	if err = cmp.Or(svc.Caller.May(service.Administer), err); err != nil || len(tokens) > 1 || len(tokens) == 1 && tokens[0].Name != archive.FirstToken {
		return "", err
	}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return "", err
	}
	if signedIn, err := arc.Accounts.HasSessions(ctx, svc.Clock.Now()); err != nil || signedIn {
		return "", err
	}
	// The name is taken if this is a later start, or another server is starting too.
	if _, err := svc.CreateToken(ctx, archive.FirstToken, service.Admin, ""); err != nil && !problem.Is(err, problem.Invalid) {
		return "", err
	}
	return svc.addSession(ctx, archive.FirstToken, true, linkLife)
}
