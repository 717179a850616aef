package archive

import (
	"context"
	"encoding/json"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/weburl"
)

// SaveSnapshot keeps a source's settings for the times when the catalog is down or lost.
func (a *Content) SaveSnapshot(ctx context.Context, s source.Source) error {
	snapshot, err := s.Encode()
	if err != nil {
		return err
	}
	if same, err := a.db.Get(ctx, `SELECT 1 FROM sources WHERE id = ? AND snapshot = ?`, []any{s.ID, snapshot}, new(int)); same || err != nil {
		return err
	}
	return a.db.InTxOf(ctx, int64(s.ID), func(tx *sqldb.Tx) error {
		if err := (&committer{tx: tx, source: s.ID}).logRenaming(&s, a.clock.Now()); err != nil {
			return err
		}
		if err := tx.Exec(sqldb.Upsert("sources", "id", "snapshot"), s.ID, snapshot); err != nil {
			return err
		}
		return tx.Exec(markStale, s.ID)
	})
}

// DropSnapshot marks a source as removed, and forgets its items. Its row stays, as its epoch and
// its items' revisions must never go back.
func (a *Content) DropSnapshot(ctx context.Context, id source.ID) error {
	if err := a.forgetItems(ctx, `source_id = ?`, int64(id)); err != nil {
		return err
	}
	s, _, err := a.Snapshot(ctx, id)
	if err != nil {
		return err
	}
	pushes, err := sqldb.Select(ctx, a.db, scanPush, selectPushes+`source_id = ?`, id)
	if err != nil {
		return err
	}
	return a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
		if err := handOverProxy(tx, pushes, s.Proxy); err != nil {
			return err
		}
		return execEach(tx, int64(id),
			`UPDATE sources SET snapshot = NULL WHERE id = ?`,
			`DELETE FROM schedules WHERE source_id = ?`,
			`DELETE FROM tracks WHERE source_id = ?`,
			dropUnsentPushes, leavePush)
	})
}

// Snapshot returns a source as it was last saved, and whether it exists.
func (a *Content) Snapshot(ctx context.Context, id source.ID) (source.Source, bool, error) {
	return sqldb.First(ctx, a.db, sqldb.Text(source.Decode), `SELECT snapshot FROM sources WHERE id = ? AND snapshot IS NOT NULL`, id)
}

// Snapshots returns every source as it was last saved.
func (a *Content) Snapshots(ctx context.Context) ([]source.Source, error) {
	return sqldb.Select(ctx, a.db, sqldb.Text(source.Decode), `SELECT snapshot FROM sources WHERE snapshot IS NOT NULL`)
}

// Memory returns what the archive remembers of a source as a whole.
func (a *Content) Memory(ctx context.Context, id source.ID) (source.Memory, error) {
	var (
		memory source.Memory
		stored string
	)
	found, err := a.db.Get(ctx, `SELECT memory FROM sources WHERE id = ?`, []any{id}, &stored)
	if found {
		err = json.Unmarshal([]byte(stored), &memory)
	}
	return memory, err
}

// Landings returns those of every source's memory that has any.
func (a *Content) Landings(ctx context.Context) (map[source.ID][]weburl.URL, error) {
	return fromMemories(ctx, a.db, `%"landings":%`, func(m *source.Memory) []weburl.URL { return m.Landings })
}

// Failures returns why each source that is failing is. The cause is nil if an older version recorded the failure.
func (a *Content) Failures(ctx context.Context) (map[source.ID]*problem.Problem, error) {
	return fromMemories(ctx, a.db, `%"failing":true%`, func(m *source.Memory) *problem.Problem { return m.Failure })
}

// fromMemories picks one thing from each memory whose JSON is like a pattern.
func fromMemories[T any](ctx context.Context, db *sqldb.DB, pattern string, pick func(*source.Memory) T) (map[source.ID]T, error) {
	all := map[source.ID]T{}
	_, err := sqldb.Select(ctx, db, func(row sqldb.Scanner) (id source.ID, err error) {
		var (
			stored []byte
			memory source.Memory
		)
		if err = row.Scan(&id, &stored); err == nil {
			err = json.Unmarshal(stored, &memory)
		}
		all[id] = pick(&memory)
		return id, err
	}, `SELECT id, memory FROM sources WHERE memory LIKE ?`, pattern)
	return all, err
}

// ReserveSource creates a source's row before the catalog lists it. So if the catalog has sources and the archive has
// no row, the archive has been lost.
func (a *Content) ReserveSource(ctx context.Context, id source.ID) error {
	return a.execOf(ctx, id, `INSERT INTO sources (id) VALUES (?) ON CONFLICT (id) DO NOTHING`, id)
}

// HasHadSources reports whether any source was ever added, even one that has been removed.
func (a *Content) HasHadSources(ctx context.Context) (bool, error) {
	return a.db.Get(ctx, `SELECT 1 FROM sources LIMIT 1`, nil, new(int))
}

// RaiseEpoch starts a run: from now on, only commits that carry the epoch returned are taken.
func (a *Content) RaiseEpoch(ctx context.Context, id source.ID) (epoch int64, err error) {
	err = a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
		_, err := tx.Get(`INSERT INTO sources (id, epoch) VALUES (?, 1)
			ON CONFLICT (id) DO UPDATE SET epoch = sources.epoch + 1 RETURNING epoch`, []any{id}, &epoch)
		return err
	})
	return epoch, err
}

// RequestStop asks the source's current run to stop, in whichever process it is.
func (a *Content) RequestStop(ctx context.Context, id source.ID) error {
	return a.execOf(ctx, id, `UPDATE sources SET stopped_epoch = epoch WHERE id = ?`, id)
}

// StopRequested reports whether the run with this epoch was asked to stop.
func (a *Content) StopRequested(ctx context.Context, id source.ID, epoch int64) (bool, error) {
	return a.db.Get(ctx, `SELECT 1 FROM sources WHERE id = ? AND stopped_epoch >= ?`, []any{id, epoch}, new(int))
}
