package testapp

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// UseFiles is for a test that works on SQLite's own files. Call it before the first run.
func (w *World) UseFiles() { w.MoveTo("", "", "") }

// Database opens one of the stores behind Freshet's back.
func (w *World) Database(file string) *sql.DB {
	driver, address := "sqlite", filepath.Join(w.Config.DataDir, file)+"?_pragma=busy_timeout(10000)"
	if w.Config.Archive != "" {
		driver, address = "pgx", w.Config.Archive+"&search_path=freshet_"+strings.TrimSuffix(file, ".db")
	}
	db, err := sql.Open(driver, address)
	if err != nil {
		w.T.Error(err)
	}
	w.T.Cleanup(func() { _ = db.Close() })
	return db
}

// ExecArchive runs a statement in the archive, behind Freshet's back.
func (w *World) ExecArchive(statement string) {
	if _, err := w.Database("archive.db").Exec(statement); err != nil {
		w.T.Error(err)
	}
}

// InBothDialects runs a test on files and on PostgreSQL.
func InBothDialects(t *testing.T, pages testsite.Pages, test func(*World)) {
	t.Parallel()
	for _, dialect := range []string{"sqlite", "postgres"} {
		t.Run(dialect, func(t *testing.T) {
			w := New(t, pages)
			w.UseDialect(dialect)
			test(w)
		})
	}
}

// UseDialect moves to empty stores.
func (w *World) UseDialect(dialect string) {
	var address string
	if dialect == "postgres" {
		address = testserver.Database(w.T)
	}
	w.Restart(func() {
		w.Config.DataDir, w.Config.Catalog, w.Config.Archive, w.Config.Frontier = w.T.TempDir(), address, address, ""
	})
}

// MoveTo gives a world other stores, before it has used any.
func (w *World) MoveTo(catalog, archive, frontier string) {
	w.Restart(func() { w.Config.Catalog, w.Config.Archive, w.Config.Frontier = catalog, archive, frontier })
}
