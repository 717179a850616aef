// Package sqldb opens and migrates the SQL databases behind the catalog and the archive.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

const maxConnections = 8

// DB is a migrated database. Its errors name it and say what to do.
type DB struct {
	pool *sql.DB
	path string
	// SQLite has one writer. Ours take turns here, as its own waiting is a poll that can starve one.
	writing sync.Mutex
}

// OpenSQLite opens the file at path, creating and migrating it as needed. A write waits up to
// patience for other processes.
func OpenSQLite(ctx context.Context, path string, migrations fs.FS, patience time.Duration) (*DB, error) {
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()),
			"synchronous(NORMAL)",
			"journal_size_limit(67108864)",
		},
	}
	file := url.URL{Path: filepath.ToSlash(path)}
	pool, err := sql.Open("sqlite", "file:"+file.EscapedPath()+"?"+options.Encode())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	db := &DB{pool: pool, path: path}
	if err := db.migrate(ctx, migrations); err != nil {
		return nil, errors.Join(db.explain(err), pool.Close())
	}
	return db, nil
}

func (db *DB) migrate(ctx context.Context, migrations fs.FS) (err error) {
	// Two processes that migrate at once collide, whatever the busy timeout.
	lock := flock.New(db.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	// In this order: the page size of a new file is fixed once it is in WAL mode.
	if _, err := db.pool.ExecContext(ctx, "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.pool, migrations, goose.WithDisableGlobalRegistry(true))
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
	found, err := scanOne(db.pool.QueryRowContext(ctx, query, args...), into)
	return found, db.explain(err)
}

// Scanner is a row of a result.
type Scanner interface {
	Scan(into ...any) error
}

// Select runs a query and reads all its rows, so that no read stays open while they are used.
func Select[T any](ctx context.Context, db *DB, scan func(Scanner) (T, error), query string, args ...any) ([]T, error) {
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

func scanOne(row *sql.Row, into []any) (bool, error) {
	err := row.Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}
