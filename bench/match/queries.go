//go:build unix

package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"
)

// commonest is the number of most used words that no query asks for.
const commonest = 1000

// popularity is how the words of queries are drawn.
type popularity string

const (
	// even gives every distinct word the same chance, which makes for a few matches an event.
	even popularity = "even"
	// byUse draws words as often as the pages use them, which makes for many.
	byUse popularity = "by use"
)

// stock is what queries are made of.
type stock struct {
	distinct, used []string // the words of all pages: each once, and each as often as it occurs
	rare           []string // the words that occur once in the held-out pages
	phrases        []string // runs of two or three words in the held-out pages
}

func newStock(all, heldOut []page) *stock {
	counts := countWords(all)
	ranked := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	s, wanted := &stock{}, map[string]bool{}
	heldOutCounts := countWords(heldOut)
	for _, word := range ranked[commonest:] {
		if len(word) < 4 || len(word) > 30 {
			continue
		}
		wanted[word] = true
		s.distinct = append(s.distinct, word)
		s.used = append(s.used, slices.Repeat([]string{word}, counts[word])...)
		if heldOutCounts[word] == 1 {
			s.rare = append(s.rare, word)
		}
	}
	for _, p := range heldOut {
		words := wordsOf(p)
		for i := range words {
			for last := i + 1; last < min(i+3, len(words)); last++ {
				if wanted[words[i]] && wanted[words[last]] {
					s.phrases = append(s.phrases, strings.Join(words[i:last+1], " "))
				}
			}
		}
	}
	slices.Sort(s.phrases)
	s.phrases = slices.Compact(s.phrases)
	return s
}

func wordsOf(p page) []string {
	return strings.FieldsFunc(strings.ToLower(p.title+" "+p.text), func(r rune) bool { return !unicode.IsLetter(r) })
}

func countWords(pages []page) map[string]int {
	counts := map[string]int{}
	for _, p := range pages {
		for _, word := range wordsOf(p) {
			counts[word]++
		}
	}
	return counts
}

// queries returns a seeded mix. None is chosen or dropped for what it matches.
func (s *stock) queries(count int, words popularity) []string {
	random := rand.New(rand.NewPCG(2, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	word := func() string {
		if words == byUse {
			return pick(s.used)
		}
		return pick(s.distinct)
	}
	price := func() string { return decimal(somePrice(random)) }
	mix := []struct {
		perMille int
		write    func() string
	}{
		{2, func() string { return pick(s.rare) }},
		{248, func() string { return word() + " " + word() }},
		{80, func() string { return word() + " " + word() + " " + word() }},
		{50, func() string { return "title:" + word() + " " + word() }},
		{30, func() string { return word() + "* " + word() }},
		{100, func() string { return "added:" + word() + " source = " + sourceName(random) }},
		{100, func() string { return `"` + pick(s.phrases) + `"` }},
		{50, func() string { return `"` + pick(s.phrases) + `" ` + word() }},
		{5, func() string { return "title:" + word() + " offersprice < " + price() }},
		{80, func() string { return word() + " " + word() + " offersprice < " + price() }},
		{50, func() string { return word() + " brandname = " + brandName(random) + " offersprice <= " + price() }},
		{20, func() string { return word() + " source = " + sourceName(random) + " dropped(offersprice, 10%)" }},
		{1, func() string {
			low := somePrice(random)
			return fmt.Sprintf("kind = Product offersprice >= %.2f offersprice <= %.2f", low, low*1.02)
		}},
		{24, func() string {
			latitude, longitude := somePlace(random)
			return fmt.Sprintf("latitude > %.2f latitude < %.2f longitude > %.2f longitude < %.2f startdate >= %s",
				latitude, latitude+0.2, longitude, longitude+0.3, someTime(random).Format(time.DateOnly))
		}},
		{90, func() string { return fmt.Sprintf("(%s OR %s) %s", word(), word(), word()) }},
		{40, func() string { return fmt.Sprintf("%s %s -%s", word(), word(), word()) }},
		{20, func() string { return fmt.Sprintf(`(%s %s OR "%s") language != de`, word(), word(), pick(s.phrases)) }},
		{10, func() string { return fmt.Sprintf("(%s XOR %s) %s", word(), word(), word()) }},
	}
	var shapes []func() string
	for _, m := range mix {
		shapes = append(shapes, slices.Repeat([]func() string{m.write}, m.perMille)...)
	}
	texts := make([]string, count)
	for i := range texts {
		texts[i] = shapes[random.IntN(len(shapes))]()
	}
	return texts
}
