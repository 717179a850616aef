package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/worker"
)

// Start asks the workers to read a source now, ahead of what is merely due. The error wraps
// source.ErrRunning if the source is running, or a run has been asked for already.
func (svc Service) Start(ctx context.Context, ref string, options source.RunOptions) (source.Run, error) {
	d, s, err := svc.Source(ctx, service.Edit, ref)
	if err != nil {
		return source.Run{}, err
	}
	return svc.requestRun(ctx, d, &s, options)
}

// StartAll does the same for every source that is not paused. Those that are running say so.
func (svc Service) StartAll(ctx context.Context, options source.RunOptions) ([]source.Run, error) {
	d, err := svc.Directory(ctx, service.Edit)
	if err != nil {
		return nil, err
	}
	runs := []source.Run{}
	for i := range d.Sources {
		if d.Sources[i].Paused {
			continue
		}
		run, err := svc.requestRun(ctx, d, &d.Sources[i], options)
		if err != nil && !errors.Is(err, source.ErrRunning) {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (svc Service) requestRun(ctx context.Context, d *service.Directory, s *source.Source, options source.RunOptions) (source.Run, error) {
	refused := source.Run{Source: s.Name, Status: source.AlreadyRunning}
	busy := fmt.Errorf("%s is %w: wait for that run, or stop it", s.Name, source.ErrRunning)
	if running, err := svc.Runner.Running(ctx, s.ID); err != nil || running {
		return refused, cmp.Or(err, busy)
	}
	order := source.RunRequest{ID: worker.NewRunID(), RunOptions: options}
	if taken, err := d.Archive.Schedules.RequestRun(ctx, s.ID, order); !taken {
		return refused, cmp.Or(err, busy)
	}
	svc.ScheduleChanged.Raise()
	return source.Run{ID: order.ID, Source: s.Name, Status: source.Queued}, nil
}

// cancelRequest drops a run that was asked for, and reports whether there was one.
func cancelRequest(ctx context.Context, d *service.Directory, id source.ID) (bool, error) {
	s, _, err := d.Archive.Schedules.Schedule(ctx, id)
	if s.Request == nil {
		return false, err
	}
	return d.Archive.Schedules.DropRequest(ctx, s.Request.ID)
}

// Get returns a run as it stands, from the moment when it was asked for.
func (svc Service) Get(ctx context.Context, id string) (source.Run, error) {
	d, err := svc.Directory(ctx, service.View)
	if err != nil {
		return source.Run{}, err
	}
	// In this order, as a run is listed before its order is dropped.
	ordered, waits, err := d.Archive.Schedules.ByRequest(ctx, id)
	if err != nil {
		return source.Run{}, err
	}
	var runs []source.Run
	if d.Catalog != nil {
		if runs, err = d.Catalog.Run(ctx, id); err == nil {
			err = svc.RefreshRuns(ctx, d, runs)
		}
	}
	switch {
	case err != nil:
		return source.Run{}, err
	case len(runs) > 0 && d.ByName(runs[0].Source) != nil && (!waits || runs[0].Status != source.Interrupted):
		return runs[0], nil
	case waits && svc.Caller.Sees(ordered.Source.Org):
		return source.Run{ID: id, Source: ordered.Source.Name, Status: source.Queued}, nil
	}
	return source.Run{}, cmp.Or[error](d.Down, errNoRun.With(id))
}

// List lists runs, the latest first: those of one source, or of all if ref is empty.
func (svc Service) List(ctx context.Context, ref, cursor string, limit int) (service.Listing[source.Run], error) {
	list := service.Listing[source.Run]{Items: []source.Run{}}
	before, err := strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	if err != nil {
		return list, service.BadCursor(cursor)
	}
	limit = service.ListLimit(limit)
	runs, err := svc.runsBefore(ctx, ref, before, limit+1)
	if len(runs) > limit {
		runs, list.Next = runs[:limit], strconv.FormatInt(runs[limit-1].Number, 10)
	}
	list.Items = append(list.Items, runs...)
	return list, err
}

// Stop ends a source's run, in whichever process it is, and waits for it to save its work. It
// reports whether there was a run.
func (svc Service) Stop(ctx context.Context, ref string) (bool, error) {
	const (
		poll     = 50 * time.Millisecond
		patience = 30 * time.Second
	)
	d, s, err := svc.Source(ctx, service.Edit, ref)
	if err != nil {
		return false, err
	}
	ordered, err := cancelRequest(ctx, d, s.ID)
	if err != nil {
		return false, err
	}
	for waited := time.Duration(0); waited < patience; waited += poll {
		running, err := svc.Runner.Running(ctx, s.ID)
		if err != nil || !running {
			return ordered || waited > 0, err
		}
		// Asked each time, as a run that has only just locked its source has no epoch yet.
		if err := d.Archive.Content.RequestStop(ctx, s.ID); err != nil {
			return true, err
		}
		if err := (clock.System{}).Sleep(ctx, poll); err != nil {
			return true, err
		}
	}
	return true, fmt.Errorf("%s was asked to stop and has not within %s: end its process, which loses nothing that was saved", s.Name, patience)
}

// Latest returns up to limit runs, the latest first: those of one source, or of all if ref is empty.
func (svc Service) Latest(ctx context.Context, ref string, limit int) ([]source.Run, error) {
	return svc.runsBefore(ctx, ref, 0, limit)
}

func (svc Service) runsBefore(ctx context.Context, ref string, before int64, limit int) ([]source.Run, error) {
	d, err := svc.ManagedDirectory(ctx, service.View)
	if err != nil {
		return nil, err
	}
	var ids []source.ID
	switch {
	case ref != "":
		s, err := d.Find(ctx, ref)
		if ids = append(ids, s.ID); err != nil {
			return nil, err
		}
	case svc.Caller.Org != "":
		ids = make([]source.ID, len(d.Sources))
		for i := range ids {
			ids[i] = d.Sources[i].ID
		}
	}
	runs, err := d.Catalog.Runs(ctx, ids, before, limit)
	if err != nil {
		return nil, err
	}
	return runs, svc.RefreshRuns(ctx, d, runs)
}

var (
	errNoRun = problem.Define(problem.NotFound, "no_run", problem.Text{
		EN: "no run has the id {1:q}: only a source's latest runs are kept",
		IT: "nessuna esecuzione ha l’id {1:q}: si conservano solo le ultime",
		RU: "нет запуска с id {1:q}: хранятся только последние",
	})
)
