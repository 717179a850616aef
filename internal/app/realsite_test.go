package app_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testsite/nginx"
)

// newManual returns a world whose source is a copy of the PostgreSQL manual behind nginx, and
// the folder of that copy.
func newManual(t *testing.T) (*world, string) {
	t.Helper()
	w, root := newWorld(t, nil), t.TempDir()
	if err := os.CopyFS(root, os.DirFS(nginx.PostgreSQLDocs)); errors.Is(err, fs.ErrNotExist) {
		corpus.Missing(t, "Debian's postgresql-doc-15 is not installed")
	} else {
		w.check(err)
	}
	server, err := nginx.Start(t.Context(), t.TempDir(), root)
	if errors.Is(err, nginx.ErrAbsent) {
		corpus.Missing(t, err.Error())
	}
	w.check(err)
	t.Cleanup(server.Stop)
	w.start = server.URLs[0]
	return w, root
}

func (w *world) rewrite(file string, edit func(page string) string) {
	w.t.Helper()
	page, err := os.ReadFile(file)
	w.check(err)
	w.check(os.WriteFile(file, []byte(edit(string(page))), 0o600))
}

func TestARealSiteIsCopiedAsFarAsWgetReaches(t *testing.T) {
	w, root := newManual(t)
	if _, err := exec.LookPath("wget"); err != nil {
		corpus.Missing(t, "wget is not installed")
	}
	mirror := t.TempDir()
	// Its status is not checked, as one link on the site is broken.
	_ = exec.CommandContext(t.Context(), "wget", "-q", "-r", "-l", "inf", "--no-proxy", "-nH", "-P", mirror, w.start).Run()
	files, err := filepath.Glob(filepath.Join(mirror, "*.html"))
	if w.check(err); len(files) < 1000 {
		t.Fatalf("wget reached only %d pages", len(files))
	}

	w.crawl()
	for _, file := range files {
		served, err := os.ReadFile(file)
		w.check(err)
		content, err := w.app.Pages.Content(t.Context(), w.start+filepath.Base(file), pages.ContentOptions{Raw: true})
		if w.check(err); !bytes.Equal(content.Body, served) {
			t.Errorf("%s differs from what wget got", filepath.Base(file))
		}
	}

	w.events()
	w.rewrite(filepath.Join(root, "tutorial-join.html"), func(page string) string {
		return strings.Replace(page, "one table at a time", "one table at a stroke", 1)
	})
	w.wantCounts(w.full(), source.Counts{Changed: 1, Unchanged: len(files) - 1, Excluded: 1})
	if e := w.wantEvents("changed " + w.start + "tutorial-join.html"); !strings.Contains(e[0].Data.Added, "at a stroke") {
		t.Errorf("added = %q", e[0].Data.Added)
	}
}
