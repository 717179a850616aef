package query

import (
	"slices"
)

// Analyzer computes the index terms of queries and the facts of events. It caches stems, and is not safe for
// concurrent use.
type Analyzer struct {
	stems stemCache
	facts Facts
	// tokens is lent to each document in turn, which spares the largest allocation of a match.
	tokens []token
}

// maxKeptTokens keeps one huge page from holding its memory for good.
const maxKeptTokens = 1 << 16

// NewAnalyzer returns an Analyzer with an empty cache.
func NewAnalyzer() *Analyzer { return &Analyzer{} }

// Facts are the properties of an event that an IndexTerm can test.
type Facts struct {
	// Keys are the facts that a query can be filed under, each once.
	Keys    []Key
	Extents []Extent

	bloom [1 << 16 / 64]uint64
	// keyed finds a key among Keys, by open addressing. Its length is a power of two.
	keyed []Key
}

// Extent spans the numbers, or the dates, of one attribute.
type Extent struct {
	Key      Key
	Min, Max float64
}

// MayHave reports whether both bits are set in the event's Bloom filter.
func (f *Facts) MayHave(bits [2]BloomBit) bool {
	return f.bloom[bits[0]/64]&(1<<(bits[0]%64)) != 0 && f.bloom[bits[1]/64]&(1<<(bits[1]%64)) != 0
}

// Read calls use with the facts of an event. They last until it returns, and meanwhile the
// queries that are tested on the event share the analyzer's stems.
func (r *Analyzer) Read(d *Document, use func(*Facts)) {
	d.stems, d.tokens, d.read = &r.stems, r.tokens, false
	defer func() {
		if cap(d.tokens) <= maxKeptTokens {
			r.tokens = d.tokens
		}
		d.stems, d.tokens, d.read = nil, nil, false
	}()
	f := &r.facts
	f.reset()
	f.addWords(d)
	f.addValues(d)
	for name := range d.event.Data.Previous {
		f.add(keyOf(factChanged, name))
		if short := ShortName(name); short != "" {
			f.add(keyOf(factChanged, short))
		}
		f.add(keyOf(factChanged, AnyAttribute))
	}
	if d.event.Data.Added != "" || d.event.Data.Removed != "" {
		f.add(keyOf(factChanged, nameText))
		f.add(keyOf(factChanged, AnyAttribute))
	}
	use(f)
}

func (f *Facts) reset() {
	const usualKeys = 1024
	if len(f.keyed) != usualKeys {
		f.keyed, f.Keys = make([]Key, usualKeys), nil
	}
	clear(f.keyed)
	clear(f.bloom[:])
	f.addToBloom(0) // an unused bit of a term is 0, and must always pass
	f.Keys, f.Extents = f.Keys[:0], f.Extents[:0]
	f.add(Anything)
}

func (f *Facts) addToBloom(key Key) {
	for _, m := range key.bloomBits() {
		f.bloom[m/64] |= 1 << (m % 64)
	}
}

func (f *Facts) add(key Key) {
	f.addToBloom(key)
	if slot := f.slotOf(key); *slot != key {
		*slot = key
		f.Keys = append(f.Keys, key)
	}
	if len(f.Keys)*2 > len(f.keyed) {
		f.keyed = make([]Key, len(f.keyed)*4)
		for _, known := range f.Keys {
			*f.slotOf(known) = known
		}
	}
}

// slotOf returns the place in keyed that holds a key, or else the empty one where it belongs.
func (f *Facts) slotOf(key Key) *Key {
	for i := key; ; i++ {
		if slot := &f.keyed[i&Key(len(f.keyed)-1)]; *slot == key || *slot == 0 {
			return slot
		}
	}
}

func (f *Facts) addWords(d *Document) {
	d.readWords(false)
	d.stems.stemAll(d.tokens, d.language)
	inAdded, inRemoved := keyOf(factAttribute, nameAdded), keyOf(factAttribute, nameRemoved)
	var place Key
	for i := range d.tokens {
		t := &d.tokens[i]
		if t.roles&unindexed != 0 {
			continue
		}
		s := t.stem
		f.add(Key(s))
		if i > 0 && d.tokens[i-1].value == t.value {
			f.addToBloom(pairKey(d.tokens[i-1].stem, s))
		} else {
			place = keyOf(factAttribute, d.values[t.value].name)
		}
		f.addToBloom(combine(place, Key(s)))
		if t.roles&added != 0 {
			f.addToBloom(combine(inAdded, Key(s)))
		}
		if t.roles&removed != 0 {
			f.addToBloom(combine(inRemoved, Key(s)))
		}
		if len(t.word) >= shortPrefix {
			f.add(prefixKey(t.word[:shortPrefix]))
		}
		if len(t.word) >= middlePrefix {
			f.add(prefixKey(t.word[:middlePrefix]))
		}
		if len(t.word) >= longPrefix {
			f.addToBloom(prefixKey(t.word[:longPrefix]))
		}
	}
}

func (f *Facts) addValues(d *Document) {
	for i := range d.values {
		v := &d.values[i]
		seen := readQuantity(v.text)
		whole := seen.hashForEqual(v.name, v.text)
		for _, attribute := range [...]string{v.name, AnyAttribute, nameAdded, nameRemoved} {
			if !v.belongsTo(attribute) {
				continue
			}
			f.add(keyOf(factPresent, attribute))
			f.add(valueKey(attribute, whole))
			if isAvailability(v.name) { // which is compared as written under the other names
				f.add(valueKey(attribute, seen.hashForEqual(attribute, v.text)))
			}
			if seen.scale != unordered {
				f.extend(extentKey(attribute, seen.scale), seen.position())
			}
		}
	}
}

func (f *Facts) extend(key Key, position float64) {
	f.addToBloom(key)
	if i := slices.IndexFunc(f.Extents, func(e Extent) bool { return e.Key == key }); i >= 0 {
		e := &f.Extents[i]
		e.Min, e.Max = min(e.Min, position), max(e.Max, position)
		return
	}
	f.Extents = append(f.Extents, Extent{key, position, position})
}
