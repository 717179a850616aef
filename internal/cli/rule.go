package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

type ruleCommand struct {
	Add    ruleAddCommand    `cmd:"" help:"Always, or never, tell of changes in the place of a difference."`
	List   ruleListCommand   `cmd:"" help:"List the rules."`
	Remove ruleRemoveCommand `cmd:"" help:"Remove the rules for a place."`
}

func (*ruleCommand) Help() string {
	return `Examples:
  freshet diff example.org/about --all
  freshet rule add example.org --never 5f3a09c2`
}

type ruleAddCommand struct {
	Source string `arg:"" help:"A name or an address."`
	Always string `placeholder:"ID" help:"Always tell of this difference's place. 'diff --all' shows the ids."`
	Never  string `placeholder:"ID" help:"Never tell of it."`
	Pages  string `placeholder:"PATTERN" help:"A path as in robots.txt, or the address of one page. Default: all pages."`
}

func (*ruleAddCommand) Help() string {
	return `Examples:
  freshet rule add example.org --never 5f3a09c2
  freshet rule add example.org --always 0b7d41e6 --pages /news/`
}

func (cmd *ruleAddCommand) Run(ctx context.Context, a *app.App, c *console) error {
	rule, err := a.Sources.AddRule(ctx, cmd.Source, sources.RuleRequest{Always: cmd.Always, Never: cmd.Never, Pages: cmd.Pages})
	if err != nil {
		return err
	} else if c.json {
		return c.record(rule)
	}
	c.say("Changes in the place of %s are %s told from the next run on.", rule.ID, ruleWord(rule))
	switch {
	case len(rule.Effects) == 0:
		c.say("It would have made no difference to the kept versions.")
	case rule.Always:
		c.say("In the kept versions it would also have told:")
	default:
		c.say("In the kept versions it would have kept quiet about:")
	}
	for _, e := range rule.Effects {
		c.say("")
		c.say("%s, version %d", e.URL, e.Version)
		c.sides(e.Difference)
	}
	return nil
}

func ruleWord(r sources.Rule) string {
	if r.Always {
		return "always"
	}
	return "never"
}

type ruleListCommand struct {
	Source string `arg:"" optional:"" help:"A name or an address. Default: every source."`
}

func (*ruleListCommand) Help() string {
	return `Example:
  freshet rule list example.org`
}

func (cmd *ruleListCommand) Run(ctx context.Context, a *app.App, c *console) error {
	rules, err := a.Sources.Rules(ctx, cmd.Source)
	if err != nil {
		return err
	}
	if len(rules) == 0 {
		c.hint("There are no rules.")
	}
	cells := func(r sources.Rule) []string {
		return []string{r.Source, r.ID, ruleWord(r), cmp.Or(r.Pages.String(), "all"), r.Example}
	}
	return newTable(c, cells, "SOURCE", "ID", "TELL", "PAGES", "EXAMPLE").list(rules)
}

type ruleRemoveCommand struct {
	Source string `arg:"" help:"A name or an address."`
	ID     string `arg:"" help:"The id that 'rule list' shows."`
	Pages  string `placeholder:"PATTERN" help:"Only the rule for these pages."`
}

func (*ruleRemoveCommand) Help() string {
	return `Example:
  freshet rule remove example.org 5f3a09c2`
}

func (cmd *ruleRemoveCommand) Run(ctx context.Context, a *app.App, c *console) error {
	removed, err := a.Sources.RemoveRule(ctx, cmd.Source, cmd.ID, cmd.Pages)
	for _, rule := range removed {
		err = cmp.Or(err, c.answer(rule, "Removed the rule to %s tell of %s.", ruleWord(rule), rule.ID))
	}
	return err
}

// listDifferences prints what was found in a version, for `diff --all`.
func (c *console) listDifferences(diff pages.Diff) {
	if len(diff.Differences) == 0 {
		c.say("")
		c.say("Nothing was set aside.")
		return
	}
	for _, d := range diff.Differences {
		fate := "set aside"
		if d.Told {
			fate = "told"
		}
		c.say("")
		c.say("%s  %s, %s at %s: %s", d.ID, d.Verdict, fate, timeText(d.Seen), d.Reason)
		c.sides(d)
	}
	c.hint("To overrule one: freshet rule add %s --always ID, or --never ID.", diff.Source)
}

func (c *console) sides(d source.Difference) {
	for line := range strings.Lines(d.Removed) {
		c.say("  - %s", strings.TrimSuffix(line, "\n"))
	}
	for line := range strings.Lines(d.Added) {
		c.say("  + %s", strings.TrimSuffix(line, "\n"))
	}
}
