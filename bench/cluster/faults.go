package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

const (
	minSites = 12
	// places is how many requests a run may have open.
	places = 2
	// takeover is how long the sites of a worker that is lost may go unread.
	takeover = time.Minute
)

// ordeal is a cluster at work, whose parts are broken in turn. Every site changes during each fault.
type ordeal struct {
	*cluster
	farm     *farm
	audience *audience
	crawls   int
	editions int
}

// faults loses workers and then, with outages, each server in turn.
func (b *bench) faults(ctx context.Context, sites int, outages bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c, err := b.onServers()
	if err != nil {
		return err
	}
	defer c.close()
	o := &ordeal{cluster: c, farm: &farm{pages: 12, latency: 100 * time.Millisecond}, audience: newAudience(), crawls: sites / 6}
	defer o.farm.close()
	defer o.audience.webhook.Close()
	if err := o.farm.start(sites, ownAddress); err != nil {
		return err
	}
	steps := []func(context.Context) error{o.begin, o.loseWorkers}
	if outages {
		steps = append(steps, o.stopCatalog,
			func(ctx context.Context) error { return o.restart(ctx, "Redis", c.frontier) },
			func(ctx context.Context) error { return o.restart(ctx, "the archive", c.archive) },
		)
	}
	for _, step := range append(steps, o.judge) {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (o *ordeal) begin(ctx context.Context) error {
	// The sites fall due faster than they can be read, so every worker is always busy.
	if err := o.watch(ctx, o.farm, "--schedule", "@every 2s", "--revisit-min", "0", "--revisit-max", "0", "--max-concurrency", fmt.Sprint(places)); err != nil {
		return err
	}
	if _, err := o.do(ctx, "sub", "add", "all", "*", "--to", o.audience.webhook.URL); err != nil {
		return err
	}
	go o.audience.follow(ctx, o.cluster)
	if err := o.hire(ctx, 3, o.crawls); err != nil {
		return err
	}
	return o.audience.awaitEvents(ctx, event.PageCreated, len(o.farm.urls)*o.farm.pages)
}

// strike does harm once a worker is midway through some, which it returns.
func (o *ordeal) strike(ctx context.Context, w *worker, harm func() error) (sites []int, at time.Time, err error) {
	err = await(ctx, w.name+" to be at work", 10*time.Millisecond, func() (bool, error) {
		sites = o.farm.midway(w.name)
		return len(sites) > 0, nil
	})
	if err != nil {
		return nil, at, err
	}
	return sites, time.Now(), harm()
}

func (o *ordeal) awaitEdition(ctx context.Context) error {
	return o.audience.awaitEvents(ctx, event.PageChanged, o.editions*changing*len(o.farm.urls))
}

func (o *ordeal) loseWorkers(ctx context.Context) error {
	killed, frozen := o.workers[0], o.workers[1]
	o.editions = o.farm.publish()
	orphans, killedAt, err := o.strike(ctx, killed, killed.Process.Kill)
	if err != nil {
		return err
	}
	stranded, frozenAt, err := o.strike(ctx, frozen, func() error { return o.freeze(frozen) })
	if err != nil {
		return err
	}
	if err := cmp.Or(o.awaitTakeover(ctx, "killed", orphans, killedAt), o.awaitTakeover(ctx, "frozen", stranded, frozenAt)); err != nil {
		return err
	}
	// The thaw comes while the others are reading its sites.
	if err := errors.Join(frozen.Process.Signal(syscall.SIGCONT), o.hire(ctx, 1, o.crawls)); err != nil {
		return err
	}
	return o.awaitEdition(ctx)
}

// freeze stops a worker while it waits for answers. The pause lets its runs fill their places, so that few requests are excused.
func (o *ordeal) freeze(w *worker) error {
	return o.farm.stall(func() error {
		time.Sleep(5 * o.farm.latency)
		defer o.farm.frozen(w.name, places)
		return w.Process.Signal(syscall.SIGSTOP)
	})
}

func (o *ordeal) awaitTakeover(ctx context.Context, fate string, sites []int, since time.Time) error {
	var longest time.Duration
	err := await(ctx, "the sites of the worker that was "+fate, 50*time.Millisecond, func() (bool, error) {
		history := o.farm.history()
		for _, site := range sites {
			var wait time.Duration
			for _, r := range history[site] {
				if wait <= 0 {
					wait = r.first.Sub(since)
				}
			}
			if wait <= 0 {
				return false, nil
			}
			longest = max(longest, wait)
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	o.say("a worker was %s midway through %d sites, which were read again within %.0f s", fate, len(sites), longest.Seconds())
	if longest > takeover {
		return fmt.Errorf("that is longer than %s", takeover)
	}
	return nil
}

func (o *ordeal) stopCatalog(ctx context.Context) error {
	if _, _, err := o.strike(ctx, o.workers[1], o.catalog.Stop); err != nil {
		return err
	}
	o.editions = o.farm.publish()
	if err := o.awaitEdition(ctx); err != nil {
		return err
	}
	degraded := o.logged("degraded")
	if degraded == 0 {
		return errors.New("no run was reported as degraded")
	}
	if err := o.catalog.Start(); err != nil {
		return err
	}
	back := time.Now()
	if _, err := o.awaitRuns(ctx, len(o.farm.urls), back); err != nil {
		return err
	}
	o.say("with the catalog stopped, %d degraded runs found every change; %.0f s after its return every site had a listed run",
		degraded, time.Since(back).Seconds())
	return nil
}

// restart goes on until it has interrupted a run, as those under way may all end without needing the server again.
func (o *ordeal) restart(ctx context.Context, name string, server *testserver.Server) error {
	for range 6 {
		if interrupted, err := o.restartOnce(ctx, name, server); err != nil || interrupted > 0 {
			return err
		}
	}
	return fmt.Errorf("no run was interrupted when %s restarted", name)
}

func (o *ordeal) restartOnce(ctx context.Context, name string, server *testserver.Server) (interrupted int, err error) {
	o.editions = o.farm.publish()
	_, at, err := o.strike(ctx, o.workers[1], func() error { return o.farm.stall(server.Stop) })
	if err != nil {
		return 0, err
	}
	time.Sleep(2 * time.Second) // the outage
	if err := server.Start(); err != nil {
		return 0, err
	}
	runs, err := o.awaitRuns(ctx, len(o.farm.urls), at)
	if err != nil {
		return 0, err
	}
	for _, run := range runs {
		switch {
		case run.Status == source.Failed:
			return 0, fmt.Errorf("a run of %s failed when %s restarted: %s", run.Source, name, run.Error)
		case run.Status == source.Interrupted && run.Error != "":
			interrupted++
		}
	}
	o.say("%s was restarted: %d runs were interrupted, and within %.0f s every site had completed another", name, interrupted, time.Since(at).Seconds())
	return interrupted, o.awaitEdition(ctx)
}

func (o *ordeal) judge(ctx context.Context) error {
	for _, w := range o.workers[1:] {
		if _, err := w.dismiss(); err != nil {
			return err
		}
	}
	history, runs := o.farm.history(), 0
	if found := overlaps(history); len(found) > 0 {
		return fmt.Errorf("sites were read twice at once:\n%s", strings.Join(found, "\n"))
	}
	for _, readings := range history {
		runs += len(readings)
	}
	log, err := list[entry](ctx, o.cluster, "events")
	if err != nil {
		return err
	}
	repeats, err := o.audience.audit(log, o.farm, o.editions)
	if err != nil {
		return err
	}
	o.say("no two of %d runs overlapped on a site; the log holds exactly the %d events expected, which its reader saw in order; "+
		"every change was delivered, %d of them twice", runs, len(log), repeats)
	return nil
}
