package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
)

type eventsCommand struct {
	Query  string         `arg:"" optional:"" help:"Print only the events that match, as a subscription would. Put it in quotes."`
	After  event.Sequence `placeholder:"SEQUENCE" help:"Start after this event. Default: at the oldest that is kept."`
	Follow bool           `help:"Wait for new events at the end."`
	Limit  int            `placeholder:"N" help:"Stop after N events. Default: no limit."`
}

func (*eventsCommand) Help() string {
	return `With --json, each line is a CloudEvent. A baseline event records a page that was already there
when Freshet first looked.

Examples:

	freshet events
	freshet events 'kind = Product dropped(offersprice, 10%)'
	freshet events --after 412 --follow --json`
}

func (cmd *eventsCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if err := checkCount("--limit", cmd.Limit); err != nil {
		return err
	}
	// Followed rows are printed one by one, so the widest type is allowed for from the start.
	typeHeading := fmt.Sprintf("%-*s", len("page.created (baseline)"), "TYPE")
	table := newTable(c, eventCells, "SEQUENCE", "TIME", typeHeading, "SOURCE", "SUBJECT")
	for e, err := range a.Events.Read(ctx, events.Request{Query: cmd.Query, After: cmd.After, Follow: cmd.Follow}) {
		if err == nil {
			err = table.add(e)
		}
		if err == nil && cmd.Follow {
			err = table.flush()
		}
		if err != nil || table.count == cmd.Limit {
			return cmp.Or(table.flush(), c.pointAt(cmd.Query, err))
		}
	}
	switch {
	case table.count > 0:
	case cmd.Query != "":
		return explainNoMatch(ctx, a, c, cmd.Query)
	case cmd.After > 0:
		c.hint("There are no events after %d.", cmd.After)
	default:
		c.hint("There are no events.")
	}
	return table.flush()
}

// explainNoMatch tells a person how a query was read, and which of its attributes are unknown.
func explainNoMatch(ctx context.Context, a *app.App, c *console, query string) error {
	if !c.ErrIsTerminal {
		return nil
	}
	p, err := a.Events.Preview(ctx, query, "")
	if err == nil {
		c.hint("No event matches %s", p.Text)
		c.warn(p.Warnings)
	}
	return err
}

func eventCells(e *event.Event) []string {
	kind := strings.TrimPrefix(string(e.Type), "freshet.")
	if e.Baseline {
		kind += " (baseline)"
	}
	subject := cmp.Or(e.Subject, e.Source)
	if e.ItemID != "" || len(e.Data.Previous) > 0 { // a page may hold many
		subject = strings.TrimSpace(subject + " " + itemText(e))
	}
	if e.Data.Reason != "" {
		subject += " (" + e.Data.Reason + ")"
	}
	return []string{strconv.FormatInt(int64(e.Sequence), 10), timeText(e.Time), kind, e.SourceName, subject}
}
