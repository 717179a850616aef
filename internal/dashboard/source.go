package dashboard

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

const chartedRuns, listedRuns, listedChanges = 40, 10, 5

const overdueAfter = time.Minute

// sourceHead is the top of each of a source's screens.
type sourceHead struct {
	sources.Summary
	Tab string
	// Moved is true if a run has started or ended since the page last asked.
	Moved bool
}

// Mark changes whenever a run starts or ends.
func (h sourceHead) Mark() string {
	run := cmp.Or(h.Running, h.Ended, &source.Run{})
	return run.ID + "." + string(run.Status)
}

func newSourceHead(v *visit, tab string) (sourceHead, error) {
	standing, err := v.user.Sources.Summary(v.ctx, v.r.PathValue("name"))
	return sourceHead{Summary: standing, Tab: tab}, err
}

type sourceScreen struct {
	Head      sourceHead
	Source    sources.Source
	Runs      []source.Run
	Pager     pager
	Visits    *barChart
	Durations *barChart
	Week      *weekChart
	Changes   []events.Match
	// Overdue is true if no worker has taken the next run up.
	Overdue bool
}

// Count returns how many pages are in a state, or a dash while the catalog cannot say.
func (s *sourceScreen) Count(state source.State) string {
	if s.Source.Pages == nil {
		return "–"
	}
	return strconv.Itoa(s.Source.Pages[state])
}

func showSource(v *visit) (err error) {
	var s sourceScreen
	if s.Head, err = newSourceHead(v, "summary"); err != nil {
		return err
	}
	name := s.Head.Name
	if s.Source, err = v.user.Sources.Get(v.ctx, name); err != nil {
		return err
	}
	listed, err := v.user.Runs.List(v.ctx, name, v.value("cursor"), listedRuns)
	if s.Runs, s.Pager = listed.Items, v.pager(listed.Next); unlessDown(err) != nil {
		return err
	}
	charted, err := v.user.Runs.Latest(v.ctx, name, chartedRuns)
	if unlessDown(err) != nil {
		return err
	}
	now := v.Clock.Now()
	if next := s.Source.NextRun; !next.IsZero() && next.Before(now) {
		s.Overdue, s.Source.NextRun = now.Sub(next) > overdueAfter, now
	}
	s.Visits, s.Durations = v.visitChart(charted, s.Head.Kind, now), v.durationChart(charted, now)
	if s.Head.Kind != source.Site {
		activity, err := v.user.Sources.Activity(v.ctx, name)
		if err != nil {
			return err
		}
		s.Week = newWeekChart(activity, now)
	}
	if s.Changes, err = recentChanges(v, name, listedChanges); err != nil {
		return err
	}
	return v.show("source", "sources", name, &s)
}

// showProgress is asked every second, so it leaves the rest of the page to a run's start and end.
func showProgress(v *visit) error {
	head, err := newSourceHead(v, "")
	if err != nil {
		return err
	}
	if head.Moved = head.Mark() != v.value("mark"); head.Moved {
		v.w.Header().Set("HX-Trigger", "run-changed")
	} else if head.Running == nil {
		v.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if v.value("quiet") != "" {
		return v.part("run-watch", head)
	}
	return v.part("source-progress", head)
}

func startRun(v *visit) error {
	name, mode := v.r.PathValue("name"), v.value("mode")
	options := source.RunOptions{Full: mode == "full", IgnoreRobots: mode == "ignore-robots", Probe: mode == "probe", AcceptRemovals: mode == "accept-removals"}
	options.RetrySignIn = mode == "retry-sign-in"
	if _, err := v.user.Runs.Start(v.ctx, name, options); err != nil {
		return err
	}
	return v.done(sourceURL(name), "")
}

func stopRun(v *visit) error {
	name := v.r.PathValue("name")
	stopped, err := v.user.Runs.Stop(v.ctx, name)
	if err != nil {
		return err
	} else if !stopped {
		return v.back(sourceURL(name), v.t("The run had already ended."))
	}
	return v.back(sourceURL(name), v.t("The run is stopped. What it had read is kept."))
}

func pauseSource(v *visit) error {
	name := v.r.PathValue("name")
	if _, err := v.user.Sources.SetPaused(v.ctx, service.Selection{Refs: []string{name}}, v.value("paused") == "true"); err != nil {
		return err
	}
	return v.back(sourceURL(name), "")
}

func pauseTagged(v *visit) error {
	tag := v.value("tag")
	if _, err := v.user.Sources.SetPaused(v.ctx, service.Selection{Tag: tag}, v.value("paused") == "true"); err != nil {
		return err
	}
	return v.done("/sources?tag="+url.QueryEscape(tag), "")
}

func removeSource(v *visit) error {
	name := v.r.PathValue("name")
	if v.value("confirm") != name {
		return source.Invalidf("%s", v.t("Type the source's name to remove it."))
	}
	if err := v.user.Sources.Remove(v.ctx, name); err != nil {
		return err
	}
	return v.done("/sources", v.t("{} is removed.", name))
}

func showOverrides(v *visit) error {
	head, err := newSourceHead(v, "overrides")
	if err != nil {
		return err
	}
	overrides, err := v.user.Sources.Overrides(v.ctx, head.Name)
	if err != nil {
		return err
	}
	return v.show("overrides", "sources", head.Name, struct {
		Head                     sourceHead
		Overrides                []sources.Override
		Pattern, Revisit, Render string
		Force                    bool
	}{head, overrides, v.value("pattern"), v.value("revisit"), v.value("render"), v.value("force") != ""})
}

// duration reads a field that may be empty.
func (v *visit) duration(name string) (d *source.Duration, err error) {
	if text := v.value(name); text != "" {
		d = new(source.Duration)
		if err := d.UnmarshalText([]byte(text)); err != nil {
			return nil, source.Invalidf("%w", err)
		}
	}
	return d, nil
}

func addOverride(v *visit) (err error) {
	name := v.r.PathValue("name")
	o := source.Override{ForceIndex: v.value("force") != "", Render: source.Render(v.value("render"))}
	if o.Revisit, err = v.duration("revisit"); err == nil {
		_, err = v.user.Sources.AddOverride(v.ctx, name, v.value("pattern"), o)
	}
	if err != nil {
		v.refuse(err)
		return showOverrides(v)
	}
	return v.done(sourceURL(name)+"/overrides", v.t("Saved. It applies from the next run."))
}

func removeOverride(v *visit) error {
	name := v.r.PathValue("name")
	if _, err := v.user.Sources.RemoveOverride(v.ctx, name, v.value("pattern")); err != nil {
		return err
	}
	return v.back(sourceURL(name)+"/overrides", v.t("The override is removed."))
}
