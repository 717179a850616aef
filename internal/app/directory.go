package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/weburl"
)

// directory is the list of sources at one moment, which turns what people type into a source.
type directory struct {
	archive *archive.Archive
	// catalog is nil when it is down; down says why, and the sources are the archive's snapshots.
	catalog *catalog.Catalog
	down    error
	// sources are those that the caller sees, and all those whose names and scopes are taken. Both
	// are in the order of their names, and shared with other operations.
	sources, all []source.Source
	// ownLists is true once they are not, as take has copied them.
	ownLists bool
	// landings has where the addresses of sources have redirected to. It is nil until it is needed.
	landings map[source.ID][]weburl.URL
}

func (a *App) directory(ctx context.Context) (*directory, error) {
	d, err := a.wholeDirectory(ctx)
	if err != nil {
		return nil, err
	}
	if d.all = d.sources; a.caller.Org != "" {
		d.sources = nil
		for i := range d.all {
			if a.caller.sees(d.all[i].Org) {
				d.sources = append(d.sources, d.all[i])
			}
		}
	}
	return d, nil
}

func (a *App) wholeDirectory(ctx context.Context) (*directory, error) {
	cat, arc, err := a.stores(ctx)
	if arc == nil {
		return nil, err
	}
	d := &directory{archive: arc, catalog: cat, down: err}
	if d.down == nil {
		if d.sources, err = cat.Sources(ctx); err == nil {
			return d, nil
		}
		d.catalog, d.down = nil, catalogDown(err)
	}
	d.sources, err = arc.Snapshots(ctx)
	slices.SortFunc(d.sources, func(a, b source.Source) int { return cmp.Compare(a.Name, b.Name) })
	return d, err
}

// managedDirectory is the directory for operations that cannot do without the catalog.
func (a *App) managedDirectory(ctx context.Context) (*directory, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return nil, err
	}
	return d, d.down
}

// managedSource finds a source for an operation that cannot do without the catalog.
func (a *App) managedSource(ctx context.Context, ref string) (*directory, source.Source, error) {
	d, err := a.managedDirectory(ctx)
	if err != nil {
		return nil, source.Source{}, err
	}
	s, err := d.find(ctx, ref)
	return d, s, err
}

// editableSource is managedSource for an operation that changes the source.
func (a *App) editableSource(ctx context.Context, ref string) (*directory, source.Source, error) {
	if err := a.caller.mayEdit(); err != nil {
		return nil, source.Source{}, err
	}
	return a.managedSource(ctx, ref)
}

// named returns the source with this name, or nil.
func (d *directory) named(name string) *source.Source {
	if i, found := positionByName(d.sources, name); found {
		return &d.sources[i]
	}
	return nil
}

func positionByName(sources []source.Source, name string) (int, bool) {
	return slices.BinarySearchFunc(sources, name, func(s source.Source, name string) int { return cmp.Compare(s.Name, name) })
}

// take counts in a source that is not saved yet.
func (d *directory) take(s source.Source) {
	if !d.ownLists {
		d.sources, d.all, d.ownLists = slices.Clone(d.sources), slices.Clone(d.all), true
	}
	for _, list := range []*[]source.Source{&d.sources, &d.all} {
		i, _ := positionByName(*list, s.Name)
		*list = slices.Insert(*list, i, s)
	}
}

// find returns the source with this name or address.
func (d *directory) find(ctx context.Context, ref string) (source.Source, error) {
	if s := d.named(ref); s != nil {
		return *s, nil
	}
	addresses, _ := spellings(ref) // what is no address may still have been meant as a name
	addresses, err := d.unmask(addresses, func(s *source.Source, address weburl.URL) bool { return s.URL.Key() == address.Key() })
	if err != nil {
		return source.Source{}, err
	}
	var near []scoped
	if len(addresses) > 0 {
		if near, err = d.onHosts(ctx, d.sources, []string{addresses[0].Host()}); err != nil {
			return source.Source{}, err
		}
	}
	keys := make([]string, len(near))
	for i, s := range near {
		keys[i] = s.URL.Key()
	}
	for _, address := range addresses {
		if i := slices.Index(keys, address.Key()); i >= 0 {
			return *near[i].Source, nil
		}
	}
	isMeant := func(landing weburl.URL) bool {
		return slices.ContainsFunc(addresses, func(u weburl.URL) bool { return u.Key() == landing.Key() })
	}
	// A bare word is no address that a source has moved to.
	if i := slices.IndexFunc(near, func(s scoped) bool { return slices.ContainsFunc(s.landings, isMeant) }); i >= 0 && strings.ContainsAny(ref, ".:") {
		return *near[i].Source, nil
	}
	return source.Source{}, notFoundf("no source has the name or address %q: `freshet source list` shows them all", withoutCredentials(ref))
}

// siteAround returns the site whose scope holds an address, and the address as that site spells it.
func (d *directory) siteAround(ctx context.Context, address weburl.URL) (site *source.Source, page weburl.URL, err error) {
	near, err := d.onHosts(ctx, d.sources, []string{address.Host()})
	for _, s := range near {
		if scope := s.scope(); s.Kind == source.Site && scope.Contains(address) {
			page, err = weburl.Parse(scope.Home().Scheme() + "://" + address.Host() + s.Credentials().Restore(address.RequestURI()) + "#" + address.Fragment())
			return s.Source, page, err
		}
	}
	return nil, page, err
}

func (d *directory) scope(ctx context.Context, s *source.Source) (source.Scope, error) {
	memory, err := d.archive.Memory(ctx, s.ID)
	return s.Scope(memory.Landings), err
}

// scoped is a source with what its scope depends on.
type scoped struct {
	*source.Source
	landings []weburl.URL
}

func (s scoped) scope() source.Scope { return s.Scope(s.landings) }

// onHosts returns those of the sources that are on any of the hosts, or have been redirected there.
// It reads the archive once, however many sources there are.
func (d *directory) onHosts(ctx context.Context, sources []source.Source, hosts []string) (found []scoped, err error) {
	if d.landings == nil {
		if d.landings, err = d.archive.Landings(ctx); err != nil {
			return nil, err
		}
	}
	isThere := func(address weburl.URL) bool { return slices.Contains(hosts, address.Host()) }
	for i := range sources {
		if s := (scoped{&sources[i], d.landings[sources[i].ID]}); isThere(s.URL) || slices.ContainsFunc(s.landings, isThere) {
			found = append(found, s)
		}
	}
	return found, nil
}

// spellings returns the address that was typed, then those that may have been meant by it.
func spellings(typed string) ([]weburl.URL, error) {
	typed, _ = source.ProfileOf(typed)
	address, err := weburl.ParseTyped(typed)
	if _, lacksMark := source.ProfileOf("@" + typed); err != nil && lacksMark {
		return nil, source.Invalidf("%w, or an account of the Fediverse as @%s", err, typed)
	} else if err != nil {
		return nil, source.Invalidf("%w", weburl.CredentialsIn(typed).RedactError(err))
	}
	addresses := []weburl.URL{address}
	paths := []string{address.RequestURI()}
	if address.Query() == "" && !strings.HasSuffix(address.Path(), "/") {
		paths = append(paths, address.Path()+"/")
	}
	for _, path := range paths {
		for _, scheme := range []string{"https://", "http://"} {
			if other, err := weburl.Parse(scheme + address.Host() + path + "#" + address.Fragment()); err == nil && other.Key() != address.Key() {
				addresses = append(addresses, other)
			}
		}
	}
	return addresses, nil
}

// withoutCredentials returns what a user typed as it may be shown, even if it is no valid address.
func withoutCredentials(ref string) string {
	if address, err := weburl.ParseTyped(ref); err == nil && strings.Contains(ref, "@") {
		return address.Credentials().Redact(address.Key())
	}
	return weburl.CredentialsIn(ref).Redact(ref)
}

// unmask returns the addresses, with the credentials of the source that they were shown for in place of masks.
func (d *directory) unmask(addresses []weburl.URL, knows func(*source.Source, weburl.URL) bool) ([]weburl.URL, error) {
	if len(addresses) == 0 || !addresses[0].IsMasked() {
		return addresses, nil
	}
	var whole []weburl.URL
	for _, masked := range addresses {
		for i := range d.sources {
			s := &d.sources[i]
			address, err := weburl.Parse(s.Credentials().Restore(masked.AsPage().String()))
			if err == nil && !address.IsMasked() && !slices.Contains(whole, address) && knows(s, address) {
				whole = append(whole, address)
			}
		}
		if len(whole) > 1 {
			return nil, source.Invalidf("%s fits several sources, which differ in the masked value: give it whole", masked)
		} else if len(whole) == 1 {
			return whole, nil
		}
	}
	return addresses, nil
}
