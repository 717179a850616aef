package api

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
)

func pageRoutes(r router) {
	handle(r, route{id: "list-pages", pattern: "GET /sources/{name}/pages", summary: "List a source's pages, by address"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Part
			State string `query:"state" enum:"indexed,excluded,failing,paused,redirect"`
		}) (*reply[service.Listing[pages.Page]], error) {
			return replying(a.Pages.List(ctx, in.Name, source.State(in.State), in.Cursor, in.Limit))
		})
	handle(r, route{id: "find-page", pattern: "GET /pages", summary: "Show the page at an address, and why it is or is not indexed"},
		func(ctx context.Context, a *app.App, in *struct {
			URL string `query:"url" required:"true"`
			Whose
		}) (*reply[pages.Explanation], error) {
			return replying(a.Pages.Of(in.Source).Why(ctx, in.URL))
		})
	handle(r, route{id: "get-page", pattern: "GET /pages/{id}", summary: "Show a page, and why it is or is not indexed"},
		func(ctx context.Context, a *app.App, in *OnePage) (*reply[pages.Explanation], error) {
			return replying(atPage(ctx, a, in.ID, a.Pages.Of(in.Source).Why))
		})
	handle(r, route{id: "forget-page", pattern: "DELETE /pages", summary: "Erase the stored content and versions of the page at an address"},
		func(ctx context.Context, a *app.App, in *struct {
			URL string `query:"url" required:"true"`
			Whose
		}) (*nothing, error) {
			_, err := a.Pages.Of(in.Source).Forget(ctx, in.URL)
			return nil, err
		})
	handle(r, route{id: "get-content", pattern: "GET /pages/{id}/content", summary: "A page's text, or with raw its body",
		produces: []string{"application/json", "*/*"}}, content)
	handle(r, route{id: "list-versions", pattern: "GET /pages/{id}/versions", summary: "List a page's versions, the latest first"},
		func(ctx context.Context, a *app.App, in *struct {
			OnePage
			Part
		}) (*reply[service.Listing[pages.Diff]], error) {
			versions, err := atPage(ctx, a, in.ID, a.Pages.Of(in.Source).Versions)
			return partOf(in.Part, versions, err, func(d pages.Diff) string { return descending(d.Version) })
		})
	handle(r, route{id: "get-diff", pattern: "GET /pages/{id}/diff", summary: "The change that made a version"},
		func(ctx context.Context, a *app.App, in *struct {
			Versioned
			All bool `query:"all" doc:"Also each difference that was found, told or set aside."`
		}) (*reply[pages.Diff], error) {
			return replying(atPage(ctx, a, in.ID, func(ctx context.Context, address string) (pages.Diff, error) {
				if in.All {
					return a.Pages.Of(in.Source).DiffAll(ctx, address, in.Version)
				}
				return a.Pages.Of(in.Source).Diff(ctx, address, in.Version)
			}))
		})
	handle(r, route{id: "extract", pattern: "POST /extract", summary: "What Freshet sees at an address; nothing is stored"},
		func(ctx context.Context, a *app.App, in *reply[extractRequest]) (*reply[pages.Extraction], error) {
			return replying(a.Pages.ExtractURL(ctx, in.Body.URL, pages.ExtractOptions{
				Select: in.Body.Select, Ignore: in.Body.Ignore, IgnoreText: in.Body.IgnoreText, JQ: in.Body.JQ, Request: in.Body.Request,
			}))
		})
}

type extractRequest struct {
	URL        string   `json:"url"`
	Select     []string `json:"select,omitempty"`
	Ignore     []string `json:"ignore,omitempty"`
	IgnoreText []string `json:"ignore_text,omitempty"`
	pages.Request
	JQ string `json:"jq,omitempty"`
}

// Whose says whose copy of a page is meant.
type Whose struct {
	Source string `query:"source" doc:"The source whose copy is meant, where several watch the page."`
}

// OnePage is a request about a page.
type OnePage struct {
	Identified
	Whose
}

// Versioned is a request about one version of a page.
type Versioned struct {
	OnePage
	Version int `query:"version" minimum:"0" doc:"Default: the current one."`
}

func atPage[T any](ctx context.Context, a *app.App, id string, read func(context.Context, string) (T, error)) (none T, err error) {
	address, err := a.Pages.Address(ctx, id)
	if err != nil {
		return none, err
	}
	return read(ctx, address)
}

type contentReply struct {
	ContentType string `header:"Content-Type"`
	// These two keep a crawled body from running in our origin.
	Policy      string `header:"Content-Security-Policy"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func content(ctx context.Context, a *app.App, in *struct {
	Versioned
	Content  string `query:"content" enum:"main,full"`
	Markdown bool   `query:"markdown"`
	Raw      bool   `query:"raw"`
}) (*contentReply, error) {
	page, err := atPage(ctx, a, in.ID, func(ctx context.Context, address string) (pages.Content, error) {
		return a.Pages.Of(in.Source).Content(ctx, address, pages.ContentOptions{Version: in.Version, Full: in.Content == "full", Markdown: in.Markdown, Raw: in.Raw})
	})
	if err != nil {
		return nil, err
	}
	if in.Raw {
		return &contentReply{cmp.Or(page.ContentType, "application/octet-stream"), "sandbox; default-src 'none'", "attachment", page.Body}, nil
	}
	record, err := json.Marshal(page)
	return &contentReply{ContentType: "application/json", Body: append(record, '\n')}, err
}
