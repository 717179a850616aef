// Package catalog is the management store: sources, the state of their pages, and their runs.
// Nothing in it decides an event, so losing it costs only requests.
package catalog

import (
	"context"
	"embed"
	"io/fs"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

//go:embed sqlite/*.sql postgres/*.sql
var migrations embed.FS

// A crawl can do without the catalog, so it does not wait long for one that is locked.
const lockTimeout = 3 * time.Second

// Catalog is an open catalog.
type Catalog struct {
	db   *sqldb.DB
	list sourceList
}

// OpenSQLite opens the catalog in the file at path, creating it if need be.
func OpenSQLite(ctx context.Context, path string) (*Catalog, error) {
	const ifDamaged = "stop Freshet and delete this file. Its sources and settings come back from the archive; only the history of visits and runs is lost"
	return open(sqldb.SQLite, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenSQLite(ctx, path, steps, lockTimeout, ifDamaged)
	})
}

// OpenPostgres opens the catalog in the database at address, where it has a schema of its own.
func OpenPostgres(ctx context.Context, address string) (*Catalog, error) {
	return open(sqldb.Postgres, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenPostgres(ctx, address, "freshet_catalog", steps, lockTimeout)
	})
}

func open(dialect sqldb.Dialect, connect func(steps fs.FS) (*sqldb.DB, error)) (*Catalog, error) {
	steps, err := fs.Sub(migrations, string(dialect))
	if err != nil {
		return nil, err
	}
	db, err := connect(steps)
	if err != nil {
		return nil, err
	}
	return &Catalog{db: db}, nil
}

// Close closes the catalog.
func (c *Catalog) Close() error { return c.db.Close() }

// Source returns one source, and whether it exists.
func (c *Catalog) Source(ctx context.Context, id source.ID) (source.Source, bool, error) {
	return sqldb.First(ctx, c.db, sqldb.Text(source.Decode), `SELECT definition FROM sources WHERE id = ?`, id)
}

// AddSource adds a source, unless one has its address. It reports whether it did.
func (c *Catalog) AddSource(ctx context.Context, s source.Source) (added bool, err error) {
	err = c.db.InTx(ctx, func(tx *sqldb.Tx) error {
		exists, err := tx.Get(`SELECT 1 FROM sources WHERE id = ?`, []any{s.ID}, new(int))
		if err != nil || exists {
			return err
		}
		added = true
		return saveSource(tx, s)
	})
	return added && err == nil, err
}

// EditSource replaces a source with what edit makes of it, in one transaction, so that edits
// made side by side are all kept.
func (c *Catalog) EditSource(ctx context.Context, id source.ID, edit func(source.Source) (source.Source, error)) (source.Source, error) {
	var s source.Source
	err := c.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var definition string
		found, err := tx.Get(`SELECT definition FROM sources WHERE id = ?`, []any{id}, &definition)
		if err != nil {
			return err
		}
		if !found {
			return source.Invalidf("the source has just been removed")
		}
		if s, err = source.Decode(definition); err != nil {
			return err
		}
		if s, err = edit(s); err != nil {
			return err
		}
		return saveSource(tx, s)
	})
	return s, err
}

func saveSource(tx *sqldb.Tx, s source.Source) error {
	taken, err := tx.Get(`SELECT 1 FROM sources WHERE name = ? AND id <> ?`, []any{s.Name, s.ID}, new(int))
	if err != nil {
		return err
	}
	if taken {
		return errNameTaken.With(s.Name)
	}
	definition, err := s.Encode()
	if err != nil {
		return err
	}
	var edition int64
	if _, err := tx.Get(`UPDATE edition SET edits = edits + 1 RETURNING edits`, nil, &edition); err != nil {
		return err
	}
	return tx.Exec(sqldb.Upsert("sources", "id", "name, definition, edition"), s.ID, s.Name, definition, edition)
}

// RemoveSource deletes a source with its pages and runs.
func (c *Catalog) RemoveSource(ctx context.Context, id source.ID) error {
	return c.db.InTx(ctx, func(tx *sqldb.Tx) error {
		for _, statement := range []string{
			`DELETE FROM pages WHERE source_id = ?`,
			`DELETE FROM runs WHERE source_id = ?`,
			`DELETE FROM sources WHERE id = ?`,
		} {
			if err := tx.Exec(statement, id); err != nil {
				return err
			}
		}
		return tx.Exec(`UPDATE edition SET removals = removals + 1`)
	})
}

// Writable returns why the catalog cannot take writes, or nil.
func (c *Catalog) Writable() error { return c.db.Writable() }

var errNameTaken = problem.Define(problem.Invalid, "source_name_taken",
	problem.Text{EN: "another source is named {1}", IT: "un'altra fonte si chiama {1}", RU: "имя {1} уже занято другим источником"},
	problem.Remedy{EN: "choose a different {--name}", IT: "scegli un altro {--name}", RU: "выберите другое {--name}"})
