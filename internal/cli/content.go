package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/weburl"
)

type showCommand struct {
	URL      string    `arg:"" help:"The address of a page or a file."`
	Whose    whoseFlag `embed:""`
	Content  string    `enum:"main,full" default:"main" placeholder:"main|full" help:"The main text, or all of it with menus and footers. Default: main."`
	Markdown bool      `xor:"form" help:"Print Markdown, with links and tables."`
	Raw      bool      `xor:"form" help:"Print the body byte for byte, even with --json."`
	Version  int       `placeholder:"N" help:"An earlier version; the first is 1. Default: the current one."`
}

func (*showCommand) Help() string {
	return `Examples:

	freshet show example.org/about
	freshet show example.org/about --markdown --version 2
	freshet show example.org/report.pdf --raw > report.pdf`
}

func (cmd *showCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if err := checkCount("--version", cmd.Version); err != nil {
		return err
	}
	options := pages.ContentOptions{Version: cmd.Version, Full: cmd.Content == "full", Markdown: cmd.Markdown, Raw: cmd.Raw}
	copies, address := cmd.Whose.page(ctx, a, cmd.URL)
	content, err := copies.Content(ctx, address, options)
	if err != nil {
		return aboutPage(err)
	}
	c.noteOtherAddress(ctx, copies, address, content.URL)
	switch {
	case cmd.Raw:
		_, err = c.out.Write(content.Body)
	case c.json:
		err = c.record(content)
	case content.Text == "" && !options.Full:
		c.hint("The page has no main text. Try --content full, or --raw.")
	default:
		c.text(content.Text)
	}
	return err
}

// noteOtherAddress says so when the page that is stored for an address has another.
func (c *console) noteOtherAddress(ctx context.Context, copies pages.Service, typed, stored string) {
	if address, err := weburl.ParseTyped(typed); err == nil && address.Key() == stored {
		return
	}
	switch asked, err := copies.Why(ctx, typed); {
	case err != nil || asked.URL == stored:
	case asked.DuplicateOf != "":
		c.complain("note: %s is a duplicate, so this is %s", asked.URL, stored)
	default:
		c.complain("note: %s redirects, so this is %s", asked.URL, stored)
	}
}

type diffCommand struct {
	URL     string    `arg:"" help:"The address of a page."`
	Whose   whoseFlag `embed:""`
	Version int       `placeholder:"N" help:"The change that made this version. Default: the last change."`
	All     bool      `help:"Also list each difference that was found, told or set aside, with its id, verdict and reason."`
}

func (*diffCommand) Help() string {
	return `Words are shown in colour on a terminal, unless NO_COLOR is set, and otherwise as
[-removed-]{+added+}.

Examples:

	freshet diff example.org/prices
	freshet diff example.org/prices --all
  freshet diff example.org/prices --version 2 --json`
}

func (cmd *diffCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if err := checkCount("--version", cmd.Version); err != nil {
		return err
	}
	copies, address := cmd.Whose.page(ctx, a, cmd.URL)
	read := copies.Diff
	if cmd.All {
		read = copies.DiffAll
	}
	diff, err := read(ctx, address, cmd.Version)
	if err != nil {
		return aboutPage(err)
	}
	c.noteOtherAddress(ctx, copies, address, diff.URL)
	seen, words := timeText(diff.Seen), diff.Words()
	switch {
	case c.json:
		return c.record(diff)
	case diff.Version == 1 && cmd.Version == 1:
		c.say("Version 1 of %s, seen at %s, is its first.", diff.URL, seen)
	case diff.Version == 1:
		c.say("%s has not changed since it was first seen, at %s.", diff.URL, seen)
	case len(words) == 0:
		c.say("%s changed at %s (version %d), but has no text that shows how.", diff.URL, seen, diff.Version)
	default:
		c.say("%s changed at %s (version %d):", diff.URL, seen, diff.Version)
		c.say("")
		fmt.Fprintln(c.out, strings.TrimSuffix(markWords(words, c.colour()), "\n"))
	}
	if cmd.All {
		c.listDifferences(diff)
	}
	return nil
}

// markWords writes a diff by word. Each line is marked by itself, so that it reads right in a pager
// or after grep. In colour, removed words are also struck out, for those who cannot tell red from green.
func markWords(words []pages.Span, colour bool) string {
	const red, green, faint, reset = "\x1b[31;9m", "\x1b[32m", "\x1b[2m", "\x1b[0m"
	var text strings.Builder
	for _, span := range words {
		var before, after string
		switch {
		case span.Op == pages.SpanRemoved && colour:
			before, after = red, reset
		case span.Op == pages.SpanAdded && colour:
			before, after = green, reset
		case span.Op == pages.SpanGap && colour:
			before, after = faint, reset
		case span.Op == pages.SpanRemoved:
			before, after = "[-", "-]"
		case span.Op == pages.SpanAdded:
			before, after = "{+", "+}"
		}
		for i, line := range strings.Split(printable(span.Text), "\n") {
			if i > 0 {
				text.WriteByte('\n')
			}
			if line != "" {
				text.WriteString(before + line + after)
			}
		}
	}
	return text.String()
}
