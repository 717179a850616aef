package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/transfer/backup"
)

// BackupInfo describes a backup. Whatever the stores are, it holds them as SQLite files, so an old
// one is upgraded by the same migrations as a data folder.
type BackupInfo = backup.Manifest

// Backup writes the catalog and the archive to a file, while any other work goes on. The file
// appears once it is whole, and replaces only an earlier backup.
func (a *App) Backup(ctx context.Context, path string) (info BackupInfo, err error) {
	if err := cmp.Or(a.caller.mayUseFiles(), a.requireStores()); err != nil {
		return info, err
	}
	earlier, err := backupAt(path)
	if err != nil {
		return info, err
	}
	cat, arc, err := a.stores(ctx)
	if err != nil {
		return info, err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), ".freshet-backup-")
	if err != nil {
		return info, fileProblem("write", path, err)
	}
	defer os.RemoveAll(dir)
	staged, err := openStorePair(ctx, dir)
	if err != nil {
		return info, err
	}
	info = BackupInfo{Version: a.config.Version, Made: a.clock.Now().UTC().Truncate(time.Second)}
	if err = staged.fillFrom(ctx, storePair{cat, arc}, staged); err == nil {
		var sources []source.Source
		sources, err = staged.archive.Snapshots(ctx)
		info.Sources = len(sources)
	}
	if err = errors.Join(err, staged.close()); err != nil {
		return info, err
	}
	// Stores that are mistyped, or whose volume is not mounted, look empty.
	if info.Sources == 0 && earlier.Sources > 0 {
		return info, source.Invalidf("the stores have no source, and the backup %s has %d: check --data and --archive, or name another file", path, earlier.Sources)
	}
	file, err := os.CreateTemp(dir, "")
	if err == nil {
		err = cmp.Or(backup.Pack(ctx, file, info, dir, catalogFile, archiveFile), file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	return info, fileProblem("write", path, err)
}

// requireStores keeps a mistyped --data from giving a backup of nothing.
func (a *App) requireStores() error {
	if _, err := os.Stat(filepath.Join(a.config.DataDir, archiveFile)); a.config.Archive == "" && errors.Is(err, fs.ErrNotExist) {
		return source.Invalidf("there is nothing to back up in %s: name the data folder with --data", a.config.DataDir)
	}
	return nil
}

// backupAt describes the backup that a new one would replace, if any, and refuses any other file.
func backupAt(path string) (earlier BackupInfo, err error) {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return earlier, nil
	}
	if !info.Mode().IsRegular() {
		return earlier, source.Invalidf("%s is not a file: name the file to write, such as freshet.tar.zst", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return earlier, fileProblem("read", path, err)
	}
	defer file.Close()
	earlier, isBackup := backup.Peek(file)
	if !isBackup {
		return earlier, source.Invalidf("%s exists and is not a backup: name another file, or delete it first", path)
	}
	return earlier, nil
}

// Restore fills empty stores from a backup, which is checked to its end first.
func (a *App) Restore(ctx context.Context, in io.Reader) (info BackupInfo, err error) {
	if err := a.caller.mayUseFiles(); err != nil {
		return info, err
	}
	dir, cleanUp, err := a.scratchDir()
	if err != nil {
		return info, err
	}
	defer cleanUp()
	if info, err = backup.Unpack(ctx, in, dir, catalogFile, archiveFile); err != nil {
		return info, err
	}
	staged, err := openStorePair(ctx, dir)
	if errors.Is(err, sqldb.ErrNewer) {
		return info, backup.ErrNewer
	} else if err != nil {
		return info, err
	}
	defer staged.close()
	blank, err := openStorePair(ctx, filepath.Join(dir, "blank"))
	if err != nil {
		return info, err
	}
	defer blank.close()
	cat, arc, err := a.stores(ctx)
	if err != nil {
		return info, err
	}
	if err = (storePair{cat, arc}).fillFrom(ctx, staged, blank); errors.Is(err, sqldb.ErrOccupied) {
		err = fmt.Errorf("%w: restore into an empty folder with --data, or an empty database", err)
	}
	return info, err
}

// scratchDir is in the data folder if there is one, as the system's is often too small for an archive.
func (a *App) scratchDir() (dir string, cleanUp func(), err error) {
	parent := cmp.Or(a.config.DataDir, os.TempDir())
	_, absent := os.Stat(parent)
	if err = os.MkdirAll(parent, 0o700); err == nil {
		dir, err = os.MkdirTemp(parent, ".freshet-restore-")
	}
	return dir, func() {
		if _ = os.RemoveAll(dir); absent != nil {
			_ = os.Remove(parent) // unless the stores are in it now
		}
	}, fileProblem("write to", parent, err)
}

// fileProblem words an error without the name of the system call, or of a temporary file.
func fileProblem(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, cmp.Or(errors.Unwrap(err), err))
}

// mayUseFiles guards the operations that name files on this machine.
func (c Caller) mayUseFiles() error {
	if c.Remote {
		return forbiddenf("this is done on the command line only")
	}
	return c.mayAdminister()
}

type storePair struct {
	catalog *catalog.Catalog
	archive *archive.Archive
}

func openStorePair(ctx context.Context, dir string) (p storePair, err error) {
	if p.catalog, err = openStore(ctx, "", dir, catalogFile, nil, catalog.OpenSQLite); err != nil {
		return p, err
	}
	if p.archive, err = openStore(ctx, "", dir, archiveFile, nil, archive.OpenSQLite); err != nil {
		return p, errors.Join(err, p.catalog.Close())
	}
	return p, nil
}

func (p storePair) close() error { return errors.Join(p.catalog.Close(), p.archive.Close()) }

type wholeStore interface {
	ReadWhole(context.Context) (*sqldb.Snapshot, error)
	LoadWhole(ctx context.Context, seeded []string) (*sqldb.Load, error)
}

// fillFrom copies two stores into p, which must hold no more than blank does. The catalog is read
// first and committed last, as it may lag the archive and never lead it.
func (p storePair) fillFrom(ctx context.Context, from, blank storePair) error {
	var (
		snapshots [2]*sqldb.Snapshot
		loads     [2]*sqldb.Load
	)
	for i, s := range []struct{ to, from, blank wholeStore }{{p.catalog, from.catalog, blank.catalog}, {p.archive, from.archive, blank.archive}} {
		seeded, err := seededTables(ctx, s.blank)
		if err != nil {
			return err
		}
		if loads[i], err = s.to.LoadWhole(ctx, seeded); err != nil {
			return err
		}
		defer loads[i].Close()
		if snapshots[i], err = s.from.ReadWhole(ctx); err != nil {
			return err
		}
		defer snapshots[i].Close()
	}
	for i, load := range loads {
		if err := load.Copy(ctx, snapshots[i]); err != nil {
			return err
		}
	}
	if err := loads[1].Commit(); err != nil {
		return err
	}
	return loads[0].Commit()
}

func seededTables(ctx context.Context, blank wholeStore) ([]string, error) {
	snapshot, err := blank.ReadWhole(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return snapshot.Occupied(ctx)
}
