package sources

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
	"github.com/freshet/freshet/internal/worker"
)

// Targets resolves the arguments of a crawl into the sources to read. With no refs it returns every source that is not
// paused. It saves new sources and settings only after all refs are valid. Before saving, it calls dropping with the
// number of pages that the new settings exclude.
func (svc Service) Targets(ctx context.Context, refs []string, given source.Choices, dropping func(name string, pages int)) (*service.Directory, []worker.Target, error) {
	choices, err := normalizeChoices(given)
	switch {
	case err != nil:
		return nil, nil, err
	case len(refs) == 0 && !choices.IsZero():
		return nil, nil, source.Invalidf("settings need a SOURCE; to change every source, use `freshet source set --all`")
	case len(refs) > 1 && choices.Name != nil:
		return nil, nil, errOneName
	}
	d, err := svc.Directory(ctx, service.Administer)
	if err != nil {
		return nil, nil, err
	}
	var targets []worker.Target
	if len(refs) == 0 {
		for _, s := range d.Sources {
			if !s.Paused {
				targets = append(targets, worker.Target{Source: s})
			}
		}
	}
	var found []worker.Target
	for _, ref := range refs {
		meant, err := svc.targetsOf(ctx, d, ref, choices)
		if found = append(found, meant...); err != nil {
			return nil, nil, err
		}
	}
	for _, t := range found {
		if i := slices.IndexFunc(targets, func(other worker.Target) bool { return other.Source.ID == t.Source.ID }); i < 0 {
			targets = append(targets, t)
		} else {
			same := &targets[i]
			same.Whole, same.Pages = same.Whole || same.Pages == nil || t.Pages == nil, append(same.Pages, t.Pages...)
		}
	}
	for i, t := range targets {
		if t.New {
			err = d.AddSource(ctx, t.Source)
		} else if !choices.IsZero() {
			targets[i].Source, err = svc.saveChoices(ctx, d, t.Source, choices, dropping)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return d, targets, nil
}

// targetsOf returns one target for a name, and one for each watch of an address.
func (svc Service) targetsOf(ctx context.Context, d *service.Directory, ref string, choices source.Choices) (targets []worker.Target, err error) {
	refs, isNew := resolveWatches(ctx, d, ref, choices)
	if isNew {
		s, err := svc.draftWithoutOverlap(ctx, d, ref, choices)
		return []worker.Target{{Source: s, New: true}}, err
	}
	for _, ref := range refs {
		t, err := svc.target(ctx, d, ref, choices)
		if targets = append(targets, t); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func (svc Service) target(ctx context.Context, d *service.Directory, ref string, choices source.Choices) (worker.Target, error) {
	s, unknown := d.Find(ctx, ref)
	if unknown == nil {
		return worker.Target{Source: s}, validateEdit(ctx, d, []source.Source{s}, applyChoices(choices, nil))
	}
	// A bare word is a mistyped name far more often than it is a host.
	if !problem.Is(unknown, problem.NotFound) || !strings.ContainsAny(ref, ".:/") && ref != "localhost" {
		return worker.Target{}, unknown
	}
	addresses, err := service.AddressVariants(ref)
	if err != nil {
		return worker.Target{}, err
	}
	site, page, err := d.SiteContaining(ctx, addresses[0])
	if err != nil {
		return worker.Target{}, err
	}
	inside := site != nil && (choices.Kind == nil || *choices.Kind == source.Site)
	if !inside || choices.Kind == nil && source.GuessKind(page) == source.Feed {
		s, err := svc.draftWithoutOverlap(ctx, d, ref, choices)
		if err == nil {
			d.Include(s)
		}
		if err == nil || !inside {
			return worker.Target{Source: s, New: true}, err
		}
	}
	if choices.Name != nil {
		return worker.Target{}, source.Invalidf("%s lies inside the site %s: to watch it under a name of its own, add --kind page or --kind feed", page, site.Name)
	}
	if svc.Engine.Browser != nil && site.RenderOf(page) != source.RenderNever {
		page = page.AsPage()
	}
	return worker.Target{Source: *site, Pages: []weburl.URL{page}}, validateEdit(ctx, d, []source.Source{*site}, applyChoices(choices, nil))
}

// draftWithoutOverlap is draft with the overlap check. If the address would overlap a site, or looks like a file, it
// is fetched first, as it may be a feed or a single page.
func (svc Service) draftWithoutOverlap(ctx context.Context, d *service.Directory, typed string, choices source.Choices) (source.Source, error) {
	s, err := svc.draft(ctx, d, typed, choices)
	if err != nil {
		return s, err
	}
	overlap, fileType := checkOverlap(ctx, d, &s), ""
	if choices.Kind == nil && (overlap != nil || s.JQ != "" || namesFile(s.URL) && source.GuessKind(s.URL) != source.Feed) {
		if tried, found, err := svc.probeKind(ctx, d, s); err == nil && tried.Kind != source.Site {
			return tried, checkRulesApply(&tried, found.FileType)
		} else if err == nil {
			fileType = found.FileType
		}
	}
	return s, cmp.Or(overlap, checkRulesApply(&s, fileType))
}

func (svc Service) saveChoices(ctx context.Context, d *service.Directory, s source.Source, choices source.Choices, dropping func(string, int)) (source.Source, error) {
	edited, err := applyChoices(choices, nil)(s)
	if err != nil {
		return s, err
	}
	if n, err := countDropped(ctx, d, &s, &edited); err != nil {
		return s, err
	} else if n > 0 && dropping != nil {
		dropping(s.Name, n)
	}
	return svc.save(ctx, d, &s, applyChoices(choices, nil))
}
