package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/pages"
)

type searchCommand struct {
	Query   []string `arg:"" optional:"" help:"Words that must all occur. Also \"a phrase\", start*, this OR that, -without."`
	Source  string   `placeholder:"SOURCE" help:"Search only this source."`
	Org     string   `placeholder:"ORG" help:"Search only this organisation's sources."`
	Limit   int      `placeholder:"N" help:"Print up to N results. Default: 20; at most 1000."`
	Rebuild bool     `help:"Make the index again from the archive first."`
}

func (*searchCommand) Help() string {
	return `Case and accents are ignored. The best match comes first.

Examples:

	freshet search opening hours
	freshet search '"open call" grant* -closed' --source example.org
	freshet search --rebuild`
}

func (cmd *searchCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if err := checkCount("--limit", cmd.Limit); err != nil {
		return err
	}
	if cmd.Rebuild {
		if err := c.explainingDelay("Indexing…", func() error { return a.Pages.RebuildIndex(ctx) }); err != nil {
			return err
		}
		if c.hint("The index is rebuilt."); len(cmd.Query) == 0 {
			return nil
		}
	}
	var results pages.SearchResults
	err := c.explainingDelay("Indexing what is new since the last search…", func() (err error) {
		results, err = a.Pages.Search(ctx, pages.SearchRequest{Query: strings.Join(cmd.Query, " "), Source: cmd.Source, Org: cmd.Org, Limit: cmd.Limit})
		return err
	})
	if err != nil {
		return err
	}
	for i, hit := range results.Items {
		if !c.json {
			printHit(c, &hit, i == 0)
		} else if err := c.record(hit); err != nil {
			return err
		}
	}
	if len(results.Items) == 0 {
		c.hint("Nothing was found.")
	} else if results.Next != "" {
		c.hint("There are more: raise --limit.")
	}
	return nil
}

func printHit(c *console, hit *pages.Hit, first bool) {
	if !first {
		c.say("")
	}
	about := hit.Source
	if hit.Kind != event.KindPage {
		about += ", " + hit.Kind
	}
	c.say("%s (%s)", cmp.Or(hit.Title, "Untitled"), about)
	if hit.URL != "" {
		c.say("  %s", hit.URL)
	}
	var snippet strings.Builder
	for _, span := range hit.Snippet {
		if span.Match && c.colour() {
			snippet.WriteString("\x1b[1m" + oneLine(span.Text) + "\x1b[0m")
		} else {
			snippet.WriteString(oneLine(span.Text))
		}
	}
	if snippet.Len() > 0 {
		fmt.Fprintln(c.out, " ", snippet.String())
	}
}

// explainingDelay runs work, and tells a person what it is if it takes long.
func (c *console) explainingDelay(note string, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-time.After(time.Second):
		c.hint("%s", note)
		return <-done
	}
}
