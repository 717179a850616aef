package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"
)

const sharedLimit = 6

// share has two processes read a site each, first at two addresses and then at one.
func (b *bench) share(ctx context.Context) error {
	apart, err := b.sideBySide(ctx, ownAddress, "more than the limit at two addresses", func(f *farm) bool { return f.mostOpen() > sharedLimit })
	if err != nil {
		return err
	}
	together, err := b.sideBySide(ctx, func(int) net.IP { return ownAddress(0) }, "200 pages of each site", func(f *farm) bool {
		history := f.history()
		return min(history[0][0].pages, history[1][0].pages) >= 200
	})
	if err != nil {
		return err
	}
	b.say("two processes with a limit of %d had at most %d requests open to one address, and reached %d to two", sharedLimit, together, apart)
	if together > sharedLimit {
		return fmt.Errorf("that is more than %d to one address", sharedLimit)
	}
	return nil
}

// sideBySide has two long sites read until that is enough, and returns the most requests that were open at once.
// Each has a `crawl` of its own, as one worker might take both.
func (b *bench) sideBySide(ctx context.Context, address func(site int) net.IP, what string, enough func(*farm) bool) (int, error) {
	c, err := b.onServers()
	if err != nil {
		return 0, err
	}
	f := &farm{pages: 5000, latency: 100 * time.Millisecond}
	defer f.close()
	defer c.close()
	if err := f.start(2, address); err != nil {
		return 0, err
	}
	if err := c.watch(ctx, f, "--max-concurrency", fmt.Sprint(sharedLimit)); err != nil {
		return 0, err
	}
	// Neither gets an answer before both have asked, however late one starts.
	err = f.stall(func() error {
		if err := errors.Join(c.spawn(ctx, "crawl", "site0"), c.spawn(ctx, "crawl", "site1")); err != nil {
			return err
		}
		return await(ctx, "both to begin", 50*time.Millisecond, func() (bool, error) {
			history := f.history()
			return len(history[0]) > 0 && len(history[1]) > 0, nil
		})
	})
	if err == nil {
		err = await(ctx, what, 50*time.Millisecond, func() (bool, error) { return enough(f), nil })
	}
	return f.mostOpen(), err
}
