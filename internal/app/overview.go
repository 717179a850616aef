package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

const maxTroubled = 20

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
	Kind           source.Kind
	Paused         bool
	Condition      Condition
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
func (a *App) Standings(ctx context.Context, text string) ([]Standing, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return nil, err
	}
	var runs []source.Run
	if d.catalog != nil {
		if runs, err = d.catalog.LatestRuns(ctx); err == nil {
			err = a.refreshRuns(ctx, d, runs)
		}
	}
	all := make([]Standing, len(d.sources))
	for i := range runs {
		if at, found := positionByName(d.sources, runs[i].Source); found {
			all[at].take(&runs[i])
		}
	}
	for i := range all {
		s, record := &d.sources[i], &all[i]
		record.Name, record.Org, record.URL, record.Kind, record.Paused = s.Name, s.Org, s.URL.Redacted(), s.Kind, s.Paused
		record.Condition = record.condition(d.catalog != nil)
	}
	text = strings.ToLower(text)
	return slices.DeleteFunc(all, func(s Standing) bool {
		return text != "" && !strings.Contains(strings.ToLower(s.Name+" "+s.URL+" "+s.Org), text)
	}), err
}

// Standing returns the standing of one source. A run that has been asked for counts as running, and is source.Queued.
func (a *App) Standing(ctx context.Context, ref string) (Standing, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return Standing{}, err
	}
	s, err := d.find(ctx, ref)
	if err != nil {
		return Standing{}, err
	}
	// In this order, as a run is listed before its order is dropped.
	schedule, _, err := d.archive.Schedule(ctx, s.ID)
	var runs []source.Run
	if err == nil && d.catalog != nil {
		if runs, err = d.catalog.Runs(ctx, []source.ID{s.ID}, 0, 2); err == nil {
			err = a.refreshRuns(ctx, d, runs)
		}
	}
	record := Standing{Name: s.Name, Org: s.Org, URL: s.URL.Redacted(), Kind: s.Kind, Paused: s.Paused}
	for i := range slices.Backward(runs) {
		record.take(&runs[i])
	}
	if err == nil && d.catalog == nil {
		// Such a run leaves no report, but it can be stopped.
		if running, _ := a.frontier.Running(ctx, s.ID); running {
			record.Running = &source.Run{Source: s.Name, Status: source.Running, Degraded: true}
		}
	}
	if order := schedule.Order; order != nil && (record.Ended == nil || record.Ended.ID != order.ID) {
		record.Running = cmp.Or(record.Running, &source.Run{ID: order.ID, Source: s.Name, Status: source.Queued})
	}
	record.Condition = record.condition(d.catalog != nil)
	return record, err
}

// TroubledSubscriptions returns the first of the subscriptions with a destination that fails, has paused or has set matches aside.
func (a *App) TroubledSubscriptions(ctx context.Context) ([]Subscription, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, err
	}
	ids, err := arc.TroubledSubscriptions(ctx, a.caller.Org, maxTroubled)
	if len(ids) == 0 {
		return nil, err
	}
	found, err := arc.SubscriptionsByID(ctx, ids)
	records := make([]Subscription, len(found))
	for i := range found {
		records[i] = a.subscriptionRecord(&found[i])
	}
	return records, err
}
