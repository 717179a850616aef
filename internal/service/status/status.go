// Package status tells an operator how the installation is doing.
package status

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/worker"
)

// Service acts for one caller.
type Service struct{ service.Access }

// Health says why each store cannot be read or written, asking each for no longer than patience.
func (svc Service) Health(ctx context.Context, patience time.Duration) store.Health {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stores, _ := svc.Stores(service.View) // which everyone may
	return stores.Health(ctx)
}

// Open opens the stores now, so that a server that cannot work says so at its start. It can without the catalog.
func (svc Service) Open(ctx context.Context) error {
	d, err := svc.Directory(ctx, service.View)
	if err == nil && d.Down != nil {
		svc.Log.Warn("starting degraded", "error", d.Down)
	}
	return err
}

// Load is the work of this process, and what waits for any.
type Load struct {
	worker.Totals
	Running int
	// Due counts the sources that wait for a free worker in each lane.
	Due map[source.Lane]int
	// Queued counts the runs that are on their way to one.
	Queued int
	// Sequence is that of the newest event.
	Sequence event.Sequence
	// Backlog counts the deliveries that have yet to be made.
	Backlog int
}

// Load returns the figures that an operator monitors. With an error, those of the stores are missing.
func (svc Service) Load(ctx context.Context) (load Load, err error) {
	if svc.Caller.Org != "" {
		return load, svc.Caller.May(service.Administer)
	}
	load.Totals, load.Running = svc.Runner.Totals()
	load.Due = map[source.Lane]int{}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return load, err
	}
	for _, lane := range []source.Lane{source.CrawlLane, source.PollLane} {
		if load.Due[lane], err = arc.Schedules.CountDue(ctx, lane, svc.Clock.Now()); err != nil {
			return load, err
		}
	}
	if load.Queued, err = arc.Schedules.CountWaiting(ctx, svc.Clock.Now()); err != nil {
		return load, err
	}
	if load.Sequence, err = arc.Log.LastSequence(ctx); err == nil {
		load.Backlog, err = arc.Outbox.TotalBacklog(ctx)
	}
	return load, err
}
