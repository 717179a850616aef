package archive

import (
	"context"

	"github.com/freshet/freshet/internal/store/sqldb"
)

// BeginDump begins to read all of the archive as it is now, for a backup.
func (a *Archive) BeginDump(ctx context.Context) (*sqldb.Snapshot, error) { return a.db.Snapshot(ctx) }

// BeginLoad begins to fill the archive, which may hold only what a new one does, and what a server makes
// unasked: its first token, sign-ins, and the key of an actor that follows nobody.
func (a *Archive) BeginLoad(ctx context.Context, seeded []string) (*sqldb.Load, error) {
	return a.db.BeginLoad(ctx, seeded, `DELETE FROM tokens WHERE name = '`+FirstToken+`'`, `DELETE FROM sessions`, `DELETE FROM actor`)
}
