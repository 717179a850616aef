package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"math"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// KeptRuns is how many runs the catalog keeps for each source.
const KeptRuns = 200

// SaveRun records a run as it stands. A run that is starting holds the source's lock, so any other
// that still says it is running was killed. One that is ending may have lost the lock to the next.
func (c *Catalog) SaveRun(ctx context.Context, id source.ID, run source.Run) error {
	report, err := json.Marshal(storedRun{&run, &run.Problems})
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

const selectRuns = `SELECT number, name, status, report FROM runs JOIN sources ON sources.id = source_id WHERE `

func scanRun(row sqldb.Scanner) (run source.Run, err error) {
	var name, status, report string
	if err := row.Scan(&run.Number, &name, &status, &report); err != nil {
		return run, err
	}
	err = json.Unmarshal([]byte(report), &storedRun{&run, &run.Problems})
	run.Source, run.Status = name, source.RunStatus(status)
	return run, err
}

// Run returns the run with this id, or none.
func (c *Catalog) Run(ctx context.Context, id string) ([]source.Run, error) {
	return sqldb.Select(ctx, c.db, scanRun, selectRuns+`runs.id = ?`, id)
}

// Runs returns up to limit runs, the latest first: those of the sources named, or of all if ids is
// nil. A number other than 0 leaves out the runs from that one on.
func (c *Catalog) Runs(ctx context.Context, ids []source.ID, before int64, limit int) ([]source.Run, error) {
	condition := `number < ?`
	if ids != nil {
		condition += ` AND source_id IN (` + cmp.Or(sqldb.Placeholders(len(ids)), "NULL") + `)`
	}
	return sqldb.Select(ctx, c.db, scanRun, selectRuns+condition+` ORDER BY number DESC LIMIT ?`,
		append(sqldb.Args(cmp.Or(before, math.MaxInt64), ids), limit)...)
}

// storedRun is a run's report with what users' records leave out.
type storedRun struct {
	*source.Run
	Problems *source.RunProblems `json:"problems,omitzero"`
}
