package api

import (
	"context"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/pages"
)

func searchRoutes(r router) {
	handle(r, route{id: "search", pattern: "GET /search", summary: "Find pages and items by their words, the best first"},
		func(ctx context.Context, a *app.App, in *struct {
			Query  string `query:"q" required:"true" doc:"Words that must all occur. Also \"a phrase\", start*, this OR that, -without."`
			Source string `query:"source" doc:"The name of a source."`
			OfOrg
			Cursor string `query:"cursor" doc:"The next of the part before."`
			Limit  int    `query:"limit" minimum:"0" doc:"At most 1000. Default: 20."`
		}) (*reply[pages.SearchResults], error) {
			return replying(a.Pages.Search(ctx, pages.SearchRequest{Query: in.Query, Source: in.Source, Org: in.Org, Cursor: in.Cursor, Limit: in.Limit}))
		})
}
