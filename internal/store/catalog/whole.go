package catalog

import (
	"context"

	"github.com/freshet/freshet/internal/store/sqldb"
)

// BeginDump begins to read all of the catalog as it is now, for a backup.
func (c *Catalog) BeginDump(ctx context.Context) (*sqldb.Snapshot, error) { return c.db.Snapshot(ctx) }

// BeginLoad begins to fill the catalog, which may have rows only in the tables that a new one has them in.
func (c *Catalog) BeginLoad(ctx context.Context, seeded []string) (*sqldb.Load, error) {
	return c.db.BeginLoad(ctx, seeded)
}
