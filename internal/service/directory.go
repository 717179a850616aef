package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/weburl"
)

// Directory is a snapshot of the sources, for resolving the names and addresses that users type.
type Directory struct {
	store.Pair
	// Sources holds the sources that the caller may see. All includes those of other organisations, for checking names
	// and overlaps. Both are sorted by name, and must not be modified.
	Sources, All []source.Source
	// copied is true once Include has made private copies of the lists.
	copied bool
	// landings has where the addresses of sources have redirected to. It is nil until it is needed.
	landings map[source.ID][]weburl.URL
}

// Directory returns the sources and their stores, if the caller has the right. The catalog may be down.
func (a Access) Directory(ctx context.Context, need Right) (*Directory, error) {
	stores, err := a.Stores(need)
	if err != nil {
		return nil, err
	}
	d := new(Directory)
	if d.Pair, err = stores.Pair(ctx); err != nil {
		return nil, err
	}
	d.All, err = d.AllSources(ctx)
	if d.Sources = d.All; a.Caller.Org != "" {
		d.Sources = slices.DeleteFunc(slices.Clone(d.All), func(s source.Source) bool { return !a.Caller.Sees(s.Org) })
	}
	return d, err
}

// ManagedDirectory is Directory for an operation that cannot do without the catalog.
func (a Access) ManagedDirectory(ctx context.Context, need Right) (*Directory, error) {
	d, err := a.Directory(ctx, need)
	if err != nil {
		return nil, err
	}
	return d, d.Down
}

// Source finds a source by its name or address, if the caller has the right.
func (a Access) Source(ctx context.Context, need Right, ref string) (d *Directory, s source.Source, err error) {
	if d, err = a.Directory(ctx, need); err == nil {
		s, err = d.Find(ctx, ref)
	}
	return d, s, err
}

// ManagedSource is Source for an operation that cannot do without the catalog.
func (a Access) ManagedSource(ctx context.Context, need Right, ref string) (d *Directory, s source.Source, err error) {
	if d, err = a.ManagedDirectory(ctx, need); err == nil {
		s, err = d.Find(ctx, ref)
	}
	return d, s, err
}

// ByName returns the source with this name, or nil.
func (d *Directory) ByName(name string) *source.Source {
	if i, found := IndexByName(d.Sources, name); found {
		return &d.Sources[i]
	}
	return nil
}

// IndexByName searches sources that are in the order of their names.
func IndexByName(sources []source.Source, name string) (int, bool) {
	return slices.BinarySearchFunc(sources, name, func(s source.Source, name string) int { return cmp.Compare(s.Name, name) })
}

// Include adds an unsaved source to the snapshot, so that later checks see it.
func (d *Directory) Include(s source.Source) {
	if !d.copied {
		d.Sources, d.All, d.copied = slices.Clone(d.Sources), slices.Clone(d.All), true
	}
	for _, list := range []*[]source.Source{&d.Sources, &d.All} {
		i, _ := IndexByName(*list, s.Name)
		*list = slices.Insert(*list, i, s)
	}
}

// Find returns the source with this name or address.
func (d *Directory) Find(ctx context.Context, ref string) (source.Source, error) {
	if s := d.ByName(source.TidyName(ref)); s != nil {
		return *s, nil
	}
	watches, err := d.ByAddress(ctx, ref)
	switch {
	case err != nil:
		return source.Source{}, err
	case len(watches) == 0:
		return source.Source{}, errNoSource.With(WithoutCredentials(ref))
	case len(watches) > 1:
		return source.Source{}, SeveralSources(ref, watches)
	}
	return watches[0], nil
}

// SeveralSources refuses an address where one source is needed.
func SeveralSources(address string, sources []source.Source) error {
	names := make([]string, len(sources))
	for i := range sources {
		names[i] = sources[i].Name
	}
	return errSeveralSources.With(WithoutCredentials(address), strings.Join(names, ", "))
}

// ByAddress returns the sources at an address or, failing that, the one that was redirected to it.
func (d *Directory) ByAddress(ctx context.Context, ref string) (watches []source.Source, err error) {
	addresses, _ := AddressVariants(ref) // what is no address may still have been meant as a name
	addresses, err = d.Unmask(addresses, func(s *source.Source, address weburl.URL) bool { return s.URL.Key() == address.Key() })
	if err != nil {
		return nil, err
	}
	var near []Scoped
	if len(addresses) > 0 {
		if near, err = d.OnHosts(ctx, d.Sources, []string{addresses[0].Host()}); err != nil {
			return nil, err
		}
	}
	for _, address := range addresses {
		for _, s := range near {
			if s.URL.Key() == address.Key() {
				watches = append(watches, *s.Source)
			}
		}
		if len(watches) > 0 {
			return watches, nil
		}
	}
	isMeant := func(landing weburl.URL) bool {
		return slices.ContainsFunc(addresses, func(u weburl.URL) bool { return u.Key() == landing.Key() })
	}
	// Without a dot or a colon, ref was meant as a name.
	if i := slices.IndexFunc(near, func(s Scoped) bool { return slices.ContainsFunc(s.landings, isMeant) }); i >= 0 && strings.ContainsAny(ref, ".:") {
		return []source.Source{*near[i].Source}, nil
	}
	return nil, nil
}

// SiteContaining returns the site whose scope holds an address, and the address as that site spells it.
func (d *Directory) SiteContaining(ctx context.Context, address weburl.URL) (site *source.Source, page weburl.URL, err error) {
	near, err := d.OnHosts(ctx, d.Sources, []string{address.Host()})
	for _, s := range near {
		if scope := s.CurrentScope(); s.Kind == source.Site && scope.Contains(address) {
			page, err = weburl.Parse(scope.Home().Scheme() + "://" + address.Host() + s.Credentials().Restore(address.RequestURI()) + "#" + address.Fragment())
			return s.Source, page, err
		}
	}
	return nil, page, err
}

// Scope returns a source's scope, with where it has redirected to.
func (d *Directory) Scope(ctx context.Context, s *source.Source) (source.Scope, error) {
	memory, err := d.Archive.Content.Memory(ctx, s.ID)
	return s.Scope(memory.Landings), err
}

// Scoped is a source with what its scope depends on.
type Scoped struct {
	*source.Source
	landings []weburl.URL
}

// CurrentScope returns the source's scope.
func (s Scoped) CurrentScope() source.Scope { return s.Scope(s.landings) }

// OnHosts returns those of the sources that are on any of the hosts, or have been redirected there.
// It reads the archive once, however many sources there are.
func (d *Directory) OnHosts(ctx context.Context, sources []source.Source, hosts []string) (found []Scoped, err error) {
	if d.landings == nil {
		if d.landings, err = d.Archive.Content.Landings(ctx); err != nil {
			return nil, err
		}
	}
	isThere := func(address weburl.URL) bool { return slices.Contains(hosts, address.Host()) }
	for i := range sources {
		if s := (Scoped{&sources[i], d.landings[sources[i].ID]}); isThere(s.URL) || slices.ContainsFunc(s.landings, isThere) {
			found = append(found, s)
		}
	}
	return found, nil
}

var (
	errSeveralSources = problem.Define(problem.Invalid, "several_sources",
		problem.Text{EN: "{1} is watched by several sources: {2}", IT: "{1} è seguito da più fonti: {2}", RU: "за {1} следят несколько источников: {2}"},
		problem.Remedy{
			EN: "name the source", IT: "indica la fonte", RU: "укажите источник",
			CLI: "give the source's name in place of the address or, for a page, with --source",
		})
	errNoSource = problem.Define(problem.NotFound, "no_source",
		problem.Text{
			EN: "no source has the name or address {1:q}",
			IT: "nessuna fonte ha il nome o l’indirizzo {1:q}",
			RU: "нет источника с именем или адресом {1:q}",
		},
		problem.Remedy{
			EN:  "see the list of sources",
			IT:  "vedi l'elenco delle fonti",
			RU:  "см. список источников",
			CLI: "`freshet source list` shows them all",
		})
)
