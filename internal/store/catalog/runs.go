package catalog

import (
	"context"
	"encoding/json"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// KeptRuns is how many runs the catalog keeps for each source.
const KeptRuns = 200

// SaveRun records a run as it stands. A run that is starting holds the source's lock, so any other
// that still says it is running was killed. One that is ending may have lost the lock to the next.
func (c *Catalog) SaveRun(ctx context.Context, id source.ID, run source.Run) error {
	report, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return c.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
		if run.Status == source.Running {
			if err := tx.Exec(`UPDATE runs SET status = ? WHERE source_id = ? AND status = ?`,
				source.Interrupted, id, source.Running); err != nil {
				return err
			}
		}
		if err := tx.Exec(sqldb.Upsert("runs", "id", "source_id, status, report"), run.ID, id, run.Status, string(report)); err != nil {
			return err
		}
		return tx.Exec(`DELETE FROM runs WHERE source_id = ? AND number <=
			(SELECT number FROM runs WHERE source_id = ? ORDER BY number DESC LIMIT 1 OFFSET ?)`, id, id, KeptRuns)
	})
}

// Runs returns up to limit runs, the latest first: those of one source, or of all if id is 0.
func (c *Catalog) Runs(ctx context.Context, id source.ID, limit int) ([]source.Run, error) {
	query, args := `SELECT name, status, report FROM runs JOIN sources ON sources.id = source_id`, []any{limit}
	if id != 0 {
		query, args = query+` WHERE source_id = ?`, []any{id, limit}
	}
	return sqldb.Select(ctx, c.db, func(row sqldb.Scanner) (run source.Run, err error) {
		var name, status, report string
		if err := row.Scan(&name, &status, &report); err != nil {
			return run, err
		}
		err = json.Unmarshal([]byte(report), &run)
		run.Source, run.Status = name, source.RunStatus(status)
		return run, err
	}, query+` ORDER BY number DESC LIMIT ?`, args...)
}
