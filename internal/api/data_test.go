package api_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/testsite"
)

func TestSearchAndExport(t *testing.T) {
	in := install(t, app.Config{})
	site := testsite.New(t, testsite.Pages{"/": page("Hall", "The café is open.")})
	in.crawl(site, "town", "north")
	c := in.client("reader", app.Viewer, "north")
	c.want(200, "GET /search?q=CAFE&source=town", "", `"title":"Hall"`, `{"text":"café","match":true}`)
	c.want(422, "GET /search?q=-cafe", "", "give a word")
	c.want(404, "GET /search?q=cafe&org=south", "")

	after := c.want(200, "GET /export", "", `"text":"`, "The café is open.").header.Get("Freshet-Sequence")
	if again := c.want(200, "GET /export?after="+after, ""); again.body != "" {
		t.Errorf("exported again: %s", again.body)
	}
	site.Set("/", page("Hall", "The café has closed for good."))
	in.crawl(site, "town", "north")
	if table := c.want(200, "GET /export?format=csv&after="+after, "", "id,source,", "closed for good"); !strings.HasPrefix(table.header.Get("Content-Type"), "text/csv") {
		t.Errorf("the type is %s", table.header.Get("Content-Type"))
	}
	c.want(422, "GET /export?after=99", "", "the log ends")
}
