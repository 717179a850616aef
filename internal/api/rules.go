package api

import (
	"context"
	"net/http"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
)

func ruleRoutes(r router) {
	handle(r, route{id: "list-rules", pattern: "GET /sources/{name}/rules", summary: "List a source's rules, with their effects on the kept versions"},
		func(ctx context.Context, a *app.App, in *Named) (*reply[service.Listing[sources.Rule]], error) {
			return whole(a.Sources.Rules(ctx, in.Name))
		})
	handle(r, route{id: "add-rule", pattern: "POST /sources/{name}/rules", summary: "Always, or never, tell of a difference's place", status: http.StatusCreated},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Body sources.RuleRequest
		}) (*reply[sources.Rule], error) {
			return replying(a.Sources.AddRule(ctx, in.Name, in.Body))
		})
	handle(r, route{id: "remove-rule", pattern: "DELETE /sources/{name}/rules", summary: "Remove the rules for a place"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			ID    string `query:"id" required:"true"`
			Pages string `query:"pages" doc:"Only the rule for these pages."`
		}) (*nothing, error) {
			_, err := a.Sources.RemoveRule(ctx, in.Name, in.ID, in.Pages)
			return nil, err
		})
}
