// Package hashed is a table for keys that are already hashes, and that are looked up by the hundred.
//
// In a table larger than the processor's caches a lookup mostly waits for memory, and a Go map
// waits for one key after another. Here a key's place follows from the key alone, so Warm can
// fetch the places of many keys at once.
package hashed

import "runtime"

// A table grows one shard at a time, so that no insertion takes long.
const (
	shardBits = 6
	minCells  = 8
)

// Table maps keys other than 0 to values. The zero Table is empty. A pointer to a value is good
// until the next Put or Delete.
type Table[K ~uint64, V any] struct {
	shards [1 << shardBits]shard[K, V]
	length int
}

// shard probes linearly. Its length is a power of two, and it is at most half full.
type shard[K ~uint64, V any] struct {
	cells []cell[K, V]
	used  int
}

type cell[K ~uint64, V any] struct {
	key   K
	value V
}

// Len returns the number of keys.
func (t *Table[K, V]) Len() int { return t.length }

// Warm brings the places of the keys into the processor's cache.
func (t *Table[K, V]) Warm(keys []K) {
	var sum K
	for _, key := range keys {
		if s := t.shardOf(key); len(s.cells) > 0 {
			sum += s.cells[s.home(key)].key
		}
	}
	runtime.KeepAlive(sum) // or the compiler drops the loads
}

// Get returns the value of a key, or nil.
func (t *Table[K, V]) Get(key K) *V {
	if s := t.shardOf(key); len(s.cells) > 0 {
		if c := &s.cells[s.find(key)]; c.key != 0 {
			return &c.value
		}
	}
	return nil
}

// Put returns the value of a key, which is the zero value if the key is new.
func (t *Table[K, V]) Put(key K) *V {
	s := t.shardOf(key)
	if s.used*2 >= len(s.cells) {
		s.grow()
	}
	c := &s.cells[s.find(key)]
	if c.key == 0 {
		c.key = key
		s.used++
		t.length++
	}
	return &c.value
}

// Delete removes a key, if it is there.
func (t *Table[K, V]) Delete(key K) {
	if t.Get(key) == nil {
		return
	}
	s := t.shardOf(key)
	mask, gap := len(s.cells)-1, s.find(key)
	// A later key moves into the gap if its probe passed there.
	for i := (gap + 1) & mask; s.cells[i].key != 0; i = (i + 1) & mask {
		if (i-s.home(s.cells[i].key))&mask >= (i-gap)&mask {
			s.cells[gap], gap = s.cells[i], i
		}
	}
	s.cells[gap] = cell[K, V]{}
	s.used--
	t.length--
}

func (t *Table[K, V]) shardOf(key K) *shard[K, V] { return &t.shards[key>>(64-shardBits)] }

func (s *shard[K, V]) home(key K) int { return int(key) & (len(s.cells) - 1) }

// find returns the index of the cell that holds a key, or else of the empty one where it belongs.
func (s *shard[K, V]) find(key K) int {
	i := s.home(key)
	for s.cells[i].key != key && s.cells[i].key != 0 {
		i = (i + 1) & (len(s.cells) - 1)
	}
	return i
}

func (s *shard[K, V]) grow() {
	old := s.cells
	s.cells = make([]cell[K, V], max(minCells, 2*len(old)))
	for _, c := range old {
		if c.key != 0 {
			s.cells[s.find(c.key)] = c
		}
	}
}
