package paging_test

import (
	"errors"
	"testing"

	"github.com/freshet/freshet/internal/paging"
)

// numbers is a store of 1 to total, which counts its reads.
type numbers struct{ total, reads int }

func (s *numbers) read(after, limit int) (part []int, _ error) {
	s.reads++
	for n := after + 1; n <= min(s.total, after+limit); n++ {
		part = append(part, n)
	}
	return part, nil
}

func itself(n *int) int { return *n }

func TestEveryRecordComesOnce(t *testing.T) {
	const start = 3
	for _, count := range []int{0, 1, paging.PartSize - 1, paging.PartSize, paging.PartSize + 1, 3 * paging.PartSize} {
		store, last := &numbers{total: start + count}, start
		for n, err := range paging.All(start, store.read, itself) {
			if last++; err != nil || *n != last {
				t.Fatalf("of %d: got %v, %v; want %d", count, n, err, last)
			}
		}
		if last != store.total || store.reads != count/paging.PartSize+1 {
			t.Errorf("of %d: ended at %d after %d reads", count, last, store.reads)
		}
	}
}

func TestLeavingEarlyReadsNoMore(t *testing.T) {
	store := &numbers{total: 9 * paging.PartSize}
	for n, err := range paging.All(0, store.read, itself) {
		if err != nil || *n == paging.PartSize {
			break
		}
	}
	if store.reads != 1 {
		t.Errorf("%d reads, want 1", store.reads)
	}
}

func TestAnErrorEndsTheWalk(t *testing.T) {
	down, yielded := errors.New("down"), 0
	for n, err := range paging.All(0, func(int, int) ([]int, error) { return []int{1}, down }, itself) {
		if yielded++; n != nil || !errors.Is(err, down) || yielded > 1 {
			t.Fatalf("yield %d: %v, %v", yielded, n, err)
		}
	}
	if yielded == 0 {
		t.Error("the error was lost")
	}
}
