package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
)

type runList = reply[service.Listing[source.Run]]

func optionsOf(body *source.RunOptions) source.RunOptions { return *cmp.Or(body, &source.RunOptions{}) }

func runRoutes(r router) {
	handle(r, route{id: "start-run", pattern: "POST /sources/{name}/runs", summary: "Read a source now; 409 if it is running", status: http.StatusAccepted},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Body *source.RunOptions
		}) (*created[source.Run], error) {
			run, err := a.Runs.Start(ctx, in.Name, optionsOf(in.Body))
			return &created[source.Run]{prefix + "/runs/" + run.ID, run}, err
		})
	handle(r, route{id: "list-source-runs", pattern: "GET /sources/{name}/runs", summary: "List a source's runs, the latest first"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Part
		}) (*runList, error) {
			return replying(a.Runs.List(ctx, in.Name, in.Cursor, in.Limit))
		})
	handle(r, route{id: "stop-run", pattern: "DELETE /sources/{name}/runs/current", summary: "Stop a source's run; 404 if it has none"},
		func(ctx context.Context, a *app.App, in *Named) (*nothing, error) {
			stopped, err := a.Runs.Stop(ctx, in.Name)
			if err == nil && !stopped {
				err = newProblem(http.StatusNotFound, in.Name+" is not running")
			}
			return nil, err
		})
	handle(r, route{id: "start-runs", pattern: "POST /runs", summary: "Read every source that is not paused", status: http.StatusAccepted},
		func(ctx context.Context, a *app.App, in *reply[*source.RunOptions]) (*runList, error) {
			return whole(a.Runs.StartAll(ctx, optionsOf(in.Body)))
		})
	handle(r, route{id: "list-runs", pattern: "GET /runs", summary: "List the runs of all sources, the latest first"},
		func(ctx context.Context, a *app.App, in *Part) (*runList, error) {
			return replying(a.Runs.List(ctx, "", in.Cursor, in.Limit))
		})
	handle(r, route{id: "get-run", pattern: "GET /runs/{id}", summary: "Follow a run"},
		func(ctx context.Context, a *app.App, in *Identified) (*reply[source.Run], error) {
			return replying(a.Runs.Get(ctx, in.ID))
		})
}

// Identified is a request about one run or page.
type Identified struct {
	ID string `path:"id"`
}
