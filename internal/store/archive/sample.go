package archive

import (
	"context"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// SampleRange selects the same offset and count from each source's items or pages, in key order.
type SampleRange struct {
	Sources    []source.ID
	Skip, Take int
}

// Sourced is an item or a page with its source.
type Sourced[T any] struct {
	Source source.ID
	Record T
}

// SampleItems returns a range of the items that each source currently lists.
func (a *Content) SampleItems(ctx context.Context, share SampleRange) ([]Sourced[source.ItemRecord], error) {
	return selectSample(ctx, a.db, share, a.scanItem, sampleTable{
		table: "items", key: "id", condition: itemIsListed + ` AND removed = 0`,
		columns: itemColumns + `, (SELECT text FROM versions WHERE versions.id = version_id)`,
	})
}

// SamplePages returns a range of the pages that each source has stored.
func (a *Content) SamplePages(ctx context.Context, share SampleRange) ([]Sourced[source.Copy], error) {
	return selectSample(ctx, a.db, share, scanCopy, sampleTable{table: "pages", key: "key", condition: pageIsDocument, columns: `key, ` + copyColumns})
}

type sampleTable struct{ table, key, condition, columns string }

// selectSample reads all sources in one statement, and of each no more rows than it must. A window
// function would number them all.
func selectSample[T any](ctx context.Context, db *sqldb.DB, share SampleRange, scan func(sqldb.Scanner) (T, error), of sampleTable) ([]Sourced[T], error) {
	stretch := ` FROM ` + of.table + ` WHERE source_id = sources.id AND ` + of.condition + ` ORDER BY ` + of.key + ` LIMIT ? OFFSET ?)`
	rows := of.table + ` ON ` + of.table + `.rowid IN (SELECT rowid` + stretch
	if db.Dialect() == sqldb.Postgres {
		rows = `LATERAL (SELECT *` + stretch + ` AS ` + of.table
	}
	args := append([]any{share.Take, share.Skip}, keyArgs(share.Sources)...)
	return sqldb.Select(ctx, db, func(row sqldb.Scanner) (Sourced[T], error) {
		keyed := keyedRow{Scanner: row}
		record, err := scan(&keyed)
		return Sourced[T]{source.ID(keyed.key), record}, err
	}, `SELECT sources.id, `+of.columns+` FROM sources CROSS JOIN `+rows+` WHERE sources.id IN (`+sqldb.Placeholders(len(share.Sources))+`)`, args...)
}
