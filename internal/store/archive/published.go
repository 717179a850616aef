package archive

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// Publish logs events that come from no source of ours, and says for each whether it was new: one with
// the organisation, source and id of an earlier one is left out.
func (a *Archive) Publish(ctx context.Context, events []event.Event, now time.Time) (isNew []bool, err error) {
	isNew = make([]bool, len(events))
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) (err error) {
		for i, e := range events {
			fingerprint := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", e.Org, e.Source, e.ID))
			isNew[i], err = tx.Get(`INSERT INTO published (fingerprint, time) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING time`,
				[]any{fmt.Sprintf("%x", fingerprint[:16]), sqldb.Seconds(now)}, new(int64))
			if isNew[i] {
				err = logPublished(tx, e, now)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return isNew, err
}

// logPublished dates the row by its arrival, so that an event's own time has no say in how long the log is kept.
func logPublished(tx *sqldb.Tx, e event.Event, now time.Time) error {
	record, err := json.Marshal(event.Record(e))
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO events (time, source_id, record) VALUES (?, 0, ?)`, sqldb.Seconds(now), string(record))
}

// LatestEvents returns up to limit events that precede a sequence, the newest first.
func (a *Archive) LatestEvents(ctx context.Context, before event.Sequence, limit int) ([]event.Event, error) {
	return sqldb.Select(ctx, a.db, a.scanEvent, `SELECT sequence, record, text
		FROM events LEFT JOIN versions ON versions.id = version_id WHERE sequence < ? ORDER BY sequence DESC LIMIT ?`, int64(before), limit)
}
