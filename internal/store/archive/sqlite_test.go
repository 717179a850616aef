package archive_test

import (
	"path/filepath"
	"testing"

	"github.com/freshet/freshet/internal/store/archive"
)

func TestSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) opener {
		path := filepath.Join(t.TempDir(), "archive.db")
		return func() (*archive.Archive, error) { return archive.OpenSQLite(t.Context(), path) }
	})
}
