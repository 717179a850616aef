// Command search times full-text searches in an archive of many pages.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/freshet/freshet/bench/internal/prose"
	"github.com/freshet/freshet/bench/internal/steal"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/pages"
)

func main() {
	var config app.Config
	count := flag.Int("pages", 100_000, "the number of pages")
	flag.StringVar(&config.DataDir, "data", "", "a data folder to fill and keep, which spares the next run the filling")
	flag.StringVar(&config.Archive, "postgres", "", "the address of a PostgreSQL database to use in the same way")
	flag.Parse()
	if err := run(context.Background(), config, *count); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, config app.Config, count int) (err error) {
	if config.Catalog = config.Archive; config.DataDir == "" {
		if config.DataDir, err = os.MkdirTemp("", "freshet-search-"); err != nil {
			return err
		}
		defer os.RemoveAll(config.DataDir)
	}
	text, err := prose.Read()
	if err != nil {
		return err
	}
	if err := prose.Fill(ctx, config, text, count); err != nil {
		return err
	}
	a, err := app.New(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	defer steal.Watch()()
	start := time.Now()
	if _, err := a.Pages.Search(ctx, pages.SearchRequest{Query: "first"}); err != nil {
		return err
	}
	fmt.Printf("The first search, with whatever indexing was due, took %.1f s.\n\n", time.Since(start).Seconds())
	fmt.Println("| Search | Median | 95th percentile | Slowest | Hits shown |\n|---|--:|--:|--:|--:|")
	for _, kind := range kindsOfSearch(text) {
		if err := measure(ctx, a, kind); err != nil {
			return err
		}
	}
	return nil
}

// measure times whole searches, with their snippets and without warming up.
func measure(ctx context.Context, a *app.App, kind kindOfSearch) error {
	const searches = 100
	var (
		times = make([]float64, searches)
		hits  int
	)
	for i := range times {
		request := kind.next()
		start := time.Now()
		results, err := a.Pages.Search(ctx, request)
		if err != nil {
			return fmt.Errorf("%s: %w", request.Query, err)
		}
		times[i], hits = time.Since(start).Seconds()*1000, hits+len(results.Items)
	}
	if hits == 0 {
		return fmt.Errorf("%s: no search found anything", kind.name)
	}
	slices.Sort(times)
	fmt.Printf("| %s | %.0f ms | %.0f ms | %.0f ms | %.1f |\n", kind.name, times[searches/2], times[searches*95/100-1], times[searches-1], float64(hits)/searches)
	return nil
}
