// Package frontier holds what lasts only as long as a run: the lock on its source, its queue, the
// addresses that it has seen, and its progress.
package frontier

import (
	"context"

	"github.com/freshet/freshet/internal/source"
)

// Frontier is Local or Redis. It is safe for concurrent use.
type Frontier interface {
	// Acquire locks a source and returns its empty queue, or source.ErrRunning.
	Acquire(ctx context.Context, id source.ID) (Queue, error)
	// Running reports whether some process holds the source's lock.
	Running(ctx context.Context, id source.ID) (bool, error)
	// Progress returns what the source's run, in whichever process, has last reported. It is
	// false if there is no run.
	Progress(ctx context.Context, id source.ID) (source.Progress, bool, error)
	Close()
}

// Queue is the frontier of one run, and its hold on the source. It is safe for concurrent use.
type Queue interface {
	// Claim marks keys as seen, and returns the positions of those that were not seen before.
	Claim(ctx context.Context, keys []string) ([]int, error)
	Push(ctx context.Context, leads ...source.Lead) error
	// Pop takes up to n leads from the front.
	Pop(ctx context.Context, n int) ([]source.Lead, error)
	// Len returns the number of leads that wait.
	Len() int
	// Report publishes the run's progress, if it can.
	Report(ctx context.Context, progress source.Progress)

	// Guard returns a context that also ends when the lock is lost.
	Guard(ctx context.Context) (context.Context, context.CancelFunc)
	// Lost returns an *Error once the lock is lost, and nil while it is held.
	Lost() error
	// Release frees the lock.
	Release() error
}
