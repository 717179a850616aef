package api_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/mirrors"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

func TestTheDescriptionIsValidOpenAPI(t *testing.T) {
	in := install(t, app.Config{})
	document, err := openapi3.NewLoader().LoadFromData([]byte(in.client("viewer", service.Viewer, "").want(200, "GET /openapi.json", "").body))
	in.ok(err)
	in.ok(document.Validate(t.Context()))
}

// operation is a route of the description, made into a request about the things of one organisation.
type operation struct {
	id, line, body string
	// theirs is true if the request names one of those things.
	theirs bool
}

func operations(c client, site *testsite.Site, run source.Run) (operations []operation) {
	description := decode[struct {
		Paths map[string]map[string]struct{ OperationID string }
	}](c, c.want(200, "GET /openapi.json", ""))
	address := site.URL("/")
	extras := map[string]struct{ query, body string }{
		"add-source":        {"", fmt.Sprintf(`{"url":%q}`, address)},
		"edit-source":       {"", `{"paused":true}`},
		"edit-sources":      {"?all=true", `{"paused":true}`},
		"add-override":      {"", `{"pattern":"/b","revisit":"1h"}`},
		"remove-override":   {"?pattern=/a", ""},
		"add-rule":          {"", `{"always":"title"}`},
		"remove-rule":       {"?id=title", ""},
		"forget-page":       {"?url=" + url.QueryEscape(address), ""},
		"find-page":         {"?url=" + url.QueryEscape(address), ""},
		"extract":           {"", fmt.Sprintf(`{"url":%q}`, address)},
		"preview-query":     {"?q=*", ""},
		"search":            {"?q=council", ""},
		"publish-events":    {"", `{"specversion":"1.0","id":"1","source":"urn:x","type":"x.y"}`},
		"add-subscription":  {"", `{"name":"all","query":"*","backfill":true}`},
		"edit-subscription": {"", `{"paused":true}`},
		"preview-template":  {"", `{"template":"{{.title}}"}`},
		"add-mirror":        {"", `{"name":"index","url":"meilisearch+http://` + strings.TrimPrefix(address, "http://") + `pages"}`},
		"create-token":      {"", `{"name":"another"}`},
	}
	for path, methods := range description.Paths {
		filled := strings.NewReplacer("/runs/{id}", "/runs/"+run.ID, "{id}", weburl.ID(address), "{name}", "hidden", "{chat}", "1").Replace(path)
		for method, op := range methods {
			extra := extras[op.OperationID]
			operations = append(operations, operation{op.OperationID, strings.ToUpper(method) + " " + filled + extra.query, extra.body,
				filled != path || op.OperationID == "find-page"})
		}
	}
	return operations
}

func TestEveryRouteKnowsItsCallers(t *testing.T) {
	virtual := clock.NewVirtual(time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC))
	in := install(t, app.Config{Clock: virtual})
	owner := in.client("hidden", service.Admin, "concealed")
	site := testsite.New(t, testsite.Pages{"/": page("Hidden", "It is open.")})
	in.crawl(site, "hidden", "concealed")
	owner.want(201, "POST /subscriptions", `{"name":"hidden","query":"*"}`)
	owner.want(201, "POST /sources/hidden/overrides", `{"pattern":"/a","revisit":"1h"}`)
	owner.want(201, "POST /sources/hidden/rules", `{"never":"title"}`)
	owner.want(403, "POST /mirrors", fmt.Sprintf(`{"name":"hidden","url":"opensearch+%s"}`, site.URL("/pages")), "private address")
	_, err := in.app.Mirrors.Add(t.Context(), mirrors.NewMirror{Name: "hidden", URL: "opensearch+" + site.URL("/pages"), Org: "concealed"})
	in.ok(err)
	site.Set("/", page("Hidden", "It is closed."))
	run := in.crawl(site, "hidden", "concealed")
	_, err = in.app.Subscriptions.Deliver(t.Context())
	in.ok(err)
	state := func() (all string) {
		for _, path := range []string{"/sources", "/sources/hidden/overrides", "/sources/hidden/rules", "/runs", "/events", "/subscriptions", "/subscriptions/hidden/secret", "/tokens"} {
			all += owner.want(200, "GET "+path, "").body
		}
		// A mirror's place in the log moves with everyone's events.
		return regexp.MustCompile(`"behind":\d+`).ReplaceAllString(all, "")
	}
	anyone, viewer, stranger := client{installation: in}, in.client("viewer", service.Viewer, ""), in.client("stranger", service.Admin, "elsewhere")
	before, ops := state(), operations(owner, site, run)
	if len(ops) < 40 {
		t.Fatalf("only %d operations", len(ops))
	}
	for _, op := range ops {
		anyone.want(401, op.line, op.body)
		if strings.HasPrefix(op.line, "GET") && op.id != "get-secrets" && op.id != "list-tokens" {
			viewer.want(200, op.line, op.body)
		} else {
			viewer.want(403, op.line, op.body)
		}
		got := stranger.try(op.line, op.body)
		if op.theirs && got.status != http.StatusNotFound || got.status >= http.StatusInternalServerError {
			t.Errorf("%s from another organisation: %d %s", op.line, got.status, got.body)
		}
		var problem struct{ Detail string }
		_ = json.Unmarshal([]byte(got.body), &problem)
		// An error may repeat the name that was asked for.
		if shown := strings.ToLower(got.body); strings.Contains(shown, "concealed") || problem.Detail == "" && op.id != "describe" && strings.Contains(shown, "hidden") {
			t.Errorf("%s shows another organisation's: %s", op.line, got.body)
		}
	}
	if after := state(); after != before {
		t.Errorf("the organisation's things were\n%s\nand are\n%s", before, after)
	}
	owner.want(200, "GET /mirrors/hidden", "")
	anyone.want(401, "GET //metrics", "")
	stranger.want(403, "GET //metrics", "")
	if first := stranger.follow("?after=0", "")(); first.Org != "elsewhere" {
		t.Errorf("the stream shows %+v", first)
	}
	_, err = in.app.Subscriptions.Deliver(t.Context())
	if in.ok(err); strings.Contains(stranger.want(200, "GET /subscriptions/all/matches", "").body, "Hidden") {
		t.Error("a subscription matches another organisation's events")
	}
}

func TestAnOrganisationStaysWithinItself(t *testing.T) {
	in := install(t, app.Config{AllowPrivate: true})
	theirs, ours := testsite.New(t, testsite.Pages{"/": page("A", "One.")}), testsite.New(t, testsite.Pages{"/": page("B", "Two.")})
	in.crawl(theirs, "hidden", "concealed")
	c := in.client("ours", service.Admin, "trento")
	for _, address := range []string{theirs.URL("/"), theirs.URL("/news/")} {
		if got := c.want(422, "POST /sources", fmt.Sprintf(`{"url":%q}`, address)); strings.Contains(got.body, "hidden") {
			t.Errorf("the other source's name shows: %s", got.body)
		}
	}
	c.want(403, "POST /sources", fmt.Sprintf(`{"url":%q,"org":"concealed"}`, ours.URL("/")))
	c.want(201, "POST /sources", fmt.Sprintf(`{"url":%q,"name":"ours"}`, ours.URL("/")), `"org":"trento"`)
	_, err := in.app.Sources.Edit(t.Context(), service.Selection{Refs: []string{"ours"}}, sources.Change{Choices: source.Choices{MaxPages: new(10)}})
	in.ok(err)
	for _, edit := range []string{`{"org":"concealed"}`, `{"org":null}`, `{"max_pages":11}`, `{"max_pages":null}`} {
		c.want(403, "PATCH /sources/ours", edit)
		c.want(403, "PATCH /sources?all=true", edit)
	}
	c.want(200, "PATCH /sources/ours", `{"org":"trento","max_pages":10,"timeout":"5s"}`)
	c.want(403, "POST /tokens", `{"name":"wider","org":"concealed"}`)
	c.want(201, "POST /tokens", `{"name":"wider"}`, `"org":"trento"`)
	c.want(403, "POST /subscriptions", `{"name":"spy","query":"*","org":"concealed"}`)
}

func TestPrivateAddressesNeedLeave(t *testing.T) {
	in := install(t, app.Config{Resolve: []string{"intranet.example=127.0.0.1"}})
	admin := in.client("admin", service.Admin, "")
	site := testsite.New(t, testsite.Pages{"/": page("Intranet", "Private.")})
	for _, address := range []string{site.URL("/"), strings.Replace(site.URL("/"), "127.0.0.1", "intranet.example", 1)} {
		admin.want(403, "POST /sources", fmt.Sprintf(`{"url":%q}`, address), "--allow-private")
		admin.want(403, "POST /sources", fmt.Sprintf(`{"url":%q,"kind":"page"}`, address), "--allow-private")
		admin.want(403, "POST /extract", fmt.Sprintf(`{"url":%q}`, address), "--allow-private")
		got := admin.try("POST /subscriptions", fmt.Sprintf(`{"name":"hook","query":"*","to":[%q]}`, address))
		if got.status == http.StatusCreated {
			got = admin.want(200, "POST /subscriptions/hook/test", "")
			admin.want(204, "DELETE /subscriptions/hook", "")
		}
		if !strings.Contains(got.body, "private") {
			t.Errorf("a private destination: %s", got.body)
		}
	}
	if n := len(site.Requests()); n > 0 {
		t.Errorf("the private site got %d requests", n)
	}
	in.crawl(site, "intranet", "")
	admin.want(403, "PATCH /sources/intranet", fmt.Sprintf(`{"sitemap":[%q]}`, testsite.New(t, nil).URL("/map")), "--allow-private")
	admin.want(200, "PATCH /sources/intranet", `{"sitemap":["/map"]}`)
}

func TestFailedSignInsAreLimited(t *testing.T) {
	virtual := clock.NewVirtual(time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC))
	in := install(t, app.Config{Clock: virtual})
	regular, newcomer := in.client("regular", service.Admin, ""), in.client("newcomer", service.Viewer, "")
	regular.want(200, "GET /sources", "")
	for n := range 10 {
		client{in, fmt.Sprint("guess", n)}.want(401, "GET /sources", "")
	}
	if got := newcomer.want(429, "GET /sources", ""); cmp.Or(got.header.Get("Retry-After"), "none") != "60" {
		t.Errorf("Retry-After: %s", got.header.Get("Retry-After"))
	}
	if listed := regular.want(200, "GET /tokens", "", "newcomer").body; strings.Contains(listed, newcomer.token) {
		t.Error("a secret is listed")
	}
	virtual.Advance(time.Minute)
	newcomer.want(200, "GET /sources", "")
	regular.want(204, "DELETE /tokens/newcomer", "")
	newcomer.want(401, "GET /sources", "")
}
