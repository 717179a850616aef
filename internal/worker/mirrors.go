package worker

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/mirror"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

// mirrorsAtOnce is how many mirrors one process works on at a time. Each holds a batch in memory.
const mirrorsAtOnce = 8

// Mirrors keeps the outside indexes in step with the log.
type Mirrors struct {
	p *Process
	// busy holds the ids of the mirrors that are being synced.
	busy    sync.Map
	working errgroup.Group
	// The transports are made when they are first needed.
	unguarded, guarded func() http.RoundTripper
}

func newMirrors(p *Process) *Mirrors {
	transport := func(guarded bool) func() http.RoundTripper {
		return sync.OnceValue(func() http.RoundTripper {
			return p.Fetcher.Proxy(guarded)(&http.Transport{DialContext: p.Fetcher.Dial(guarded), ForceAttemptHTTP2: true, IdleConnTimeout: 10 * time.Second})
		})
	}
	m := &Mirrors{p: p, unguarded: transport(false), guarded: transport(true)}
	m.working.SetLimit(mirrorsAtOnce)
	return m
}

func (x *Mirrors) open(m *source.Mirror) (mirror.Index, error) {
	address, err := mirror.ParseAddress(m.Address)
	if m.Guarded {
		return address.Open(x.guarded(), x.p.UserAgent), err
	}
	return address.Open(x.unguarded(), x.p.UserAgent), err
}

// locked does work under a mirror's lock. It returns source.ErrRunning if another process holds that.
func (x *Mirrors) locked(ctx context.Context, arc *archive.Archive, id source.ID, work func(mirror.Syncer, context.Context, source.ID) error) error {
	lock, err := x.p.stores.Frontier.Acquire(ctx, id)
	if err != nil {
		return err
	}
	ctx, cancel := lock.Guard(ctx)
	defer cancel()
	syncer := mirror.Syncer{Open: x.open, Clock: x.p.Clock, Store: struct {
		*archive.Mirrors
		*archive.Content
		*archive.Log
	}{arc.Mirrors, arc.Content, arc.Log}}
	return errors.Join(work(syncer, ctx, id), lock.Release())
}

// Prepare makes a mirror's index ready, unless a server is doing so. The mirror's state says how that went.
func (x *Mirrors) Prepare(ctx context.Context, arc *archive.Archive, id source.ID) error {
	if err := x.locked(ctx, arc, id, mirror.Syncer.Prepare); !errors.Is(err, source.ErrRunning) {
		return err
	}
	return nil
}

// Sync sends all logged changes to the mirrors, including those that are backing off after a failure.
func (x *Mirrors) Sync(ctx context.Context, arc *archive.Archive, mirrors []source.Mirror) error {
	// If another process holds a mirror's lock, it syncs the mirror itself. Retry briefly in case it was just
	// finishing.
	const tries = 10
	var group errgroup.Group
	group.SetLimit(mirrorsAtOnce)
	for i := range mirrors {
		group.Go(func() error {
			for range tries {
				if err := x.locked(ctx, arc, mirrors[i].ID, mirror.Syncer.Sync); !errors.Is(err, source.ErrRunning) {
					return err
				}
				_ = clock.System{}.Sleep(ctx, 100*time.Millisecond) // the next try returns the error
			}
			return nil
		})
	}
	return group.Wait()
}

// follow is the server's mirroring task. Each mirror has its own goroutine, so a slow one delays no other.
func (x *Mirrors) follow(ctx context.Context) error {
	arc, err := x.p.stores.Archive(ctx)
	if err != nil {
		return err
	}
	mirrors, err := arc.Mirrors.AllMirrors(ctx)
	if len(mirrors) == 0 {
		return err
	}
	last, err := arc.Log.LastSequence(ctx)
	if err != nil {
		return err
	}
	// The mirrors that have waited longest go first.
	slices.SortFunc(mirrors, func(a, b source.Mirror) int { return cmp.Compare(a.Stamp, b.Stamp) })
	for _, m := range mirrors {
		if _, busy := x.busy.Load(m.ID); busy || !mirror.Due(&m, last, x.p.Clock.Now()) {
			continue
		}
		x.busy.Store(m.ID, true)
		if !x.working.TryGo(func() error { x.syncAndLog(ctx, arc, &m); return nil }) {
			x.busy.Delete(m.ID)
		}
	}
	return nil
}

// syncAndLog logs a failure when it begins and when it is over.
func (x *Mirrors) syncAndLog(ctx context.Context, arc *archive.Archive, before *source.Mirror) {
	defer x.busy.Delete(before.ID)
	err := x.locked(ctx, arc, before.ID, mirror.Syncer.Sync)
	after, exists, _ := arc.Mirrors.Mirror(ctx, before.ID) // only for the log
	switch log := x.p.Log.With("mirror", before.Name); {
	case ctx.Err() != nil || errors.Is(err, source.ErrRunning):
	case err != nil:
		log.Error("a mirror could not be worked on, and is tried again", "error", err)
		_ = clock.System{}.Sleep(ctx, retryDelay)
	case after.Failure != nil && before.Failure == nil:
		log.Warn("a mirror is failing, and is tried again", "error", after.Failure)
	case exists && after.Failure == nil && before.Failure != nil:
		log.Info("a mirror works again")
	}
}
