package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/mcp"
	"github.com/freshet/freshet/internal/service"
)

type mcpCommand struct {
	AllowWrites  bool `help:"Let the assistant add sources and subscriptions. A page's text could talk it into that."`
	AllowPrivate bool `help:"Let it give private addresses for them."`
}

func (*mcpCommand) Help() string {
	return `An assistant's client starts this command, and speaks to it on standard input and output.
A server has the same tools at /mcp, behind its tokens.

Example:
  freshet mcp`
}

func (cmd *mcpCommand) configure(config *app.Config, _ *console) error { //nolint:unparam // a configurer may fail
	config.AllowPrivate = cmd.AllowPrivate
	return nil
}

func (cmd *mcpCommand) Run(ctx context.Context, a *app.App, c *console) error {
	caller := service.Caller{Name: "mcp", Role: service.Viewer, Remote: true}
	if cmd.AllowWrites {
		caller.Role = service.Admin
	}
	if c.InIsTerminal {
		c.hint("Waiting for an MCP client on standard input. Ctrl-D ends it.")
	}
	err := mcp.New(c.env.Version, slog.New(slog.NewTextHandler(c.Err, nil))).Serve(ctx, a.As(caller), c.In, c.Out)
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}
