package change

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// lookahead is how many blocks are tried as the edited form of one.
const lookahead = 8

// addHunk lists the entries of a hunk that are marked as changed.
func (d *Delta) addHunk(was, now []*entry, h hunk) {
	is := now[h.ReplStart:h.ReplEnd]
	// What was removed goes just above what took its place.
	at := len(d.after)
	if first := h.ReplStart + max(0, slices.IndexFunc(is, isChanged)); first < len(now) {
		at = now[first].index
	}
	unchanged := func(e *entry) bool { return !e.changed }
	for _, p := range pairUp(slices.DeleteFunc(slices.Clone(was), unchanged), slices.DeleteFunc(slices.Clone(is), unchanged)) {
		d.add(p, at, 0)
	}
}

func (d *Delta) add(p partners, at int, slight Slight) {
	diff := Difference{Alike: p.alike, Slight: slight, at: at}
	if p.was != nil {
		diff.Was, diff.WasAt, diff.wasLinks = p.was.Block, p.was.index, p.was.movedLinks
	}
	if p.is != nil {
		diff.Is, diff.IsAt, diff.isLinks = p.is.Block, p.is.index, p.is.movedLinks
		d.fresh[p.is.index] = slight == 0
	}
	d.Differences = append(d.Differences, diff)
}

// partners are an old entry and the new one in its place. Either may be nil.
type partners struct {
	was, is *entry
	alike   bool
}

// pairUp pairs each removed entry with its edited form, or failing that with what took its place.
func pairUp(was, is []*entry) []partners {
	pairs, taken := slices.Repeat([]partners{{}}, len(was)), make([]bool, len(is))
	for _, alike := range []bool{true, false} {
		next := 0
		for i, e := range was {
			pairs[i].was = e
			for j, tried := next, 0; j < len(is) && tried < lookahead && pairs[i].is == nil; j, tried = j+1, tried+1 {
				if !taken[j] && (alike && areAlike(e, is[j]) || !alike && e.Place == is[j].Place && e.Kind == is[j].Kind) {
					pairs[i].is, pairs[i].alike, taken[j], next = is[j], alike, true, j+1
				}
			}
			for next < len(is) && taken[next] {
				next++
			}
		}
	}
	for j, e := range is {
		if !taken[j] {
			pairs = append(pairs, partners{is: e})
		}
	}
	return pairs
}

// areAlike reports whether two entries share over half of the words of the shorter, and a third of the longer's.
// Numbers count as one and the same word, as they are what is edited most.
func areAlike(a, b *entry) bool {
	if (a.Kind == maintext.Embed) != (b.Kind == maintext.Embed) || isHidden(a.Block) != isHidden(b.Block) {
		return false
	}
	const maxCompared = 2000
	count := func(e *entry) (words map[string]int, n int) {
		words = map[string]int{}
		for _, word := range Terms(Head(e.clean, maxCompared)) {
			if unicode.IsDigit([]rune(word)[0]) {
				word = "0"
			}
			words[word], n = words[word]+1, n+1
		}
		return words, n
	}
	left, leftCount := count(a)
	right, rightCount := count(b)
	shared := 0
	for word, n := range left {
		shared += min(n, right[word])
	}
	return a.text == b.text || 2*shared > min(leftCount, rightCount) && (3*shared >= max(leftCount, rightCount) || a.Entry != "" && a.Entry == b.Entry)
}

// addRest lists what the alignment of the main content has left: the differences around it, and the slight ones.
func (d *Delta) addRest(old, now []*entry) {
	was, is := slices.DeleteFunc(old, isChanged), slices.DeleteFunc(now, isChanged)
	type spot struct {
		place uint64
		text  string
	}
	raw := func(e *entry) string {
		return strconv.Itoa(int(e.text)) + "\n" + e.Text + "\n" + strings.Join(e.Links, "\n")
	}
	was, is = match(was, is, func(e *entry) spot { return spot{e.Place, raw(e)} }, nil)
	was, is = match(was, is, raw, nil)
	was, is = match(was, is, func(e *entry) id { return e.exact }, func(a, b *entry) {
		slight := Spelling
		if a.Text == b.Text {
			slight, a.movedLinks, b.movedLinks = Token, a.Links, b.Links
		}
		d.add(partners{a, b, true}, b.index, slight)
	})
	was, is = match(was, is, func(e *entry) id { return e.text }, func(a, b *entry) {
		slight := Recut
		if !a.Main || !b.Main {
			if markRetargeted([]*entry{a}, []*entry{b}); a.changed {
				slight = 0
			}
		}
		d.add(partners{a, b, true}, b.index, slight)
	})

	byIndex := func(a, b *entry) int { return a.index - b.index }
	slices.SortFunc(was, byIndex)
	slices.SortFunc(is, byIndex)
	anyHidden := slices.ContainsFunc(slices.Concat(was, is), func(e *entry) bool { return isHidden(e.Block) })
	sameWords := !anyHidden && recut(was, is)
	for _, p := range pairByPlace(was, is) {
		at, slight := len(d.after), Slight(0)
		if p.is != nil {
			at = p.is.index
		}
		// The alignment has found the main blocks that are left to be no change.
		if sameWords || (p.is == nil || p.is.Main) && (p.was == nil || p.was.Main) {
			slight = Recut

		}
		d.add(p, at, slight)
	}
}

// match takes out the entries that have an equal key on the other side, and shows each such pair to found.
func match[K comparable](was, is []*entry, key func(*entry) K, found func(a, b *entry)) (left, right []*entry) {
	waiting := make(map[K][]*entry, len(was))
	for _, e := range was {
		k := key(e)
		waiting[k] = append(waiting[k], e)
	}
	matched := make(map[*entry]bool, len(was))
	for _, e := range is {
		k := key(e)
		queue := waiting[k]
		if len(queue) == 0 {
			right = append(right, e)
			continue
		}
		if waiting[k], matched[queue[0]] = queue[1:], true; found != nil {
			found(queue[0], e)
		}
	}
	return slices.DeleteFunc(was, func(e *entry) bool { return matched[e] }), right
}

// pairByPlace pairs entries within each place, and then those left over that are alike.
func pairByPlace(was, is []*entry) (pairs []partners) {
	groups := map[uint64]*[2][]*entry{}
	var order []uint64
	for side, entries := range [][]*entry{was, is} {
		for _, e := range entries {
			if groups[e.Place] == nil {
				groups[e.Place], order = new([2][]*entry), append(order, e.Place)
			}
			groups[e.Place][side] = append(groups[e.Place][side], e)
		}
	}
	was, is = nil, nil
	for _, place := range order {
		for _, p := range pairUp(groups[place][0], groups[place][1]) {
			switch {
			case p.is == nil:
				was = append(was, p.was)
			case p.was == nil:
				is = append(is, p.is)
			default:
				pairs = append(pairs, p)
			}
		}
	}
	return append(pairs, pairUp(was, is)...)
}

// Terms returns the words and numbers of a text, without spaces or punctuation.
func Terms(text string) []string {
	return slices.DeleteFunc(Words(text), func(word string) bool {
		first, _ := utf8.DecodeRuneInString(word)
		return !unicode.IsLetter(first) && !unicode.IsDigit(first)
	})
}
