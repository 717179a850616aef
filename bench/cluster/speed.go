package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/freshet/freshet/internal/testkit/testserver"
)

// Measured servers wait for their disks, as real ones do.
var durable = []string{"fsync=on", "full_page_writes=on"}

// readOnce has workers read every site of a farm, and returns how many pages they stored.
func (c *cluster) readOnce(ctx context.Context, f *farm, workers, crawls int, settings ...string) (pages int, err error) {
	if err := c.watch(ctx, f, settings...); err != nil {
		return 0, err
	}
	// Redis lists `source add` as a reader of each host for 3 s. Runs that waited for it would give up their places to more.
	time.Sleep(4 * time.Second)
	if err := c.hire(ctx, workers, crawls); err != nil {
		return 0, err
	}
	runs, err := c.awaitRuns(ctx, len(f.urls), time.Time{})
	for _, run := range runs {
		pages += run.New
	}
	return pages, err
}

func (b *bench) scale(ctx context.Context) error {
	const sites, crawls = 24, 4
	rate := func(workers int) (float64, error) {
		c, err := b.onServers(durable...)
		if err != nil {
			return 0, err
		}
		defer c.close()
		f := &farm{pages: 150, latency: 100 * time.Millisecond}
		defer f.close()
		if err := f.start(sites, ownAddress); err != nil {
			return 0, err
		}
		pages, err := c.readOnce(ctx, f, workers, crawls, "--max-concurrency", "4")
		if err != nil {
			return 0, err
		}
		first, last := time.Now(), time.Time{}
		for _, readings := range f.history() {
			if r := readings[0]; r.first.Before(first) {
				first = r.first
			}
			if r := readings[len(readings)-1]; r.last.After(last) {
				last = r.last
			}
		}
		seconds := last.Sub(first).Seconds()
		b.say("%d at work: %d pages in %.1f s, %.0f a second", workers, pages, seconds, float64(pages)/seconds)
		return float64(pages) / seconds, nil
	}
	one, err := rate(1)
	if err != nil {
		return err
	}
	three, err := rate(3)
	if err == nil {
		b.say("three workers are %.2f times as fast as one", three/one)
	}
	return err
}

func (b *bench) cost(ctx context.Context, docs string) error {
	const copies = 8
	for _, start := range []func() (*cluster, error){b.embedded, func() (*cluster, error) { return b.onServers(durable...) }} {
		c, err := start()
		if err != nil {
			return err
		}
		f := &farm{files: http.FileServer(http.Dir(docs))}
		if err = f.start(copies, ownAddress); err == nil {
			err = c.measure(ctx, f)
		}
		f.close()
		if c.close(); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) measure(ctx context.Context, f *farm) error {
	pages, err := c.readOnce(ctx, f, 1, len(f.urls))
	if err != nil {
		return err
	}
	used, err := c.workers[0].dismiss()
	if err != nil {
		return err
	}
	if c.frontier == nil {
		c.say("embedded: %d pages, %.0f a CPU-second", pages, float64(pages)/used.Seconds())
		return nil
	}
	c.say("on servers: %d pages, %.0f a CPU-second of the worker", pages, float64(pages)/used.Seconds())
	for _, store := range []struct {
		name string
		*testserver.Server
	}{{"archive", c.archive}, {"catalog", c.catalog}, {"frontier", c.frontier}} {
		stored := ""
		if store.Server != c.frontier {
			size, err := sizeOfTables(ctx, store.URL)
			if err != nil {
				return err
			}
			stored = fmt.Sprintf(" and %d bytes", size/pages)
		}
		if err := store.Stop(); err != nil {
			return err
		}
		used += store.CPU
		c.say("  the %s's server: %d µs%s a page", store.name, store.CPU.Microseconds()/int64(pages), stored)
	}
	c.say("  worker and servers together: %.0f pages a CPU-second", float64(pages)/used.Seconds())
	return nil
}

func sizeOfTables(ctx context.Context, address string) (size int, err error) {
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return 0, err
	}
	err = conn.QueryRow(ctx, `SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables`).Scan(&size)
	return size, errors.Join(err, conn.Close(ctx))
}
