package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// Settings are a source's common settings. In a request, one that is empty is left as it is.
// Sizes and durations are written as on the command line: "20MB", "14d".
type Settings struct {
	Name       string   `json:"name,omitempty"`
	Org        string   `json:"org,omitempty"`
	Kind       string   `json:"kind,omitempty"`
	Include    []string `json:"include,omitzero"`
	Exclude    []string `json:"exclude,omitzero"`
	Sitemaps   []string `json:"sitemap,omitzero"`
	Files      []string `json:"files,omitzero"`
	MaxPages   int      `json:"max_pages,omitempty"`
	MaxSize    string   `json:"max_size,omitempty"`
	NoIndex    string   `json:"noindex,omitempty"`
	Schedule   string   `json:"schedule,omitempty"`
	RevisitMin string   `json:"revisit_min,omitempty"`
	RevisitMax string   `json:"revisit_max,omitempty"`
	// SpareChecks is a pointer, as 0 turns them off.
	SpareChecks  *int     `json:"spare_checks,omitempty"`
	Timeout      string   `json:"timeout,omitempty"`
	Render       string   `json:"render,omitempty"`
	Select       []string `json:"select,omitzero"`
	Ignore       []string `json:"ignore,omitzero"`
	IgnoreText   []string `json:"ignore_text,omitzero"`
	JQ           string   `json:"jq,omitempty"`
	Headers      []string `json:"header,omitzero"`
	KeepVersions int      `json:"keep_versions,omitempty"`
	Tags         []string `json:"tag,omitzero"`
	Paused       *bool    `json:"paused,omitempty"`
}

// Source is a site, page, feed, channel or account that is watched.
type Source struct {
	URL string `json:"url"`
	Settings
	NextRun time.Time `json:"next_run,omitzero"`
	// Failing is true while the source cannot be watched, and Failure says why.
	Failing bool   `json:"failing,omitempty"`
	Failure string `json:"failure,omitempty"`
	LastRun *Run   `json:"last_run,omitempty"`
	// Pages counts the pages in each state. Lists leave it out.
	Pages map[string]int `json:"pages,omitempty"`
}

func sourcePath(name string) string { return "/sources/" + url.PathEscape(name) }

// Sources lists by name the sources of an organisation, or for "" all.
func (c *Client) Sources(ctx context.Context, org string) iter.Seq2[Source, error] {
	return list[Source](ctx, c, "/sources", "org", org)
}

// Source returns one source.
func (c *Client) Source(ctx context.Context, name string) (Source, error) {
	return call[Source](ctx, c, http.MethodGet, sourcePath(name), nil)
}

// AddSource starts to watch an address, which the server reads at once.
func (c *Client) AddSource(ctx context.Context, address string, settings Settings) (Source, error) {
	return call[Source](ctx, c, http.MethodPost, "/sources", Source{URL: address, Settings: settings})
}

// EditSource changes the settings that are given.
func (c *Client) EditSource(ctx context.Context, name string, settings Settings) (Source, error) {
	return call[Source](ctx, c, http.MethodPatch, sourcePath(name), settings)
}

// RemoveSource deletes a source and its pages.
func (c *Client) RemoveSource(ctx context.Context, name string) error {
	return c.Do(ctx, http.MethodDelete, sourcePath(name), nil, nil)
}

// Run is one reading of a source.
type Run struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	// Status is queued or running, and then completed, failed, postponed or interrupted.
	Status   string    `json:"status"`
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	Error    string    `json:"error,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
	Requests int64     `json:"requests"`

	New          int `json:"new"`
	Changed      int `json:"changed"`
	Unchanged    int `json:"unchanged"`
	Failed       int `json:"failed"`
	Removed      int `json:"removed"`
	ItemsNew     int `json:"items_new"`
	ItemsChanged int `json:"items_changed"`
}

// RunOptions apply to one run.
type RunOptions struct {
	// Full fetches every page, due or not. Only does so for some paths.
	Full           bool     `json:"full,omitempty"`
	Only           []string `json:"only,omitempty"`
	AcceptRemovals bool     `json:"accept_removals,omitempty"`
}

// StartRun has a source read now. Its *Error has the status 409 if the source is being read.
func (c *Client) StartRun(ctx context.Context, source string, options RunOptions) (Run, error) {
	return call[Run](ctx, c, http.MethodPost, sourcePath(source)+"/runs", options)
}

// Run returns a run as it stands.
func (c *Client) Run(ctx context.Context, id string) (Run, error) {
	return call[Run](ctx, c, http.MethodGet, "/runs/"+url.PathEscape(id), nil)
}

// WaitForRun returns a run once it has ended, whatever its status.
func (c *Client) WaitForRun(ctx context.Context, id string) (Run, error) {
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, 2*time.Second) {
		run, err := c.Run(ctx, id)
		if err != nil || run.Status != "queued" && run.Status != "running" {
			return run, err
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// Runs lists the runs of a source, or for "" of all, the latest first.
func (c *Client) Runs(ctx context.Context, source string) iter.Seq2[Run, error] {
	if source == "" {
		return list[Run](ctx, c, "/runs")
	}
	return list[Run](ctx, c, sourcePath(source)+"/runs")
}

// StopRun stops a source's run.
func (c *Client) StopRun(ctx context.Context, source string) error {
	return c.Do(ctx, http.MethodDelete, sourcePath(source)+"/runs/current", nil, nil)
}
