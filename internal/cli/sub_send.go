package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/subscriptions"
)

type subTestCommand struct {
	Which subName `embed:""`
}

func (*subTestCommand) Help() string {
	return `The sample is a made-up price drop. What a template makes of it is printed first. The exit
status is 1 unless every destination takes it.

Example:

	freshet sub test phones`
}

func (cmd *subTestCommand) Run(ctx context.Context, a *app.App, c *console) error {
	s, err := a.Subscriptions.Get(ctx, cmd.Which.Name)
	if err != nil {
		return err
	}
	if s.Template != "" && (!c.json || len(s.To) == 0) {
		if err := c.previewTemplate(ctx, a, &s); err != nil || len(s.To) == 0 {
			return err
		}
	}
	results, err := a.Subscriptions.Test(ctx, s.Ref)
	if err != nil {
		return err
	}
	err = newTable(c, func(r subscriptions.DeliveryResult) []string { return []string{r.Destination, cmp.Or(r.Error, "sent")} }, "TO", "RESULT").list(results)
	return cmp.Or(err, failureAmong(results))
}

func (c *console) previewTemplate(ctx context.Context, a *app.App, s *subscriptions.Subscription) error {
	w, err := a.Subscriptions.PreviewTemplate(ctx, s.Name, s.Template)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.record(w)
	case w.IsText():
		c.field("Message", strings.Split(w.Text, "\n")...)
	default:
		c.field("Content-Type", w.ContentType)
		c.field("Body", strings.Split(w.Body, "\n")...)
	}
	return nil
}

func failureAmong(results []subscriptions.DeliveryResult) error {
	if slices.ContainsFunc(results, func(r subscriptions.DeliveryResult) bool { return r.Error != "" || r.SetAside > 0 }) {
		return reportedError{ExitFailed}
	}
	return nil
}

type subRetryCommand struct {
	Which subName `embed:""`
}

func (*subRetryCommand) Help() string {
	return `It sends for some seconds, and leaves the rest to the server or the next crawl. The exit status
is 1 if a destination fails or rejects something again.

Example:

	freshet sub retry phones`
}

func (cmd *subRetryCommand) Run(ctx context.Context, a *app.App, c *console) error {
	results, err := a.Subscriptions.Retry(ctx, cmd.Which.Name)
	if err != nil {
		return err
	}
	if len(results) == 0 && !c.json {
		c.say("Nothing is due, or the server is sending it already.")
	}
	err = newTable(c, func(r subscriptions.DeliveryResult) []string {
		return []string{r.Destination, strconv.Itoa(r.Delivered), strconv.Itoa(r.SetAside), cmp.Or(r.Error, r.Rejection)}
	}, "TO", "DELIVERED", "SET ASIDE", "CAUSE").list(results)
	return cmp.Or(err, failureAmong(results))
}

// deliver ends a crawl. A destination's trouble is a warning, as nothing is lost by it.
func (c *console) deliver(ctx context.Context, a *app.App) error {
	const maxWarnings = 20
	results, err := a.Subscriptions.Deliver(ctx)
	delivered, troubled := 0, 0
	for _, r := range results {
		if delivered += r.Delivered; r.Error == "" && r.SetAside == 0 {
			continue
		}
		switch troubled++; {
		case troubled > maxWarnings:
		case r.Paused:
			c.complain("%s: warning: %s is paused, and keeps its backlog until `%s`: %s",
				r.Subscription, r.Destination, c.command("sub", "resume", r.Subscription), r.Error)
		case r.Error != "":
			c.complain("%s: warning: %s will be tried again: %s", r.Subscription, r.Destination, r.Error)
		default:
			c.complain("%s: warning: %d set aside until `%s`: %s", r.Subscription, r.SetAside, c.command("sub", "retry", r.Subscription), r.Rejection)
		}
	}
	if troubled > maxWarnings {
		c.complain("warning: %d more destinations have trouble: see `%s`", troubled-maxWarnings, c.command("sub", "list"))
	}
	if delivered > 0 {
		c.hint("Matches delivered: %d.", delivered)
	}
	return err
}
