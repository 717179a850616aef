package sources

import (
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Override is an override as users see it.
type Override struct {
	Source string `json:"source"`
	source.Override
}

func overrideRecord(s *source.Source, o source.Override) Override {
	if masked, err := weburl.ParsePattern(source.Redact(s, o.Pattern.String())); err == nil {
		o.Pattern = masked
	}
	o.Address = source.Redact(s, o.Address)
	return Override{Source: s.Name, Override: o}
}

// AddOverride adds an exception for the pages that match a pattern, or for the one page with that
// address. What it sets is merged into an override with the same pattern. Its own Pattern is ignored.
func (svc Service) AddOverride(ctx context.Context, ref, pattern string, o source.Override) (Override, error) {
	d, s, err := svc.ManagedSource(ctx, service.Edit, ref)
	if err != nil {
		return Override{}, err
	}
	if o.Pattern, o.Address, err = overridePattern(ctx, d, &s, pattern); err != nil {
		return Override{}, err
	}
	if err := o.Validate(); err != nil {
		return Override{}, err
	}
	_, err = d.EditSource(ctx, s.ID, func(s source.Source) (source.Source, error) {
		i := overrideAt(&s, o.Pattern)
		if i < 0 {
			s.Overrides = append(s.Overrides, o)
			return s, nil
		}
		o = s.Overrides[i].Merge(o)
		s.Overrides[i] = o
		return s, nil
	})
	return overrideRecord(&s, o), err
}

// RemoveOverride deletes the override with this pattern, and returns it.
func (svc Service) RemoveOverride(ctx context.Context, ref, pattern string) (removed Override, err error) {
	d, s, err := svc.ManagedSource(ctx, service.Edit, ref)
	if err != nil {
		return removed, err
	}
	parsed, _, err := overridePattern(ctx, d, &s, pattern)
	if err != nil {
		return removed, err
	}
	_, err = d.EditSource(ctx, s.ID, func(s source.Source) (source.Source, error) {
		i := overrideAt(&s, parsed)
		if i < 0 {
			return s, errNoOverride.With(s.Name, parsed)
		}
		removed = overrideRecord(&s, s.Overrides[i])
		s.Overrides = slices.Delete(s.Overrides, i, i+1)
		return s, nil
	})
	return removed, err
}

// Overrides returns the overrides of one source, or of all if ref is empty.
func (svc Service) Overrides(ctx context.Context, ref string) ([]Override, error) {
	_, sources, err := svc.SourcesWithin(ctx, ref, "")
	if err != nil {
		return nil, err
	}
	var records []Override
	for _, s := range sources {
		for _, o := range s.Overrides {
			records = append(records, overrideRecord(&s, o))
		}
	}
	return records, nil
}

func overrideAt(s *source.Source, pattern weburl.Pattern) int {
	return slices.IndexFunc(s.Overrides, func(o source.Override) bool {
		return source.Redact(s, o.Pattern.String()) == source.Redact(s, pattern.String())
	})
}

// overridePattern reads a path pattern, or the address of one page of the source. It also returns that
// address if the pattern alone would lead elsewhere.
func overridePattern(ctx context.Context, d *service.Directory, s *source.Source, text string) (pattern weburl.Pattern, address string, err error) {
	page, err := weburl.ParseTyped(text)
	if err != nil || strings.ContainsAny(text[:1], "/*") {
		pattern, err = weburl.ParsePattern(text)
		return pattern, "", err
	}
	scope, err := d.Scope(ctx, s)
	if err != nil {
		return pattern, "", err
	}
	known, err := d.Catalog.Pages(ctx, s.ID, []string{s.Credentials().Restore(page.Key())})
	switch {
	case err != nil:
		return pattern, "", err
	case len(known) > 0 && (!scope.OnHost(page) || strings.ContainsAny(page.RequestURI(), "*$")):
		return weburl.Exactly(page), s.Credentials().Restore(page.String()), nil
	case !scope.OnHost(page):
		return pattern, "", errOverridePattern.With(text, s.Name)
	}
	pattern, err = weburl.ParsePattern(page.RequestURI() + "$")
	return pattern, "", err
}

var (
	errNoOverride = problem.Define(problem.NotFound, "no_override",
		problem.Text{EN: "{1} has no override for {2}", IT: "{1} non ha eccezioni per {2}", RU: "у {1} нет исключения для {2}"},
		problem.Remedy{
			EN:  "see its overrides",
			IT:  "vedi le sue eccezioni",
			RU:  "см. список его исключений",
			CLI: "`freshet override list {1}` shows those it has",
		})
	errOverridePattern = problem.Define(problem.Invalid, "override_pattern", problem.Text{
		EN: "{1:q} is neither a path, which starts with /, nor an address on the host of {2}",
		IT: "{1:q} non è un percorso, che inizia con /, né un indirizzo sull’host di {2}",
		RU: "{1:q} — не путь (он начинается с /) и не адрес на хосте {2}",
	})
)
