package pages

import (
	"context"
	"errors"
	"slices"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// located is what the stores know of one address. Either record may be missing.
type located struct {
	source source.Source
	page   *source.Page
	copy   *source.Copy
}

// stored reports whether the archive has content of the page, in the index or as its history.
func (l *located) stored() bool { return l.copy != nil && l.copy.HasHistory() }

func (l *located) indexed() bool { return l.copy != nil && l.copy.Stored() }

// locate finds a page in any source, preferring one that stores it. It is nil if none knows the page.
func locate(ctx context.Context, d *service.Directory, addresses []weburl.URL, strict bool) (*located, error) {
	if addresses[0].IsRoute() { // a page of its own, if the site is rendered
		addresses = slices.Concat(addresses, addresses)
		for i := range len(addresses) / 2 {
			addresses[i] = addresses[i].AsPage()
		}
	}
	// A source on another host can hold the page too: as a file, or after a redirect.
	var likely, others []source.Source
	for _, s := range d.Sources {
		if s.URL.Host() == addresses[0].Host() {
			likely = append(likely, s)
		} else {
			others = append(others, s)
		}
	}
	for _, sources := range [][]source.Source{likely, others} {
		for _, address := range addresses {
			if found, err := locateIn(ctx, d, sources, address, strict); found != nil || err != nil {
				return found, err
			}
		}
	}
	return nil, nil
}

// locateIn finds a page that several sources may store, and prefers a single-page source. It fails if several of those
// have it. With strict, which is for edits, it fails if any two sources have it.
func locateIn(ctx context.Context, d *service.Directory, sources []source.Source, address weburl.URL, strict bool) (best *located, err error) {
	var holders, alone []source.Source
	for _, s := range sources {
		found, err := lookUp(ctx, d, s, address.Key())
		if err != nil {
			return nil, err
		}
		if found.indexed() || strict && found.stored() {
			holders = append(holders, s)
		}
		isAlone := found.indexed() && s.Kind == source.SinglePage
		if isAlone {
			alone = append(alone, s)
		}
		if isAlone || found.indexed() && (best == nil || !best.indexed()) || best == nil && (found.page != nil || found.copy != nil) {
			best = found
		}
	}
	if len(alone) > 1 || strict && len(holders) > 1 {
		return nil, service.SeveralSources(address.Redacted(), holders)
	}
	return best, nil
}

func lookUp(ctx context.Context, d *service.Directory, s source.Source, key string) (*located, error) {
	found := &located{source: s}
	copies, err := d.Archive.Content.Copies(ctx, s.ID, []string{key})
	if len(copies) > 0 && (!copies[0].Forgotten || copies[0].HasHistory()) {
		found.copy = &copies[0]
	}
	if err != nil || d.Catalog == nil {
		return found, err
	}
	pages, err := d.Catalog.Pages(ctx, s.ID, []string{key})
	if err != nil {
		d.MarkCatalogDown(err)
	} else if len(pages) > 0 {
		found.page = &pages[0]
	}
	return found, nil
}

// findPage locates a page, or says why no source knows it.
func (svc Service) findPage(ctx context.Context, need service.Right, address string) (*service.Directory, *located, error) {
	d, err := svc.Directory(ctx, need)
	if err != nil {
		return nil, nil, err
	}
	named := d.ByName(source.TidyName(address))
	addresses, err := service.AddressVariants(address)
	if err != nil {
		return nil, nil, orSourceName(err, named)
	}
	if svc.within != "" {
		s, err := d.Find(ctx, svc.within)
		if err != nil {
			return nil, nil, err
		}
		d.Sources = []source.Source{s}
	}
	addresses, err = d.Unmask(addresses, func(s *source.Source, address weburl.URL) bool {
		found, err := lookUp(ctx, d, *s, address.Key())
		return err != nil || found.page != nil || found.copy != nil // locate reports the error
	})
	if err != nil {
		return nil, nil, err
	}
	found, err := locate(ctx, d, addresses, need > service.View)
	if err == nil && found == nil {
		if err = addresses[0].Credentials().RedactError(whyUnknown(ctx, d, addresses[0])); errors.Is(err, errNoOwner) {
			err = orSourceName(err, named)
		}
	}
	return d, found, err
}

// orSourceName gives the likelier cause if what was taken for an address is the name of a source.
func orSourceName(err error, named *source.Source) error {
	if named == nil {
		return err
	}
	return errSourceForPage.With(named.Name, named.URL.Redacted())
}

func whyUnknown(ctx context.Context, d *service.Directory, address weburl.URL) error {
	key := address.Key()
	var reason error = errNoOwner.With(key, address.Origin())
	near, err := d.OnHosts(ctx, d.Sources, []string{address.Host()})
	if err != nil {
		return err
	}
	for _, s := range near {
		switch scope := s.CurrentScope(); {
		case scope.Contains(address):
			return errPageUnknown.With(key, s.Name)
		case scope.OnHost(address) && s.Kind == source.Site:
			reason = errOutsideScope.With(key, s.Name, scope.Worded())
		}
	}
	return reason
}

var (
	errNoOwner = problem.Define(problem.NotFound, "no_owner",
		problem.Text{EN: "{1} belongs to no source", IT: "{1} non appartiene a nessuna fonte", RU: "{1} не относится ни к одному источнику"},
		problem.Remedy{
			EN:  "add its site, {2}/",
			IT:  "aggiungi il suo sito, {2}/",
			RU:  "добавьте сайт {2}/",
			CLI: "add its site with `freshet crawl {2}/`",
		})
	errSourceForPage = problem.Define(problem.NotFound, "source_for_page",
		problem.Text{EN: "{1} is the name of a source", IT: "{1} è il nome di una fonte", RU: "{1} — это название источника"},
		problem.Remedy{EN: "give the address of a page, such as {2}", IT: "indica l’indirizzo di una pagina, come {2}", RU: "укажите адрес страницы, например {2}"})
	errPageUnknown = problem.Define(problem.NotFound, "page_unknown",
		problem.Text{
			EN: "{1} is not known: no link or sitemap of {2} has led to it",
			IT: "{1} è sconosciuta: nessun link o sitemap di {2} vi porta",
			RU: "{1} неизвестна: на неё не ведут ни ссылки, ни карта сайта {2}",
		},
		problem.Remedy{
			EN:  "add an override that forces it into the index",
			IT:  "aggiungi un’eccezione che la indicizzi comunque",
			RU:  "добавьте исключение, которое её проиндексирует",
			CLI: "read it now with `freshet crawl {1}`",
		})
	errOutsideScope = problem.Define(problem.NotFound, "outside_scope",
		problem.Text{
			EN: "{1} is outside the scope of {2} ({3})",
			IT: "{1} è fuori dall’ambito di {2} ({3})",
			RU: "{1} вне области источника {2} ({3})",
		},
		problem.Remedy{
			EN: "change its {--include} or {--exclude} to take it in",
			IT: "cambia {--include} o {--exclude} per includerla",
			RU: "измените {--include} или {--exclude}",
		})
)

// record returns the catalog's record of the page, or else as much of it as the archive can supply.
func (l *located) record() *source.Page {
	if l.page == nil {
		return new(l.copy.Page())
	}
	return l.page
}
