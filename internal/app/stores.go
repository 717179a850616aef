package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
)

func (a *App) archive(ctx context.Context) (*archive.Archive, error) {
	a.opening.Lock()
	defer a.opening.Unlock()
	if a.openedArchive != nil {
		return a.openedArchive, nil
	}
	if err := os.MkdirAll(a.config.DataDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data folder %s (%w): name a writable one with --data",
			a.config.DataDir, cmp.Or(errors.Unwrap(err), err))
	}
	var err error
	a.openedArchive, err = archive.OpenSQLite(ctx, filepath.Join(a.config.DataDir, "archive.db"))
	return a.openedArchive, err
}

// stores opens both stores. A catalog that is down is tried again by each call, so that work
// goes back to normal unaided.
func (a *App) stores(ctx context.Context) (*catalog.Catalog, *archive.Archive, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, nil, err
	}
	a.opening.Lock()
	defer a.opening.Unlock()
	if a.openedCatalog == nil {
		cat, err := catalog.OpenSQLite(ctx, filepath.Join(a.config.DataDir, "catalog.db"))
		if err != nil {
			return nil, arc, catalogDown(err)
		}
		if err := refill(ctx, cat, arc); err != nil {
			return nil, arc, errors.Join(catalogDown(err), cat.Close())
		}
		a.openedCatalog = cat
	}
	return a.openedCatalog, arc, nil
}

func catalogDown(cause error) error { return fmt.Errorf("the catalog is down: %w", cause) }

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
		if _, err := cat.AddSource(ctx, s); err != nil && !errors.As(err, new(source.InvalidError)) {
			return err
		}
	}
	return nil
}
