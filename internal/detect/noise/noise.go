// Package noise recognises by their wording the texts that change by themselves: clocks, ages, counters.
// It is the prior for what a page's own behaviour has not shown yet.
package noise

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/wordlist"
	"github.com/freshet/freshet/internal/extract/maintext"
)

//go:embed words.txt
var wordsText string

var words = wordlist.New(wordsText)

const (
	// mask takes the place of noise.
	mask = "\ufffc"
	// Noise is written by templates, in short blocks. In running prose the same words were written by a person.
	maxNoiseBytes = 400
	// maxLabelWords is the most words beside an age or a stamp that is no part of a sentence.
	maxLabelWords = 8
)

// kinds names the lists. Package detect has a reason for each.
var kinds = [...]string{"made", "clock", "age", "counter", "request", "copyright"}

// Mask returns a text with a mark in place of each piece of noise, and names the kind of the first.
func Mask(text string) (masked, what string) {
	text = change.Normalize(text)
	if len(text) > maxNoiseBytes {
		return text, ""
	}
	lower := lowerInPlace(text)
	for _, kind := range kinds {
		if !slices.ContainsFunc(words.Words(kind+"Hints"), func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		if kind == "counter" && strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }) {
			continue // the terms of an offer
		}
		// One match may end with the separator that the next begins with.
		for from := 0; from < len(lower); {
			start, end, found := firstGroup(words.Pattern(kind), lower, from)
			if !found {
				break
			}
			if from = end; kind != "age" || isLabel(lower, start, end) {
				text, lower = text[:start]+mask+text[end:], lower[:start]+mask+lower[end:]
				from, what = start+len(mask), cmp.Or(what, kind)
			}
		}
	}
	return text, what
}

// firstGroup finds the first group that matches at or after an offset.
func firstGroup(pattern *regexp.Regexp, text string, from int) (start, end int, found bool) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		for group := match[2:]; len(group) > 0; group = group[2:] {
			if group[0] >= from && group[1] > group[0] {
				return group[0], group[1], true
			}
		}
	}
	return 0, 0, false
}

// isLabel reports whether an age labels something, rather than being part of what a sentence says.
func isLabel(lower string, start, end int) bool {
	const separators = "|·•(),"
	before, after := lower[:start], lower[end:]
	if at := strings.LastIndexAny(before, separators); at >= 0 {
		before = before[at:]
	}
	if at := strings.IndexAny(after, separators); at >= 0 {
		after = after[:at]
	}
	switch beside := before + " " + after; {
	case words.Pattern("conditional").MatchString(beside):
		return false
	case words.Pattern("stampLabel").MatchString(beside), words.Pattern("calendarDate").MatchString(lower):
		return true
	case strings.HasSuffix(lower, "."):
		return len(change.Terms(lower[:start]+" "+lower[end:])) <= 1
	case words.Pattern("years").MatchString(lower[start:end]): // it would grow only once a year
		return len(change.Terms(beside)) == 0
	default:
		return len(change.Terms(beside)) <= maxLabelWords || strings.TrimSpace(after) == ""
	}
}

// lowerInPlace is strings.ToLower for the letters that keep their width, so that offsets hold.
func lowerInPlace(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}

// Between names the kind of noise that alone sets two texts apart, or returns "". Either may be empty, for a block that came or went.
func Between(was, is string) string {
	before, what := Mask(was)
	after, whatNow := Mask(is)
	if was == "" || is == "" {
		before, after = strings.ReplaceAll(before, mask, ""), strings.ReplaceAll(after, mask, "")
	}
	if was == is || strings.Join(strings.Fields(before), "") != strings.Join(strings.Fields(after), "") {
		return ""
	}
	return cmp.Or(what, whatNow)
}

// Stable returns a plain text without its noise, and without its spacing.
func Stable(text string) string {
	var stable []string
	for line := range strings.Lines(text) {
		masked, _ := Mask(strings.TrimSpace(line))
		stable = append(stable, strings.Fields(masked)...)
	}
	return strings.Join(stable, " ")
}

// Without returns a delta without the differences that are noise by their wording.
func Without(delta change.Delta) change.Delta {
	found := In(delta)
	return delta.Where(func(i int, _ *change.Difference) bool { return found[i] == "" })
}

// In says for each difference what kind of noise it is, or "". A row that has moved as its age grew is noise too.
func In(delta change.Delta) []string {
	found := make([]string, len(delta.Differences))
	type side struct {
		masked string
		added  bool
	}
	sides := func(d *change.Difference) (list []side, what string) {
		for i, b := range []*maintext.Block{d.Was, d.Is} {
			if b != nil {
				masked, kind := Mask(b.Text)
				if what = kind; kind == "" {
					return nil, ""
				}
				list = append(list, side{masked, i == 1})
			}
		}
		return list, what
	}
	seen := map[side]bool{}
	for i := range delta.Differences {
		d := &delta.Differences[i]
		if d.Slight != 0 {
			continue
		}
		if found[i] = Between(d.Removed(), d.Added()); found[i] == "" {
			list, _ := sides(d)
			for _, s := range list {
				seen[s] = true
			}
		}
	}
	for i := range delta.Differences {
		if d := &delta.Differences[i]; len(seen) > 1 && d.Slight == 0 && found[i] == "" && (d.Was == nil || d.Is == nil || d.Was.Text != d.Is.Text) {
			if list, what := sides(d); !slices.ContainsFunc(list, func(s side) bool { return !seen[side{s.masked, !s.added}] }) {
				found[i] = what
			}
		}
	}
	return found
}
