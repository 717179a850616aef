// Pace runs the freshet binary against servers of known capacity, and reports how much of it each
// crawl used, how many requests were refused, and how much slower the server became.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/bench/internal/steal"
)

const (
	serviceTime = 20 * time.Millisecond
	addresses   = 3
	// followWithin is how long a crawl has to follow a halving, before it is measured.
	followWithin = 10 * time.Second
)

type scenario struct {
	name       string
	rate       float64
	retryAfter bool
	workers    int
	hosts      int
	halves     bool
	length     time.Duration
}

func scenarios() []scenario {
	var all []scenario
	for _, rate := range []float64{5, 50, 500} {
		all = append(all,
			scenario{name: fmt.Sprintf("Bucket of %g", rate), rate: rate, hosts: 1},
			scenario{name: fmt.Sprintf("Bucket of %g, Retry-After", rate), rate: rate, retryAfter: true, hosts: 1})
	}
	return append(all,
		scenario{name: "4 workers", workers: 4, hosts: 1},
		scenario{name: "Ten hosts, bucket of 5", rate: 5, hosts: 10},
		scenario{name: "Ten hosts, bucket of 50", rate: 50, retryAfter: true, hosts: 10},
		scenario{name: "Ten hosts, 4 workers", workers: 4, hosts: 10},
		scenario{name: "Bucket of 50, halved", rate: 50, hosts: 1, halves: true},
		scenario{name: "4 workers, halved", workers: 4, hosts: 1, halves: true},
		scenario{name: "Ten hosts, bucket of 50, halved", rate: 50, hosts: 10, halves: true})
}

// plan is what the flags ask for.
type plan struct {
	binary, dir, only string
	length            time.Duration
	runs              int
}

func main() {
	var p plan
	flag.StringVar(&p.binary, "freshet", "", "the binary to run; by default it is built from the folder above")
	flag.StringVar(&p.dir, "keep", "", "a folder that keeps the stores, so that the next call goes on with later runs")
	flag.StringVar(&p.only, "only", "", "run the scenarios whose name holds this text")
	flag.DurationVar(&p.length, "for", 2*time.Minute, "the length of each run")
	flag.IntVar(&p.runs, "runs", 2, "runs against each server")
	flag.Parse()
	if err := p.run(); err != nil {
		log.Fatal(err)
	}
}

func (p plan) run() (err error) {
	chosen := slices.DeleteFunc(scenarios(), func(s scenario) bool { return !strings.Contains(s.name, p.only) })
	if len(chosen) == 0 || p.length <= 2*followWithin {
		return fmt.Errorf("-only must match a scenario, and -for be over %s", 2*followWithin)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "freshet-pace")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if p.binary, err = binary.Freshet(ctx, p.binary, scratch); err != nil {
		return err
	}
	defer steal.Watch()()
	p.dir = cmp.Or(p.dir, scratch)
	rows, errs := make([]string, len(chosen)), make([]error, len(chosen))
	var running sync.WaitGroup
	for i, s := range chosen {
		s.length = p.length
		running.Go(func() { rows[i], errs[i] = p.play(ctx, s) })
	}
	running.Wait()
	fmt.Print("| Server | Run | Capacity used | Refused | Latency | Least share | Target |\n|---|---|--:|--:|--:|--:|---|\n", strings.Join(rows, ""))
	return errors.Join(errs...)
}

// play makes a scenario's runs on one data folder, and returns their rows.
func (p plan) play(ctx context.Context, s scenario) (rows string, missed error) {
	data := filepath.Join(p.dir, s.name)
	// A host's name includes its port, so later runs need the same one.
	note, port, done := filepath.Join(data, "bench.txt"), "0", 0
	if text, err := os.ReadFile(note); err == nil {
		if _, err := fmt.Sscan(string(text), &port, &done); err != nil {
			return "", fmt.Errorf("%s: %w", note, err)
		}
	}
	srv, err := listen(s, port)
	if err != nil {
		return "", err
	}
	defer srv.http.Close()
	for run := done; run < done+p.runs && (run == 0 || !s.halves); run++ {
		if err := srv.crawl(ctx, p.binary, data, run); err != nil {
			return rows, fmt.Errorf("%s: %w", s.name, err)
		}
		maxRefused := 0.01
		if run == 0 {
			maxRefused = 0.02
		}
		row, met := s.judge(srv.takeLog(), maxRefused)
		rows += fmt.Sprintf("| %s | %d | %s |\n", s.name, run+1, row)
		if !met {
			missed = fmt.Errorf("%s: run %d missed its target", s.name, run+1)
		}
		if err := os.WriteFile(note, fmt.Appendln(nil, srv.port, run+1), 0o600); err != nil {
			return rows, err
		}
	}
	return rows, missed
}

// crawl runs freshet until the server has had requests for the scenario's length.
func (s *server) crawl(ctx context.Context, freshet, data string, run int) error {
	args := []string{"--data", data, "crawl", "--full", "--kind", "site", "--render", "never", "--max-concurrency", "64"}
	var homes []string
	for i := range s.hosts {
		// Each host has two of the addresses, and moves on by one for the second run.
		name := fmt.Sprintf("site%d.test", i)
		args = append(args, "--resolve", name+"="+address(i+run)+","+address(i+run+1))
		homes = append(homes, "http://"+name+":"+s.port+"/")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for ctx.Err() == nil && !s.isOver() {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, freshet, append(args, homes...)...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Minute
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := cmd.Run(); !s.isOver() {
		return errors.Join(fmt.Errorf("the crawl ended early:\n%s", &output), err)
	}
	return nil
}

func (s *server) isOver() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.began.IsZero() && time.Since(s.began) > s.length
}

// judge sums up a run. The least share is what the worst served host got of an equal one.
func (s scenario) judge(log []visit, maxRefused float64) (row string, met bool) {
	from, capacity := time.Duration(0), s.rate+float64(s.workers)/serviceTime.Seconds()
	if s.halves {
		from, capacity = s.length/2+followWithin, capacity/2
	}
	var served, refused, latency float64
	byHost := map[string]float64{}
	for _, v := range log {
		switch {
		case v.at < from || v.at > s.length:
		case v.refused:
			refused++
		default:
			served++
			byHost[v.host]++
			latency += v.latency.Seconds()
		}
	}
	used, slowdown, least := served/capacity/(s.length-from).Seconds(), latency/served/serviceTime.Seconds(), 0.0
	if len(byHost) == s.hosts {
		least = slices.Min(slices.Collect(maps.Values(byHost))) * float64(s.hosts) / served
	}
	refused /= refused + served
	verdict := "missed"
	if met = used >= 0.8 && refused < maxRefused && slowdown <= 2 && least >= 0.5; met {
		verdict = "met"
	}
	return fmt.Sprintf("%.0f%% | %.2f%% | ×%.2f | %.0f%% | %s", 100*used, 100*refused, slowdown, 100*least, verdict), met
}
