package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// The short form of the trials. It runs on real time, most of which goes on waiting for leases to run out.
func TestWorkersAndServersThatBreak(t *testing.T) {
	t.Chdir("..")
	b := &bench{dir: t.TempDir(), out: t.Output()}
	var err error
	if b.freshet, err = binary.Freshet(t.Context(), os.Getenv("FRESHET_BINARY"), b.dir); err != nil {
		t.Fatal(err)
	}
	shared := make(chan error)
	go func() { shared <- b.share(t.Context()) }()
	switch err := errors.Join(b.faults(t.Context(), minSites, true), <-shared); {
	case errors.Is(err, testserver.ErrNotInstalled):
		corpus.Missing(t, err.Error())
	case err != nil:
		logs, _ := filepath.Glob(filepath.Join(b.dir, "*", "*.log"))
		for _, path := range logs {
			log, _ := os.ReadFile(path)
			t.Logf("the end of %s:\n%s", path, log[max(len(log)-4000, 0):])
		}
		t.Fatal(err)
	}
}

func TestOverlapsAreFound(t *testing.T) {
	between := func(first, last int64) reading { return reading{first: time.Unix(first, 0), last: time.Unix(last, 0)} }
	if found := overlaps([][]reading{{between(1, 2), between(3, 4)}, {between(1, 9), between(3, 4), between(5, 6)}}); len(found) != 2 {
		t.Errorf("found %q, want the two inside the long reading", found)
	}
}

func TestAThawedWorkerMaySendOnlyWhatItHadCleared(t *testing.T) {
	for name, c := range map[string]struct {
		open, overlaps int
		afterThaw      []string
	}{
		"into a free place":       {open: 1, afterThaw: []string{"/page/3"}},
		"more than it had places": {open: 1, afterThaw: []string{"/page/3", "/page/4"}, overlaps: 1},
		"with every place taken":  {open: 2, afterThaw: []string{"/page/3"}, overlaps: 1},
		"the start of a run":      {afterThaw: []string{"/robots.txt"}},
		"a run that then goes on": {afterThaw: []string{"/robots.txt", "/"}, overlaps: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &farm{readings: make([][]*reading, 1)}
			ask := func(worker string, paths ...string) (r *reading) {
				for _, path := range paths {
					time.Sleep(time.Second)
					r, _ = f.arrive(0, worker, path, true)
					f.leave(r)
				}
				return r
			}
			ask("frozen", "/robots.txt", "/").open = c.open
			f.frozen("frozen", places)
			ask("heir", "/robots.txt", "/")
			ask("frozen", c.afterThaw...)
			ask("heir", "/page/1")
			if found := overlaps(f.history()); len(found) != c.overlaps {
				t.Errorf("%s: found %q, want %d", name, found, c.overlaps)
			}
		})
	}
}
