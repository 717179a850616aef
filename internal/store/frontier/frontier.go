// Package frontier holds what lasts only as long as a run: the lock on its source, its queue and
// the addresses that it has seen.
package frontier

import (
	"container/heap"
	"context"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/freshet/freshet/internal/source"
)

// Local is the frontier of one machine. Its locks are file locks, which the system frees
// however a process ends.
type Local struct{ dir string }

// NewLocal returns a frontier that keeps its lock files in dir.
func NewLocal(dir string) *Local { return &Local{dir: dir} }

// Acquire locks a source and returns its empty queue, or source.ErrRunning.
func (l *Local) Acquire(ctx context.Context, id source.ID) (*Queue, error) {
	lock, err := l.lockFile(id)
	if err != nil {
		return nil, err
	}
	// Running holds the lock for an instant, which must not pass for a run.
	patience, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	locked, err := lock.TryLockContext(patience, 5*time.Millisecond)
	switch {
	case locked:
		return &Queue{lock: lock, seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case patience.Err() != nil:
		return nil, source.ErrRunning
	}
	return nil, fmt.Errorf("cannot lock the source: %w", err)
}

// Running reports whether some process holds the source's lock.
func (l *Local) Running(_ context.Context, id source.ID) (bool, error) {
	lock, err := l.lockFile(id)
	if err != nil {
		return false, err
	}
	free, err := lock.TryRLock()
	if err != nil {
		return false, fmt.Errorf("cannot test the source's lock: %w", err)
	}
	return !free, lock.Close()
}

func (l *Local) lockFile(id source.ID) (*flock.Flock, error) {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the folder for locks: %w", err)
	}
	return flock.New(filepath.Join(l.dir, fmt.Sprintf("%016x.lock", id))), nil
}

// Queue is the frontier of one run. It is safe for concurrent use.
type Queue struct {
	lock *flock.Flock
	seed maphash.Seed

	mu    sync.Mutex
	seen  map[uint64]struct{}
	leads leadHeap
}

// Claim marks keys as seen, and returns the positions of those that were not seen before.
func (q *Queue) Claim(_ context.Context, keys []string) ([]int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var claimed []int
	for i, key := range keys {
		hash := maphash.String(q.seed, key)
		if _, seen := q.seen[hash]; !seen {
			q.seen[hash] = struct{}{}
			claimed = append(claimed, i)
		}
	}
	return claimed, nil
}

// Push queues leads.
func (q *Queue) Push(_ context.Context, leads ...source.Lead) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, lead := range leads {
		heap.Push(&q.leads, &lead)
	}
	return nil
}

// Pop takes up to n leads from the front of the queue.
func (q *Queue) Pop(_ context.Context, n int) ([]source.Lead, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	leads := make([]source.Lead, min(n, len(q.leads)))
	for i := range leads {
		leads[i] = *q.leads[0]
		heap.Pop(&q.leads)
	}
	return leads, nil
}

// Len returns the number of leads that wait.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.leads)
}

// Release frees the source's lock.
func (q *Queue) Release() error { return q.lock.Close() }

type leadHeap []*source.Lead

func (h *leadHeap) Len() int           { return len(*h) }
func (h *leadHeap) Less(i, j int) bool { return (*h)[i].Before((*h)[j]) }
func (h *leadHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *leadHeap) Push(lead any) {
	if lead, ok := lead.(*source.Lead); ok {
		*h = append(*h, lead)
	}
}

func (h *leadHeap) Pop() any {
	last := len(*h) - 1
	lead := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return lead
}
