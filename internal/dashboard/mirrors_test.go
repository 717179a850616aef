package dashboard_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/mirrors"
)

func TestAFailingMirrorShowsWithItsCauseAndWithoutItsKey(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	admin := w.admin()
	admin.get("/mirrors").has("No mirrors yet")
	admin.post("/mirrors", "name", "pages", "url", "https://search.example/pages").is(422).has(`value="pages"`)
	_, err := w.app.Mirrors.Add(t.Context(), mirrors.NewMirror{Name: "pages", URL: "meilisearch+" + strings.Replace(w.site.URL("/pages"), "://", "://s3cret@", 1)})
	w.check(err)
	for _, path := range []string{"/", "/mirrors"} {
		w.signedIn("viewer"+path[1:], service.Viewer, "").get(path).has("The search server refuses: 404").lacks("s3cret", "/mirrors/pages/remove")
	}
	admin.post("/mirrors/pages/remove").has("No mirrors yet")
}
