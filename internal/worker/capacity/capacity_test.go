package capacity

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

// waiting is a run that has waited for a fixed time.
type waiting struct {
	waited   time.Duration
	inFlight bool
}

func (w waiting) Waiting(time.Time) (time.Duration, bool) { return w.waited, w.inFlight }

func TestOnlyARunThatWorksHoldsAPlace(t *testing.T) {
	for name, c := range map[string]struct {
		lane source.Lane
		run  waiting
		free int
	}{
		"a poll that parses":          {source.PollLane, waiting{}, 0},
		"a poll with a prompt answer": {source.PollLane, waiting{100 * time.Millisecond, true}, 0},
		"a poll that hangs":           {source.PollLane, waiting{time.Second, true}, 1},
		"a poll that is paced":        {source.PollLane, waiting{time.Second, false}, 1},
		"a crawl of a slow site":      {source.CrawlLane, waiting{time.Second, true}, 0},
		"a crawl that hangs":          {source.CrawlLane, waiting{5 * time.Second, true}, 1},
		"a crawl that is paced":       {source.CrawlLane, waiting{time.Second, false}, 1},
	} {
		pool := NewPool(1, clock.System{})
		end, _ := pool.TryStart(c.lane, c.run)
		if got := pool.Free(); got != c.free {
			t.Errorf("%s leaves %d places, want %d", name, got, c.free)
		}
		if end(); pool.Free() != 1 {
			t.Errorf("%s has ended and keeps its place", name)
		}
	}
}

// runBatch runs tasks that take a minute each, for hosts that have perHost of them, and then a quick
// one. It returns how many were open at most, and how long the quick one waited to start.
func runBatch(places, hosts, perHost int, slow waiting) (peak int64, delay time.Duration) {
	var (
		open, most atomic.Int64
		tasks      []Task
	)
	for i := range hosts * perHost {
		tasks = append(tasks, Task{Host: fmt.Sprint(i / perHost), Lane: source.PollLane, Activity: slow, Run: func() {
			open.Add(1)
			time.Sleep(30 * time.Second)
			most.Store(max(most.Load(), open.Load()))
			time.Sleep(29 * time.Second)
			open.Add(-1)
			time.Sleep(time.Second)
		}})
	}
	began := time.Now()
	tasks = append(tasks, Task{Host: "healthy", Lane: source.PollLane, Activity: waiting{}, Run: func() { delay = time.Since(began) }})
	NewPool(places, clock.System{}).RunAll(tasks)
	return most.Load(), delay
}

func TestBatchKeepsToItsLimits(t *testing.T) {
	hangs := waiting{time.Minute, true}
	for name, c := range map[string]struct {
		hosts, perHost int
		slow           waiting
		peak           int64
		delay          time.Duration
	}{
		"runs that work":                      {8, 1, waiting{}, 4, 2 * time.Minute},
		"many sources of one host":            {1, 100, hangs, pollsPerHost, 0},
		"many hosts that hang":                {50, 1, hangs, 50, 0},
		"many sources of many hosts":          {20, 8, hangs, 4*pollsPerHost + 16, 0},
		"more hosts than there is memory for": {70, 1, hangs, 4 * runsPerSlot, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			if peak, delay := runBatch(4, c.hosts, c.perHost, c.slow); peak != c.peak || delay != c.delay {
				t.Errorf("%s: %d open and the last waited %s, want %d and %s", name, peak, delay, c.peak, c.delay)
			}
		})
	}
}
