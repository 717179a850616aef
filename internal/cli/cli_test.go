package cli_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestVersionAndHelpTouchNothing(t *testing.T) {
	s := newShell(t)
	s.contains(s.ok("--version"), "freshet v1.2.3\n")
	s.contains(s.ok("--json", "--version"), "freshet v1.2.3\n")
	s.contains(s.ok(), "Usage: freshet")
	s.contains(s.ok("help", "crawl"), "Usage: freshet crawl")

	listed, seen := regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  +[A-Z]`), 0
	for commands := []string{""}; len(commands) > 0; commands = commands[1:] {
		help := s.ok(append(strings.Fields(commands[0]), "--help")...)
		s.contains(help, "Example", "    freshet "+commands[0])
		for _, match := range listed.FindAllStringSubmatch(help, -1) {
			commands = append(commands, match[1])
			seen++
		}
	}
	if seen < 21 {
		t.Errorf("help lists only %d commands", seen)
	}
	if files, _ := os.ReadDir(s.variables["FRESHET_DATA"]); len(files) > 0 {
		t.Errorf("help left %v", files)
	}
}

func TestHelpStatesTheRealDefaults(t *testing.T) {
	s := newShell(t)
	settings := s.records("source", "add", testsite.New(t, nil).URL("/"), "--kind", "site")[0]
	help := strings.Join(strings.Fields(s.ok("crawl", "--help")), " ")
	for _, name := range []string{"max_size", "revisit_min", "revisit_max", "error_pause", "max_concurrency", "timeout", "cluster", "render", "keep_versions"} {
		stated := regexp.MustCompile(`--` + strings.ReplaceAll(name, "_", "-") + `=.*? Default: (\w+)`).FindStringSubmatch(help)
		if stated == nil || stated[1] != fmt.Sprint(settings[name]) {
			t.Errorf("%s is %v, but help says %q", name, settings[name], stated)
		}
	}
}

func TestWrongUsageIsOneLineAndLeavesNoSource(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, nil)
	for line, words := range map[string]string{
		"crawl URL --max-page 3":          "--max-page",
		"crawl URL --max-pages many":      "--max-pages",
		"crawl URL --max-size huge":       "500KB",
		"crawl URL --timeout 5":           "90s",
		"crawl URL --include news":        "must start with /",
		"crawl URL --kind blog":           "site, page, feed",
		"crawl URL --select p[":           "p[",
		"crawl URL --ignore-text (":       "--ignore-text",
		"crawl URL --files pdf,???":       "--files",
		"crawl URL --schedule often":      "--schedule",
		"crawl URL --robots-file /no/one": "cannot read /no/one",
		"crawl URL --steps " + os.DevNull: "is empty",
		"crawl URL --resolve nonsense":    "nonsense",
		"crawl URL --keep-events 0":       "--keep-events",
		"crawl URL twon":                  `"twon"`,
		"crawl --max-pages 3":             "need a SOURCE",
		"crawl htp://127.0.0.1/":          "htp",
		"crawl http://":                   "http",
		"crwal":                           `"crawl"`,
		"--catalog x crawl":               "--catalog",
		"source":                          "freshet source --help",
		"source set --max-pages 3":        "--all",
		"source show town":                "no source",
		"source remove town --yes":        "no source",
		"override list town":              "no source",
		"pages":                           "freshet pages --help",
		"pages town":                      "no source",
		"stop town":                       "no source",
		"runs town":                       "no source",
		"show URL --content some":         "--content",
		"show URL --raw --markdown":       "together",
		"show URL --version=-1":           "--version",
		"events --after last":             "sequence",
		"extract - - --select p[":         "p[",
	} {
		s.fails(cli.ExitUsage, words, strings.Fields(strings.ReplaceAll(line, "URL", site.URL("/")))...)
	}
	if sources := s.ok("source", "list"); sources != "" || len(site.Requests()) > 0 {
		t.Errorf("sources: %q; requests: %v", sources, site.Requests())
	}
}

func TestAWrongAddressIsOneLineAndLeavesNoSource(t *testing.T) {
	s := newShell(t)
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	empty := testsite.New(t, nil)
	dead := httptest.NewServer(http.NotFoundHandler())
	dead.Close()

	for address, words := range map[string]string{dead.URL: "cannot connect", untrusted.URL: "certificate", empty.URL("/dosc/"): "404"} {
		s.fails(cli.ExitFailed, words, "crawl", address)
		s.fails(cli.ExitFailed, words, "source", "add", address)
	}
	r := s.run("crawl", untrusted.URL, "--json")
	s.has(s.decode(r.out)[0], `{"status":"failed","new":0}`)
	s.contains(r.err, "certificate")
	if left := s.ok("source", "list") + s.ok("runs") + s.ok("events"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
}

func TestUnwritableDataFolder(t *testing.T) {
	s := newShell(t)
	// A file in the way stops even root.
	data := filepath.Join(s.file("file", ""), "data")
	s.fails(cli.ExitFailed, "--data", "crawl", testsite.New(t, nil).URL("/"), "--data", data)
	s.fails(cli.ExitFailed, data, "events", "--data", data)
}

func TestGlobalFlagsAndTheirVariables(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, testsite.Pages{"/": hoursPage("Monday")})
	s.variables["FRESHET_USER_AGENT"], s.variables["FRESHET_JSON"] = "Variable/1", "1"
	s.variables["FRESHET_RESOLVE"] = "a.test=127.0.0.1,127.0.0.1 town.test=127.0.0.1"
	address := strings.Replace(site.URL("/"), "127.0.0.1", "town.test", 1)
	for agent, args := range map[string][]string{
		"Variable/1": {"extract", address},
		"Before/1":   {"--user-agent", "Before/1", "extract", address},
		"After/1":    {"extract", address, "--user-agent", "After/1", "--resolve", "town.test=127.0.0.1,127.0.0.1"},
	} {
		site.Forget()
		s.has(s.decode(s.ok(args...))[0], `{"title":"Hours"}`)
		if got := site.Requests()[0].Header.Get("User-Agent"); got != agent {
			t.Errorf("%q sent %q", args, got)
		}
	}
	s.variables["FRESHET_KEEP_EVENTS"] = "ever"
	s.fails(cli.ExitUsage, `"ever" is not a duration`, "events")
}

func TestDefaultDataFolder(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the folders are those of Linux")
	}
	s, home := newShell(t), t.TempDir()
	for variable, folder := range map[string]string{"HOME": ".local/share/freshet", "XDG_DATA_HOME": "freshet"} {
		s.variables = map[string]string{variable: home}
		s.ok("source", "list")
		if _, err := os.Stat(filepath.Join(home, folder, "archive.db")); err != nil {
			t.Error(err)
		}
	}
	s.variables = nil
	s.fails(cli.ExitUsage, "--data", "source", "list")
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func TestAClosedPipeIsQuietAndAFullDiskIsNot(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	failing := func(err error) io.Writer { return writerFunc(func([]byte) (int, error) { return 0, err }) }
	for _, args := range [][]string{{"pages", "town"}, {"events", "--follow", "--json"}, {"show", site.URL("/")}, {"--help"}} {
		if r := s.runTo(t.Context(), failing(syscall.EPIPE), args...); r != (result{}) {
			t.Errorf("%q into a closed pipe: %+v", args, r)
		}
		if r := s.runTo(t.Context(), failing(syscall.ENOSPC), args...); r.status != cli.ExitFailed || r.err == "" {
			t.Errorf("%q onto a full disk: %+v", args, r)
		}
	}
}

func (s *shell) file(name, content string) string {
	s.Helper()
	path := filepath.Join(s.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.Fatal(err)
	}
	return path
}

func TestVersionIsAlsoACommand(t *testing.T) {
	s := newShell(t)
	s.contains(s.ok("version"), "freshet v1.2.3")
}

func TestAMalformedAddressToListenOnIsWrongUsage(t *testing.T) {
	s := newShell(t)
	s.fails(cli.ExitUsage, "--listen HOST:PORT", "serve", "--listen", "8080")
	s.fails(cli.ExitUsage, "--listen HOST:PORT", "demo", "--listen", "127.0.0.1:99999")
}
