package app_test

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
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// inBothDialects runs a test on files and on PostgreSQL.
func inBothDialects(t *testing.T, pages testsite.Pages, test func(*world)) {
	t.Parallel()
	for _, dialect := range []string{"sqlite", "postgres"} {
		t.Run(dialect, func(t *testing.T) {
			w := newWorld(t, pages)
			w.useDialect(dialect)
			test(w)
		})
	}
}

// useDialect moves to empty stores.
func (w *world) useDialect(dialect string) {
	var address string
	if dialect == "postgres" {
		address = testserver.Database(w.t)
	}
	w.restart(func() {
		w.config.DataDir, w.config.Catalog, w.config.Archive, w.config.Frontier = w.t.TempDir(), address, address, ""
	})
}

func (w *world) search(request pages.SearchRequest) (titles []string) {
	w.t.Helper()
	results, err := w.app.Pages.Search(w.t.Context(), request)
	w.check(err)
	for _, hit := range results.Items {
		titles = append(titles, hit.Title)
	}
	return titles
}

func (w *world) wantFound(query string, titles ...string) {
	w.t.Helper()
	w.wantSame("found by "+query, titles, w.search(pages.SearchRequest{Query: query}))
}

// indexed lists the documents in the index with their ids, which change when one is indexed again.
func (w *world) indexed() (rows []string) {
	w.t.Helper()
	result, err := w.database("search.db").Query(`SELECT id, key FROM documents`)
	w.check(err)
	defer result.Close()
	for result.Next() {
		var id, key string
		w.check(result.Scan(&id, &key))
		rows = append(rows, w.path(key)+" "+id)
	}
	w.check(result.Err())
	return rows
}

func TestSearchLanguage(t *testing.T) {
	var long strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&long, "the w%d ", i)
	}
	site := testsite.Pages{
		"/":     article("Home", "/call", "/cafe", "/jp", "/long", "/code"),
		"/call": edited("Grants", "An open call for the Università di Forlì closes soon."),
		"/cafe": edited("Café Straße", "Call us: we are open, and there are grants for cakes."),
		"/jp":   edited("Tokyo", "東京都の天気は晴れです。"),
		"/long": edited("Long", long.String()+"the very last words "+strings.Repeat("x", 3000)),
		"/code": edited("Code", "We teach C++ and what's near it."),
	}
	inBothDialects(t, site, func(w *world) {
		w.baseline()
		for query, titles := range map[string][]string{
			`open call`: {"Grants", "Café Straße"}, `"open call"`: {"Grants"}, `“open call`: {"Grants"}, `"call open"`: nil,
			`UNIVERSITA forli`: {"Grants"}, `cafè STRASSE`: {"Café Straße"}, `univers*`: {"Grants"}, `univers`: nil, `"open ca"*`: {"Grants"},
			`call -cakes`: {"Grants"}, `call NOT "open call"`: {"Café Straße"}, `cakes OR "open call" OR nothing`: {"Grants", "Café Straße"},
			`"open call" OR "call us"`: {"Grants", "Café Straße"}, `"an open ca"*`: {"Grants"}, `"call us" "are open"`: {"Café Straße"},
			`天気`: {"Tokyo"}, `気天`: nil, `c++`: {"Code"}, `c`: nil, `what's NEAR(it) ^ {}:\'`: {"Code"},
			`"the very last words" w7`: {"Long"}, `"the w29999"`: {"Long"}, `"w5 w6"`: nil, strings.Repeat("x", 900): {"Long"},
		} {
			w.wantFound(query, titles...)
		}
		if got := w.search(pages.SearchRequest{Query: "grants"}); !slices.Equal(got, []string{"Grants", "Café Straße"}) {
			w.t.Errorf("a match in the title does not come first: %q", got)
		}
		for _, query := range []string{"", " * ", "-call", strings.Repeat("a ", 33)} {
			if _, err := w.app.Pages.Search(w.t.Context(), pages.SearchRequest{Query: query}); !problem.Is(err, problem.Invalid) {
				w.t.Errorf("%q gives %v", query, err)
			}
		}
	})
}

func TestTheIndexFollowsRealChanges(t *testing.T) {
	inBothDialects(t, town("/a", "/b", "/c"), func(w *world) {
		w.site.Set("/a", edited("/a", "Walrus."))
		w.site.Set("/b", edited("/b", "Walrus."))
		w.baseline(always())
		w.wantFound("walrus", "/a", "/b")
		before := w.indexed()

		w.site.Set("/a", edited("/a", "Walrus.")+"<!-- only markup -->")
		w.crawl()
		w.wantFound("walrus", "/a", "/b")
		w.wantSame("the index after no real change", before, w.indexed())

		w.site.Set("/a", edited("/a", "Now it is a narwhal."))
		w.site.Remove("/b")
		w.crawl()
		w.wantFound("walrus")
		w.wantFound("narwhal", "/a")
		if rows := w.indexed(); len(rows) != 3+1 { // and what the pages share
			w.t.Errorf("the index holds %q", rows)
		}

		w.site.Set("/b", edited("/b", "Walrus."))
		w.full()
		w.wantFound("walrus", "/b")
		w.check(w.app.Pages.RebuildIndex(w.t.Context()))
		w.wantFound("walrus OR narwhal", "/a", "/b")
	})
}

func TestTheIndexSurvivesALogPrunedPastIt(t *testing.T) {
	inBothDialects(t, town("/a", "/b", "/c"), func(w *world) {
		w.site.Set("/b", edited("/b", "Walrus."))
		w.baseline(always())
		w.wantFound("walrus", "/b")
		w.site.Set("/a", edited("/a", "Now it is a narwhal."))
		w.site.Remove("/b")
		w.crawl()
		w.clock.Advance(100 * day)
		w.site.Set("/c", edited("/c", "And another narwhal."))
		w.crawl()
		w.crawl()
		if _, err := w.app.Events.List(w.t.Context(), "", w.seen, 1); err == nil {
			w.t.Fatal("the log was not pruned")
		}
		w.wantFound("narwhal", "/a", "/c")
		if rows := w.indexed(); len(rows) != 3+1 { // and what the pages share
			w.t.Errorf("the index holds %q", rows)
		}
	})
}

func TestAnIndexOfAnotherArchiveIsMadeAgain(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.useDialect("sqlite")
	w.baseline()
	w.wantFound("walrus")
	w.restart(func() {
		w.check(errors.Join(os.Remove(filepath.Join(w.config.DataDir, "archive.db")), os.Remove(filepath.Join(w.config.DataDir, "catalog.db"))))
	})
	w.clock.Advance(day)
	w.site.Set("/a", edited("/a", "Walrus."))
	w.crawl()
	w.wantFound("walrus", "/a")
}

func TestADamagedIndexNamesItsRemedy(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.useDialect("sqlite")
	path := filepath.Join(w.config.DataDir, "search.db")
	w.check(os.WriteFile(path, []byte("not a database"), 0o600))
	w.site.Set("/a", edited("/a", "Walrus."))
	w.baseline()
	if _, err := w.app.Pages.Search(t.Context(), pages.SearchRequest{Query: "walrus"}); err == nil || !strings.Contains(err.Error(), "delete it") {
		t.Errorf("got %v", err)
	}
	w.check(os.Remove(path))
	w.wantFound("walrus", "/a")
}

func TestSearchFindsItemsWithinSourcesAndOrganisations(t *testing.T) {
	const product = `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Kettle",
		"sku":"ZX81","offers":{"@type":"Offer","price":"19","priceCurrency":"EUR"}}</script>`
	inBothDialects(t, testsite.Pages{"/": article("Home", "/kettle"), "/kettle": edited("Kettle", "Shaped like a walrus.") + product}, func(w *world) {
		ctx := w.t.Context()
		w.baseline(source.Choices{Org: new("north")})
		feed := runs.CrawlRequest{Refs: []string{w.site.URL("/feed")}, Choices: source.Choices{Name: new("news"), Org: new("south"), Kind: new(source.Feed)}}
		w.publish(entry{guid: "1", link: "/p/1", title: "Sighting", text: "A walrus was seen."})
		w.run(feed)
		w.wantFound("kettle", "Kettle")
		w.wantFound("zx81", "Kettle")

		w.publish(entry{guid: "2", link: "/p/2", title: "Later", text: "Another walrus."})
		w.run(runs.CrawlRequest{Refs: []string{"news"}, RunOptions: source.RunOptions{Full: true}})
		w.wantFound("walrus", "Kettle", "Sighting", "Later")
		w.wantSame("in a source", []string{"Kettle"}, w.search(pages.SearchRequest{Query: "walrus", Source: name}))
		w.wantSame("in an organisation", []string{"Sighting", "Later"}, w.search(pages.SearchRequest{Query: "walrus", Org: "south"}))

		northerner := w.app.As(service.Caller{Role: service.Viewer, Org: "north", Remote: true})
		if results, err := northerner.Pages.Search(ctx, pages.SearchRequest{Query: "walrus"}); err != nil || len(results.Items) != 1 || results.Items[0].Org != "north" {
			w.t.Errorf("an organisation finds %v, %v", results, err)
		}
		for _, request := range []pages.SearchRequest{{Query: "walrus", Org: "south"}, {Query: "walrus", Source: "news"}} {
			if _, err := northerner.Pages.Search(ctx, request); !problem.Is(err, problem.NotFound) {
				w.t.Errorf("%+v gives %v", request, err)
			}
		}

		var paged []string
		for request := (pages.SearchRequest{Query: "walrus", Limit: 1, Cursor: "0"}); request.Cursor != ""; {
			results, err := w.app.Pages.Search(ctx, request)
			w.check(err)
			paged, request.Cursor = append(paged, results.Items[0].Title), results.Next
		}
		w.wantSame("part by part", []string{"Kettle", "Sighting", "Later"}, paged)

		w.site.Remove("/kettle")
		w.full()
		w.wantFound("zx81")
		w.check(w.app.Sources.Remove(ctx, name))
		w.wantFound("walrus", "Sighting", "Later")
		if rows := w.indexed(); len(rows) != 2 {
			w.t.Errorf("the index holds %q", rows)
		}
	})
}
