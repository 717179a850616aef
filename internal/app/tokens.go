package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/freshet/freshet/internal/source"
)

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

// CreateToken makes a token. Its role is Admin unless one is given.
func (a *App) CreateToken(ctx context.Context, name string, role Role, org string) (NewToken, error) {
	role = cmp.Or(role, Admin)
	org, err := a.caller.orgFor(org)
	if err := cmp.Or(a.caller.mayEdit(), err, source.CheckName("the name", name)); err != nil {
		return NewToken{}, err
	}
	if role != Admin && role != Viewer {
		return NewToken{}, source.Invalidf("--role %q: use admin or viewer", role)
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return NewToken{}, err
	}
	token, secret := source.Token{Name: name, Role: string(role), Org: org, Created: wholeSeconds(a.clock.Now())}, tokenPrefix+rand.Text()
	if added, err := arc.AddToken(ctx, token, hashOf(secret)); !added {
		return NewToken{}, cmp.Or(err, source.Invalidf("the name %s is taken: choose another, or revoke that token first", name))
	}
	return NewToken{token, secret}, nil
}

// Tokens returns the tokens, by name.
func (a *App) Tokens(ctx context.Context) ([]source.Token, error) {
	if err := a.caller.mayEdit(); err != nil {
		return nil, err
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, err
	}
	tokens, err := arc.Tokens(ctx)
	return slices.DeleteFunc(tokens, func(t source.Token) bool { return !a.caller.sees(t.Org) }), err
}

// RevokeToken deletes a token, and returns it. It is refused from the next request on.
func (a *App) RevokeToken(ctx context.Context, name string) (source.Token, error) {
	tokens, err := a.Tokens(ctx)
	i := slices.IndexFunc(tokens, func(t source.Token) bool { return t.Name == name })
	if err != nil || i < 0 {
		return source.Token{}, cmp.Or(err, notFoundf("no token is named %q: `freshet token list` shows them all", name))
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return source.Token{}, err
	}
	return tokens[i], arc.RemoveToken(ctx, name)
}
