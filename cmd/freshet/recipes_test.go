//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

// reader follows a page of the manual in a shell, with local servers in the place of those that it names.
type reader struct {
	*testing.T
	dir  string
	site *testsite.Site
	// hosts pairs each outside address in the manual with the one that takes its place.
	hosts []string

	mu     sync.Mutex
	alerts string
}

func newReader(t *testing.T) *reader {
	t.Parallel()
	r := &reader{T: t, dir: t.TempDir(), site: testsite.New(t, nil)}
	ntfy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		message, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.alerts += string(message) + "\n"
	}))
	t.Cleanup(ntfy.Close)
	r.hosts = []string{"ntfy.sh", ntfy.Listener.Addr().String(), "example.org", r.site.URL(""), "shop.example", r.site.URL("")}
	program, _ := filepath.Abs(os.Args[0])
	if err := os.Symlink(program, filepath.Join(r.dir, "freshet")); err != nil {
		t.Fatal(err)
	}
	return r
}

// follow runs the shell blocks below a heading, or all for "". The commands that do not end are left out.
func (r *reader) follow(page, heading string) {
	r.Helper()
	file, err := os.ReadFile("../../docs/" + page)
	if err != nil {
		r.Fatal(err)
	}
	text := string(file)
	if heading != "" {
		_, text, _ = strings.Cut(text, "\n## "+heading+"\n")
		text, _, _ = strings.Cut(text, "\n## ")
	}
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
		r.run(regexp.MustCompile(`(?m)^(freshet serve|python3 -m http.server).*`).ReplaceAllString(block[1], ""))
	}
}

func (r *reader) run(script string) string {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), "sh", "-exc", strings.NewReplacer(r.hosts...).Replace(script))
	cmd.Dir, cmd.Env = r.dir, append(freshet(r.T, filepath.Join(r.dir, "data")).Env, "PATH="+r.dir+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%v:\n%s", err, out)
	}
	r.Logf("%s", out)
	return string(out)
}

func (r *reader) isTold(texts ...string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range texts {
		if !strings.Contains(r.alerts, text) {
			r.Errorf("no alert says %q:\n%s", text, r.alerts)
		}
	}
}

func TestTheTutorial(t *testing.T) {
	r := newReader(t)
	practice := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(r.dir, "practice"))))
	defer practice.Close()
	r.hosts = append(r.hosts, "http://127.0.0.1:8000", practice.URL)
	r.follow("tutorial.md", "")
	r.isTold("open until 18:00", "open until 21:00")
}

func TestTheRecipeForAPrice(t *testing.T) {
	r := newReader(t)
	sell := func(price string) {
		r.site.Set("/kettle", testsite.Page("Kettle", fmt.Sprintf(`<p>It holds a litre and a half.</p><script type="application/ld+json">
			{"@context":"https://schema.org","@type":"Product","name":"Kettle","offers":{"price":%q,"priceCurrency":"EUR"}}</script>`, price)))
	}
	sell("50")
	r.follow("recipes.md", "A price")
	sell("40")
	r.run("freshet crawl --full")
	r.isTold("50 → 40")
}

func TestTheRecipeForMovingIn(t *testing.T) {
	r := newReader(t)
	r.site.Set("/hours", testsite.Page("Hours", "<p>The library opens on Monday.</p>"))
	r.run(`printf 'name: Hours\nurl: example.org/hours\n' > urls.yaml`)
	r.follow("recipes.md", "Moving in")
	r.site.Set("/hours", testsite.Page("Hours", "<p>The library opens on Friday.</p>"))
	r.run("freshet crawl --full")
	r.isTold("opens on Friday")
}
