// Package client is a Go client of Freshet's HTTP API, with its events as types and a verifier of its webhooks.
// It needs only the standard library.
//
// A list is an iterator, which fetches more as it is read. It yields an error once, and then ends.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// maxErrorBytes bounds what is read of an error's body.
const maxErrorBytes = 64 << 10

// Client calls one server. It is safe for concurrent use.
type Client struct {
	// HTTPClient makes the requests. A Timeout of its own also cuts exports short, so prefer a context's deadline.
	HTTPClient *http.Client

	base, token string
}

// New returns a client of the server at an address such as "http://127.0.0.1:8080". `freshet token create` makes a token.
func New(server, token string) *Client {
	const prefix = "/api/v1"
	return &Client{HTTPClient: http.DefaultClient, base: strings.TrimSuffix(strings.TrimRight(server, "/"), prefix) + prefix, token: token}
}

// Error is a request that the server refused.
type Error struct {
	// Status is the HTTP status, and Detail names the cause.
	Status int
	Detail string
}

func (e *Error) Error() string { return fmt.Sprintf("freshet: %s (%d)", e.Detail, e.Status) }

// Do calls any route, such as "GET", "/attributes?org=north". It sends body as JSON and decodes the answer into result; either may be nil.
func (c *Client) Do(ctx context.Context, method, path string, body, result any) error {
	response, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if result == nil || response.StatusCode == http.StatusNoContent {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(result); err != nil {
		return fmt.Errorf("freshet: reading the answer to %s %s: %w", method, path, err)
	}
	return nil
}

// open returns a successful response, whose body the caller closes.
func (c *Client) open(ctx context.Context, method, path string, body any) (*http.Response, error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, &payload)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.HTTPClient.Do(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	var problem struct{ Detail string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&problem) // a proxy's page has no detail
	return nil, &Error{response.StatusCode, cmp.Or(problem.Detail, http.StatusText(response.StatusCode))}
}

func call[T any](ctx context.Context, c *Client, method, path string, body any) (result T, err error) {
	err = c.Do(ctx, method, path, body, &result)
	return result, err
}

// withQuery adds parameters to a path, given as names and values. It leaves out the empty ones.
func withQuery(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

type part[T any] struct {
	Items    []T
	Next     string
	Indexing bool
}

// ErrIndexing ends the results of a search while the server's index is catching up, so that there may be more.
var ErrIndexing = errors.New("freshet: the search index is still catching up")

func list[T any](ctx context.Context, c *Client, path string, pairs ...string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := ""; ; {
			got, err := call[part[T]](ctx, c, http.MethodGet, withQuery(path, append(slices.Clip(pairs), "cursor", cursor)...), nil)
			for i := 0; err == nil && i < len(got.Items); i++ {
				if !yield(got.Items[i], nil) {
					return
				}
			}
			if cursor = got.Next; err == nil && cursor == "" && got.Indexing {
				err = ErrIndexing
			}
			if err != nil {
				yield(*new(T), err)
			}
			if err != nil || cursor == "" {
				return
			}
		}
	}
}
