package sources

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
)

// Condition sums up how a source is doing.
type Condition string

// The conditions.
const (
	ConditionFailing   Condition = "failing"
	ConditionRunning   Condition = "running"
	ConditionPostponed Condition = "postponed"
	ConditionStopped   Condition = "stopped"
	ConditionHealthy   Condition = "healthy"
	ConditionNew       Condition = "new"
	ConditionPaused    Condition = "paused"
	// ConditionUnknown is that of every source while the catalog is down.
	ConditionUnknown Condition = "unknown"
)

// Standing is the little that is told of each source where all are looked at.
type Standing struct {
	Name, Org, URL string
	Tags           []string
	Kind           source.Kind
	Paused         bool
	Condition      Condition
	// Failing is true from a run that could not watch the source until one that could. Cause says why, if that is known.
	Failing bool
	Cause   *problem.Problem
	// Running is the run in progress, and Ended the last one before it. Either may be nil.
	Running, Ended *source.Run
}

func (s *Standing) take(run *source.Run) {
	if run.Status == source.Running {
		s.Running = run
	} else {
		s.Ended = run
	}
}

func (s *Standing) condition(known bool) Condition {
	switch {
	case s.Failing && !s.Paused:
		return ConditionFailing
	case s.Running != nil:
		return ConditionRunning
	case s.Paused:
		return ConditionPaused
	case !known:
		return ConditionUnknown
	case s.Ended == nil:
		return ConditionNew
	case s.Ended.Status == source.Failed:
		return ConditionFailing
	case s.Ended.Status == source.Postponed:
		return ConditionPostponed
	case s.Ended.Status == source.Interrupted:
		return ConditionStopped
	}
	return ConditionHealthy
}

// Standings returns every source that has the text in its name, address or organisation, by name. Unlike
// Sources, it asks the catalog once however many there are.
func (svc Service) Standings(ctx context.Context, text string) ([]Standing, error) {
	d, err := svc.Directory(ctx, service.View)
	if err != nil {
		return nil, err
	}
	var runs []source.Run
	if d.Catalog != nil {
		if runs, err = d.Catalog.LatestRuns(ctx); err == nil {
			err = svc.RefreshRuns(ctx, d, runs)
		}
	}
	failures, failed := d.Archive.Content.Failures(ctx)
	if err = cmp.Or(err, failed); err != nil {
		return nil, err
	}
	all := make([]Standing, len(d.Sources))
	for i := range runs {
		if at, found := service.PositionByName(d.Sources, runs[i].Source); found {
			all[at].take(&runs[i])
		}
	}
	for i := range all {
		s, record := &d.Sources[i], &all[i]
		record.Name, record.Org, record.URL, record.Kind, record.Paused = s.Name, s.Org, s.URL.Redacted(), s.Kind, s.Paused
		record.Tags = s.Tags
		record.Cause, record.Failing = failures[s.ID]
		record.Condition = record.condition(d.Catalog != nil)
	}
	text = strings.ToLower(text)
	return slices.DeleteFunc(all, func(s Standing) bool {
		return text != "" && !strings.Contains(strings.ToLower(s.Name+" "+s.URL+" "+s.Org+" "+strings.Join(s.Tags, " ")), text)
	}), err
}

// Standing returns the standing of one source. A run that has been asked for counts as running, and is source.Queued.
func (svc Service) Standing(ctx context.Context, ref string) (Standing, error) {
	d, s, err := svc.Source(ctx, service.View, ref)
	if err != nil {
		return Standing{}, err
	}
	// In this order, as a run is listed before its order is dropped.
	schedule, _, err := d.Archive.Schedules.Schedule(ctx, s.ID)
	var runs []source.Run
	if err == nil && d.Catalog != nil {
		if runs, err = d.Catalog.Runs(ctx, []source.ID{s.ID}, 0, 2); err == nil {
			err = svc.RefreshRuns(ctx, d, runs)
		}
	}
	memory, unread := d.Archive.Content.Memory(ctx, s.ID)
	err = cmp.Or(err, unread)
	record := Standing{Name: s.Name, Org: s.Org, Tags: s.Tags, URL: s.URL.Redacted(), Kind: s.Kind, Paused: s.Paused, Failing: memory.Failing, Cause: memory.Failure}
	for i := range slices.Backward(runs) {
		record.take(&runs[i])
	}
	if err == nil && d.Catalog == nil {
		// Such a run leaves no report, but it can be stopped.
		if running, _ := svc.Runner.Running(ctx, s.ID); running {
			record.Running = &source.Run{Source: s.Name, Status: source.Running, Degraded: true}
		}
	}
	if order := schedule.Order; order != nil && (record.Ended == nil || record.Ended.ID != order.ID) {
		record.Running = cmp.Or(record.Running, &source.Run{ID: order.ID, Source: s.Name, Status: source.Queued})
	}
	record.Condition = record.condition(d.Catalog != nil)
	return record, err
}

// Picture returns a JPEG of the page at which a failing source's steps have stopped.
func (svc Service) Picture(ctx context.Context, ref string) ([]byte, error) {
	d, s, err := svc.Source(ctx, service.View, ref)
	if err != nil {
		return nil, err
	}
	memory, err := d.Archive.Content.Memory(ctx, s.ID)
	if err == nil && memory.Picture == nil {
		err = errNoPicture.With(s.Name)
	}
	return memory.Picture, err
}

var errNoPicture = problem.Define(problem.NotFound, "no_picture", problem.Text{
	EN: "no step of {1} has failed at a page", IT: "nessun passo di {1} si è fermato su una pagina", RU: "у {1} нет шага, остановившегося на странице",
})
