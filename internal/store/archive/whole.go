package archive

import (
	"context"

	"github.com/freshet/freshet/internal/store/sqldb"
)

// ReadWhole begins to read all of the archive as it is now, for a backup.
func (a *Archive) ReadWhole(ctx context.Context) (*sqldb.Snapshot, error) { return a.db.Snapshot(ctx) }

// LoadWhole begins to fill the archive, which may have rows only in the tables that a new one has them in.
func (a *Archive) LoadWhole(ctx context.Context, seeded []string) (*sqldb.Load, error) {
	return a.db.BeginLoad(ctx, seeded)
}
