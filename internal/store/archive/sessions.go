package archive

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// MaxSessions is how many sessions one token has at once.
const MaxSessions = 1000

// Session is a browser's sign-in with a token, or a link that makes one.
type Session struct {
	Hash, Token string
	Link        bool
	Expires     time.Time
}

// AddSession saves a session of the token that it names, and drops those that have expired or are too many.
func (a *Accounts) AddSession(ctx context.Context, s Session, now time.Time) error {
	return a.db.InTx(ctx, func(tx *sqldb.Tx) error {
		var tokenHash string
		if found, err := tx.Get(`SELECT hash FROM tokens WHERE name = ?`, []any{s.Token}, &tokenHash); !found {
			return err
		}
		if err := tx.Exec(`DELETE FROM sessions WHERE expires <= ? OR token_hash NOT IN (SELECT hash FROM tokens)
			OR token_hash = ? AND hash NOT IN (SELECT hash FROM sessions WHERE token_hash = ? ORDER BY expires DESC LIMIT ?)`,
			sqldb.Seconds(now), tokenHash, tokenHash, MaxSessions-1); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO sessions (hash, token_hash, link, expires) VALUES (?, ?, ?, ?)`,
			s.Hash, tokenHash, s.Link, sqldb.Seconds(s.Expires))
	})
}

// SessionToken returns the token behind a session or a link that is still good, and whether there is one.
func (a *Accounts) SessionToken(ctx context.Context, hash string, link bool, now time.Time) (source.Token, bool, error) {
	return sqldb.First(ctx, a.db, scanToken,
		selectTokens+`WHERE hash = (SELECT token_hash FROM sessions WHERE sessions.hash = ? AND link = ? AND expires > ?)`,
		hash, link, sqldb.Seconds(now))
}

// HasSessions reports whether a browser is signed in with any token.
func (a *Accounts) HasSessions(ctx context.Context, now time.Time) (bool, error) {
	return a.db.Get(ctx, `SELECT 1 FROM sessions JOIN tokens ON tokens.hash = token_hash WHERE link = 0 AND expires > ? LIMIT 1`,
		[]any{sqldb.Seconds(now)}, new(int))
}

// RemoveSession deletes a session or a link. Of several calls, only one reports that it did.
func (a *Accounts) RemoveSession(ctx context.Context, hash string) (bool, error) {
	return a.updateOne(ctx, `DELETE FROM sessions WHERE hash = ?`, hash)
}
