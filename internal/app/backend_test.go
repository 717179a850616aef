package app_test

import (
	"os"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/testserver"
)

// useBackEnd moves a test's stores to PostgreSQL and Redis if FRESHET_TEST_STORES is "servers".
func useBackEnd(t *testing.T, config *app.Config) {
	if os.Getenv("FRESHET_TEST_STORES") == "servers" {
		database := testserver.Database(t)
		config.Catalog, config.Archive, config.Frontier = database, database, testserver.Redis(t).URL
	}
}

// needFiles skips the rest of a test that works on SQLite's files. The servers' failures have tests of their own.
func (w *world) needFiles() {
	if strings.HasPrefix(w.config.Archive, "postgres") {
		w.t.Skip("the test is about SQLite's files")
	}
}
