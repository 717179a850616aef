// Package index is the full-text index. It is a database of its own, so that writing to it never
// keeps a run from the archive, and it holds nothing that cannot be made again from there.
package index

import (
	"context"
	"embed"
	"io/fs"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

//go:embed sqlite/*.sql postgres/*.sql
var migrations embed.FS

const patience = 30 * time.Second

// maxRanked bounds the work for a common word. Of more matches than this, the latest are ranked,
// and as many again of those that match in their title.
const maxRanked = 2000

// Index is an open index.
type Index struct {
	db     *sqldb.DB
	engine engine
}

// engine is a dialect's own full-text search.
type engine interface {
	insert(tx *sqldb.Tx, entry *source.IndexEntry) error
	remove(tx *sqldb.Tx, ref source.Ref) error
	clear(tx *sqldb.Tx) error
	// find returns a query for the columns of scanFound, the best match first.
	find(search source.Search, within []source.ID, limit int) (query string, args []any)
}

// OpenSQLite opens the index in the file at path, creating it if need be.
func OpenSQLite(ctx context.Context, path string) (*Index, error) {
	const ifDamaged = "stop Freshet and delete it. The next search makes it again from the archive"
	return open(sqldb.SQLite, fts5{}, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenSQLite(ctx, path, steps, patience, ifDamaged)
	})
}

// OpenPostgres opens the index in the database at address, where it has a schema of its own.
func OpenPostgres(ctx context.Context, address string) (*Index, error) {
	return open(sqldb.Postgres, tsearch{}, func(steps fs.FS) (*sqldb.DB, error) {
		return sqldb.OpenPostgres(ctx, withPlannerHints(address), "freshet_search", steps, patience)
	})
}

func open(dialect sqldb.Dialect, engine engine, connect func(steps fs.FS) (*sqldb.DB, error)) (*Index, error) {
	steps, err := fs.Sub(migrations, string(dialect))
	if err != nil {
		return nil, err
	}
	db, err := connect(steps)
	if err != nil {
		return nil, err
	}
	return &Index{db, engine}, nil
}

// Close closes the index.
func (x *Index) Close() error { return x.db.Close() }

const selectBookmark = `SELECT bookmark FROM progress`

// Bookmark returns what the last update left; "" in a new index.
func (x *Index) Bookmark(ctx context.Context) (bookmark string, err error) {
	_, err = x.db.Get(ctx, selectBookmark, nil, &bookmark)
	return bookmark, err
}

// Update applies an update, unless another process has moved the bookmark meanwhile.
func (x *Index) Update(ctx context.Context, update source.IndexUpdate) error {
	return x.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var bookmark string
		if _, err := tx.Get(selectBookmark, nil, &bookmark); err != nil || bookmark != update.From {
			return err
		}
		if update.Clear {
			if err := x.engine.clear(tx); err != nil {
				return err
			}
		}
		// All removals come first, as FTS5 writes a segment each time that ids go back.
		stale := update.Delete
		for i := range update.Put {
			stale = append(stale, update.Put[i].Ref)
		}
		for _, ref := range stale {
			if err := x.engine.remove(tx, ref); err != nil {
				return err
			}
		}
		for i := range update.Put {
			if err := x.engine.insert(tx, &update.Put[i]); err != nil {
				return err
			}
		}
		return tx.Exec(`UPDATE progress SET bookmark = ?`, update.To)
	})
}

// ItemsAfter returns up to limit of the items in the index that follow after.
func (x *Index) ItemsAfter(ctx context.Context, after source.Ref, limit int) ([]source.Found, error) {
	return sqldb.Select(ctx, x.db, scanFound, `SELECT source_id, item, key, page FROM documents
		WHERE item = 1 AND (source_id, key) > (?, ?) ORDER BY source_id, key LIMIT ?`, after.Source, after.Key, limit)
}

// Find returns up to limit matches, the best first. If within is not empty, they are of those sources.
func (x *Index) Find(ctx context.Context, search source.Search, within []source.ID, limit int) ([]source.Found, error) {
	query, args := x.engine.find(search, within, limit)
	return sqldb.Select(ctx, x.db, scanFound, query, args...)
}

func scanFound(row sqldb.Scanner) (f source.Found, err error) {
	err = row.Scan(&f.Source, &f.Item, &f.Key, &f.Page)
	if !f.Item {
		f.Page = f.Key
	}
	return f, err
}

const isRef = `item = ? AND source_id = ? AND key = ?`

func refValues(ref source.Ref) []any { return []any{ref.Item, int64(ref.Source), ref.Key} }

func entryValues(entry *source.IndexEntry) []any {
	return append(refValues(entry.Ref), sqldb.OmitIfEqual(entry.Page, entry.Key), entry.Listing)
}
