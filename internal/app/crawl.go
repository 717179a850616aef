package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
	"github.com/freshet/freshet/internal/worker/capacity"
)

// maxRunsAtOnce bounds the sources that one request works on side by side.
const maxRunsAtOnce = 64

// CrawlRequest asks for sources to be read now.
type CrawlRequest struct {
	// Refs are names or addresses; none means every source that is not paused. An unknown address
	// becomes a source, unless it lies inside a known site: then that page is refreshed.
	Refs []string
	// Choices are saved to each source named.
	Choices source.Choices
	// Full fetches every page unconditionally, due or not. Only does so for the pages that match, and
	// reads no others.
	Full bool
	Only []weburl.Pattern
	// IgnoreRobots disregards the site's robots.txt.
	IgnoreRobots bool
	// Probe learns the pace afresh.
	Probe bool

	// Progress, if set, is called a few times a second for each source that is being read, and
	// Finished with each report. No two calls overlap.
	Progress func(name string, progress source.Progress)
	Finished func(source.Run)
}

// target is a source that a request reads.
type target struct {
	source source.Source
	// pages, if any, are all that is refreshed.
	pages []weburl.URL
	// isNew is true if the request made the source, which is dropped if its address proves wrong.
	isNew bool
	// runID is given for a run that was asked of a server, and interim is as in schedule.Plan.
	runID   string
	interim bool
	// activity shows whether the run is only waiting for its host.
	activity *fetch.Activity
}

// Crawl reads sources side by side, and returns their reports in the order of the request. A run
// that fails or is interrupted says so in its report; an error means that the request was wrong
// or that the stores could not be used.
func (a *App) Crawl(ctx context.Context, request CrawlRequest) ([]source.Run, error) {
	if err := a.caller.mayAdminister(); err != nil {
		return nil, err
	}
	d, targets, err := a.plan(ctx, request)
	if err != nil {
		return nil, err
	}
	var (
		runs      = make([]source.Run, len(targets))
		reporting sync.Mutex
		tasks     = make([]capacity.Task, len(targets))
	)
	for i, t := range targets {
		progress := func(p source.Progress) {
			if request.Progress != nil {
				reporting.Lock()
				defer reporting.Unlock()
				request.Progress(t.source.Name, p)
			}
		}
		t.activity = new(fetch.Activity)
		tasks[i] = capacity.Task{Host: t.source.URL.Host(), Lane: t.source.Lane(), Activity: t.activity, Run: func() {
			runs[i], _ = a.run(ctx, *d, t, &request, progress)
			if request.Finished != nil {
				reporting.Lock()
				defer reporting.Unlock()
				request.Finished(runs[i])
			}
		}}
	}
	capacity.NewPool(maxRunsAtOnce, a.clock).RunAll(tasks)
	// An archive that cannot be pruned has failed the runs too, which say why.
	failed := func(run source.Run) bool {
		return run.Status == source.Failed || run.Status == source.Interrupted && run.Error != ""
	}
	if ctx.Err() != nil {
		return runs, nil
	}
	if err := a.prune(ctx); err != nil && !slices.ContainsFunc(runs, failed) {
		return runs, err
	}
	return runs, nil
}

// plan works out what a request reads. It saves new sources and settings only once all is found right.
func (a *App) plan(ctx context.Context, request CrawlRequest) (*directory, []target, error) {
	choices, err := checked(request.Choices)
	switch {
	case err != nil:
		return nil, nil, err
	case len(request.Refs) == 0 && !choices.IsZero():
		return nil, nil, source.Invalidf("settings need a SOURCE; to change every source, use `freshet source set --all`")
	case len(request.Refs) > 1 && choices.Name != nil:
		return nil, nil, source.Invalidf("--name is for one source at a time")
	}
	d, err := a.directory(ctx)
	if err != nil {
		return nil, nil, err
	}
	var targets []target
	if len(request.Refs) == 0 {
		for _, s := range d.sources {
			if !s.Paused {
				targets = append(targets, target{source: s})
			}
		}
	}
	for _, ref := range request.Refs {
		t, err := a.target(ctx, d, ref, choices)
		if err != nil {
			return nil, nil, err
		}
		switch i := slices.IndexFunc(targets, func(other target) bool { return other.source.ID == t.source.ID }); {
		case i < 0:
			targets = append(targets, t)
		case t.pages == nil || targets[i].pages == nil:
			targets[i].pages = nil
		default:
			targets[i].pages = append(targets[i].pages, t.pages...)
		}
	}
	for i, t := range targets {
		if t.isNew {
			err = d.add(ctx, t.source)
		} else if !choices.IsZero() {
			targets[i].source, err = d.edit(ctx, t.source.ID, choosing(choices, nil))
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return d, targets, nil
}

func (a *App) target(ctx context.Context, d *directory, ref string, choices source.Choices) (target, error) {
	s, unknown := d.find(ctx, ref)
	if unknown == nil {
		return target{source: s}, d.rehearse(ctx, []source.Source{s}, choosing(choices, nil))
	}
	// A bare word is a mistyped name far more often than it is a host.
	if !errors.As(unknown, new(NotFoundError)) || !strings.ContainsAny(ref, ".:/") && ref != "localhost" {
		return target{}, unknown
	}
	addresses, err := spellings(ref)
	if err != nil {
		return target{}, err
	}
	site, page, err := d.siteAround(ctx, addresses[0])
	if err != nil {
		return target{}, err
	}
	if site != nil && (choices.Kind == nil || *choices.Kind == source.Site) {
		if choices.Name != nil {
			return target{}, source.Invalidf("%s lies inside the site %s: to watch it under a name of its own, add --kind page or --kind feed", page, site.Name)
		}
		if a.renderer.Browser != nil && site.RenderOf(page) != source.RenderNever {
			page = page.AsPage()
		}
		return target{source: *site, pages: []weburl.URL{page}}, d.rehearse(ctx, []source.Source{*site}, choosing(choices, nil))
	}
	if s, err = a.draft(ctx, d, ref, choices); err == nil {
		err = d.refuseOverlap(ctx, &s)
	}
	if err != nil {
		return target{}, err
	}
	d.take(s)
	return target{source: s, isNew: true}, nil
}
