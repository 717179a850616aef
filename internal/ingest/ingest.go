// Package ingest carries out one run of a source. A Reader for each kind of source, in the packages
// below, does the reading. This package has what they share: robots.txt, the commit, and the
// decision whether the source is failing.
package ingest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Reader reads one kind of source.
type Reader interface {
	// Read reads the run's source and commits what it finds. It returns a problem of the class
	// Unreachable if the source could not be watched as it was meant to be.
	Read(ctx context.Context, run *Run) error
	// Try checks a source that is about to be added. The run has no stores.
	Try(ctx context.Context, run *Run) (Finding, error)
}

// Finding is the result of Reader.Try.
type Finding struct {
	// Kind is set if the source is of another kind than it was taken for.
	Kind source.Kind
	// FileType is what the address answered with, or "".
	FileType string
	// Landings are the addresses that the source's own redirects to.
	Landings []weburl.URL
	// Obstacle says why the source's runs are going to fail, although it may be added.
	Obstacle error
}

// Readers has the Reader of each kind of source.
type Readers map[source.Kind]Reader

// Archive is the content store, as a run needs it.
type Archive interface {
	items.Store
	items.EntryStore
	Memory(ctx context.Context, id source.ID) (source.Memory, error)
	CopiesAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.Copy, error)
	Copies(ctx context.Context, id source.ID, keys []string) ([]source.Copy, error)
	LinksAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.Outlinks, error)
	Version(ctx context.Context, id source.ID, key string, number int) (source.Version, bool, error)
	MatchedSubjects(ctx context.Context, id source.ID) ([]string, error)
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
	Source source.Source
	Epoch  int64
	source.RunOptions
	// Pages, like Only, names the pages to fetch; no others are then read, unless Whole is set.
	Pages []weburl.URL
	Whole bool
	// Interim limits the run to the due pages that have a --revisit override.
	Interim bool
	// DropIfUnreachable is set for a source created for this run. If its address never answers it is deleted, so no
	// event may be logged.
	DropIfUnreachable bool

	Fetcher  *fetch.Fetcher
	Profile  fetch.Profile
	Budget   *Budget
	Archive  Archive
	Catalog  Catalog // nil if it is down
	Frontier Frontier
	Clock    clock.Clock
	// Progress may be nil.
	Progress func(source.Progress)
}

// Partial reports whether the run reads only the pages that it was given.
func (j *Job) Partial() bool { return len(j.Only) > 0 || len(j.Pages) > 0 && !j.Whole }

// SinglesOut reports whether a page is read because the user asked for it, as all are in a partial run.
func (j *Job) SinglesOut(page weburl.URL) bool { return j.Partial() || j.Names(page) }

// Names reports whether the run was given this page.
func (j *Job) Names(page weburl.URL) bool {
	return slices.ContainsFunc(j.Only, func(p weburl.Pattern) bool { return p.Match(page.RequestURI()) }) ||
		slices.ContainsFunc(j.Pages, func(u weburl.URL) bool { return u.Key() == page.Key() })
}

// Result is what a run did, however it ended.
type Result struct {
	source.Counts
	Requests, Bytes int64
	Warnings        []error
	// Kind is what the source turned out to be, if its kind was not chosen; else "".
	Kind source.Kind
	// Reading is for timing the next poll.
	Reading source.PollResult
	// CatalogError is why the run went on without the catalog, if it lost it on the way.
	CatalogError error
}

// Read carries out a job. The error is nil if the run completed, also with failed pages; otherwise it
// is the context's, ErrStopped, a *PostponedError, or the reason why the source failed.
func (readers Readers) Read(ctx context.Context, job Job) (result Result, err error) {
	memory, err := job.Archive.Memory(ctx, job.Source.ID)
	if err != nil {
		return result, err
	}
	run := newRun(job, memory)
	defer run.Session.Close()
	err = job.untilStopped(ctx, func(ctx context.Context) error {
		err := run.readWith(ctx, readers[run.Source.Kind])
		if other, ok := errors.AsType[*KindError](err); ok {
			result.Kind, run.Memory.Landings, run.Items.WillRead = other.Kind, nil, nil
			if run.Source, err = run.Source.OfKind(other.Kind); err == nil {
				err = run.readWith(ctx, readers[other.Kind])
			}
		}
		return err
	})
	err = run.finish(context.WithoutCancel(ctx), err)
	result.Counts, result.Warnings, result.Reading, result.CatalogError = run.Counts, run.Warnings.all(), run.Reading, run.catalog.err
	result.Requests, result.Bytes = run.Session.Totals()
	return result, err
}

// Try checks a source that is about to be added, and keeps nothing.
func (readers Readers) Try(ctx context.Context, fetcher *fetch.Fetcher, c clock.Clock, s *source.Source) (Finding, error) {
	run := newRun(Job{Source: *s, Fetcher: fetcher, Profile: Profile(s), Clock: c}, source.Memory{})
	defer run.Session.Close()
	finding, err := readers[s.Kind].Try(ctx, run)
	if Postponement(err) != nil {
		return Finding{}, nil // the host is there, and asks not to be read now
	}
	return finding, err
}

// untilStopped calls work with a context that ends when any process asks the run to stop.
func (j *Job) untilStopped(ctx context.Context, work func(context.Context) error) error {
	const interval = 200 * time.Millisecond
	watched, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop(nil)
	watching.Go(func() {
		for (clock.System{}).Sleep(watched, interval) == nil {
			// An archive that cannot be read fails the run at its next commit.
			if requested, _ := j.Archive.StopRequested(watched, j.Source.ID, j.Epoch); requested {
				stop(ErrStopped)
			}
		}
	})
	err := work(watched)
	if cause := context.Cause(watched); cause != nil && errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return cause
	}
	return err
}

// Profile returns the fetch settings of a source.
func Profile(s *source.Source) fetch.Profile {
	return fetch.Profile{
		Home:           s.URL,
		Header:         s.Header(),
		Timeout:        time.Duration(s.Timeout),
		MaxConcurrency: s.MaxConcurrency,
		AllowPrivate:   !s.Guarded,
		Post:           s.Method == source.Post,
		Body:           []byte(s.Body),
		Proxy:          s.Proxy,
	}
}
