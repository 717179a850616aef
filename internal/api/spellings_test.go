package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func withTown(t *testing.T) (client, *testsite.Site) {
	in := install(t, app.Config{AllowPrivate: true})
	site := testsite.New(t, testsite.Pages{"/": page("Town", "Welcome.")})
	in.crawl(site, "town", "")
	return in.client("admin", service.Admin, ""), site
}

func TestABodyTakesValuesAsTheirFlagsDo(t *testing.T) {
	admin, site := withTown(t)
	admin.want(200, "PATCH /sources/town", `{"revisit_min":0,"revisit_max":0,"max_size":2048,"exclude":"/a,b","files":"pdf, csv","header":"A: b"}`,
		`"revisit_max":"0"`, `"max_size":"2KB"`, `"exclude":["/a,b"]`, `"files":["pdf","csv"]`, `"header":["A: ***"]`)
	admin.want(200, "PATCH /sources/town", fmt.Sprintf(`{"url":%q,"paused":true}`, site.URL("")), `"paused":true`)
	admin.want(202, "POST /sources/town/runs", `{"only":"/a"}`)
	admin.want(201, "POST /sources/town/overrides", `{"pattern":"/a","revisit":0}`, `"revisit":"0"`)
	admin.want(201, "POST /subscriptions", `{"name":"all","query":"*","to":"telegram:7","digest":0,"paused":true}`, `"to":["telegram:7"]`)
	admin.want(200, "PATCH /subscriptions/all", `{"paused":null}`, `"paused":false`)

	admin.want(422, "PATCH /sources/town", `{"timeout":30}`, `timeout: \"30\" is not a duration`)
	admin.want(422, "PATCH /sources/town", `{"header":{"A":"b"}}`, "give an array of strings")
	admin.want(422, "PATCH /sources/town", `{"robots_file":"x"}`, "robots_txt")
	admin.want(422, "POST /tokens", `[]`, "must be a JSON object")
}

func TestAnEmptyBodyRotatesTheSecretAsNoneDoes(t *testing.T) {
	admin, _ := withTown(t)
	admin.want(201, "POST /subscriptions", `{"name":"all","query":"*"}`)
	before := decode[subscriptions.SubscriptionSecrets](admin, admin.want(200, "GET /subscriptions/all/secret", ""))
	for body, want := range map[string]subscriptions.Rotation{"": {Secret: true}, "{}": {Secret: true}, `{"atom":true}`: {Atom: true}, `{"secret":false}`: {}} {
		after := decode[subscriptions.SubscriptionSecrets](admin, admin.want(200, "POST /subscriptions/all/secret", body))
		if got := (subscriptions.Rotation{Secret: after.Secret != before.Secret, Atom: after.AtomToken != before.AtomToken}); got != want {
			t.Errorf("%q rotated %+v", body, got)
		}
		before = after
	}
}

func TestEveryListTakesACursorAndALimit(t *testing.T) {
	admin, site := withTown(t)
	for _, word := range []string{"north", "east", "south"} {
		site.Set("/", page("Town", "The "+word+" gate is shut."))
		admin.crawl(site, "town", "")
		admin.client(word, service.Viewer, "")
		admin.want(201, "POST /sources/town/overrides", `{"pattern":"/`+word+`","revisit":"1h"}`)
		admin.want(201, "POST /subscriptions", `{"name":"all","query":"*","org":"`+word+` & co"}`)
	}
	home := all[pages.Page](admin, "/sources/town/pages?")[0].ID
	for _, path := range []string{"/sources/town/overrides", "/pages/" + home + "/versions", "/tokens", "/attributes", "/subscriptions"} {
		whole, inParts := all[any](admin, path+"?"), all[any](admin, path+"?limit=1")
		first := decode[service.Listing[any]](admin, admin.want(200, "GET "+path+"?limit=1", ""))
		if len(first.Items) != 1 || len(whole) < 3 || fmt.Sprint(whole) != fmt.Sprint(inParts) {
			t.Errorf("%s: %d at first, then\n%v\nof\n%v", path, len(first.Items), inParts, whole)
		}
		admin.want(422, "GET "+path+"?cursor=!", "", "not a cursor")
	}
	admin.want(200, "GET /telegram/chats?limit=1", "")

	// A script that removes what it has read misses nothing.
	first := decode[service.Listing[source.Token]](admin, admin.want(200, "GET /tokens?limit=2", ""))
	admin.want(204, "DELETE /tokens/east", "")
	admin.want(200, "GET /tokens?cursor="+first.Next, "", "north", "south")
}

func TestAProblemIsJSONWhateverIsAccepted(t *testing.T) {
	admin, _ := withTown(t)
	request := admin.request(t.Context(), "GET /sources/none", "")
	request.Header.Set("Accept", "text/plain")
	response, err := http.DefaultClient.Do(request)
	admin.ok(err)
	defer response.Body.Close()
	if got := response.Header.Get("Content-Type"); !strings.HasPrefix(got, "application/problem+json") {
		t.Errorf("a problem of the type %s", got)
	}
}
