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

// Summary is the state of a source, as lists show it.
type Summary struct {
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

func (s *Summary) addRun(run *source.Run) {
	if run.Status == source.Running {
		s.Running = run
	} else {
		s.Ended = run
	}
}

func (s *Summary) condition(known bool) Condition {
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

// Summaries returns the sources whose name, address, organisation or tags contain text, sorted by name. It makes one
// catalog query, however many sources there are.
func (svc Service) Summaries(ctx context.Context, text string) ([]Summary, error) {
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
	all := make([]Summary, len(d.Sources))
	for i := range runs {
		if at, found := service.IndexByName(d.Sources, runs[i].Source); found {
			all[at].addRun(&runs[i])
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
	return slices.DeleteFunc(all, func(s Summary) bool {
		return text != "" && !strings.Contains(strings.ToLower(s.Name+" "+s.URL+" "+s.Org+" "+strings.Join(s.Tags, " ")), text)
	}), err
}

// Summary returns the summary of one source. A requested run that has not started is reported as Running, with the
// status source.Queued.
func (svc Service) Summary(ctx context.Context, ref string) (Summary, error) {
	d, s, err := svc.Source(ctx, service.View, ref)
	if err != nil {
		return Summary{}, err
	}
	// Read the request before the runs. A run is listed before its request is deleted, so one of the two is always
	// found.
	schedule, _, err := d.Archive.Schedules.Schedule(ctx, s.ID)
	var runs []source.Run
	if err == nil && d.Catalog != nil {
		if runs, err = d.Catalog.Runs(ctx, []source.ID{s.ID}, 0, 2); err == nil {
			err = svc.RefreshRuns(ctx, d, runs)
		}
	}
	memory, unread := d.Archive.Content.Memory(ctx, s.ID)
	err = cmp.Or(err, unread)
	record := Summary{Name: s.Name, Org: s.Org, Tags: s.Tags, URL: s.URL.Redacted(), Kind: s.Kind, Paused: s.Paused, Failing: memory.Failing, Cause: memory.Failure}
	for i := range slices.Backward(runs) {
		record.addRun(&runs[i])
	}
	if err == nil && d.Catalog == nil {
		// Such a run leaves no report, but it can be stopped.
		if running, _ := svc.Runner.Running(ctx, s.ID); running {
			record.Running = &source.Run{Source: s.Name, Status: source.Running, Degraded: true}
		}
	}
	if order := schedule.Request; order != nil && (record.Ended == nil || record.Ended.ID != order.ID) {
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
