package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/mirrors"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAServerKeepsAMirrorAndShowsItsFailures(t *testing.T) {
	in := install(t, app.Config{AllowPrivate: true})
	server := testserver.Search(t)
	admin, north, south := in.client("admin", service.Admin, ""), in.client("north", service.Admin, "north"), in.client("south", service.Admin, "south")
	in.crawl(testsite.New(t, testsite.Pages{"/": page("Library", "It lends books.")}), "library", "north")
	in.crawl(testsite.New(t, testsite.Pages{"/": page("Pool", "It is heated.")}), "pool", "south")
	in.work()
	await := func(status mirrors.Status) {
		for deadline := time.Now().Add(time.Minute); decode[mirrors.Mirror](north, north.want(200, "GET /mirrors/pages", "")).Status != status; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the mirror never became %s", status)
			}
		}
	}

	body := fmt.Sprintf(`{"name":"pages","url":%q}`, server.Address("pages"))
	added := north.want(201, "POST /mirrors", body, `"org":"north"`)
	north.want(422, "POST /mirrors", body, "already a mirror")
	north.want(404, "POST /mirrors", `{"name":"other","source":"pool",`+body[len(`{"name":"pages",`):])
	south.want(404, "GET /mirrors/pages", "")
	south.want(200, "GET /mirrors", "", `"items":[]`)
	await(mirrors.InStep)
	if found, err := server.Find("pages", ""); err != nil || !strings.Contains(fmt.Sprintf("%s", found), "lends") || strings.Contains(fmt.Sprintf("%s", found), "heated") {
		t.Errorf("the index holds %s: %v", found, err)
	}

	in.ok(server.Stop())
	north.want(204, "DELETE /sources/library", "")
	await(mirrors.Failing)
	failing := admin.want(200, "GET /mirrors", "", "does not answer")
	metrics := admin.want(200, "GET //metrics", "", `freshet_mirror_up{mirror="pages"} 0`, `freshet_mirror_lag_events{mirror="pages"}`)
	if strings.Contains(added.body+failing.body+metrics.body, testserver.MeilisearchKey) {
		t.Error("the key is shown")
	}
	in.ok(server.Start())
	await(mirrors.InStep)
	if n, err := server.Count("pages"); err != nil || n != 0 {
		t.Errorf("the index still holds %d: %v", n, err)
	}
	north.want(204, "DELETE /mirrors/pages", "")
}
