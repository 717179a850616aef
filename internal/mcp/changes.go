package mcp

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
)

const (
	diffBytes = 1200
	// maxLooks bounds the parts of the log that one call reads.
	maxLooks = 20
	// disorder is how much older an event may be than one that was logged before it.
	disorder = time.Hour
)

type changesInput struct {
	Since  string `json:"since,omitempty" jsonschema:"A time such as 2027-01-05T09:00:00Z, a day in UTC such as 2027-01-05, or an age such as 12h or 7d. Default: 7d."`
	Source string `json:"source,omitempty" jsonschema:"Only this source, by its name."`
	Query  string `json:"query,omitempty" jsonschema:"Only changes that match: words, added:word for a word that is new, or a condition such as offersprice < 20."`
	Limit  int    `json:"limit,omitempty" jsonschema:"Up to 50. Default: 15."`
	Cursor string `json:"cursor,omitempty" jsonschema:"From the answer before, for more."`
}

func listChanges(ctx context.Context, a *app.App, in changesInput, out *answer) error {
	since, err := timeOf(strings.TrimSpace(cmp.Or(in.Since, "7d")), a.Events.Clock.Now())
	if err != nil {
		return err
	}
	request := events.RecentRequest{Query: in.Query, Source: in.Source, Limit: limitOf(in.Limit, 15)}
	if request.Before.UnmarshalText([]byte(cmp.Or(in.Cursor, "0"))) != nil {
		return service.BadCursor(in.Cursor)
	}
	for range maxLooks {
		recent, err := a.Events.Recent(ctx, request)
		if err != nil {
			return err
		}
		request.Before = recent.Older
		for i := range recent.Events {
			if m := &recent.Events[i]; !m.Time.Before(since) {
				describe(m, out)
				request.Limit--
			} else if since.Sub(m.Time) > disorder && !m.Event.Type.Foreign() {
				request.Before = 0
			}
		}
		if request.Before == 0 || request.Limit == 0 {
			break
		}
	}
	if request.Before != 0 {
		out.note("There may be more: pass cursor \"%d\".", request.Before)
	} else if out.quoted.Len() == 0 {
		out.note("No change was logged since %s. list_sources shows whether the sources are being read.", stamp(since))
	}
	return nil
}

func timeOf(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	var age source.Duration
	if age.UnmarshalText([]byte(text)) != nil {
		return time.Time{}, source.Invalidf("since %q is no time: write 2027-01-05T09:00:00Z, 2027-01-05 or 7d", text)
	}
	return now.Add(-time.Duration(age)), nil
}

func describe(m *events.Match, out *answer) {
	e := &m.Event
	out.quote("\n%s %s (%s): %s\n%s", stamp(e.Time), strings.TrimPrefix(string(e.Type), "freshet."), cmp.Or(e.SourceName, e.Source), m.Title, cmp.Or(m.Link, e.Subject))
	if len(m.Lines) > 0 && (e.Data.Diff == "" || len(e.Data.Previous) > 0) {
		out.quote("%s", clip(strings.Join(m.Lines, "\n"), diffBytes/2))
	}
	if e.Data.Diff != "" {
		out.quote("%s", clip(changedLines(e.Data.Diff), diffBytes))
	}
}

// changedLines leaves out a diff's context, and shortens its lines so that a long one does not crowd out the rest.
func changedLines(diff string) string {
	var changed []string
	for line := range strings.Lines(strings.TrimPrefix(diff, "--- before\n+++ after\n")) {
		if line[0] == '+' || line[0] == '-' {
			changed = append(changed, line)
		}
	}
	if whole := strings.Join(changed, ""); len(whole) <= diffBytes {
		return whole
	}
	var brief strings.Builder
	for _, span := range (pages.Diff{Change: event.Change{Diff: diff}}).Words() {
		switch span.Op {
		case pages.SpanAdded:
			brief.WriteString("{+" + clip(span.Text, diffBytes/3) + "+}")
		case pages.SpanRemoved:
			brief.WriteString("[-" + clip(span.Text, diffBytes/3) + "-]")
		default:
			brief.WriteString(middleOut(span.Text))
		}
	}
	return brief.String()
}

// middleOut keeps the ends of unchanged text, which show where a change stands.
func middleOut(text string) string {
	const kept = 60
	if len(text) <= 3*kept {
		return text
	}
	return strings.ToValidUTF8(text[:kept]+" … "+text[len(text)-kept:], "")
}
