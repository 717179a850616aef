// Package sources lists, adds, edits and removes sources and their overrides.
package sources

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/schedule/poll"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
)

// Service acts for one caller.
type Service struct{ service.Access }

// Source is a source as users see it. The values of its headers are hidden.
type Source struct {
	URL string `json:"url"`
	source.Settings
	Paused bool `json:"paused"`
	// Scope describes which addresses are read.
	Scope string `json:"scope"`
	// Bounds is Scope in translatable form.
	Bounds *problem.Problem `json:"-"`
	// LongestDelay is how long a change can go unnoticed; 0 if the schedule is off.
	LongestDelay source.Duration `json:"longest_delay,omitempty"`
	// SpareDelay is what that comes to while a site has at most SpareChecks pages. It is 0 if they make no difference.
	SpareDelay source.Duration `json:"spare_delay,omitempty"`
	// NextRun is when a server reads the source next. It lies in the past if that is overdue.
	NextRun time.Time `json:"next_run,omitzero"`
	// Failing is true while the whole source is down.
	Failing bool `json:"failing,omitempty"`
	// Failure says why, and what to do. For a source that was just added, it says why its runs are going to fail.
	Failure string `json:"failure,omitempty"`
	// Picture is true if there is one of the page at which its steps have stopped.
	Picture bool `json:"picture,omitempty"`
	// Drops counts the pages that the next run takes out of the index. It comes only with the answer to an edit.
	Drops   int         `json:"drops,omitempty"`
	LastRun *source.Run `json:"last_run,omitempty"`
	// Pages counts the pages in each state. Lists of sources leave it out.
	Pages map[source.State]int `json:"pages,omitempty"`
	// Pace is nil until a run has ended. Lists of sources leave it out.
	Pace *Pace `json:"pace,omitempty"`
	// Push is nil for a site. Lists of sources leave it out.
	Push *Push `json:"push,omitempty"`
}

// All returns all sources, by name.
func (svc Service) All(ctx context.Context) ([]Source, error) {
	d, err := svc.Directory(ctx, service.View)
	if err != nil {
		return nil, err
	}
	records := make([]Source, len(d.Sources))
	for i, s := range d.Sources {
		if records[i], err = svc.describe(ctx, d, s); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// List lists the sources by name: all, or those of an organisation or with a tag.
func (svc Service) List(ctx context.Context, org, tag, cursor string, limit int) (service.Listing[Source], error) {
	list := service.Listing[Source]{Items: []Source{}}
	d, err := svc.Directory(ctx, service.View)
	if err != nil {
		return list, err
	}
	first, _ := service.IndexByName(d.Sources, cursor)
	part := d.Sources[first:]
	if org != "" || tag != "" {
		part = slices.DeleteFunc(slices.Clone(part), func(s source.Source) bool {
			return org != "" && s.Org != org || tag != "" && !source.HasTag(s.Tags, tag)
		})
	}
	if limit = service.ListLimit(limit); len(part) > limit {
		part, list.Next = part[:limit], part[limit].Name
	}
	for _, s := range part {
		record, err := svc.describe(ctx, d, s)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, record)
	}
	return list, nil
}

// Get returns the source with this name or address, with its pace and its pages counted.
func (svc Service) Get(ctx context.Context, ref string) (Source, error) {
	d, s, err := svc.Source(ctx, service.View, ref)
	if err != nil {
		return Source{}, err
	}
	record, err := svc.describe(ctx, d, s)
	if err == nil {
		record.Push, err = svc.pushState(ctx, d.Archive, &s)
		record.Push = source.Redact(&s, record.Push)
	}
	if err != nil || d.Catalog == nil {
		return record, err
	}
	if record.Pages, err = d.Catalog.CountPages(ctx, s.ID); err != nil {
		return record, err
	}
	record.Pace, err = svc.pace(ctx, d, &s)
	return record, err
}

func (svc Service) describe(ctx context.Context, d *service.Directory, s source.Source) (Source, error) {
	memory, err := d.Archive.Content.Memory(ctx, s.ID)
	if err != nil {
		return Source{}, err
	}
	bounds := s.Scope(memory.Landings).Worded()
	record := Source{
		URL:      s.URL.Redacted(),
		Settings: source.Redact(&s, s.Redacted()),
		Paused:   s.Paused,
		Scope:    bounds.Error(),
		Bounds:   bounds,
		Failing:  memory.Failing,
		Picture:  memory.Failing && memory.Picture != nil,
	}
	if memory.Failure != nil {
		record.Failure = memory.Failure.Error()
	}
	now := svc.Clock.Now()
	record.LongestDelay, _ = s.LongestDelay(now)
	record.SpareDelay = s.SpareDelay(now, s.SpareChecks)
	if memory.Pages > 0 {
		record.LongestDelay = cmp.Or(s.SpareDelay(now, memory.Pages), record.LongestDelay)
	}
	schedule, _, err := d.Archive.Schedules.Schedule(ctx, s.ID)
	if record.NextRun = svc.NextRun(&schedule); err != nil || d.Catalog == nil {
		return record, err
	}
	runs, err := d.Catalog.Runs(ctx, []source.ID{s.ID}, 0, 1)
	if err == nil {
		err = svc.RefreshRuns(ctx, d, runs)
	}
	if len(runs) > 0 {
		record.LastRun = &runs[0]
	}
	return record, err
}

// Activity is when a feed or a page has had news.
type Activity struct {
	// Since is the start of the time that is counted.
	Since time.Time `json:"since,omitzero"`
	// Minutes counts the new items in each of the week's 10,080 minutes, from Monday 00:00 UTC.
	Minutes []int `json:"minutes"`
	// Rhythm is what polls follow: for each ten minutes of the week, how much likelier than the mean an item is.
	Rhythm  []float32 `json:"rhythm"`
	NextRun time.Time `json:"next_run,omitzero"`
}

// Activity returns a source's activity. That of a site is empty, as its pages are timed one by one.
func (svc Service) Activity(ctx context.Context, ref string) (Activity, error) {
	d, s, err := svc.Source(ctx, service.View, ref)
	if err != nil {
		return Activity{}, err
	}
	schedule, _, err := d.Archive.Schedules.Schedule(ctx, s.ID)
	polling := &schedule.Track.Polling
	activity := Activity{Since: polling.Since, Minutes: poll.ByMinute(polling), NextRun: svc.NextRun(&schedule)}
	for _, value := range poll.RhythmOf(polling) {
		activity.Rhythm = append(activity.Rhythm, float32(int(value*1000+0.5))/1000)
	}
	return activity, err
}
