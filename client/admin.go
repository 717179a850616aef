package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
)

// MirrorSettings describe an outside search index, such as "meilisearch://KEY@HOST/INDEX". Source and Org narrow what it holds.
type MirrorSettings struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	Source string `json:"source,omitempty"`
	Org    string `json:"org,omitempty"`
}

// Mirror is an index that the server keeps in step. Its credentials are masked.
type Mirror struct {
	MirrorSettings
	// Status is ok, behind, filling or failing, for the Cause given.
	Status string `json:"status"`
	Cause  string `json:"cause,omitempty"`
	// Behind counts the events that it has yet to follow, and LagSeconds is the age of the first.
	Behind     int64 `json:"behind"`
	LagSeconds int64 `json:"lag_seconds"`
}

// Mirrors lists them by name.
func (c *Client) Mirrors(ctx context.Context) iter.Seq2[Mirror, error] {
	return list[Mirror](ctx, c, "/mirrors")
}

// Mirror returns one mirror.
func (c *Client) Mirror(ctx context.Context, name string) (Mirror, error) {
	return call[Mirror](ctx, c, http.MethodGet, "/mirrors/"+url.PathEscape(name), nil)
}

// AddMirror has the server fill an index and keep it in step.
func (c *Client) AddMirror(ctx context.Context, settings MirrorSettings) (Mirror, error) {
	return call[Mirror](ctx, c, http.MethodPost, "/mirrors", settings)
}

// RemoveMirror stops that, and leaves the index as it is.
func (c *Client) RemoveMirror(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, "/mirrors/"+url.PathEscape(name), nil, nil)
}

// Token is a key to the API. Its Role is admin or viewer, and Org, if set, is all that it sees.
type Token struct {
	Name string `json:"name"`
	Role string `json:"role,omitempty"`
	Org  string `json:"org,omitempty"`
}

// Tokens lists them by name.
func (c *Client) Tokens(ctx context.Context) iter.Seq2[Token, error] {
	return list[Token](ctx, c, "/tokens")
}

// CreateToken makes a token and returns its secret, which cannot be read again.
func (c *Client) CreateToken(ctx context.Context, token Token) (string, error) {
	made, err := call[struct{ Token string }](ctx, c, http.MethodPost, "/tokens", token)
	return made.Token, err
}

// RevokeToken ends a token at once.
func (c *Client) RevokeToken(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, "/tokens/"+url.PathEscape(name), nil, nil)
}
