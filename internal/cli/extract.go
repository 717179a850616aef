package cli

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
)

type extractCommand struct {
	Inputs  []string       `arg:"" name:"input" help:"A file, which may be gzipped, an address, or - for standard input."`
	URL     string         `placeholder:"BASE" help:"The address that relative links start from. Default: the page's own."`
	Render  *source.Render `choices:"auto,always,never" placeholder:"MODE" help:"Whether an address is read in a browser: auto, always or never. Default: auto."`
	Text    textFlags      `embed:""`
	Request requestFlags   `embed:""`
}

// requestFlags say how an address is asked for, as the settings of the same names do.
type requestFlags struct {
	Header  []string         `placeholder:"'Name: value'" sep:"none" help:"* A header to send, to the address's own host only."`
	Method  *source.Method   `placeholder:"GET|POST" help:"Default: GET, or POST with --body."`
	Body    *string          `placeholder:"TEXT" help:"What a POST sends."`
	SignIn  *string          `placeholder:"FILE" help:"Browser steps that open a session."`
	Steps   *string          `placeholder:"FILE" help:"Browser steps to take before the page is read."`
	Timeout *source.Duration `placeholder:"D" help:"The limit for one request. Default: 30s."`
}

func (f *requestFlags) request() (pages.Request, error) {
	flags := settingFlags{source.Choices{Headers: f.Header, Method: f.Method, Body: f.Body, SignIn: f.SignIn, Steps: f.Steps, Timeout: f.Timeout}}
	choices, err := flags.choices()
	return pages.RequestIn(choices), err
}

// textFlags correct the main text by hand.
type textFlags struct {
	Select     []string `placeholder:"SELECTOR" sep:"none" help:"* Take the main text from these elements: CSS, or xpath:EXPR."`
	Ignore     []string `placeholder:"SELECTOR" sep:"none" help:"* Leave these elements out of the main text."`
	IgnoreText []string `placeholder:"REGEX" sep:"none" help:"* Leave matching text out of the main text."`
	JQ         string   `name:"jq" placeholder:"EXPR" help:"What to keep of a JSON document, such as .ticket."`
}

func (*extractCommand) Help() string {
	return `It shows the text of a page or a document, and lists items and JSON values with the attributes
that a subscription can name. Use it also to try --jq, and --select, --ignore and --ignore-text,
which can be repeated (*), before saving them to a source. With --json it also lists the links.

Examples:

	freshet extract example.org/about --ignore .related
	freshet extract saved/*.html fees.pdf --json
	freshet extract - --url https://example.org/ < page.html`
}

func (cmd *extractCommand) Run(ctx context.Context, a *app.App, c *console) error {
	options := pages.ExtractOptions{Base: cmd.URL, Select: cmd.Text.Select, Ignore: cmd.Text.Ignore, IgnoreText: cmd.Text.IgnoreText, JQ: cmd.Text.JQ, Render: cmd.Render}
	var err error
	if options.Request, err = cmd.Request.request(); err != nil {
		return err
	}
	// A wrong flag is reported once, before any input is read.
	if err := options.Check(); err != nil {
		return err
	}
	var outcome error
	for _, input := range cmd.Inputs {
		page, err := unlessInterrupted(ctx, func() (pages.Extraction, error) { return extractInput(ctx, a, c, input, options) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(err, pages.ErrSignInRefused) && len(cmd.Inputs) > 1 {
			return err // a wrong password is tried once
		}
		if err != nil {
			c.complain("%v", err)
			outcome = reportedError{ExitFailed}
		} else if err := c.extraction(&page); err != nil {
			return err
		}
	}
	return outcome
}

func extractInput(ctx context.Context, a *app.App, c *console, input string, options pages.ExtractOptions) (pages.Extraction, error) {
	if input == "-" {
		return a.Pages.Extract(ctx, input, c.In, options)
	}
	file, err := os.Open(input)
	switch {
	case err == nil:
		defer file.Close()
		return a.Pages.Extract(ctx, input, file, options)
	case strings.Contains(input, "://"), errors.Is(err, fs.ErrNotExist) && startsWithHost(input):
		return a.Pages.ExtractURL(ctx, input, options)
	}
	return pages.Extraction{}, cannotRead(input, err)
}

// startsWithHost tells an address without a scheme from the name of a file that is missing.
func startsWithHost(input string) bool {
	first, _, _ := strings.Cut(input, "/")
	switch strings.ToLower(path.Ext(first)) {
	case ".html", ".htm", ".xhtml", ".xml", ".txt", ".json", ".pdf", ".gz", ".csv", ".tsv", ".ics", ".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp":
		return false
	}
	return first == "localhost" || strings.ContainsAny(first, ".:") && first[0] != '.'
}

func (c *console) extraction(page *pages.Extraction) error {
	if c.json {
		return c.record(page)
	}
	for _, warning := range page.Warnings {
		c.complain("%s: warning: %s", page.Input, warning)
	}
	c.field("input", page.Input)
	c.field("title", page.Title)
	c.field("language", page.Language)
	if page.RenderingWhy != "" {
		c.field("rendering", page.Rendering+": "+page.RenderingWhy)
	}
	c.field("links", nonZero(len(page.Links)))
	c.field("feeds", page.Feeds...)
	c.field("items", nonZero(len(page.Items)))
	if page.Text != "" {
		c.say("")
		c.text(page.Text)
	}
	for i := range page.Items {
		c.attributes(page.Items[i].Kind+" ("+string(page.Items[i].Format)+")", page.Items[i].Attributes)
	}
	if len(page.Values) > 0 {
		c.attributes("Values", page.Values)
	}
	c.say("")
	return c.out.Flush()
}

// attributes lists those that a query can name, each value on a line.
func (c *console) attributes(heading string, attributes event.Attributes) {
	const maxShown = 100
	c.say("")
	c.say("%s", heading)
	names := slices.Sorted(maps.Keys(attributes))
	width := 0
	for _, name := range names {
		width = max(width, len(name))
	}
	for _, name := range names {
		label := name
		for _, value := range attributes[name] {
			c.say("  %-*s  %s", width, label, excerpt(value, maxShown))
			label = ""
		}
	}
}
