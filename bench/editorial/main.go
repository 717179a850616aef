// Command editorial edits a real WordPress and a real DokuWiki step by step, crawls after each step, and compares the events
// with those that were written down for it. Every third step is held back: it is made and crawled, and scored only with -held-back.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/bench/internal/cms"
)

var (
	program  = flag.String("freshet", "", "the binary to run; default: build it")
	only     = flag.String("site", "", "wordpress or dokuwiki; default: both")
	heldBack = flag.Bool("held-back", false, "also score every third step, apart from the rest")
	from     = flag.String("from", "", "make the edits before this step without crawling")
	until    = flag.String("until", "", "stop after this step")
	verbose  = flag.Bool("v", false, "also print the events of the steps that were right")
	keep     = flag.String("data", "", "keep Freshet's data folders in this new folder")
	recordIn = flag.String("record", "", "save what was served before and after each of -steps, in DIR/STEP/before and after")
	recorded = flag.String("steps", "theme-two,two-post,theme-three,three-date-format,theme-one-and-edits", "the steps to record")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "freshet-editorial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *program, err = binary.Freshet(ctx, *program, dir); err != nil {
		return err
	}
	if *keep != "" {
		dir = *keep
	}
	var scores scores
	for _, c := range []struct {
		name  string
		start func(context.Context) (*cms.Site, error)
		steps []step
	}{
		{"wordpress", func(ctx context.Context) (*cms.Site, error) { return cms.StartWordPress(ctx) }, wordPressSteps()},
		{"dokuwiki", cms.StartDokuWiki, dokuWikiSteps()},
	} {
		first := slices.IndexFunc(c.steps, func(s step) bool { return s.name == *from || *from == "" })
		if *only != "" && *only != c.name || first < 0 {
			continue
		}
		site, err := c.start(ctx)
		if err != nil {
			return err
		}
		t := trial{site: site, data: filepath.Join(dir, c.name), scores: &scores}
		if err := errors.Join(t.run(ctx, c.steps, first), site.Close()); err != nil {
			return err
		}
	}
	fmt.Println("\nOpen steps:     ", scores.open)
	if *heldBack {
		fmt.Println("Held-back steps:", scores.held)
	}
	return nil
}

type scores struct{ open, held score }

// score counts steps. One may have both a false event and a missed one.
type score struct{ steps, right, unwanted, missed int }

func (s score) String() string {
	return fmt.Sprintf("%d of %d right, %d with false events, %d with missed ones", s.right, s.steps, s.unwanted, s.missed)
}

// trial is one site and the Freshet that watches it.
type trial struct {
	site   *cms.Site
	data   string
	scores *scores
	// read is how many events of the log have been judged.
	read int
}

func (t *trial) run(ctx context.Context, steps []step, first int) error {
	for _, s := range steps[:first] {
		if err := t.site.Apply(ctx, s.edits...); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	baseline, err := t.crawl(ctx)
	if err != nil {
		return err
	}
	before := t.site.Served()
	fmt.Printf("%s: %d events from %d requests at first\n", filepath.Base(t.data), len(baseline), len(before))
	// A page that is missing is removed some runs later.
	var gone []string
	for i := first; i < len(steps); i++ {
		s := steps[i].allows("page.removed", gone...)
		if err := t.site.Apply(ctx, s.edits...); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		events, err := t.crawl(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		after := t.site.Served()
		for _, e := range events {
			if e.Type == "page.missing" {
				gone = append(gone, e.Subject)
			}
		}
		t.report(s, i%3 == 2, events, len(after))
		if *recordIn != "" && slices.Contains(strings.Split(*recorded, ","), s.name) {
			dir := filepath.Join(*recordIn, s.name)
			if err := errors.Join(record(filepath.Join(dir, "before"), t.site.URL, before), record(filepath.Join(dir, "after"), t.site.URL, after)); err != nil {
				return err
			}
		}
		if before = after; s.name == *until {
			break
		}
	}
	return nil
}

func (t *trial) report(s step, held bool, events []event, requests int) {
	score, label := &t.scores.open, s.name
	if held {
		if !*heldBack {
			return
		}
		score, label = &t.scores.held, s.name+" (held back)"
	}
	missed, unwanted := s.judge(events)
	score.steps++
	score.missed += min(len(missed), 1)
	score.unwanted += min(len(unwanted), 1)
	if len(missed)+len(unwanted) == 0 {
		score.right++
		if *verbose {
			fmt.Printf("right %s, %d requests\n", label, requests)
			for _, e := range events {
				fmt.Println("   ", e)
			}
		}
		return
	}
	fmt.Printf("WRONG %s: %d missed, %d false, %d requests\n", label, len(missed), len(unwanted), requests)
	for _, m := range missed {
		fmt.Println("    missed", m.kind, m.path)
	}
	for _, e := range unwanted[:min(len(unwanted), 5)] {
		fmt.Println("    false", e)
	}
}

// crawl reads the whole site, and returns the new events.
func (t *trial) crawl(ctx context.Context) ([]event, error) {
	if _, err := t.freshet(ctx, "crawl", t.site.URL+"/", "--full", "--render", "never", "--files", "pdf"); err != nil {
		return nil, err
	}
	out, err := t.freshet(ctx, "events", "--json")
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(bytes.Lines(out))
	events := make([]event, len(lines)-t.read)
	for i, line := range lines[t.read:] {
		e := &events[i]
		if err := json.Unmarshal(line, e); err != nil {
			return nil, err
		}
		e.Type, e.Subject = strings.TrimPrefix(e.Type, "freshet."), strings.TrimPrefix(e.Subject, t.site.URL)
	}
	t.read = len(lines)
	return events, nil
}

func (t *trial) freshet(ctx context.Context, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, *program, append([]string{"--data", t.data}, args...)...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("freshet %s: %w\n%s%s", args[0], err, out, &complaints)
	}
	return out, nil
}
