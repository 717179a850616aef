// Package crawl carries out one run of a site, a page or a feed.
//
// One goroutine, the coordinator, owns the run's state. It hands visits to workers, which fetch,
// extract and compare, and settles what comes back in batches: each batch is one transaction on
// the archive, followed by one on the catalog.
package crawl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/weburl"
)

// Archive is the content store, as a run needs it.
type Archive interface {
	items.Store
	Memory(ctx context.Context, id source.ID) (source.Memory, error)
	CopiesAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.Copy, error)
	Copies(ctx context.Context, id source.ID, keys []string) ([]source.Copy, error)
	LinksAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.Outlinks, error)
	Version(ctx context.Context, id source.ID, key string, number int) (source.Version, bool, error)
	Commit(ctx context.Context, commit source.Commit) error
	StopRequested(ctx context.Context, id source.ID, epoch int64) (bool, error)
}

// Catalog is the management store, as a run needs it.
type Catalog interface {
	PagesAfter(ctx context.Context, id source.ID, state source.State, after string, limit int) ([]source.Page, error)
	Pages(ctx context.Context, id source.ID, keys []string) ([]source.Page, error)
	UpdatePages(ctx context.Context, id source.ID, update source.PageUpdate) error
}

// Frontier is a run's queue and the set of addresses that it has seen. It must be safe for
// concurrent use.
type Frontier interface {
	// Claim marks keys as seen, and returns the positions of those that were not seen before.
	Claim(ctx context.Context, keys []string) ([]int, error)
	Push(ctx context.Context, leads ...source.Lead) error
	Pop(ctx context.Context, n int) ([]source.Lead, error)
	Len() int
}

// Job describes a run. Whoever starts it holds the source's lock, and has raised its epoch.
type Job struct {
	Source   source.Source
	Epoch    int64
	Fetcher  *fetch.Fetcher
	Profile  fetch.Profile
	Archive  Archive
	Catalog  Catalog // nil if it is down
	Frontier Frontier
	Clock    clock.Clock
	Renderer Renderer

	// Timeline, if set, reads the source, which then has no pages.
	Timeline Timeline
	// Full fetches every page unconditionally, due or not.
	Full bool
	// Only and Pages, if either is given, name the pages to fetch in that way; no others are read.
	Only  []weburl.Pattern
	Pages []weburl.URL
	// Interim leaves the pages that are due to the next run, except those of --revisit overrides.
	Interim bool
	// IgnoreRobots disregards the site's robots.txt, but not the user's own.
	IgnoreRobots bool
	// AcceptRemovals carries out a mass removal at once.
	AcceptRemovals bool
	// Tentative is true for a source that is dropped if its address proves wrong, and so must
	// leave no event in that case.
	Tentative bool
	// Progress may be nil.
	Progress func(source.Progress)
}

// Result is what a run did, however it ended.
type Result struct {
	source.Counts
	Requests, Bytes int64
	Warnings        []string
	// Kind is what the source turned out to be, if its kind was not chosen; else "".
	Kind source.Kind
	// Reading is for timing the next poll.
	Reading source.Reading
	// CatalogError is why the run went on without the catalog, if it lost it on the way.
	CatalogError error
}

// ErrStopped ends a run that was asked to stop.
var ErrStopped = errors.New("stopped on request")

// PostponedError ends a run that the site has asked to come back later.
type PostponedError struct {
	// Until is zero if the site named no time.
	Until time.Time
	error
}

// AddressError ends the run of a source that has never answered at its address.
type AddressError struct{ error }

func (e *AddressError) Unwrap() error { return e.error }

// Run reads a source. The error is nil if the run completed, also with failed pages; otherwise it
// is the context's, ErrStopped, a *PostponedError, or the reason why the source failed.
func Run(ctx context.Context, job Job) (Result, error) {
	r, err := newRun(ctx, job)
	if err != nil {
		return Result{}, err
	}
	defer r.session.Close()
	if pool := job.Renderer.Browser; pool != nil {
		r.tabs, r.classes.judge.model = pool.Session(r.session), job.Renderer.Model
		defer r.tabs.Close()
	}

	watched, stop := context.WithCancelCause(ctx)
	watching := make(chan struct{})
	go func() {
		defer close(watching)
		job.watchForStop(watched, stop)
	}()
	err = r.crawl(watched)
	if cause := context.Cause(watched); cause != nil && errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = cause
	}
	stop(nil)
	<-watching
	err = r.conclude(context.WithoutCancel(ctx), err)

	result := Result{Counts: r.counts, Warnings: r.report(), Kind: r.detected, Reading: r.finalReading(), CatalogError: r.catalog.err}
	result.Requests, result.Bytes = r.session.Totals()
	return result, err
}

// watchForStop reads the job as it was given, since a run changes its own copy of the source.
func (job Job) watchForStop(ctx context.Context, stop context.CancelCauseFunc) {
	const interval = 200 * time.Millisecond
	for (clock.System{}).Sleep(ctx, interval) == nil {
		// An archive that cannot be read fails the run at its next commit.
		if requested, _ := job.Archive.StopRequested(ctx, job.Source.ID, job.Epoch); requested {
			stop(ErrStopped)
		}
	}
}

// Profile returns the terms on which a source is fetched.
func Profile(s *source.Source) fetch.Profile {
	return fetch.Profile{
		Home:           s.URL,
		Header:         s.Header(),
		Timeout:        time.Duration(s.Timeout),
		MaxConcurrency: s.MaxConcurrency,
		AllowPrivate:   !s.Guarded,
	}
}

// postponement returns the error that postpones a run, if err calls for that.
func postponement(err error) *PostponedError {
	var failure *fetch.Error
	if errors.As(err, &failure) && failure.Kind == fetch.Postponed {
		return &PostponedError{Until: failure.RetryAt, error: fmt.Errorf("%w", failure)}
	}
	return nil
}
