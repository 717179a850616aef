package catalog

import (
	"context"

	"github.com/freshet/freshet/internal/store/sqldb"
)

// ReadWhole begins to read all of the catalog as it is now, for a backup.
func (c *Catalog) ReadWhole(ctx context.Context) (*sqldb.Snapshot, error) { return c.db.Snapshot(ctx) }

// LoadWhole begins to fill the catalog, which may have rows only in the tables that a new one has them in.
func (c *Catalog) LoadWhole(ctx context.Context, seeded []string) (*sqldb.Load, error) {
	return c.db.BeginLoad(ctx, seeded)
}
