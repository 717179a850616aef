package trap

import (
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// minTextBytes is the shortest text that counts as content.
	minTextBytes = 12
	// enoughNewBytes is how much new text shows that a page is no trap. Reading stops there.
	enoughNewBytes = 100
	maxSeenTexts   = 200_000
)

// novelty remembers what the pages of a run have said.
type novelty struct {
	seen   map[uint64]struct{}
	buffer []byte
}

// add takes in a page, and returns how many bytes of its title and main content were not said before.
func (n *novelty) add(title string, blocks []maintext.Block) int {
	if n.seen == nil || len(n.seen) >= maxSeenTexts {
		n.seen = map[uint64]struct{}{}
	}
	news := n.addText(title, false)
	for i := 0; i < len(blocks) && news < enoughNewBytes; i++ {
		if b := &blocks[i]; b.Main {
			news += n.addText(b.Text, b.Kind == maintext.TableRow || b.Kind == maintext.Preformatted)
		}
	}
	return news
}

func (n *novelty) addText(text string, tabular bool) int {
	n.buffer = appendNormalized(n.buffer[:0], text, tabular)
	hash := xxh3.Hash(n.buffer)
	if _, said := n.seen[hash]; said || len(n.buffer) == 0 || len(n.buffer) < minTextBytes && !tabular {
		return 0
	}
	n.seen[hash] = struct{}{}
	return len(n.buffer)
}

// appendNormalized appends text without the parts that a trap varies: dates, counters and isolated identifiers. It
// keeps the numbers in tables, and identifiers if there are many.
func appendNormalized(gist []byte, text string, tabular bool) []byte {
	const manyCodes, maxBytes = 5, 400
	var codes []string
	for word := range strings.FieldsSeq(text[:min(len(text), maxBytes)]) {
		switch {
		case !hasDigit(word), tabular && !mayBeDate(word):
			gist = append(gist, word...)
		case len(word) > minTextBytes && word[0] >= 0x80: // a script without spaces
			gist = append(gist, strings.Map(withoutDigits, word)...)
		case strings.ContainsFunc(word, unicode.IsLetter):
			codes = append(codes, word)
		}
	}
	if len(codes) >= manyCodes {
		gist = append(gist, strings.Join(codes, "")...)
	}
	return gist
}

func hasDigit(word string) bool {
	for i := range len(word) {
		if word[i]-'0' <= 9 {
			return true
		}
	}
	return false
}

// mayBeDate is true of a word with four digits in a row, as a year has, or with three numbers.
func mayBeDate(word string) bool {
	numbers := strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) })
	return len(numbers) >= 3 || slices.ContainsFunc(numbers, func(number string) bool { return len(number) >= 4 })
}

func withoutDigits(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}
