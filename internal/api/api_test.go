package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

func receiver(t *testing.T) (address string, received chan string) {
	received = make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- string(body)
	}))
	t.Cleanup(server.Close)
	return server.URL, received
}

func TestFromANewSourceToTheStreamAndAWebhook(t *testing.T) {
	in := install(t, app.Config{AllowPrivate: true})
	in.work()
	admin := in.client("admin", service.Admin, "")
	site := testsite.New(t, testsite.Pages{"/": page("Town", "Welcome.", "/pool"), "/pool": page("The pool", "It is open.")})
	hook, received := receiver(t)
	admin.want(201, "POST /subscriptions", fmt.Sprintf(`{"name":"closures","query":"added:closed","to":[%q]}`, hook))
	next := admin.follow("?q=pool", "")

	added := admin.want(201, "POST /sources", fmt.Sprintf(`{"url":%q,"name":"town","schedule":"@every 1s","revisit_max":"0s"}`, site.URL("/")))
	if added.header.Get("Location") != "/api/v1/sources/town" {
		t.Errorf("Location: %s", added.header.Get("Location"))
	}
	created := next()
	for created.Subject != site.URL("/pool") {
		created = next()
	}
	site.Set("/pool", page("The pool", "It is closed."))
	changed := next()
	if changed.Type != event.PageChanged || !strings.Contains(<-received, changed.ID) {
		t.Errorf("the stream gave %+v, and the webhook something else", changed)
	}
	if resumed := admin.follow("?after=0", created.Sequence.String())(); resumed.Sequence != created.Sequence+1 {
		t.Errorf("the stream resumed at %s, after %s", resumed.Sequence, created.Sequence)
	}

	pool := "GET /pages/" + changed.PageID
	admin.want(200, pool, "", `"state":"indexed"`, `"why":`)
	admin.want(200, "GET /pages?url="+url.QueryEscape(changed.Subject), "", changed.PageID)
	admin.want(200, pool+"/content?version=1", "", "It is open.")
	admin.want(200, pool+"/versions", "", `"version":2`, `"version":1`)
	admin.want(200, pool+"/diff", "", `"added":"It is closed."`)
	if raw := admin.want(200, pool+"/content?raw=true", "", "<p>It is closed.</p>"); !strings.Contains(raw.header.Get("Content-Security-Policy"), "sandbox") {
		t.Error("a crawled body is served outside a sandbox")
	}

	secrets := decode[subscriptions.SubscriptionSecrets](admin, admin.want(200, "GET /subscriptions/closures/secret", ""))
	anyone := client{installation: in}
	atom, err := feed.Parse([]byte(anyone.want(200, "GET //atom/"+secrets.AtomToken, "").body), "", weburl.URL{})
	if in.ok(err); len(atom.Items) != 1 || !strings.Contains(atom.Items[0].Text, "closed") || len(atom.Warnings) > 0 {
		t.Errorf("the Atom feed: %+v", atom)
	}
	anyone.want(404, "GET //atom/wrong", "")

	own := `{"specversion":"1.0","id":"7","source":"urn:till","type":"shop.door","data":{"added":"closed for lunch"}}`
	admin.want(202, "POST /events", own, `"duplicate":false`)
	admin.want(202, "POST /events", "["+own+"]", `"duplicate":true`)
	if got := <-received; !strings.Contains(got, "urn:till") {
		t.Errorf("the webhook got %s", got)
	}
	admin.want(200, "GET //metrics", "", `freshet_runs_total{status="completed"}`, `freshet_store_up{store="archive"} 1`, "go_goroutines")
}

func TestCursorsWalkEachListOnce(t *testing.T) {
	in := install(t, app.Config{})
	admin := in.client("admin", service.Admin, "")
	for n := range 5 {
		in.crawl(testsite.New(t, testsite.Pages{"/": page("Town", "Welcome.", "/a", "/b?x=1&y=2", "/c", "/gone"),
			"/a": page("A", "One."), "/b?x=1&y=2": page("B", "Two."), "/c": page("C", "Three.")}), fmt.Sprint("town-", n), "")
	}
	for path, want := range map[string]int{
		"/sources?": 5, "/runs?": 5, "/sources/town-0/runs?": 1, "/sources/town-0/pages?": 5, "/sources/town-0/pages?state=failing&": 1,
		"/sources/town-0/pages?state=indexed&": 4, "/events?": 20, "/events?q=three&": 5, "/events?after=15&": 5,
	} {
		distinct := map[string]bool{}
		items := all[struct{ ID, URL string }](admin, path+"limit=2")
		for _, item := range items {
			distinct[item.ID+item.URL] = true
		}
		if len(items) != want || len(distinct) != want {
			t.Errorf("%s: %d records, %d distinct, want %d", path, len(items), len(distinct), want)
		}
	}
}

func TestEditingASource(t *testing.T) {
	in := install(t, app.Config{AllowPrivate: true})
	admin := in.client("admin", service.Admin, "")
	site := testsite.New(t, testsite.Pages{"/": page("Town", "Welcome.")})
	added := admin.want(201, "POST /sources", fmt.Sprintf(`{"url":%q,"name":"town","paused":true,"max_pages":9,"header":["X-Key: sesame"]}`, site.URL("/")),
		`"paused":true`, "X-Key: ***")
	// A record can be sent back as it was read, hidden values and all.
	admin.want(200, "PATCH /sources/town", strings.Replace(added.body, `"name":"town"`, `"name":"city"`, 1), `"name":"city"`, `"max_pages":9`)
	site.Forget()
	if in.crawl(site, "city", ""); site.Requests()[0].Header.Get("X-Key") != "sesame" {
		t.Errorf("the header is now %q", site.Requests()[0].Header.Get("X-Key"))
	}
	if got := decode[sources.Source](admin, admin.want(200, "PATCH /sources/city", `{"max_pages":null,"paused":false}`)); got.MaxPages != 0 || got.Paused {
		t.Errorf("after null and a resume: %+v", got)
	}
	admin.want(200, "PATCH /sources/city", `{"paused":true}`, `"paused":true`)
	admin.want(200, "PATCH /sources/city", `{"paused":null}`, `"paused":false`)
	admin.want(200, "PATCH /sources?all=true", `{"timeout":"5s"}`, `"timeout":"5s"`)
	admin.want(201, "POST /sources/city/overrides", `{"pattern":"/news/","revisit":"1h"}`)
	admin.want(200, "GET /sources/city/overrides", "", `"revisit":"1h"`)
	admin.want(204, "DELETE /sources/city/overrides?pattern=/news/", "")

	run := decode[source.Run](admin, admin.want(202, "POST /sources/city/runs", `{"full":true}`, `"status":"queued"`))
	admin.want(409, "POST /sources/city/runs", "")
	admin.want(202, "POST /runs", "", "already_running")
	admin.want(200, "GET /runs/"+run.ID, "", "queued")
	admin.want(204, "DELETE /sources/city/runs/current", "")
	admin.want(404, "DELETE /sources/city/runs/current", "")
	admin.want(204, "DELETE /sources/city", "")
	admin.want(404, "GET /sources/city", "")
}

func TestWrongRequestsAreToldWhy(t *testing.T) {
	in := install(t, app.Config{AllowPrivate: true})
	admin := in.client("admin", service.Admin, "")
	site := testsite.New(t, testsite.Pages{"/": page("Town", "Welcome.")})
	in.crawl(site, "town", "")
	for _, c := range []struct {
		status           int
		line, body, says string
	}{
		{422, "PATCH /sources/town", `{"max_page":3}`, `unknown field \"max_page\"`},
		{422, "PATCH /sources/town", `{"max_pages":"3"}`, "max_pages cannot be a JSON string"},
		{422, "PATCH /sources/town", `{"timeout":"soon"}`, "soon"},
		{422, "PATCH /sources/town", `{"url":"https://example.org/"}`, "cannot be changed"},
		{422, "PATCH /sources/town", `{"org":"a"} {}`, "goes on"},
		{422, "POST /sources", `{"name":"x"}`, "address"},
		{422, "POST /sources", fmt.Sprintf(`{"url":%q}`, testsite.New(t, nil).URL("/typo")), "404"},
		{413, "POST /sources", `{"url":"` + strings.Repeat("a", 4<<20) + `"}`, "too large"},
		{422, "GET /events?q=a+AND", "", "column"},
		{422, "GET /events/stream?q=(", "", "column"},
		{422, "GET /events?after=yesterday", "", "not a sequence"},
		{422, "GET /events?after=9999", "", "past the end"},
		{422, "GET /events/stream?after=9999", "", "past the end"},
		{422, "GET /events?query=a", "", "query"},
		{422, "GET /runs?cursor=x", "", "not a cursor"},
		{422, "POST /events", `{"id":"1"}`, "specversion"},
		{404, "GET /pages/0123", "", "no page"},
		{404, "GET /nothing", "", "openapi.json"},
		{405, "PUT /sources", "", "takes only GET"},
	} {
		admin.want(c.status, c.line, c.body, c.says)
	}
}

func TestAMissingCatalogIsDegradedAndAMissingArchiveDead(t *testing.T) {
	for file, want := range map[string]int{"catalog.db": 200, "archive.db": 503} {
		t.Run(file, func(t *testing.T) {
			dir := t.TempDir()
			in := install(t, app.Config{DataDir: dir})
			in.ok(os.WriteFile(filepath.Join(dir, file), []byte(strings.Repeat("damaged ", 1000)), 0o600))
			anyone := client{installation: in}
			anyone.want(200, "GET //healthz", "")
			if got := anyone.try("GET //readyz", ""); got.status != want || !strings.Contains(got.body, `"catalog":"down"`) {
				t.Errorf("%d: %s", got.status, got.body)
			}
			if want == 200 {
				admin := in.client("admin", service.Admin, "")
				admin.want(200, "GET /events", "")
				if got := admin.want(503, "GET /runs", "", "catalog is down"); strings.Contains(got.body, dir) {
					t.Errorf("a path of the machine shows: %s", got.body)
				}
			}
			in.ok(os.Remove(filepath.Join(dir, file)))
			anyone.want(200, "GET //readyz", "", `"status":"ok"`)
		})
	}
}
