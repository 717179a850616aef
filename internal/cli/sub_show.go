package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/subscription"
)

type subListCommand struct{}

func (*subListCommand) Help() string {
	return `Example:

	freshet sub list`
}

func (*subListCommand) Run(ctx context.Context, a *app.App, c *console) error {
	table := newTable(c, func(s subscriptions.Subscription) []string {
		return []string{s.Ref, subscriptionStatus(s), strconv.Itoa(backlogOf(s)), strings.Join(s.To, " "), s.Query}
	}, "NAME", "STATUS", "BACKLOG", "TO", "QUERY")
	for cursor := ""; ; {
		part, err := a.Subscriptions.List(ctx, cursor, rowsHeld)
		if err == nil {
			err = table.list(part.Items)
		}
		if cursor = part.Next; err != nil || cursor == "" {
			if err == nil && table.count == 0 {
				c.hint("There are no subscriptions. Add one with `%s`.", c.command("sub", "add", "NAME", "QUERY", "--to", "DEST"))
			}
			return err
		}
	}
}

func backlogOf(s subscriptions.Subscription) (total int) {
	for _, d := range s.Destinations {
		total += d.Backlog
	}
	return total
}

func subscriptionStatus(s subscriptions.Subscription) string {
	has := func(is func(subscriptions.Destination) bool) bool { return slices.ContainsFunc(s.Destinations, is) }
	switch {
	case s.Paused:
		return "paused"
	case has(func(d subscriptions.Destination) bool { return d.Status == "paused" }):
		return "destination paused"
	case has(func(d subscriptions.Destination) bool { return d.Status == "failing" }):
		return "failing"
	case has(func(d subscriptions.Destination) bool { return d.SetAside > 0 }):
		return "some set aside"
	}
	return "ok"
}

func matchText(m events.Match) string {
	return fmt.Sprintf("%s  [%s]", strings.TrimSpace(m.Title+"  "+m.Link), strings.Join(m.Why, "; "))
}

type subShowCommand struct {
	Which subName `embed:""`
	Limit int     `placeholder:"N" default:"10" help:"How many matches and set-aside events to list, at most 500. Default: 10."`
}

func (*subShowCommand) Help() string {
	return `Example:

	freshet sub show phones`
}

func (cmd *subShowCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if err := checkCount("--limit", cmd.Limit); err != nil {
		return err
	}
	s, err := a.Subscriptions.Get(ctx, cmd.Which.Name)
	if err != nil {
		return err
	}
	matches, err := a.Subscriptions.Matches(ctx, s.Ref, "", cmd.Limit)
	if err != nil {
		return err
	}
	aside, err := a.Subscriptions.Deliveries(ctx, s.Ref, subscription.SetAside, "", cmd.Limit)
	if err != nil {
		return err
	}
	if c.json {
		return c.record(struct {
			subscriptions.Subscription
			SetAside []subscriptions.Delivery `json:"set_aside"`
			Matches  []events.Match           `json:"matches"`
		}{s, aside.Items, matches.Items})
	}
	c.field("Name", s.Name)
	c.field("Organisation", s.Org)
	c.field("Query", s.Query)
	c.field("Status", subscriptionStatus(s))
	c.field("Notify", string(s.Notify))
	if s.Digest > 0 {
		c.field("Digest", s.Digest.String())
	}
	if s.Quiet != "" {
		c.field("Quiet", strings.TrimSpace(s.Quiet+" "+s.Timezone))
	}
	c.field("Template", strings.Split(s.Template, "\n")...)
	c.field("Created", timeText(s.Created))
	for _, d := range s.Destinations {
		c.field("To", c.describeDestination(s, d)...)
	}
	var lines []string
	for _, d := range aside.Items {
		lines = append(lines, fmt.Sprintf("%s  %s (event %s): %s", timeText(d.Time), d.Title, d.EventID, d.Cause))
	}
	if lines != nil {
		c.field("Set aside", append(lines, fmt.Sprintf("`%s` sends them again", c.command("sub", "retry", s.Ref)))...)
	}
	lines = nil
	for _, m := range matches.Items {
		lines = append(lines, timeText(m.Time)+"  "+matchText(m))
	}
	c.field("Latest matches", lines...)
	return nil
}

func (c *console) describeDestination(s subscriptions.Subscription, d subscriptions.Destination) []string {
	lines := []string{fmt.Sprintf("%s: %d delivered, %d waiting, %d set aside", d.To, d.Delivered, d.Backlog, d.SetAside)}
	switch d.Status {
	case "paused":
		lines = append(lines, "  paused: "+d.Cause, fmt.Sprintf("  the backlog is kept until `%s`", c.command("sub", "resume", s.Ref)))
	case "failing":
		lines = append(lines, fmt.Sprintf("  failing since %s: %s", timeText(d.FailingSince), d.Cause))
	}
	if d.Dropped.Count > 0 {
		lines = append(lines, "  "+droppedText(d.Dropped))
	}
	if !d.NextAttempt.IsZero() {
		lines = append(lines, "  next attempt at "+timeText(d.NextAttempt))
	}
	return lines
}

func droppedText(d subscription.Dropped) string {
	return fmt.Sprintf("%d dropped between %s and %s, while it was paused with a backlog of %d or more",
		d.Count, timeText(d.First), timeText(d.Last), subscription.MaxPausedBacklog)
}
