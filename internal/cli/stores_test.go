package cli_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/freshet/freshet/internal/cli"
)

func TestALostArchiveIsRefusedAndReplacesNoBackup(t *testing.T) {
	for how, lose := range map[string]func(string) error{"deleted": os.Remove, "emptied": func(path string) error { return os.Truncate(path, 0) }} {
		t.Run(how, func(t *testing.T) {
			s := newShell(t)
			s.crawled()
			backup := filepath.Join(t.TempDir(), "freshet.tar.zst")
			s.ok("backup", backup)
			good, _ := os.ReadFile(backup)
			if err := lose(filepath.Join(s.variables["FRESHET_DATA"], "archive.db")); err != nil {
				t.Fatal(err)
			}
			s.fails(cli.ExitFailed, "archive.db is missing or empty", "backup", backup)
			s.fails(cli.ExitFailed, "restore --from-catalog", "crawl")
			if now, _ := os.ReadFile(backup); !bytes.Equal(now, good) {
				t.Error("the backup was replaced")
			}
			s.ok("restore", "--from-catalog")
			s.ok("crawl", "--full")
			s.fails(cli.ExitUsage, "lost in a restore", "events", "--after", "1")
		})
	}
}

func TestTheFoldersOfKilledBackupsAndRestoresAreCleared(t *testing.T) {
	s := newShell(t)
	s.crawled()
	backups := t.TempDir()
	left := []string{filepath.Join(backups, ".freshet-backup-1"), filepath.Join(s.variables["FRESHET_DATA"], ".freshet-restore-2")}
	for _, dir := range left {
		if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "archive.db"), []byte("half"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	s.ok("backup", filepath.Join(backups, "freshet.tar.zst"))
	for _, dir := range left {
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s is still there", dir)
		}
	}
}

func TestTheStoresArePrivateInAFolderThatIsNot(t *testing.T) {
	s := newShell(t)
	data := s.variables["FRESHET_DATA"]
	if err := errors.Join(os.MkdirAll(data, 0o755), os.WriteFile(filepath.Join(data, "catalog.db"), nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	s.crawled()
	s.ok("search", "open")
	files, _ := filepath.Glob(filepath.Join(data, "*.db*"))
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v: %v", file, info.Mode(), err)
		}
	}
	if len(files) < 3 {
		t.Errorf("found only %q", files)
	}
}
