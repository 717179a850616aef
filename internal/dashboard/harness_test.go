package dashboard_test

import (
	"context"
	"fmt"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/dashboard"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/worker"
)

// world is one Freshet with its dashboard, and one site.
type world struct {
	t      *testing.T
	config app.Config
	app    *app.App
	site   *testsite.Site
	server *httptest.Server
	clock  *clock.Virtual // nil in a world with a worker
}

func notice(text string) string {
	return testsite.Page("Notices", "<p>The council publishes each notice here, and keeps it up to date for all residents.</p><p>"+text+"</p>")
}

func product(name, price string) string {
	return testsite.Page(html.EscapeString(name), fmt.Sprintf(`<p>It holds a litre and a half, and works on any stove.</p>
		<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":%q,"sku":"k1",
		"offers":{"@type":"Offer","price":%q,"priceCurrency":"EUR"}}</script>`, name, price))
}

func town() testsite.Pages {
	return testsite.Pages{
		"/":           testsite.Page("Town", "<p>Welcome to the town, which lies on the river.</p>", "/notices", "/kettle", "/private", "/gone"),
		"/notices":    notice("The bridge is open until Friday."),
		"/kettle":     product("Kettle", "49.90"),
		"/private":    testsite.Page("Rota", "<p>Who is on duty during each week of the year.</p>"),
		"/robots.txt": "User-agent: *\nDisallow: /private\n",
	}
}

// newWorld has a clock that the test moves, and reads sources when the test says so.
func newWorld(t *testing.T) *world {
	t.Parallel()
	virtual := clock.NewVirtual(time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC))
	w := buildWorld(t, virtual)
	w.clock = virtual
	return w
}

// newLiveWorld has a worker, as a server does.
func newLiveWorld(t *testing.T) *world {
	w := buildWorld(t, clock.System{})
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- w.app.Work(ctx, worker.Options{}) }()
	t.Cleanup(func() {
		stop()
		w.check(<-stopped)
	})
	return w
}

func buildWorld(t *testing.T, c clock.Clock) *world {
	w := &world{t: t, site: testsite.New(t, town()), config: app.Config{DataDir: t.TempDir(), AllowPrivate: true, Clock: c}}
	w.config.Catalog, w.config.Archive, w.config.Frontier = testserver.Stores(t)
	w.open()
	return w
}

// open starts a server on the world's stores, beside any that is running.
func (w *world) open() {
	a, err := app.New(w.config)
	w.check(err)
	server := httptest.NewServer(dashboard.Handler(a, dashboard.Options{Clock: w.config.Clock, Log: slog.New(slog.NewTextHandler(w.t.Output(), nil))}))
	w.t.Cleanup(func() {
		server.Close()
		w.check(a.Close())
	})
	w.app, w.server = a, server
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// crawl reads the whole site as the source "town" of the organisation "north".
func (w *world) crawl() {
	w.t.Helper()
	if w.clock != nil {
		w.clock.Advance(time.Hour)
	}
	runs, err := w.app.Runs.Crawl(w.t.Context(), runs.CrawlRequest{
		Refs: []string{w.site.URL("/")}, RunOptions: source.RunOptions{Full: true}, Choices: source.Choices{Name: new("town"), Org: new("north")},
	})
	if w.check(err); runs[0].Status != source.Completed {
		w.t.Fatalf("the run is %s: %s", runs[0].Status, runs[0].Error)
	}
}

func (w *world) token(name string, role service.Role, org string) string {
	token, err := w.app.Accounts.CreateToken(w.t.Context(), name, role, org)
	w.check(err)
	return token.Secret
}

func (w *world) subscribe(query string, to ...string) {
	_, err := w.app.Subscriptions.Add(w.t.Context(), subscriptions.Settings{Name: new("all"), Query: &query, To: &to, Org: new("north")})
	w.check(err)
}

func (w *world) deliver() {
	_, err := w.app.Subscriptions.Deliver(w.t.Context())
	w.check(err)
}

func (w *world) page(path string) string { return "/page?url=" + url.QueryEscape(w.site.URL(path)) }

// user is a browser without scripts.
type user struct {
	*world
	client *http.Client
	header http.Header
}

func (w *world) stranger() *user {
	jar, _ := cookiejar.New(nil)
	return &user{w, &http.Client{Jar: jar}, http.Header{}}
}

func (w *world) signedIn(name string, role service.Role, org string) *user {
	u := w.stranger()
	u.post("/sign-in", "token", w.token(name, role, org)).at("/")
	return u
}

func (w *world) admin() *user { return w.signedIn("admin", service.Admin, "") }

// answer is the page that a request ended on.
type answer struct {
	t      *testing.T
	status int
	path   string
	header http.Header
	html   string
}

func (u *user) get(path string) answer {
	u.t.Helper()
	return u.send(http.MethodGet, path, nil)
}

// post submits names and values.
func (u *user) post(path string, fields ...string) answer {
	u.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return u.send(http.MethodPost, path, strings.NewReader(form.Encode()))
}

func (u *user) send(method, path string, body io.Reader) answer {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), method, u.server.URL+path, body)
	u.check(err)
	request.Header = u.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := u.client.Do(request)
	u.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	u.check(err)
	return answer{u.t, response.StatusCode, response.Request.URL.RequestURI(), response.Header, string(text)}
}

func (a answer) is(status int) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("%s answered %d, want %d:\n%s", a.path, a.status, status, a.main())
	}
	return a
}

func (a answer) at(path string) answer {
	a.t.Helper()
	if a.path != path {
		a.t.Fatalf("ended on %s, want %s:\n%s", a.path, path, a.main())
	}
	return a.is(http.StatusOK)
}

// main is the page without its frame, with the escapes undone.
func (a answer) main() string {
	_, main, found := strings.Cut(a.html, "<main")
	if !found {
		main = a.html
	}
	return strings.ReplaceAll(html.UnescapeString(main), "\u00a0", " ")
}

func (a answer) has(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if !strings.Contains(a.main(), text) {
			a.t.Fatalf("%s lacks %q:\n%s", a.path, text, a.main())
		}
	}
	return a
}

func (a answer) lacks(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if strings.Contains(a.main(), text) {
			a.t.Fatalf("%s has %q:\n%s", a.path, text, a.main())
		}
	}
	return a
}

// between returns what follows the first before, up to after.
func (a answer) between(before, after string) string {
	a.t.Helper()
	_, rest, _ := strings.Cut(a.has(before).main(), before)
	text, _, _ := strings.Cut(rest, after)
	return text
}
