// Server measures `freshet serve` on its embedded stores: with 10,000 feeds, idle and then through a
// soak; with -pages, how fast lists answer while a large site is crawled; and with -isolation, whether
// slow and hanging hosts delay the polls of healthy feeds. It reads its figures
// from the server's own metrics, and so needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
)

func main() {
	var (
		given = flag.String("freshet", "", "the program to measure; by default it is built")
		feeds = flag.Int("feeds", 10_000, "feeds to watch")
		soak  = flag.Duration("soak", 20*time.Minute, "the length of the soak")
		pages = flag.Int("pages", 0, "in place of the feeds, time the lists once a crawl has stored this many pages")

		isolation = flag.Duration("isolation", 0, "in place of the feeds, time healthy polls for this long beside slow and hanging hosts")
		slow      = flag.Int("slow", 1000, "with -isolation: pages of one host that asks for 10 s between requests")
		hanging   = flag.Int("hanging", 100, "with -isolation: hosts that never answer")
	)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := withServer(ctx, *given, func(s *server) error {
		if *isolation > 0 {
			return measureIsolation(ctx, s, *slow, *hanging, *isolation)
		}
		if *pages > 0 {
			return timeLists(ctx, s, *pages)
		}
		return watchFeeds(ctx, s, *feeds, *soak)
	})
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withServer(ctx context.Context, given string, measure func(*server) error) error {
	dir, err := os.MkdirTemp("", "freshet-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := binary.Freshet(ctx, given, dir)
	if err != nil {
		return err
	}
	s, err := binary.Serve(ctx, program, dir, "--allow-private")
	if err != nil {
		return err
	}
	return errors.Join(measure(&server{s}), s.Stop())
}
