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
)

func TestKeepVersions(t *testing.T) {
	w := newWorld(t, town("/a"))
	choices := always()
	choices.KeepVersions = new(3)
	w.baseline(choices)
	wantVersions := func(want ...int) {
		t.Helper()
		var kept []int
		for number := 1; number < 10; number++ {
			if _, err := w.app.Pages.Content(t.Context(), w.site.URL("/a"), pages.ContentOptions{Version: number}); err == nil {
				kept = append(kept, number)
			}
		}
		if count := w.pages()["/a"].Versions; !slices.Equal(kept, want) || count != len(want) {
			t.Errorf("versions %v are kept, counted as %d; want %v", kept, count, want)
		}
	}
	w.busyNights(5, "/a")
	wantVersions(4, 5, 6)
	w.crawlWith(source.Choices{KeepVersions: new(1)})
	w.busyNights(1, "/a")
	wantVersions(7)
	if events := w.events(); len(events) != 6 || events[0].Data.Diff == "" {
		t.Errorf("the events did not outlive their versions: %+v", events)
	}
}

func TestAThousandRunsDoNotGrowTheStores(t *testing.T) {
	w := newWorld(t, town(numbered("/p%02d", 99)...))
	w.useFiles()
	w.baseline()
	archive, catalog := w.database("archive.db"), w.database("catalog.db")
	const size = `SELECT page_count FROM pragma_page_count`
	measure := func() (m struct{ versions, runs, archiveSize, catalogSize int }) {
		w.check(archive.QueryRow(`SELECT count(*) FROM versions`).Scan(&m.versions))
		w.check(catalog.QueryRow(`SELECT count(*) FROM runs`).Scan(&m.runs))
		w.check(archive.QueryRow(size).Scan(&m.archiveSize))
		w.check(catalog.QueryRow(size).Scan(&m.catalogSize))
		return m
	}
	runs := func(n int) {
		for range n {
			w.clock.Advance(10 * time.Minute)
			w.crawl()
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
	w.wantEvents()
}

func TestTheStoresAnswerWhileAFetchHangs(t *testing.T) {
	w := newWorld(t, town("/a", "/b"))
	w.baseline(always())
	w.site.Handle("/a", func(out http.ResponseWriter, _ *http.Request) {
		if _, err := w.app.Pages.All(t.Context(), name, ""); err != nil {
			t.Error(err)
		}
		if _, err := w.app.Sources.AddOverride(t.Context(), name, "/b", source.Override{Revisit: new(source.Day)}); err != nil {
			t.Error(err)
		}
		fmt.Fprint(out, article("/a"))
	})
	w.wantCounts(w.crawl(), source.Counts{Unchanged: 3})
}
