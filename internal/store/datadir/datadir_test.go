package datadir

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAbandonedTemporaryFoldersAreSwept(t *testing.T) {
	parent := t.TempDir()
	working, err := NewTemp(parent, ForBackup)
	must(t, err)
	killed, err := NewTemp(parent, ForRestore)
	must(t, err)
	must(t, Touch(filepath.Join(killed.Path, "archive.db")))
	must(t, killed.lock.Close())
	must(t, Mkdir(filepath.Join(parent, ".freshet-backup-123"))) // killed before it had a lock
	must(t, Mkdir(filepath.Join(parent, "photos")))
	must(t, Touch(filepath.Join(parent, ".freshet-backup-notes")))

	next, err := NewTemp(parent, ForBackup)
	must(t, err)
	next.Remove()
	left, err := filepath.Glob(filepath.Join(parent, "*"))
	must(t, err)
	if want := []string{working.Path, filepath.Join(parent, ".freshet-backup-notes"), filepath.Join(parent, "photos")}; !slices.Equal(left, want) {
		t.Errorf("got %q, want %q", left, want)
	}
	working.Remove()
}

func TestTouchKeepsWhatAFileHolds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("kept"), 0o600))
	must(t, Touch(path))
	if content, _ := os.ReadFile(path); string(content) != "kept" {
		t.Errorf("got %q", content)
	}
}
