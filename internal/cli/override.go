package cli

import (
	"context"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

type overrideCommand struct {
	Add    overrideAddCommand    `cmd:"" help:"Add an exception, or add to one with the same pattern."`
	List   overrideListCommand   `cmd:"" help:"List the exceptions."`
	Remove overrideRemoveCommand `cmd:"" help:"Remove an exception."`
}

func (*overrideCommand) Help() string {
	return `Example:

	freshet override add example.org /news/ --revisit 1h`
}

// overrideArguments name one override.
type overrideArguments struct {
	Source  string `arg:"" help:"A name or an address."`
	Pattern string `arg:"" help:"A path as in robots.txt, with * and $, or the address of one page."`
}

type overrideAddCommand struct {
	Which      overrideArguments `embed:""`
	Revisit    *source.Duration  `placeholder:"D" help:"Visit these pages this often, in place of the learned wait."`
	ForceIndex bool              `help:"Index this one page, whatever speaks against it."`
	Render     source.Render     `choices:"auto,always,never" placeholder:"MODE" help:"Whether these pages are read in a browser: auto, always or never."`
}

func (*overrideAddCommand) Help() string {
	return `Examples:

	freshet override add example.org /news/ --revisit 1h
	freshet override add example.org /private/report --force-index`
}

func (cmd *overrideAddCommand) Run(ctx context.Context, a *app.App, c *console) error {
	o, err := a.Sources.AddOverride(ctx, cmd.Which.Source, cmd.Which.Pattern,
		source.Override{Revisit: cmd.Revisit, ForceIndex: cmd.ForceIndex, Render: cmd.Render})
	if err != nil {
		return err
	}
	return c.answer(o, "Added the override for %s to %s. It applies from the next run.", o.Pattern, o.Source)
}

type overrideListCommand struct {
	Source string `arg:"" optional:"" help:"A name or an address. Default: every source."`
}

func (*overrideListCommand) Help() string {
	return `Example:

	freshet override list example.org`
}

func (cmd *overrideListCommand) Run(ctx context.Context, a *app.App, c *console) error {
	overrides, err := a.Sources.Overrides(ctx, cmd.Source)
	if err != nil {
		return err
	}
	if len(overrides) == 0 {
		c.hint("There are no overrides.")
	}
	cells := func(o sources.Override) []string {
		var revisit, forced string
		if o.Revisit != nil {
			revisit = o.Revisit.String()
		}
		if o.ForceIndex {
			forced = "yes"
		}
		return []string{o.Source, revisit, forced, string(o.Render), o.Pattern.String()}
	}
	return newTable(c, cells, "SOURCE", "REVISIT", "FORCE INDEX", "RENDER", "PATTERN").list(overrides)
}

type overrideRemoveCommand struct {
	Which overrideArguments `embed:""`
}

func (*overrideRemoveCommand) Help() string {
	return `Example:

	freshet override remove example.org /news/`
}

func (cmd *overrideRemoveCommand) Run(ctx context.Context, a *app.App, c *console) error {
	o, err := a.Sources.RemoveOverride(ctx, cmd.Which.Source, cmd.Which.Pattern)
	if err != nil {
		return err
	}
	return c.answer(o, "Removed the override.")
}
