package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/mirrors"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
)

// The overview shows this much of each thing, and leads to the rest.
const (
	overviewOrgs    = 12
	overviewSources = 6
	overviewRuns    = 5
	overviewEvents  = 8
)

const rowsAPage = 50

type overview struct {
	Sources, Failing, Postponed int
	// Unknown is true without the catalog, which has the runs.
	Unknown bool
	// Saved counts the pages that each source's last run left alone, and Requests the requests that those runs made.
	Saved, Requests int
	Running         int
	Runs            []sources.Summary
	Orgs            []orgGroup
	MoreOrgs        bool
	Changes         []events.Match
	Troubled        []subscriptions.Subscription
	FailingMirrors  []mirrors.Mirror
}

type orgGroup struct {
	Name    string
	Count   int
	Sources []sources.Summary
}

// SavedPercent is the share of all requests that did not have to be made.
func (o *overview) SavedPercent() int { return 100 * o.Saved / max(o.Saved+o.Requests, 1) }

func showOverview(v *visit) error {
	standings, err := v.user.Sources.Summaries(v.ctx, "")
	if err != nil {
		return err
	}
	if len(standings) == 0 {
		return v.show("welcome", "overview", v.t("Overview"), newSourceForm{})
	}
	o := summarise(standings)
	if o.Changes, err = recentChanges(v, "", overviewEvents); err != nil {
		return err
	}
	if o.Troubled, err = v.user.Subscriptions.Troubled(v.ctx); err != nil {
		return err
	}
	if o.FailingMirrors, err = v.user.Mirrors.All(v.ctx); err != nil {
		return err
	}
	o.FailingMirrors = slices.DeleteFunc(o.FailingMirrors, func(m mirrors.Mirror) bool { return m.Status != mirrors.Failing })
	return v.show("overview", "overview", v.t("Overview"), o)
}

// recentChanges tells each change once: where an item changed, that says more than its page's diff.
func recentChanges(v *visit, sourceName string, limit int) ([]events.Match, error) {
	recent, err := v.user.Events.Recent(v.ctx, events.RecentRequest{Source: sourceName, Limit: 2 * limit})
	var changes []events.Match
	for _, m := range recent.Events {
		sameByItem := func(other events.Match) bool {
			return other.Event.Type == event.ItemChanged && other.Event.PageID == m.Event.PageID && other.Time.Sub(m.Time).Abs() <= time.Second
		}
		if len(changes) < limit && (m.Event.Type != event.PageChanged || !slices.ContainsFunc(recent.Events, sameByItem)) {
			changes = append(changes, m)
		}
	}
	return changes, err
}

func summarise(standings []sources.Summary) *overview {
	o := &overview{Sources: len(standings)}
	byOrg := map[string][]sources.Summary{}
	for _, s := range standings {
		byOrg[s.Org] = append(byOrg[s.Org], s)
		if s.Ended != nil {
			o.Saved, o.Requests = o.Saved+s.Ended.Fresh, o.Requests+int(s.Ended.Requests)
		}
		switch s.Condition {
		case sources.ConditionFailing:
			o.Failing++
		case sources.ConditionPostponed:
			o.Postponed++
		case sources.ConditionUnknown:
			o.Unknown = true
		}
		if s.Running == nil {
			continue
		}
		if o.Running++; lasts(s.Running) && len(o.Runs) < overviewRuns {
			o.Runs = append(o.Runs, s)
		}
	}
	for name, members := range byOrg {
		slices.SortStableFunc(members, troubledFirst)
		o.Orgs = append(o.Orgs, orgGroup{name, len(members), members[:min(len(members), overviewSources)]})
	}
	slices.SortFunc(o.Orgs, func(a, b orgGroup) int {
		return cmp.Or(troubledFirst(a.Sources[0], b.Sources[0]), cmp.Compare(a.Name, b.Name))
	})
	o.MoreOrgs, o.Orgs = len(o.Orgs) > overviewOrgs, o.Orgs[:min(len(o.Orgs), overviewOrgs)]
	return o
}

func troubledFirst(a, b sources.Summary) int {
	rising := []sources.Condition{sources.ConditionPostponed, sources.ConditionFailing}
	return slices.Index(rising, b.Condition) - slices.Index(rising, a.Condition)
}

func showSources(v *visit) error {
	text, org, condition := v.value("q"), v.value("org"), sources.Condition(v.value("condition"))
	standings, err := v.user.Sources.Summaries(v.ctx, text)
	if err != nil {
		return err
	}
	standings = slices.DeleteFunc(standings, func(s sources.Summary) bool {
		if tag := v.value("tag"); tag != "" && !source.HasTag(s.Tags, tag) {
			return true
		}
		return org != "" && s.Org != org || condition != "" && s.Condition != condition && (condition != sources.ConditionRunning || s.Running == nil)
	})
	first, _ := strconv.Atoi(v.value("cursor"))
	first = min(max(first, 0), len(standings))
	end, next := min(first+rowsAPage, len(standings)), ""
	if end < len(standings) {
		next = strconv.Itoa(end)
	}
	return v.show("sources", "sources", v.t("Sources"), struct {
		Text, Org, Tag, Condition string
		Sources                   []sources.Summary
		Pager                     pager
	}{text, org, v.value("tag"), string(condition), standings[first:end], v.pager(next)})
}
