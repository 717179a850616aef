package archive

import (
	"context"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// Share asks for the same stretch of each source's items or pages, in the order of their keys.
type Share struct {
	Sources    []source.ID
	Skip, Take int
}

// Owned is an item or a page with its source.
type Owned[T any] struct {
	Source source.ID
	Record T
}

// ItemShares returns a share of the items that each source lists now.
func (a *Content) ItemShares(ctx context.Context, share Share) ([]Owned[source.ItemRecord], error) {
	return selectShares(ctx, a.db, share, a.scanItem, shareOf{
		table: "items", key: "id", condition: itemIsListed + ` AND removed = 0`,
		columns: itemColumns + `, (SELECT text FROM versions WHERE versions.id = version_id)`,
	})
}

// PageShares returns a share of the pages that each source has stored.
func (a *Content) PageShares(ctx context.Context, share Share) ([]Owned[source.Copy], error) {
	return selectShares(ctx, a.db, share, scanCopy, shareOf{table: "pages", key: "key", condition: pageIsDocument, columns: `key, ` + copyColumns})
}

type shareOf struct{ table, key, condition, columns string }

// selectShares reads all sources in one statement, and of each no more rows than it must. A window
// function would number them all.
func selectShares[T any](ctx context.Context, db *sqldb.DB, share Share, scan func(sqldb.Scanner) (T, error), of shareOf) ([]Owned[T], error) {
	stretch := ` FROM ` + of.table + ` WHERE source_id = sources.id AND ` + of.condition + ` ORDER BY ` + of.key + ` LIMIT ? OFFSET ?)`
	rows := of.table + ` ON ` + of.table + `.rowid IN (SELECT rowid` + stretch
	if db.Dialect() == sqldb.Postgres {
		rows = `LATERAL (SELECT *` + stretch + ` AS ` + of.table
	}
	args := append([]any{share.Take, share.Skip}, keyArgs(share.Sources)...)
	return sqldb.Select(ctx, db, func(row sqldb.Scanner) (Owned[T], error) {
		keyed := keyedRow{Scanner: row}
		record, err := scan(&keyed)
		return Owned[T]{source.ID(keyed.key), record}, err
	}, `SELECT sources.id, `+of.columns+` FROM sources CROSS JOIN `+rows+` WHERE sources.id IN (`+sqldb.Marks(len(share.Sources))+`)`, args...)
}
