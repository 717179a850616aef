package sqldb

// These get a row's id without RETURNING on SQLite, where that clause has every page that the
// statement touches copied to a temporary file first.

// Insert runs a statement that adds one row, and returns the row's id.
func (t *Tx) Insert(query string, args ...any) (id int64, err error) {
	if t.db.server != nil {
		_, err = t.Get(query+" RETURNING id", args, &id)
		return id, err
	}
	statement, err := t.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(t.ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// Save runs a statement that adds or updates one row, and returns the row's id. find selects that
// id, given the row's key.
func (t *Tx) Save(query string, args []any, find string, key ...any) (id int64, err error) {
	if t.db.server != nil {
		return t.Insert(query, args...)
	}
	if err = t.Exec(query, args...); err == nil {
		_, err = t.Get(find, key, &id)
	}
	return id, err
}
