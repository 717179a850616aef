package archive

import (
	"context"
	"encoding/json"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// Publish logs events that come from no source of ours, and says for each whether it was new: one with
// the fingerprint of an earlier one is left out. One that shares only its id with an earlier one gets a Key.
func (a *Log) Publish(ctx context.Context, events []event.Event, now time.Time) (isNew []bool, err error) {
	isNew = make([]bool, len(events))
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) (err error) {
		for i, e := range events {
			if isNew[i], err = publish(tx, e, now); err != nil {
				return err
			}
		}
		return nil
	})
	return isNew, err
}

func publish(tx *sqldb.Tx, e event.Event, now time.Time) (isNew bool, err error) {
	first := func(fingerprint string) (bool, error) {
		return tx.Get(`INSERT INTO published (fingerprint, time) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING time`,
			[]any{fingerprint, sqldb.Seconds(now)}, new(int64))
	}
	if isNew, err = first(e.Fingerprint()); !isNew {
		return false, err
	}
	if e.Key == "" {
		if alone, err := first(event.Event{ID: e.ID}.Fingerprint()); err != nil {
			return false, err
		} else if !alone {
			e.Key = e.Fingerprint()
		}
	}
	return true, logPublished(tx, e, now)
}

// logPublished dates the row by its arrival, so that an event's own time has no say in how long the log is kept.
func logPublished(tx *sqldb.Tx, e event.Event, now time.Time) error {
	record, err := json.Marshal(event.Record(e))
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO events (sequence, time, source_id, record) VALUES (`+nextSequence(tx)+`, ?, 0, ?)`, sqldb.Seconds(now), string(record))
}
