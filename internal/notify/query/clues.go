package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// Key stands for a fact about an event, such as a stem that occurs in it or a value that it has.
// Different facts may share a key, which costs an index a needless evaluation and nothing else.
type Key uint64

// Mark is a Key cut short, to be kept beside each entry of an index.
type Mark uint16

// marks returns a key's two marks, as in a Bloom filter.
func (k Key) marks() [2]Mark { return [2]Mark{Mark(k >> 48), Mark(k >> 16)} }

// Anything is a key of every event. No key is 0.
const Anything Key = 1

// Clue is something that an event must show for a query to match in one of its ways.
type Clue struct {
	// Key is the most selective fact. If Ranged, it is that of an Extent, which must reach from
	// at most High to at least Low. Low can exceed High, as two values may satisfy the two bounds.
	Key       Key
	Ranged    bool
	Low, High float64
	// Marks are one each of two further facts, or both of one. They are 0 if there is none.
	Marks [2]Mark
}

// maxWays bounds the alternatives that come of multiplying out the ORs within an AND.
const maxWays = 8

// Prefixes are known by their first bytes: the short and the middle length to file a query under,
// the long one to narrow it down.
const shortPrefix, middlePrefix, longPrefix = 3, 5, 8

// The kinds of fact.
const (
	factPair Key = iota + 1
	factPrefix
	factPlace
	factValue
	factPresent
	factChanged
	factExtent // plus the scale
)

func keyOf(kind Key, text string) Key { return combine(kind, Key(xxh3.HashString(text))) }

func combine(a, b Key) Key {
	k := (a*0x9e3779b97f4a7c15 ^ b) * 0xbf58476d1ce4e5b9
	return k ^ k>>29 | 1<<32
}

// prefixKey needs no hashing of its text, which has at most 8 bytes.
func prefixKey(prefix string) Key {
	var packed Key
	for i := range len(prefix) {
		packed = packed<<8 | Key(prefix[i])
	}
	return combine(combine(factPrefix, packed), 0)
}

func pairKey(first, second stem) Key          { return combine(combine(factPair, Key(first)), Key(second)) }
func valueKey(attribute string, hash Key) Key { return combine(keyOf(factValue, attribute), hash) }
func extentKey(attribute string, s scale) Key { return keyOf(factExtent+Key(s), attribute) }

// requirement is a fact that a condition needs.
type requirement struct {
	keys [languages]Key // the fact's key in an event of each language
	// rarity guesses how seldom events show the fact, on no particular scale.
	rarity int
	// markOnly facts are too many in an event to look each one up.
	markOnly  bool
	ranged    bool
	low, high float64
}

func (r *requirement) sameFact(other *requirement) bool { return r.keys == other.keys }

// way is the requirements of one way to match. An empty way is open to every event.
type way []*requirement

func fixed(key Key, rarity int) *requirement {
	r := &requirement{rarity: rarity}
	for l := range r.keys {
		r.keys[l] = key
	}
	return r
}

// Clues returns clues of which every event that matches the query shows at least one. They depend
// on the query alone, so an index can find its entries again.
func (r *Reader) Clues(q *Query) []Clue {
	var clues []Clue
	for _, w := range r.ways(q, 0, true) {
		anchor, others := w.choose()
		first := len(clues)
		for l := range languages {
			clue := Clue{Key: Anything}
			if anchor != nil {
				clue = Clue{Key: anchor.keys[l], Ranged: anchor.ranged, Low: anchor.low, High: anchor.high}
			}
			if len(others) > 0 {
				clue.Marks = [2]Mark{others[0].keys[l].marks()[0], others[min(1, len(others)-1)].keys[l].marks()[1]}
			}
			if !slices.Contains(clues[first:], clue) {
				clues = append(clues, clue)
			}
		}
	}
	return clues
}

// ways returns the ways in which the step at i can have the given outcome.
func (r *Reader) ways(q *Query, i int, outcome bool) []way {
	s := &q.steps[i]
	switch {
	case s.test == testNot:
		return r.ways(q, i+1, !outcome)
	case s.test == testAnd && outcome, s.test == testOr && !outcome:
		all := []way{nil}
		for child := range q.children(i) {
			all = both(all, r.ways(q, child, outcome))
		}
		return all
	case s.test == testAnd, s.test == testOr, s.test == testXor && outcome:
		var either []way
		for child := range q.children(i) {
			either = append(either, r.ways(q, child, outcome)...)
		}
		if weakest(either) == 0 {
			return []way{nil}
		}
		return either
	case !outcome:
		return []way{nil}
	}
	return []way{r.requirements(q, s)}
}

// both returns the ways to satisfy a and b, or those of the more selective one if they are too many.
func both(a, b []way) []way {
	if len(a) > 1 && len(b) > 1 && len(a)*len(b) > maxWays {
		if weakest(a) >= weakest(b) {
			return a
		}
		return b
	}
	product := make([]way, 0, len(a)*len(b))
	for _, x := range a {
		for _, y := range b {
			product = append(product, slices.Concat(x, y))
		}
	}
	return product
}

// weakest returns the rarity of the way that most events are open to.
func weakest(ways []way) int {
	least := math.MaxInt
	for _, w := range ways {
		rarest := 0
		for _, r := range w {
			rarest = max(rarest, r.rarity)
		}
		least = min(least, rarest)
	}
	return least
}

// choose returns the requirement to file a way under, if it has one, and the others, rarest first.
func (w way) choose() (anchor *requirement, others way) {
	others = make(way, 0, len(w))
	for _, r := range w {
		if r.ranged {
			if i := slices.IndexFunc(others, r.sameFact); i >= 0 {
				others[i] = rangeOf(r.keys[0], max(r.low, others[i].low), min(r.high, others[i].high))
				continue
			}
		}
		others = append(others, r)
	}
	slices.SortStableFunc(others, func(a, b *requirement) int { return cmp.Compare(b.rarity, a.rarity) })
	others = slices.CompactFunc(others, (*requirement).sameFact)
	if i := slices.IndexFunc(others, func(r *requirement) bool { return !r.markOnly }); i >= 0 {
		anchor = others[i]
		others = slices.Delete(others, i, i+1)
	}
	return anchor, others
}

// The rarities of facts. That of a word grows with its length.
const (
	rarityPresent = 1 + iota
	rarityCommon
	rarityPlace
	rarityBound
	rarityChange
	rarityBand
	rarityWord
	rarityValue = rarityWord + 6
	rarityPair  = rarityWord + 20
)

func (r *Reader) requirements(q *Query, s *step) way {
	attribute, operand := q.at(s.attribute), q.at(s.operand)
	switch s.test {
	case testWords:
		if !isSerial(attribute) {
			return r.wordRequirements(attribute, operand, s.prefix)
		}
	case testChanged, testMove:
		return way{fixed(keyOf(factChanged, attribute), rarityChange)}
	case testEqual, testOrder:
		return way{comparisonRequirement(attribute, operand, s)}
	case testHas:
	default:
		return nil
	}
	return way{fixed(keyOf(factPresent, attribute), rarityPresent)}
}

func (r *Reader) wordRequirements(attribute, phrase string, prefix bool) way {
	var (
		w        way
		previous [languages]stem
	)
	list := strings.Split(phrase, " ")
	for i, word := range list {
		if prefix && i == len(list)-1 {
			return append(w, prefixRequirements(word)...)
		}
		stems := r.stems.all(word)
		single := &requirement{rarity: rarityWord + min(len(word), 12)}
		if commonIn(word) != 0 {
			single.rarity = rarityCommon
		}
		for l, s := range stems {
			single.keys[l] = Key(s)
		}
		w = append(w, single)
		switch {
		case i > 0:
			pair := &requirement{rarity: rarityPair, markOnly: true}
			for l, s := range stems {
				pair.keys[l] = pairKey(previous[l], s)
			}
			w = append(w, pair)
		case attribute != "" && attribute != AnyAttribute:
			placed, place := &requirement{rarity: rarityPlace, markOnly: true}, keyOf(factPlace, attribute)
			for l, s := range stems {
				placed.keys[l] = combine(place, Key(s))
			}
			w = append(w, placed)
		}
		previous = stems
	}
	return w
}

func prefixRequirements(prefix string) way {
	switch {
	case len(prefix) < shortPrefix:
		return nil
	case len(prefix) < middlePrefix:
		return way{fixed(prefixKey(prefix[:shortPrefix]), rarityWord)}
	}
	w := way{fixed(prefixKey(prefix[:middlePrefix]), rarityWord+2)}
	if len(prefix) >= longPrefix {
		long := fixed(prefixKey(prefix[:longPrefix]), rarityWord+4)
		long.markOnly = true
		w = append(w, long)
	}
	return w
}

// hashForEqual is the same for the texts that = takes to be equal. It reads only the start of a long one.
func (v *quantity) hashForEqual(attribute, text string) Key {
	const enough = 48
	switch {
	case v.scale == numbers:
		text = v.number.String()
	case attribute == nameSource, attribute == nameType, isAvailability(attribute):
		text = trimAffixes(attribute, text)
	}
	start := make([]byte, 0, enough+utf8.UTFMax)
	for _, r := range text {
		if r >= 'a' && r <= 'z' {
			start = append(start, byte(r))
		} else if !unicode.IsSpace(r) {
			start = utf8.AppendRune(start, lower(r))
		}
		if len(start) >= enough {
			break
		}
	}
	return Key(xxh3.Hash(start))
}

func comparisonRequirement(attribute, operand string, s *step) *requirement {
	wanted := readQuantity(operand)
	if s.test == testEqual && wanted.scale != dates {
		rarity := rarityValue
		switch attribute {
		case nameType, "kind", "format", "baseline", "revision", "language", "offerspricecurrency", "offersavailability",
			"pricecurrency", "availability":
			rarity = rarityCommon
		}
		return fixed(valueKey(attribute, wanted.hashForEqual("", operand)), rarity)
	}
	low, high := wanted.position(), wanted.position()
	if wanted.scale == dates && !wanted.timed {
		// A day is compared as each value writes it, in a zone up to a day from UTC.
		const day = 25 * 60 * 60
		low, high = low-day, high+2*day
	}
	if s.accepts&below != 0 {
		low = math.Inf(-1)
	}
	if s.accepts&above != 0 {
		high = math.Inf(1)
	}
	return rangeOf(extentKey(attribute, wanted.scale), low, high)
}

func rangeOf(key Key, low, high float64) *requirement {
	r := fixed(key, rarityBand)
	if math.IsInf(low, 0) || math.IsInf(high, 0) {
		r.rarity = rarityBound
	}
	r.ranged, r.low, r.high = true, low, high
	return r
}

// position rounds a quantity. Rounding can make two equal but never swaps them, so closed bounds lose no match.
func (v *quantity) position() float64 {
	if v.scale == dates {
		return float64(v.instant.Unix())
	}
	position, _ := strconv.ParseFloat(v.number.String(), 64) // always a valid number, and within range
	return position
}
