package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/search"
	"github.com/freshet/freshet/internal/store/index"
)

// indexPatience is how long a search through a server waits for the index.
const indexPatience = 2 * time.Second

// openedIndex is the full-text index, once something has needed it.
type openedIndex struct {
	mu    sync.Mutex
	index *index.Index
	// stepping keeps two callers in one process from preparing the same step.
	stepping sync.Mutex
}

func (a *App) index(ctx context.Context) (_ *index.Index, err error) {
	o := &a.opened.search
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.index == nil {
		o.index, err = openStore(ctx, a.config.Archive, a.config.DataDir, "search.db", index.OpenPostgres, index.OpenSQLite)
	}
	return o.index, err
}

func (o *openedIndex) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.index != nil {
		_ = o.index.Close() // whatever it lost is made again
	}
}

func (a *App) indexer(ctx context.Context) (search.Indexer, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return search.Indexer{}, err
	}
	index, err := a.index(ctx)
	return search.Indexer{Archive: arc, Index: index}, err
}

// catchUp brings the index up to the end that the log has now. After each step it calls between,
// whose error ends it.
func (a *App) catchUp(ctx context.Context, between func(took time.Duration) error) error {
	indexer, err := a.indexer(ctx)
	if err != nil {
		return err
	}
	span, err := indexer.Archive.LogSpan(ctx)
	for done := false; err == nil && !done; {
		start := time.Now()
		a.opened.search.stepping.Lock()
		done, err = indexer.Step(ctx, span.Last, a.clock.Now())
		a.opened.search.stepping.Unlock()
		if err == nil && !done {
			err = between(time.Since(start))
		}
	}
	return err
}

// keepIndex is a worker's loop. It rests as long as it works, which leaves runs the processor.
func (a *App) keepIndex(ctx context.Context) error {
	return a.catchUp(ctx, func(took time.Duration) error { return clock.System{}.Sleep(ctx, took) })
}

// catchUpForSearch reports true if it gave up, which it does only for a remote caller.
func (a *App) catchUpForSearch(ctx context.Context) (behind bool, err error) {
	start, enough := time.Now(), errors.New("waited long enough")
	err = a.catchUp(ctx, func(time.Duration) error {
		if a.caller.Remote && time.Since(start) > indexPatience {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return true, nil
	}
	return false, err
}

// RebuildIndex makes the full-text index again from the archive.
func (a *App) RebuildIndex(ctx context.Context) error {
	if err := a.caller.mayAdminister(); err != nil {
		return err
	}
	indexer, err := a.indexer(ctx)
	if err == nil {
		err = indexer.Reset(ctx)
	}
	if err != nil {
		return err
	}
	return a.catchUp(ctx, func(time.Duration) error { return nil })
}
