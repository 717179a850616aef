package app

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/watch/items"
)

// prune forgets the matches, items and events that are past keeping. Versions and runs are bounded
// as they are written.
func (a *App) prune(ctx context.Context) error {
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	keep, now := time.Duration(a.config.KeepEvents), a.clock.Now()
	if err := a.pruneDeliveries(ctx, now.Add(-keep)); err != nil {
		return err
	}
	if err := arc.ForgetItems(ctx, now.Add(-max(keep, items.Memory))); err != nil {
		return err
	}
	if err := arc.ForgetReaders(ctx, now); err != nil {
		return err
	}
	return arc.PruneEvents(ctx, now.Add(-keep))
}
