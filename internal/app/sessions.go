package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/problem"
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
func (a *App) OpenSession(ctx context.Context) (string, error) {
	return a.addSession(ctx, a.caller.Name, false, SessionLife)
}

func (a *App) addSession(ctx context.Context, token string, link bool, life time.Duration) (string, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return "", err
	}
	secret, now := rand.Text(), a.clock.Now()
	return secret, arc.AddSession(ctx, archive.Session{Hash: hashOf(secret), Token: token, Link: link, Expires: now.Add(life)}, now)
}

// ResumeSession returns Freshet as the holder of a session may use it.
func (a *App) ResumeSession(ctx context.Context, secret string) (*App, error) {
	return a.holderOf(ctx, secret, false)
}

func (a *App) holderOf(ctx context.Context, secret string, link bool) (*App, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, err
	}
	token, found, err := arc.SessionToken(ctx, hashOf(secret), link, a.clock.Now())
	if !found {
		return nil, cmp.Or(err, ErrNoSession)
	}
	return a.As(Caller{Name: token.Name, Role: Role(token.Role), Org: token.Org, Remote: true}), nil
}

// CloseSession ends a session, or uses up a link. The error is ErrNoSession if that has been done already.
func (a *App) CloseSession(ctx context.Context, secret string) error {
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	if removed, err := arc.RemoveSession(ctx, hashOf(secret)); !removed {
		return cmp.Or(err, ErrNoSession)
	}
	return nil
}

// UseLink is SignIn with the code of a one-time link.
func (a *App) UseLink(ctx context.Context, code string) (*App, error) {
	holder, err := a.holderOf(ctx, code, true)
	if err == nil {
		err = a.CloseSession(ctx, code)
	}
	if err != nil {
		return nil, err
	}
	return holder, nil
}

// FirstLink returns the code of a one-time link that signs in as an administrator, if there is no other
// way in: nobody has made a token, and no browser is signed in. Otherwise it returns "".
func (a *App) FirstLink(ctx context.Context) (string, error) {
	tokens, err := a.Tokens(ctx)
	if err = cmp.Or(a.caller.mayAdminister(), err); err != nil || len(tokens) > 1 || len(tokens) == 1 && tokens[0].Name != archive.FirstToken {
		return "", err
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return "", err
	}
	if signedIn, err := arc.HasSessions(ctx, a.clock.Now()); err != nil || signedIn {
		return "", err
	}
	// The name is taken if this is a later start, or another server is starting too.
	if _, err := a.CreateToken(ctx, archive.FirstToken, Admin, ""); err != nil && !problem.Is(err, problem.Invalid) {
		return "", err
	}
	return a.addSession(ctx, archive.FirstToken, true, linkLife)
}
