package store

import (
	"cmp"
	"context"
	"sync"
)

// Health says why each store cannot be read or written. A field is nil if its store works.
type Health struct{ Catalog, Archive, Frontier error }

// Health asks the stores side by side, so that one that hangs does not use up the others' time.
func (s *Stores) Health(ctx context.Context) (h Health) {
	var asking sync.WaitGroup
	asking.Go(func() {
		cat, err := s.Catalog(ctx)
		if h.Catalog = err; err == nil {
			_, _, err = cat.Source(ctx, 0)
			h.Catalog = cmp.Or(err, cat.Writable())
		}
	})
	asking.Go(func() {
		arc, err := s.Archive(ctx)
		if h.Archive = err; err == nil {
			_, err = arc.Content.Memory(ctx, 0)
			h.Archive = cmp.Or(err, arc.Writable())
		}
	})
	_, h.Frontier = s.Frontier.Running(ctx, 0)
	asking.Wait()
	return h
}
