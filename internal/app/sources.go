package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/crawl"
	"github.com/freshet/freshet/internal/watch/items"
)

// Source is a source as users see it. The values of its headers are hidden.
type Source struct {
	URL string `json:"url"`
	source.Settings
	Paused bool `json:"paused"`
	// Scope describes which addresses are read.
	Scope string `json:"scope"`
	// LongestDelay is how long a change can go unnoticed; 0 if the schedule is off.
	LongestDelay source.Duration `json:"longest_delay,omitempty"`
	// NextRun is when a server reads the source next. It lies in the past if that is overdue.
	NextRun time.Time `json:"next_run,omitzero"`
	// Failing is true while the whole source is down.
	Failing bool        `json:"failing,omitempty"`
	LastRun *source.Run `json:"last_run,omitempty"`
	// Pages counts the pages in each state. Lists of sources leave it out.
	Pages map[source.State]int `json:"pages,omitempty"`
	// Pace is nil until a run has ended. Lists of sources leave it out.
	Pace *Pace `json:"pace,omitempty"`
	// Push is nil for a site. Lists of sources leave it out.
	Push *Push `json:"push,omitempty"`
}

// Selection names the sources to edit: by name or address, all, or those of an organisation.
type Selection struct {
	Refs []string
	All  bool
	Org  string
}

// Sources returns all sources, by name.
func (a *App) Sources(ctx context.Context) ([]Source, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return nil, err
	}
	records := make([]Source, len(d.sources))
	for i, s := range d.sources {
		if records[i], err = a.describe(ctx, d, s); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// SourceList lists the sources by name.
func (a *App) SourceList(ctx context.Context, cursor string, limit int) (Listing[Source], error) {
	list := Listing[Source]{Items: []Source{}}
	d, err := a.directory(ctx)
	if err != nil {
		return list, err
	}
	first, _ := positionByName(d.sources, cursor)
	part := d.sources[first:]
	if limit = listLimit(limit); len(part) > limit {
		part, list.Next = part[:limit], part[limit].Name
	}
	for _, s := range part {
		record, err := a.describe(ctx, d, s)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, record)
	}
	return list, nil
}

// Source returns the source with this name or address, with its pace and its pages counted.
func (a *App) Source(ctx context.Context, ref string) (Source, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return Source{}, err
	}
	s, err := d.find(ctx, ref)
	if err != nil {
		return Source{}, err
	}
	record, err := a.describe(ctx, d, s)
	if err == nil {
		record.Push, err = a.pushState(ctx, d.archive, &s)
		record.Push = source.Redact(&s, record.Push)
	}
	if err != nil || d.catalog == nil {
		return record, err
	}
	if record.Pages, err = d.catalog.CountPages(ctx, s.ID); err != nil {
		return record, err
	}
	record.Pace, err = a.pace(ctx, d, &s)
	return record, err
}

func (a *App) describe(ctx context.Context, d *directory, s source.Source) (Source, error) {
	memory, err := d.archive.Memory(ctx, s.ID)
	if err != nil {
		return Source{}, err
	}
	record := Source{
		URL:      s.URL.Redacted(),
		Settings: source.Redact(&s, s.Redacted()),
		Paused:   s.Paused,
		Scope:    s.Scope(memory.Landings).String(),
		Failing:  memory.Failing,
	}
	record.LongestDelay, _ = s.LongestDelay(a.clock.Now())
	schedule, _, err := d.archive.Schedule(ctx, s.ID)
	if record.NextRun = a.nextRun(&schedule); err != nil || d.catalog == nil {
		return record, err
	}
	runs, err := d.catalog.Runs(ctx, []source.ID{s.ID}, 0, 1)
	if err == nil {
		err = a.refreshRuns(ctx, d, runs)
	}
	if len(runs) > 0 {
		record.LastRun = &runs[0]
	}
	return record, err
}

// EditSources restores the defaults of the settings named in unset and applies the choices. If
// the result is wrong for any of the sources, none is changed.
func (a *App) EditSources(ctx context.Context, which Selection, choices source.Choices, unset []string) ([]Source, error) {
	choices, err := checked(choices)
	if err != nil {
		return nil, err
	}
	if choices.IsZero() && len(unset) == 0 {
		return nil, source.Invalidf("nothing to change: give a setting, or --unset NAME")
	}
	return a.editAll(ctx, which, choosing(choices, unset))
}

// SetPaused pauses sources, so that they are read only when named, or resumes them.
func (a *App) SetPaused(ctx context.Context, which Selection, paused bool) ([]Source, error) {
	return a.editAll(ctx, which, func(s source.Source) (source.Source, error) {
		s.Paused = paused
		return s, nil
	})
}

type edit = func(source.Source) (source.Source, error)

func choosing(choices source.Choices, unset []string) edit {
	return func(s source.Source) (source.Source, error) {
		kept, err := s.Chosen.Without(unset...)
		if err != nil {
			return s, err
		}
		chosen, err := s.Unmask(choices)
		if err != nil {
			return s, err
		}
		return s.With(kept.Merge(chosen))
	}
}

func (a *App) editAll(ctx context.Context, which Selection, change edit) ([]Source, error) {
	if err := a.caller.mayEdit(); err != nil {
		return nil, err
	}
	change = a.withinRights(change)
	defer a.scheduleChanged.raise()
	d, err := a.managedDirectory(ctx)
	if err != nil {
		return nil, err
	}
	selected, err := d.selected(ctx, which)
	if err != nil {
		return nil, err
	}
	if err := d.rehearse(ctx, selected, change); err != nil {
		return nil, err
	}
	records := make([]Source, len(selected))
	for i, s := range selected {
		if s, err = d.edit(ctx, s.ID, change); err != nil {
			return nil, err
		}
		if records[i], err = a.describe(ctx, d, s); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// rehearse finds what would go wrong in an edit before anything is saved.
func (d *directory) rehearse(ctx context.Context, sources []source.Source, change edit) error {
	names := map[string]bool{}
	for _, s := range sources {
		edited, err := change(s)
		if err != nil {
			return err
		}
		if names[edited.Name] {
			return source.Invalidf("--name is for one source at a time")
		}
		names[edited.Name] = true
		if edited.Scope(nil).String() != s.Scope(nil).String() {
			if err := d.refuseOverlap(ctx, &edited); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *directory) edit(ctx context.Context, id source.ID, change edit) (source.Source, error) {
	if d.down != nil {
		return source.Source{}, d.down
	}
	s, err := d.catalog.EditSource(ctx, id, change)
	if err != nil {
		return s, err
	}
	return s, d.archive.SaveSnapshot(ctx, s)
}

func (d *directory) selected(ctx context.Context, which Selection) ([]source.Source, error) {
	switch {
	case (len(which.Refs) > 0) == (which.All || which.Org != ""):
		return nil, source.Invalidf("name the sources, or else give --all or --in-org ORG")
	case which.Org != "":
		members := slices.DeleteFunc(slices.Clone(d.sources), func(s source.Source) bool { return s.Org != which.Org })
		if len(members) == 0 {
			return nil, notFoundf("no source belongs to the organisation %q: `freshet source list` shows them all", which.Org)
		}
		return members, nil
	case which.All:
		return d.sources, nil
	}
	var named []source.Source
	for _, ref := range which.Refs {
		s, err := d.find(ctx, ref)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(named, func(other source.Source) bool { return other.ID == s.ID }) {
			named = append(named, s)
		}
	}
	return named, nil
}

// RemoveSource deletes a source and its pages, logging the removal of each.
func (a *App) RemoveSource(ctx context.Context, ref string) error {
	d, s, err := a.editableSource(ctx, ref)
	if err != nil {
		return err
	}
	queue, err := a.frontier.Acquire(ctx, s.ID)
	if errors.Is(err, source.ErrRunning) {
		return fmt.Errorf("%s is %w: stop it first, with `freshet stop %[1]s`", s.Name, err)
	} else if err != nil {
		return err
	}
	return errors.Join(a.remove(ctx, d, s), queue.Release())
}

// remove deletes a source whose lock the caller holds.
func (a *App) remove(ctx context.Context, d *directory, s source.Source) error {
	// An edit that changes nothing shows that the catalog takes writes, before any page is deleted.
	if _, err := d.edit(ctx, s.ID, choosing(source.Choices{}, nil)); err != nil {
		return err
	}
	epoch, err := d.archive.RaiseEpoch(ctx, s.ID)
	if err != nil {
		return err
	}
	if err := crawl.Empty(ctx, d.archive, &s, epoch, a.clock.Now()); err != nil {
		return err
	}
	if err := items.RemoveEntries(ctx, d.archive, &s, epoch, a.clock.Now()); err != nil {
		return err
	}
	if err := d.archive.DropSnapshot(ctx, s.ID); err != nil {
		return err
	}
	return d.catalog.RemoveSource(ctx, s.ID)
}
