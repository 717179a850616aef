// Package match finds the queries that an event matches, among millions, without trying each.
//
// A query is filed under a clue for each way in which it can match: a rare word, a value or a range
// that it requires. An entry also carries the marks of two more requirements, which rule out most
// entries without a look at their query. The queries that remain are evaluated in full.
package match

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/notify/query/hashed"
)

// Index holds queries by id. It is safe for concurrent use.
type Index struct {
	// editing admits one edit at a time, which works out its clues before it stops any matching.
	editing sync.Mutex
	editor  *query.Reader

	// mu guards the tables. It is held to change entries and to collect them, never to read an
	// event or to evaluate a query.
	mu     sync.RWMutex
	slotOf map[int64]slot
	slots  []standing
	free   []slot
	keyed  hashed.Table[query.Key, []entry]
	ranged map[query.Key]*interval
	// everKeyed is small enough to stay in the processor's cache, which keyed is not, and rules out most keys
	// that keyed lacks. A bit that outlives its key costs only a lookup.
	everKeyed [1 << sieveBits / 64]uint64

	readers sync.Pool
}

const sieveBits = 20

func sieveBit(key query.Key) (word, mask uint64) {
	bit := uint64(key) >> 34 % (1 << sieveBits)
	return bit / 64, 1 << (bit % 64)
}

// slot is an index into Index.slots.
type slot uint32

type standing struct {
	id    int64
	query *query.Query
}

type entry struct {
	slot  slot
	marks [2]query.Mark
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{
		editor:  query.NewReader(),
		slotOf:  map[int64]slot{},
		ranged:  map[query.Key]*interval{},
		readers: sync.Pool{New: func() any { return query.NewReader() }},
	}
}

// Set files a query under an id, in place of any that it had. A concurrent Match sees one or the other.
func (x *Index) Set(id int64, q *query.Query) {
	x.editing.Lock()
	defer x.editing.Unlock()
	stale, clues := x.cluesOf(id), x.editor.Clues(q)

	x.mu.Lock()
	defer x.mu.Unlock()
	x.unfile(id, stale)
	s := slot(len(x.slots))
	if last := len(x.free) - 1; last >= 0 {
		s, x.free = x.free[last], x.free[:last]
	} else {
		x.slots = append(x.slots, standing{})
	}
	x.slotOf[id], x.slots[s] = s, standing{id, q}
	for _, clue := range clues {
		if e := (entry{s, clue.Marks}); clue.Ranged {
			x.ranged[clue.Key] = x.ranged[clue.Key].insert(newInterval(clue.Low, clue.High, e))
		} else {
			word, mask := sieveBit(clue.Key)
			x.everKeyed[word] |= mask
			entries := x.keyed.Put(clue.Key)
			*entries = append(*entries, e)
		}
	}
}

// Remove forgets the query of an id, if there is one.
func (x *Index) Remove(id int64) {
	x.editing.Lock()
	defer x.editing.Unlock()
	stale := x.cluesOf(id)

	x.mu.Lock()
	defer x.mu.Unlock()
	x.unfile(id, stale)
}

func (x *Index) cluesOf(id int64) []query.Clue {
	if q := x.Query(id); q != nil {
		return x.editor.Clues(q)
	}
	return nil
}

func (x *Index) unfile(id int64, clues []query.Clue) {
	s, filed := x.slotOf[id]
	if !filed {
		return
	}
	for _, clue := range clues {
		e := entry{s, clue.Marks}
		if clue.Ranged {
			if x.ranged[clue.Key] = x.ranged[clue.Key].remove(newInterval(clue.Low, clue.High, e)); x.ranged[clue.Key] == nil {
				delete(x.ranged, clue.Key)
			}
			continue
		}
		entries := x.keyed.Get(clue.Key)
		last := len(*entries) - 1
		(*entries)[slices.Index(*entries, e)] = (*entries)[last]
		if *entries = (*entries)[:last]; last == 0 {
			x.keyed.Delete(clue.Key)
		}
	}
	delete(x.slotOf, id)
	x.slots[s] = standing{}
	x.free = append(x.free, s)
}

// Query returns the query of an id, or nil. Its Explain says why an event matched.
func (x *Index) Query(id int64) *query.Query {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if s, filed := x.slotOf[id]; filed {
		return x.slots[s].query
	}
	return nil
}

// Len returns the number of queries.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.slotOf)
}

// Match returns the ids of the queries that an event matches, in ascending order.
func (x *Index) Match(d *query.Document) []int64 {
	reader := x.readers.Get().(*query.Reader)
	defer x.readers.Put(reader)
	var ids []int64
	reader.Read(d, func(facts *query.Facts) {
		const batch = 64
		for candidates := range slices.Chunk(x.candidates(facts), batch) {
			queries := make([]*query.Query, 0, batch)
			for _, candidate := range candidates {
				queries = append(queries, candidate.query)
			}
			query.Warm(queries)
			for _, candidate := range candidates {
				if candidate.query.Match(d) {
					ids = append(ids, candidate.id)
				}
			}
		}
	})
	return ids
}

// candidates returns the queries of which the facts show a clue, each once and by ascending id.
func (x *Index) candidates(facts *query.Facts) []standing {
	x.mu.RLock()
	slots := x.keyedSlots(make([]slot, 0, 64), facts)
	for _, extent := range facts.Extents {
		x.ranged[extent.Key].reachedBy(extent, func(e entry) {
			if facts.Shows(e.marks) {
				slots = append(slots, e.slot)
			}
		})
	}
	found := make([]standing, len(slots))
	for i, s := range slots {
		found[i] = x.slots[s]
	}
	x.mu.RUnlock()
	slices.SortFunc(found, func(a, b standing) int { return cmp.Compare(a.id, b.id) })
	return slices.Compact(found)
}

// keyedSlots adds the slots of the entries under the event's keys whose marks it shows. Most of
// its time would go in waiting for memory, so each stage first asks for all that the next will read.
func (x *Index) keyedSlots(slots []slot, facts *query.Facts) []slot {
	const batch, probes = 64, 8
	likely := make([]query.Key, 0, 512)
	for _, key := range facts.Keys {
		if word, mask := sieveBit(key); x.everKeyed[word]&mask != 0 {
			likely = append(likely, key)
		}
	}
	for keys := range slices.Chunk(likely, batch) {
		x.keyed.Warm(keys)
		lists := make([][]entry, 0, batch)
		for _, key := range keys {
			if entries := x.keyed.Get(key); entries != nil {
				lists = append(lists, *entries)
			}
		}
		var sum slot
		for _, entries := range lists {
			// Evenly spaced, as a branch on the length would wait for the loads before it.
			for i := range uint(probes) {
				sum += entries[i*uint(len(entries))/probes].slot
			}
		}
		runtime.KeepAlive(sum) // or the compiler drops the loads
		for _, entries := range lists {
			for _, e := range entries {
				if facts.Shows(e.marks) {
					slots = append(slots, e.slot)
				}
			}
		}
	}
	return slots
}
