package archive

import (
	"context"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/sqldb"
)

// FirstToken names the token that a server makes if it finds none. Its secret is never shown: only links lead to it.
const FirstToken = "first-start"

const selectTokens = `SELECT name, role, org, created FROM tokens `

func scanToken(row sqldb.Scanner) (t source.Token, err error) {
	err = row.Scan(&t.Name, &t.Role, &t.Org, sqldb.Time(&t.Created))
	return t, err
}

// AddToken saves a token, unless its name is taken. It reports whether it did.
func (a *Accounts) AddToken(ctx context.Context, t source.Token, hash string) (bool, error) {
	return a.updateOne(ctx, `INSERT INTO tokens (name, hash, role, org, created) VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING`,
		t.Name, hash, t.Role, t.Org, sqldb.Seconds(t.Created))
}

// Tokens returns all tokens, by name.
func (a *Accounts) Tokens(ctx context.Context) ([]source.Token, error) {
	return sqldb.Select(ctx, a.db, scanToken, selectTokens+`ORDER BY name`)
}

// Token returns the token with this hash, and whether there is one.
func (a *Accounts) Token(ctx context.Context, hash string) (source.Token, bool, error) {
	return sqldb.First(ctx, a.db, scanToken, selectTokens+`WHERE hash = ?`, hash)
}

// RemoveToken deletes a token.
func (a *Accounts) RemoveToken(ctx context.Context, name string) error {
	return a.db.Exec(ctx, `DELETE FROM tokens WHERE name = ?`, name)
}
