package trap

import (
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// minGist is the least text, in bytes, that says something.
	minGist = 12
	// substantialNews is the new text, in bytes, that makes a page fruitful. No more is looked at.
	substantialNews = 100
	maxGists        = 200_000
)

// novelty remembers what the pages of a run have said.
type novelty struct {
	gists  map[uint64]struct{}
	buffer []byte
}

// add takes in a page, and returns how many bytes of its title and main content were not said before.
func (n *novelty) add(title string, blocks []maintext.Block) int {
	if n.gists == nil || len(n.gists) >= maxGists {
		n.gists = map[uint64]struct{}{}
	}
	news := n.addText(title, false)
	for i := 0; i < len(blocks) && news < substantialNews; i++ {
		if b := &blocks[i]; b.Main {
			news += n.addText(b.Text, b.Kind == maintext.TableRow || b.Kind == maintext.Preformatted)
		}
	}
	return news
}

func (n *novelty) addText(text string, tabular bool) int {
	n.buffer = appendGist(n.buffer[:0], text, tabular)
	hash := xxh3.Hash(n.buffer)
	if _, said := n.gists[hash]; said || len(n.buffer) == 0 || len(n.buffer) < minGist && !tabular {
		return 0
	}
	n.gists[hash] = struct{}{}
	return len(n.buffer)
}

// appendGist leaves out what a trap varies: dates, counters and the odd identifier. The figures of
// a table are content, and so are many words that mix letters and digits.
func appendGist(gist []byte, text string, tabular bool) []byte {
	const manyCodes, maxBytes = 5, 400
	var codes []string
	for word := range strings.FieldsSeq(text[:min(len(text), maxBytes)]) {
		switch {
		case !hasDigit(word), tabular && !mayBeDate(word):
			gist = append(gist, word...)
		case len(word) > minGist && word[0] >= 0x80: // a script without spaces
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
