package service

import (
	"context"
	"slices"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// Selection names the sources to edit: by name or address, all, or those of an organisation or with a tag.
type Selection struct {
	Refs []string
	All  bool
	Org  string
	Tag  string
}

// Selected returns the sources of a selection.
func (d *Directory) Selected(ctx context.Context, which Selection) ([]source.Source, error) {
	switch {
	case (len(which.Refs) > 0) == (which.All || which.Org != "" || which.Tag != ""):
		return nil, errNoSelection
	case which.Tag != "":
		tagged := slices.DeleteFunc(slices.Clone(d.Sources), func(s source.Source) bool {
			return !source.HasTag(s.Tags, which.Tag) || which.Org != "" && s.Org != which.Org
		})
		if len(tagged) == 0 {
			return nil, errUnusedTag.With(which.Tag)
		}
		return tagged, nil
	case which.Org != "":
		members := slices.DeleteFunc(slices.Clone(d.Sources), func(s source.Source) bool { return s.Org != which.Org })
		if len(members) == 0 {
			return nil, errEmptyOrg.With(which.Org)
		}
		return members, nil
	case which.All:
		return d.Sources, nil
	}
	var named []source.Source
	for _, ref := range which.Refs {
		s, err := d.Find(ctx, ref)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(named, func(other source.Source) bool { return other.ID == s.ID }) {
			named = append(named, s)
		}
	}
	return named, nil
}

// SourcesOf returns the sources of an organisation, or for "" all that the caller sees.
func (a Access) SourcesOf(ctx context.Context, org string) ([]source.Source, error) {
	d, err := a.Directory(ctx, View)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(d.Sources), func(s source.Source) bool { return org != "" && s.Org != org }), nil
}

// SourcesWithin returns the caller's sources: the one named, those of an organisation, or all.
func (a Access) SourcesWithin(ctx context.Context, ref, org string) (*Directory, []source.Source, error) {
	d, err := a.Directory(ctx, View)
	if err != nil {
		return nil, nil, err
	}
	sources := d.Sources
	if org != "" {
		if sources, err = d.Selected(ctx, Selection{Org: org}); err != nil {
			return nil, nil, err
		}
	}
	if ref == "" {
		return d, sources, nil
	}
	s, err := d.Find(ctx, ref)
	if err == nil && org != "" && s.Org != org {
		err = errNotOfOrg.With(s.Name, org)
	}
	return d, []source.Source{s}, err
}

// RefreshRuns completes the records of runs that are in progress.
func (a Access) RefreshRuns(ctx context.Context, d *Directory, runs []source.Run) error {
	for i := range runs {
		owner := d.ByName(runs[i].Source)
		if owner == nil {
			continue
		}
		// Earlier versions stored their errors unmasked.
		if runs[i] = source.Redact(owner, runs[i]); runs[i].Status == source.Running {
			if err := a.Runner.RefreshProgress(ctx, owner.ID, &runs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	errNoSelection = problem.Define(problem.Invalid, "no_selection", problem.Text{
		EN: "name the sources, or else give {--all}, {--in-org} or {--tagged}",
		IT: "indica le fonti, oppure {--all}, {--in-org} o {--tagged}",
		RU: "назовите источники либо укажите {--all}, {--in-org} или {--tagged}",
	})
	errUnusedTag = problem.Define(problem.NotFound, "unused_tag",
		problem.Text{EN: "no source has the tag {1:q}", IT: "nessuna fonte ha l’etichetta {1:q}", RU: "нет источников с меткой {1:q}"})
	errEmptyOrg = problem.Define(problem.NotFound, "empty_org",
		problem.Text{
			EN: "no source belongs to the organisation {1:q}",
			IT: "nessuna fonte appartiene all’organizzazione {1:q}",
			RU: "у организации {1:q} нет источников",
		},
		problem.Remedy{
			EN:  "see the list of sources",
			IT:  "vedi l'elenco delle fonti",
			RU:  "см. список источников",
			CLI: "`freshet source list` shows them all",
		})
	errNotOfOrg = problem.Define(problem.NotFound, "not_of_org", problem.Text{
		EN: "{1} does not belong to the organisation {2:q}",
		IT: "{1} non appartiene all’organizzazione {2:q}",
		RU: "{1} не принадлежит организации {2:q}",
	})
)
