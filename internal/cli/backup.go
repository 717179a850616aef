package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write. An earlier backup of that name is replaced."`
}

func (*backupCommand) Help() string {
	return `A backup holds secrets, such as sources' headers and subscriptions' keys. Keep it as safe as the stores.

Examples:

	freshet backup freshet.tar.zst`
}

func (cmd *backupCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if cmd.File == "-" {
		return source.Invalidf("a backup is put together beside its file: name one, such as freshet.tar.zst")
	}
	var info transfer.BackupInfo
	err := c.explainingDelay("Copying the stores…", func() (err error) {
		info, err = a.Transfer.Backup(ctx, cmd.File)
		return err
	})
	if err != nil {
		return err
	}
	return c.answer(info, "Saved %s to %s.", counted(info.Sources, "source"), cmd.File)
}

type restoreCommand struct {
	File        string `arg:"" optional:"" help:"A backup, or - for standard input."`
	FromCatalog bool   `help:"With no backup: start a lost archive afresh, keeping the sources and their settings."`
}

func (*restoreCommand) Help() string {
	return `The stores must be empty, though a server may have started on them. They need not be of the kind
that the backup was made from.

Examples:

	freshet restore freshet.tar.zst --data /srv/freshet
	freshet restore freshet.tar.zst --catalog postgres://db/freshet --archive postgres://db/freshet`
}

func (cmd *restoreCommand) Run(ctx context.Context, a *app.App, c *console) error {
	if cmd.FromCatalog == (cmd.File != "") {
		return source.Invalidf("name the backup to restore, or else give --from-catalog")
	} else if cmd.FromCatalog {
		n, err := a.Transfer.AcceptLostArchive(ctx)
		if err != nil {
			return err
		}
		return c.answer(transfer.BackupInfo{Sources: n}, "Kept %s. Their pages are read afresh, and subscriptions and tokens must be made again.", counted(n, "source"))
	}
	in, err := c.openInput(cmd.File)
	if err != nil {
		return err
	}
	defer in.Close()
	var info transfer.BackupInfo
	err = c.explainingDelay("Checking the backup and filling the stores…", func() (err error) {
		info, err = a.Transfer.Restore(ctx, in)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", cmd.File, err)
	}
	return c.answer(info, "Restored %s as of %s.", counted(info.Sources, "source"), timeText(info.Made))
}

// openInput opens a file that a command was given, or standard input for "-".
func (c *console) openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(c.In), nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, source.Invalidf("%s is a folder: name a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, source.Invalidf("%w", cannotRead(path, err))
	}
	return file, nil
}
