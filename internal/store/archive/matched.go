package archive

import (
	"context"
	"encoding/json"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// MatchedSubjects returns the addresses that a source's latest matched events are about, with repeats. Those that
// backfills have matched belong to no source, and are all among them.
func (a *Content) MatchedSubjects(ctx context.Context, id source.ID) ([]string, error) {
	const searched, returned = 100_000, 2000
	subject := func(row sqldb.Scanner) (string, error) {
		var record []byte
		if err := row.Scan(&record); err != nil {
			return "", err
		}
		var e struct{ Subject string }
		err := json.Unmarshal(record, &e)
		return e.Subject, err
	}
	logged, err := sqldb.Select(ctx, a.db, subject, `SELECT record FROM events
		WHERE sequence IN (SELECT event FROM matches ORDER BY id DESC LIMIT ?) AND source_id = ? ORDER BY sequence DESC LIMIT ?`, searched, int64(id), returned)
	if err != nil {
		return nil, err
	}
	backfilled, err := sqldb.Select(ctx, a.db, subject, `SELECT record FROM kept_events ORDER BY id LIMIT ?`, returned)
	return append(logged, backfilled...), err
}
