package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
)

type pagesCommand struct {
	Source string       `arg:"" help:"A name or an address."`
	State  source.State `choices:"indexed,excluded,failing,paused,redirect" placeholder:"STATE" help:"Only those that are indexed, excluded, failing, paused or redirect. Default: all."`
}

func (*pagesCommand) Help() string {
	return `Examples:

	freshet pages example.org
	freshet pages example.org --state excluded --json`
}

func (cmd *pagesCommand) Run(ctx context.Context, a *app.App, c *console) error {
	pages, err := a.Pages.All(ctx, cmd.Source, cmd.State)
	if err != nil {
		return err
	}
	table := newTable(c, pageCells, "STATE", "REASON", "VERSIONS", "SIZE", "LAST VISITED", "URL")
	if err := table.stream(pages); err != nil || table.count > 0 {
		return err
	}
	if cmd.State != "" {
		c.hint("No page is in the state %s.", cmd.State)
	} else {
		c.hint("There are no pages yet. Read them with `%s`.", c.command("crawl", cmd.Source))
	}
	return nil
}

func pageCells(p pages.Page) []string {
	var size string
	if p.Size > 0 {
		size = sizeText(p.Size)
	}
	return []string{string(p.State), string(p.Reason), strconv.Itoa(p.Versions), size, timeText(p.LastVisited), p.URL}
}

type whyCommand struct {
	URL   string    `arg:"" help:"The address of a page or a file."`
	Whose whoseFlag `embed:""`
}

func (*whyCommand) Help() string {
	return `Example:

	freshet why example.org/private/report`
}

func (cmd *whyCommand) Run(ctx context.Context, a *app.App, c *console) error {
	copies, address := cmd.Whose.page(ctx, a, cmd.URL)
	e, err := copies.Why(ctx, address)
	if err != nil {
		return aboutPage(err)
	}
	if c.json {
		return c.record(e)
	}
	c.say("%s belongs to %s.", e.URL, e.Source)
	c.say("%s", e.Why)
	if e.RenderingWhy != "" {
		c.say("%s", e.RenderingWhy)
	}
	if e.FoundOn != "" {
		c.say("It was found on %s.", e.FoundOn)
	}
	if !e.LastVisited.IsZero() {
		c.say("It was last visited at %s.", timeText(e.LastVisited))
	}
	if e.LastModifiedFrom == source.FromContent {
		c.say("It last changed at %s.", timeText(e.LastModified))
	}
	c.say("%s", e.Due)
	if e.Remedy != "" {
		c.say("%s", c.onThisData(strings.TrimSpace(e.Remedy)))
	}
	return nil
}

// whoseFlag says whose copy of a page is meant.
type whoseFlag struct {
	Source string `placeholder:"SOURCE" help:"The source whose copy is meant, where several watch the page."`
}

// page returns the service for that copy, and its address. A source's name stands for its own address, as is
// handy for one that is a single page.
func (f *whoseFlag) page(ctx context.Context, a *app.App, typed string) (pages.Service, string) {
	if !strings.Contains(typed, "/") {
		if s, err := a.Sources.Get(ctx, typed); err == nil && s.Name == typed {
			return a.Pages.Of(cmp.Or(f.Source, s.Name)), s.URL
		}
	}
	return a.Pages.Of(f.Source), typed
}

type pageCommand struct {
	Forget pageForgetCommand `cmd:"" help:"Erase a page's stored content and versions at once."`
}

func (*pageCommand) Help() string { return new(pageForgetCommand).Help() }

type pageForgetCommand struct {
	URL   string    `arg:"" help:"The address of a page or a file, in the index or no longer."`
	Whose whoseFlag `embed:""`
}

func (*pageForgetCommand) Help() string {
	return `Its events stay in the log, without their content. A page that the site still links is read again
by the next run, unless --exclude leaves it out.

Example:
  freshet page forget example.org/staff/former-clerk`
}

func (cmd *pageForgetCommand) Run(ctx context.Context, a *app.App, c *console) error {
	copies, address := cmd.Whose.page(ctx, a, cmd.URL)
	address, err := copies.Forget(ctx, address)
	if err != nil {
		return aboutPage(err)
	}
	return c.answer(struct {
		URL string `json:"url"`
	}{address}, "Erased %s.", address)
}
