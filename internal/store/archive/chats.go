package archive

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/subscription"
)

// AddLinkCode keeps the hash of a code that links one chat to an organisation, and drops those that have expired.
func (a *Accounts) AddLinkCode(ctx context.Context, hash, org string, now, expires time.Time) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		if err := tx.Exec(`DELETE FROM link_codes WHERE expires <= ?`, sqldb.Seconds(now)); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO link_codes (hash, org, expires) VALUES (?, ?, ?)`, hash, org, sqldb.Seconds(expires))
	})
}

// LinkChat spends a code on a chat, which gets the code's organisation. It is false if there is no such code.
func (a *Accounts) LinkChat(ctx context.Context, hash string, chat subscription.Chat) (linked bool, err error) {
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) (err error) {
		linked, err = tx.Get(`DELETE FROM link_codes WHERE hash = ? AND expires > ? RETURNING org`, []any{hash, sqldb.Seconds(chat.Linked)}, &chat.Org)
		if !linked {
			return err
		}
		return tx.Exec(sqldb.Upsert("chats", "id", "title, org, linked"), chat.ID, chat.Title, chat.Org, sqldb.Seconds(chat.Linked))
	})
	return linked, err
}

// Chats returns the linked chats: all for 0, or else the one with that id.
func (a *Accounts) Chats(ctx context.Context, id int64) ([]subscription.Chat, error) {
	query, args := `SELECT id, title, org, linked FROM chats ORDER BY linked, id`, []any{}
	if id != 0 {
		query, args = `SELECT id, title, org, linked FROM chats WHERE id = ?`, []any{id}
	}
	return sqldb.Select(ctx, a.db, func(row sqldb.Scanner) (c subscription.Chat, err error) {
		err = row.Scan(&c.ID, &c.Title, &c.Org, sqldb.Time(&c.Linked))
		return c, err
	}, query, args...)
}

// UnlinkChat forgets a chat.
func (a *Accounts) UnlinkChat(ctx context.Context, id int64) error {
	return a.db.Exec(ctx, `DELETE FROM chats WHERE id = ?`, id)
}

// MoveChat gives a chat's link and subscriptions to its new id.
func (a *Accounts) MoveChat(ctx context.Context, from, to int64) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		if err := tx.Exec(`UPDATE chats SET id = ? WHERE id = ? AND NOT EXISTS (SELECT 1 FROM chats WHERE id = ?)`, to, from, to); err != nil {
			return err
		}
		return tx.Exec(`UPDATE subscriptions SET chat = ? WHERE chat <> 0 AND chat = ?`, to, from)
	})
}

// LeaseBot takes or renews the right to read the bot's messages, and is false while that is another's.
func (a *Accounts) LeaseBot(ctx context.Context, holder string, now, until time.Time) (held bool, err error) {
	err = a.db.InTx(ctx, func(tx *sqldb.Tx) (err error) {
		held, err = tx.Get(`UPDATE bot SET holder = ?, lease_until = ? WHERE holder = ? OR lease_until <= ? RETURNING lease_until`,
			[]any{holder, sqldb.Seconds(until), holder, sqldb.Seconds(now)}, new(int64))
		return err
	})
	return held, err
}
