package pace

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

func acquire(t *testing.T, c *Client, host string) *Slot {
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

func served(int) Outcome { return Outcome{Signal: Served, Latency: time.Second} }

func TestConcurrencyRampsUpToTheCeiling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := starts(t, New(clock.System{}).Client(Options{MaxConcurrency: 4}), 20, served)
		if want := []int{0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8}; !slices.Equal(got, want) {
			t.Errorf("started at %v, want %v", got, want)
		}
	})
}

func TestCrawlDelayBindsEveryClientUntilItsOwnerCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(clock.System{})
		owner, other := p.Client(Options{MaxConcurrency: 8}), p.Client(Options{MaxConcurrency: 8})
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
		if got, want := starts(t, other, 3, served), []int{0, 0, 1}; !slices.Equal(got, want) {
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
			acquire(t, p.Client(Options{MaxConcurrency: 8}), "b").Release(Outcome{})
			if waited := time.Since(before); waited > 0 {
				t.Errorf("another host waited %s", waited)
			}
		}()
		got := starts(t, p.Client(Options{MaxConcurrency: 1}), 30, func(i int) Outcome {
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
	c := p.Client(Options{MaxConcurrency: 8})
	until := now.Now().Add(time.Hour)
	acquire(t, c, "a").Release(Outcome{Hold: time.Hour})
	acquire(t, c, "idle").Release(Outcome{Addr: loopback(1)})
	c.Close()
	now.Advance(59 * time.Minute)
	c = p.Client(Options{})
	c.Needs("new")
	if p.hosts["idle"] != nil || len(p.hostsByAddr) > 0 {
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
		c := p.Client(Options{MaxConcurrency: 1000})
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
			c.Introduce(host, nil, []source.HostPace{{Host: host, Own: source.Pace{Concurrency: MaxPerHost}}})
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
		if got := inFlight.Load(); got != firstSlots+extraSlots {
			t.Errorf("%d in flight, want %d", got, firstSlots+extraSlots)
		}
		began := time.Now()
		acquire(t, c, "healthy").Release(served(0))
		if waited := time.Since(began); waited > 4*minStall {
			t.Errorf("behind 500 hosts that hang, a request waited %s", waited)
		}
		cancel()
		synctest.Wait()
		if left := len(p.first) + p.extra; left != 0 {
			t.Errorf("%d places were not given back", left)
		}
	})
}

func TestAMemberThatAnswersGoesAheadOfThoseThatHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(clock.System{})
		member := func(host string) *Client {
			c := p.Client(Options{MaxConcurrency: 8})
			c.Introduce(host, []netip.Addr{loopback(1)}, nil)
			return c
		}
		quick := Outcome{Signal: Served, Latency: ms}
		acquire(t, member("healthy"), "healthy").Release(quick)
		for i := range 70 {
			go func() { _, _ = member(fmt.Sprint(i)).Acquire(t.Context(), fmt.Sprint(i)) }()
		}
		time.Sleep(1500 * ms)
		began := time.Now()
		acquire(t, member("healthy"), "healthy").Release(quick)
		if waited := time.Since(began); waited > minStall {
			t.Errorf("it waited %s", waited)
		}
	})
}

func TestFeedIsNotQueuedBehindACrawlOfItsHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(clock.System{})
		var crawling sync.WaitGroup
		crawling.Go(func() { starts(t, p.Client(Options{MaxConcurrency: 1}), 30, served) })
		time.Sleep(1500 * ms)
		if got := starts(t, p.Client(Options{MaxConcurrency: 8}), 1, served); got[0] != 0 {
			t.Errorf("the feed waited %d s", got[0])
		}
		crawling.Wait()
	})
}

func TestPageThatIsAlwaysRefusedLeavesNoRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(clock.System{}).Client(Options{})
		for _, signal := range []Signal{Served, Refused, Served, Refused, Served} {
			acquire(t, c, "a").Release(Outcome{Signal: signal})
		}
		if c.Learned()[0].Own.Rate == 0 {
			t.Error("refusals set no rate")
		}
		acquire(t, c, "a").Release(Outcome{Signal: Unavailable})
		if rate := c.Learned()[0].Own.Rate; rate != 0 {
			t.Errorf("the rate is still %g", rate)
		}
	})
}

func BenchmarkAcquireAndRelease(b *testing.B) {
	c := New(clock.System{}).Client(Options{MaxConcurrency: 16})
	for b.Loop() {
		slot, err := c.Acquire(b.Context(), "a")
		if err != nil {
			b.Fatal(err)
		}
		slot.Release(Outcome{Signal: Served, Latency: ms, Addr: loopback(1)})
	}
}
