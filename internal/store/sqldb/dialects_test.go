package sqldb_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/store/sqldb"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// Full-text search is built differently in each dialect, in tables whose names start so.
const dialectsOwn = "search"

func TestBothDialectsHaveTheSameFormat(t *testing.T) {
	address := testserver.Database(t)
	for _, store := range []string{"catalog", "archive"} {
		liteSteps, postgresSteps := os.DirFS(filepath.Join("..", store, "sqlite")), os.DirFS(filepath.Join("..", store, "postgres"))
		if diff := cmp.Diff(must(fs.Glob(liteSteps, "*"))(t), must(fs.Glob(postgresSteps, "*"))(t)); diff != "" {
			t.Fatalf("the migrations of the %s (-sqlite +postgres):\n%s", store, diff)
		}
		lite := must(sqldb.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "a.db"), liteSteps, time.Second, ""))(t)
		defer lite.Close()
		postgres := must(sqldb.OpenPostgres(t.Context(), address, store, postgresSteps, time.Second))(t)
		defer postgres.Close()

		want := describe(t, lite, `SELECT t.name || '.' || c.name || ' ' ||
				CASE c.type WHEN 'INTEGER' THEN 'bigint' WHEN 'BLOB' THEN 'bytea' WHEN 'REAL' THEN 'double precision' ELSE lower(c.type) END ||
				CASE WHEN c."notnull" OR c.pk THEN ' not null' ELSE '' END
			FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`)
		got := describe(t, postgres, `SELECT table_name || '.' || column_name || ' ' || data_type ||
				CASE WHEN data_type = 'text' AND collation_name IS DISTINCT FROM 'C' THEN ' without COLLATE "C"' ELSE '' END ||
				CASE WHEN is_nullable = 'NO' THEN ' not null' ELSE '' END
			FROM information_schema.columns WHERE table_schema = current_schema()`)
		if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
			t.Errorf("the columns of the %s (-sqlite +postgres):\n%s", store, diff)
		}
	}
}

func describe(t *testing.T, db *sqldb.DB, query string) []string {
	columns := must(sqldb.Select(t.Context(), db, sqldb.Column[string], query))(t)
	slices.Sort(columns)
	return slices.DeleteFunc(columns, func(column string) bool {
		return strings.HasPrefix(column, "goose_") || strings.HasPrefix(column, "sqlite_") || strings.HasPrefix(column, dialectsOwn)
	})
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
