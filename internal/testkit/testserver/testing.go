package testserver

import (
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/testkit/corpus"
)

// A PostgreSQL takes a second to set up, so the tests of one binary share it.
var sharedPostgres = sync.OnceValues(func() (*Server, error) { return StartPostgres() })

// Database returns the address of an empty PostgreSQL database that is the test's alone.
func Database(t testing.TB) string {
	t.Helper()
	server, err := sharedPostgres()
	check(t, err)
	name := "test_" + strings.ToLower(rand.Text())
	check(t, server.exec("CREATE DATABASE "+name))
	t.Cleanup(func() { check(t, server.exec("DROP DATABASE "+name+" WITH (FORCE)")) })
	return strings.Replace(server.URL, "/postgres?", "/"+name+"?", 1)
}

// Postgres starts a server for a test that stops it. Other tests need only a Database.
func Postgres(t testing.TB) *Server {
	t.Helper()
	server, err := StartPostgres()
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server
}

// Redis starts a server that is the test's alone.
func Redis(t testing.TB, options ...string) *Server {
	t.Helper()
	server, err := StartRedis(options...)
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server
}

// Stores returns the addresses of the stores for an end-to-end test: empty ones, which mean the
// embedded stores, unless FRESHET_TEST_STORES is "servers".
func Stores(t testing.TB) (catalog, archive, frontier string) {
	t.Helper()
	if os.Getenv("FRESHET_TEST_STORES") != "servers" {
		return "", "", ""
	}
	database := Database(t)
	return database, database, Redis(t).URL
}

func check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) {
		corpus.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
}
