package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/freshet/freshet/internal/store/datadir"
)

// OpenSQLite opens the file at path, creating and migrating it as needed. A write waits up to
// patience for other processes. ifDamaged is the remedy that errors name for a damaged file.
func OpenSQLite(ctx context.Context, path string, migrations fs.FS, patience time.Duration, ifDamaged string) (*DB, error) {
	pool, err := sqlitePool(path, patience, maxConnections)
	if err != nil {
		return nil, err
	}
	db := &DB{pool: pool, name: path, patience: patience, ifDamaged: ifDamaged}
	err = db.withMigrationLock(ctx, func() error {
		// SQLite would let everyone read the file, and gives its journals the same mode.
		if err := datadir.MakePrivate(path, path+"-wal", path+"-shm"); err != nil {
			return err
		}
		// In this order: the page size of a new file is fixed once it is in WAL mode.
		if _, err := pool.ExecContext(ctx, "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
		return db.migrate(ctx, goose.DialectSQLite3, migrations)
	})
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return db, nil
}

func sqlitePool(path string, patience time.Duration, connections int) (*sql.DB, error) {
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
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}

// Two processes that migrate at once collide, whatever the busy timeout.
func (db *DB) migratingSQLite(ctx context.Context, work func() error) error {
	lock := datadir.Lock(db.name + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(work(), lock.Close())
}
