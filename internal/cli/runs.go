package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/source"
)

type stopCommand struct {
	Source string `arg:"" help:"A name or an address."`
}

func (*stopCommand) Help() string {
	return `It waits for the run to end, in whichever process that is. The pages saved so far are kept.

Example:

	freshet stop example.org`
}

func (cmd *stopCommand) Run(ctx context.Context, a *app.App, c *console) error {
	stopped, err := a.Runs.Stop(ctx, cmd.Source)
	if err != nil {
		return err
	}
	s, err := a.Sources.Get(ctx, cmd.Source)
	if err != nil {
		return err
	}
	record := struct {
		Source  string `json:"source"`
		Stopped bool   `json:"stopped"`
	}{s.Name, stopped}
	if !stopped {
		return c.answer(record, "%s is not running.", s.Name)
	}
	return c.answer(record, "Stopped %s.", s.Name)
}

type runsCommand struct {
	Source string `arg:"" optional:"" help:"A name or an address. Default: every source."`
	Limit  int    `placeholder:"N" help:"List only the latest N. Default: all that are kept."`
}

func (*runsCommand) Help() string {
	return `Examples:

	freshet runs
	freshet runs example.org --limit 1 --json`
}

func (cmd *runsCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if err := checkCount("--limit", cmd.Limit); err != nil {
		return err
	}
	runs, err := a.Runs.Latest(ctx, cmd.Source, cmp.Or(cmd.Limit, math.MaxInt32))
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		c.hint("There are no runs yet. Start one with `%s`.", c.command("crawl", cmp.Or(cmd.Source, "ADDRESS")))
	}
	cells := func(run source.Run) []string {
		return slices.Concat([]string{timeText(run.Started)}, runCells(run), []string{run.Error})
	}
	return newTable(c, cells, slices.Concat([]string{"STARTED"}, runHeadings(), []string{"ERROR"})...).list(runs)
}

func runHeadings() []string {
	return []string{"SOURCE", "STATUS", "NEW", "CHANGED", "UNCHANGED", "FRESH", "EXCLUDED", "FAILED", "REMOVED", "ITEMS", "TIME"}
}

func runCells(run source.Run) []string {
	cells := []string{run.Source, string(run.Status)}
	if run.Finished.IsZero() { // still running or killed, so nothing was counted
		return append(cells, make([]string, len(runHeadings())-len(cells))...)
	}
	for _, n := range []int{run.New, run.Changed, run.Unchanged, run.Fresh, run.Excluded, run.Failed, run.Removed} {
		cells = append(cells, strconv.Itoa(n))
	}
	items := "0"
	if run.ItemsNew+run.ItemsChanged > 0 {
		items = fmt.Sprintf("%d new, %d changed", run.ItemsNew, run.ItemsChanged)
	}
	return append(cells, items, secondsText(run.Seconds))
}

func checkCount(flag string, n int) error {
	if n < 0 {
		return source.Invalidf("%s %d: give a positive number", flag, n)
	}
	return nil
}
