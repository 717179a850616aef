package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/mirrors"
)

type mirrorCommand struct {
	Add    mirrorAddCommand    `cmd:"" help:"Keep an OpenSearch, Elasticsearch or Meilisearch index in step."`
	List   mirrorListCommand   `cmd:"" help:"List the mirrors."`
	Show   mirrorShowCommand   `cmd:"" help:"Show a mirror's lag, and why it is failing."`
	Remove mirrorRemoveCommand `cmd:"" help:"Stop keeping a mirror. Its index stays."`
}

func (*mirrorCommand) Help() string {
	return `Example:
  freshet mirror add pages meilisearch+http://localhost:7700/pages`
}

type mirrorAddCommand struct {
	Name   string `arg:"" help:"A name for the mirror."`
	URL    string `arg:"" name:"url" help:"opensearch://USER:PASSWORD@HOST/INDEX or meilisearch://KEY@HOST/INDEX, with +http after the scheme for a server without TLS."`
	Source string `placeholder:"SOURCE" help:"Only this source."`
	Org    string `placeholder:"ORG" help:"Only this organisation's sources."`
}

func (*mirrorAddCommand) Help() string {
	return `A server fills the index at once, and otherwise the next crawl does.

Examples:
  freshet mirror add pages meilisearch+http://localhost:7700/pages
  freshet mirror add town opensearch://admin:PASSWORD@search.example.org:9200/town --source example.org`
}

func (cmd *mirrorAddCommand) Run(ctx context.Context, a *app.App, c *console) error {
	m, err := a.Mirrors.Add(ctx, mirrors.NewMirror(*cmd))
	if err != nil {
		return err
	}
	defer c.warnOfMirror(m)
	defer c.hint("It is filled by `%s`, or at the end of the next `%s`.", c.command("serve"), c.command("crawl"))
	return c.answer(m, "Added the mirror %s at %s.", m.Name, m.URL)
}

type mirrorListCommand struct{}

func (*mirrorListCommand) Help() string {
	return `Example:
  freshet mirror list`
}

func (*mirrorListCommand) Run(ctx context.Context, a *app.App, c *console) error {
	all, err := a.Mirrors.All(ctx)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		c.hint("There are no mirrors.")
	}
	cells := func(m mirrors.Mirror) []string {
		return []string{m.Name, string(m.Status), lagText(m), m.Source, m.Org, m.URL}
	}
	return newTable(c, cells, "NAME", "STATUS", "LAG", "SOURCE", "ORG", "URL").list(all)
}

func lagText(m mirrors.Mirror) string {
	if m.Behind == 0 {
		return "none"
	}
	return fmt.Sprintf("%s, %s", counted(int(m.Behind), "event"), time.Duration(m.LagSeconds)*time.Second)
}

type mirrorShowCommand struct {
	Name string `arg:"" help:"The mirror's name."`
}

func (*mirrorShowCommand) Help() string {
	return `Example:
  freshet mirror show pages`
}

func (cmd *mirrorShowCommand) Run(ctx context.Context, a *app.App, c *console) error {
	m, err := a.Mirrors.Get(ctx, cmd.Name)
	if err != nil {
		return err
	}
	if c.json {
		return c.record(m)
	}
	c.field("name", m.Name)
	c.field("url", m.URL)
	c.field("source", m.Source)
	c.field("org", m.Org)
	c.field("status", string(m.Status))
	c.field("lag", lagText(m))
	c.field("written", counted(int(m.Written), "record"))
	c.field("last answered", timeText(m.Checked))
	c.field("cause", m.Cause)
	c.field("failing since", timeText(m.FailingSince))
	c.field("next attempt", timeText(m.NextAttempt))
	return nil
}

type mirrorRemoveCommand struct {
	Name string `arg:"" help:"The mirror's name."`
}

func (*mirrorRemoveCommand) Help() string {
	return `Example:
  freshet mirror remove pages`
}

func (cmd *mirrorRemoveCommand) Run(ctx context.Context, a *app.App, c *console) error {
	m, err := a.Mirrors.Get(ctx, cmd.Name)
	if err == nil {
		err = a.Mirrors.Remove(ctx, cmd.Name)
	}
	if err != nil {
		return err
	}
	return c.answer(m, "Removed the mirror %s. Its index is left as it is.", m.Name)
}

// passOn takes what a command has logged to the destinations and the mirrors.
func (c *console) passOn(ctx context.Context, a *app.App) error {
	delivering := c.deliver(ctx, a)
	all, err := a.Mirrors.Sync(ctx)
	for _, m := range all {
		c.warnOfMirror(m)
	}
	return cmp.Or(delivering, err)
}

func (c *console) warnOfMirror(m mirrors.Mirror) {
	if m.Cause != "" {
		c.complain("warning: the mirror %s is failing, and will be tried again: %s", m.Name, m.Cause)
	}
}
