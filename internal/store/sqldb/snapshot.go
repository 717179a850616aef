package sqldb

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// Snapshot is a database as it was at one moment. It holds up no writer.
type Snapshot struct {
	db *DB
	tx *sql.Tx
	// tables are the store's own, by name.
	tables []string
}

// Snapshot begins to read the database. The caller closes it.
func (db *DB) Snapshot(ctx context.Context) (*Snapshot, error) {
	options := &sql.TxOptions{ReadOnly: true}
	if db.server != nil {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := db.pool.BeginTx(ctx, options)
	if err != nil {
		return nil, db.explain(err)
	}
	s := &Snapshot{db: db, tx: tx}
	if err = db.allowIdling(ctx, tx); err == nil {
		s.tables, err = db.tables(ctx, tx) // the first read fixes the moment
	}
	if err != nil {
		s.Close()
		return nil, db.explain(err)
	}
	return s, nil
}

// Close ends the reading.
func (s *Snapshot) Close() { _ = s.tx.Rollback() }

// allowIdling is for a transaction that waits while another store is copied.
func (db *DB) allowIdling(ctx context.Context, tx *sql.Tx) error {
	if db.server == nil {
		return nil
	}
	_, err := tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`)
	return err
}

// tables asks the database, so that a table is covered from the day that it is added. It leaves out
// those of SQLite, of the migrations and of the job queue, whose jobs are made again from our own rows.
func (db *DB) tables(ctx context.Context, tx *sql.Tx) ([]string, error) {
	query := `SELECT name FROM sqlite_schema WHERE type = 'table'`
	if db.server != nil {
		query = `SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()`
	}
	names, err := texts(ctx, tx, query)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "sqlite_") || strings.HasPrefix(name, "goose_") || strings.HasPrefix(name, "river_")
	}), err
}

func texts(ctx context.Context, tx *sql.Tx, query string) (values []string, err error) {
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		value, err := Column[string](rows)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// NonEmptyTables returns the tables that have any row.
func (s *Snapshot) NonEmptyTables(ctx context.Context) ([]string, error) {
	tables, err := occupied(ctx, s.tx, s.tables)
	return tables, s.db.explain(err)
}

func occupied(ctx context.Context, tx *sql.Tx, tables []string) (found []string, err error) {
	for _, table := range tables {
		hasRow, err := scanOne(tx.QueryRowContext(ctx, `SELECT 1 FROM `+quoted(table)+` LIMIT 1`), []any{new(int)})
		if err != nil {
			return nil, err
		}
		if hasRow {
			found = append(found, table)
		}
	}
	return found, nil
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
