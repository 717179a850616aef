package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

type crawlCommand struct {
	Sources        []string         `arg:"" optional:"" name:"source" help:"A name or an address. Default: every source that is not paused."`
	Full           bool             `group:"run" help:"Fetch every page, due or not, paused or not."`
	Only           []weburl.Pattern `group:"run" placeholder:"PATTERN" sep:"none" help:"Do so for these paths alone. Can be repeated."`
	IgnoreRobots   bool             `group:"run" help:"Disregard the site's robots.txt."`
	Probe          bool             `group:"run" help:"Forget the learned pace, and find it again."`
	AcceptRemovals bool             `group:"run" help:"Carry out a mass removal that is being held."`
	RetrySignIn    bool             `group:"run" help:"Sign in once more, although the site has refused it."`
	Settings       settingFlags     `embed:"" group:"settings"`
}

func (*crawlCommand) Help() string {
	return `An address that is not known becomes a source, unless it lies inside a known site: then
that page is refreshed. Pages that are not due count as fresh, and are not fetched.

Examples:

	freshet crawl example.org
	freshet crawl example.org/docs/ --files pdf,csv --max-pages 5000
	freshet crawl example.org --only '/news/*'
	freshet crawl --json    # every source, as from cron`
}

func (cmd *crawlCommand) Run(ctx context.Context, a *app.App, c *console) error {
	choices, err := cmd.Settings.choices()
	if err != nil {
		return err
	}
	request := runs.CrawlRequest{
		Refs: cmd.Sources, Choices: choices,
		RunOptions: source.RunOptions{
			Full: cmd.Full, Only: cmd.Only, IgnoreRobots: cmd.IgnoreRobots, Probe: cmd.Probe, AcceptRemovals: cmd.AcceptRemovals, RetrySignIn: cmd.RetrySignIn,
		},
		Dropping: c.noteDrops,
	}
	runs, err := crawlWithProgress(ctx, a, c, request)
	if len(runs) == 0 && err == nil {
		return cmp.Or(explainNoRuns(ctx, a, c), c.passOn(ctx, a))
	}
	printErr := c.report(runs)
	if err == nil && ctx.Err() == nil {
		err = c.passOn(ctx, a)
	}
	if err != nil {
		return err
	}
	if c.ErrIsTerminal && !c.json {
		c.suggest(ctx, a, runs)
	}
	if status := exitStatus(ctx, runs); status != ExitDone {
		return reportedError{status}
	}
	return printErr
}

func explainNoRuns(ctx context.Context, a *app.App, c *console) error {
	sources, err := a.Sources.All(ctx)
	switch {
	case err != nil:
		return err
	case len(sources) == 0:
		c.complain("there are no sources yet: add one with `%s`", c.command("crawl", "ADDRESS"))
	default:
		c.complain("every source is paused: name one, or use `%s`", c.command("source", "resume", "--all"))
	}
	return nil
}

// report prints the runs, then their warnings and errors. The table leaves out a run that ended
// before it came to any page, since its error says all there is.
func (c *console) report(runs []source.Run) error {
	listed := slices.DeleteFunc(slices.Clone(runs), func(run source.Run) bool {
		return !c.json && run.Status != source.Completed && run.Counts == source.Counts{Failed: run.Failed} && run.Failed <= 1
	})
	err := newTable(c, runCells, runHeadings()...).list(listed)
	for _, run := range runs {
		for _, warning := range run.Warnings {
			c.complain("%s: warning: %s", run.Source, warning)
		}
		switch run.Status {
		case source.Failed:
			c.complain("%s: %s", run.Source, run.Error)
		case source.Postponed:
			c.complain("%s: postponed: %s", run.Source, run.Error)
		case source.AlreadyRunning:
			c.complain("%s is already running: wait for it, or use `%s`", run.Source, c.command("stop", run.Source))
		case source.Interrupted:
			c.complain("%s: %s; the pages saved so far are kept", run.Source, cmp.Or(run.Error, "interrupted"))
		}
	}
	return err
}

func exitStatus(ctx context.Context, runs []source.Run) int {
	count := map[source.RunStatus]int{}
	for _, run := range runs {
		count[run.Status]++
	}
	switch {
	case count[source.Failed] > 0 && ctx.Err() == nil:
		return ExitFailed
	case count[source.Interrupted] > 0 || count[source.Failed] > 0:
		return ExitInterrupted
	case count[source.AlreadyRunning] == len(runs):
		return ExitAlreadyRunning
	}
	return ExitDone
}
