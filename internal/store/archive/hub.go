package archive

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/weburl"
)

const byCallback = ` WHERE feed = ? AND callback = ?`

// secretOf returns a non-nil slice, as nil would be stored as NULL.
func secretOf(r *subscription.HubRequest) []byte { return append([]byte{0}, r.Secret...)[1:] }

// AddHubRequest keeps a request until it is verified. It is false if the feed has limit other
// requests waiting or, for a subscription, as many other readers.
func (a *Outbox) AddHubRequest(ctx context.Context, r *subscription.HubRequest, limit int, now time.Time) (added bool, err error) {
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var waiting, readers int
		callback := r.Callback.String()
		_, err := tx.Get(`SELECT (SELECT count(*) FROM hub_requests WHERE feed = ? AND callback <> ?),
			(SELECT count(*) FROM hub_readers WHERE feed = ? AND callback <> ? AND lease_until > ?)`,
			[]any{r.Feed, callback, r.Feed, callback, now.Unix()}, &waiting, &readers)
		if added = waiting < limit && (r.Lease == 0 || readers < limit); err != nil || !added {
			return err
		}
		return tx.Exec(sqldb.Upsert("hub_requests", "feed, callback", "secret, lease"), r.Feed, callback, secretOf(r), int64(r.Lease.Seconds()))
	})
	return added && err == nil, err
}

// HubRequests returns up to limit requests that wait. Only their feeds and callbacks are set.
func (a *Outbox) HubRequests(ctx context.Context, limit int) ([]subscription.HubRequest, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (r subscription.HubRequest, err error) {
		var callback string
		if err = row.Scan(&r.Feed, &callback); err == nil {
			r.Callback, err = weburl.Parse(callback)
		}
		return r, err
	}, `SELECT feed, callback FROM hub_requests LIMIT ?`, limit)
}

// TakeHubRequest completes a request and removes it from those that wait. It is false if another has.
func (a *Outbox) TakeHubRequest(ctx context.Context, r *subscription.HubRequest) (taken bool, err error) {
	var seconds int64
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		taken, err = tx.Get(`DELETE FROM hub_requests`+byCallback+` RETURNING secret, lease`, []any{r.Feed, r.Callback.String()}, &r.Secret, &seconds)
		return err
	})
	r.Lease = time.Duration(seconds) * time.Second
	return taken && err == nil, err
}

// GrantHubRequest starts, renews or ends a reader's lease. A new reader gets what matches from now on.
func (a *Outbox) GrantHubRequest(ctx context.Context, r *subscription.HubRequest, now time.Time) error {
	callback := r.Callback.String()
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		if r.Lease == 0 {
			return tx.Exec(`DELETE FROM hub_readers`+byCallback, r.Feed, callback)
		}
		if err := tx.Exec(`DELETE FROM hub_readers WHERE feed = ? AND lease_until <= ?`, r.Feed, now.Unix()); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO hub_readers (feed, callback, secret, lease_until, last_match, not_before, failures)
			VALUES (?, ?, ?, ?, (SELECT last_match FROM matcher), 0, 0)
			ON CONFLICT (feed, callback) DO UPDATE SET secret = excluded.secret, lease_until = excluded.lease_until`,
			r.Feed, callback, secretOf(r), now.Add(r.Lease).Unix())
	})
}

// DueReaders returns up to limit readers whose feeds have news for them.
func (a *Outbox) DueReaders(ctx context.Context, now time.Time, limit int) ([]subscription.Reader, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (r subscription.Reader, err error) {
		var callback string
		if err = row.Scan(&r.Feed, &callback, &r.Secret, &r.LastMatch, sqldb.Time(&r.NotBefore), &r.Failures); err == nil {
			r.Callback, err = weburl.Parse(callback)
		}
		return r, err
	}, `SELECT feed, callback, r.secret, last_match, not_before, failures FROM hub_readers r
		WHERE lease_until > ? AND not_before <= ? AND EXISTS (SELECT 1 FROM subscriptions s JOIN matches m ON m.subscription_id = s.id
			WHERE s.atom_token = r.feed AND s.paused = 0 AND m.id > r.last_match AND m.news = 1)
		ORDER BY last_match LIMIT ?`, now.Unix(), now.Unix(), limit)
}

// ClaimReader keeps other processes from a reader for a time. It is false if one has had it since it was read.
func (a *Outbox) ClaimReader(ctx context.Context, r *subscription.Reader, until time.Time) (bool, error) {
	return a.updateOne(ctx, `UPDATE hub_readers SET not_before = ?`+byCallback+` AND not_before = ? AND last_match = ?`,
		until.Unix(), r.Feed, r.Callback.String(), sqldb.Seconds(r.NotBefore), r.LastMatch)
}

// SaveReader records how far a reader has come.
func (a *Outbox) SaveReader(ctx context.Context, r *subscription.Reader) error {
	return a.db.Exec(ctx, `UPDATE hub_readers SET last_match = ?, not_before = ?, failures = ?`+byCallback,
		r.LastMatch, sqldb.Seconds(r.NotBefore), r.Failures, r.Feed, r.Callback.String())
}

// NewsAfter returns the ids of up to limit of a subscription's matches that follow one and were news.
func (a *Outbox) NewsAfter(ctx context.Context, id, after int64, limit int) ([]int64, error) {
	return sqldb.Select(ctx, a.db, sqldb.Column[int64],
		`SELECT id FROM matches WHERE subscription_id = ? AND id > ? AND news = 1 ORDER BY id LIMIT ?`, id, after, limit)
}

// ForgetReaders deletes the readers whose leases have ended.
func (a *Outbox) ForgetReaders(ctx context.Context, now time.Time) error {
	return a.db.Exec(ctx, `DELETE FROM hub_readers WHERE lease_until <= ?`, now.Unix())
}
