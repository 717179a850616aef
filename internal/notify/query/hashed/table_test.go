package hashed

import (
	"math/rand/v2"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Few shards and few homes, some at a shard's end, make long probes that wrap round.
	keys := make([]uint64, 100)
	for i := range keys {
		keys[i] = random.Uint64N(2)<<63 | uint64(i+1)<<20 | (random.Uint64N(12)-6)&0xfff
	}
	var table Table[uint64, int]
	plain := map[uint64]int{}
	for step := range 3000 {
		table.Warm(keys)
		if key := keys[random.IntN(len(keys))]; random.IntN(3) == 0 {
			table.Delete(key)
			delete(plain, key)
		} else {
			*table.Put(key) += step
			plain[key] += step
		}
		for _, key := range keys {
			want, present := plain[key]
			if got := table.Get(key); (got != nil) != present || present && *got != want || table.Len() != len(plain) {
				t.Fatalf("step %d: the table and the map differ on %x", step, key)
			}
		}
	}
}
