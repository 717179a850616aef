//go:build unix

// Crawl measures what a crawl costs: on four real sites against other crawlers, or with -scale on
// generated sites of growing size.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/bench/internal/steal"
)

// concurrency is what every crawler is allowed.
const concurrency = 16

// bench is what the flags ask for, and where the work is done.
type bench struct {
	freshet, only, scale string
	rounds               int
	dir                  string
}

func main() {
	var b bench
	flag.StringVar(&b.freshet, "freshet", "", "the binary to run; by default it is built from the folder above")
	flag.StringVar(&b.only, "only", "", "crawl the sites whose name holds this text")
	flag.IntVar(&b.rounds, "rounds", 5, "how often each crawler reads each site; the median counts")
	flag.StringVar(&b.scale, "scale", "", "crawl generated sites of these sizes instead, such as 50000,500000")
	peer := flag.String("peer", "", "be this peer, colly or bare: each runs as a process of its own, to be measured alike")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *peer != "" {
		err = bePeer(ctx, *peer, flag.Arg(0), flag.Arg(1))
	} else {
		err = b.run(ctx)
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.dir, err = os.MkdirTemp("", "freshet-crawl"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.freshet, err = binary.Freshet(ctx, b.freshet, b.dir); err != nil {
		return err
	}
	defer steal.Watch()()
	if b.scale != "" {
		return b.grow(ctx)
	}
	return b.compare(ctx)
}
