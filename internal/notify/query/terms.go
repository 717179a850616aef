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

// BloomBit is a position in an event's Bloom filter. An index stores two with each entry.
type BloomBit uint16

// bloomBits returns the two bits that a key sets.
func (k Key) bloomBits() [2]BloomBit { return [2]BloomBit{BloomBit(k >> 48), BloomBit(k >> 16)} }

// Anything is a key of every event. No key is 0.
const Anything Key = 1

// IndexTerm is a condition under which an index stores a query. An event can match the query only if it satisfies one
// of its terms.
type IndexTerm struct {
	// Key is the most selective fact. If Ranged, it is the key of an Extent, which must have Min <= High and Max >=
	// Low. Low can exceed High, as different values may satisfy the two bounds.
	Key       Key
	Ranged    bool
	Low, High float64
	// BloomBits are one bit each of the next two facts, or both bits of a single one. They are 0 if there is none.
	BloomBits [2]BloomBit
}

// maxConjunctions bounds the alternatives that come of multiplying out the ORs within an AND.
const maxConjunctions = 8

// Prefixes are indexed by their first bytes. The short and middle lengths are index keys, and the long one is used
// only in the Bloom filter.
const shortPrefix, middlePrefix, longPrefix = 3, 5, 8

// The kinds of fact.
const (
	factPair Key = iota + 1
	factPrefix
	factAttribute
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
	// bloomOnly facts are too numerous in an event to be index keys.
	bloomOnly bool
	ranged    bool
	low, high float64
}

func (r *requirement) sameFact(other *requirement) bool { return r.keys == other.keys }

// conjunction is one branch of a query in disjunctive normal form: the facts that must all hold. An empty one matches
// every event.
type conjunction []*requirement

func fixed(key Key, rarity int) *requirement {
	r := &requirement{rarity: rarity}
	for l := range r.keys {
		r.keys[l] = key
	}
	return r
}

// IndexTerms returns terms such that every event matching the query satisfies at least one. They depend only on the
// query, so an index can compute them again to remove it.
func (r *Analyzer) IndexTerms(q *Query) []IndexTerm {
	var terms []IndexTerm
	for _, w := range r.conjunctions(q, 0, true) {
		anchor, others := w.choose()
		first := len(terms)
		for l := range languages {
			term := IndexTerm{Key: Anything}
			if anchor != nil {
				term = IndexTerm{Key: anchor.keys[l], Ranged: anchor.ranged, Low: anchor.low, High: anchor.high}
			}
			if len(others) > 0 {
				term.BloomBits = [2]BloomBit{others[0].keys[l].bloomBits()[0], others[min(1, len(others)-1)].keys[l].bloomBits()[1]}
			}
			if !slices.Contains(terms[first:], term) {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// conjunctions returns the alternatives under which the step at i has the given outcome.
func (r *Analyzer) conjunctions(q *Query, i int, outcome bool) []conjunction {
	s := &q.steps[i]
	switch {
	case s.test == testNot:
		return r.conjunctions(q, i+1, !outcome)
	case s.test == testAnd && outcome, s.test == testOr && !outcome:
		all := []conjunction{nil}
		for child := range q.children(i) {
			all = product(all, r.conjunctions(q, child, outcome))
		}
		return all
	case s.test == testAnd, s.test == testOr, s.test == testXor && outcome:
		var either []conjunction
		for child := range q.children(i) {
			either = append(either, r.conjunctions(q, child, outcome)...)
		}
		if lowestRarity(either) == 0 {
			return []conjunction{nil}
		}
		return either
	case !outcome:
		return []conjunction{nil}
	}
	return []conjunction{r.requirements(q, s)}
}

// product returns the conjunctions of a AND b. If there would be too many, it returns the more selective side.
func product(a, b []conjunction) []conjunction {
	if len(a) > 1 && len(b) > 1 && len(a)*len(b) > maxConjunctions {
		if lowestRarity(a) >= lowestRarity(b) {
			return a
		}
		return b
	}
	product := make([]conjunction, 0, len(a)*len(b))
	for _, x := range a {
		for _, y := range b {
			product = append(product, slices.Concat(x, y))
		}
	}
	return product
}

// lowestRarity returns the rarity of the least selective conjunction.
func lowestRarity(alternatives []conjunction) int {
	least := math.MaxInt
	for _, w := range alternatives {
		rarest := 0
		for _, r := range w {
			rarest = max(rarest, r.rarity)
		}
		least = min(least, rarest)
	}
	return least
}

// choose returns the requirement to use as the index key, if any, and the others, rarest first.
func (w conjunction) choose() (anchor *requirement, others conjunction) {
	others = make(conjunction, 0, len(w))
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
	if i := slices.IndexFunc(others, func(r *requirement) bool { return !r.bloomOnly }); i >= 0 {
		anchor = others[i]
		others = slices.Delete(others, i, i+1)
	}
	return anchor, others
}

// The rarities of facts. That of a word grows with its length.
const (
	rarityPresent = 1 + iota
	rarityCommon
	rarityAttribute
	rarityBound
	rarityChange
	rarityBand
	rarityWord
	rarityValue = rarityWord + 6
	rarityPair  = rarityWord + 20
)

func (r *Analyzer) requirements(q *Query, s *step) conjunction {
	attribute, operand := q.at(s.attribute), q.at(s.operand)
	switch s.test {
	case testWords:
		if !isUnindexed(attribute) {
			return r.wordRequirements(attribute, operand, s.prefix)
		}
	case testChanged, testMove:
		return conjunction{fixed(keyOf(factChanged, attribute), rarityChange)}
	case testEqual, testOrder:
		return conjunction{comparisonRequirement(attribute, operand, s)}
	case testHas:
	default:
		return nil
	}
	return conjunction{fixed(keyOf(factPresent, attribute), rarityPresent)}
}

func (r *Analyzer) wordRequirements(attribute, phrase string, prefix bool) conjunction {
	var (
		w        conjunction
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
			pair := &requirement{rarity: rarityPair, bloomOnly: true}
			for l, s := range stems {
				pair.keys[l] = pairKey(previous[l], s)
			}
			w = append(w, pair)
		case attribute != "" && attribute != AnyAttribute:
			placed, place := &requirement{rarity: rarityAttribute, bloomOnly: true}, keyOf(factAttribute, attribute)
			for l, s := range stems {
				placed.keys[l] = combine(place, Key(s))
			}
			w = append(w, placed)
		}
		previous = stems
	}
	return w
}

func prefixRequirements(prefix string) conjunction {
	switch {
	case len(prefix) < shortPrefix:
		return nil
	case len(prefix) < middlePrefix:
		return conjunction{fixed(prefixKey(prefix[:shortPrefix]), rarityWord)}
	}
	w := conjunction{fixed(prefixKey(prefix[:middlePrefix]), rarityWord+2)}
	if len(prefix) >= longPrefix {
		long := fixed(prefixKey(prefix[:longPrefix]), rarityWord+4)
		long.bloomOnly = true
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
