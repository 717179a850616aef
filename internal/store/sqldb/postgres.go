package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/source"
)

const (
	// maxStall is how long a process may leave a transaction idle, as a frozen one does.
	maxStall       = 10 * time.Second
	connectTimeout = 5 * time.Second

	// The parts of a store that are not a source.
	commonPart     = 0
	migrationsPart = 1
)

// server is what a DB needs on PostgreSQL alone.
type server struct {
	config *pgx.ConnConfig
	// salt keeps the locks of two stores in one database apart.
	salt int64
}

// CheckPostgres refuses an address that OpenPostgres could not use. It does not connect.
func CheckPostgres(address string) error {
	_, err := parsePostgres(address)
	return err
}

func parsePostgres(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The driver's own words repeat the address, and so perhaps the password.
		return nil, source.Invalidf("this is not a valid address of PostgreSQL: write postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
			"percent-encode the password, and check any options and the files that they name")
	}
	return config, nil
}

// OpenPostgres opens one schema of the database at address, creating and migrating it as needed.
// A write waits at least patience for other processes.
func OpenPostgres(ctx context.Context, address, schema string, migrations fs.FS, patience time.Duration) (*DB, error) {
	config, err := parsePostgres(address)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	params := config.RuntimeParams
	params["search_path"] = schema
	params["application_name"] = cmp.Or(params["application_name"], "freshet")
	// Each statement must see what the last holder of its lock committed.
	params["default_transaction_isolation"] = "read committed"
	for _, name := range []string{"idle_in_transaction_session_timeout", "lock_timeout"} {
		params[name] = cmp.Or(params[name], strconv.FormatInt(maxStall.Milliseconds(), 10))
	}
	db := &DB{
		pool:     postgresPool(config, maxConnections),
		name:     fmt.Sprintf("postgres://%s/%s", net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), config.Database),
		patience: patience,
		server:   &server{config: config, salt: int64(xxh3.HashString(schema))},
	}
	err = db.withMigrationLock(ctx, func() error {
		if err := db.checkEncoding(ctx); err != nil {
			return err
		}
		// CREATE SCHEMA IF NOT EXISTS needs the right to create one, even if it exists.
		exists, err := db.Get(ctx, `SELECT 1 FROM pg_namespace WHERE nspname = ?`, []any{schema}, new(int))
		if err == nil && !exists {
			_, err = db.pool.ExecContext(ctx, "CREATE SCHEMA "+pgx.Identifier{schema}.Sanitize())
		}
		if err != nil {
			return err
		}
		return db.migrate(ctx, goose.DialectPostgres, migrations)
	})
	if err != nil {
		return nil, errors.Join(err, db.pool.Close())
	}
	return db, nil
}

// checkEncoding refuses a database that would garble or reject some pages. SQL_ASCII takes any bytes.
func (db *DB) checkEncoding(ctx context.Context) error {
	var encoding string
	if _, err := db.Get(ctx, `SHOW server_encoding`, nil, &encoding); err != nil || encoding == "UTF8" || encoding == "SQL_ASCII" {
		return err
	}
	return &Error{name: db.name, problem: "its encoding, " + encoding + ", cannot hold every page: make a database with createdb --encoding UTF8 --template template0"}
}

func postgresPool(config *pgx.ConnConfig, connections int) *sql.DB {
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(time.Minute)
	return pool
}

// migratingPostgres holds its lock on a connection of its own, and frees it by hanging up.
func (db *DB) migratingPostgres(ctx context.Context, work func() error) error {
	conn, err := pgx.ConnectConfig(ctx, db.server.config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	for {
		_, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationsPart^db.server.salt)
		if err == nil {
			return work()
		}
		if !stillLocked(err) {
			return err
		}
	}
}

// beginPostgres starts a transaction that holds the lock of a part.
func (db *DB) beginPostgres(ctx context.Context, part int64) (*sql.Tx, error) {
	for deadline, last := time.Now().Add(db.patience), false; ; last = time.Now().After(deadline) {
		tx, err := db.pool.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		if _, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, part^db.server.salt); err == nil {
			return tx, nil
		}
		_ = tx.Rollback() // the first error is the one to report
		if last || !stillLocked(err) {
			return nil, err
		}
		if _, err := db.pool.ExecContext(ctx, evictStalled, part^db.server.salt); err != nil {
			return nil, err
		}
	}
}

// The server ends a transaction that stalls between statements. One whose process froze in the
// middle of a statement is ended by the next that needs its lock.
const evictStalled = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
	WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = $1
	AND datname = current_database() AND usename = current_user AND wait_event_type = 'Client'
	AND state_change < now() - current_setting('lock_timeout')::interval / 2`

func stillLocked(err error) bool {
	var refusal *pgconn.PgError
	return errors.As(err, &refusal) && refusal.Code == lockNotAvailable
}

// bounded limits a call to a server, which can fall silent as a file cannot.
func (db *DB) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if db.server == nil {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, 2*maxStall+4*db.patience)
}
