// Package archive is the content store: pages with their versions, and the event log. It holds
// everything that decides an event.
package archive

import (
	"context"
	"embed"
	"io/fs"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

//go:embed sqlite/*.sql postgres/*.sql
var migrations embed.FS

// Nothing works without the archive, so a write waits long for other processes.
const lockTimeout = 30 * time.Second

// Archive is an open archive: a few stores over one database, so that a transaction can span them.
type Archive struct {
	Content   *Content
	Log       *Log
	Outbox    *Outbox
	Accounts  *Accounts
	Schedules *Schedules
	Mirrors   *Mirrors
	db        *sqldb.DB
}

type (
	// Content holds the sources' snapshots, pages, versions and items. Its Commit also logs their events.
	Content struct{ *database }
	// Log holds the events.
	Log struct{ *database }
	// Outbox holds the subscriptions, what they have matched, and what has yet to be delivered.
	Outbox struct{ *database }
	// Accounts holds the tokens, sessions and linked chats.
	Accounts struct{ *database }
	// Schedules holds when each source is due, and its pushes.
	Schedules struct{ *database }
	// Mirrors holds the outside indexes, and how far each has got.
	Mirrors struct{ *database }
)

// database is what the stores share.
type database struct {
	db    *sqldb.DB
	codec *codec
	// clock times the events that the archive logs by itself.
	clock clock.Clock
}

// OpenSQLite opens the archive in the file at path, creating it if need be.
func OpenSQLite(ctx context.Context, path string) (*Archive, error) {
	const ifDamaged = "stop Freshet, move the data folder away, and put a backup in its place with `freshet restore FILE`"
	return open(sqldb.SQLite, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenSQLite(ctx, path, steps, lockTimeout, ifDamaged)
	})
}

// OpenPostgres opens the archive in the database at address, where it has a schema of its own.
func OpenPostgres(ctx context.Context, address string) (*Archive, error) {
	return open(sqldb.Postgres, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenPostgres(ctx, address, "freshet_archive", steps, lockTimeout)
	})
}

func open(dialect sqldb.Dialect, connect func(steps fs.FS) (*sqldb.DB, error)) (*Archive, error) {
	steps, err := fs.Sub(migrations, string(dialect))
	if err != nil {
		return nil, err
	}
	codec, err := newCodec()
	if err != nil {
		return nil, err
	}
	db, err := connect(steps)
	if err != nil {
		return nil, err
	}
	shared := &database{db, codec, clock.System{}}
	return &Archive{&Content{shared}, &Log{shared}, &Outbox{shared}, &Accounts{shared}, &Schedules{shared}, &Mirrors{shared}, db}, nil
}

// UseClock replaces the machine's clock, before the archive is used.
func (a *Archive) UseClock(c clock.Clock) { a.Content.clock = c }

// Close closes the archive.
func (a *Archive) Close() error { return a.db.Close() }

// Jobs opens the connections of the job queue, whose tables live in the archive.
func (a *Archive) Jobs(ctx context.Context) (*sqldb.Guest, error) { return a.db.Guest(ctx) }

// execOf runs one statement that writes a source's rows.
func (a *database) execOf(ctx context.Context, id source.ID, query string, args ...any) error {
	return a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error { return tx.Exec(query, args...) })
}

// updateOne runs a statement that affects at most one row, and reports whether it did.
func (a *database) updateOne(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		changed, err = tx.Get(statement+` RETURNING 1`, args, new(int))
		return err
	})
	return changed && err == nil, err
}

// Writable returns why the archive cannot take writes, or nil.
func (a *Archive) Writable() error { return a.db.Writable() }
