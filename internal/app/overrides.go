package app

import (
	"context"
	"slices"
	"strings"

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
	return Override{Source: s.Name, Override: o}
}

// AddOverride adds an exception for the pages that match a pattern, or for the one page with that
// address. What it sets is merged into an override with the same pattern. Its own Pattern is ignored.
func (a *App) AddOverride(ctx context.Context, ref, pattern string, o source.Override) (Override, error) {
	d, s, err := a.editableSource(ctx, ref)
	if err != nil {
		return Override{}, err
	}
	if o.Pattern, err = d.pattern(ctx, &s, pattern); err != nil {
		return Override{}, err
	}
	if err := o.Validate(); err != nil {
		return Override{}, err
	}
	_, err = d.edit(ctx, s.ID, func(s source.Source) (source.Source, error) {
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
func (a *App) RemoveOverride(ctx context.Context, ref, pattern string) (removed Override, err error) {
	d, s, err := a.editableSource(ctx, ref)
	if err != nil {
		return removed, err
	}
	parsed, err := d.pattern(ctx, &s, pattern)
	if err != nil {
		return removed, err
	}
	_, err = d.edit(ctx, s.ID, func(s source.Source) (source.Source, error) {
		i := overrideAt(&s, parsed)
		if i < 0 {
			return s, notFoundf("%s has no override for %s: `freshet override list %[1]s` shows those it has", s.Name, parsed)
		}
		removed = overrideRecord(&s, s.Overrides[i])
		s.Overrides = slices.Delete(s.Overrides, i, i+1)
		return s, nil
	})
	return removed, err
}

// Overrides returns the overrides of one source, or of all if ref is empty.
func (a *App) Overrides(ctx context.Context, ref string) ([]Override, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return nil, err
	}
	sources := d.sources
	if ref != "" {
		if sources, err = d.selected(ctx, Selection{Refs: []string{ref}}); err != nil {
			return nil, err
		}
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

// pattern reads a path pattern, or the address of one page of the source.
func (d *directory) pattern(ctx context.Context, s *source.Source, text string) (weburl.Pattern, error) {
	if page, err := weburl.ParseTyped(text); err == nil && !strings.ContainsAny(text[:1], "/*") {
		scope, err := d.scope(ctx, s)
		if err != nil {
			return weburl.Pattern{}, err
		}
		if !scope.OnHost(page) {
			return weburl.Pattern{}, source.Invalidf("%q is neither a path, which starts with /, nor an address on the host of %s", text, s.Name)
		}
		text = page.RequestURI() + "$"
	}
	pattern, err := weburl.ParsePattern(text)
	if err != nil {
		return pattern, source.Invalidf("%w", err)
	}
	return pattern, nil
}
