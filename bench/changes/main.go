// Command changes scores change detection on the change-pairs corpus: real pages, each saved at
// two times, labelled by whether the main text changed. Each page is read alone, with no template.
package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

// sectionLabelled is the site whose pairs are labelled one section of the page at a time, so that
// "unchanged" says nothing of the page.
const sectionLabelled = "://buffer.com/"

type pair struct {
	Page    string `json:"page"`
	URL     string `json:"url"`
	Before  string `json:"before"`
	After   string `json:"after"`
	Changed bool   `json:"main_text_changed"`
}

type outcome string

const (
	found       outcome = "change found"
	foundByLink outcome = "found by link alone"
	missed      outcome = "change missed"
	quiet       outcome = "rightly quiet"
	linksOnly   outcome = "link target changed"
	falseAlarm  outcome = "false alarm"
	leftOut     outcome = "left out"
)

func main() {
	diffs := flag.Bool("diffs", false, "print the diff of each pair that is listed")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*diffs); err != nil {
		log.Fatal(err)
	}
}

func run(diffs bool) error {
	dir, err := corpus.Find("change-pairs")
	if err != nil {
		return err
	}
	pairs, err := corpus.ReadLines[pair](filepath.Join(dir, "pairs.jsonl"))
	if err != nil {
		return err
	}
	counts := map[outcome]int{}
	var comparing time.Duration
	for _, p := range pairs {
		before, err := blocks(filepath.Join(dir, p.Before), p.URL)
		if err != nil {
			return err
		}
		after, err := blocks(filepath.Join(dir, p.After), p.URL)
		if err != nil {
			return err
		}
		start := time.Now()
		delta := change.Compare(before, after)
		comparing += time.Since(start)

		result := judge(p, delta)
		counts[result]++
		if result != found && result != quiet && result != leftOut {
			fmt.Printf("%-20s %s (%s)\n", result, p.Page, filepath.Base(p.After))
			if diffs {
				fmt.Println(delta.Summary().Diff)
			}
		}
	}
	unchanged := counts[quiet] + counts[linksOnly] + counts[falseAlarm]
	allFound := counts[found] + counts[foundByLink]
	fmt.Printf("\nChanges found            %d of %d (%d by a link alone)\n", allFound, allFound+counts[missed], counts[foundByLink])
	fmt.Printf("False alarms             %d of %d\n", counts[falseAlarm], unchanged)
	fmt.Printf("Only a link target moved %d of %d\n", counts[linksOnly], unchanged)
	fmt.Printf("Left out                 %d unchanged pairs that are labelled by section\n", counts[leftOut])
	fmt.Printf("Time to compare          %.1f ms a pair\n", comparing.Seconds()*1000/float64(len(pairs)))
	return nil
}

func blocks(path, address string) ([]maintext.Block, error) {
	body, err := corpus.ReadFile(path)
	if err != nil {
		return nil, err
	}
	url, err := weburl.Parse(address)
	if err != nil {
		return nil, err
	}
	return extract.HTML(extract.Input{Body: body, ContentType: "text/html", URL: url}).Blocks, nil
}

func judge(p pair, delta change.Delta) outcome {
	sameText := func(a, b maintext.Block) bool { return a.Text == b.Text }
	switch {
	case p.Changed && delta.Empty():
		return missed
	case p.Changed && slices.EqualFunc(delta.Added, delta.Removed, sameText):
		return foundByLink
	case p.Changed:
		return found
	case strings.Contains(p.URL, sectionLabelled):
		return leftOut
	case delta.Empty():
		return quiet
	case slices.EqualFunc(delta.Added, delta.Removed, sameText):
		return linksOnly
	}
	return falseAlarm
}
