package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

type sourceCommand struct {
	Add    sourceAddCommand    `cmd:"" help:"Add a source without reading it yet."`
	List   sourceListCommand   `cmd:"" help:"List the sources."`
	Show   sourceShowCommand   `cmd:"" help:"Show a source's state, learned pace and settings."`
	Set    sourceSetCommand    `cmd:"" help:"Change settings."`
	Pause  sourcePauseCommand  `cmd:"" help:"Leave sources out of a crawl that does not name them."`
	Resume sourceResumeCommand `cmd:"" help:"Undo a pause."`
	Remove sourceRemoveCommand `cmd:"" help:"Delete a source and its pages."`
}

func (*sourceCommand) Help() string {
	return `A source is a site or a single page that Freshet watches. Commands take its name or its address.

Examples:

	freshet source add example.org/docs/ --name docs
	freshet source set docs --files pdf`
}

type sourceAddCommand struct {
	Address  string       `arg:"" help:"The home page of a site, a folder in it, one page, a feed, t.me/CHANNEL or @user@host."`
	Settings settingFlags `embed:"" group:"settings"`
}

func (*sourceAddCommand) Help() string {
	return `The address must answer, unless --kind is given. A site that overlaps another is refused.

Examples:

	freshet source add example.org --exclude /calendar/
	freshet source add example.org/prices --kind page --name prices`
}

func (cmd *sourceAddCommand) Run(ctx context.Context, a *app.App, c *console) error {
	choices, err := cmd.Settings.choices()
	if err != nil {
		return err
	}
	s, err := a.Sources.Add(ctx, sources.NewSource{Address: cmd.Address, Choices: choices, CheckRobots: true})
	if err != nil {
		return err
	}
	if s.Failure != "" {
		c.complain("warning: its runs are going to fail: %s", s.Failure)
	}
	if c.json {
		return c.record(s)
	}
	c.say("Added %s.", s.Name)
	c.outline(&s)
	c.hint("Read it now with `%s`.", c.command("crawl", s.Name))
	return nil
}

// outline prints what is watched, and how closely.
func (c *console) outline(s *sources.Source) {
	c.field("url", s.URL)
	c.field("kind", string(s.Kind))
	c.field("scope", s.Scope)
	switch s.Schedule {
	case source.ScheduleOff:
		c.field("longest delay", "no limit, as the schedule is off")
	case "":
		c.field("longest delay", delayText(s.LongestDelay)+", while a server runs")
	default:
		delay := delayText(s.LongestDelay)
		if s.SpareDelay > 0 && s.SpareDelay < s.LongestDelay {
			delay = fmt.Sprintf("%s for a site of up to %s, else %s", delayText(s.SpareDelay), counted(s.SpareChecks, "page"), delay)
		}
		c.field("longest delay", delay+", if crawls keep to the schedule "+s.Schedule)
	}
}

// delayText rounds a long delay to days, as a change of the clocks makes it an odd number of hours.
func delayText(delay source.Duration) string {
	if delay > 3*source.Day {
		delay = source.Duration(time.Duration(delay).Round(time.Duration(source.Day)))
	}
	return delay.String()
}

type sourceListCommand struct {
	Tag string `placeholder:"NAME" help:"Only the sources with this tag."`
}

func (*sourceListCommand) Help() string {
	return `Example:

	freshet source list --json`
}

func (cmd *sourceListCommand) Run(ctx context.Context, a *app.App, c *console) error {
	all, err := a.Sources.All(ctx)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		c.hint("There are no sources yet. Add one with `%s`.", c.command("crawl", "ADDRESS"))
	}
	if cmd.Tag != "" {
		all = slices.DeleteFunc(all, func(s sources.Source) bool { return !source.HasTag(s.Tags, cmd.Tag) })
	}
	cells := func(s sources.Source) []string {
		var last source.Run
		if s.LastRun != nil {
			last = *s.LastRun
		}
		return []string{s.Name, string(s.Kind), s.Org, stateText(&s), timeText(last.Started), string(last.Status), s.URL, strings.Join(s.Tags, ", ")}
	}
	return newTable(c, cells, "NAME", "KIND", "ORG", "STATE", "LAST RUN", "STATUS", "URL", "TAGS").list(all)
}

func stateText(s *sources.Source) string {
	switch {
	case s.Paused:
		return "paused"
	case s.Failing:
		return "failing"
	}
	return "active"
}

type sourceShowCommand struct {
	Source string `arg:"" help:"A name or an address."`
}

func (*sourceShowCommand) Help() string {
	return `The values of headers are hidden.

Example:

	freshet source show example.org`
}

func (cmd *sourceShowCommand) Run(ctx context.Context, a *app.App, c *console) error {
	s, err := a.Sources.Get(ctx, cmd.Source)
	if err != nil {
		return err
	}
	if c.json {
		return c.record(s)
	}
	c.field("name", s.Name)
	c.outline(&s)
	if !s.NextRun.IsZero() {
		c.field("next run", timeText(s.NextRun))
	}
	c.field("state", stateText(&s), c.onThisData(s.Failure))
	var counts []string
	for _, state := range slices.Sorted(maps.Keys(s.Pages)) {
		counts = append(counts, fmt.Sprintf("%d %s", s.Pages[state], state))
	}
	c.field("pages", strings.Join(counts, ", "))
	if run := s.LastRun; run != nil {
		c.field("last run", timeText(run.Started)+", "+string(run.Status), strings.TrimPrefix(run.Error, s.Failure))
	}
	c.push(s.Push)
	if s.Pace != nil {
		c.pace(s.Pace)
	}
	c.say("")
	c.settings(&s.Settings)
	return nil
}

func (c *console) pace(p *sources.Pace) {
	const maxNamed = 5
	c.field("pace", limitText(p.Limit))
	if p.Cluster == nil {
		return
	}
	others := slices.DeleteFunc(slices.Clone(p.Cluster.Hosts), func(host string) bool { return host == p.Host })
	names := strings.Join(others[:min(len(others), maxNamed)], ", ")
	if len(others) > maxNamed {
		names += fmt.Sprintf(" and %d more", len(others)-maxNamed)
	}
	c.field("shared with", names)
	c.field("shared pace", limitText(p.Cluster.Limit))
}

func limitText(l sources.Limit) string {
	text := counted(l.Concurrency, "request") + " at once"
	if l.Rate > 0 {
		text += fmt.Sprintf(", %g a second", l.Rate)
	}
	return text
}

// selectionFlags name the sources that a command edits.
type selectionFlags struct {
	Sources []string `arg:"" optional:"" name:"source" help:"Names or addresses."`
	All     bool     `xor:"selection" help:"Every source."`
	InOrg   string   `xor:"selection" placeholder:"ORG" help:"Every source of this organisation."`
	Tagged  string   `xor:"selection" placeholder:"NAME" help:"Every source with this tag."`
}

func (f *selectionFlags) selection() service.Selection {
	return service.Selection{Refs: f.Sources, All: f.All, Org: f.InOrg, Tag: f.Tagged}
}

// edited reports the outcome of an edit, such as "Paused".
func (c *console) edited(outcome string, edited []sources.Source, err error) error {
	for _, s := range edited {
		if err := c.answer(s, "%s %s.", outcome, s.Name); err != nil {
			return err
		}
	}
	return err
}

type sourceSetCommand struct {
	Which     selectionFlags `embed:""`
	Unset     []string       `placeholder:"NAME" sep:"none" help:"Restore the default of this setting. Can be repeated."`
	AddTag    []string       `placeholder:"NAME" help:"Add this tag, and keep the others. Can be repeated."`
	RemoveTag []string       `placeholder:"NAME" help:"Remove this tag. Can be repeated."`
	DryRun    bool           `help:"Save nothing, and say how many pages would leave the index."`
	Settings  settingFlags   `embed:"" group:"settings"`
}

func (*sourceSetCommand) Help() string {
	return `A flag that can be repeated replaces its whole list. Settings apply from the next run.

Examples:

	freshet source set example.org --exclude /tags/ --exclude '*?sort='
	freshet source set --in-org council --files pdf
	freshet source set --all --unset max-pages`
}

func (cmd *sourceSetCommand) Run(ctx context.Context, a *app.App, c *console) error {
	choices, err := cmd.Settings.choices()
	if err != nil {
		return err
	}
	change := sources.Change{Choices: choices, Unset: cmd.Unset, AddTags: cmd.AddTag, RemoveTags: cmd.RemoveTag, DryRun: true}
	edited, err := a.Sources.Edit(ctx, cmd.Which.selection(), change)
	for i := range edited {
		c.noteDrops(edited[i].Name, edited[i].Drops)
	}
	if change.DryRun = cmd.DryRun; cmd.DryRun || err != nil {
		return c.edited("Would change", edited, err)
	}
	edited, err = a.Sources.Edit(ctx, cmd.Which.selection(), change)
	return c.edited("Changed", edited, err)
}

func (c *console) noteDrops(name string, pages int) {
	if pages > 0 {
		c.complain("note: these settings take %s of %s out of the index; putting them back restores those, with their history", counted(pages, "page"), name)
	}
}

type sourcePauseCommand struct {
	Which selectionFlags `embed:""`
}

func (*sourcePauseCommand) Help() string {
	return `Example:

	freshet source pause example.org`
}

func (cmd *sourcePauseCommand) Run(ctx context.Context, a *app.App, c *console) error {
	sources, err := a.Sources.SetPaused(ctx, cmd.Which.selection(), true)
	return c.edited("Paused", sources, err)
}

type sourceResumeCommand struct {
	Which selectionFlags `embed:""`
}

func (*sourceResumeCommand) Help() string {
	return `Example:

	freshet source resume --all`
}

func (cmd *sourceResumeCommand) Run(ctx context.Context, a *app.App, c *console) error {
	sources, err := a.Sources.SetPaused(ctx, cmd.Which.selection(), false)
	return c.edited("Resumed", sources, err)
}

type sourceRemoveCommand struct {
	Source string `arg:"" help:"A name or an address."`
	Yes    bool   `short:"y" help:"Do not ask. Needed where there is no terminal."`
}

func (*sourceRemoveCommand) Help() string {
	return `Its events stay in the log, which also records the removal of each page.

Example:

	freshet source remove example.org --yes`
}

func (cmd *sourceRemoveCommand) Run(ctx context.Context, a *app.App, c *console) error {
	s, err := a.Sources.Get(ctx, cmd.Source)
	if err != nil {
		return err
	}
	if !cmd.Yes {
		if err := c.confirmRemoval(ctx, &s); err != nil {
			return err
		}
	}
	if err := a.Sources.Remove(ctx, s.Name); err != nil {
		return err
	}
	return c.answer(s, "Removed %s.", s.Name)
}

func (c *console) confirmRemoval(ctx context.Context, s *sources.Source) error {
	total := 0
	for _, n := range s.Pages {
		total += n
	}
	pages := counted(total, "page")
	if !c.InIsTerminal || !c.ErrIsTerminal {
		return source.Invalidf("removing %s deletes its %s for good: add --yes to go ahead", s.Name, pages)
	}
	yes, err := c.confirm(ctx, fmt.Sprintf("Remove %s and delete its %s for good?", s.Name, pages))
	if err == nil && !yes {
		return errors.New("nothing was removed")
	}
	return err
}
