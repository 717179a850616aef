//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// asFreshet, in the environment, makes the test binary behave as the program.
const asFreshet = "FRESHET_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asFreshet) != "" {
		main()
	}
	os.Exit(m.Run())
}

func freshet(t *testing.T, data string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = []string{asFreshet + "=1", "FRESHET_DATA=" + data, "GORACE=atexit_sleep_ms=0"}
	cmd.Stderr = new(bytes.Buffer)
	return cmd
}

// fields runs a command that must succeed, and returns these fields of each record as a sorted line.
func fields(t *testing.T, data, names string, args ...string) (lines []string) {
	t.Helper()
	cmd := freshet(t, data, append(args, "--json")...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v: %s", args, err, cmd.Stderr)
	}
	for line := range bytes.Lines(out) {
		var record map[string]any
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		var values []string
		for name := range strings.FieldsSeq(names) {
			values = append(values, fmt.Sprint(record[name]))
		}
		lines = append(lines, strings.Join(values, " "))
	}
	slices.Sort(lines)
	return lines
}

const treePages = 120

// tree is a site whose pages each lead to three more, so that a lost link loses a branch.
type tree struct {
	*testsite.Site
	editing *sync.RWMutex
	pages   testsite.Pages
}

func newTree(t *testing.T) tree {
	pages := testsite.Pages{}
	path := func(n int) string { return strings.TrimSuffix(fmt.Sprint("/", n), "/0") + "/" }
	for n := range treePages {
		var links []string
		for child := 3*n + 1; child <= 3*n+3 && child < treePages; child++ {
			links = append(links, path(child))
		}
		room := fmt.Sprintf("%c%c", 'A'+n/26, 'a'+n%26)
		pages[path(n)] = testsite.Page("Room "+room, "<p>The notices of room "+room+" are posted here each week.</p>", links...)
	}
	pages[path(treePages-1)] = pages[path(treePages-2)] // a duplicate
	site := tree{testsite.New(t, nil), new(sync.RWMutex), pages}
	site.Fallback(site.serve)
	return site
}

func (s tree) serve(w http.ResponseWriter, r *http.Request) {
	s.editing.RLock()
	defer s.editing.RUnlock()
	if body, ok := s.pages[r.RequestURI]; ok {
		fmt.Fprint(w, body)
	} else {
		http.NotFound(w, r)
	}
}

// crawlUntil starts a crawl and returns at its nth request, from which on the site does not answer.
func (s tree) crawlUntil(t *testing.T, data string, nth int) (crawl *exec.Cmd, wait func() int) {
	t.Helper()
	var requests atomic.Int64
	reached, ended := make(chan struct{}), make(chan struct{})
	s.Intercept(func(w http.ResponseWriter, r *http.Request) {
		n := int(requests.Add(1))
		if n < nth {
			s.serve(w, r)
			return
		}
		if n == nth {
			close(reached)
		}
		<-r.Context().Done()
	})
	crawl = freshet(t, data, "crawl", s.URL("/"), "--full")
	if err := crawl.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = crawl.Wait() // the status is read below
		close(ended)
	}()
	select {
	case <-reached:
	case <-ended:
		t.Fatalf("the crawl ended before request %d: %s", nth, crawl.Stderr)
	}
	return crawl, func() int {
		<-ended
		s.Intercept(nil)
		return crawl.ProcessState.ExitCode()
	}
}

// outcome finishes the copy, and returns its pages and events.
func (s tree) outcome(t *testing.T, data string) (pages, events []string) {
	t.Helper()
	fields(t, data, "", "crawl", s.URL("/"))
	return fields(t, data, "url state stored reason duplicate_of title size versions", "pages", s.URL("/")),
		fields(t, data, "type subject revision baseline", "events")
}

func TestAKilledCrawlLosesNothing(t *testing.T) {
	site, undisturbed := newTree(t), t.TempDir()
	wantPages, wantEvents := site.outcome(t, undisturbed)
	records := func(data string) []string { return fields(t, data, "kind url text", "export") }
	wantRecords := records(undisturbed)
	if len(wantPages) != treePages || len(wantEvents) != treePages-1 {
		t.Fatalf("undisturbed, there are %d pages and %d events", len(wantPages), len(wantEvents))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, kills := range [][]int{{1}, {4}, {treePages / 2}, {treePages}, random.Perm(treePages)[:8], random.Perm(treePages)[:8]} {
		data := t.TempDir()
		for _, nth := range kills {
			crawl, wait := site.crawlUntil(t, data, max(nth, 1))
			if err := crawl.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			wait()
		}
		pages, events := site.outcome(t, data)
		if odd := difference(slices.Concat(pages, events, records(data)), slices.Concat(wantPages, wantEvents, wantRecords)); len(odd) > 0 {
			t.Errorf("killed at requests %v, these are surplus (1) or lacking (-1): %v", kills, odd)
		}
		runs := fields(t, data, "status", "runs")
		if want := append([]string{"completed"}, slices.Repeat([]string{"interrupted"}, len(kills))...); !slices.Equal(runs, want) {
			t.Errorf("killed at requests %v, the runs are %v", kills, runs)
		}
	}
}

func difference(got, want []string) map[string]int {
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	maps.DeleteFunc(surplus, func(_ string, n int) bool { return n == 0 })
	return surplus
}

func TestOneProcessAtATimeUntilItIsInterrupted(t *testing.T) {
	site, data := newTree(t), t.TempDir()
	for name, interrupt := range map[string]func(*os.Process) error{
		"SIGINT":  func(p *os.Process) error { return p.Signal(os.Interrupt) },
		"SIGTERM": func(p *os.Process) error { return p.Signal(syscall.SIGTERM) },
		"stop":    func(*os.Process) error { return freshet(t, data, "stop", site.URL("/")).Run() },
	} {
		first, wait := site.crawlUntil(t, data, 20)
		second := freshet(t, data, "crawl")
		if err := second.Run(); second.ProcessState.ExitCode() != cli.ExitAlreadyRunning {
			t.Errorf("a second process gave %v: %s", err, second.Stderr)
		}
		if err := interrupt(first.Process); err != nil {
			t.Fatal(err)
		}
		if status := wait(); status != cli.ExitInterrupted {
			t.Errorf("%s gave the status %d: %s", name, status, first.Stderr)
		}
	}
	if pages, events := site.outcome(t, data); len(pages) != treePages || len(events) != treePages-1 {
		t.Errorf("afterwards there are %d pages and %d events", len(pages), len(events))
	}
}

func TestAClosedPipeIsQuiet(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := freshet(t, t.TempDir(), "--version")
	cmd.Stdout = writer
	if err := cmd.Run(); err != nil || fmt.Sprint(cmd.Stderr) != "" {
		t.Errorf("%v: %s", err, cmd.Stderr)
	}
}
