package archive

import (
	"context"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	routeColumns = `subscription_id, id, destination, for_people, guarded, backlog, set_aside, delivered, last_delivered,
		due_ms, failures, failing_since, cause, paused, rested, dropped, first_dropped, last_dropped`
	// routeIsDue takes the time in milliseconds and in seconds.
	routeIsDue = `due_ms > 0 AND due_ms <= ? AND lease_until <= ? AND paused = 0 AND held = 0`
)

type ownedRoute struct {
	subscription.Route
	owner int64
}

func (r *ownedRoute) fields() []any {
	return []any{
		&r.owner, &r.ID, &r.Destination, &r.ForPeople, &r.Guarded, &r.Backlog, &r.SetAside, &r.Delivered, sqldb.Time(&r.LastDelivered),
		(*millisColumn)(&r.Due), &r.Failures, sqldb.Time(&r.FailingSince), sqldb.Problem(&r.Cause), &r.Paused, sqldb.Time(&r.RefilledAt),
		&r.Dropped.Count, sqldb.Time(&r.Dropped.First), sqldb.Time(&r.Dropped.Last),
	}
}

// millis stores a time for which a second is too coarse.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

type millisColumn time.Time

func (c *millisColumn) Scan(value any) error {
	ms, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	if *c = (millisColumn{}); ms != 0 {
		*c = millisColumn(time.UnixMilli(ms).UTC())
	}
	return nil
}

// DueRoutes returns up to limit routes that have something due and no live lease. Those that work come
// before those that fail, and then the longest due first.
func (a *Outbox) DueRoutes(ctx context.Context, now time.Time, limit int) ([]int64, error) {
	return sqldb.Select(ctx, a.db, sqldb.Column[int64],
		`SELECT id FROM routes WHERE `+routeIsDue+` ORDER BY failures > 0, due_ms, id LIMIT ?`, millis(now), sqldb.Seconds(now), limit)
}

// ClaimRoute takes a lease on a route that is due, and returns its subscription with that route alone. It
// returns nil if the route is not due, or is another's.
func (a *Outbox) ClaimRoute(ctx context.Context, lease subscription.Lease, now time.Time) (claimed *subscription.Subscription, err error) {
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var (
			r ownedRoute
			s subscription.Subscription
		)
		found, err := tx.Get(`UPDATE routes SET holder = ?, lease_until = ? WHERE id = ? AND `+routeIsDue+` RETURNING `+routeColumns,
			[]any{lease.Holder, sqldb.Seconds(lease.Until), lease.Route, millis(now), sqldb.Seconds(now)}, r.fields()...)
		if found {
			found, err = tx.Get(selectSubscriptions+`id = ?`, []any{r.owner}, subscriptionFields(&s)...)
		}
		if found {
			s.Routes, claimed = []subscription.Route{r.Route}, &s
		}
		return err
	})
	return claimed, err
}

// Backlog returns the oldest of a route's pending deliveries, up to limit.
func (a *Outbox) Backlog(ctx context.Context, route int64, limit int) ([]subscription.Delivery, error) {
	return sqldb.Select(ctx, a.db, scanDelivery, selectDeliveries+`route_id = ? AND state = 'pending' ORDER BY match_id LIMIT ?`, route, limit)
}

// RecordAttempt saves the outcome of a delivery attempt, and reports whether the lease holder may continue. It may not
// if the backlog is empty or the route was edited meanwhile. It returns ErrOvertaken if the lease was lost.
func (a *Outbox) RecordAttempt(ctx context.Context, lease subscription.Lease, destination string, o subscription.Outcome) (goOn bool, err error) {
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var (
			r    ownedRoute
			held bool
		)
		found, err := tx.Get(`SELECT held, `+routeColumns+` FROM routes WHERE id = ? AND holder = ?`,
			[]any{lease.Route, lease.Holder}, append([]any{&held}, r.fields()...)...)
		if err != nil {
			return err
		} else if !found {
			return subscription.ErrOvertaken
		}
		edited := r.Destination != destination
		if !edited {
			r.Health = o.Health
			if o.MovedTo != "" {
				r.Destination = o.MovedTo
			}
		}
		for _, match := range o.Matches {
			if err := tx.Exec(`UPDATE deliveries SET state = ?, time = ?, cause = ? WHERE match_id = ? AND route_id = ?`,
				string(o.State), sqldb.Seconds(o.Time), sqldb.ProblemText(o.Cause), match, r.ID); err != nil {
				return err
			}
		}
		if r.Backlog -= len(o.Matches); r.Backlog == 0 {
			r.Due = time.Time{}
		}
		switch o.State {
		case subscription.Delivered:
			r.Delivered, r.LastDelivered = r.Delivered+len(o.Matches), o.Time
		case subscription.SetAside:
			r.SetAside += len(o.Matches)
		}
		if goOn = r.Backlog > 0 && !o.Release && !held && !edited; !goOn {
			lease = subscription.Lease{}
		}
		return tx.Exec(`UPDATE routes SET destination = ?, backlog = ?, set_aside = ?, delivered = ?, last_delivered = ?, due_ms = ?,
			failures = ?, failing_since = ?, cause = ?, paused = ?, rested = ?, holder = ?, lease_until = ? WHERE id = ?`,
			r.Destination, r.Backlog, r.SetAside, r.Delivered, sqldb.Seconds(r.LastDelivered), millis(r.Due), r.Failures,
			sqldb.Seconds(r.FailingSince), sqldb.ProblemText(r.Cause), r.Paused, sqldb.Seconds(r.RefilledAt), lease.Holder, sqldb.Seconds(lease.Until), r.ID)
	})
	return goOn, err
}

// ReleaseLeases ends the leases of a process that is known to have stopped.
func (a *Outbox) ReleaseLeases(ctx context.Context, holder string) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		if err := tx.Exec(`UPDATE routes SET holder = '', lease_until = 0 WHERE due_ms > 0 AND holder LIKE ?`, holder+"/%"); err != nil {
			return err
		}
		return tx.Exec(`UPDATE bot SET holder = '', lease_until = 0 WHERE holder = ?`, holder)
	})
}

// wakeRoutes forgets the failures of some routes, and makes the backlogs of those that had any due.
func wakeRoutes(tx *sqldb.Tx, condition string, value int64, now time.Time) error {
	return tx.Exec(`UPDATE routes SET due_ms = CASE WHEN backlog > 0 AND failures > 0 THEN ? ELSE due_ms END,
		failures = 0, failing_since = 0, cause = '', paused = 0 WHERE `+condition, millis(now), value)
}

// WakeRoutes has a subscription's routes that fail or have paused try again now. One with a backlog
// is failing, for the same cause, until something arrives.
func (a *Outbox) WakeRoutes(ctx context.Context, id int64, now time.Time) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		if err := wakeRoutes(tx, `subscription_id = ? AND backlog = 0`, id, now); err != nil {
			return err
		}
		return tx.Exec(`UPDATE routes SET due_ms = ?, failures = 1, paused = 0,
			failing_since = CASE WHEN paused = 1 THEN ? ELSE failing_since END WHERE subscription_id = ? AND failures > 0`,
			millis(now), sqldb.Seconds(now), id)
	})
}

// RetrySetAside puts what a route has set aside back in its backlog, which becomes due.
func (a *Outbox) RetrySetAside(ctx context.Context, route int64, now time.Time) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		if err := tx.Exec(`UPDATE routes SET backlog = backlog + set_aside, set_aside = 0, due_ms = ? WHERE id = ? AND set_aside > 0`,
			millis(now), route); err != nil {
			return err
		}
		return tx.Exec(`UPDATE deliveries SET state = 'pending', cause = '', time = ? WHERE route_id = ? AND state = 'set_aside'`,
			sqldb.Seconds(now), route)
	})
}

// TotalBacklog returns how many deliveries have yet to be made.
func (a *Outbox) TotalBacklog(ctx context.Context) (n int, err error) {
	_, err = a.db.Get(ctx, `SELECT CAST(coalesce(sum(backlog), 0) AS BIGINT) FROM routes`, nil, &n)
	return n, err
}
