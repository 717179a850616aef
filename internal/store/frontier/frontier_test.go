package frontier_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/frontier"
)

func TestLocal(t *testing.T) {
	runSuite(t, func(t *testing.T) opener {
		dir := t.TempDir()
		return func() frontier.Frontier { return frontier.NewLocal(dir) }
	})
}

// opener connects to the same frontier each time it is called, as separate processes would.
type opener func() frontier.Frontier

// runSuite holds a back end to the frontier's contract. newStore makes an empty one.
func runSuite(t *testing.T, newStore func(*testing.T) opener) {
	for name, test := range map[string]func(*testing.T, opener){
		"one run for a source at a time": testLock,
		"a key is claimed once":          testClaim,
		"leads leave in order":           testOrder,
		"any order is that of a sort":    testLargeQueue,
		"progress is seen from outside":  testProgress,
	} {
		t.Run(name, func(t *testing.T) { test(t, newStore(t)) })
	}
}

func acquire(t *testing.T, open opener, id source.ID) frontier.Queue {
	t.Helper()
	queue, err := open().Acquire(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = queue.Release() })
	return queue
}

func testLock(t *testing.T, open opener) {
	wantRunning := func(want bool) {
		t.Helper()
		if running, err := open().Running(t.Context(), 1); err != nil || running != want {
			t.Errorf("Running gave %t, %v; want %t", running, err, want)
		}
	}
	wantRunning(false)
	first := acquire(t, open, 1)
	wantRunning(true)
	if _, err := open().Acquire(t.Context(), 1); !errors.Is(err, source.ErrRunning) {
		t.Errorf("a second run gave %v", err)
	}
	acquire(t, open, 2)

	_, err := first.Claim(t.Context(), []string{"home"})
	if err := errors.Join(err, first.Push(t.Context(), source.Lead{Address: "home"}), first.Release()); err != nil {
		t.Fatal(err)
	}
	wantRunning(false)
	next := acquire(t, open, 1)
	if claimed, err := next.Claim(t.Context(), []string{"home"}); err != nil || len(claimed) != 1 || next.Len() != 0 {
		t.Errorf("the next run does not start afresh: claimed %v, %d queued, %v", claimed, next.Len(), err)
	}
}

func testClaim(t *testing.T, open opener) {
	queue := acquire(t, open, 1)
	if claimed, err := queue.Claim(t.Context(), []string{"a", "b", "a", "c"}); err != nil || !slices.Equal(claimed, []int{0, 1, 3}) {
		t.Errorf("claimed %v, %v", claimed, err)
	}
	var (
		workers sync.WaitGroup
		total   atomic.Int64
	)
	for range 4 {
		workers.Go(func() {
			for n := range 500 {
				claimed, _ := queue.Claim(t.Context(), []string{fmt.Sprint(n), "a"})
				total.Add(int64(len(claimed)))
			}
		})
	}
	if workers.Wait(); total.Load() != 500 {
		t.Errorf("500 keys were claimed %d times", total.Load())
	}
}

func testOrder(t *testing.T, open opener) {
	queue := acquire(t, open, 1)
	leads := []source.Lead{
		{Address: "/b", From: "/"}, {Address: "/c"}, {Address: "/aa"}, {Address: "/a", Tier: source.Spare}, {Address: "/", Tier: source.Doubtful},
	}
	if err := queue.Push(t.Context(), leads[4], leads[2], leads[0], leads[3], leads[1]); err != nil {
		t.Fatal(err)
	}
	for _, want := range [][]source.Lead{leads[:3], leads[3:], nil} {
		if got, err := queue.Pop(t.Context(), 3); err != nil || !slices.Equal(got, want) {
			t.Errorf("popped %v, %v; want %v", got, err, want)
		}
	}
}

func testLargeQueue(t *testing.T, open opener) {
	queue, random := acquire(t, open, 1), rand.New(rand.NewPCG(1, 2))
	leads, keys := make([]source.Lead, 10_000), make([]string, 10_000)
	for i := range leads {
		keys[i] = fmt.Sprint(strings.Repeat("é", random.IntN(200)), i)
		leads[i] = source.Lead{Address: keys[i], Tier: source.Tier(random.IntN(3)), Text: "\"é\x00", Hops: i, Download: true}
	}
	for _, want := range []int{len(keys), 0} {
		if claimed, err := queue.Claim(t.Context(), keys); err != nil || len(claimed) != want {
			t.Fatalf("claimed %d, %v; want %d", len(claimed), err, want)
		}
	}
	leads = slices.Concat(leads, leads[:1])
	if err := queue.Push(t.Context(), leads...); err != nil || queue.Len() != len(leads) {
		t.Fatalf("%d queued, %v", queue.Len(), err)
	}
	got, err := queue.Pop(t.Context(), 2*len(leads))
	if err != nil || len(got) != len(leads) || queue.Len() != 0 {
		t.Fatalf("popped %d, %v", len(got), err)
	}
	for i, lead := range got {
		if lead != leads[lead.Hops] || i > 0 && lead.Before(&got[i-1]) {
			t.Fatalf("lead %d is altered or out of order: %+v", i, lead)
		}
	}
}

func testProgress(t *testing.T, open opener) {
	want := func(progress source.Progress, running bool) {
		t.Helper()
		if got, is, err := open().Progress(t.Context(), 1); err != nil || got != progress || is != running {
			t.Errorf("got %+v, %t, %v; want %+v, %t", got, is, err, progress, running)
		}
	}
	want(source.Progress{}, false)
	queue, progress := acquire(t, open, 1), source.Progress{Done: 3, Queued: 4, Requests: 5, Counts: source.Counts{New: 2}}
	want(source.Progress{}, true)
	queue.Report(t.Context(), progress)
	want(progress, true)
	if err := queue.Release(); err != nil {
		t.Fatal(err)
	}
	want(source.Progress{}, false)
	acquire(t, open, 1)
	want(source.Progress{}, true)
}
