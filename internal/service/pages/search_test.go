package pages_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// indexed lists the documents in the index with their ids, which change when one is indexed again.
func indexed(w *testapp.World) (rows []string) {
	w.T.Helper()
	result, err := w.Database("search.db").Query(`SELECT id, key FROM documents`)
	w.Check(err)
	defer result.Close()
	for result.Next() {
		var id, key string
		w.Check(result.Scan(&id, &key))
		rows = append(rows, w.Path(key)+" "+id)
	}
	w.Check(result.Err())
	return rows
}

func TestSearchLanguage(t *testing.T) {
	var long strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&long, "the w%d ", i)
	}
	site := testsite.Pages{
		"/":     testapp.Article("Home", "/call", "/cafe", "/jp", "/long", "/code"),
		"/call": testapp.Edited("Grants", "An open call for the Università di Forlì closes soon."),
		"/cafe": testapp.Edited("Café Straße", "Call us: we are open, and there are grants for cakes."),
		"/jp":   testapp.Edited("Tokyo", "東京都の天気は晴れです。"),
		"/long": testapp.Edited("Long", long.String()+"the very last words "+strings.Repeat("x", 3000)),
		"/code": testapp.Edited("Code", "We teach C++ and what's near it."),
	}
	testapp.InBothDialects(t, site, func(w *testapp.World) {
		w.Baseline()
		for query, titles := range map[string][]string{
			`open call`: {"Grants", "Café Straße"}, `"open call"`: {"Grants"}, `“open call`: {"Grants"}, `"call open"`: nil,
			`UNIVERSITA forli`: {"Grants"}, `cafè STRASSE`: {"Café Straße"}, `univers*`: {"Grants"}, `univers`: nil, `"open ca"*`: {"Grants"},
			`call -cakes`: {"Grants"}, `call NOT "open call"`: {"Café Straße"}, `cakes OR "open call" OR nothing`: {"Grants", "Café Straße"},
			`"open call" OR "call us"`: {"Grants", "Café Straße"}, `"an open ca"*`: {"Grants"}, `"call us" "are open"`: {"Café Straße"},
			`天気`: {"Tokyo"}, `気天`: nil, `c++`: {"Code"}, `c`: nil, `what's NEAR(it) ^ {}:\'`: {"Code"},
			`"the very last words" w7`: {"Long"}, `"the w29999"`: {"Long"}, `"w5 w6"`: nil, strings.Repeat("x", 900): {"Long"},
		} {
			w.WantFound(query, titles...)
		}
		if got := w.Search(pages.SearchRequest{Query: "grants"}); !slices.Equal(got, []string{"Grants", "Café Straße"}) {
			w.T.Errorf("a match in the title does not come first: %q", got)
		}
		for _, query := range []string{"", " * ", "-call", strings.Repeat("a ", 33)} {
			if _, err := w.App.Pages.Search(w.T.Context(), pages.SearchRequest{Query: query}); !problem.Is(err, problem.Invalid) {
				w.T.Errorf("%q gives %v", query, err)
			}
		}
	})
}

func TestTheIndexFollowsRealChanges(t *testing.T) {
	testapp.InBothDialects(t, testapp.Town("/a", "/b", "/c"), func(w *testapp.World) {
		w.Site.Set("/a", testapp.Edited("/a", "Walrus."))
		w.Site.Set("/b", testapp.Edited("/b", "Walrus."))
		w.Baseline(testapp.Always())
		w.WantFound("walrus", "/a", "/b")
		before := indexed(w)

		w.Site.Set("/a", testapp.Edited("/a", "Walrus.")+"<!-- only markup -->")
		w.Crawl()
		w.WantFound("walrus", "/a", "/b")
		w.WantSame("the index after no real change", before, indexed(w))

		w.Site.Set("/a", testapp.Edited("/a", "Now it is a narwhal."))
		w.Site.Remove("/b")
		w.Crawl()
		w.WantFound("walrus")
		w.WantFound("narwhal", "/a")
		if rows := indexed(w); len(rows) != 3+1 { // and what the pages share
			w.T.Errorf("the index holds %q", rows)
		}

		w.Site.Set("/b", testapp.Edited("/b", "Walrus."))
		w.Full()
		w.WantFound("walrus", "/b")
		w.Check(w.App.Pages.RebuildIndex(w.T.Context()))
		w.WantFound("walrus OR narwhal", "/a", "/b")
	})
}

func TestTheIndexSurvivesALogPrunedPastIt(t *testing.T) {
	testapp.InBothDialects(t, testapp.Town("/a", "/b", "/c"), func(w *testapp.World) {
		w.Site.Set("/b", testapp.Edited("/b", "Walrus."))
		w.Baseline(testapp.Always())
		w.WantFound("walrus", "/b")
		w.Site.Set("/a", testapp.Edited("/a", "Now it is a narwhal."))
		w.Site.Remove("/b")
		w.Crawl()
		w.Clock.Advance(100 * testapp.Day)
		w.Site.Set("/c", testapp.Edited("/c", "And another narwhal."))
		w.Crawl()
		w.Crawl()
		if _, err := w.App.Events.List(w.T.Context(), "", w.Seen, 1); err == nil {
			w.T.Fatal("the log was not pruned")
		}
		w.WantFound("narwhal", "/a", "/c")
		if rows := indexed(w); len(rows) != 3+1 { // and what the pages share
			w.T.Errorf("the index holds %q", rows)
		}
	})
}

func TestAnIndexOfAnotherArchiveIsMadeAgain(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.UseDialect("sqlite")
	w.Baseline()
	w.WantFound("walrus")
	w.Restart(func() {
		w.Check(errors.Join(os.Remove(filepath.Join(w.Config.DataDir, "archive.db")), os.Remove(filepath.Join(w.Config.DataDir, "catalog.db"))))
	})
	w.Clock.Advance(testapp.Day)
	w.Site.Set("/a", testapp.Edited("/a", "Walrus."))
	w.Crawl()
	w.WantFound("walrus", "/a")
}

func TestADamagedIndexNamesItsRemedy(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.UseDialect("sqlite")
	path := filepath.Join(w.Config.DataDir, "search.db")
	w.Check(os.WriteFile(path, []byte("not a database"), 0o600))
	w.Site.Set("/a", testapp.Edited("/a", "Walrus."))
	w.Baseline()
	if _, err := w.App.Pages.Search(t.Context(), pages.SearchRequest{Query: "walrus"}); err == nil || !strings.Contains(err.Error(), "delete it") {
		t.Errorf("got %v", err)
	}
	w.Check(os.Remove(path))
	w.WantFound("walrus", "/a")
}

func TestSearchFindsItemsWithinSourcesAndOrganisations(t *testing.T) {
	const product = `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Kettle",
		"sku":"ZX81","offers":{"@type":"Offer","price":"19","priceCurrency":"EUR"}}</script>`
	testapp.InBothDialects(t, testsite.Pages{"/": testapp.Article("Home", "/kettle"), "/kettle": testapp.Edited("Kettle", "Shaped like a walrus.") + product}, func(w *testapp.World) {
		ctx := w.T.Context()
		w.Baseline(source.Choices{Org: new("north")})
		feed := runs.CrawlRequest{Refs: []string{w.Site.URL("/feed")}, Choices: source.Choices{Name: new("news"), Org: new("south"), Kind: new(source.Feed)}}
		w.Publish(testapp.Entry{GUID: "1", Link: "/p/1", Title: "Sighting", Text: "A walrus was seen."})
		w.Run(feed)
		w.WantFound("kettle", "Kettle")
		w.WantFound("zx81", "Kettle")

		w.Publish(testapp.Entry{GUID: "2", Link: "/p/2", Title: "Later", Text: "Another walrus."})
		w.Run(runs.CrawlRequest{Refs: []string{"news"}, RunOptions: source.RunOptions{Full: true}})
		w.WantFound("walrus", "Kettle", "Sighting", "Later")
		w.WantSame("in a source", []string{"Kettle"}, w.Search(pages.SearchRequest{Query: "walrus", Source: testapp.Name}))
		w.WantSame("in an organisation", []string{"Sighting", "Later"}, w.Search(pages.SearchRequest{Query: "walrus", Org: "south"}))

		northerner := w.App.As(service.Caller{Role: service.Viewer, Org: "north", Remote: true})
		if results, err := northerner.Pages.Search(ctx, pages.SearchRequest{Query: "walrus"}); err != nil || len(results.Items) != 1 || results.Items[0].Org != "north" {
			w.T.Errorf("an organisation finds %v, %v", results, err)
		}
		for _, request := range []pages.SearchRequest{{Query: "walrus", Org: "south"}, {Query: "walrus", Source: "news"}} {
			if _, err := northerner.Pages.Search(ctx, request); !problem.Is(err, problem.NotFound) {
				w.T.Errorf("%+v gives %v", request, err)
			}
		}

		var paged []string
		for request := (pages.SearchRequest{Query: "walrus", Limit: 1, Cursor: "0"}); request.Cursor != ""; {
			results, err := w.App.Pages.Search(ctx, request)
			w.Check(err)
			paged, request.Cursor = append(paged, results.Items[0].Title), results.Next
		}
		w.WantSame("part by part", []string{"Kettle", "Sighting", "Later"}, paged)

		w.Site.Remove("/kettle")
		w.Full()
		w.WantFound("zx81")
		w.Check(w.App.Sources.Remove(ctx, testapp.Name))
		w.WantFound("walrus", "Sighting", "Later")
		if rows := indexed(w); len(rows) != 2 {
			w.T.Errorf("the index holds %q", rows)
		}
	})
}
