// Package binary finds the program that a benchmark runs, and starts it as a server.
package binary

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Freshet returns given, or if that is empty builds the program into dir as a release would.
func Freshet(ctx context.Context, given, dir string) (string, error) {
	if given != "" {
		return given, nil
	}
	path := filepath.Join(dir, "freshet")
	build := exec.CommandContext(ctx, "go", "-C", "..", "build", "-o", path, "./cmd/freshet")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build freshet; run this from bench/, or give -freshet: %w\n%s", err, out)
	}
	return path, nil
}
