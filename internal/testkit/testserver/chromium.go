package testserver

import (
	"os/exec"
	"testing"

	"github.com/freshet/freshet/internal/testkit/corpus"
)

// Chromium returns the path of the installed browser, and skips the test where there is none.
func Chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"} {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	corpus.Missing(t, "Chromium is not installed: apt-get install chromium-headless-shell")
	return ""
}
