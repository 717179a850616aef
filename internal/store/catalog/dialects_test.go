package catalog_test

import (
	"path/filepath"
	"testing"

	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

func TestSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) opener {
		path := filepath.Join(t.TempDir(), "catalog.db")
		return func() (*catalog.Catalog, error) { return catalog.OpenSQLite(t.Context(), path) }
	})
}

func TestPostgres(t *testing.T) {
	runSuite(t, func(t *testing.T) opener {
		address := testserver.Database(t)
		return func() (*catalog.Catalog, error) { return catalog.OpenPostgres(t.Context(), address) }
	})
}
