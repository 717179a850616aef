package sqldb_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/freshet/freshet/internal/store/sqldb"
)

// open opens path in a format whose each step adds a table: t1, t2 and so on.
func open(t *testing.T, path string, format int) (*sqldb.DB, error) {
	steps := fstest.MapFS{}
	for n := 1; n <= format; n++ {
		steps[fmt.Sprintf("%03d_step.sql", n)] = &fstest.MapFile{Data: fmt.Appendf(nil, "-- +goose Up\nCREATE TABLE t%d (v);\n", n)}
	}
	db, err := sqldb.OpenSQLite(t.Context(), path, steps, 200*time.Millisecond, "start again")
	if err == nil {
		t.Cleanup(func() { db.Close() })
	}
	return db, err
}

func mustOpen(t *testing.T, path string, format int) *sqldb.DB {
	t.Helper()
	db, err := open(t, path, format)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func rows(t *testing.T, db *sqldb.DB, table string) (n int) {
	t.Helper()
	if _, err := db.Get(t.Context(), "SELECT count(*) FROM "+table, nil, &n); err != nil {
		t.Fatal(err)
	}
	return n
}

func wantProblem(t *testing.T, err error, path, problem string) {
	t.Helper()
	if !errors.As(err, new(*sqldb.Error)) || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), problem) {
		t.Errorf("got %v, want an error that names %s and says %q", err, path, problem)
	}
}

func TestUpgradeKeepsDataAndDowngradeIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	if err := mustOpen(t, path, 1).Exec(t.Context(), "INSERT INTO t1 VALUES (1)"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
	upgraded := mustOpen(t, path, 2)
	_, err := open(t, path, 1)
	wantProblem(t, err, path, "upgrade Freshet")
	if !errors.Is(err, sqldb.ErrNewer) {
		t.Errorf("got %v, want ErrNewer", err)
	}
	if rows(t, upgraded, "t1") != 1 || rows(t, upgraded, "t2") != 0 {
		t.Error("the data did not survive")
	}
}

func TestOpenersOfANewFileDoNotCollide(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.db")
	var openers sync.WaitGroup
	for range 8 {
		openers.Go(func() {
			if _, err := open(t, path, 3); err != nil {
				t.Error(err)
			}
		})
	}
	openers.Wait()
}

func TestFailedTransactionLeavesNothing(t *testing.T) {
	db, refusal := mustOpen(t, filepath.Join(t.TempDir(), "a.db"), 1), errors.New("no")
	err := db.InTx(t.Context(), func(tx *sqldb.Tx) error { return errors.Join(tx.Exec("INSERT INTO t1 VALUES (1)"), refusal) })
	if !errors.Is(err, refusal) || rows(t, db, "t1") != 0 {
		t.Errorf("got %v and %d rows", err, rows(t, db, "t1"))
	}
}

func TestProblemsAreNamed(t *testing.T) {
	dir := t.TempDir()
	t.Run("damaged", func(t *testing.T) {
		path := filepath.Join(dir, "damaged.db")
		if err := os.WriteFile(path, []byte(strings.Repeat("not a database ", 99)), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := open(t, path, 1)
		wantProblem(t, err, path, "damaged: start again")
	})
	t.Run("unwritable", func(t *testing.T) {
		path := filepath.Join(dir, "missing", "a.db")
		_, err := open(t, path, 1)
		wantProblem(t, err, path, "cannot be written")
	})
	t.Run("full", func(t *testing.T) {
		path := filepath.Join(dir, "full.db")
		db := mustOpen(t, path, 1)
		wantProblem(t, db.InTx(t.Context(), func(tx *sqldb.Tx) error {
			return errors.Join(tx.Exec("PRAGMA max_page_count = 8"), tx.Exec("INSERT INTO t1 VALUES (zeroblob(1000000))"))
		}), path, "the disk is full")
	})
	t.Run("locked", func(t *testing.T) {
		path := filepath.Join(dir, "locked.db")
		holder, waiter := mustOpen(t, path, 1), mustOpen(t, path, 1)
		if err := holder.InTx(t.Context(), func(*sqldb.Tx) error {
			wantProblem(t, waiter.Exec(t.Context(), "INSERT INTO t1 VALUES (1)"), path, "locked")
			rows(t, waiter, "t1") // reading goes on
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	})
}
