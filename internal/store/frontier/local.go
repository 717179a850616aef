package frontier

import (
	"container/heap"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/datadir"
)

// Local is the frontier of one machine. Its locks are file locks, which the system frees
// however a process ends.
type Local struct{ dir string }

// NewLocal returns a frontier that keeps its lock files in dir.
func NewLocal(dir string) *Local { return &Local{dir: dir} }

// Acquire locks a source and returns its empty queue, or source.ErrRunning.
func (l *Local) Acquire(ctx context.Context, id source.ID) (Queue, error) {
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
		_ = os.Remove(l.path(id, "progress")) // a run that was killed leaves one
		return &localQueue{lock: lock, progress: l.path(id, "progress"), seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}, nil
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

// Progress returns what the source's run has last reported, and whether there is one.
func (l *Local) Progress(ctx context.Context, id source.ID) (progress source.Progress, running bool, err error) {
	if running, err = l.Running(ctx, id); !running {
		return progress, false, err
	}
	report, err := os.ReadFile(l.path(id, "progress"))
	if errors.Is(err, fs.ErrNotExist) {
		return progress, true, nil
	}
	if err == nil {
		err = json.Unmarshal(report, &progress)
	}
	return progress, true, err
}

// Close does nothing: only queues hold files open.
func (*Local) Close() {}

func (l *Local) path(id source.ID, extension string) string {
	return filepath.Join(l.dir, fmt.Sprintf("%016x.%s", id, extension))
}

func (l *Local) lockFile(id source.ID) (*flock.Flock, error) {
	if err := datadir.Mkdir(l.dir); err != nil {
		return nil, fmt.Errorf("cannot create the folder for locks: %w", err)
	}
	return datadir.Lock(l.path(id, "lock")), nil
}

type localQueue struct {
	lock     *flock.Flock
	progress string // the path of the file
	seed     maphash.Seed
	released sync.Once

	mu    sync.Mutex
	seen  map[uint64]struct{}
	leads leadHeap
}

func (q *localQueue) Claim(_ context.Context, keys []string) ([]int, error) {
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

func (q *localQueue) Push(_ context.Context, leads ...source.Lead) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, lead := range leads {
		heap.Push(&q.leads, &lead)
	}
	return nil
}

func (q *localQueue) Pop(_ context.Context, n int) ([]source.Lead, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	leads := make([]source.Lead, min(n, len(q.leads)))
	for i := range leads {
		leads[i] = *q.leads[0]
		heap.Pop(&q.leads)
	}
	return leads, nil
}

func (q *localQueue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.leads)
}

func (q *localQueue) Report(_ context.Context, progress source.Progress) {
	// Renamed into place, so that no reader sees half of it.
	if report, err := json.Marshal(progress); err == nil && os.WriteFile(q.progress+".new", report, 0o600) == nil {
		_ = os.Rename(q.progress+".new", q.progress)
	}
}

// A file lock cannot be lost.
func (*localQueue) Lost() error { return nil }

func (*localQueue) Guard(ctx context.Context) (context.Context, context.CancelFunc) {
	return ctx, func() {}
}

func (q *localQueue) Release() error {
	q.released.Do(func() { _ = os.Remove(q.progress) })
	return q.lock.Close()
}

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
