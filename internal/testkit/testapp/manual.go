package testapp

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testsite/nginx"
)

// NewManual returns a world whose source is a copy of the PostgreSQL manual behind nginx, and
// the folder of that copy.
func NewManual(t *testing.T) (*World, string) {
	t.Helper()
	w, root := New(t, nil), t.TempDir()
	if err := os.CopyFS(root, os.DirFS(nginx.PostgreSQLDocs)); errors.Is(err, fs.ErrNotExist) {
		corpus.Missing(t, "Debian's postgresql-doc-15 is not installed")
	} else {
		w.Check(err)
	}
	server, err := nginx.Start(t.Context(), t.TempDir(), root)
	if errors.Is(err, nginx.ErrAbsent) {
		corpus.Missing(t, err.Error())
	}
	w.Check(err)
	t.Cleanup(server.Stop)
	w.Start = server.URLs[0]
	return w, root
}

// Rewrite edits a file of the manual.
func (w *World) Rewrite(file string, edit func(page string) string) {
	w.T.Helper()
	page, err := os.ReadFile(file)
	w.Check(err)
	w.Check(os.WriteFile(file, []byte(edit(string(page))), 0o600))
}
