package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// Pair is the archive and the catalog, for work that can go on without the catalog. It is for one goroutine.
type Pair struct {
	Archive *archive.Archive
	// Catalog is nil when it is down, and Down says why.
	Catalog *catalog.Catalog
	Down    error
}

// Pair opens both stores. Only the archive's failure is an error.
func (s *Stores) Pair(ctx context.Context) (Pair, error) {
	arc, err := s.Archive(ctx)
	if err != nil {
		return Pair{}, err
	}
	cat, err := s.Catalog(ctx)
	if err != nil && !errors.Is(err, errCatalogDown) {
		return Pair{}, err
	}
	return Pair{arc, cat, err}, nil
}

// MarkCatalogDown goes on without a catalog that has failed.
func (p *Pair) MarkCatalogDown(cause error) { p.Catalog, p.Down = nil, CatalogDown(cause) }

// AllSources returns the sources by name: the catalog's, or else the archive's snapshots. The list must not be changed.
func (p *Pair) AllSources(ctx context.Context) ([]source.Source, error) {
	if p.Catalog != nil {
		sources, err := p.Catalog.Sources(ctx)
		if err == nil {
			return sources, nil
		}
		p.MarkCatalogDown(err)
	}
	sources, err := p.Archive.Content.Snapshots(ctx)
	slices.SortFunc(sources, func(a, b source.Source) int { return cmp.Compare(a.Name, b.Name) })
	return sources, err
}

// AddSource saves a new source in both stores.
func (p *Pair) AddSource(ctx context.Context, s source.Source) error {
	if p.Down != nil {
		return p.Down
	}
	if err := p.Archive.Content.ReserveSource(ctx, s.ID); err != nil {
		return err
	}
	if _, err := p.Catalog.AddSource(ctx, s); err != nil {
		return err
	}
	return p.Archive.Content.SaveSnapshot(ctx, s)
}

// EditSource changes a source in both stores.
func (p *Pair) EditSource(ctx context.Context, id source.ID, change func(source.Source) (source.Source, error)) (source.Source, error) {
	if p.Down != nil {
		return source.Source{}, p.Down
	}
	s, err := p.Catalog.EditSource(ctx, id, change)
	if err != nil {
		return s, err
	}
	return s, p.Archive.Content.SaveSnapshot(ctx, s)
}

// OpenFolder opens the pair of SQLite files in a folder, as a backup has them.
func OpenFolder(ctx context.Context, dir string) (p Pair, err error) {
	if p.Catalog, err = open(ctx, "", dir, CatalogFile, nil, catalog.OpenSQLite); err != nil {
		return p, err
	}
	if p.Archive, err = open(ctx, "", dir, ArchiveFile, nil, archive.OpenSQLite); err != nil {
		return p, errors.Join(err, p.Catalog.Close())
	}
	return p, nil
}

// Close closes a pair that OpenFolder has opened.
func (p *Pair) Close() error { return errors.Join(p.Catalog.Close(), p.Archive.Close()) }

type copyableStore interface {
	BeginDump(context.Context) (*sqldb.Snapshot, error)
	BeginLoad(ctx context.Context, seeded []string) (*sqldb.Load, error)
}

// FillFrom copies both stores into p. p must be empty, except for the rows that migrations create, which blank shows.
// The catalog is read first and committed last, as it may lag the archive but never lead it.
func (p *Pair) FillFrom(ctx context.Context, from, blank Pair) error {
	var (
		snapshots [2]*sqldb.Snapshot
		loads     [2]*sqldb.Load
	)
	for i, s := range []struct{ to, from, blank copyableStore }{{p.Catalog, from.Catalog, blank.Catalog}, {p.Archive, from.Archive, blank.Archive}} {
		seeded, err := seededTables(ctx, s.blank)
		if err != nil {
			return err
		}
		if loads[i], err = s.to.BeginLoad(ctx, seeded); err != nil {
			return err
		}
		defer loads[i].Close()
		if snapshots[i], err = s.from.BeginDump(ctx); err != nil {
			return err
		}
		defer snapshots[i].Close()
	}
	for i, load := range loads {
		if err := load.Copy(ctx, snapshots[i]); err != nil {
			return err
		}
	}
	if err := loads[1].Commit(); err != nil {
		return err
	}
	return loads[0].Commit()
}

func seededTables(ctx context.Context, blank copyableStore) ([]string, error) {
	snapshot, err := blank.BeginDump(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return snapshot.NonEmptyTables(ctx)
}
