// Package sqldb opens and migrates the SQL databases behind the catalog and the archive, and runs
// the same statements on SQLite and on PostgreSQL.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
)

const maxConnections = 8

// Dialect is a kind of database. It is also the name of the folder that holds its migrations.
type Dialect string

// The dialects.
const (
	SQLite   Dialect = "sqlite"
	Postgres Dialect = "postgres"
)

// DB is a migrated database. Its errors name it and say what to do.
type DB struct {
	pool *sql.DB
	// name is the path of a file, or the address of a server without its password.
	name     string
	patience time.Duration
	server   *server // nil on SQLite
	// ifDamaged says what to do about a file that SQLite cannot make sense of.
	ifDamaged string
	// Our writers take turns here, as SQLite's own waiting is a poll that can starve one, and
	// PostgreSQL's takes up a connection.
	writing sync.Mutex
	health  writeHealth
}

// Dialect is for the few statements that cannot be written once.
func (db *DB) Dialect() Dialect {
	if db.server != nil {
		return Postgres
	}
	return SQLite
}

// withMigrationLock runs work while no other process migrates the database.
func (db *DB) withMigrationLock(ctx context.Context, work func() error) error {
	if db.server != nil {
		return db.explain(db.migratingPostgres(ctx, work))
	}
	return db.explain(db.migratingSQLite(ctx, work))
}

func (db *DB) migrate(ctx context.Context, dialect goose.Dialect, migrations fs.FS) error {
	provider, err := goose.NewProvider(dialect, db.pool, migrations, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > latest:
		return fmt.Errorf("%w (format %d; this one reads up to %d): upgrade Freshet", ErrNewer, current, latest)
	case current < latest:
		_, err = provider.Up(ctx)
	}
	return err
}

// Close closes the database.
func (db *DB) Close() error { return db.explain(db.pool.Close()) }

// Exec runs one statement that writes.
func (db *DB) Exec(ctx context.Context, query string, args ...any) error {
	return db.InTx(ctx, func(tx *Tx) error { return tx.Exec(query, args...) })
}

// Get runs a query for one row, and reports whether there was one.
func (db *DB) Get(ctx context.Context, query string, args []any, into ...any) (bool, error) {
	ctx, cancel := db.bounded(ctx)
	defer cancel()
	query, args = db.adapt(query, args)
	found, err := scanOne(db.pool.QueryRowContext(ctx, query, args...), into)
	return found, db.explain(err)
}

// Scanner is a row of a result.
type Scanner interface {
	Scan(into ...any) error
}

// Select runs a query and reads all its rows, so that no read stays open while they are used.
func Select[T any](ctx context.Context, db *DB, scan func(Scanner) (T, error), query string, args ...any) ([]T, error) {
	ctx, cancel := db.bounded(ctx)
	defer cancel()
	query, args = db.adapt(query, args)
	rows, err := db.pool.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, db.explain(err)
	}
	defer rows.Close()
	var records []T
	for rows.Next() {
		record, err := scan(rows)
		if err != nil {
			return nil, db.explain(err)
		}
		records = append(records, record)
	}
	return records, db.explain(rows.Err())
}

// First is Select for a query that returns at most one row. It reports whether there was one.
func First[T any](ctx context.Context, db *DB, scan func(Scanner) (T, error), query string, args ...any) (record T, found bool, err error) {
	records, err := Select(ctx, db, scan, query, args...)
	if len(records) == 0 {
		return record, false, err
	}
	return records[0], true, err
}

func scanOne(row *sql.Row, into []any) (bool, error) {
	err := row.Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}
