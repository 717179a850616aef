package query

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// Reader finds the clues of queries and the facts of events, for an index. It remembers the stems
// of recent words, and is for one goroutine at a time.
type Reader struct {
	stems stemCache
	facts Facts
}

// NewReader returns a reader that has seen no words.
func NewReader() *Reader { return &Reader{stems: stemCache{}} }

// Facts are what an event shows, in the terms of a Clue.
type Facts struct {
	// Keys are the facts that a query can be filed under, each once.
	Keys    []Key
	Extents []Extent

	marks [1 << 16 / 64]uint64
	// keyed finds a key among Keys, by open addressing. Its length is a power of two.
	keyed []Key
}

// Extent spans the numbers, or the dates, of one attribute.
type Extent struct {
	Key      Key
	Min, Max float64
}

// Shows reports whether the event may have the facts of both marks.
func (f *Facts) Shows(marks [2]Mark) bool {
	return f.marks[marks[0]/64]>>(marks[0]%64)&(f.marks[marks[1]/64]>>(marks[1]%64))&1 != 0
}

// Read calls use with the facts of an event. They last until it returns, and meanwhile the
// queries that are tested on the event share the reader's stems.
func (r *Reader) Read(d *Document, use func(*Facts)) {
	d.stems = r.stems
	defer func() { d.stems = nil }()
	f := &r.facts
	f.reset()
	f.addWords(d)
	f.addValues(d)
	for name := range d.event.Data.Previous {
		f.add(keyOf(factChanged, name))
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
	clear(f.marks[:])
	f.marks[0] = 1
	f.Keys, f.Extents = append(f.Keys[:0], Anything), f.Extents[:0]
}

func (f *Facts) mark(key Key) {
	m := key.Mark()
	f.marks[m/64] |= 1 << (m % 64)
}

func (f *Facts) add(key Key) {
	f.mark(key)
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
		if slot := &f.keyed[i&Key(len(f.keyed)-1)]; *slot == key || *slot == Anything {
			return slot
		}
	}
}

func (f *Facts) addWords(d *Document) {
	d.readWords()
	inAdded, inRemoved := keyOf(factPlace, nameAdded), keyOf(factPlace, nameRemoved)
	var place Key
	for i := range d.tokens {
		t := &d.tokens[i]
		if t.roles&serial != 0 {
			continue
		}
		s := d.stemAt(i)
		f.add(Key(s))
		if i > 0 && d.tokens[i-1].value == t.value {
			f.mark(pairKey(d.tokens[i-1].stem, s))
		} else {
			place = keyOf(factPlace, d.values[t.value].name)
		}
		f.mark(combine(place, Key(s)))
		if t.roles&added != 0 {
			f.mark(combine(inAdded, Key(s)))
		}
		if t.roles&removed != 0 {
			f.mark(combine(inRemoved, Key(s)))
		}
		if len(t.word) >= shortPrefix {
			f.add(keyOf(factPrefix, t.word[:shortPrefix]))
		}
		if len(t.word) >= middlePrefix {
			f.add(keyOf(factPrefix, t.word[:middlePrefix]))
		}
		if len(t.word) >= longPrefix {
			f.mark(keyOf(factPrefix, t.word[:longPrefix]))
		}
	}
}

func (f *Facts) addValues(d *Document) {
	for i := range d.values {
		v := &d.values[i]
		seen := readQuantity(v.text)
		var whole string
		if seen.scale == numbers {
			whole = seen.number.String()
		} else {
			whole = wholeValue(v.name, leading(v))
		}
		for _, attribute := range [...]string{v.name, AnyAttribute, nameAdded, nameRemoved} {
			if !v.under(attribute) {
				continue
			}
			f.add(keyOf(factPresent, attribute))
			f.add(valueKey(attribute, whole[:min(len(whole), maxKeyedValue)]))
			if seen.scale != unordered {
				f.extend(extentKey(attribute, seen.scale), seen.position())
			}
		}
	}
}

// leading returns enough of a value to give the bytes that its key depends on.
func leading(v *value) string {
	if v.name == nameSource || v.name == nameType {
		return v.text
	}
	count := 0
	for at, r := range v.text {
		if count >= maxKeyedValue {
			return v.text[:at]
		}
		if r > ' ' && r < utf8.RuneSelf || !unicode.IsSpace(r) {
			count++
		}
	}
	return v.text
}

func (f *Facts) extend(key Key, position float64) {
	f.mark(key)
	if i := slices.IndexFunc(f.Extents, func(e Extent) bool { return e.Key == key }); i >= 0 {
		e := &f.Extents[i]
		e.Min, e.Max = min(e.Min, position), max(e.Max, position)
		return
	}
	f.Extents = append(f.Extents, Extent{key, position, position})
}
