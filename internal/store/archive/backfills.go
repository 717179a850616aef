package archive

import (
	"cmp"
	"context"

	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/subscription"
)

const endBackfill = `DELETE FROM backfills WHERE subscription_id = ?`

// UnfinishedBackfills returns the ids of the subscriptions that have one.
func (a *Outbox) UnfinishedBackfills(ctx context.Context) ([]int64, error) {
	return sqldb.Select(ctx, a.db, sqldb.Column[int64], `SELECT subscription_id FROM backfills ORDER BY subscription_id`)
}

// BackfillCursor says how far a subscription's backfill has come. It is false if none is under way.
func (a *Outbox) BackfillCursor(ctx context.Context, id int64) (p subscription.BackfillCursor, unfinished bool, err error) {
	unfinished, err = a.db.Get(ctx, `SELECT source_id, pages, key FROM backfills WHERE subscription_id = ?`, []any{id}, &p.Source, &p.Pages, &p.Key)
	return p, unfinished, err
}

// advanceBackfill moves a backfill on, unless another process has done so or the subscription is removed.
func advanceBackfill(tx *sqldb.Tx, s *subscription.BackfillStep) error {
	found, err := tx.Get(`UPDATE backfills SET source_id = ?, pages = ?, key = ?
		WHERE subscription_id = ? AND source_id = ? AND pages = ? AND key = ? RETURNING subscription_id`,
		[]any{s.To.Source, s.To.Pages, s.To.Key, s.Subscription, s.From.Source, s.From.Pages, s.From.Key}, new(int64))
	if !found {
		return cmp.Or(err, subscription.ErrOvertaken)
	}
	if s.Last {
		return tx.Exec(endBackfill, s.Subscription)
	}
	return nil
}
