package cli_test

import (
	"strings"
	"testing"
)

func TestCompletionFollowsTheCommands(t *testing.T) {
	s := newShell(t)
	for typed, want := range map[string]string{
		"sou":                      "source",
		"--json source re":         "resume remove",
		"crawl example.org --max-": "--max-pages --max-size --max-concurrency",
		"serve --role w":           "web worker",
		"export --format m":        "markdown",
		"export --format=m":        "--format=markdown",
		"export --format = m":      "markdown",
		"export --content =":       "main full",
		"completion z":             "zsh",
		"serve --data ":            "",
		"complet":                  "completion",
	} {
		if got := strings.Fields(s.ok(append([]string{"complete", "--"}, strings.Split(typed, " ")...)...)); strings.Join(got, " ") != want {
			t.Errorf("%q is completed with %v, want %s", typed, got, want)
		}
	}
	s.contains(s.ok("completion", "bash"), "freshet complete --")
}
