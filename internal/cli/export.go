package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
)

type exportCommand struct {
	Source   string                `arg:"" optional:"" help:"A source's name or address. Default: all."`
	Org      string                `placeholder:"ORG" help:"Export only this organisation's sources."`
	Format   transfer.ExportFormat `choices:"jsonl,markdown,warc,csv,opml" placeholder:"F" help:"jsonl, markdown, warc, csv or opml. Default: jsonl."`
	Content  string                `enum:"main,full" default:"main" placeholder:"main|full" help:"The main text, or all that a page shows. Default: main."`
	After    event.Sequence        `xor:"after" placeholder:"SEQUENCE" help:"Only what changed after this event, with a record for each page that has gone."`
	Bookmark string                `xor:"after" placeholder:"FILE" help:"Take --after from this file, and keep the next one there. Without the file, export everything."`
	Out      string                `placeholder:"DIR" help:"Write the downloaded files to this folder. Markdown, WARC and OPML go there too."`
}

func (*exportCommand) Help() string {
	return `Examples:

	freshet export > pages.jsonl
	freshet export example.org --after 412 --out files
	freshet export --format markdown --out notes --bookmark notes.bookmark
	freshet export --format opml > sources.opml`
}

func (cmd *exportCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if cmd.Format == transfer.ExportWARC && cmd.Out == "" && c.OutIsTerminal {
		return source.Invalidf("WARC is not for a terminal: add `> pages.warc`, or --out DIR")
	}
	if cmd.Format == transfer.ExportOPML && cmd.Bookmark != "" {
		return source.Invalidf("OPML lists sources and not their changes: leave out --bookmark")
	}
	request := transfer.ExportRequest{Source: cmd.Source, Org: cmd.Org, Format: cmd.Format, Full: cmd.Content == "full", After: cmd.After}
	if err := cmd.readBookmark(&request); err != nil {
		return err
	}
	export, err := a.Transfer.Export(ctx, request)
	if err != nil {
		return err
	}
	var out io.Writer = c.out
	if c.OutIsTerminal {
		out = terminalWriter{c.out}
	}
	if cmd.Out == "" {
		err = export.Write(ctx, out)
	} else {
		err = export.Save(ctx, out, cmd.Out)
	}
	if err = cmp.Or(err, c.out.Flush()); err != nil {
		return err
	}
	switch {
	case export.Format == transfer.ExportOPML:
		c.hint("Exported %s.", counted(export.Records, "source"))
	case cmd.Bookmark == "":
		c.hint("Exported %s. For what changes from here on, add --after %d.", counted(export.Records, "record"), export.Through)
	default:
		c.hint("Exported %s.", counted(export.Records, "record"))
		if err := os.WriteFile(cmd.Bookmark, fmt.Appendf(nil, "%d\n%s\n", export.Through, export.ThroughMark), 0o666); err != nil {
			return fmt.Errorf("--bookmark: %w", err)
		}
	}
	return nil
}

func (cmd *exportCommand) readBookmark(request *transfer.ExportRequest) error {
	if cmd.Bookmark == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(cmd.Bookmark)); err != nil && filepath.Dir(cmd.Bookmark) != filepath.Clean(cmd.Out) {
		return source.Invalidf("--bookmark: there is no folder %s to keep it in", filepath.Dir(cmd.Bookmark))
	}
	text, err := os.ReadFile(cmd.Bookmark)
	text, mark, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	switch request.AfterMark = string(bytes.TrimSpace(mark)); {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(text) == 0:
		return nil
	case err != nil:
		return source.Invalidf("--bookmark: %w", cannotRead(cmd.Bookmark, err))
	case request.After.UnmarshalText(bytes.TrimSpace(text)) != nil:
		return source.Invalidf("--bookmark: %s holds something else than a sequence: name another file", cmd.Bookmark)
	}
	return nil
}

// terminalWriter keeps text from the web from steering a terminal.
type terminalWriter struct{ io.Writer }

func (w terminalWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Writer, printable(string(p)))
	return len(p), err
}
