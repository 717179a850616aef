// Package archive is the content store: pages with their versions, and the event log. It holds
// everything that decides an event.
package archive

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/weburl"
)

//go:embed sqlite/*.sql postgres/*.sql
var migrations embed.FS

// Nothing works without the archive, so a write waits long for other processes.
const patience = 30 * time.Second

// Archive is an open archive.
type Archive struct {
	db    *sqldb.DB
	codec *codec
}

// OpenSQLite opens the archive in the file at path, creating it if need be.
func OpenSQLite(ctx context.Context, path string) (*Archive, error) {
	const ifDamaged = "stop Freshet, move the data folder away, and put a backup in its place with `freshet restore FILE`"
	return open(sqldb.SQLite, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenSQLite(ctx, path, steps, patience, ifDamaged)
	})
}

// OpenPostgres opens the archive in the database at address, where it has a schema of its own.
func OpenPostgres(ctx context.Context, address string) (*Archive, error) {
	return open(sqldb.Postgres, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenPostgres(ctx, address, "freshet_archive", steps, patience)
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
	return &Archive{db: db, codec: codec}, nil
}

// Close closes the archive.
func (a *Archive) Close() error { return a.db.Close() }

// Jobs opens the connections of the job queue, whose tables live in the archive.
func (a *Archive) Jobs(ctx context.Context) (*sqldb.Guest, error) { return a.db.Guest(ctx) }

// execOf runs one statement that writes a source's rows.
func (a *Archive) execOf(ctx context.Context, id source.ID, query string, args ...any) error {
	return a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error { return tx.Exec(query, args...) })
}

// SaveSnapshot keeps a source's settings for the times when the catalog is down or lost.
func (a *Archive) SaveSnapshot(ctx context.Context, s source.Source) error {
	snapshot, err := s.Encode()
	if err != nil {
		return err
	}
	if same, err := a.db.Get(ctx, `SELECT 1 FROM sources WHERE id = ? AND snapshot = ?`, []any{s.ID, snapshot}, new(int)); same || err != nil {
		return err
	}
	return a.db.InTxOf(ctx, int64(s.ID), func(tx *sqldb.Tx) error {
		if err := tx.Exec(sqldb.Upsert("sources", "id", "snapshot"), s.ID, snapshot); err != nil {
			return err
		}
		return tx.Exec(markStale, s.ID)
	})
}

// DropSnapshot marks a source as removed, and forgets its items. Its row stays, as its epoch and
// its items' revisions must never go back.
func (a *Archive) DropSnapshot(ctx context.Context, id source.ID) error {
	if err := a.forgetItems(ctx, `source_id = ?`, int64(id)); err != nil {
		return err
	}
	return a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
		for _, statement := range []string{
			`UPDATE sources SET snapshot = NULL WHERE id = ?`,
			`DELETE FROM schedules WHERE source_id = ?`,
			`DELETE FROM tracks WHERE source_id = ?`,
			dropUnasked, leavePush,
		} {
			if err := tx.Exec(statement, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// Snapshots returns every source as it was last saved.
func (a *Archive) Snapshots(ctx context.Context) ([]source.Source, error) {
	return sqldb.Select(ctx, a.db, sqldb.Text(source.Decode), `SELECT snapshot FROM sources WHERE snapshot IS NOT NULL`)
}

// Memory returns what the archive remembers of a source as a whole.
func (a *Archive) Memory(ctx context.Context, id source.ID) (source.Memory, error) {
	var (
		memory source.Memory
		stored string
	)
	found, err := a.db.Get(ctx, `SELECT memory FROM sources WHERE id = ?`, []any{id}, &stored)
	if found {
		err = json.Unmarshal([]byte(stored), &memory)
	}
	return memory, err
}

// Landings returns those of every source's memory that has any.
func (a *Archive) Landings(ctx context.Context) (map[source.ID][]weburl.URL, error) {
	all := map[source.ID][]weburl.URL{}
	_, err := sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (id source.ID, err error) {
		var stored string
		if err := row.Scan(&id, &stored); err != nil {
			return id, err
		}
		var memory struct {
			Landings []weburl.URL `json:"landings"`
		}
		err = json.Unmarshal([]byte(stored), &memory)
		all[id] = memory.Landings
		return id, err
	}, `SELECT id, memory FROM sources WHERE memory LIKE '%"landings":%'`)
	return all, err
}

// RaiseEpoch starts a run: from now on, only commits that carry the epoch returned are taken.
func (a *Archive) RaiseEpoch(ctx context.Context, id source.ID) (epoch int64, err error) {
	err = a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
		_, err := tx.Get(`INSERT INTO sources (id, epoch) VALUES (?, 1)
			ON CONFLICT (id) DO UPDATE SET epoch = sources.epoch + 1 RETURNING epoch`, []any{id}, &epoch)
		return err
	})
	return epoch, err
}

// RequestStop asks the source's current run to stop, in whichever process it is.
func (a *Archive) RequestStop(ctx context.Context, id source.ID) error {
	return a.execOf(ctx, id, `UPDATE sources SET stopped_epoch = epoch WHERE id = ?`, id)
}

// StopRequested reports whether the run with this epoch was asked to stop.
func (a *Archive) StopRequested(ctx context.Context, id source.ID, epoch int64) (bool, error) {
	return a.db.Get(ctx, `SELECT 1 FROM sources WHERE id = ? AND stopped_epoch >= ?`, []any{id, epoch}, new(int))
}
