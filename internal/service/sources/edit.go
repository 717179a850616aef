package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/weburl"
)

// Change is an edit of settings. Unset names those whose defaults are restored.
type Change struct {
	Choices source.Choices
	Unset   []string
	// AddTags and RemoveTags leave each source its other tags.
	AddTags, RemoveTags []string
	// DryRun saves nothing. The records that are returned show what would come of the edit.
	DryRun bool
}

// Edit changes the settings of sources. If the result is wrong for any of them, none is changed.
func (svc Service) Edit(ctx context.Context, which service.Selection, change Change) ([]Source, error) {
	choices, err := normalizeChoices(change.Choices)
	if err != nil {
		return nil, err
	}
	if choices.IsZero() && len(change.Unset)+len(change.AddTags)+len(change.RemoveTags) == 0 {
		return nil, errNoChange
	}
	return svc.editAll(ctx, which, applyTags(applyChoices(choices, change.Unset), change.AddTags, change.RemoveTags), change.DryRun)
}

// SetPaused pauses sources, so that they are read only when named, or resumes them.
func (svc Service) SetPaused(ctx context.Context, which service.Selection, paused bool) ([]Source, error) {
	return svc.editAll(ctx, which, func(s source.Source) (source.Source, error) {
		s.Paused = paused
		return s, nil
	}, false)
}

func (svc Service) editAll(ctx context.Context, which service.Selection, change edit, dryRun bool) ([]Source, error) {
	d, err := svc.ManagedDirectory(ctx, service.Edit)
	if err != nil {
		return nil, err
	}
	selected, err := d.Selected(ctx, which)
	if err != nil {
		return nil, err
	}
	change = svc.withinRights(change)
	if err := validateEdit(ctx, d, selected, change); err != nil {
		return nil, err
	}
	defer svc.ScheduleChanged.Raise()
	records := make([]Source, len(selected))
	for i, before := range selected {
		s, err := change(before)
		if !dryRun {
			s, err = svc.save(ctx, d, &before, change)
		}
		if err == nil {
			records[i], err = svc.describe(ctx, d, s)
		}
		if err == nil {
			records[i].Drops, err = countDropped(ctx, d, &before, &s)
		}
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// save stores an edit. Subscriptions that name the source follow a new name, as they would otherwise fall silent.
func (svc Service) save(ctx context.Context, d *service.Directory, before *source.Source, change edit) (source.Source, error) {
	after, err := d.EditSource(ctx, before.ID, change)
	if err != nil || after.Name == before.Name {
		return after, err
	}
	renamed := func(text string) (tree query.Node, found bool) {
		if q, err := query.Parse(text); err == nil {
			tree = q.Tree()
		}
		found = tree.RenameSource(before.Name, after.Name, after.URL.Key())
		return tree, found
	}
	follow := func(s *subscription.Subscription) error {
		if tree, found := renamed(s.Query); found && (s.Org == "" || s.Org == after.Org) {
			q, err := query.Build(tree)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			s.Query = q.String()
		}
		return nil
	}
	// They are all listed first, as each edit moves its subscription to the end of the list.
	var naming []int64
	read := func(last int64, limit int) ([]subscription.Edit, error) {
		return d.Archive.Outbox.SubscriptionEdits(ctx, last, limit)
	}
	for e, err := range paging.All(0, read, func(e *subscription.Edit) int64 { return e.Number }) {
		if err != nil {
			return after, err
		}
		if _, found := renamed(e.Query); found {
			naming = append(naming, e.Subscription)
		}
	}
	for _, id := range naming {
		err = errors.Join(err, d.Archive.Outbox.EditSubscription(ctx, id, svc.Clock.Now(), follow))
	}
	return after, err
}

// countDropped counts the pages in the index that a source takes before an edit, and would not take after it.
func countDropped(ctx context.Context, d *service.Directory, before, after *source.Source) (n int, err error) {
	if reflect.DeepEqual(before.Coverage(), after.Coverage()) && before.Kind == after.Kind {
		return 0, nil
	}
	memory, err := d.Archive.Content.Memory(ctx, before.ID)
	if err != nil {
		return 0, err
	}
	took, takes := visit.Keeps(before, &memory), visit.Keeps(after, &memory)
	for c, err := range ingest.AllCopies(ctx, d.Archive.Content, before.ID) {
		if err != nil {
			return 0, err
		}
		if !c.Searchable() || !took(c) {
			continue
		}
		stays := takes(c)
		if stays && after.ObeysNoIndex() && !before.ObeysNoIndex() && c.FileType == source.HTMLType && !c.Forced {
			stored, _, err := d.Archive.Content.Version(ctx, before.ID, c.Key, 0)
			if err != nil {
				return 0, err
			}
			stays = !visit.SaysNoIndex(&stored, before.URL)
		}
		if !stays {
			n++
		}
	}
	return n, nil
}

// Remove deletes a source and its pages, logging the removal of each.
func (svc Service) Remove(ctx context.Context, ref string) error {
	d, s, err := svc.ManagedSource(ctx, service.Edit, ref)
	if err != nil {
		return err
	}
	return svc.Runner.Remove(ctx, &d.Pair, s)
}

type edit = func(source.Source) (source.Source, error)

func applyChoices(choices source.Choices, unset []string) edit {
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

func applyTags(first edit, add, remove []string) edit {
	return func(s source.Source) (source.Source, error) {
		s, err := first(s)
		if err != nil || len(add)+len(remove) == 0 {
			return s, err
		}
		return s.With(s.Chosen.Merge(source.Choices{Tags: source.Retagged(s.Tags, add, remove)}))
	}
}

// validateEdit finds what would go wrong in an edit before anything is saved.
func validateEdit(ctx context.Context, d *service.Directory, sources []source.Source, change edit) error {
	names := map[string]bool{}
	for _, s := range sources {
		edited, err := change(s)
		if err != nil {
			return err
		}
		if names[edited.Name] {
			return errOneName
		}
		names[edited.Name] = true
		if err := checkNewRulesApply(ctx, d, &s, &edited); err != nil {
			return err
		}
		if edited.Scope(nil).String() != s.Scope(nil).String() {
			if err := checkOverlap(ctx, d, &edited); err != nil {
				return err
			}
		}
	}
	return nil
}

// withinRights limits an edit to what the caller may change.
func (svc Service) withinRights(change edit) edit {
	return func(before source.Source) (source.Source, error) {
		after, err := change(before)
		switch {
		case err != nil:
			return after, err
		case svc.Caller.Org != "" && (before.Org != svc.Caller.Org || after.Org != before.Org || after.MaxPages != before.MaxPages):
			return after, errOrgLimits
		case after.Proxy != before.Proxy && svc.Caller.May(service.Administer) != nil:
			return after, service.ErrProxyRight
		case svc.Guarded() && !before.Guarded:
			return after, cmp.Or(checkSitemapHosts(&before, &after), checkStepHosts(&before, &after))
		}
		return after, nil
	}
}

// checkSitemapHosts keeps a source that may reach private addresses from being pointed at others.
func checkSitemapHosts(before, after *source.Source) error {
	for _, sitemap := range after.Sitemaps {
		if address, err := after.URL.Resolve(sitemap); err == nil && address.Host() != after.URL.Host() && !slices.Contains(before.Sitemaps, sitemap) {
			return errForeignSitemap.With(sitemap, after.Name)
		}
	}
	return nil
}

// checkStepHosts does the same for the places that steps go to.
func checkStepHosts(before, after *source.Source) error {
	known := before.StepAddresses()
	for _, place := range after.StepAddresses() {
		if !slices.ContainsFunc(known, func(old weburl.URL) bool { return old.Host() == place.Host() }) {
			return errForeignStep.With(place.Host(), after.Name)
		}
	}
	return nil
}

var (
	errForeignStep = problem.Define(problem.Forbidden, "foreign_step",
		problem.Text{
			EN: "a step goes to {1}, which is not the host of {2}",
			IT: "un passo porta a {1}, che non è l’host di {2}",
			RU: "шаг ведёт на {1}, а это не хост {2}",
		},
		service.NeedsAllowPrivate)
	errNoChange = problem.Define(problem.Invalid, "no_change",
		problem.Text{EN: "nothing to change", IT: "niente da cambiare", RU: "нечего менять"},
		problem.Remedy{EN: "give a setting", IT: "indica un’impostazione", RU: "укажите настройку", CLI: "give a setting, or --unset NAME"})
	errOneName = problem.Define(problem.Invalid, "one_name", problem.Text{
		EN: "{--name} is for one source at a time",
		IT: "{--name} vale per una fonte alla volta",
		RU: "{--name} задаётся только одному источнику",
	})
	errOrgLimits = problem.Define(problem.Forbidden, "org_limits", problem.Text{
		EN: "a token that is limited to an organisation cannot change a source's {--org} or {--max-pages}",
		IT: "un token limitato a un’organizzazione non può cambiare {--org} né {--max-pages}",
		RU: "токен одной организации не может менять {--org} и {--max-pages}",
	})
	errForeignSitemap = problem.Define(problem.Forbidden, "foreign_sitemap",
		problem.Text{
			EN: "the sitemap {1} is on another host than {2}",
			IT: "la sitemap {1} è su un host diverso da {2}",
			RU: "карта сайта {1} находится не на хосте {2}",
		},
		service.NeedsAllowPrivate)
)
