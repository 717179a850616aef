package worker

import (
	"context"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/search"
	"github.com/freshet/freshet/internal/store/archive"
)

// Indexer keeps the full-text index in step with the log.
type Indexer struct {
	p *Process
	// stepping keeps two goroutines from indexing the same events.
	stepping sync.Mutex
}

func (x *Indexer) open(ctx context.Context) (search.Indexer, error) {
	arc, err := x.p.stores.Archive(ctx)
	if err != nil {
		return search.Indexer{}, err
	}
	index, err := x.p.stores.Index(ctx)
	return search.Indexer{Index: index, Archive: struct {
		*archive.Content
		*archive.Log
	}{arc.Content, arc.Log}}, err
}

// CatchUp indexes the events logged so far. It calls between after each batch, and stops if that returns an error.
func (x *Indexer) CatchUp(ctx context.Context, between func(took time.Duration) error) error {
	indexer, err := x.open(ctx)
	if err != nil {
		return err
	}
	span, err := indexer.Archive.LogSpan(ctx)
	for done := false; err == nil && !done; {
		start := time.Now()
		x.stepping.Lock()
		done, err = indexer.Step(ctx, span.Last, x.p.Clock.Now())
		x.stepping.Unlock()
		if err == nil && !done {
			err = between(time.Since(start))
		}
	}
	return err
}

// follow is the server's indexing task. It sleeps as long as each batch took, to leave CPU time for runs.
func (x *Indexer) follow(ctx context.Context) error {
	return x.CatchUp(ctx, func(took time.Duration) error { return clock.System{}.Sleep(ctx, took) })
}

// Rebuild makes the index again from the archive.
func (x *Indexer) Rebuild(ctx context.Context) error {
	indexer, err := x.open(ctx)
	if err == nil {
		err = indexer.Reset(ctx)
	}
	if err != nil {
		return err
	}
	return x.CatchUp(ctx, func(time.Duration) error { return nil })
}
