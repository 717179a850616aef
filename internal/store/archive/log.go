package archive

import (
	"context"
	"encoding/json"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// EventsAfter returns up to limit events that follow a sequence, oldest first; 0 starts at the
// oldest that is kept. A sequence that the log no longer reaches back to is refused.
func (a *Log) EventsAfter(ctx context.Context, after event.Sequence, limit int) ([]event.Event, error) {
	events, err := sqldb.Select(ctx, a.db, a.scanEvent, `SELECT sequence, record, text
		FROM events LEFT JOIN versions ON versions.id = version_id WHERE sequence > ? ORDER BY sequence LIMIT ?`, int64(after), limit)
	if err != nil || after == 0 {
		return events, err
	}
	// Read second, so that a pruning in between is noticed.
	var pruned int64
	if _, err := a.db.Get(ctx, `SELECT pruned_through FROM log`, nil, &pruned); err != nil {
		return nil, err
	}
	if int64(after) < pruned {
		return nil, source.Invalidf("the log no longer holds the events from %d to %d: "+
			"go on after %[2]d, and raise --keep-events to keep them longer", after+1, pruned)
	}
	return events, nil
}

// scanEvent masks credentials as it reads, which covers the events that earlier versions logged.
func (a *database) scanEvent(row sqldb.Scanner) (e event.Event, err error) {
	var (
		sequence     int64
		record, text []byte
	)
	if err := row.Scan(&sequence, &record, &text); err != nil {
		return e, err
	}
	if err := json.Unmarshal(record, &e); err != nil {
		return e, err
	}
	e.Sequence = event.Sequence(sequence)
	if len(text) > 0 {
		text, err = a.codec.unpack(text)
		e.Data.Text = string(text)
	}
	return e.Redacted(), err
}

// Retention returns how long events were last asked to be kept, or 0.
func (a *Log) Retention(ctx context.Context) (keep time.Duration, err error) {
	_, err = a.db.Get(ctx, `SELECT keep FROM log`, nil, (*int64)(&keep))
	return keep, err
}

// SaveRetention remembers how long events are to be kept.
func (a *Log) SaveRetention(ctx context.Context, keep time.Duration) error {
	return a.db.Exec(ctx, `UPDATE log SET keep = ?`, int64(keep))
}

// PruneEvents drops the events from before a time, and the texts that only they held on to.
// The newest event always stays, so that no sequence is given twice.
func (a *Log) PruneEvents(ctx context.Context, before time.Time) error {
	const batch = 5000 // keeps each transaction short
	for more := true; more; {
		err := a.db.InTx(ctx, func(tx *sqldb.Tx) error {
			var oldest, newest, through int64
			_, err := tx.Get(`SELECT coalesce((SELECT min(sequence) FROM events), 0), `+newestSequence, nil, &oldest, &newest)
			if err != nil {
				return err
			}
			end := min(oldest+batch, newest)
			if _, err = tx.Get(`SELECT coalesce((SELECT sequence FROM events WHERE sequence < ? AND time >= ? ORDER BY sequence LIMIT 1), ?) - 1`,
				[]any{end, sqldb.Seconds(before), end}, &through); err != nil {
				return err
			}
			if through, err = copyUndelivered(tx, through); err != nil {
				return err
			}
			// It ends on an event, and not among the sequences that a restore skipped, so that a reader who stands there can go on.
			if _, err = tx.Get(selectSequenceBefore, []any{through + 1}, &through); err != nil {
				return err
			}
			if more = through > 0; !more {
				return nil
			}
			return execEach(tx, through,
				`DELETE FROM events WHERE sequence <= ?`,
				`DELETE FROM versions WHERE page_id IS NULL AND pinned_through <= ?`,
				`UPDATE log SET pruned_through = ?`)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// DocumentEventsAfter is a light EventsAfter, which reads no text and refuses no sequence.
func (a *Log) DocumentEventsAfter(ctx context.Context, after event.Sequence, limit int) ([]source.DocumentEvent, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (t source.DocumentEvent, err error) {
		var (
			record []byte
			e      struct {
				ID, Time, Source, Subject, SourceName, Org, PageID, ItemID string
				Type                                                       event.Type
				Revision                                                   int
			}
		)
		if err := row.Scan((*int64)(&t.Sequence), &t.Source, &t.WithSite, &record); err != nil {
			return t, err
		}
		err = json.Unmarshal(record, &e)
		t.Mark, t.SourceName, t.Org, t.URL = e.ID+" "+e.Time, e.SourceName, e.Org, event.Event{Source: e.Source, Subject: e.Subject}.Redacted().Subject
		t.Type, t.Revision = e.Type, e.Revision
		t.Time, _ = time.Parse(time.RFC3339, e.Time)
		switch {
		case t.Source == 0: // published from outside
		case e.ItemID != "":
			t.Item, t.Key, t.OnPage = true, e.ItemID, e.PageID != ""
		case e.PageID != "":
			t.Key = e.Subject
		}
		return t, err
	}, `SELECT sequence, source_id, with_site, record FROM events WHERE sequence > ? ORDER BY sequence LIMIT ?`, int64(after), limit)
}

// Mark returns what tells an event from one with its sequence in another archive, or "" if the log does not hold it.
func (a *Log) Mark(ctx context.Context, at event.Sequence) (string, error) {
	events, err := a.DocumentEventsAfter(ctx, at-1, 1)
	if len(events) == 0 || events[0].Sequence != at {
		return "", err
	}
	return events[0].Mark, err
}
