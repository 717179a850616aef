package sources

import (
	"cmp"
	"context"
	"slices"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/watchlist"
)

// asAnotherWatch lets a new source share its address with existing ones. That is allowed for the first site at the
// address, and for a single page that has its own name or selects something different.
func asAnotherWatch(d *service.Directory, s source.Source, named bool) (source.Source, error) {
	others := slices.DeleteFunc(slices.Clone(d.All), func(other source.Source) bool { return other.URL.Key() != s.URL.Key() })
	if len(others) == 0 {
		return s, nil
	}
	if s.Chosen.Kind == nil && (s.SelectsPart() || named && others[0].Kind == source.SinglePage) {
		var err error
		if s, err = s.OfKind(source.SinglePage); err != nil {
			return s, err
		}
	}
	for i := range others {
		other := &others[i]
		asPage := s.Kind == source.SinglePage && (named || !s.SameView(&other.Settings))
		asSite := s.Kind == source.Site && s.Chosen.Kind != nil && other.Kind == source.SinglePage
		switch {
		case asPage, asSite:
		case d.ByName(other.Name) == nil:
			return s, watchedElsewhere(&s)
		case s.Kind == source.Feed && other.Kind != source.Feed:
			return s, errHasPageNotFeed.With(s.URL.Redacted(), other.Name)
		default:
			return s, errSourceExists.With(s.URL.Redacted(), other.Name)
		}
	}
	for n := 0; ; n++ {
		if s = s.AsWatch(n); !slices.ContainsFunc(others, func(other source.Source) bool { return other.ID == s.ID }) {
			return s, nil
		}
	}
}

// resolveWatches returns the names of the sources that a crawl of an address means. isNew is true if the
// choices describe another watch of it: they have a new name, and read something else than any there.
func resolveWatches(ctx context.Context, d *service.Directory, ref string, choices source.Choices) (refs []string, isNew bool) {
	watches, _ := d.ByAddress(ctx, ref) // Find reports the error
	if d.ByName(ref) != nil || len(watches) == 0 {
		return []string{ref}, false
	}
	if choices.Name == nil {
		if !choices.IsZero() {
			return []string{ref}, false
		}
		for i := range watches {
			refs = append(refs, watches[i].Name)
		}
		return refs, false
	}
	if slices.ContainsFunc(watches, func(s source.Source) bool { return s.Name == *choices.Name }) {
		return []string{*choices.Name}, false
	}
	edited, err := applyChoices(choices, nil)(watches[0])
	return []string{ref}, len(watches) > 1 || err == nil && !edited.SameView(&watches[0].Settings)
}

// sameWatch returns the existing source that an imported entry duplicates, or nil. It matches by name first, and then
// by what is selected. An entry without selectors matches any source except a single page that has some. taken holds
// the names that earlier entries have matched.
func sameWatch(watches []source.Source, e *watchlist.Entry, given source.Choices, taken map[string]bool) *source.Source {
	name, choices := source.NameOf(e.Title), given.Merge(e.Choices)
	if i := slices.IndexFunc(watches, func(s source.Source) bool { return s.Name == name }); i >= 0 && !taken[name] {
		return &watches[i]
	}
	isPage := *cmp.Or(choices.Kind, &e.Kind) == source.SinglePage
	for i := range watches {
		s := &watches[i]
		namedApart := isPage && taken[s.Name] && name != "" && name != s.Name
		if namedApart || e.Choices.Kind != nil && isPage != (s.Kind == source.SinglePage) {
			continue
		}
		choices.Kind, choices.Name = &s.Kind, nil
		wanted, err := source.New(s.URL, choices)
		if err == nil && (wanted.SameView(&s.Settings) || !wanted.SelectsPart() && s.Kind != source.SinglePage) {
			return s
		}
	}
	return nil
}
