// Package runs starts, stops and lists runs.
package runs

import (
	"context"
	"slices"
	"sync"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/worker/capacity"
)

// Service acts for one caller.
type Service struct{ service.Access }

// maxRunsAtOnce bounds the sources that one request works on side by side.
const maxRunsAtOnce = 64

// CrawlRequest asks for sources to be read now.
type CrawlRequest struct {
	// Refs are names or addresses; none means every source that is not paused. An unknown address
	// becomes a source, unless it lies inside a known site: then that page is refreshed.
	Refs []string
	// Choices are saved to each source named.
	Choices source.Choices
	source.RunOptions
	// Dropping, if set, is told how many pages the choices take out of a source's index, before they are saved.
	Dropping func(name string, pages int)

	// Progress, if set, is called a few times a second for each source that is being read, and
	// Finished with each report. No two calls overlap.
	Progress func(name string, progress source.Progress)
	Finished func(source.Run)
}

// Crawl reads sources side by side, and returns their reports in the order of the request. A run
// that fails or is interrupted says so in its report; an error means that the request was wrong
// or that the stores could not be used.
func (svc Service) Crawl(ctx context.Context, request CrawlRequest) ([]source.Run, error) {
	d, targets, err := sources.Service{Access: svc.Access}.Targets(ctx, request.Refs, request.Choices, request.Dropping)
	if err != nil {
		return nil, err
	}
	var (
		runs      = make([]source.Run, len(targets))
		reporting sync.Mutex
		tasks     = make([]capacity.Task, len(targets))
	)
	for i, t := range targets {
		t.Progress = func(p source.Progress) {
			if request.Progress != nil {
				reporting.Lock()
				defer reporting.Unlock()
				request.Progress(t.Source.Name, p)
			}
		}
		t.RunOptions, t.Activity = request.RunOptions, new(fetch.Activity)
		tasks[i] = capacity.Task{Host: t.Source.URL.Host(), Lane: t.Source.Lane(), Activity: t.Activity, Run: func() {
			runs[i], _ = svc.Runner.Run(ctx, d.Pair, t)
			if request.Finished != nil {
				reporting.Lock()
				defer reporting.Unlock()
				request.Finished(runs[i])
			}
		}}
	}
	capacity.NewPool(maxRunsAtOnce, svc.Clock).RunAll(tasks)
	// An archive that cannot be pruned has failed the runs too, which say why.
	failed := func(run source.Run) bool {
		return run.Status == source.Failed || run.Status == source.Interrupted && run.Error != ""
	}
	if ctx.Err() != nil {
		return runs, nil
	}
	if err := svc.Prune(ctx); err != nil && !slices.ContainsFunc(runs, failed) {
		return runs, err
	}
	return runs, nil
}
