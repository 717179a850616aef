// Command nights watches a real WordPress under the default settings, on a simulated clock. After many quiet nights it edits the
// site each day, and reports how many edits were told by the next run, and what the runs cost.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/bench/internal/cms"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
)

var (
	size   = flag.Int("pages", 100, "about how many pages the site has, listings included")
	quiet  = flag.Int("quiet", 60, "nights without an edit")
	edited = flag.Int("edited", 3, "days of edits that follow")
	spare  = flag.Int("spare-checks", 500, "the daily allowance, to be lowered in step with a smaller site")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// The town has 45 pages of its own, and ten posts add a page to each of four listings.
	posts := max((*size-45)*10/14, 13**edited)
	site, err := cms.StartWordPress(ctx, cms.Archive(posts)...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, site.Close()) }()
	site.CachePages()
	dir, err := os.MkdirTemp("", "freshet-nights-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w := &watch{site: site, clock: clock.NewVirtual(time.Now().UTC().Truncate(24 * time.Hour).Add(26 * time.Hour))}
	if w.app, err = app.New(app.Config{DataDir: dir, Clock: w.clock}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.app.Close()) }()
	first, _, err := w.night(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("First run: %d pages stored, %d requests\n", first.New, first.Requests)
	var requests []int64
	for range *quiet {
		run, told, err := w.night(ctx)
		if err != nil {
			return err
		}
		if requests = append(requests, run.Requests); len(told) > 0 {
			fmt.Println("False events on a quiet night:", told)
		}
	}
	fmt.Println("Requests on the quiet nights:", requests)
	printMean("quiet nights", requests, first.Requests)
	return w.editDaily(ctx, posts, first.Requests)
}

func printMean(nights string, requests []int64, whole int64) {
	var sum int64
	for _, n := range requests {
		sum += n
	}
	fmt.Printf("The %s average %.1f%% of the first run's requests\n", nights, 100*float64(sum)/float64(whole)/float64(max(len(requests), 1)))
}

type watch struct {
	site  *cms.Site
	app   *app.App
	clock *clock.Virtual
	seen  event.Sequence
}

type news struct {
	kind event.Type
	path string
}

// night makes a run, and moves the clock on to the next.
func (w *watch) night(ctx context.Context) (run source.Run, told []news, err error) {
	defer w.site.Served()
	defer w.clock.Advance(24 * time.Hour)
	all, err := w.app.Runs.Crawl(ctx, runs.CrawlRequest{Refs: []string{w.site.URL + "/"}, Choices: source.Choices{Files: []string{"pdf"}, Render: new(source.RenderNever), SpareChecks: spare}})
	if err != nil {
		return run, nil, err
	}
	if run = all[0]; run.Status != source.Completed {
		return run, nil, fmt.Errorf("the run is %s: %s", run.Status, run.Error)
	}
	for e, err := range w.app.Events.Read(ctx, events.Request{After: w.seen}) {
		if err != nil {
			return run, nil, err
		}
		if w.seen = e.Sequence; e.Type != event.PageReindexed {
			told = append(told, news{e.Type, strings.TrimPrefix(e.Subject, w.site.URL)})
		}
	}
	return run, told, nil
}

func (w *watch) editDaily(ctx context.Context, posts int, whole int64) error {
	order := rand.New(rand.NewPCG(3, 4)).Perm(posts)
	oldPost := func() (slug string) {
		slug, order = cms.ArchiveSlug(order[0]), order[1:]
		return slug
	}
	made, found := map[string]int{}, map[string]int{}
	var requests []int64
	for day := range *edited {
		noon := w.clock.Now().Add(-14 * time.Hour)
		edits, work := editsOf(day, noon, oldPost), []cms.Edit{cms.At(noon)}
		for _, e := range edits {
			work = append(work, e.Edit)
		}
		if err := w.site.Apply(ctx, work...); err != nil {
			return err
		}
		run, told, err := w.night(ctx)
		if err != nil {
			return err
		}
		requests = append(requests, run.Requests)
		fmt.Printf("Night %d of edits: %d requests, %.1f%% of the first run's\n", day+1, run.Requests, 100*float64(run.Requests)/float64(whole))
		for _, e := range edits {
			for _, row := range []string{e.kind, "Total"} {
				if made[row]++; slices.Contains(told, news{e.want, e.path}) {
					found[row]++
				}
			}
		}
	}
	printMean("nights of edits", requests, whole)
	for _, kind := range slices.Sorted(maps.Keys(made)) {
		fmt.Printf("%-26s %d of %d told by the next run\n", kind, found[kind], made[kind])
	}
	return nil
}
