package archive

import (
	"context"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	subscriptionColumns = `name, org, query, notify, digest, paused, backfill, since, created, chat, secret, former_secret, former_until, atom_token,
		template, quiet, timezone`
	selectSubscriptions = `SELECT id, ` + subscriptionColumns + ` FROM subscriptions WHERE `
	// keyBatchSize bounds the values in one statement.
	keyBatchSize = 500
)

func subscriptionFields(s *subscription.Subscription) []any {
	return []any{
		&s.ID, &s.Name, &s.Org, &s.Query, (*string)(&s.Notify), (*int64)(&s.Digest), &s.Paused, &s.Backfill, (*int64)(&s.Since),
		sqldb.Time(&s.Created), &s.Chat, &s.Secret, &s.FormerSecret, sqldb.Time(&s.FormerUntil), &s.AtomToken,
		&s.Template, &s.Quiet, &s.Timezone,
	}
}

// SubscriptionFilter narrows a list of subscriptions by each field that is set.
type SubscriptionFilter struct {
	Name, Org, AtomToken string
	Chat                 int64
	// AfterName and AfterOrg are those of the last subscription already seen.
	AfterName, AfterOrg string
}

// Subscriptions returns up to limit subscriptions with their routes, by name and organisation.
func (a *Outbox) Subscriptions(ctx context.Context, filter SubscriptionFilter, limit int) ([]subscription.Subscription, error) {
	condition, args := `1 = 1`, []any{}
	narrow := func(set bool, more string, values ...any) {
		if set {
			condition, args = condition+" AND "+more, append(args, values...)
		}
	}
	narrow(filter.Name != "", `name = ?`, filter.Name)
	narrow(filter.Org != "", `org <> '' AND org = ?`, filter.Org)
	narrow(filter.AtomToken != "", `atom_token = ?`, filter.AtomToken)
	narrow(filter.Chat != 0, `chat <> 0 AND chat = ?`, filter.Chat)
	narrow(filter.AfterName != "", `(name, org) > (?, ?)`, filter.AfterName, filter.AfterOrg)
	return a.subscriptions(ctx, condition+` ORDER BY name, org LIMIT ?`, append(args, limit))
}

// SubscriptionsByID returns those of the subscriptions that exist, with their routes.
func (a *Outbox) SubscriptionsByID(ctx context.Context, ids []int64) ([]subscription.Subscription, error) {
	var all []subscription.Subscription
	for part := range slices.Chunk(ids, keyBatchSize) {
		found, err := a.subscriptions(ctx, `id IN (`+sqldb.Placeholders(len(part))+`)`, keyArgs(part))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func keyArgs[T ~int64](keys []T) []any {
	args := make([]any, len(keys))
	for i, key := range keys {
		args[i] = int64(key)
	}
	return args
}

func (a *Outbox) subscriptions(ctx context.Context, condition string, args []any) ([]subscription.Subscription, error) {
	found, err := sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (s subscription.Subscription, err error) {
		err = row.Scan(subscriptionFields(&s)...)
		return s, err
	}, selectSubscriptions+condition, args...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	ids, byID := make([]int64, len(found)), make(map[int64]*subscription.Subscription, len(found))
	for i := range found {
		ids[i], byID[found[i].ID] = found[i].ID, &found[i]
	}
	routes, err := sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (r ownedRoute, err error) {
		err = row.Scan(r.fields()...)
		return r, err
	}, `SELECT `+routeColumns+` FROM routes WHERE subscription_id IN (`+sqldb.Placeholders(len(ids))+`) ORDER BY id`, keyArgs(ids)...)
	for _, r := range routes {
		byID[r.owner].Routes = append(byID[r.owner].Routes, r.Route)
	}
	return found, err
}

// nextEdit returns the number of the next subscription edit, and adds added to the count of subscriptions. While that
// count is 0, the matcher's cursor jumps to the end of the log.
func nextEdit(tx *sqldb.Tx, added int) (edit int64, err error) {
	_, err = tx.Get(`UPDATE matcher SET last_edit = last_edit + 1, subscriptions = subscriptions + ?,
		matched_through = CASE WHEN subscriptions = 0 THEN `+newestSequence+` ELSE matched_through END RETURNING last_edit`, []any{added}, &edit)
	return edit, err
}

// AddSubscription stores a new subscription with its routes and the start of its backfill, and fills in their
// ids and its Since.
func (a *Outbox) AddSubscription(ctx context.Context, s *subscription.Subscription) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) (err error) {
		if s.ID, err = nextEdit(tx, 1); err != nil {
			return err
		}
		if _, err := tx.Get(`SELECT `+newestSequence, nil, (*int64)(&s.Since)); err != nil {
			return err
		}
		if err := saveSubscription(tx, s, s.ID, nil); err != nil || !s.Backfill {
			return err
		}
		return tx.Exec(`INSERT INTO backfills (subscription_id, source_id, pages, key) VALUES (?, 0, 0, '')`, s.ID)
	})
}

// EditSubscription lets change rewrite a subscription, unless it no longer exists. A route without an id is
// added, one that is left out loses its backlog, and one whose destination differs starts afresh with its backlog.
func (a *Outbox) EditSubscription(ctx context.Context, id int64, now time.Time, change func(*subscription.Subscription) error) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		edit, err := nextEdit(tx, 0)
		if err != nil {
			return err
		}
		var s subscription.Subscription
		if found, err := tx.Get(selectSubscriptions+`id = ?`, []any{id}, subscriptionFields(&s)...); !found {
			return err
		}
		for r, found := (ownedRoute{}), true; found; {
			if found, err = tx.Get(`SELECT `+routeColumns+` FROM routes WHERE subscription_id = ? AND id > ? ORDER BY id LIMIT 1`,
				[]any{id, r.ID}, r.fields()...); err != nil {
				return err
			} else if found {
				s.Routes = append(s.Routes, r.Route)
			}
		}
		before, digest, quiet := slices.Clone(s.Routes), s.Digest, s.Quiet+s.Timezone
		if err := change(&s); err != nil {
			return err
		}
		for _, r := range s.Routes {
			if j := routeIndex(before, r.ID); j >= 0 && before[j].Destination != r.Destination {
				if err := wakeRoutes(tx, `id = ?`, r.ID, now); err != nil {
					return err
				}
			}
			if (s.Digest < digest || s.Quiet+s.Timezone != quiet) && r.ForPeople && r.Failures == 0 {
				due := millis(now.Add(s.Digest))
				if err := tx.Exec(`UPDATE routes SET due_ms = ? WHERE id = ? AND due_ms > ?`, due, r.ID, due); err != nil {
					return err
				}
			}
		}
		return saveSubscription(tx, &s, edit, before)
	})
}

func routeIndex(routes []subscription.Route, id int64) int {
	return slices.IndexFunc(routes, func(r subscription.Route) bool { return r.ID == id })
}

func saveSubscription(tx *sqldb.Tx, s *subscription.Subscription, edit int64, before []subscription.Route) error {
	taken, err := tx.Get(`SELECT 1 FROM subscriptions WHERE name = ? AND org = ? AND id <> ?`, []any{s.Name, s.Org, s.ID}, new(int))
	if taken {
		return subscription.ErrNameTaken
	}
	if err == nil {
		err = tx.Exec(sqldb.Upsert("subscriptions", "id", "edit, "+subscriptionColumns), s.ID, edit, s.Name, s.Org, s.Query, string(s.Notify),
			int64(s.Digest), s.Paused, s.Backfill, int64(s.Since), sqldb.Seconds(s.Created), s.Chat, s.Secret, s.FormerSecret,
			sqldb.Seconds(s.FormerUntil), s.AtomToken, s.Template, s.Quiet, s.Timezone)
	}
	for _, r := range before {
		if err == nil && routeIndex(s.Routes, r.ID) < 0 {
			err = execEach(tx, r.ID, `DELETE FROM routes WHERE id = ?`, `DELETE FROM deliveries WHERE route_id = ?`)
		}
	}
	for i := range s.Routes {
		r := &s.Routes[i]
		if err == nil && r.ID == 0 {
			_, err = tx.Get(`UPDATE matcher SET last_route = last_route + 1 RETURNING last_route`, nil, &r.ID)
		}
		if err == nil {
			err = tx.Exec(sqldb.Upsert("routes", "id", "subscription_id, destination, for_people, guarded, held"),
				r.ID, s.ID, r.Destination, r.ForPeople, r.Guarded, s.Paused)
		}
	}
	return err
}

// execEach runs statements that take the same one value.
func execEach(tx *sqldb.Tx, value int64, statements ...string) error {
	for _, statement := range statements {
		if err := tx.Exec(statement, value); err != nil {
			return err
		}
	}
	return nil
}

// RemoveSubscription deletes a subscription with its routes and matches.
func (a *Outbox) RemoveSubscription(ctx context.Context, id int64, now time.Time) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		edit, err := nextEdit(tx, 0)
		if err != nil {
			return err
		}
		if found, err := tx.Get(`DELETE FROM subscriptions WHERE id = ? RETURNING id`, []any{id}, new(int64)); !found {
			return err
		}
		if err := tx.Exec(`UPDATE matcher SET subscriptions = subscriptions - 1`); err != nil {
			return err
		}
		if err := tx.Exec(`INSERT INTO removed_subscriptions (edit, id, time) VALUES (?, ?, ?)`, edit, id, sqldb.Seconds(now)); err != nil {
			return err
		}
		return execEach(tx, id, endBackfill,
			`DELETE FROM routes WHERE subscription_id = ?`,
			`DELETE FROM deliveries WHERE match_id IN (SELECT id FROM matches WHERE subscription_id = ?)`,
			`DELETE FROM matches WHERE subscription_id = ?`)
	})
}

// SubscriptionEdits returns up to limit of the edits that follow a number, in order.
func (a *Outbox) SubscriptionEdits(ctx context.Context, after int64, limit int) ([]subscription.Edit, error) {
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (e subscription.Edit, err error) {
		err = row.Scan(&e.Number, &e.Subscription, &e.Query)
		return e, err
	}, `SELECT edit, id, query FROM subscriptions WHERE edit > ?
		UNION ALL SELECT edit, id, '' FROM removed_subscriptions WHERE edit > ? ORDER BY edit LIMIT ?`, after, after, limit)
}

// TroubledSubscriptions returns the ids of up to limit subscriptions with a destination that fails,
// has paused or has set matches aside: those of an organisation, or of all for "".
func (a *Outbox) TroubledSubscriptions(ctx context.Context, org string, limit int) ([]int64, error) {
	return sqldb.Select(ctx, a.db, sqldb.Column[int64], `SELECT DISTINCT subscription_id FROM routes JOIN subscriptions ON subscriptions.id = subscription_id
		WHERE (failures > 0 OR routes.paused = 1 OR set_aside > 0) AND ? IN ('', org) ORDER BY subscription_id LIMIT ?`, org, limit)
}
