package sqldb

import (
	"context"
	"database/sql"
)

// Tx is a write transaction. It prepares each statement once, as batches repeat a few.
type Tx struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

// InTx runs work in a write transaction, and commits it unless work fails. A transaction is
// short, so once begun it is not cancelled; watching for that costs a goroutine a statement.
func (db *DB) InTx(ctx context.Context, work func(*Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	tx, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return db.explain(err)
	}
	if err := work(&Tx{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}); err != nil {
		_ = tx.Rollback() // the first error is the one to report
		return db.explain(err)
	}
	return db.explain(tx.Commit())
}

// Exec runs a statement.
func (t *Tx) Exec(query string, args ...any) error {
	statement, err := t.prepare(query)
	if err == nil {
		_, err = statement.ExecContext(t.ctx, args...)
	}
	return err
}

// Get runs a statement that returns at most one row, and reports whether it did.
func (t *Tx) Get(query string, args []any, into ...any) (bool, error) {
	statement, err := t.prepare(query)
	if err != nil {
		return false, err
	}
	return scanOne(statement.QueryRowContext(t.ctx, args...), into)
}

// prepare leaves the statement open: the end of the transaction closes it.
func (t *Tx) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := t.prepared[query]; ok {
		return statement, nil
	}
	statement, err := t.tx.PrepareContext(t.ctx, query)
	if err == nil {
		t.prepared[query] = statement
	}
	return statement, err
}
