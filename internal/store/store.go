// Package store opens the stores of one installation, and keeps them consistent with each other.
// Each store is a package below this one.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/store/datadir"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/store/index"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// The names of the stores' files, in the data folder and in a backup.
const (
	CatalogFile = "catalog.db"
	ArchiveFile = "archive.db"
	indexFile   = "search.db"
)

// Config says where the stores are.
type Config struct {
	// DataDir is created when a store in it is first needed.
	DataDir string
	// Catalog and Archive are addresses of PostgreSQL, and Frontier one of Redis. Each that is set
	// replaces the store in DataDir.
	Catalog, Archive, Frontier string
	// Clock is the machine's unless a test gives another.
	Clock clock.Clock
}

// Stores opens each store when it is first needed. One that fails to open is tried again by the
// next call, so work goes back to normal unaided. It is safe for concurrent use.
type Stores struct {
	Frontier frontier.Frontier

	config  Config
	archive lazy[archive.Archive]
	catalog lazy[catalog.Catalog]
	index   lazy[index.Index]
	// checked is true once the archive is known not to have been lost.
	checked atomic.Bool
}

// New checks the addresses of the stores. It connects to nothing.
func New(c Config) (*Stores, error) {
	if err := cmp.Or(checkDatabase("--catalog", c.Catalog), checkDatabase("--archive", c.Archive)); err != nil {
		return nil, err
	}
	if c.Frontier == "" {
		return &Stores{config: c, Frontier: frontier.NewLocal(filepath.Join(c.DataDir, "locks"))}, nil
	}
	shared, err := frontier.NewRedis(c.Frontier, frontier.DefaultLease)
	switch {
	case err != nil:
		return nil, source.Invalidf("--frontier: %w", err)
	case c.Catalog != "" && c.Archive == "":
		return nil, source.Invalidf("--frontier and --catalog need --archive too: the catalog would call a page fresh " +
			"that only one machine has stored. It may name the same database as --catalog")
	case c.Catalog == "" && c.Archive != "":
		return nil, source.Invalidf("--frontier and --archive need --catalog too: each machine would keep its own settings, " +
			"and undo the edits of the others. It may name the same database as --archive")
	}
	return &Stores{config: c, Frontier: shared}, nil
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

// Close closes the stores that were opened.
func (s *Stores) Close() error {
	s.Frontier.Close()
	_ = s.index.close((*index.Index).Close)       // whatever it lost is made again
	_ = s.catalog.close((*catalog.Catalog).Close) // all was committed, and a catalog that is down has been reported
	return s.archive.close((*archive.Archive).Close)
}

// Archive returns the archive, unless it is empty beside a catalog that is not.
func (s *Stores) Archive(ctx context.Context) (*archive.Archive, error) {
	arc, err := s.openArchive(ctx)
	if err != nil || s.checked.Load() {
		return arc, err
	}
	used, err := arc.Content.HasHadSources(ctx)
	if err == nil && !used {
		// Only an empty archive waits for the catalog. If that is down, it is compared when it opens.
		if _, err = s.Catalog(ctx); errors.Is(err, errCatalogDown) {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	s.checked.Store(true)
	return arc, nil
}

func (s *Stores) openArchive(ctx context.Context) (*archive.Archive, error) {
	return s.archive.get(ctx, func() (*archive.Archive, error) {
		datadir.Sweep(s.config.DataDir)
		arc, err := open(ctx, s.config.Archive, s.config.DataDir, ArchiveFile, archive.OpenPostgres, archive.OpenSQLite)
		if err == nil && s.config.Clock != nil {
			arc.UseClock(s.config.Clock)
		}
		return arc, err
	})
}

// Catalog returns the catalog. If it alone is down, the error is that of CatalogDown.
func (s *Stores) Catalog(ctx context.Context) (*catalog.Catalog, error) {
	arc, err := s.openArchive(ctx)
	if err != nil {
		return nil, err
	}
	cat, err := s.catalog.get(ctx, func() (*catalog.Catalog, error) {
		cat, err := s.openCatalog(ctx)
		if err != nil {
			return nil, err
		}
		if err := s.reconcile(ctx, cat, arc); err != nil {
			_ = cat.Close() // the first error is the one to report
			return nil, err
		}
		return cat, nil
	})
	if errors.Is(err, errArchiveLost) {
		s.checked.Store(false)
	} else if err != nil {
		err = CatalogDown(err)
	}
	return cat, err
}

func (s *Stores) openCatalog(ctx context.Context) (*catalog.Catalog, error) {
	return open(ctx, s.config.Catalog, s.config.DataDir, CatalogFile, catalog.OpenPostgres, catalog.OpenSQLite)
}

// Index returns the full-text index, which is kept where the archive is.
func (s *Stores) Index(ctx context.Context) (*index.Index, error) {
	return s.index.get(ctx, func() (*index.Index, error) {
		return open(ctx, s.config.Archive, s.config.DataDir, indexFile, index.OpenPostgres, index.OpenSQLite)
	})
}

// CatalogDown returns the error for an operation that needs the catalog, which has failed.
func CatalogDown(cause error) error { return errCatalogDown.Because(cause) }

var errCatalogDown = problem.Define(problem.Unavailable, "catalog_down",
	problem.Text{EN: "the catalog is down", IT: "il catalogo non risponde", RU: "каталог недоступен"},
	problem.Remedy{EN: "try again later", IT: "riprova più tardi", RU: "попробуйте позже"})

// open opens the database at address or, if there is none, a file in dir.
func open[S any](ctx context.Context, address, dir, file string, postgres, sqlite func(context.Context, string) (*S, error)) (*S, error) {
	if address != "" {
		return postgres(ctx, address)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data folder %s (%w): name a writable one with --data", dir, cmp.Or(errors.Unwrap(err), err))
	}
	return sqlite(ctx, filepath.Join(dir, file))
}

// lazy holds one store under a lock of its own, so that waiting for it holds up no other.
type lazy[S any] struct {
	mu    sync.Mutex
	store *S
	// failure is the error of the last try. It is written with mu held.
	failure atomic.Pointer[error]
}

func (l *lazy[S]) get(ctx context.Context, open func() (*S, error)) (_ *S, err error) {
	earlier := l.failure.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store != nil {
		return l.store, nil
	}
	// Callers that waited for an attempt share its error. Otherwise each would wait out its own timeout on a server
	// that hangs.
	if last := l.failure.Load(); last != earlier {
		return nil, *last
	}
	if l.store, err = open(); err != nil && ctx.Err() == nil {
		l.failure.Store(new(err))
	}
	return l.store, err
}

func (l *lazy[S]) close(closeStore func(*S) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store == nil {
		return nil
	}
	return closeStore(l.store)
}
