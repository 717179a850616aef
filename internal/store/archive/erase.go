package archive

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/weburl"
)

// PruneHistory drops the versions of the pages that left the index before a time.
func (a *Content) PruneHistory(ctx context.Context, before time.Time) error {
	const expired = `left_at > 0 AND left_at < ?`
	for {
		var id source.ID
		found, err := a.db.Get(ctx, `SELECT source_id FROM pages WHERE `+expired+` LIMIT 1`, []any{sqldb.Seconds(before)}, &id)
		if !found {
			return err
		}
		err = a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
			c := committer{tx: tx, source: id}
			for range itemBatchSize {
				var page int64
				found, err := tx.Get(`UPDATE pages SET version = 0, versions = 0, left_at = 0, changed_at = 0
					WHERE id = (SELECT id FROM pages WHERE `+expired+` AND source_id + 0 = ? LIMIT 1) RETURNING id`, // "+ 0" picks the index on left_at
					[]any{sqldb.Seconds(before), id}, &page)
				if !found {
					return err
				}
				if err := c.detachVersions(page, `number <= ?`, math.MaxInt32); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// ErasePageData deletes a page's items, and the content of the events about the page and its items. The events keep
// their envelopes, so the log has no gap.
func (a *Content) ErasePageData(ctx context.Context, id source.ID, key string) error {
	if err := a.forgetItems(ctx, `source_id = ? AND owner = ?`, id, key); err != nil {
		return err
	}
	type logged struct {
		key     int64
		version sql.NullInt64
		event   event.Record
	}
	scan := func(row sqldb.Scanner) (l logged, err error) {
		var record []byte
		if err := row.Scan(&l.key, &l.version, &record); err != nil {
			return l, err
		}
		err = json.Unmarshal(record, &l.event)
		return l, err
	}
	erase := func(l logged, update string) error {
		l.event.Data = event.Data{Reason: l.event.Data.Reason}
		record, err := json.Marshal(l.event)
		if err != nil {
			return err
		}
		return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
			// An item that has moved on to another page still needs its text, which is not retired.
			if err := tx.Exec(`UPDATE versions SET text = NULL WHERE id = ? AND pinned_through IS NOT NULL`, l.version); err != nil {
				return err
			}
			if err := tx.Exec(`UPDATE matches SET why = '' WHERE event = ?`, l.key); err != nil {
				return err
			}
			return tx.Exec(update, string(record), l.key)
		})
	}
	pageID := weburl.ID(key)
	aboutPage := `%"pageid":"` + pageID + `"%`
	for _, table := range []struct {
		query, update string
		args          []any
	}{
		{`SELECT sequence, version_id, record FROM events WHERE source_id = ? AND record LIKE ?`,
			`UPDATE events SET record = ?, version_id = NULL WHERE sequence = ?`, []any{id, aboutPage}},
		{`SELECT id, NULL, record FROM kept_events WHERE record LIKE ?`,
			`UPDATE kept_events SET record = ?, text = NULL WHERE id = ?`, []any{aboutPage}},
	} {
		rows, err := sqldb.Select(ctx, a.db, scan, table.query, table.args...)
		if err != nil {
			return err
		}
		for _, l := range rows {
			if l.event.PageID != pageID { // a published event's payload can hold the same text
				continue
			}
			if err := erase(l, table.update); err != nil {
				return err
			}
		}
	}
	return nil
}
