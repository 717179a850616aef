package archive

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const (
	selectPushes = `SELECT token, source_id, leaving, due_at, base, state FROM pushes WHERE `
	// A subscription that was never requested needs no unsubscribe.
	dropUnsentPushes = `DELETE FROM pushes WHERE source_id = ? AND base = ''`
	leavePush        = `UPDATE pushes SET leaving = 1, due_at = 1 WHERE source_id = ? AND leaving = 0`
)

func scanPush(row sqldb.Scanner) (p source.Push, err error) {
	var state string
	if err := row.Scan(&p.Token, &p.Source, &p.Leaving, sqldb.Time(&p.Due), &p.Base, &state); err != nil {
		return p, err
	}
	err = json.Unmarshal([]byte(state), &p)
	return p, err
}

// storable is false for text from outside that PostgreSQL would refuse, and so cannot hold.
func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

func (a *Schedules) onePush(ctx context.Context, condition string, arg any) (*source.Push, error) {
	found, err := sqldb.Select(ctx, a.db, scanPush, selectPushes+condition, arg)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// Push returns the push with this token, or nil.
func (a *Schedules) Push(ctx context.Context, token string) (*source.Push, error) {
	if !storable(token) {
		return nil, nil
	}
	return a.onePush(ctx, `token = ?`, token)
}

// PushOf returns the push of a source that is not leaving, or nil.
func (a *Schedules) PushOf(ctx context.Context, id source.ID) (*source.Push, error) {
	return a.onePush(ctx, `source_id = ? AND leaving = 0`, id)
}

// PushesOn returns the pushes of a topic that are not leaving.
func (a *Schedules) PushesOn(ctx context.Context, topic string) ([]source.Push, error) {
	if !storable(topic) {
		return nil, nil
	}
	return sqldb.Select(ctx, a.db, scanPush, selectPushes+`topic = ? AND leaving = 0`, topic)
}

// DuePushes returns up to limit pushes for which a request is due.
func (a *Schedules) DuePushes(ctx context.Context, now time.Time, limit int) ([]source.Push, error) {
	return sqldb.Select(ctx, a.db, scanPush, selectPushes+`due_at > 0 AND due_at <= ? ORDER BY due_at LIMIT ?`, now.Unix(), limit)
}

// MovePushes makes a request due for each push that was asked for under another public address.
func (a *Schedules) MovePushes(ctx context.Context, base string) error {
	return a.db.Exec(ctx, `UPDATE pushes SET due_at = 1 WHERE base <> ? AND due_at > 1`, base)
}

// Tracked returns a source with its track, and whether it exists.
func (a *Schedules) Tracked(ctx context.Context, id source.ID) (source.Source, source.ScheduleState, bool, error) {
	s, exists, err := a.Schedule(ctx, id)
	return s.Source, s.Track, exists, err
}

func savePush(tx *sqldb.Tx, p *source.Push) error {
	state, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return tx.Exec(sqldb.Upsert("pushes", "token", "source_id, topic, leaving, due_at, base, state"),
		p.Token, p.Source, p.Topic, p.Leaving, sqldb.Seconds(p.Due), p.Base, string(state))
}

// reloadPush replaces p with what is stored, and reports whether it still is.
func reloadPush(tx *sqldb.Tx, p *source.Push) (bool, error) {
	var state string
	stored := source.Push{Token: p.Token, Source: p.Source}
	found, err := tx.Get(`SELECT leaving, due_at, base, state FROM pushes WHERE token = ?`, []any{p.Token},
		&stored.Leaving, sqldb.Time(&stored.Due), &stored.Base, &state)
	if !found {
		return false, err
	}
	err = json.Unmarshal([]byte(state), &stored)
	*p = stored
	return err == nil, err
}

// handOverProxy leaves a source's proxy to its pushes, which outlive it.
func handOverProxy(tx *sqldb.Tx, pushes []source.Push, proxy string) error {
	for _, p := range pushes {
		found, err := reloadPush(tx, &p)
		if found && p.Proxy == "" {
			p.Proxy = proxy
			err = savePush(tx, &p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReplacePush marks a source's push subscription for cancellation, and adds next unless it is nil.
func (a *Schedules) ReplacePush(ctx context.Context, id source.ID, next *source.Push) error {
	return a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error {
		if err := execEach(tx, int64(id), dropUnsentPushes, leavePush); err != nil {
			return err
		}
		exists := false
		err := a.updateTrack(tx, id, func(track source.ScheduleState) source.ScheduleState {
			exists, track.Pushing.Until = true, time.Time{}
			return track
		})
		if err != nil || next == nil || !exists {
			return err
		}
		return savePush(tx, next)
	})
}

// EditPush reads p again and, if edit then reports true, saves it and its source's Pushing. It is
// false if nothing was saved, also for a push that is gone.
func (a *Schedules) EditPush(ctx context.Context, p *source.Push, edit func(*source.PushState) bool) (saved bool, err error) {
	err = a.db.InTxOf(ctx, int64(p.Source), func(tx *sqldb.Tx) error {
		found, err := reloadPush(tx, p)
		if saved = false; !found {
			return err
		}
		if p.Leaving { // the source may have a new push by now
			saved = edit(new(source.PushState))
		} else {
			err = a.updateTrack(tx, p.Source, func(track source.ScheduleState) source.ScheduleState {
				if saved = edit(&track.Pushing); saved {
					track.Pushing.Until = p.TrustedUntil()
				}
				return track
			})
		}
		if err != nil || !saved {
			return err
		}
		return savePush(tx, p)
	})
	return saved && err == nil, err
}

// DropPush forgets a push.
func (a *Schedules) DropPush(ctx context.Context, token string) error {
	p, err := a.Push(ctx, token)
	if p == nil {
		return err
	}
	return a.execOf(ctx, p.Source, `DELETE FROM pushes WHERE token = ?`, token)
}

// ActorKey returns the private key of Freshet's ActivityPub actor, which generate makes the first time.
func (a *Schedules) ActorKey(ctx context.Context, generate func() ([]byte, error)) (key []byte, err error) {
	for {
		if found, err := a.db.Get(ctx, `SELECT private_key FROM actor`, nil, &key); found || err != nil {
			return key, err
		}
		if key, err = generate(); err == nil {
			err = a.db.Exec(ctx, `INSERT INTO actor (id, private_key) VALUES (1, ?) ON CONFLICT (id) DO NOTHING`, key)
		}
		if err != nil {
			return nil, err
		}
	}
}
