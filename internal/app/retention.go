package app

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/watch/items"
)

// prune forgets the matches, items and events that are past keeping. Versions and runs are bounded
// as they are written.
func (a *App) prune(ctx context.Context) error {
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	keep, err := a.retention(ctx, arc)
	if err != nil {
		return err
	}
	now := a.clock.Now()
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

// retention returns how long events are kept. The archive remembers a period that was given, lest
// one command that is run without it delete what the others keep.
func (a *App) retention(ctx context.Context, arc *archive.Archive) (time.Duration, error) {
	if given := time.Duration(a.config.KeepEvents); given != 0 {
		return given, arc.SaveRetention(ctx, given)
	}
	remembered, err := arc.Retention(ctx)
	return max(remembered, time.Duration(DefaultKeepEvents)), err
}
