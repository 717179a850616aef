package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/mirrors"
)

func mirrorRoutes(r router) {
	handle(r, route{id: "list-mirrors", pattern: "GET /mirrors", summary: "List the mirrors, by name"},
		func(ctx context.Context, a *app.App, in *Part) (*reply[service.Listing[mirrors.Mirror]], error) {
			all, err := a.Mirrors.All(ctx)
			return partOf(*in, all, err, func(m mirrors.Mirror) string { return m.Name })
		})
	handle(r, route{id: "add-mirror", pattern: "POST /mirrors", summary: "Keep an outside search index in step", status: http.StatusCreated},
		func(ctx context.Context, a *app.App, in *reply[mirrors.NewMirror]) (*created[mirrors.Mirror], error) {
			m, err := a.Mirrors.Add(ctx, in.Body)
			return &created[mirrors.Mirror]{prefix + "/mirrors/" + url.PathEscape(m.Name), m}, err
		})
	handle(r, route{id: "get-mirror", pattern: "GET /mirrors/{name}", summary: "Show a mirror, with its lag and why it is failing"},
		func(ctx context.Context, a *app.App, in *Named) (*reply[mirrors.Mirror], error) {
			return replying(a.Mirrors.Get(ctx, in.Name))
		})
	handle(r, route{id: "remove-mirror", pattern: "DELETE /mirrors/{name}", summary: "Stop keeping a mirror; its index stays"},
		func(ctx context.Context, a *app.App, in *Named) (*nothing, error) {
			return nil, a.Mirrors.Remove(ctx, in.Name)
		})
}
