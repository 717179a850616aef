package cli

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/source"
)

// maxPagesSampled bounds the search for pages to name in suggestions.
const maxPagesSampled = 5000

// suggest says what to try after a crawl, taking the first source with news as its example.
func (c *console) suggest(ctx context.Context, a *app.App, runs []source.Run) {
	completed := slices.DeleteFunc(slices.Clone(runs), func(run source.Run) bool { return run.Status != source.Completed })
	if len(completed) == 0 {
		return
	}
	run := completed[max(0, slices.IndexFunc(completed, func(run source.Run) bool { return run.New+run.Changed > 0 }))]
	stored, changed, leftOut := samplePages(ctx, a, &run)

	type suggestion struct{ command, purpose string }
	var (
		suggestions []suggestion
		width       int
	)
	offer := func(apt bool, purpose string, words ...string) {
		if apt {
			command := c.command(words...)
			suggestions = append(suggestions, suggestion{command, purpose})
			width = max(width, utf8.RuneCountInString(command))
		}
	}
	offer(true, "list the pages", "pages", run.Source)
	offer(stored != "" && changed == "", "read one", "show", stored)
	offer(changed != "", "see what changed", "diff", changed)
	offer(run.Changed > 1 || run.Changed == 1 && changed == "", "list every change", "events")
	offer(leftOut != "", "learn why it is not indexed", "why", leftOut)
	offer(run.Fresh > 0, "also fetch the "+counted(run.Fresh, "page")+" not yet due", "crawl", run.Source, "--full")
	offer(run.Fresh == 0 && run.Changed == 0, "later, to find changes", "crawl", run.Source)

	c.hint("")
	c.hint("Try next:")
	for _, s := range suggestions {
		c.hint("  %-*s  # %s", width, s.command, s.purpose)
	}
}

// samplePages finds a page that is stored, one that the run changed and one that is not indexed.
func samplePages(ctx context.Context, a *app.App, run *source.Run) (stored, changed, leftOut string) {
	pages, err := a.Pages.All(ctx, run.Source, "")
	if err != nil {
		return "", "", ""
	}
	seen := 0
	for page, err := range pages {
		if seen++; err != nil || seen > maxPagesSampled {
			break
		}
		switch {
		case run.Changed > 0 && changed == "" && page.LastModifiedFrom == source.FromContent && !page.LastModified.Before(run.Started):
			changed = page.URL
		case stored == "" && page.Rendering != "":
			stored = page.URL
		case leftOut == "" && page.Reason != "":
			leftOut = page.URL
		}
	}
	return stored, changed, leftOut
}
