package app_test

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

func TestKeepVersions(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	choices := testapp.Always()
	choices.KeepVersions = new(3)
	w.Baseline(choices)
	wantVersions := func(want ...int) {
		t.Helper()
		var kept []int
		for number := 1; number < 10; number++ {
			if _, err := w.App.Pages.Content(t.Context(), w.Site.URL("/a"), pages.ContentOptions{Version: number}); err == nil {
				kept = append(kept, number)
			}
		}
		if count := w.Pages()["/a"].Versions; !slices.Equal(kept, want) || count != len(want) {
			t.Errorf("versions %v are kept, counted as %d; want %v", kept, count, want)
		}
	}
	w.BusyNights(5, "/a")
	wantVersions(4, 5, 6)
	w.CrawlWith(source.Choices{KeepVersions: new(1)})
	w.BusyNights(1, "/a")
	wantVersions(7)
	if events := w.Events(); len(events) != 6 || events[0].Data.Diff == "" {
		t.Errorf("the events did not outlive their versions: %+v", events)
	}
}

func TestAThousandRunsDoNotGrowTheStores(t *testing.T) {
	w := testapp.New(t, testapp.Town(testapp.Numbered("/p%02d", 99)...))
	w.UseFiles()
	w.Baseline()
	archive, catalog := w.Database("archive.db"), w.Database("catalog.db")
	const size = `SELECT page_count FROM pragma_page_count`
	measure := func() (m struct{ versions, runs, archiveSize, catalogSize int }) {
		w.Check(archive.QueryRow(`SELECT count(*) FROM versions`).Scan(&m.versions))
		w.Check(catalog.QueryRow(`SELECT count(*) FROM runs`).Scan(&m.runs))
		w.Check(archive.QueryRow(size).Scan(&m.archiveSize))
		w.Check(catalog.QueryRow(size).Scan(&m.catalogSize))
		return m
	}
	runs := func(n int) {
		for range n {
			w.Clock.Advance(10 * time.Minute)
			w.Crawl()
		}
	}
	const filling = 210 // runs, after which their records are at the limit
	total := 1000
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		total = filling + 20 // the detector slows SQLite many times over
	}
	runs(filling)
	before := measure()
	runs(total - filling)
	const slack = 2 // database pages, as the rows of runs come and go
	after := measure()
	if after.versions != 100 || after.runs != before.runs || after.archiveSize != before.archiveSize || after.catalogSize > before.catalogSize+slack {
		t.Errorf("after %d runs %+v, and after %d %+v", filling, before, total, after)
	}
	w.WantEvents()
}

func TestTheStoresAnswerWhileAFetchHangs(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a", "/b"))
	w.Baseline(testapp.Always())
	w.Site.Handle("/a", func(out http.ResponseWriter, _ *http.Request) {
		if _, err := w.App.Pages.All(t.Context(), testapp.Name, ""); err != nil {
			t.Error(err)
		}
		if _, err := w.App.Sources.AddOverride(t.Context(), testapp.Name, "/b", source.Override{Revisit: new(source.Day)}); err != nil {
			t.Error(err)
		}
		fmt.Fprint(out, testapp.Article("/a"))
	})
	w.WantCounts(w.Crawl(), source.Counts{Unchanged: 3})
}
