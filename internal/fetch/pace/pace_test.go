package pace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/freshet/freshet/internal/clock"
)

func acquire(t *testing.T, c *Client, host string) Slot {
	t.Helper()
	slot, err := c.Acquire(t.Context(), host)
	if err != nil {
		t.Fatal(err)
	}
	return slot
}

// starts runs n requests of one second each at once, and returns the seconds at which they started.
func starts(t *testing.T, c *Client, n int, outcome func(i int) Outcome) []int {
	t.Helper()
	var (
		wg      sync.WaitGroup
		mu      sync.Mutex
		seconds []int
	)
	begin := time.Now()
	for range n {
		wg.Go(func() {
			slot := acquire(t, c, "a")
			mu.Lock()
			i := len(seconds)
			seconds = append(seconds, int(time.Since(begin)/time.Second))
			mu.Unlock()
			time.Sleep(time.Second)
			slot.Release(outcome(i))
		})
	}
	wg.Wait()
	return seconds
}

func served(int) Outcome { return Outcome{Signal: Served} }

func TestConcurrencyRampsUpToTheCeiling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := starts(t, New(clock.System{}).Client(4), 12, served)
		if want := []int{0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4}; !slices.Equal(got, want) {
			t.Errorf("started at %v, want %v", got, want)
		}
	})
}

func TestStrainHalvesConcurrencyAndSlowsItsGrowth(t *testing.T) {
	var r rule
	for _, step := range []struct {
		signal      Signal
		times, want int
	}{{Served, 100, 8}, {Silent, 5, 8}, {Strained, 1, 4}, {Served, 3, 4}, {Served, 1, 5}, {Strained, 9, 1}} {
		for range step.times {
			r.observe(step.signal, 8)
		}
		if r.concurrency() != step.want {
			t.Fatalf("after %+v the concurrency is %d", step, r.concurrency())
		}
	}
}

func TestCrawlDelayBindsEveryClientUntilItsOwnerCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(clock.System{})
		owner, other := p.Client(8), p.Client(8)
		owner.SetCrawlDelay("a", 10*time.Second)
		other.SetCrawlDelay("a", 0)
		if got, want := starts(t, other, 3, served), []int{0, 10, 20}; !slices.Equal(got, want) {
			t.Errorf("started at %v, want %v", got, want)
		}
		owner.SetCrawlDelay("a", time.Millisecond)
		if got, want := starts(t, other, 3, served), []int{0, 1, 2}; !slices.Equal(got, want) {
			t.Errorf("with a short delay, started at %v, want %v", got, want)
		}
		owner.Close()
		if got, want := starts(t, other, 3, served), []int{0, 0, 0}; !slices.Equal(got, want) {
			t.Errorf("after Close, started at %v, want %v", got, want)
		}
	})
}

func TestHoldStopsOneHostOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(clock.System{})
		go func() {
			time.Sleep(time.Minute)
			before := time.Now()
			acquire(t, p.Client(8), "b").Release(Outcome{})
			if waited := time.Since(before); waited > 0 {
				t.Errorf("another host waited %s", waited)
			}
		}()
		got := starts(t, p.Client(1), 30, func(i int) Outcome {
			if i == 2 {
				return Outcome{Signal: Strained, Hold: 120 * time.Second}
			}
			return served(i)
		})
		if len(got) != 30 || !slices.Equal(got[:5], []int{0, 1, 2, 123, 124}) {
			t.Errorf("started at %v", got)
		}
	})
}

func TestLongHoldPostponesAndOutlivesIdleHosts(t *testing.T) {
	now := clock.NewVirtual(time.Unix(1e9, 0))
	p := New(now)
	c := p.Client(8)
	until := now.Now().Add(time.Hour)
	acquire(t, c, "a").Release(Outcome{Hold: time.Hour})
	acquire(t, c, "idle").Release(Outcome{})
	now.Advance(59 * time.Minute)
	acquire(t, c, "new").Release(Outcome{})
	if p.hosts["idle"] != nil {
		t.Error("an idle host is remembered for good")
	}
	_, err := c.Acquire(t.Context(), "a")
	if e, ok := errors.AsType[*PostponedError](err); !ok || !e.Until.Equal(until) {
		t.Fatalf("got %v, want postponed until %s", err, until)
	}
	now.Advance(time.Minute)
	acquire(t, c, "a")
}

func TestHangingHostsLeaveRoomWithinTheGlobalBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(clock.System{})
		c := p.Client(1000)
		ctx, cancel := context.WithCancel(t.Context())
		var inFlight atomic.Int64
		hang := func(host string) {
			if slot, err := c.Acquire(ctx, host); err == nil {
				inFlight.Add(1)
				<-ctx.Done()
				slot.Release(Outcome{})
			}
		}
		for i := range 10 {
			host := fmt.Sprint("hanging", i)
			for range 100 {
				acquire(t, c, host).Release(served(0))
			}
			for range 100 {
				go hang(host)
			}
		}
		synctest.Wait()
		acquire(t, c, "healthy").Release(served(0))
		for i := range 500 {
			go hang(fmt.Sprint("more", i))
		}
		synctest.Wait()
		if got := inFlight.Load(); got != firstPlaces+extraPlaces {
			t.Errorf("%d in flight, want %d", got, firstPlaces+extraPlaces)
		}
		cancel()
		synctest.Wait()
		if left := len(p.first) + len(p.extra); left != 0 {
			t.Errorf("%d places were not given back", left)
		}
	})
}
