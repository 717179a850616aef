package sqldb

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Guest is a separate connection pool for a library, such as River, that keeps its own tables in the database.
type Guest struct {
	Dialect Dialect
	// Pool is the guest's own. On SQLite it has one connection.
	Pool *sql.DB
	// Listener is for LISTEN, and nil on SQLite.
	Listener *pgxpool.Pool

	host *DB
}

// Guest opens connections apart from the store's own. The caller closes them.
func (db *DB) Guest(ctx context.Context) (*Guest, error) {
	if db.server == nil {
		pool, err := sqlitePool(db.name, db.patience, 1)
		return &Guest{Dialect: SQLite, Pool: pool, host: db}, db.explain(err)
	}
	config, err := pgxpool.ParseConfig(db.server.config.ConnString())
	if err != nil {
		return nil, err
	}
	config.ConnConfig, config.MaxConns = db.server.config.Copy(), 1
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, db.explain(err)
	}
	return &Guest{Dialect: Postgres, Pool: postgresPool(db.server.config, maxConnections/2), Listener: listener, host: db}, nil
}

// WithMigrationLock runs work while no other process migrates the database.
func (g *Guest) WithMigrationLock(ctx context.Context, work func() error) error {
	return g.host.withMigrationLock(ctx, work)
}

// Close closes the guest's connections.
func (g *Guest) Close() error {
	if g.Listener != nil {
		g.Listener.Close()
	}
	return g.host.explain(g.Pool.Close())
}
