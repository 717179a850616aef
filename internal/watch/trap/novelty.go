package trap

import (
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// minGist is the least text, in bytes, that says something.
	minGist = 12
	// gistsPerPage is how many new things are remembered of a page; one is enough to judge it.
	gistsPerPage = 4
	maxGists     = 200_000
)

// novelty remembers what the pages of a run have said.
type novelty struct {
	gists  map[uint64]struct{}
	buffer []byte
}

// adds reports whether a page's main content says anything that was not said before.
func (n *novelty) adds(blocks []maintext.Block) bool {
	if n.gists == nil || len(n.gists) >= maxGists {
		n.gists = map[uint64]struct{}{}
	}
	found := 0
	for i := 0; i < len(blocks) && found < gistsPerPage; i++ {
		if !blocks[i].Main {
			continue
		}
		if n.buffer = appendGist(n.buffer[:0], blocks[i].Text); len(n.buffer) < minGist {
			continue
		}
		hash := xxh3.Hash(n.buffer)
		if _, said := n.gists[hash]; !said {
			n.gists[hash] = struct{}{}
			found++
		}
	}
	return found > 0
}

// appendGist leaves out what a trap varies: numbers, and the odd identifier. Many words that mix
// letters and digits are a list of codes, which is content.
func appendGist(gist []byte, text string) []byte {
	const manyCodes, maxBytes = 5, 400
	var codes []string
	for word := range strings.FieldsSeq(text[:min(len(text), maxBytes)]) {
		switch {
		case !strings.ContainsAny(word, "0123456789"):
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

func withoutDigits(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}
