package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Page is what is known of an address.
type Page struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	URL    string `json:"url"`
	Title  string `json:"title,omitempty"`
	// State is indexed, excluded, failing, paused or redirect, for the Reason given.
	State        string    `json:"state"`
	Reason       string    `json:"reason,omitempty"`
	Detail       string    `json:"detail,omitempty"`
	Stored       bool      `json:"stored"`
	ContentType  string    `json:"content_type,omitempty"`
	FoundOn      string    `json:"found_on,omitempty"`
	Versions     int       `json:"versions"`
	LastVisited  time.Time `json:"last_visited,omitzero"`
	LastModified time.Time `json:"last_modified,omitzero"`
	NextVisit    time.Time `json:"next_visit,omitzero"`
}

// Pages lists a source's pages by address: those in a state, or for "" all.
func (c *Client) Pages(ctx context.Context, source, state string) iter.Seq2[Page, error] {
	return list[Page](ctx, c, sourcePath(source)+"/pages", "state", state)
}

// Page returns the page at an address.
func (c *Client) Page(ctx context.Context, address string) (Page, error) {
	return call[Page](ctx, c, http.MethodGet, withQuery("/pages", "url", address), nil)
}

// ForgetPage erases a page's content and versions.
func (c *Client) ForgetPage(ctx context.Context, address string) error {
	return c.Do(ctx, http.MethodDelete, withQuery("/pages", "url", address), nil, nil)
}

// ContentOptions choose a form of a page's text. The zero value is the main text of its current version.
type ContentOptions struct {
	Version int
	// Full takes in what surrounds the main content.
	Full, Markdown bool
}

func contentName(full bool) string {
	if full {
		return "full"
	}
	return "main"
}

// Text returns the text of the page with an id.
func (c *Client) Text(ctx context.Context, id string, options ContentOptions) (string, error) {
	content, err := call[struct{ Text string }](ctx, c, http.MethodGet, withQuery("/pages/"+url.PathEscape(id)+"/content",
		"version", strconv.Itoa(options.Version), "content", contentName(options.Full), "markdown", strconv.FormatBool(options.Markdown)), nil)
	return content.Text, err
}

// Version is one state of a page, with the change that led to it.
type Version struct {
	Version int       `json:"version"`
	Seen    time.Time `json:"seen"`
	Change
}

// Versions lists those of the page with an id, the latest first.
func (c *Client) Versions(ctx context.Context, id string) iter.Seq2[Version, error] {
	return list[Version](ctx, c, "/pages/"+url.PathEscape(id)+"/versions")
}

// Scope narrows a search or an export. The zero value takes in all that the token sees.
type Scope struct{ Source, Org string }

// Hit is a page or an item that a search found.
type Hit struct {
	ID      string `json:"id"`
	PageID  string `json:"page_id,omitempty"`
	Source  string `json:"source"`
	Org     string `json:"org,omitempty"`
	Kind    string `json:"kind"`
	URL     string `json:"url,omitempty"`
	Title   string `json:"title,omitempty"`
	Snippet []Span `json:"snippet,omitempty"`
}

// Span is a stretch of a snippet, as plain text.
type Span struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Search finds pages and items by their words, the best first. It may end with ErrIndexing.
func (c *Client) Search(ctx context.Context, query string, scope Scope) iter.Seq2[Hit, error] {
	return list[Hit](ctx, c, "/search", "q", query, "source", scope.Source, "org", scope.Org)
}

// Record is a page, file, entry or site as it is exported, or the news that it has gone. Source and ID are its key.
type Record struct {
	ID           string    `json:"id"`
	Source       string    `json:"source"`
	Org          string    `json:"org,omitempty"`
	URL          string    `json:"url,omitempty"`
	Kind         string    `json:"kind,omitempty"`
	Title        string    `json:"title,omitempty"`
	Text         string    `json:"text,omitempty"`
	PageType     string    `json:"pagetype,omitempty"`
	Language     string    `json:"language,omitempty"`
	Published    string    `json:"published,omitempty"`
	Links        []string  `json:"links,omitempty"`
	FoundOn      string    `json:"found_on,omitempty"`
	ContentType  string    `json:"content_type,omitempty"`
	SHA256       string    `json:"sha256,omitempty"`
	LastModified time.Time `json:"last_modified,omitzero"`
	Sequence     Sequence  `json:"sequence"`
	Deleted      bool      `json:"deleted,omitempty"`
}

// ExportOptions say what to export. The zero value is the main text of everything.
type ExportOptions struct {
	Scope
	Full bool
	// After, unless it is 0, leaves out what has not changed since, and adds what has gone.
	After Sequence
}

// Export calls each with every record. If it comes to the end, it returns the After of the next export.
func (c *Client) Export(ctx context.Context, options ExportOptions, each func(Record) error) (next Sequence, err error) {
	response, err := c.open(ctx, http.MethodGet, withQuery("/export",
		"source", options.Source, "org", options.Org, "content", contentName(options.Full), "after", options.After.String()), nil)
	if err != nil {
		return options.After, err
	}
	defer response.Body.Close()
	err = next.UnmarshalText([]byte(response.Header.Get("Freshet-Sequence")))
	for decoder := json.NewDecoder(response.Body); err == nil; {
		var r Record
		if err = decoder.Decode(&r); err == nil {
			err = each(r)
		} else if errors.Is(err, io.EOF) {
			return next, nil
		}
	}
	return options.After, err
}
