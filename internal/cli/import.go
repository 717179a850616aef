package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/sources"
)

type importCommand struct {
	File     string       `arg:"" help:"OPML, a list of addresses, CSV, urlwatch's urls.yaml, or changedetection.io's backup or url-watches.json; - for standard input."`
	Settings settingFlags `embed:"" group:"settings"`
}

func (*importCommand) Help() string {
	return `The settings apply wherever the file does not give its own. A source that exists is left as it is.

Examples:

	freshet import subscriptions.opml
	freshet import addresses.txt --kind page --org library
	freshet import ~/.config/urlwatch/urls.yaml`
}

func (cmd *importCommand) Run(ctx context.Context, a *app.App, c *console) error {
	choices, err := cmd.Settings.choices()
	if err != nil {
		return err
	}
	file, err := c.openInput(cmd.File)
	if err != nil {
		return err
	}
	defer file.Close()
	var report sources.ImportReport
	err = c.explainingDelay("Adding the sources…", func() (err error) {
		report, err = a.Sources.Import(ctx, sources.ImportRequest{File: file, Name: cmd.File, Choices: choices})
		return err
	})
	counts := map[string]int{}
	for _, entry := range report.Entries {
		counts[entry.Status]++
	}
	table := newTable(c, importedCells, "LINE", "STATUS", "SOURCE", "URL", "NOTE")
	if err = cmp.Or(err, table.list(report.Entries)); err != nil {
		return err
	}
	for _, note := range report.Notes {
		c.complain("%s", note)
	}
	if !c.json {
		c.say("Added %s; %d already there; %d skipped.", counted(counts[sources.ImportAdded], "source"), counts[sources.ImportExists], counts[sources.ImportSkipped])
	}
	for _, s := range report.Subscriptions {
		if c.warn(s.Warnings); !c.json {
			c.say("Subscribed as %s, sending to %s.", s.Ref, cmp.Or(strings.Join(s.To, " and "), "nobody yet"))
		}
	}
	if counts[sources.ImportSkipped] == len(report.Entries) {
		return fmt.Errorf("no entry of %s could be taken", cmd.File)
	}
	if counts[sources.ImportAdded] > 0 {
		c.hint("Read them now with `%s`.", c.command("crawl"))
	}
	return nil
}

func importedCells(entry sources.Imported) []string {
	return []string{nonZero(entry.Line), entry.Status, entry.Name, entry.URL, cmp.Or(entry.Reason, strings.Join(entry.Notes, "; "))}
}
