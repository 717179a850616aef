package search

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/source"
)

const (
	snippetBytes = 240
	// leadBytes is how much of a snippet may precede its first match.
	leadBytes = 60
	// maxMatches ends the search for a better passage.
	maxMatches = 200
)

// Span is a stretch of a snippet, as plain text. Spans are shown one after another.
type Span struct {
	Text string `json:"text"`
	// Match is true for words that were searched for.
	Match bool `json:"match,omitempty"`
}

type match struct{ start, end, phrase int }

// Snippet returns the passage of a text that has most of the phrases searched for, on one line;
// or its start, if it has none.
func Snippet(text string, search source.Search) []Span {
	matches := matchesIn(text, slices.Concat(search.Clauses...))
	start := 0
	if len(matches) > 0 {
		matches = matches[bestPassage(matches):]
		start = startBefore(text, matches[0].start)
	}
	end := endAfter(text, start)
	spans := []Span{}
	add := func(stretch string, isMatch bool) {
		if stretch != "" {
			spans = append(spans, Span{oneLine(stretch), isMatch})
		}
	}
	lead, at := "", start
	if start > 0 && text[start-1] != '\n' {
		lead = "…"
	}
	for _, m := range matches {
		if m.start >= at && m.start < end {
			add(lead+text[at:m.start], false)
			add(text[m.start:m.end], true)
			lead, at = "", m.end
		}
	}
	rest := text[at:max(at, end)]
	if max(at, end) < len(text) {
		rest += "…"
	}
	add(rest, false)
	return spans
}

// matchesIn returns the first matches, in the order of their starts. It stops once a passage has every phrase.
func matchesIn(text string, phrases []source.Phrase) (matches []match) {
	var (
		recent [maxQueryWords]string
		starts [maxQueryWords]int
		counts = make([]int, len(phrases))
		n      int
		enough = len(text)
	)
	for word := range words(text) {
		if word.Start > enough {
			break
		}
		recent[n%maxQueryWords], starts[n%maxQueryWords] = word.Folded, word.Start
		n++
		for i, p := range phrases {
			first := n - len(p.Words)
			found := first >= 0 && counts[i] < maxMatches
			for j := 0; found && j < len(p.Words); j++ {
				seen := recent[(first+j)%maxQueryWords]
				found = seen == p.Words[j] || p.Prefix && j == len(p.Words)-1 && strings.HasPrefix(seen, p.Words[j])
			}
			if !found {
				continue
			}
			counts[i]++
			matches = append(matches, match{starts[first%maxQueryWords], word.End, i})
			if enough == len(text) && phrasesNear(matches) == len(phrases) {
				enough = word.End + snippetBytes
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.start - b.start })
	return matches
}

// phrasesNear counts the different phrases in the passage that ends with the last match.
func phrasesNear(matches []match) int {
	var seen uint64
	for _, m := range slices.Backward(matches) {
		if matches[len(matches)-1].start-m.start > snippetBytes-leadBytes {
			break
		}
		seen |= 1 << m.phrase
	}
	return bits.OnesCount64(seen)
}

// bestPassage returns the match that starts the first passage with the most phrases.
func bestPassage(matches []match) (first int) {
	last, most := 0, 0
	for i := range matches {
		if n := phrasesNear(matches[:i+1]); n > most {
			last, most = i, n
		}
	}
	for matches[last].start-matches[first].start > snippetBytes-leadBytes {
		first++
	}
	return first
}

// startBefore goes back a little from a match, to the start of a line or of a word.
func startBefore(text string, at int) int {
	start := max(0, at-leadBytes)
	if i := strings.LastIndexByte(text[start:at], '\n'); i >= 0 || start == 0 {
		return start + i + 1
	}
	if i := strings.IndexByte(text[start:at], ' '); i >= 0 {
		return start + i + 1
	}
	for start < at && !utf8.RuneStart(text[start]) {
		start++
	}
	return start
}

func endAfter(text string, start int) int {
	end := start + snippetBytes
	if end >= len(text) {
		return len(text)
	}
	const slack = 30
	if i := strings.LastIndexAny(text[end-slack:end], " \n"); i >= 0 {
		return end - slack + i
	}
	for end > start && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// oneLine turns each run of white space into one space.
func oneLine(text string) string {
	wasSpace := false
	return strings.Map(func(r rune) rune {
		again := wasSpace
		switch wasSpace = unicode.IsSpace(r); {
		case !wasSpace:
			return r
		case again:
			return -1
		}
		return ' '
	}, text)
}
