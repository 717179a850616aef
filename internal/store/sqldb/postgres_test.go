package sqldb_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// connect opens address in a format whose each step adds a table: t1, t2 and so on.
func connect(t *testing.T, address string, format int) (*sqldb.DB, error) {
	steps := fstest.MapFS{}
	for n := 1; n <= format; n++ {
		steps[fmt.Sprintf("%03d_step.sql", n)] = &fstest.MapFile{Data: fmt.Appendf(nil, "-- +goose Up\nCREATE TABLE t%d (n BIGINT, v TEXT);\n", n)}
	}
	db, err := sqldb.OpenPostgres(t.Context(), address, "store", steps, time.Minute)
	if err == nil {
		t.Cleanup(func() { db.Close() })
	}
	return db, err
}

func TestNodesThatStartTogetherMigrateOnceAndTakeTurns(t *testing.T) {
	t.Parallel()
	const nodes, each = 6, 10
	address := testserver.Database(t)
	var group sync.WaitGroup
	for range nodes {
		group.Go(func() {
			db, err := connect(t, address, 3)
			for i := 0; i < each && err == nil; i++ {
				err = db.InTx(t.Context(), func(tx *sqldb.Tx) error {
					var n int
					_, err := tx.Get("SELECT count(*) FROM t3", nil, &n)
					return errors.Join(err, tx.Exec("INSERT INTO t3 (n) VALUES (?)", n))
				})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if n := rows(t, must(connect(t, address, 3))(t), "(SELECT DISTINCT n FROM t3) AS counted"); n != nodes*each {
		t.Errorf("%d transactions saw %d different states", nodes*each, n)
	}
	if _, err := connect(t, address, 2); !errors.Is(err, sqldb.ErrNewer) {
		t.Errorf("an older node got %v", err)
	}
}

func TestStatementsWrittenForSQLiteWork(t *testing.T) {
	t.Parallel()
	db := must(connect(t, testserver.Database(t), 1))(t)
	if err := db.Exec(t.Context(), `INSERT INTO t1 VALUES (?, 'it''s? ' || ?)`, true, "a\x00b\xff"); err != nil {
		t.Fatal(err)
	}
	var (
		flag bool
		text string
	)
	if _, err := db.Get(t.Context(), `SELECT n, v FROM t1`, nil, &flag, &text); err != nil || !flag || text != "it's? a\uFFFDb\uFFFD" {
		t.Errorf("got %t, %q, %v", flag, text, err)
	}
}

func TestAFrozenWriterHoldsUpOnlyItsOwnPartAndNotForLong(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]struct{ frozen, other string }{
		"the server ends it":      {"&idle_in_transaction_session_timeout=1s", "&lock_timeout=1h"},
		"the next writer ends it": {"&idle_in_transaction_session_timeout=0", "&lock_timeout=1s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := testserver.Database(t)
			frozen, other := must(connect(t, address+options.frozen, 1))(t), must(connect(t, address+options.other, 1))(t)
			insert := func(tx *sqldb.Tx) error { return tx.Exec("INSERT INTO t1 (n) VALUES (1)") }
			err := frozen.InTxOf(t.Context(), 7, func(tx *sqldb.Tx) error {
				if err := errors.Join(insert(tx), other.InTx(t.Context(), insert), other.InTxOf(t.Context(), 8, insert), other.InTxOf(t.Context(), 7, insert)); err != nil {
					t.Error(err)
				}
				return nil
			})
			if !sqldb.Disconnected(err) || rows(t, other, "t1") != 3 {
				t.Errorf("the frozen writer got %v, and %d rows are left", err, rows(t, other, "t1"))
			}
		})
	}
}

func TestAServersProblemsAreNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	server := testserver.Postgres(t)
	address := strings.Replace(server.URL, "freshet@", "freshet:sesame@", 1)
	db := must(connect(t, address, 1))(t)
	want := func(err error, remedy string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), remedy) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v, want %q", err, remedy)
		}
	}
	admin := must(pgx.Connect(t.Context(), address))(t)
	must(admin.Exec(t.Context(), "CREATE DATABASE narrow ENCODING 'EUC_JP' TEMPLATE template0"))(t)
	defer admin.Close(t.Context())
	for remedy, wrong := range map[string]string{
		"--encoding UTF8": strings.Replace(address, "/postgres?", "/narrow?", 1),
		"createdb":        strings.Replace(address, "/postgres?", "/absent?", 1),
		"check the user":  strings.Replace(address, "freshet:", "nobody:", 1),
		"percent-encode":  strings.Replace(address, "sesame", "sesame%", 1),
	} {
		_, err := connect(t, wrong, 1)
		want(err, remedy)
	}

	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	_, err := connect(t, address, 1)
	want(err, "check that it is running")
	if err := db.Exec(t.Context(), "DELETE FROM t1"); !sqldb.Disconnected(err) {
		t.Errorf("with the server stopped: %v", err)
	}
	if err := errors.Join(server.Start(), db.Exec(t.Context(), "DELETE FROM t1")); err != nil {
		t.Errorf("with the server back: %v", err)
	}
}
