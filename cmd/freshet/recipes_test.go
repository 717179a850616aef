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
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testdoc"
	"github.com/freshet/freshet/internal/testkit/testserver"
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

func (r *reader) run(script string) {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), "sh", "-exc", strings.NewReplacer(r.hosts...).Replace(script))
	cmd.Dir, cmd.Env = r.dir, freshet(r.T, filepath.Join(r.dir, "data")).Env
	cmd.Env = append(cmd.Env, "PATH="+r.dir+":"+os.Getenv("PATH"))
	if cache, err := os.UserCacheDir(); err == nil {
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+cache) // or each command would compile the PDF reader
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%v:\n%s", err, out)
	}
	r.Logf("%s", out)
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

func TestTheRecipeForAPDF(t *testing.T) {
	r := newReader(t)
	publish := func(charge string) {
		report := testdoc.Report(2, func(_ int, text string) string { return strings.Replace(text, "2.1 is 40", "2.1 is "+charge, 1) })
		r.site.Serve("/fees.pdf", testsite.Reply{Header: http.Header{"Content-Type": {"application/pdf"}}, Body: string(report.Bytes())})
	}
	publish("40")
	r.run("freshet source add example.org --kind site") // as another recipe does
	r.follow("recipes.md", "A PDF")
	publish("55")
	r.run("freshet crawl fees --full")
	r.isTold("page 2", "is 55 euros")
}

func TestTheRecipeForAValueInJSON(t *testing.T) {
	r := newReader(t)
	answer := func(price int) {
		r.site.Serve("/api/fair", testsite.Reply{
			Header: http.Header{"Content-Type": {"application/json"}}, Body: fmt.Sprintf(`{"ticket": {"price": %d, "seats": 12}, "served": "09:30:%[1]d"}`, price),
		})
	}
	answer(40)
	r.follow("recipes.md", "A value in JSON")
	answer(25)
	r.run("freshet crawl --full")
	r.isTold("40 → 25")
}

func TestTheRecipeForASignIn(t *testing.T) {
	testserver.Chromium(t)
	r := newReader(t)
	var onDuty atomic.Value
	r.site.Handle("/login", func(w http.ResponseWriter, request *http.Request) {
		if request.PostFormValue("password") == "correct horse" {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "member", Path: "/"})
			http.Redirect(w, request, "/members/rota", http.StatusSeeOther)
			return
		}
		fmt.Fprint(w, testsite.Page("Sign in", `<form method="post"><input id="user" name="user">
			<input id="password" name="password" type="password"><button type="submit">Sign in</button></form>`))
	})
	r.site.Handle("/members/rota", func(w http.ResponseWriter, request *http.Request) {
		if _, err := request.Cookie("session"); err != nil {
			http.Redirect(w, request, "/login", http.StatusFound)
			return
		}
		fmt.Fprint(w, testsite.Page("Rota", fmt.Sprintf("<p>The %s team is on duty this week.</p>", onDuty.Load())))
	})
	onDuty.Store("north")
	r.follow("recipes.md", "A page behind a sign-in")
	onDuty.Store("south")
	r.run("freshet crawl --full")
	r.isTold("The south team")
}

func TestTheRecipeForASearchIndex(t *testing.T) {
	r := newReader(t)
	index := testserver.Search(t)
	r.hosts = append(r.hosts, "meilisearch+http://KEY@localhost:7700/council", index.Address("council"))
	r.site.Set("/", testsite.Page("Council", "<p>Welcome to the council.</p>", "/tenders"))
	r.site.Set("/tenders", testsite.Page("Tenders", "<p>Bids are invited for a new playground.</p>"))
	private := testsite.New(t, nil)
	private.Set("/", testsite.Page("Staff", "<p>The key to the playground is under the mat.</p>"))
	r.run("freshet crawl " + private.URL("/"))
	r.follow("recipes.md", "A council's site in a search index")
	if found, err := index.Find("council", "playground"); err != nil || len(found) != 1 {
		t.Errorf("the index finds %s: %v", found, err)
	}
}
