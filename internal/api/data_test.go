package api_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestSearchAndExport(t *testing.T) {
	in := install(t, app.Config{})
	site := testsite.New(t, testsite.Pages{"/": page("Hall", "The café is open.")})
	in.crawl(site, "town", "north")
	c := in.client("reader", service.Viewer, "north")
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

// twoTowns has a source of the organisation north, with four pages, and one of south.
func twoTowns(t *testing.T) *installation {
	in := install(t, app.Config{})
	north := testsite.Pages{"/": page("North", "All about the ferry.", "/a", "/b", "/c")}
	for _, name := range []string{"a", "b", "c"} {
		north["/"+name] = page("Pier "+name, "The ferry calls at pier "+name+".")
	}
	in.crawl(testsite.New(t, north), "northtown", "north")
	in.crawl(testsite.New(t, testsite.Pages{"/": page("Ferry", "The southern ferry is a secret.")}), "southtown", "south")
	return in
}

func TestSearchIsPagedAndKeptToAnOrganisation(t *testing.T) {
	in := twoTowns(t)
	everyone, north := in.client("all", service.Viewer, ""), in.client("north", service.Viewer, "north")
	whole := decode[pages.SearchResults](everyone, everyone.want(200, "GET /search?q=ferry", ""))
	if len(whole.Items) != 5 || whole.Items[0].Source != "southtown" || whole.Next != "" {
		t.Fatalf("found %+v, want the match in a title first", whole)
	}
	if diff := cmp.Diff(whole.Items, all[pages.Hit](everyone, "/search?q=ferry&limit=2")); diff != "" {
		t.Errorf("in parts (-whole +parts):\n%s", diff)
	}
	for query, want := range map[string]int{"ferry": 4, "secret": 0, "%22pier+b%22": 1, "ferr*+-calls": 1} {
		if found := all[pages.Hit](north, "/search?q="+query); len(found) != want {
			t.Errorf("%s finds %+v, want %d", query, found, want)
		}
	}
	if found := all[pages.Hit](everyone, "/search?q=ferry&org=south"); len(found) != 1 {
		t.Errorf("the south has %+v", found)
	}
	north.want(404, "GET /search?q=ferry&source=southtown", "")
	north.want(422, "GET /search?q=ferry&cursor=x", "", "not a cursor")
	north.want(422, "GET /search?q="+strings.Repeat("a+", 33), "", "32 words")
	client{installation: in}.want(401, "GET /search?q=ferry", "")
}

func TestEachExportFormatIsKeptToAnOrganisation(t *testing.T) {
	in := twoTowns(t)
	north, south := in.client("north", service.Viewer, "north"), in.client("south", service.Viewer, "south")
	var after string
	for format, part := range map[transfer.ExportFormat]string{
		"jsonl": `"title":"Pier a"`, "csv": ",Page,Pier a,", "markdown": "# Pier a", "warc": "<title>Pier a</title>", "opml": `text="northtown"`,
	} {
		got := north.want(200, "GET /export?format="+string(format), "", part)
		if after = got.header.Get("Freshet-Sequence"); got.header.Get("Content-Type") != format.ContentType() || strings.Contains(got.body, "south") {
			t.Errorf("%s, as %s:\n%s", format, got.header.Get("Content-Type"), got.body)
		}
	}
	north.want(200, "GET /export?content=full", "", "All rights reserved")
	north.want(404, "GET /export?source=southtown", "")
	north.want(422, "GET /export?format=pdf", "", "jsonl")
	north.want(422, "GET /export?format=opml&after=1", "", "lists sources")
	north.want(422, "GET /export?after=soon", "", "not a sequence")
	client{installation: in}.want(401, "GET /export", "")

	in.ok(in.app.Sources.Remove(t.Context(), "southtown"))
	south.want(200, "GET /export?source=southtown&after="+after, "", `"deleted":true`)
	north.want(404, "GET /export?source=southtown&after="+after, "")
	if got := north.want(200, "GET /export?after="+after, ""); got.body != "" {
		t.Errorf("the north is told of %s", got.body)
	}
}
