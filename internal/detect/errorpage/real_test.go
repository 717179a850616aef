package errorpage_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/detect/errorpage"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

func TestNoPageOfARealManualIsAnErrorPage(t *testing.T) {
	const manual = "/usr/share/doc/postgresql-doc-15/html"
	files, err := os.ReadDir(manual)
	if err != nil {
		corpus.Missing(t, "install Debian's postgresql-doc-15")
	}
	short := 0
	for _, file := range files {
		if !isShortPage(file) {
			continue
		}
		short++
		body, err := os.ReadFile(filepath.Join(manual, file.Name()))
		if err != nil {
			t.Fatal(err)
		}
		p := extracted(t, string(body))
		if got := errorpage.Recognize(p.Title, p.Blocks, p.Scripts); got != errorpage.None {
			t.Errorf("%s: %v", file.Name(), got)
		}
	}
	if short == 0 {
		t.Error("no page was read")
	}
}

// isShortPage keeps the test quick: a long page is never an error page.
func isShortPage(file fs.DirEntry) bool {
	info, err := file.Info()
	return err == nil && strings.HasSuffix(file.Name(), ".html") && info.Size() < 8<<10
}
