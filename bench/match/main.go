//go:build unix

// Command match measures the index of subscriptions on one core, beside a plain loop over them.
// Events and queries are generated from the text of real pages; events.go and queries.go say how.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/match"
	"github.com/freshet/freshet/internal/notify/query"
)

func main() {
	most := flag.Int("subscriptions", 1_000_000, "the number of subscriptions in the largest index")
	span := flag.Duration("time", 5*time.Second, "the CPU time for which each index is measured")
	dense := flag.Bool("dense", true, "also measure queries whose words are drawn as often as pages use them")
	profile := flag.String("cpuprofile", "", "write a profile of the largest index's matching to this file")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*most, *dense, *span, *profile); err != nil {
		log.Fatal(err)
	}
}

func run(most int, dense bool, span time.Duration, profile string) error {
	pages, err := readPages()
	if err != nil {
		return err
	}
	published, heldOut := split(pages)
	events := makeEvents(published)
	size := 0
	for _, e := range events {
		size += len(e.Data.Text) + len(e.Data.Attributes.First(event.Title)) + len(e.Data.Attributes.First(event.Summary))
	}
	stock := newStock(pages, heldOut)
	fmt.Printf("%d events of %d bytes of text on average, from %d pages; queries draw on %d words and %d phrases\n\n",
		len(events), size/len(events), len(published), len(stock.distinct), len(stock.phrases))

	runtime.GOMAXPROCS(1)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "words\tsubscriptions\tbuild CPU s\twall s\tMB\tmatches/event\tevents/CPU s\t/wall s\tfirst pass /CPU s\tplain loop /CPU s\t")
	for _, c := range []struct {
		words         popularity
		subscriptions int
		profile       string
	}{{even, 1000, ""}, {even, most, profile}, {byUse, most, ""}} {
		if c.words == byUse && !dense {
			continue
		}
		r, err := measure(stock.queries(c.subscriptions, c.words), events, span, c.profile)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%d\t%.2f\t%.2f\t%.1f\t%.3f\t%.0f\t%.0f\t%.0f\t%.1f\t\n", c.words, c.subscriptions,
			r.build.cpu.Seconds(), r.build.wall.Seconds(), r.megabytes, r.matches,
			r.steady.rate(), float64(r.steady.count)/r.steady.wall.Seconds(), r.first.rate(), r.plain.rate())
	}
	return table.Flush()
}

type result struct {
	build, first, steady, plain cost
	megabytes, matches          float64
}

func measure(texts []string, events []event.Event, span time.Duration, profile string) (r result, err error) {
	before := liveMegabytes()
	watch := start()
	index := match.NewIndex()
	for id, text := range texts {
		q, err := query.Parse(text)
		if err != nil {
			return r, fmt.Errorf("%s: %w", text, err)
		}
		index.Set(int64(id), q)
	}
	r.build = watch.stop(len(texts))
	r.megabytes = liveMegabytes() - before
	runtime.KeepAlive(texts)
	queries := make([]*query.Query, index.Len())
	for id := range queries {
		queries[id] = index.Query(int64(id))
	}

	pass := func() (matches int) {
		for i := range events {
			matches += len(index.Match(query.NewDocument(&events[i])))
		}
		return matches
	}
	// On the first pass no word has been stemmed before.
	watch = start()
	r.matches = float64(pass()) / float64(len(events))
	r.first = watch.stop(len(events))

	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return r, err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return r, err
		}
	}
	for watch = start(); r.steady.cpu < span; {
		pass()
		r.steady = watch.stop(r.steady.count + len(events))
	}
	pprof.StopCPUProfile()

	r.plain, err = plainLoop(queries, index, events, span/2)
	return r, err
}

// plainLoop tries every query on events from all over the set, and checks the index against the outcome.
func plainLoop(queries []*query.Query, index *match.Index, events []event.Event, span time.Duration) (total cost, err error) {
	const stride = 7919
	for total.cpu < span {
		e := &events[total.count*stride%len(events)]
		watch := start()
		d := query.NewDocument(e)
		var ids []int64
		for id, q := range queries {
			if q.Match(d) {
				ids = append(ids, int64(id))
			}
		}
		total.cpu += watch.stop(1).cpu
		total.count++
		if indexed := index.Match(query.NewDocument(e)); !slices.Equal(ids, indexed) {
			return total, fmt.Errorf("%s: the index found %v and the plain loop %v", e.Subject, indexed, ids)
		}
	}
	return total, nil
}

// cost is the time that count operations took, garbage collection included.
type cost struct {
	cpu, wall time.Duration
	count     int
}

func (c cost) rate() float64 { return float64(c.count) / c.cpu.Seconds() }

type stopwatch struct {
	cpu  time.Duration
	wall time.Time
}

func start() stopwatch { return stopwatch{cpuTime(), time.Now()} }

func (s stopwatch) stop(count int) cost { return cost{cpuTime() - s.cpu, time.Since(s.wall), count} }

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveMegabytes() float64 {
	// What a sync.Pool holds outlives one collection.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse) / 1e6
}
