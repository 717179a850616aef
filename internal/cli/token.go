package cli

import (
	"context"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
)

type tokenCommand struct {
	Create tokenCreateCommand `cmd:"" help:"Make a token, and print it this once."`
	List   tokenListCommand   `cmd:"" help:"List the tokens."`
	Revoke tokenRevokeCommand `cmd:"" help:"Revoke a token."`
}

func (*tokenCommand) Help() string {
	return `Example:

	freshet token create deploy`
}

type tokenCreateCommand struct {
	Name string       `arg:"" help:"What the token is for."`
	Role service.Role `choices:"admin,viewer" placeholder:"ROLE" help:"admin, or viewer, who can only look. Default: admin."`
	Org  string       `placeholder:"ORG" help:"Limit the token to one organisation."`
}

func (*tokenCreateCommand) Help() string {
	return `Examples:

	TOKEN=$(freshet token create deploy)
	freshet token create press-office --role viewer --org trento`
}

func (cmd *tokenCreateCommand) Run(ctx context.Context, a *app.App, c *console) error {
	token, err := a.Accounts.CreateToken(ctx, cmd.Name, cmd.Role, cmd.Org)
	if err != nil {
		return err
	}
	defer c.hint("Keep it now: only its hash is stored.")
	return c.answer(token, "%s", token.Secret)
}

type tokenListCommand struct{}

func (*tokenListCommand) Help() string {
	return `Example:

	freshet token list`
}

func (*tokenListCommand) Run(ctx context.Context, a *app.App, c *console) error {
	tokens, err := a.Accounts.Tokens(ctx)
	if err != nil {
		return err
	}
	if len(tokens) == 0 {
		c.hint("There are no tokens.")
	}
	cells := func(t source.Token) []string { return []string{t.Name, t.Role, t.Org, timeText(t.Created)} }
	return newTable(c, cells, "NAME", "ROLE", "ORG", "CREATED").list(tokens)
}

type tokenRevokeCommand struct {
	Name string `arg:"" help:"The token's name."`
}

func (*tokenRevokeCommand) Help() string {
	return `Example:

	freshet token revoke deploy`
}

func (cmd *tokenRevokeCommand) Run(ctx context.Context, a *app.App, c *console) error {
	token, err := a.Accounts.RevokeToken(ctx, cmd.Name)
	if err != nil {
		return err
	}
	return c.answer(token, "Revoked the token %s.", token.Name)
}
