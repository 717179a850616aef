// Package accounts keeps the tokens and the sessions, and tells who a caller is.
package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
)

// Service acts for one caller.
type Service struct {
	service.Access
	Limiter *Limiter
}

// tokenPrefix lets people and secret scanners recognise a token.
const tokenPrefix = "fsh_"

// NewToken is a token that has just been made, with the secret that is not kept.
type NewToken struct {
	source.Token
	Secret string `json:"token"`
}

// A token is 130 random bits, so a slow hash would add nothing.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// CreateToken makes a token. Its role is admin unless one is given.
func (svc Service) CreateToken(ctx context.Context, name string, role service.Role, org string) (NewToken, error) {
	role = cmp.Or(role, service.Admin)
	arc, err := svc.Archive(ctx, service.Edit)
	if err != nil {
		return NewToken{}, err
	}
	org, err = svc.Caller.OrgFor(org)
	if err := cmp.Or(err, source.CheckName("the name", name)); err != nil {
		return NewToken{}, err
	}
	if role != service.Admin && role != service.Viewer {
		return NewToken{}, source.NotOneOf("role", string(role), "admin", "viewer")
	}
	token, secret := source.Token{Name: name, Role: string(role), Org: org, Created: clock.WholeSeconds(svc.Clock.Now())}, tokenPrefix+rand.Text()
	if added, err := arc.Accounts.AddToken(ctx, token, hashOf(secret)); !added {
		return NewToken{}, cmp.Or(err, source.Invalidf("the name %s is taken: choose another, or revoke that token first", name))
	}
	return NewToken{token, secret}, nil
}

// Tokens returns the tokens, by name.
func (svc Service) Tokens(ctx context.Context) ([]source.Token, error) {
	arc, err := svc.Archive(ctx, service.Edit)
	if err != nil {
		return nil, err
	}
	tokens, err := arc.Accounts.Tokens(ctx)
	return slices.DeleteFunc(tokens, func(t source.Token) bool { return !svc.Caller.Sees(t.Org) }), err
}

// RevokeToken deletes a token, and returns it. It is refused from the next request on.
func (svc Service) RevokeToken(ctx context.Context, name string) (source.Token, error) {
	tokens, err := svc.Tokens(ctx)
	i := slices.IndexFunc(tokens, func(t source.Token) bool { return t.Name == name })
	if err != nil || i < 0 {
		return source.Token{}, cmp.Or(err, problem.Errorf(problem.NotFound, "no token is named %q: `freshet token list` shows them all", name))
	}
	arc, err := svc.Archive(ctx, service.Edit)
	if err != nil {
		return source.Token{}, err
	}
	return tokens[i], arc.Accounts.RemoveToken(ctx, name)
}

func callerOf(token source.Token) service.Caller {
	return service.Caller{Name: token.Name, Role: service.Role(token.Role), Org: token.Org, Remote: true}
}
