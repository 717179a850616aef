package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// examples returns the words of each freshet command in a page's shell blocks.
func examples(page string) (commands [][]string) {
	var (
		block   = regexp.MustCompile("(?s)```sh\n(.*?)```")
		command = regexp.MustCompile(`(?m)^(?:freshet|go run \./cmd/freshet) (.*?)(?: +[#>|] .*)?$`)
		word    = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	)
	for _, script := range block.FindAllStringSubmatch(page, -1) {
		for _, line := range command.FindAllStringSubmatch(script[1], -1) {
			words := word.FindAllString(line[1], -1)
			for i, w := range words {
				if strings.ContainsAny(w[:1], `'"`) {
					words[i] = w[1 : len(w)-1]
				}
			}
			commands = append(commands, words)
		}
	}
	return commands
}

// TestTheManualsExamples runs each example on a small site that stands in for the example's. One that
// needs another kind of server, or does not end, is only parsed.
func TestTheManualsExamples(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	elsewhere := regexp.MustCompile(`^(serve|mirror|mcp|demo|import|restore|telegram|sub test)|t\.me/|@user@|CHAT_ID`)
	ran := 0
	for _, path := range append(pages, "../../README.md") {
		if name := filepath.Base(path); name == "tutorial.md" || name == "recipes.md" {
			continue // cmd/freshet follows those from start to end
		}
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, args := range examples(string(page)) {
			if line := strings.Join(args, " "); elsewhere.MatchString(line) {
				t.Run(line, func(t *testing.T) { newShell(t).ok(append(args, "--help")...) })
			} else {
				ran++
				t.Run(line, func(t *testing.T) { runExample(newShell(t), args) })
			}
		}
	}
	if ran < 20 {
		t.Errorf("found only %d examples", ran)
	}
}

func runExample(s *shell, args []string) {
	const feed = `<rss version="2.0"><channel><title>Blog</title><item><title>Hello</title></item></channel></rss>`
	other := testsite.New(s.T, testsite.Pages{"/kettle": hoursPage("Friday"), "/feed": feed, "/feed.xml": feed,
		"/": `<link rel="alternate" type="application/rss+xml" href="/feed">` + hoursPage("Sunday")})
	site := testsite.New(s.T, testsite.Pages{"/": testsite.Page("Town", "<p>Welcome to the town.</p>", "/app"), "/app": hoursPage("Monday")})
	telegram := testsite.New(s.T, nil)
	telegram.Fallback(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"ok":true,"result":{}}`)) })
	s.variables["FRESHET_TELEGRAM_TOKEN"], s.variables["FRESHET_TELEGRAM_API"] = "1:token", telegram.URL("")
	if !slices.Equal(args[:min(len(args), 2)], []string{"source", "add"}) {
		s.ok("crawl", site.URL("/"), "--name", "town")
	}
	if args[0] == "sub" && args[1] != "add" {
		s.run("sub", "add", args[2], "*")
	}
	hosts := strings.NewReplacer("example.org", site.URL(""), "shop.example", other.URL(""), "blog.example", other.URL(""))
	here := slices.Clone(args)
	for i, arg := range args {
		if here[i] = hosts.Replace(arg); i > 0 && slices.Contains([]string{"--out", "--bookmark", "backup"}, args[i-1]) {
			here[i] = filepath.Join(s.TempDir(), filepath.Base(arg))
		}
	}
	if got := s.run(here...); got.status != cli.ExitDone {
		s.Errorf("%+v", got)
	}
}
