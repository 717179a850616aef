package archive

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// Schedule is all that decides when one source runs.
type Schedule struct {
	Source source.Source
	Track  source.ScheduleState
	// DueAt is as a server last worked it out; zero for never.
	DueAt time.Time
	// Request is a run that was asked for, and has not ended.
	Request *source.RunRequest
	// Unfinished is true if the last run that a server started was cut off, or still goes on.
	Unfinished bool
	// stale lets SaveDueTimes notice a change that came after this was read.
	stale int64
}

// Stale reports whether something has changed since DueAt was worked out.
func (s *Schedule) Stale() bool { return s.stale > 0 }

// Claim is the right to one run of a source, which lasts while its lease is renewed.
type Claim struct {
	// Source is written as text, as a job's numbers are rounded to a float on their way into PostgreSQL.
	Source source.ID `json:"source,string"`
	Ticket int64     `json:"ticket"`
}

const (
	selectSchedules = `SELECT snapshot, track, coalesce(due_at, 0), run_order, unfinished, stale FROM schedules
		JOIN sources ON sources.id = schedules.source_id LEFT JOIN tracks ON tracks.source_id = schedules.source_id
		WHERE snapshot IS NOT NULL AND `
	markStale = `INSERT INTO schedules (source_id) VALUES (?) ON CONFLICT (source_id) DO UPDATE SET stale = schedules.stale + 1`
)

func (a *Schedules) scanSchedule(row sqldb.Scanner) (s Schedule, err error) {
	var (
		snapshot string
		track    []byte
		order    sql.NullString
	)
	if err := row.Scan(&snapshot, &track, sqldb.Time(&s.DueAt), &order, &s.Unfinished, &s.stale); err != nil {
		return s, err
	}
	if s.Source, err = source.Decode(snapshot); err == nil && order.Valid {
		err = json.Unmarshal([]byte(order.String), &s.Request)
	}
	if err == nil {
		s.Track, err = a.unpackTrack(track)
	}
	return s, err
}

func (a *Schedules) unpackTrack(packed []byte) (track source.ScheduleState, err error) {
	if len(packed) == 0 {
		return track, nil
	}
	plain, err := a.codec.unpack(packed)
	if err == nil {
		err = json.Unmarshal(plain, &track)
	}
	return track, err
}

// Schedule returns a source's schedule, and whether the source exists.
func (a *Schedules) Schedule(ctx context.Context, id source.ID) (Schedule, bool, error) {
	return sqldb.First(ctx, a.db, a.scanSchedule, selectSchedules+`schedules.source_id = ?`, id)
}

// ByRequest returns the schedule that holds the order with this id, if one does.
func (a *Schedules) ByRequest(ctx context.Context, orderID string) (Schedule, bool, error) {
	return sqldb.First(ctx, a.db, a.scanSchedule, selectSchedules+`order_id = ?`, orderID)
}

// StaleSchedules returns up to limit schedules whose due times must be worked out again.
func (a *Schedules) StaleSchedules(ctx context.Context, limit int) ([]Schedule, error) {
	return sqldb.Select(ctx, a.db, a.scanSchedule, selectSchedules+`stale > 0 LIMIT ?`, limit)
}

// MarkSchedulesStale has every due time worked out again.
func (a *Schedules) MarkSchedulesStale(ctx context.Context) error {
	return a.db.Exec(ctx, `UPDATE schedules SET stale = stale + 1`)
}

// SaveDueTimes saves the DueAt of each schedule that has not changed since it was read.
func (a *Schedules) SaveDueTimes(ctx context.Context, schedules []Schedule) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		for i := range schedules {
			s := &schedules[i]
			due := sql.NullInt64{Int64: sqldb.Seconds(s.DueAt), Valid: !s.DueAt.IsZero()}
			if err := tx.Exec(`UPDATE schedules SET stale = 0, lane = ?, host = ?, due_at = ? WHERE source_id = ? AND stale = ?`,
				int64(s.Source.Lane()), s.Source.URL.Host(), due, s.Source.ID, s.stale); err != nil {
				return err
			}
		}
		return nil
	})
}

// UpdateTrack replaces a source's track with what update makes of it.
func (a *Schedules) UpdateTrack(ctx context.Context, id source.ID, update func(source.ScheduleState) source.ScheduleState) error {
	return a.db.InTxOf(ctx, int64(id), func(tx *sqldb.Tx) error { return a.updateTrack(tx, id, update) })
}

func (a *Schedules) updateTrack(tx *sqldb.Tx, id source.ID, update func(source.ScheduleState) source.ScheduleState) error {
	var packed []byte
	exists, err := tx.Get(`SELECT track FROM sources LEFT JOIN tracks ON source_id = id WHERE id = ? AND snapshot IS NOT NULL`, []any{id}, &packed)
	if !exists {
		return err
	}
	track, err := a.unpackTrack(packed)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(update(track))
	if err != nil {
		return err
	}
	if err := tx.Exec(sqldb.Upsert("tracks", "source_id", "track"), id, a.codec.pack(plain)); err != nil {
		return err
	}
	return tx.Exec(markStale, id)
}

// RequestRun asks the servers for a run. It reports false if one has been asked for already.
func (a *Schedules) RequestRun(ctx context.Context, id source.ID, order source.RunRequest) (bool, error) {
	encoded, err := json.Marshal(order)
	if err != nil {
		return false, err
	}
	return a.updateOne(ctx, `UPDATE schedules SET order_id = ?, run_order = ?, stale = stale + 1 WHERE source_id = ? AND order_id IS NULL`,
		order.ID, string(encoded), id)
}

// DropRequest forgets a run that was asked for, and reports whether it was still there.
func (a *Schedules) DropRequest(ctx context.Context, orderID string) (bool, error) {
	return a.updateOne(ctx, `UPDATE schedules SET order_id = NULL, run_order = NULL, stale = stale + 1 WHERE order_id = ?`, orderID)
}

const isDue = `lane = ? AND due_at <= ? AND lease_until <= ? AND stale = 0`

// CountDue returns how many sources of a lane wait for their turn.
func (a *Schedules) CountDue(ctx context.Context, lane source.Lane, now time.Time) (n int, err error) {
	_, err = a.db.Get(ctx, `SELECT count(*) FROM schedules WHERE `+isDue, []any{int64(lane), now.Unix(), now.Unix()}, &n)
	return n, err
}

// CountWaiting returns how many claims have a job that no worker has started yet.
func (a *Schedules) CountWaiting(ctx context.Context, now time.Time) (n int, err error) {
	_, err = a.db.Get(ctx, `SELECT count(*) FROM schedules WHERE waiting = 1 AND lease_until > ?`, []any{now.Unix()}, &n)
	return n, err
}

// dueSource is a source that waits for its turn.
type dueSource struct {
	id   source.ID
	host string
}

func scanDueSource(row sqldb.Scanner) (d dueSource, err error) {
	err = row.Scan(&d.id, &d.host)
	return d, err
}

// ClaimDue claims the longest-overdue sources of a lane, until room claims are waiting to start. It skips hosts that
// already have perHost claims. found reports whether any source was due, in which case another call may find more.
func (a *Schedules) ClaimDue(ctx context.Context, lane source.Lane, room, perHost int, now, until time.Time) (claims []Claim, found bool, err error) {
	const claimed = `FROM schedules WHERE lane = ? AND lease_until > ?`
	// Read first, as an idle server must not write.
	due, err := sqldb.Select(ctx, a.db, scanDueSource, `SELECT source_id, host FROM schedules WHERE `+isDue+`
		AND host NOT IN (SELECT host `+claimed+` GROUP BY host HAVING count(*) >= ?) ORDER BY due_at LIMIT ?`,
		int64(lane), now.Unix(), now.Unix(), int64(lane), now.Unix(), perHost, room)
	if len(due) == 0 {
		return nil, false, err
	}
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var waiting int
		if _, err := tx.Get(`SELECT count(*) `+claimed+` AND waiting = 1`, []any{int64(lane), now.Unix()}, &waiting); err != nil {
			return err
		}
		for _, d := range due {
			if waiting+len(claims) >= room {
				break
			}
			claim := Claim{Source: d.id}
			got, err := tx.Get(`UPDATE schedules SET ticket = ticket + 1, waiting = 1, lease_until = ? WHERE source_id = ? AND `+isDue+`
				AND (SELECT count(*) `+claimed+` AND host = ?) < ? RETURNING ticket`,
				[]any{until.Unix(), d.id, int64(lane), now.Unix(), now.Unix(), int64(lane), now.Unix(), d.host, perHost}, &claim.Ticket)
			if err != nil {
				return err
			}
			if got {
				claims = append(claims, claim)
			}
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	return claims, true, nil
}

// ReturnClaim gives up a claim that has not been started, so that its source is due as before.
func (a *Schedules) ReturnClaim(ctx context.Context, claim Claim) error {
	return a.db.Exec(ctx, `UPDATE schedules SET ticket = ticket + 1, waiting = 0, lease_until = 0 WHERE source_id = ? AND ticket = ? AND waiting = 1`,
		claim.Source, claim.Ticket)
}

// StartClaim marks a claim's run as started. It reports false if the claim has lapsed and was
// given to another, or has been started before.
func (a *Schedules) StartClaim(ctx context.Context, claim Claim, until time.Time) (bool, error) {
	return a.updateOne(ctx, `UPDATE schedules SET waiting = 0, unfinished = 1, lease_until = ? WHERE source_id = ? AND ticket = ? AND waiting = 1`,
		until.Unix(), claim.Source, claim.Ticket)
}

// RenewClaims extends the leases of the claims that have neither ended nor been given to another.
func (a *Schedules) RenewClaims(ctx context.Context, claims []Claim, until time.Time) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		for _, claim := range claims {
			if err := tx.Exec(`UPDATE schedules SET lease_until = ? WHERE source_id = ? AND ticket = ?`, until.Unix(), claim.Source, claim.Ticket); err != nil {
				return err
			}
		}
		return nil
	})
}

// EndClaim gives a claim up. If its run was cut off, retry is when it may be claimed again; else zero.
func (a *Schedules) EndClaim(ctx context.Context, claim Claim, retry time.Time) error {
	return a.db.Exec(ctx, `UPDATE schedules SET ticket = ticket + 1, waiting = 0, unfinished = ?, lease_until = ?, stale = stale + 1
		WHERE source_id = ? AND ticket = ?`, !retry.IsZero(), sqldb.Seconds(retry), claim.Source, claim.Ticket)
}
