package sqldb

import (
	"context"
	"database/sql"
)

// Tx is a write transaction.
type Tx struct {
	db  *DB
	ctx context.Context
	tx  *sql.Tx
	// Batches repeat a few statements. PostgreSQL's driver keeps them prepared by itself.
	prepared map[string]*sql.Stmt
}

// InTx runs work in a write transaction, and commits it unless work fails. In all processes
// together one such transaction runs at a time, so work may read and then write.
func (db *DB) InTx(ctx context.Context, work func(*Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return db.inTx(ctx, commonPart, work)
}

// InTxOf is InTx for the rows of one part of a store, such as a source. On PostgreSQL it takes
// turns only with the transactions of the same part, and runs beside InTx and the other parts.
func (db *DB) InTxOf(ctx context.Context, part int64, work func(*Tx) error) error {
	if db.server == nil {
		return db.InTx(ctx, work)
	}
	return db.inTx(ctx, part, work)
}

// A transaction is short, so once begun it is not cancelled; watching for that costs a goroutine
// a statement.
func (db *DB) inTx(ctx context.Context, part int64, work func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := db.bounded(context.WithoutCancel(ctx))
	defer cancel()
	tx, err := db.begin(ctx, part)
	if err != nil {
		return db.noteWrite(db.explain(err))
	}
	if err := work(&Tx{db: db, ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}); err != nil {
		_ = tx.Rollback() // the first error is the one to report
		return db.noteWrite(db.explain(err))
	}
	return db.noteWrite(db.explain(tx.Commit()))
}

func (db *DB) begin(ctx context.Context, part int64) (*sql.Tx, error) {
	if db.server != nil {
		return db.beginPostgres(ctx, part)
	}
	return db.pool.BeginTx(ctx, nil)
}

// Exec runs a statement.
func (t *Tx) Exec(query string, args ...any) error {
	if t.db.server != nil {
		query, args = t.db.adapt(query, args)
		_, err := t.tx.ExecContext(t.ctx, query, args...)
		return err
	}
	statement, err := t.prepare(query)
	if err == nil {
		_, err = statement.ExecContext(t.ctx, args...)
	}
	return err
}

// Get runs a statement that returns at most one row, and reports whether it did.
func (t *Tx) Get(query string, args []any, into ...any) (bool, error) {
	if t.db.server != nil {
		query, args = t.db.adapt(query, args)
		return scanOne(t.tx.QueryRowContext(t.ctx, query, args...), into)
	}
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

// Dialect is that of the transaction's database.
func (t *Tx) Dialect() Dialect { return t.db.Dialect() }
