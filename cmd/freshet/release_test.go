//go:build unix

package main

import (
	"os/exec"
	"strings"
	"testing"
)

func runScript(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd, stderr := exec.CommandContext(t.Context(), "../../deploy/"+name, args...), new(strings.Builder)
	cmd.Stderr = stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", name, err, stderr)
	}
	return strings.TrimSpace(string(out))
}

func TestTheNoticesCoverWhatIsLinked(t *testing.T) {
	notices := runScript(t, "notices.sh")
	for _, part := range []string{"Mozilla Public License Version 2.0", "/zstd/internal/xxhash/LICENSE.txt\n", "/htmx.LICENSE\n"} {
		if !strings.Contains(notices, part) {
			t.Errorf("the notices lack %q", part)
		}
	}
	if strings.Contains(notices, "==== pgregory.net/rapid") {
		t.Error("the notices name a module that only tests use")
	}
}
