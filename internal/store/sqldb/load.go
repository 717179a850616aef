package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// One statement of a load on PostgreSQL takes this many rows, or fewer if they are large.
const loadRows, loadBytes = 200, 4 << 20

// Load is a transaction that fills an empty store from another of the same format, in either dialect.
type Load struct {
	tx     *Tx
	tables []string
}

// ErrNotEmpty is the refusal to fill a store that holds data.
var ErrNotEmpty = errors.New("it already holds data")

// BeginLoad locks a store for loading. It first runs the discards, and then fails unless only the seeded tables have
// rows. The discards are rolled back with the load. The caller closes the Load.
func (db *DB) BeginLoad(ctx context.Context, seeded []string, discards ...string) (_ *Load, err error) {
	tx, err := db.begin(ctx, commonPart)
	if err != nil {
		return nil, db.explain(err)
	}
	l := &Load{tx: &Tx{db: db, ctx: context.WithoutCancel(ctx), tx: tx, prepared: map[string]*sql.Stmt{}}}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()
	if err := db.allowIdling(ctx, tx); err != nil {
		return nil, db.explain(err)
	}
	if l.tables, err = db.tables(ctx, tx); err != nil {
		return nil, db.explain(err)
	}
	for _, discard := range discards {
		if err := l.tx.Exec(discard); err != nil {
			return nil, db.explain(err)
		}
	}
	inUse, err := occupied(ctx, tx, slices.DeleteFunc(slices.Clone(l.tables), func(table string) bool { return slices.Contains(seeded, table) }))
	if len(inUse) > 0 {
		return nil, fmt.Errorf("%s: %w (%s)", db.name, ErrNotEmpty, strings.Join(inUse, ", "))
	}
	return l, db.explain(err)
}

// Copy replaces the rows of every table with those of the snapshot.
func (l *Load) Copy(ctx context.Context, from *Snapshot) error {
	for _, table := range l.tables {
		if err := l.tx.Exec(`DELETE FROM ` + quoted(table)); err != nil {
			return l.tx.db.explain(err)
		}
		if err := l.copyTable(ctx, from, quoted(table)); err != nil {
			return err
		}
	}
	return l.tx.db.explain(l.moveIdentities(ctx))
}

func (l *Load) copyTable(ctx context.Context, from *Snapshot, table string) error {
	rows, err := from.tx.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return from.db.explain(err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return from.db.explain(err)
	}
	var (
		row, into = make([]any, len(columns)), make([]any, len(columns))
		names     = make([]string, len(columns))
		batch     []any
		size      int
	)
	for i, name := range columns {
		names[i], into[i] = quoted(name), &row[i]
	}
	insert, marks := `INSERT INTO `+table+` (`+strings.Join(names, ", ")+`) VALUES `, `(`+Placeholders(len(row))+`)`
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		err := l.tx.Exec(insert+marks+strings.Repeat(","+marks, len(batch)/len(row)-1), batch...)
		batch, size = batch[:0], 0
		return l.tx.db.explain(err)
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return from.db.explain(err)
		}
		for _, value := range row {
			switch v := value.(type) {
			case []byte:
				if size += len(v); v == nil {
					value = []byte{} // empty, and not NULL
				}
			case string:
				size += len(v)
			}
			batch = append(batch, value)
		}
		// Batches save round trips, of which a file has none.
		if l.tx.db.server == nil || len(batch) == loadRows*len(row) || size >= loadBytes {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return from.db.explain(err)
	}
	return flush()
}

// moveIdentities has PostgreSQL number new rows after those that were copied, as SQLite does unasked.
func (l *Load) moveIdentities(ctx context.Context) error {
	if l.tx.db.server == nil {
		return nil
	}
	statements, err := texts(ctx, l.tx.tx, `SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), max(%I)) FROM %I HAVING max(%I) > 0',
			table_name, column_name, column_name, table_name, column_name)
		FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'`)
	for _, table := range l.tables {
		statements = append(statements, `ANALYZE `+quoted(table))
	}
	for _, statement := range statements {
		if err == nil {
			err = l.tx.Exec(statement)
		}
	}
	return err
}

// Commit commits the load.
func (l *Load) Commit() error { return l.tx.db.explain(l.tx.tx.Commit()) }

// Close undoes a load that was not committed.
func (l *Load) Close() { _ = l.tx.tx.Rollback() }
