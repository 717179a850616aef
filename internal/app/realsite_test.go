package app_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

func TestARealSiteIsCopiedAsFarAsWgetReaches(t *testing.T) {
	w, root := testapp.NewManual(t)
	if _, err := exec.LookPath("wget"); err != nil {
		corpus.Missing(t, "wget is not installed")
	}
	mirror := t.TempDir()
	// Its status is not checked, as one link on the site is broken.
	_ = exec.CommandContext(t.Context(), "wget", "-q", "-r", "-l", "inf", "--no-proxy", "-nH", "-P", mirror, w.Start).Run()
	files, err := filepath.Glob(filepath.Join(mirror, "*.html"))
	if w.Check(err); len(files) < 1000 {
		t.Fatalf("wget reached only %d pages", len(files))
	}

	w.Crawl()
	for _, file := range files {
		served, err := os.ReadFile(file)
		w.Check(err)
		content, err := w.App.Pages.Content(t.Context(), w.Start+filepath.Base(file), pages.ContentOptions{Raw: true})
		if w.Check(err); !bytes.Equal(content.Body, served) {
			t.Errorf("%s differs from what wget got", filepath.Base(file))
		}
	}

	w.Events()
	w.Rewrite(filepath.Join(root, "tutorial-join.html"), func(page string) string {
		return strings.Replace(page, "one table at a time", "one table at a stroke", 1)
	})
	w.WantCounts(w.Full(), source.Counts{Changed: 1, Unchanged: len(files) - 1, Excluded: 1})
	if e := w.WantEvents("changed " + w.Start + "tutorial-join.html"); !strings.Contains(e[0].Data.Added, "at a stroke") {
		t.Errorf("added = %q", e[0].Data.Added)
	}
}
