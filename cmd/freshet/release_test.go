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

func TestPackageVersionsSortAsReleasesDo(t *testing.T) {
	// To Debian, ~ comes before the end of a version, and + after it.
	for described, want := range map[string]string{
		"v1.2.3":                  "1.2.3",
		"v1.2.3-rc.1":             "1.2.3~rc.1",
		"v1.2.3-14-g0a1b2c3":      "1.2.3+14.g0a1b2c3",
		"v1.2.3-rc.1-14-g0a1b2c3": "1.2.3~rc.1+14.g0a1b2c3",
	} {
		if got := runScript(t, "debian/version.sh", described); got != want {
			t.Errorf("%s becomes %s, want %s", described, got, want)
		}
	}
}
