package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const catalogFile, archiveFile = "catalog.db", "archive.db"

// openedStores has a lock for each store, so that waiting for a dead catalog holds up nothing else.
type openedStores struct {
	archiveMu, catalogMu sync.Mutex
	archive              *archive.Archive
	catalog              *catalog.Catalog
	peers                *peers // nil unless the frontier is shared
	search               openedIndex
	// catalogErr is why the catalog did not open at the last try. It is written with catalogMu held.
	catalogErr atomic.Pointer[error]
}

// chooseStores checks the addresses of the stores, and sets up the frontier. It connects to nothing.
func (a *App) chooseStores() error {
	c := &a.config
	if err := cmp.Or(checkDatabase("--catalog", c.Catalog), checkDatabase("--archive", c.Archive)); err != nil {
		return err
	}
	if c.Frontier == "" {
		a.frontier = frontier.NewLocal(filepath.Join(c.DataDir, "locks"))
		return nil
	}
	shared, err := frontier.NewRedis(c.Frontier, frontier.DefaultLease)
	switch {
	case err != nil:
		return source.Invalidf("--frontier: %w", err)
	case c.Catalog != "" && c.Archive == "":
		return source.Invalidf("--frontier and --catalog need --archive too: the catalog would call a page fresh " +
			"that only one machine has stored. It may name the same database as --catalog")
	case c.Catalog == "" && c.Archive != "":
		return source.Invalidf("--frontier and --archive need --catalog too: each machine would keep its own settings, " +
			"and undo the edits of the others. It may name the same database as --archive")
	}
	a.frontier, a.opened.peers = shared, newPeers(shared, a.fetcher.Pacer())
	return nil
}

func checkDatabase(flag, address string) error {
	if address == "" {
		return nil
	}
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return source.Invalidf("%s takes an address such as postgres://USER:PASSWORD@HOST/DATABASE; leave it out to use the file in --data", flag)
	}
	if err := sqldb.CheckPostgres(address); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

func (a *App) closeStores() error {
	o := &a.opened
	if o.peers != nil {
		o.peers.close()
	}
	a.frontier.Close()
	o.search.close()
	o.catalogMu.Lock()
	defer o.catalogMu.Unlock()
	if o.catalog != nil {
		_ = o.catalog.Close() // all was committed, and a catalog that is down has been reported
	}
	o.archiveMu.Lock()
	defer o.archiveMu.Unlock()
	if o.archive != nil {
		return o.archive.Close()
	}
	return nil
}

// openStore opens the database at address or, if there is none, a file in the data folder.
func openStore[S any](ctx context.Context, address, dir, file string, postgres, sqlite func(context.Context, string) (*S, error)) (*S, error) {
	if address != "" {
		return postgres(ctx, address)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data folder %s (%w): name a writable one with --data", dir, cmp.Or(errors.Unwrap(err), err))
	}
	return sqlite(ctx, filepath.Join(dir, file))
}

func (a *App) archive(ctx context.Context) (_ *archive.Archive, err error) {
	o := &a.opened
	o.archiveMu.Lock()
	defer o.archiveMu.Unlock()
	if o.archive == nil {
		o.archive, err = openStore(ctx, a.config.Archive, a.config.DataDir, archiveFile, archive.OpenPostgres, archive.OpenSQLite)
	}
	return o.archive, err
}

// stores opens both stores. A catalog that is down is tried again by each call, so that work
// goes back to normal unaided.
func (a *App) stores(ctx context.Context) (*catalog.Catalog, *archive.Archive, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, nil, err
	}
	o := &a.opened
	earlier := o.catalogErr.Load()
	o.catalogMu.Lock()
	defer o.catalogMu.Unlock()
	if o.catalog == nil {
		// Those who waited for a try share its result, or a silent server would cost each a timeout in turn.
		if last := o.catalogErr.Load(); last != earlier {
			return nil, arc, catalogDown(*last)
		}
		cat, err := openStore(ctx, a.config.Catalog, a.config.DataDir, catalogFile, catalog.OpenPostgres, catalog.OpenSQLite)
		if err != nil {
			if ctx.Err() == nil {
				o.catalogErr.Store(&err)
			}
			return nil, arc, catalogDown(err)
		}
		if err := refill(ctx, cat, arc); err != nil {
			return nil, arc, errors.Join(catalogDown(err), cat.Close())
		}
		o.catalog = cat
	}
	return o.catalog, arc, nil
}

func catalogDown(cause error) error { return errCatalogDown.Because(cause) }

// refill gives a catalog that was lost its sources back.
func refill(ctx context.Context, cat *catalog.Catalog, arc *archive.Archive) error {
	// In this order, a source that is being removed meanwhile does not come back.
	known, err := cat.Sources(ctx)
	if err != nil {
		return err
	}
	snapshots, err := arc.Snapshots(ctx)
	if err != nil {
		return err
	}
	ids := make(map[source.ID]bool, len(known))
	for _, s := range known {
		ids[s.ID] = true
	}
	for _, s := range slices.DeleteFunc(snapshots, func(s source.Source) bool { return ids[s.ID] }) {
		if _, err := cat.AddSource(ctx, s); err != nil && !problem.Is(err, problem.Invalid) {
			return err
		}
	}
	return nil
}

var errCatalogDown = problem.Define(problem.Unavailable, "catalog_down",
	problem.Text{EN: "the catalog is down", IT: "il catalogo non risponde", RU: "каталог недоступен"},
	problem.Remedy{EN: "try again later", IT: "riprova più tardi", RU: "попробуйте позже"})
