package catalog_test

import (
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/weburl"
)

// opener connects to the same store each time it is called, as separate processes would.
type opener func() (*catalog.Catalog, error)

// runSuite holds a back end to the catalog's contract. newStore makes an empty store.
func runSuite(t *testing.T, newStore func(*testing.T) opener) {
	for name, test := range map[string]func(*fixture){
		"addresses and names are unique":      testUniqueSources,
		"edits side by side are all kept":     testConcurrentEdits,
		"a page comes back as it was written": testPageRoundTrip,
		"pages are listed by key and state":   testPageLists,
		"sitemap dates":                       testListings,
		"old runs are pruned":                 testRunsPruned,
		"a killed run ends as interrupted":    testKilledRun,
		"removal takes pages and runs":        testRemoval,
		"shared addresses make a cluster":     testClusters,
		"a cluster is bounded":                testClusterBound,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := &fixture{T: t, open: newStore(t)}
			f.catalog = f.connect()
			f.a, f.b = f.add("a"), f.add("b")
			test(f)
		})
	}
}

func day(n int) time.Time { return time.Date(2027, 1, n, 0, 0, 0, 0, time.UTC) }

// fixture is a catalog with two sources.
type fixture struct {
	*testing.T
	open    opener
	catalog *catalog.Catalog
	a, b    source.Source
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) same(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (f *fixture) connect() *catalog.Catalog {
	c, err := f.open()
	f.ok(err)
	f.Cleanup(func() { f.ok(c.Close()) })
	return c
}

func (f *fixture) source(host, name string) source.Source {
	address, err := weburl.Parse("https://" + host + ".example/")
	f.ok(err)
	s, err := source.New(address, source.Choices{Name: &name})
	f.ok(err)
	return s
}

func (f *fixture) add(name string) source.Source {
	s := f.source(name, name)
	added, err := f.catalog.AddSource(f.Context(), s)
	f.ok(err)
	f.same("added", added, true)
	return s
}

func (f *fixture) update(s source.Source, update source.PageUpdate) {
	f.ok(f.catalog.UpdatePages(f.Context(), s.ID, update))
}

func (f *fixture) keys(s source.Source, state source.State, after string, limit int) (keys []string) {
	pages, err := f.catalog.PagesAfter(f.Context(), s.ID, state, after, limit)
	f.ok(err)
	for _, p := range pages {
		keys = append(keys, p.Key)
	}
	return keys
}

func (f *fixture) saveRun(s source.Source, id string, status source.RunStatus) {
	f.ok(f.catalog.SaveRun(f.Context(), s.ID, source.Run{ID: id, Status: status}))
}

func (f *fixture) runs(id source.ID, limit int) (lines []string) {
	var ids []source.ID
	if id != 0 {
		ids = append(ids, id)
	}
	runs, err := f.catalog.Runs(f.Context(), ids, 0, limit)
	for i := range runs {
		runs[i].Number = 0
	}
	f.ok(err)
	for _, run := range runs {
		lines = append(lines, fmt.Sprint(run.Source, " ", run.ID, " ", run.Status))
	}
	return lines
}

func testUniqueSources(f *fixture) {
	added, err := f.catalog.AddSource(f.Context(), f.source("a", "other"))
	f.ok(err)
	f.same("a known address was added", added, false)
	if added, err := f.catalog.AddSource(f.Context(), f.source("c", "a")); added || !problem.Is(err, problem.Invalid) {
		f.Errorf("adding under a name that is taken gave %t, %v", added, err)
	}
	_, err = f.catalog.EditSource(f.Context(), f.b.ID, func(s source.Source) (source.Source, error) {
		return s.With(source.Choices{Name: new("a")})
	})
	f.same("renaming to a name that is taken is refused", problem.Is(err, problem.Invalid), true)
	sources, err := f.connect().Sources(f.Context())
	f.ok(err)
	f.same("sources", sources, []source.Source{f.a, f.b})
}

func testConcurrentEdits(f *fixture) {
	const each = 20
	var editors sync.WaitGroup
	for _, c := range []*catalog.Catalog{f.catalog, f.connect()} {
		editors.Go(func() {
			for range each {
				if _, err := c.EditSource(f.Context(), f.a.ID, func(s source.Source) (source.Source, error) {
					return s.With(s.Chosen.Merge(source.Choices{MaxPages: new(s.MaxPages + 1)}))
				}); err != nil {
					f.Error(err)
				}
			}
		})
	}
	editors.Wait()
	s, _, err := f.catalog.Source(f.Context(), f.a.ID)
	f.ok(err)
	f.same("edits kept", s.MaxPages, 2*each)
}

func testPageRoundTrip(f *fixture) {
	pages := []source.Page{{
		Key: "full", Address: "address", FoundOn: "home", State: source.Excluded, Reason: source.Duplicate, Detail: problem.Plain("detail"),
		Target: "target", Status: 200, FileType: "html", ContentType: "text/html", Title: "Città", Size: 1 << 33, Versions: 2,
		Revision: 3, ChangedAt: day(1), SitemapDate: day(2), HeaderDate: day(3), SitemapLatest: day(4), LastVisited: day(5),
		LastDownloaded: day(6), NextVisit: day(7), History: source.History{Changes: 0.25, Days: 1.5}, Failures: 4, Blocks: 5,
	}, {Key: "sparse", Address: "sparse"}}
	f.update(f.a, source.PageUpdate{Save: pages})
	for i, page := range pages {
		got, err := f.connect().Pages(f.Context(), f.a.ID, []string{page.Key, "unknown"})
		f.ok(err)
		f.same("page", got, pages[i:i+1])
	}
}

func testPageLists(f *fixture) {
	f.update(f.a, source.PageUpdate{Save: []source.Page{
		{Key: "b", State: source.Failing}, {Key: "a", State: source.Indexed}, {Key: "Z", State: source.Indexed}, {Key: "gone"},
	}})
	f.update(f.b, source.PageUpdate{Save: []source.Page{{Key: "gone", State: source.Indexed}}})
	f.update(f.a, source.PageUpdate{Delete: []string{"gone"}})
	f.same("by bytes", f.keys(f.a, "", "", 9), []string{"Z", "a", "b"})
	f.same("a part", f.keys(f.a, "", "Z", 1), []string{"a"})
	f.same("one state", f.keys(f.a, source.Failing, "", 1), []string{"b"})
	f.same("another source", f.keys(f.b, "", "", 9), []string{"gone"})
	counts, err := f.catalog.CountPages(f.Context(), f.a.ID)
	f.ok(err)
	f.same("counts", counts, map[source.State]int{source.Indexed: 2, source.Failing: 1})
}

func testListings(f *fixture) {
	list := func(date time.Time, due bool) []time.Time {
		f.update(f.a, source.PageUpdate{SitemapDates: []source.SitemapDate{{Key: "k", Date: date, Due: due}, {Key: "unknown", Date: date}}})
		pages, err := f.catalog.PagesAfter(f.Context(), f.a.ID, "", "", 9)
		f.ok(err)
		f.same("pages", len(pages), 1)
		return []time.Time{pages[0].SitemapDate, pages[0].SitemapLatest, pages[0].NextVisit}
	}
	f.update(f.a, source.PageUpdate{Save: []source.Page{{Key: "k", NextVisit: day(9)}}})
	f.same("the first date", list(day(1), false), []time.Time{day(1), day(1), day(9)})
	f.same("a date that is news", list(day(2), true), []time.Time{day(1), day(2), {}})
}

func testRunsPruned(f *fixture) {
	f.saveRun(f.b, "oldest", source.Completed)
	for n := range catalog.KeptRuns + 3 {
		f.saveRun(f.a, fmt.Sprint(n), source.Completed)
	}
	runs := f.runs(0, 1000)
	f.same("the oldest kept", runs[catalog.KeptRuns-1:], []string{"a 3 completed", "b oldest completed"})
	f.same("the latest", f.runs(f.a.ID, 1), []string{fmt.Sprint("a ", catalog.KeptRuns+2, " completed")})
}

func testKilledRun(f *fixture) {
	f.saveRun(f.b, "alive", source.Running)
	f.saveRun(f.a, "killed", source.Running)
	f.saveRun(f.a, "next", source.Running)
	f.saveRun(f.a, "next", source.Completed)
	f.same("runs", f.runs(0, 9), []string{"a next completed", "a killed interrupted", "b alive running"})
}

func testRemoval(f *fixture) {
	for _, s := range []source.Source{f.a, f.b} {
		f.update(s, source.PageUpdate{Save: []source.Page{{Key: "k"}}})
		f.saveRun(s, s.Name, source.Completed)
	}
	f.ok(f.catalog.RemoveSource(f.Context(), f.a.ID))
	_, found, err := f.catalog.Source(f.Context(), f.a.ID)
	f.ok(err)
	f.same("found after removal", found, false)
	f.add("a")
	f.same("its pages", len(f.keys(f.a, "", "", 9)), 0)
	f.same("the other's pages", f.keys(f.b, "", "", 9), []string{"k"})
	f.same("runs", f.runs(0, 9), []string{"b b completed"})
}
