// Package transfer exports pages, and makes and restores backups.
package transfer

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

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store"
	"github.com/freshet/freshet/internal/store/datadir"
	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/transfer/backup"
)

// Service acts for one caller.
type Service struct{ service.Access }

// BackupInfo describes a backup. Whatever the stores are, it holds them as SQLite files, so an old
// one is upgraded by the same migrations as a data folder.
type BackupInfo = backup.Manifest

// Backup writes the catalog and the archive to a file, while any other work goes on. The file
// appears once it is whole, and replaces only an earlier backup.
func (svc Service) Backup(ctx context.Context, path string) (info BackupInfo, err error) {
	stores, err := svc.Stores(service.Operate)
	if err = cmp.Or(err, svc.requireStores()); err != nil {
		return info, err
	}
	earlier, err := backupAt(path)
	if err != nil {
		return info, err
	}
	live, err := stores.Pair(ctx)
	if err = cmp.Or(err, live.Down); err != nil {
		return info, err
	}
	temp, err := datadir.NewTemp(filepath.Dir(path), datadir.ForBackup)
	if err != nil {
		return info, fileProblem("write", path, err)
	}
	defer temp.Remove()
	dir := temp.Path
	staged, err := store.OpenFolder(ctx, dir)
	if err != nil {
		return info, err
	}
	info = BackupInfo{Version: svc.Version, Made: svc.Clock.Now().UTC().Truncate(time.Second)}
	if err = staged.FillFrom(ctx, live, staged); err == nil {
		var sources []source.Source
		sources, err = staged.Archive.Content.Snapshots(ctx)
		info.Sources = len(sources)
	}
	if err = errors.Join(err, staged.Close()); err != nil {
		return info, err
	}
	// Stores that are mistyped, or whose volume is not mounted, look empty.
	if info.Sources == 0 && earlier.Sources > 0 {
		return info, source.Invalidf("the stores have no source, and the backup %s has %d: check --data and --archive, or name another file", path, earlier.Sources)
	}
	file, err := os.CreateTemp(dir, "")
	if err == nil {
		err = cmp.Or(backup.Pack(ctx, file, info, dir, store.CatalogFile, store.ArchiveFile), file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	return info, fileProblem("write", path, err)
}

// requireStores keeps a mistyped --data from giving a backup of nothing.
func (svc Service) requireStores() error {
	absent := func(file string) bool {
		_, err := os.Stat(filepath.Join(svc.DataDir, file))
		return errors.Is(err, fs.ErrNotExist)
	}
	if svc.Config.Archive == "" && absent(store.ArchiveFile) && absent(store.CatalogFile) {
		return source.Invalidf("there is nothing to back up in %s: name the data folder with --data", svc.DataDir)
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
func (svc Service) Restore(ctx context.Context, in io.Reader) (info BackupInfo, err error) {
	stores, err := svc.Stores(service.Operate)
	if err != nil {
		return info, err
	}
	dir, cleanUp, err := svc.scratchDir()
	if err != nil {
		return info, err
	}
	defer cleanUp()
	if info, err = backup.Unpack(ctx, in, dir, store.CatalogFile, store.ArchiveFile); err != nil {
		return info, err
	}
	staged, err := store.OpenFolder(ctx, dir)
	if errors.Is(err, sqldb.ErrNewer) {
		return info, backup.ErrNewer
	} else if err != nil {
		return info, err
	}
	defer staged.Close()
	// Their indexes may have gone on since the backup was made.
	if err := staged.Archive.Mirrors.ResetMirrors(ctx); err != nil {
		return info, err
	}
	if err := staged.Archive.Log.SkipLostSequences(ctx, svc.Clock.Now()); err != nil {
		return info, err
	}
	blank, err := store.OpenFolder(ctx, filepath.Join(dir, "blank"))
	if err != nil {
		return info, err
	}
	defer blank.Close()
	live, err := stores.Pair(ctx)
	if err = cmp.Or(err, live.Down); err != nil {
		return info, err
	}
	if err = live.FillFrom(ctx, staged, blank); errors.Is(err, sqldb.ErrNotEmpty) {
		err = fmt.Errorf("%w: restore into an empty folder with --data, or an empty database", err)
	}
	return info, err
}

// fileProblem words an error without the name of the system call, or of a temporary file.
func fileProblem(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, cmp.Or(errors.Unwrap(err), err))
}

// AcceptLostArchive starts a new archive with the catalog's sources, and returns how many there are.
func (svc Service) AcceptLostArchive(ctx context.Context) (int, error) {
	stores, err := svc.Stores(service.Operate)
	if err != nil {
		return 0, err
	}
	return stores.AcceptLostArchive(ctx, svc.Clock.Now())
}

// scratchDir is in the data folder if there is one, as the system's is often too small for an archive.
func (svc Service) scratchDir() (dir string, cleanUp func(), err error) {
	parent := cmp.Or(svc.DataDir, os.TempDir())
	_, absent := os.Stat(parent)
	var temp *datadir.Temp
	if err = os.MkdirAll(parent, 0o700); err == nil {
		temp, err = datadir.NewTemp(parent, datadir.ForRestore)
	}
	if err != nil {
		return "", nil, fileProblem("write to", parent, err)
	}
	return temp.Path, func() {
		if temp.Remove(); absent != nil {
			_ = os.Remove(parent) // unless the stores are in it now
		}
	}, nil
}
