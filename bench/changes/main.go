// Command changes scores what Freshet tells of real pages, each watched alone through the real binary:
// single edits of the pages in text-wcxb and text-wcxb-more, and the saved states in change-series and change-pairs.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/internal/event"
)

func main() {
	program := flag.String("freshet", "", "the binary; default: build it")
	sets := flag.String("sets", "edits,more,series,pairs", "what to score")
	seed := flag.Uint64("seed", 1, "picks the single edits")
	diffs := flag.Bool("diffs", false, "print each wrong result")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), *program, strings.Split(*sets, ","), *seed, *diffs); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, program string, sets []string, seed uint64, diffs bool) error {
	dir, err := os.MkdirTemp("", "changes")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program, err = binary.Freshet(ctx, program, dir); err != nil {
		return err
	}
	readers := map[string]func() ([]watch, error){
		"edits":  func() ([]watch, error) { return singleEdits("text-wcxb", seed) },
		"more":   func() ([]watch, error) { return singleEdits("text-wcxb-more", seed) },
		"series": series,
		"pairs":  pairs,
	}
	for _, set := range sets {
		if readers[set] == nil {
			return fmt.Errorf("there is no set %q", set)
		}
		watches, err := readers[set]()
		if err != nil {
			return err
		}
		if err := replay(ctx, program, filepath.Join(dir, set), watches); err != nil {
			return err
		}
		report(set, watches, diffs)
	}
	return nil
}

// watch is one page through its states.
type watch struct {
	name   string
	states []state
}

type state struct {
	body []byte
	// label is the row of the report that the step to this state counts in, or "".
	label string
	// wanted is true if the step should be told. note describes it.
	wanted bool
	note   string
	// told holds the events that the step raised.
	told []event.Event
}

// replay serves each page's states in turn, and crawls after each.
func replay(ctx context.Context, program, data string, watches []watch) error {
	var step atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i, err := strconv.Atoi(strings.Trim(r.URL.Path, "/"))
		if err != nil || i >= len(watches) {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		states := watches[i].states
		_, _ = w.Write(states[min(int(step.Load()), len(states)-1)].body)
	}))
	defer server.Close()
	freshet := func(args ...string) ([]byte, error) {
		return exec.CommandContext(ctx, program, append([]string{"--data", data, "--json"}, args...)...).Output()
	}
	var list strings.Builder
	steps := 0
	for i := range watches {
		fmt.Fprintf(&list, "%s/%d\n", server.URL, i)
		steps = max(steps, len(watches[i].states))
	}
	if err := os.WriteFile(data+".txt", []byte(list.String()), 0o600); err != nil {
		return err
	}
	// A browser would fetch what the saved pages name.
	if out, err := freshet("import", data+".txt", "--kind", "page", "--render", "never"); err != nil {
		return fmt.Errorf("import: %w: %s", err, out)
	}
	var last event.Sequence
	for s := range steps {
		step.Store(int64(s))
		_, _ = freshet("crawl") // a page that fails shows in the events
		out, err := freshet("events", "--after", last.String())
		if err != nil {
			return fmt.Errorf("events: %w", err)
		}
		for line := range bytes.Lines(out) {
			var e event.Record
			if err := json.Unmarshal(line, &e); err != nil {
				return err
			}
			i, _ := strconv.Atoi(path.Base(e.Source))
			if last = e.Sequence; e.Type != event.PageReindexed && !e.Baseline && s < len(watches[i].states) {
				watches[i].states[s].told = append(watches[i].states[s].told, event.Event(e))
			}
		}
	}
	return nil
}

// report counts a step as told if it raised any event that a subscriber can get.
func report(set string, watches []watch, diffs bool) {
	told, all := map[string]int{}, map[string]int{}
	for _, w := range watches {
		for i, s := range w.states {
			if s.label == "" {
				continue
			}
			if all[s.label]++; len(s.told) > 0 {
				told[s.label]++
			}
			if diffs && s.wanted != (len(s.told) > 0) && s.label != outside {
				fmt.Printf("== %s, step %d, %s: %s\n", w.name, i, s.label, s.note)
				for _, e := range s.told {
					fmt.Printf("%s %.300s\n%.600s\n", e.Type, fmt.Sprint(e.Data.Previous, e.Data.Reason), e.Data.Diff)
				}
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(all)) {
		fmt.Printf("%-7s %-32s told %4d of %4d (%.1f%%)\n", set, label, told[label], all[label], 100*float64(told[label])/float64(all[label]))
	}
}
