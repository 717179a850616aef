package archive

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	selectDeliveries = `SELECT match_id, route_id, event, state, deliveries.time, cause FROM deliveries JOIN matches ON matches.id = match_id WHERE `
	isUndelivered    = `EXISTS (SELECT 1 FROM deliveries WHERE match_id = matches.id AND state <> 'delivered')`
)

// MatchProgress says how far the log has been matched.
func (a *Outbox) MatchProgress(ctx context.Context) (p subscription.Progress, err error) {
	_, err = a.db.Get(ctx, `SELECT matched_through, subscriptions, `+newestSequence+` FROM matcher`, nil,
		(*int64)(&p.Matched), &p.Subscriptions, (*int64)(&p.Newest))
	return p, err
}

// Reports returns how often each reporter has told these stories.
func (a *Outbox) Reports(ctx context.Context, stories []int64) (map[subscription.Report]int, error) {
	reports := map[subscription.Report]int{}
	for part := range slices.Chunk(stories, keyBatchSize) {
		_, err := sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (r subscription.Report, err error) {
			var count int
			err = row.Scan(&r.Story, &r.Reporter, &count)
			reports[r] = count
			return r, err
		}, `SELECT story, reporter, reports FROM stories WHERE story IN (`+sqldb.Placeholders(len(part))+`)`, keyArgs(part)...)
		if err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// CommitMatches stores matches, queues them on their routes and moves the matcher or the backfill on,
// in one transaction. Its error is ErrOvertaken if that no longer stands where the batch starts.
func (a *Outbox) CommitMatches(ctx context.Context, b subscription.Batch) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var last, matched int64
		if _, err := tx.Get(`UPDATE matcher SET last_match = last_match + ? RETURNING last_match, matched_through`,
			[]any{len(b.Findings)}, &last, &matched); err != nil {
			return err
		}
		var err error
		switch {
		case b.Backfill != nil:
			err = advanceBackfill(tx, b.Backfill)
		case matched != int64(b.After):
			err = subscription.ErrOvertaken
		default:
			err = tx.Exec(`UPDATE matcher SET matched_through = ?`, int64(b.Through))
		}
		if err != nil {
			return err
		}
		room, err := addToBacklogs(tx, &b)
		if err != nil {
			return err
		}
		for i, f := range b.Findings {
			f.ID, f.Time = last-int64(len(b.Findings)-1-i), b.Time
			if err := a.addMatch(tx, f, room); err != nil {
				return err
			}
		}
		saveReport := sqldb.Upsert("stories", "story, reporter", "reports, time")
		for r, count := range b.Reports {
			if err := tx.Exec(saveReport, r.Story, r.Reporter, count, sqldb.Seconds(b.Time)); err != nil {
				return err
			}
		}
		return nil
	})
}

// addToBacklogs adds a batch's matches to the backlog counts of their routes, and returns how many each route
// accepted. A deleted route accepts none, and a paused one only up to its limit.
func addToBacklogs(tx *sqldb.Tx, b *subscription.Batch) (taken map[int64]int, err error) {
	taken, due := map[int64]int{}, map[int64]time.Time{}
	for _, f := range b.Findings {
		for route, at := range f.Due {
			taken[route], due[route] = taken[route]+1, at
		}
	}
	for _, route := range slices.Sorted(maps.Keys(taken)) {
		var backlog, pauses int
		exists, err := tx.Get(`UPDATE routes SET backlog = backlog + ?, due_ms = CASE WHEN due_ms = 0 THEN ? ELSE due_ms END
			WHERE id = ? RETURNING backlog, paused + held`, []any{taken[route], millis(due[route]), route}, &backlog, &pauses)
		if over := min(backlog-b.MaxPaused, taken[route]); !exists {
			taken[route] = 0
		} else if pauses > 0 && b.MaxPaused > 0 && over > 0 {
			taken[route] -= over
			err = tx.Exec(`UPDATE routes SET backlog = backlog - ?, dropped = dropped + ?, last_dropped = ?,
				first_dropped = CASE WHEN dropped = 0 THEN ? ELSE first_dropped END WHERE id = ?`, over, over, sqldb.Seconds(b.Time), sqldb.Seconds(b.Time), route)
		}
		if err != nil {
			return nil, err
		}
	}
	return taken, nil
}

func (a *Outbox) addMatch(tx *sqldb.Tx, f subscription.Finding, room map[int64]int) error {
	if f.State != nil {
		e := event.Record(*f.State)
		f.Event, e.Data.Text = subscription.EventKey(-f.ID), ""
		record, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if err := tx.Exec(`INSERT INTO kept_events (id, sequence, record, text) VALUES (?, ?, ?, ?)`,
			int64(f.Event), int64(e.Sequence), string(record), a.codec.packText(f.State.Data.Text)); err != nil {
			return err
		}
	}
	err := tx.Exec(`INSERT INTO matches (id, subscription_id, event, time, why, news) VALUES (?, ?, ?, ?, ?, ?)`,
		f.ID, f.Subscription, int64(f.Event), sqldb.Seconds(f.Time), strings.Join(f.Why, "\n"), f.News)
	for route := range f.Due {
		if err == nil && room[route] > 0 {
			room[route]--
			err = tx.Exec(`INSERT INTO deliveries (match_id, route_id, state, time, cause) VALUES (?, ?, 'pending', ?, '')`,
				f.ID, route, sqldb.Seconds(f.Time))
		}
	}
	return err
}

// Matches returns up to limit of a subscription's matches that precede an id, the newest first.
func (a *Outbox) Matches(ctx context.Context, id, before int64, newsOnly bool, limit int) ([]subscription.Match, error) {
	condition := ""
	if newsOnly {
		condition = ` AND news = 1`
	}
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (m subscription.Match, err error) {
		var why string
		err = row.Scan(&m.ID, &m.Subscription, (*int64)(&m.Event), sqldb.Time(&m.Time), &why, &m.News)
		m.Why = strings.Split(why, "\n")
		return m, err
	}, `SELECT id, subscription_id, event, time, why, news FROM matches WHERE subscription_id = ? AND id < ?`+condition+
		` ORDER BY id DESC LIMIT ?`, id, before, limit)
}

func scanDelivery(row sqldb.Scanner) (d subscription.Delivery, err error) {
	err = row.Scan(&d.Match, &d.Route, (*int64)(&d.Event), (*string)(&d.State), sqldb.Time(&d.Time), sqldb.Problem(&d.Cause))
	return d, err
}

// Deliveries returns up to limit of a subscription's deliveries that precede one, the newest first: all,
// or those in a state.
func (a *Outbox) Deliveries(ctx context.Context, id int64, state subscription.State, before subscription.Delivery, limit int) ([]subscription.Delivery, error) {
	condition, args := `subscription_id = ? AND matches.id <= ? AND (match_id < ? OR route_id < ?)`, []any{id, before.Match, before.Match, before.Route}
	if state != "" {
		condition, args = condition+` AND state = ?`, append(args, string(state))
	}
	return sqldb.Select(ctx, a.db, scanDelivery, selectDeliveries+condition+` ORDER BY matches.id DESC, route_id DESC LIMIT ?`, append(args, limit)...)
}

// MatchedEvents returns those of the events that are still held, in the log or apart from it.
func (a *Outbox) MatchedEvents(ctx context.Context, keys []subscription.EventKey) (map[subscription.EventKey]event.Event, error) {
	events := make(map[subscription.EventKey]event.Event, len(keys))
	// In this order, an event that is being moved out of the log is found.
	for _, query := range []string{
		`SELECT sequence, sequence, record, text FROM events LEFT JOIN versions ON versions.id = version_id WHERE sequence IN (`,
		`SELECT id, sequence, record, text FROM kept_events WHERE id IN (`,
	} {
		missing := slices.DeleteFunc(slices.Clone(keys), func(key subscription.EventKey) bool { return events[key].ID != "" })
		for part := range slices.Chunk(missing, keyBatchSize) {
			_, err := sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (struct{}, error) {
				keyed := keyedRow{Scanner: row}
				e, err := a.scanEvent(&keyed)
				events[subscription.EventKey(keyed.key)] = e
				return struct{}{}, err
			}, query+sqldb.Placeholders(len(part))+`)`, keyArgs(part)...)
			if err != nil {
				return nil, err
			}
		}
	}
	return events, nil
}

// keyedRow reads a first column that the row's reader does not know of.
type keyedRow struct {
	sqldb.Scanner
	key int64
}

func (r *keyedRow) Scan(into ...any) error { return r.Scanner.Scan(append([]any{&r.key}, into...)...) }

// copyUndelivered prepares to prune the log up to a sequence. It copies undelivered events to kept_events, so that one
// dead destination does not block pruning. It returns the sequence that may be pruned to, which is never past the
// matcher's cursor.
func copyUndelivered(tx *sqldb.Tx, through int64) (int64, error) {
	var matched, subscriptions int64
	if _, err := tx.Get(`SELECT matched_through, subscriptions FROM matcher`, nil, &matched, &subscriptions); err != nil || subscriptions == 0 {
		return through, err
	}
	through = min(through, matched)
	return through, tx.Exec(`INSERT INTO kept_events (id, sequence, record, text)
		SELECT sequence, sequence, record, text FROM events LEFT JOIN versions ON versions.id = version_id
		WHERE sequence <= ? AND EXISTS (SELECT 1 FROM matches WHERE event = sequence AND `+isUndelivered+`)`, through)
}

// PruneMatches forgets the matches from before a time that wait for no delivery, with all that only they
// needed, and the stories last told before another time.
func (a *Outbox) PruneMatches(ctx context.Context, before, storiesBefore time.Time) error {
	// Ids grow with time, so the search ends at the first match that is young enough.
	var end int64
	if _, err := a.db.Get(ctx, `SELECT coalesce((SELECT id FROM matches WHERE time >= ? ORDER BY id LIMIT 1), last_match + 1) FROM matcher`,
		[]any{sqldb.Seconds(before)}, &end); err != nil {
		return err
	}
	for after := int64(0); ; {
		ids, err := sqldb.Select(ctx, a.db, sqldb.Column[int64],
			`SELECT id FROM matches WHERE id > ? AND id < ? AND NOT `+isUndelivered+` ORDER BY id LIMIT ?`, after, end, keyBatchSize)
		if err != nil {
			return err
		} else if len(ids) == 0 {
			break
		}
		after = ids[len(ids)-1]
		if err := a.db.InTx(ctx, func(tx *sqldb.Tx) error {
			if err := tx.Exec(`DELETE FROM deliveries WHERE match_id IN (`+sqldb.Placeholders(len(ids))+`)`, keyArgs(ids)...); err != nil {
				return err
			}
			return tx.Exec(`DELETE FROM matches WHERE id IN (`+sqldb.Placeholders(len(ids))+`)`, keyArgs(ids)...)
		}); err != nil {
			return err
		}
	}
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		if err := tx.Exec(`DELETE FROM kept_events WHERE NOT EXISTS (SELECT 1 FROM matches WHERE event = kept_events.id)`); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM stories WHERE time < ?`, sqldb.Seconds(storiesBefore)); err != nil {
			return err
		}
		return execEach(tx, sqldb.Seconds(before), `DELETE FROM published WHERE time < ?`, `DELETE FROM removed_subscriptions WHERE time < ?`)
	})
}
