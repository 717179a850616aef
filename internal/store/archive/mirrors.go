package archive

import (
	"context"
	"encoding/json"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const selectMirrors = `SELECT id, name, org, source_id, source_url, address, guarded, created, stamp, state FROM mirrors `

func scanMirror(row sqldb.Scanner) (m source.Mirror, err error) {
	var state []byte
	if err = row.Scan(&m.ID, &m.Name, &m.Org, &m.Source, &m.SourceURL, &m.Address, &m.Guarded, sqldb.Time(&m.Created), &m.Stamp, &state); err == nil {
		err = json.Unmarshal(state, &m.MirrorState)
	}
	return m, err
}

// AddMirror saves a mirror, unless its name is taken. It reports whether it did.
func (a *Mirrors) AddMirror(ctx context.Context, m source.Mirror) (bool, error) {
	return a.updateOne(ctx, `INSERT INTO mirrors (id, name, org, source_id, source_url, address, guarded, created)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING`,
		m.ID, m.Name, m.Org, m.Source, m.SourceURL, m.Address, m.Guarded, sqldb.Seconds(m.Created))
}

// AllMirrors returns the mirrors by name.
func (a *Mirrors) AllMirrors(ctx context.Context) ([]source.Mirror, error) {
	return sqldb.Select(ctx, a.db, scanMirror, selectMirrors+`ORDER BY name`)
}

// Mirror returns a mirror, and whether it exists.
func (a *Mirrors) Mirror(ctx context.Context, id source.ID) (source.Mirror, bool, error) {
	return sqldb.First(ctx, a.db, scanMirror, selectMirrors+`WHERE id = ?`, id)
}

// RemoveMirror forgets a mirror.
func (a *Mirrors) RemoveMirror(ctx context.Context, id source.ID) error {
	return a.db.Exec(ctx, `DELETE FROM mirrors WHERE id = ?`, id)
}

// StampMirror begins a step, unless another has begun since m was read. It reports whether it did.
func (a *Mirrors) StampMirror(ctx context.Context, m *source.Mirror, stamp int64) (bool, error) {
	return a.updateOne(ctx, `UPDATE mirrors SET stamp = ? WHERE id = ? AND stamp = ?`, stamp, m.ID, m.Stamp)
}

// SaveMirror ends a step, unless another has begun meanwhile. It reports whether it did.
func (a *Mirrors) SaveMirror(ctx context.Context, m *source.Mirror) (bool, error) {
	state, err := json.Marshal(m.MirrorState)
	if err != nil {
		return false, err
	}
	return a.updateOne(ctx, `UPDATE mirrors SET state = ? WHERE id = ? AND stamp = ?`, string(state), m.ID, m.Stamp)
}

const resetMirrors = `UPDATE mirrors SET state = '{}', stamp = stamp + 1`

// ResetMirror has a mirror filled anew, and voids the step that is under way.
func (a *Mirrors) ResetMirror(ctx context.Context, id source.ID) error {
	return a.db.Exec(ctx, resetMirrors+` WHERE id = ?`, id)
}

// ResetMirrors is ResetMirror for all.
func (a *Mirrors) ResetMirrors(ctx context.Context) error { return a.db.Exec(ctx, resetMirrors) }
