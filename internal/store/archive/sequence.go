package archive

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const (
	newestSequence       = `(SELECT coalesce(max(sequence), 0) FROM events)`
	selectSequenceBefore = `SELECT coalesce(max(sequence), 0) FROM events WHERE sequence < ?`
)

// nextSequence is the value to insert as a new event's sequence. On PostgreSQL a trigger works it out at the commit.
func nextSequence(tx *sqldb.Tx) string {
	if tx.Dialect() == sqldb.Postgres {
		return `DEFAULT`
	}
	return `(SELECT max(resume_at, ` + newestSequence + ` + 1) FROM log)`
}

// SkipLostSequences keeps a restored log from giving out the sequences of events that were logged after its backup.
// How many those were is unknown, so it goes on from the time in microseconds, which no log outruns.
func (a *Log) SkipLostSequences(ctx context.Context, now time.Time) error {
	return a.db.Exec(ctx, `UPDATE log SET resume_at = ?`, now.UnixMicro())
}

// LastSequence returns the sequence of the newest event, or 0.
func (a *Log) LastSequence(ctx context.Context) (last event.Sequence, err error) {
	_, err = a.db.Get(ctx, `SELECT `+newestSequence, nil, (*int64)(&last))
	return last, err
}

// LogSpan returns the part of the log that is kept.
func (a *Log) LogSpan(ctx context.Context) (span source.LogSpan, err error) {
	_, err = a.db.Get(ctx, `SELECT pruned_through, `+newestSequence+` FROM log`, nil, (*int64)(&span.Pruned), (*int64)(&span.Last))
	return span, err
}

// Back returns the sequence after which so many events precede one, or 0 if there are no more than those.
func (a *Log) Back(ctx context.Context, before event.Sequence, events int64) (event.Sequence, error) {
	// Counting rows would read them. Between the gaps that restores leave, subtraction does.
	for {
		end, err := a.sequenceBefore(ctx, before)
		if end == 0 || events == 0 || err != nil {
			return end, err
		}
		if _, err := a.db.Get(ctx, `SELECT coalesce(min(sequence), 0) FROM events WHERE sequence > ?`, []any{int64(end) - events}, (*int64)(&before)); err != nil {
			return 0, err
		}
		events -= min(max(int64(end-before)+1, 1), events)
	}
}

// sequenceBefore returns that of the newest event before one, or 0.
func (a *Log) sequenceBefore(ctx context.Context, before event.Sequence) (found event.Sequence, err error) {
	_, err = a.db.Get(ctx, selectSequenceBefore, []any{int64(before)}, (*int64)(&found))
	return found, err
}

// Foreign reports whether a reader's cursor is from another log: past the end of this one, or skipped at a restore.
// It then also returns the sequence of the last event before it, or 0.
func (a *Log) Foreign(ctx context.Context, cursor event.Sequence) (foreign bool, nearest event.Sequence, err error) {
	// A cursor may also stand just before an event, as an export's does in a renaming.
	_, err = a.db.Get(ctx, `SELECT NOT EXISTS (SELECT 1 FROM events WHERE sequence = ?1 OR sequence = ?2) AND ?1 > pruned_through FROM log`,
		[]any{int64(cursor), int64(cursor + 1)}, &foreign)
	if foreign {
		nearest, err = a.sequenceBefore(ctx, cursor)
	}
	return foreign, nearest, err
}

// CountAfter returns the number of events that follow a sequence.
func (a *Log) CountAfter(ctx context.Context, after event.Sequence) (count int64, err error) {
	_, err = a.db.Get(ctx, `SELECT count(*) FROM events WHERE sequence > ?`, []any{int64(after)}, &count)
	return count, err
}
