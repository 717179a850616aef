// Package errorpage recognises what a server sends with status 200 in place of a page. It is pure.
package errorpage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// Kind is the kind of page that a server sent with status 200 in place of the one asked for.
type Kind uint8

// The kinds of error page.
const (
	None        Kind = iota
	Challenge        // a bot check, a block or a waiting room
	Maintenance      // a maintenance notice, or a bare server or database error
	NotFound
)

const (
	// An error page has almost no text of its own, though it may wear the site's menus.
	maxMainBytes  = 700
	maxShownBytes = 6000
	// maxBareBytes is the most text on a page that counts as having nothing else to say.
	maxBareBytes = 400

	// A text of minCollapseBytes or more has collapsed when at most one part in collapseRatio is left.
	minCollapseBytes = 200
	collapseRatio    = 4
)

// Collapsed reports whether the main text shrank to a fraction of itself, or a short text replaced
// nearly all of it. That is how an error page looks when Recognize does not know its wording, but also
// how some real edits look: it is a reason to seek more evidence, not a verdict.
func Collapsed(before, after []maintext.Block) bool {
	was, is := mainBytes(before), mainBytes(after)
	shrank := was >= minCollapseBytes && is*collapseRatio <= was
	if was == 0 || is > maxMainBytes && !shrank {
		return false
	}
	// Words that the page still shows anywhere are not lost, however they are now classified.
	kept := sharedWordBytes(before, after)
	return is == 0 && kept < 0.5 || shrank && kept < 0.5 || kept*collapseRatio <= 1
}

func mainBytes(blocks []maintext.Block) int {
	total := 0
	for i := range blocks {
		if blocks[i].Main {
			total += len(blocks[i].Text)
		}
	}
	return total
}

// sharedWordBytes returns the share of the old main text whose words the new page has, apart from
// those that it had outside its main text before.
func sharedWordBytes(before, after []maintext.Block) float64 {
	available := map[string]int{}
	for _, b := range after {
		for _, word := range change.Words(b.Text) {
			available[word]++
		}
	}
	var main []string
	for _, b := range before {
		if b.Main {
			main = append(main, change.Words(b.Text)...)
			continue
		}
		for _, word := range change.Words(b.Text) {
			available[word]--
		}
	}
	kept, total := 0, 0
	for _, word := range main {
		if word == " " {
			continue
		}
		total += len(word)
		if available[word] > 0 {
			available[word]--
			kept += len(word)
		}
	}
	return float64(kept) / float64(max(total, 1))
}

// Recognize tells an error page from the page alone, given its title, blocks and number of scripts.
// It errs towards None, because a real page taken for an error page would never be stored.
func Recognize(title string, blocks []maintext.Block, scripts int) Kind {
	return recognize(title, blocks, scripts, NotFound)
}

// IsChallenge reports whether Recognize finds a Challenge, at a third of the cost.
func IsChallenge(title string, blocks []maintext.Block, scripts int) bool {
	return recognize(title, blocks, scripts, Challenge) == Challenge
}

// recognize tries the kinds up to the last.
func recognize(title string, blocks []maintext.Block, scripts int, last Kind) Kind {
	main, all := 0, 0
	for i := range blocks {
		if all += len(blocks[i].Text); blocks[i].Main {
			main += len(blocks[i].Text)
		}
		if main > maxMainBytes || all > maxShownBytes {
			return None
		}
	}
	var lines []string
	for _, b := range blocks {
		// With so little to go by, main text is a guess: read all that is not a menu.
		if len(b.Links) <= 1 && all <= maxBareBytes || len(b.Links) <= 2 && b.Main {
			lines = append(lines, fold(b.Text))
		}
	}
	title = fold(change.Head(title, maxBareBytes))
	titles := nameSeparator.Split(title, -1)
	for _, w := range wordings() {
		if w.kind <= last && w.fits(titles, lines, scripts) && !words.Pattern("explanation").MatchString(title+" "+strings.Join(lines, " ")) {
			return w.kind
		}
	}
	return None
}

// fits reports whether a page speaks this way, given the parts of its title and its lines of text.
func (w wording) fits(titles, lines []string, scripts int) bool {
	opening := lines[:min(len(lines), 2)]
	if slices.ContainsFunc(opening, w.says) {
		return true
	}
	// A challenge is often nothing but a title and the script that poses it.
	scripted := w.kind == Challenge && scripts > 0
	if scripted && slices.ContainsFunc(titles, w.says) && len(lines) <= 3 {
		return true
	}
	named := len(lines) > 0 && w.name.MatchString(lines[0])
	titled := matchesAny(w.name, titles) || slices.ContainsFunc(titles, w.says)
	if !named && !titled {
		return false
	}
	switch {
	case len(lines) == 0, len(lines) == 1 && (named || scripted):
		return true
	case w.kind == NotFound && named && titled && lines[0] != "404": // which could be a room
		return true
	case len(lines) == 2 && named && !strings.ContainsAny(lines[1], "0123456789"):
		return true
	}
	return matchesAny(w.support, lines) || slices.ContainsFunc(lines, w.says)
}

// says reports whether a text has a sentence that begins in this wording.
func (w wording) says(text string) bool {
	for i := range len(text) {
		if (i == 0 || i > 1 && text[i-1] == ' ' && (text[i-2] == '.' || text[i-2] == '!')) && w.sentence.MatchString(text[i:]) {
			return true
		}
	}
	return false
}

func fold(text string) string { return strings.ToLower(change.Normalize(text)) }

func matchesAny(pattern *regexp.Regexp, texts []string) bool {
	return slices.ContainsFunc(texts, pattern.MatchString)
}

// HasMissingHeading reports whether a heading of the main text says that the page is not there.
func HasMissingHeading(blocks []maintext.Block) bool {
	return slices.ContainsFunc(blocks, func(b maintext.Block) bool {
		return b.Kind == maintext.Heading && b.Inside && slices.ContainsFunc(wordings(), func(w wording) bool {
			return w.kind == NotFound && w.says(fold(b.Text))
		})
	})
}
