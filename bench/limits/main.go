// Command limits crawls the PostgreSQL manual twice from a real nginx with limit_req, and reports how much of the allowed
// rate each run used, from its first request to its last, and how many requests were refused.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/internal/testkit/testsite/nginx"
)

var (
	program = flag.String("freshet", "", "the binary to run; default: build it")
	only    = flag.Int("rate", 0, "10, 40 or 200; default: each")
	runs    = flag.Int("runs", 2, "runs against each server")
)

var bursts = []string{"", "burst=5 nodelay", "burst=5", "burst=10 nodelay", "burst=40 nodelay"}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "freshet-limits-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *program, err = binary.Freshet(ctx, *program, dir); err != nil {
		return err
	}
	fmt.Println("| Rate | limit_req | Used and refused, in each run |\n|--:|---|---|")
	for _, rate := range []int{10, 40, 200} {
		if *only != 0 && *only != rate {
			continue
		}
		cells, errs := make([]string, len(bursts)), make([]error, len(bursts))
		var crawls sync.WaitGroup
		for i, burst := range bursts {
			crawls.Go(func() { cells[i], errs[i] = measure(ctx, filepath.Join(dir, fmt.Sprint(rate, "-", i)), rate, burst) })
			if rate > 100 { // side by side, these would wait for the processor
				crawls.Wait()
			}
		}
		crawls.Wait()
		for i, burst := range bursts {
			fmt.Printf("| %d | %s |%s\n", rate, burst, cells[i])
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	return nil
}

func measure(ctx context.Context, dir string, rate int, burst string) (cells string, err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	server, err := nginx.StartWith(ctx, dir, fmt.Sprintf(`limit_req_zone $binary_remote_addr zone=all:1m rate=%dr/s; limit_req zone=all %s;
		log_format brief '$msec $status'; access_log access.log brief;`, rate, burst), nginx.PostgreSQLDocs)
	if err != nil {
		return "", err
	}
	defer server.Stop()
	accessLog := filepath.Join(dir, "access.log")
	for range *runs {
		crawl := exec.CommandContext(ctx, *program, "--data", filepath.Join(dir, "data"), "crawl", server.URLs[0], "--full", "--render", "never")
		if out, err := crawl.CombinedOutput(); err != nil {
			return cells, fmt.Errorf("%w\n%s", err, out)
		}
		text, err := os.ReadFile(accessLog)
		if err := errors.Join(err, os.Truncate(accessLog, 0)); err != nil {
			return cells, err
		}
		var first, last, served, refused float64
		for line := range strings.Lines(string(text)) {
			var status int
			if _, err := fmt.Sscan(line, &last, &status); err != nil {
				return cells, err
			}
			if first == 0 {
				first = last
			}
			if status == 503 {
				refused++
			} else {
				served++
			}
		}
		cells += fmt.Sprintf(" %.0f%%, %.1f%% |", 100*served/(last-first)/float64(rate), 100*refused/(served+refused))
	}
	return cells, nil
}
