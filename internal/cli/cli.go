// Package cli is Freshet's command line: it parses a command, calls app, and prints the answer.
//
// A command is a struct of flags with a Run method, listed in commands, and its examples are what
// its Help method returns.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/source"
)

// Streams are the standard streams, and which of them a person is at.
type Streams struct {
	In                                         io.Reader
	Out, Err                                   io.Writer
	InIsTerminal, OutIsTerminal, ErrIsTerminal bool
}

// Env is what a command knows of its process.
type Env struct {
	Version string
	Getenv  func(name string) string
}

type commands struct {
	Globals globals `embed:"" group:"global"`

	Crawl    crawlCommand    `cmd:"" help:"Read sources now, and report what changed."`
	Source   sourceCommand   `cmd:"" help:"Add, list, change and remove sources."`
	Override overrideCommand `cmd:"" help:"Make exceptions for a page or a path."`
	Rule     ruleCommand     `cmd:"" help:"Always, or never, tell of changes in one place of a page."`
	Stop     stopCommand     `cmd:"" help:"Stop a source's run."`
	Runs     runsCommand     `cmd:"" help:"List runs, the latest first."`
	Pages    pagesCommand    `cmd:"" help:"List a source's pages."`
	Page     pageCommand     `cmd:"" help:"Erase a page."`
	Show     showCommand     `cmd:"" help:"Print a stored page."`
	Diff     diffCommand     `cmd:"" help:"Show a page's last change."`
	Why      whyCommand      `cmd:"" help:"Say why a page is or is not indexed, and when it is due."`
	Extract  extractCommand  `cmd:"" help:"Show what Freshet sees in a page or feed, without storing it."`
	Events   eventsCommand   `cmd:"" help:"Print the event log, oldest first."`
	Sub      subCommand      `cmd:"" help:"Subscribe to the events that match a query."`
	Telegram telegramCommand `cmd:"" help:"Link Telegram chats to the bot."`

	Search  searchCommand  `cmd:"" help:"Find pages and items by their words."`
	Export  exportCommand  `cmd:"" help:"Write out pages as JSON Lines, Markdown, WARC or CSV, or sources as OPML."`
	Mirror  mirrorCommand  `cmd:"" help:"Keep outside search indexes in step."`
	Import  importCommand  `cmd:"" help:"Add the sources in a list, a table, or another watcher's file."`
	Backup  backupCommand  `cmd:"" help:"Save everything to one file, also while a server runs."`
	Restore restoreCommand `cmd:"" help:"Fill empty stores from a backup."`

	Demo  demoCommand  `cmd:"" help:"Watch a changing sample site, shop and feed, with the dashboard."`
	Serve serveCommand `cmd:"" help:"Run on schedule, deliver, and answer the API."`
	MCP   mcpCommand   `cmd:"" name:"mcp" help:"Let an assistant search and read, by the Model Context Protocol."`
	Token tokenCommand `cmd:"" help:"Make and revoke the tokens of the API."`

	Completion completionCommand `cmd:"" help:"Print a shell's completion script."`
	Complete   completeCommand   `cmd:"" hidden:""`
	Man        manCommand        `cmd:"" hidden:""`
}

// configurer is a command whose flags bear on how app is set up.
type configurer interface {
	configure(*app.Config, *console) error
}

const description = `Freshet keeps a copy of web sites and reports what changes in them.

Examples:

	freshet demo                     # see it at work on a sample site
	freshet crawl example.org        # copy a site; run it again for the changes
	freshet pages example.org
	freshet diff example.org/prices
	freshet --version`

// Main runs one command and returns its exit status.
func Main(ctx context.Context, args []string, streams Streams, env Env) int {
	c := newConsole(streams, env)
	err := run(ctx, args, c)
	if flushErr := c.out.Flush(); err == nil {
		err = flushErr
	}
	return c.exit(ctx, err)
}

func run(ctx context.Context, args []string, c *console) (err error) {
	var line commands
	command, err := parse(&line, args, c)
	if command == nil {
		return err
	}
	line.Globals.handOverProxy(command)
	config, err := line.Globals.config(c.env)
	if err != nil {
		return err
	}
	c.json, c.dataFlag = line.Globals.JSON, line.Globals.dataFlag(c.env)
	if server, ok := command.Selected().Target.Addr().Interface().(configurer); ok {
		if err := server.configure(&config, c); err != nil {
			return err
		}
	}
	freshet, err := app.New(config)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := freshet.Close(); err == nil {
			err = closeErr
		}
	}()
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(freshet, c)
}

// parse fills in line. It returns no command where the answer was help, the version or an error.
func parse(line *commands, args []string, c *console) (*kong.Context, error) {
	helped := false
	parser, err := kong.New(line,
		kong.Name("freshet"),
		kong.Description(description),
		kong.Writers(c.out, c.Err),
		kong.Exit(func(int) { helped = true }),
		kong.Resolvers(fromVariables(c.env)),
		kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true, WrapUpperBound: 100},
		kong.ExplicitGroups([]kong.Group{
			{Key: globalGroup, Title: "Global flags (also FRESHET_DATA, FRESHET_USER_AGENT and so on):"},
			{Key: serverGroup, Title: "Server flags (also FRESHET_LISTEN, FRESHET_PUBLIC_URL and so on):"},
			{Key: "run", Title: "For this run only:"},
			{Key: "settings", Title: "Source settings, which are saved (* can be repeated):"},
		}),
	)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 || args[0] == "help" {
		args = slices.Concat(args[min(1, len(args)):], []string{"--help"})
	}
	if args[0] == "version" {
		args = []string{"--version"}
	}
	if trace, err := kong.Trace(parser, args); err == nil && trace.Error != nil && trace.Selected() != nil {
		args = shieldNegations(trace.Selected(), args)
	}
	command, err := parser.Parse(args)
	var wrong *kong.ParseError
	switch {
	case helped:
		return nil, nil
	case !errors.As(err, &wrong):
		return command, err
	case wrong.Context.Selected() != nil:
		command := wrong.Context.Selected()
		return nil, source.Invalidf("%w%s (see `%s --help`)", err, queryAdvice(command, err), command.FullPath())
	case slices.Contains(args, "--version"):
		// Not a global flag, since show and diff have a --version of their own.
		_, err := fmt.Fprintln(c.out, "freshet", c.env.Version)
		return nil, err
	}
	return nil, source.Invalidf("%w (see `freshet --help`)", err)
}
