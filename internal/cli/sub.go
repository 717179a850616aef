package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
)

type subCommand struct {
	Add    subAddCommand    `cmd:"" help:"Add a subscription, and show what matches now."`
	List   subListCommand   `cmd:"" help:"List the subscriptions."`
	Show   subShowCommand   `cmd:"" help:"Show a subscription's destinations and latest matches."`
	Set    subSetCommand    `cmd:"" help:"Change a subscription."`
	Test   subTestCommand   `cmd:"" help:"Send a sample to each destination."`
	Retry  subRetryCommand  `cmd:"" help:"Send again what was set aside, and try failing destinations now."`
	Secret subSecretCommand `cmd:"" help:"Print or replace the signing secret or the Atom address."`
	Pause  subPauseCommand  `cmd:"" help:"Hold back sending. Matches are kept."`
	Resume subResumeCommand `cmd:"" help:"Send again, also to destinations that paused themselves."`
	Remove subRemoveCommand `cmd:"" help:"Remove a subscription, with whatever it has not sent."`
}

func (*subCommand) Help() string {
	return `A subscription is a standing query. New events that match it go to its destinations, from
"freshet serve" or at the end of each "freshet crawl".

Example:

	freshet sub add phones 'iphone offersprice < 1000' --to telegram:123456789`
}

// subName is the argument that names a subscription.
type subName struct {
	Name string `arg:"" help:"A subscription's name, or NAME@ORG where several organisations use it."`
}

// subFlags are the settings that both add and set take.
type subFlags struct {
	To       []string         `placeholder:"DEST" sep:"none" help:"Where to send: https://…, telegram:CHAT_ID, mailto:ADDRESS, or an address that starts with ntfy, slack, discord, matrix, teams, googlechat, mattermost, signal, gotify, pushover, nats or mqtt. Can be repeated."`
	Org      *string          `placeholder:"ORG" help:"Match only this organisation's events."`
	Secret   *string          `placeholder:"S" help:"The secret that signs webhooks, as whsec_…. Default: a random one."`
	Digest   *source.Duration `placeholder:"D" help:"Gather this long a period into one message for people."`
	Notify   *string          `choices:"enter,every" placeholder:"enter|every" help:"Send an item when it starts to match or a named attribute changes, or send every match. Default: enter for people, every for programs."`
	Template *string          `placeholder:"FILE" help:"A Go template over the event's JSON, for a message's text or a webhook's body. It is copied in."`
	Quiet    *string          `placeholder:"22:00-07:00" help:"Hours in which people's messages wait, to be sent as one summary."`
	Timezone *string          `placeholder:"ZONE" help:"The zone of the quiet hours, such as Europe/Rome. Default: that of the process that sends."`
}

func (f *subFlags) settings() (subscriptions.Settings, error) {
	settings := subscriptions.Settings{
		Org: f.Org, Secret: f.Secret, Digest: f.Digest, Notify: (*subscription.Notify)(f.Notify), Quiet: f.Quiet, Timezone: f.Timezone,
	}
	if f.To != nil {
		settings.To = &f.To
	}
	if f.Template != nil {
		text, err := readText(*f.Template, false)
		if err != nil {
			return settings, problem.In("template", cannotRead(*f.Template, err))
		}
		settings.Template = new(string(charset.Decode([]byte(text), "")))
	}
	return settings, nil
}

type subAddCommand struct {
	Name     string   `arg:"" help:"A name for it."`
	Query    string   `arg:"" help:"What to match, in quotes."`
	Flags    subFlags `embed:""`
	Backfill bool     `help:"Also send what matches now, and what new sources already hold."`
}

func (*subAddCommand) Help() string {
	return `Examples:

	freshet sub add phones 'iphone offersprice < 1000' --to telegram:123456789
	freshet sub add calls 'added:bando' --org trento --to mailto:me@example.org --digest 1d
	freshet sub add mirror '*' --to https://example.org/hook --backfill`
}

func (cmd *subAddCommand) Run(ctx context.Context, a *app.App, c *console) error {
	settings, err := cmd.Flags.settings()
	if err != nil {
		return err
	}
	settings.Name, settings.Query, settings.Backfill = &cmd.Name, &cmd.Query, &cmd.Backfill
	s, err := a.Subscriptions.Add(ctx, settings)
	if err != nil {
		return c.pointAt(cmd.Query, err)
	}
	if err := c.reportSubscription(ctx, a, s, "Added"); err != nil {
		return err
	}
	if len(s.To) == 0 {
		c.hint("It has no destination, so its matches are only listed. Give it one with `%s`.", c.command("sub", "set", s.Ref, "--to", "DEST"))
	} else {
		c.hint("Send a sample with `%s`.", c.command("sub", "test", s.Ref))
	}
	return nil
}

// pointAt shows a person where a query is wrong, above the error that says how.
func (c *console) pointAt(query string, err error) error {
	const widest = 200
	if wrong, ok := errors.AsType[*events.QuerySyntaxError](err); ok && len(query) <= widest {
		c.hint("  %s", strings.ReplaceAll(query, "\n", " "))
		c.hint("  %s^", strings.Repeat(" ", wrong.Column-1))
	}
	return err
}

// reportSubscription prints a subscription whose query is new, with what that finds.
func (c *console) reportSubscription(ctx context.Context, a *app.App, s subscriptions.Subscription, verb string) error {
	p, err := a.Events.Preview(ctx, s.Query, s.Org)
	if err != nil {
		return fmt.Errorf("%s is saved, but what it matches cannot be shown: %w", s.Ref, err)
	}
	s.Warnings = append(s.Warnings, p.Warnings...)
	defer c.warn(s.Warnings)
	if c.json {
		return c.record(struct {
			subscriptions.Subscription
			Now int `json:"matches_now"`
		}{s, p.Now})
	}
	c.say("%s %s: %s", verb, s.Ref, s.Query)
	atLeast := ""
	if p.Partial {
		atLeast = "at least "
	}
	switch {
	case p.Now > 0 && s.Backfill && verb == "Added":
		c.say("Matching now: %s%d, queued for sending.", atLeast, p.Now)
	case p.Now > 0:
		c.say("Matching now: %s%d. Only what is new or changes from here on is sent.", atLeast, p.Now)
	case p.Partial:
		c.say("Nothing matches now in a sample of the archive.")
	default:
		c.say("Nothing matches now.")
	}
	if p.Now == 0 && p.Recent > 0 {
		c.say("Of the latest events it would have matched %d:", p.Recent)
		p.Samples = p.RecentSamples
	}
	for _, m := range p.Samples {
		c.say("  %s", matchText(m))
	}
	return nil
}

func (c *console) warn(warnings []string) {
	for _, warning := range warnings {
		c.complain("warning: %s", warning)
	}
}

type subSetCommand struct {
	Which   subName  `embed:""`
	NewName *string  `name:"name" placeholder:"NAME" help:"A new name."`
	Query   *string  `placeholder:"QUERY" help:"A new query, for the events from now on."`
	Flags   subFlags `embed:""`
	Unset   []string `placeholder:"NAME" enum:"to,org,digest,notify,template,quiet,timezone" help:"Restore the default of to, org, digest, notify, template, quiet or timezone."`
}

func (*subSetCommand) Help() string {
	return `--to replaces the list. A destination that stays keeps its backlog, and a new one takes over
the backlog of the one that it replaces.

Examples:

	freshet sub set phones --query 'iphone offersprice < 900'
	freshet sub set calls --unset digest`
}

func (cmd *subSetCommand) Run(ctx context.Context, a *app.App, c *console) error {
	settings, err := cmd.Flags.settings()
	if err != nil {
		return err
	}
	settings.Name, settings.Query = cmd.NewName, cmd.Query
	settings.Unset(cmd.Unset...)
	if settings == (subscriptions.Settings{}) {
		return source.Invalidf("name something to change, such as --query or --to (see `freshet sub set --help`)")
	}
	s, err := a.Subscriptions.Edit(ctx, cmd.Which.Name, settings)
	switch {
	case err != nil && cmd.Query != nil:
		return c.pointAt(*cmd.Query, err)
	case err != nil:
		return err
	case cmd.Query != nil:
		return c.reportSubscription(ctx, a, s, "Changed")
	}
	defer c.warn(s.Warnings)
	return c.answer(s, "Changed %s.", s.Ref)
}

type subSecretCommand struct {
	Which  subName `embed:""`
	Atom   bool    `help:"The secret Atom address, in place of the signing secret."`
	Rotate bool    `help:"Replace it first. The old signing secret also signs for a day; the old Atom address ends at once."`
}

func (*subSecretCommand) Help() string {
	return `Examples:

	freshet sub secret mirror --rotate
	freshet sub secret phones --atom`
}

func (cmd *subSecretCommand) Run(ctx context.Context, a *app.App, c *console) error {
	secrets, err := a.Subscriptions.Secrets(ctx, cmd.Which.Name, subscriptions.Rotation{Secret: cmd.Rotate && !cmd.Atom, Atom: cmd.Rotate && cmd.Atom})
	if err != nil {
		return err
	}
	if !cmd.Atom {
		return c.answer(secrets, "%s", secrets.Secret)
	}
	if strings.HasPrefix(secrets.AtomURL, "/") {
		defer c.hint("Put the address of `freshet serve` before it.")
	}
	return c.answer(secrets, "%s", secrets.AtomURL)
}

type subPauseCommand struct {
	Which subName `embed:""`
}

func (*subPauseCommand) Help() string {
	return `Example:

	freshet sub pause phones`
}

func (cmd *subPauseCommand) Run(ctx context.Context, a *app.App, c *console) error {
	s, err := a.Subscriptions.Edit(ctx, cmd.Which.Name, subscriptions.Settings{Paused: new(true)})
	if err != nil {
		return err
	}
	return c.answer(s, "Paused %s. Its matches wait until it is resumed.", s.Ref)
}

type subResumeCommand struct {
	Which subName `embed:""`
}

func (*subResumeCommand) Help() string {
	return `What waits is sent by the server, or at the end of the next crawl.

Example:

	freshet sub resume phones`
}

func (cmd *subResumeCommand) Run(ctx context.Context, a *app.App, c *console) error {
	s, err := a.Subscriptions.Edit(ctx, cmd.Which.Name, subscriptions.Settings{Paused: new(false)})
	if err != nil {
		return err
	}
	for _, d := range s.Destinations {
		if d.Dropped.Count > 0 {
			defer c.complain("warning: %s: %s", d.To, droppedText(d.Dropped))
		}
	}
	return c.answer(s, "Resumed %s, with a backlog of %d.", s.Ref, backlogOf(s))
}

type subRemoveCommand struct {
	Which subName `embed:""`
	Yes   bool    `short:"y" hidden:"" help:"Taken as source remove takes it."`
}

func (*subRemoveCommand) Help() string {
	return `Example:

	freshet sub remove phones`
}

func (cmd *subRemoveCommand) Run(ctx context.Context, a *app.App, c *console) error {
	s, err := a.Subscriptions.Get(ctx, cmd.Which.Name)
	if err == nil {
		err = a.Subscriptions.Remove(ctx, s.Ref)
	}
	switch {
	case err != nil:
		return err
	case backlogOf(s) > 0:
		return c.answer(s, "Removed %s, with its backlog of %d.", s.Ref, backlogOf(s))
	}
	return c.answer(s, "Removed %s.", s.Ref)
}
