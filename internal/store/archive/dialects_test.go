package archive_test

import (
	"path/filepath"
	"testing"

	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

func TestSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) opener {
		path := filepath.Join(t.TempDir(), "archive.db")
		return func() (*archive.Archive, error) { return archive.OpenSQLite(t.Context(), path) }
	})
}

func TestPostgres(t *testing.T) {
	runSuite(t, func(t *testing.T) opener {
		address := testserver.Database(t)
		return func() (*archive.Archive, error) { return archive.OpenPostgres(t.Context(), address) }
	})
}
