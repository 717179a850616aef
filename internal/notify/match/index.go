// Package match finds, among millions of queries, those that an event satisfies.
//
// It is an inverted index. Each alternative of a query is stored under one term: a rare word, a value or a range that
// it requires. An entry also carries Bloom filter bits for two more requirements, which rule out most candidates
// before they are evaluated.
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
	// editing admits one edit at a time, which works out its terms before it stops any matching.
	editing sync.Mutex
	editor  *query.Analyzer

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

	analyzers sync.Pool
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
	slot      slot
	bloomBits [2]query.BloomBit
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{
		editor:    query.NewAnalyzer(),
		slotOf:    map[int64]slot{},
		ranged:    map[query.Key]*interval{},
		analyzers: sync.Pool{New: func() any { return query.NewAnalyzer() }},
	}
}

// Set files a query under an id, in place of any that it had. A concurrent Match sees one or the other.
func (x *Index) Set(id int64, q *query.Query) {
	x.editing.Lock()
	defer x.editing.Unlock()
	stale, terms := x.termsOf(id), x.editor.IndexTerms(q)

	x.mu.Lock()
	defer x.mu.Unlock()
	x.removeTerms(id, stale)
	s := slot(len(x.slots))
	if last := len(x.free) - 1; last >= 0 {
		s, x.free = x.free[last], x.free[:last]
	} else {
		x.slots = append(x.slots, standing{})
	}
	x.slotOf[id], x.slots[s] = s, standing{id, q}
	for _, term := range terms {
		if e := (entry{s, term.BloomBits}); term.Ranged {
			x.ranged[term.Key] = x.ranged[term.Key].insert(newInterval(term.Low, term.High, e))
		} else {
			word, mask := sieveBit(term.Key)
			x.everKeyed[word] |= mask
			entries := x.keyed.Put(term.Key)
			*entries = append(*entries, e)
		}
	}
}

// Remove forgets the query of an id, if there is one.
func (x *Index) Remove(id int64) {
	x.editing.Lock()
	defer x.editing.Unlock()
	stale := x.termsOf(id)

	x.mu.Lock()
	defer x.mu.Unlock()
	x.removeTerms(id, stale)
}

func (x *Index) termsOf(id int64) []query.IndexTerm {
	if q := x.Query(id); q != nil {
		return x.editor.IndexTerms(q)
	}
	return nil
}

func (x *Index) removeTerms(id int64, terms []query.IndexTerm) {
	s, filed := x.slotOf[id]
	if !filed {
		return
	}
	for _, term := range terms {
		e := entry{s, term.BloomBits}
		if term.Ranged {
			if x.ranged[term.Key] = x.ranged[term.Key].remove(newInterval(term.Low, term.High, e)); x.ranged[term.Key] == nil {
				delete(x.ranged, term.Key)
			}
			continue
		}
		entries := x.keyed.Get(term.Key)
		last := len(*entries) - 1
		(*entries)[slices.Index(*entries, e)] = (*entries)[last]
		if *entries = (*entries)[:last]; last == 0 {
			x.keyed.Delete(term.Key)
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
	analyzer := x.analyzers.Get().(*query.Analyzer)
	defer x.analyzers.Put(analyzer)
	var ids []int64
	analyzer.Read(d, func(facts *query.Facts) {
		const batch = 64
		for candidates := range slices.Chunk(x.candidates(facts), batch) {
			queries := make([]*query.Query, 0, batch)
			for _, candidate := range candidates {
				queries = append(queries, candidate.query)
			}
			query.Prefetch(queries)
			for _, candidate := range candidates {
				if candidate.query.Match(d) {
					ids = append(ids, candidate.id)
				}
			}
		}
	})
	return ids
}

// candidates returns the queries with a term that the facts satisfy, each once and by ascending id.
func (x *Index) candidates(facts *query.Facts) []standing {
	x.mu.RLock()
	slots := x.keyedSlots(make([]slot, 0, 64), facts)
	for _, extent := range facts.Extents {
		x.ranged[extent.Key].reachedBy(extent, func(e entry) {
			if facts.MayHave(e.bloomBits) {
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

// keyedSlots adds the slots of the entries under the event's keys whose Bloom bits it has. Most of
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
				if facts.MayHave(e.bloomBits) {
					slots = append(slots, e.slot)
				}
			}
		}
	}
	return slots
}
