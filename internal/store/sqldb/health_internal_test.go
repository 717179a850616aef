package sqldb

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestADatabaseThatCannotGrowIsNotWritable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	steps := fstest.MapFS{"001_start.sql": {Data: []byte("-- +goose Up\nCREATE TABLE t (b BLOB);")}}
	db, err := OpenSQLite(t.Context(), path, steps, time.Second, "restore it")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	want := func(when, problem string) {
		t.Helper()
		db.health.probedAt = time.Time{}
		if err := db.Writable(); (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
			t.Errorf("%s: got %v, want %q", when, err, problem)
		}
	}
	if db.Exec(t.Context(), `INSERT INTO nowhere VALUES (1)`) == nil {
		t.Fatal("a wrong statement worked")
	}
	want("after a wrong statement", "")

	err = db.InTx(t.Context(), func(tx *Tx) error {
		if _, err := tx.Get(`PRAGMA max_page_count = 8`, nil, new(int)); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO t VALUES (zeroblob(1000000))`)
	})
	if err == nil || db.Exec(t.Context(), `INSERT INTO t VALUES (1)`) != nil {
		t.Fatalf("only the large write should fail: %v", err)
	}
	want("after a write that did not fit, and a small one", "the disk is full")
	db.health.failedAt = db.health.failedAt.Add(-failureMemory)
	want("later", "")

	if _, err := os.Stat("/dev/full"); err == nil && os.Symlink("/dev/full", path+".probe") == nil {
		want("on a full disk, before any write", "the disk is full")
		want("with room again", "")
	}
	if os.Remove(path) == nil {
		want("without its file", "deleted or moved: restore it")
	}
}
