package api

import (
	"context"
	"net/http"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/accounts"
	"github.com/freshet/freshet/internal/source"
)

type tokenRequest struct {
	Name string       `json:"name"`
	Role service.Role `json:"role,omitempty" enum:"admin,viewer"`
	Org  string       `json:"org,omitempty"`
}

func tokenRoutes(r router) {
	handle(r, route{id: "list-tokens", pattern: "GET /tokens", summary: "List the tokens, without their secrets"},
		func(ctx context.Context, a *app.App, in *Part) (*reply[service.Listing[source.Token]], error) {
			tokens, err := a.Accounts.Tokens(ctx)
			return partOf(*in, tokens, err, func(t source.Token) string { return t.Name })
		})
	handle(r, route{id: "create-token", pattern: "POST /tokens", summary: "Make a token; its secret is shown this once", status: http.StatusCreated},
		func(ctx context.Context, a *app.App, in *reply[tokenRequest]) (*reply[accounts.NewToken], error) {
			return replying(a.Accounts.CreateToken(ctx, in.Body.Name, in.Body.Role, in.Body.Org))
		})
	handle(r, route{id: "revoke-token", pattern: "DELETE /tokens/{name}", summary: "Revoke a token"},
		func(ctx context.Context, a *app.App, in *Named) (*nothing, error) {
			_, err := a.Accounts.RevokeToken(ctx, in.Name)
			return nil, err
		})
}
