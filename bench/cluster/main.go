// Command cluster runs real workers on throwaway PostgreSQL and Redis servers. It needs Linux,
// where every address in 127.0.0.0/8 is loopback.
//
//	go run ./cluster faults   breaks workers and servers, and checks what must hold
//	go run ./cluster share    puts two processes on sites that share an address
//	go run ./cluster scale    compares three workers with one, on slow sites
//	go run ./cluster cost     compares the processor time of a page with the embedded stores'
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/freshet/freshet/bench/internal/binary"
)

// bench is what every trial needs.
type bench struct {
	freshet string
	// dir takes the logs and data folders of the processes.
	dir string
	out io.Writer
}

func (b *bench) say(format string, args ...any) { fmt.Fprintf(b.out, format+"\n", args...) }

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	var (
		given   = flag.String("freshet", "", "the program to run; default: build it")
		sites   = flag.Int("sites", 200, "how many sites the faults trial watches")
		outages = flag.Bool("outages", true, "whether the faults trial also stops the servers")
		docs    = flag.String("docs", "/usr/share/doc/postgresql-doc-15/html", "the site that the cost trial reads")
	)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{out: os.Stdout}
	trial := map[string]func(context.Context) error{
		"faults": func(ctx context.Context) error { return b.faults(ctx, *sites, *outages) },
		"share":  b.share,
		"scale":  b.scale,
		"cost":   func(ctx context.Context) error { return b.cost(ctx, *docs) },
	}[flag.Arg(0)]
	if trial == nil || *sites < minSites {
		return errors.New("name one of faults, share, scale and cost; -sites is at least 12")
	}
	if b.dir, err = os.MkdirTemp("", "freshet-cluster-"); err != nil {
		return err
	}
	if b.freshet, err = binary.Freshet(ctx, *given, b.dir); err == nil {
		err = trial(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w\nthe workers' logs are in %s", err, b.dir)
	}
	return os.RemoveAll(b.dir)
}
