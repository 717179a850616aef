package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// lineWith reads on until a line matches, and returns the match.
func lineWith(t *testing.T, lines *bufio.Scanner, pattern string) string {
	t.Helper()
	var seen []string
	for lines.Scan() {
		if found := regexp.MustCompile(pattern).FindString(lines.Text()); found != "" {
			return found
		}
		seen = append(seen, lines.Text())
	}
	t.Fatalf("no line matches %s:\n%s", pattern, strings.Join(seen, "\n"))
	return ""
}

func TestTheDashboardsLinkSignsInAndTheDemoLeavesNothing(t *testing.T) {
	for command, want := range map[string]string{"demo": "Copper kettle", "serve": "What shall Freshet watch?"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			data, scratch := filepath.Join(t.TempDir(), "data"), t.TempDir()
			cmd := freshet(t, data, command, "--listen", "127.0.0.1:0")
			output, err := cmd.StdoutPipe()
			cmd.Stderr, cmd.Env = cmd.Stdout, append(cmd.Env, "TMPDIR="+scratch)
			if err != nil || cmd.Start() != nil {
				t.Fatal("it does not start", err)
			}
			lines := bufio.NewScanner(output)
			link := lineWith(t, lines, `http://\S+/welcome/\w+`)
			if command == "demo" {
				lineWith(t, lines, `price-drops +Copper kettle.*49.90 → 39.90`)
				lineWith(t, lines, `closures +.*closed`)
			}
			jar, _ := cookiejar.New(nil)
			response, err := (&http.Client{Jar: jar}).Get(link)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), want) {
				t.Errorf("the link leads to:\n%s", page)
			}
			if err := cmd.Process.Signal(os.Interrupt); err != nil {
				t.Fatal(err)
			}
			rest, _ := io.ReadAll(output)
			if err := cmd.Wait(); err != nil {
				t.Errorf("%v: %s", err, rest)
			}
			left, _ := os.ReadDir(scratch)
			if _, err := os.Stat(data); command == "demo" && (len(left) > 0 || err == nil) {
				t.Errorf("the demo left %v, or touched the data folder", left)
			}
		})
	}
}
