package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/freshet/freshet/internal/source"
)

// StartRun asks the workers to read a source now, ahead of what is merely due. The error wraps
// source.ErrRunning if the source is running, or a run has been asked for already.
func (a *App) StartRun(ctx context.Context, ref string, options source.RunOptions) (source.Run, error) {
	if err := a.caller.mayEdit(); err != nil {
		return source.Run{}, err
	}
	d, err := a.directory(ctx)
	if err != nil {
		return source.Run{}, err
	}
	s, err := d.find(ctx, ref)
	if err != nil {
		return source.Run{}, err
	}
	return a.order(ctx, d, &s, options)
}

// StartRuns does the same for every source that is not paused. Those that are running say so.
func (a *App) StartRuns(ctx context.Context, options source.RunOptions) ([]source.Run, error) {
	if err := a.caller.mayEdit(); err != nil {
		return nil, err
	}
	d, err := a.directory(ctx)
	if err != nil {
		return nil, err
	}
	runs := []source.Run{}
	for i := range d.sources {
		if d.sources[i].Paused {
			continue
		}
		run, err := a.order(ctx, d, &d.sources[i], options)
		if err != nil && !errors.Is(err, source.ErrRunning) {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (a *App) order(ctx context.Context, d *directory, s *source.Source, options source.RunOptions) (source.Run, error) {
	refused := source.Run{Source: s.Name, Status: source.AlreadyRunning}
	busy := fmt.Errorf("%s is %w: wait for that run, or stop it", s.Name, source.ErrRunning)
	if running, err := a.frontier.Running(ctx, s.ID); err != nil || running {
		return refused, cmp.Or(err, busy)
	}
	order := source.RunOrder{ID: newRunID(), RunOptions: options}
	if taken, err := d.archive.OrderRun(ctx, s.ID, order); !taken {
		return refused, cmp.Or(err, busy)
	}
	a.scheduleChanged.raise()
	return source.Run{ID: order.ID, Source: s.Name, Status: source.Queued}, nil
}

// cancelOrder drops a run that was asked for, and reports whether there was one.
func (d *directory) cancelOrder(ctx context.Context, id source.ID) (bool, error) {
	s, _, err := d.archive.Schedule(ctx, id)
	if s.Order == nil {
		return false, err
	}
	return d.archive.DropOrder(ctx, s.Order.ID)
}

// Run returns a run as it stands, from the moment when it was asked for.
func (a *App) Run(ctx context.Context, id string) (source.Run, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return source.Run{}, err
	}
	// In this order, as a run is listed before its order is dropped.
	ordered, waits, err := d.archive.Ordered(ctx, id)
	if err != nil {
		return source.Run{}, err
	}
	var runs []source.Run
	if d.catalog != nil {
		if runs, err = d.catalog.Run(ctx, id); err == nil {
			err = a.refreshRuns(ctx, d, runs)
		}
	}
	switch {
	case err != nil:
		return source.Run{}, err
	case len(runs) > 0 && d.named(runs[0].Source) != nil && (!waits || runs[0].Status != source.Interrupted):
		return runs[0], nil
	case waits && a.caller.sees(ordered.Source.Org):
		return source.Run{ID: id, Source: ordered.Source.Name, Status: source.Queued}, nil
	}
	return source.Run{}, cmp.Or(d.down, notFoundf("no run has the id %q: only a source's latest runs are kept", id))
}

// RunList lists runs, the latest first: those of one source, or of all if ref is empty.
func (a *App) RunList(ctx context.Context, ref, cursor string, limit int) (Listing[source.Run], error) {
	list := Listing[source.Run]{Items: []source.Run{}}
	before, err := strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	if err != nil {
		return list, badCursor(cursor)
	}
	limit = listLimit(limit)
	runs, err := a.runsBefore(ctx, ref, before, limit+1)
	if len(runs) > limit {
		runs, list.Next = runs[:limit], strconv.FormatInt(runs[limit-1].Number, 10)
	}
	list.Items = append(list.Items, runs...)
	return list, err
}
