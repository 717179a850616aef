package cli_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestASecondRunReportsWhatChanged(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	s.record(`{"new":0,"changed":0,"unchanged":1}`, "crawl")
	s.record(`{"new":0,"changed":0,"unchanged":2,"fresh":0}`, "crawl", "town", "--full")
	site.Set("/hours", hoursPage("Friday"))
	site.Set("/hours-copy", hoursPage("Friday"))
	s.record(`{"new":0,"changed":1}`, "crawl", "town", "--only", "/hours*")
	s.record(`{"new":1}`, "crawl", "town", "--ignore-robots")

	runs := s.records("runs", "town")
	if len(runs) != 5 {
		t.Fatalf("runs: %v", runs)
	}
	for _, name := range strings.Fields("id source started finished status requests bytes seconds new changed unchanged fresh excluded failed removed items_new items_changed") {
		if runs[0][name] == nil {
			t.Errorf("no %s in %v", name, runs[0])
		}
	}
	s.record(`{"new":1}`, "runs", "--limit", "1")
	s.contains(s.ok("runs"), "STARTED", "Z  town    completed  2 ")
}

func TestOnlyATerminalGetsHints(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	if out := s.ok("crawl"); strings.Count(out, "\n") != 2 || strings.Contains(out, "\x1b") {
		t.Errorf("piped, crawl prints:\n%s", out)
	}
	s.terminal = true
	s.contains(s.run("crawl").err, "freshet pages town", "freshet show "+site.URL("/"), "freshet why ", "freshet crawl town --full")

	site.Set("/hours", hoursPage("Friday"))
	data := s.variables["FRESHET_DATA"]
	s.variables = nil
	s.contains(s.run("crawl", "--full", "--data", data).err, "freshet --data "+data+" diff "+site.URL("/hours")+" ")
}

func TestCrawlWithNothingToRead(t *testing.T) {
	s := newShell(t)
	s.fails(cli.ExitDone, "freshet crawl ADDRESS", "crawl")
	s.crawled()
	s.ok("source", "pause", "town")
	s.fails(cli.ExitDone, "paused", "crawl")
	s.record(`{"status":"completed"}`, "crawl", "town")
}

func TestOneFailedSourceDoesNotHideTheOthers(t *testing.T) {
	s := newShell(t)
	s.crawled()
	s.ok("source", "add", testsite.New(t, nil).URL("/"), "--kind", "site", "--name", "empty")
	r := s.run("crawl")
	if r.status != cli.ExitFailed || strings.Contains(r.out, "empty") || !strings.HasPrefix(r.err, "freshet: empty: ") {
		t.Errorf("%+v", r)
	}
	s.contains(r.out, "town    completed")
}

// stalled starts a run of "town" that waits at one of its pages.
func (s *shell) stalled(ctx context.Context, site *testsite.Site) <-chan result {
	reached, ended := make(chan struct{}), make(chan result, 1)
	reach := sync.OnceFunc(func() { close(reached) })
	site.Handle("/hours", func(_ http.ResponseWriter, r *http.Request) {
		reach()
		<-r.Context().Done()
	})
	go func() { ended <- s.runTo(ctx, io.Discard, "crawl", "town", "--full") }()
	select {
	case <-reached:
	case r := <-ended:
		s.Fatalf("the run ended early: %+v", r)
	}
	return ended
}

func TestARunningSourceIsRefusedAndCanBeStopped(t *testing.T) {
	s := newShell(t)
	ended := s.stalled(t.Context(), s.crawled())
	s.record(`{"status":"running","finished":null}`, "runs", "--limit", "1")
	s.fails(cli.ExitAlreadyRunning, "already running", "crawl", "town")
	s.fails(cli.ExitFailed, "freshet stop town", "source", "remove", "town", "--yes")

	r := s.run("crawl", "town", testsite.New(t, testsite.Pages{"/": hoursPage("Sunday")}).URL("/"), "--json")
	if runs := s.decode(r.out); r.status != cli.ExitDone || len(runs) != 2 || runs[0]["status"] != "already_running" || runs[1]["status"] != "completed" {
		t.Errorf("beside another source: %+v", r)
	}

	s.record(`{"source":"town","stopped":true}`, "stop", "town")
	if r := <-ended; r.status != cli.ExitInterrupted {
		t.Errorf("the stopped run: %+v", r)
	}
	s.record(`{"status":"interrupted"}`, "runs", "town", "--limit", "1")
	s.contains(s.ok("stop", "town"), "not running")
}

func TestCancellingInterrupts(t *testing.T) {
	s := newShell(t)
	ctx, cancel := context.WithCancel(t.Context())
	ended := s.stalled(ctx, s.crawled())
	cancel()
	if r := <-ended; r.status != cli.ExitInterrupted || r.err != "freshet: town: interrupted; the pages saved so far are kept\n" {
		t.Errorf("%+v", r)
	}
}
