package query

import (
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	stemdutch "github.com/blevesearch/snowballstem/dutch"
	stemenglish "github.com/blevesearch/snowballstem/english"
	stemfrench "github.com/blevesearch/snowballstem/french"
	stemgerman "github.com/blevesearch/snowballstem/german"
	stemitalian "github.com/blevesearch/snowballstem/italian"
	stemportuguese "github.com/blevesearch/snowballstem/portuguese"
	stemrussian "github.com/blevesearch/snowballstem/russian"
	stemspanish "github.com/blevesearch/snowballstem/spanish"
	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/notify/query/hashed"
)

const (
	// headLength is the number of leading bytes that all forms of a word share.
	headLength = 2
	// maxStemmed is the length in bytes beyond which a run of letters is no word of any language.
	maxStemmed = 64
	// maxCachedStems bounds a stemCache, to about 17 MB.
	maxCachedStems = 120_000
)

// stem identifies the forms of a word. It is a 63-bit hash, so two different stems are taken for
// the same about once in 10^19 comparisons.
type stem uint64

// stemOf takes a word as words yields it.
func stemOf(word string, l language) stem {
	return stem(xxh3.HashString(stemText(word, l)) + uint64(head(word)) | 1<<32) // never 0
}

// head returns the start of a word. It is part of the stem, so that only words with the same head
// need stemming to be compared; this gives up "dying" for "die".
func head(word string) uint16 {
	if len(word) < headLength {
		return uint16(word[0])
	}
	return uint16(word[0]) | uint16(word[1])<<8
}

// inflects rules out numbers and codes, and by their first byte in UTF-8 the scripts after Cyrillic.
func inflects(word string) bool {
	return len(word) > headLength && len(word) <= maxStemmed && word[0] < 0xd4 && !isDigit(word[0]) && !isDigit(word[len(word)-1])
}

func stemText(word string, l language) string {
	if !inflects(word) {
		return word
	}
	cyrillic := word[0] >= 0xd0 // inflects has ruled out the scripts that follow it
	if l == unstemmed && !cyrillic {
		return word
	}
	env := snowballstem.NewEnv(restoreAccents(word, l))
	switch {
	case cyrillic:
		stemrussian.Stem(env)
	case l == english:
		stemenglish.Stem(env)
	case l == italian:
		stemitalian.Stem(env)
	case l == german:
		stemgerman.Stem(env)
	case l == french:
		stemfrench.Stem(env)
	case l == spanish:
		stemspanish.Stem(env)
	case l == portuguese:
		stemportuguese.Stem(env)
	case l == dutch:
		stemdutch.Stem(env)
	}
	if stemmed := env.Current(); !strings.HasPrefix(word, stemmed) {
		return joinWords(stemmed)
	}
	return env.Current()
}

// restoreAccents puts back the accents by which a stemmer knows an ending. Words lose theirs before
// they are stemmed, so that "informacion" and "información" cannot get different stems.
func restoreAccents(word string, l language) string {
	var endings [][2]string
	switch l {
	case french:
		endings = [][2]string{{"ee", "ée"}, {"ees", "ées"}, {"ite", "ité"}, {"ites", "ités"}, {"iere", "ière"}, {"ieres", "ières"}, {"erent", "èrent"}}
	case spanish:
		endings = [][2]string{{"cion", "ción"}, {"ia", "ía"}, {"ias", "ías"}, {"ian", "ían"}, {"io", "ió"}, {"ios", "ió"}}
	case portuguese:
		endings = [][2]string{{"ao", "ão"}, {"oes", "ão"}, {"avel", "ável"}, {"aveis", "ável"}, {"ivel", "ível"}, {"iveis", "ível"}}
	}
	for _, ending := range endings {
		if start, found := strings.CutSuffix(word, ending[0]); found {
			return start + ending[1]
		}
	}
	return word
}

// stemCache remembers the stems of recent words. A nil cache remembers nothing.
type stemCache struct {
	// An entry fills one line of the processor's cache, which leaves no room for the unstemmed word.
	words  hashed.Table[uint64, [unstemmed]stem]
	hashes []uint64
}

func hashOf(word string) uint64 { return xxh3.HashString(word) | 1<<32 }

func (c *stemCache) stem(word string, l language) stem {
	if c == nil {
		return stemOf(word, l)
	}
	return c.lookUp(hashOf(word), word, l)
}

// all returns a word's stem in every language.
func (c *stemCache) all(word string) (stems [languages]stem) {
	hash := hashOf(word)
	for l := range languages {
		stems[l] = c.lookUp(hash, word, l)
	}
	return stems
}

// stemAll gives each token its stem.
func (c *stemCache) stemAll(tokens []token, l language) {
	const batch = 256
	for some := range slices.Chunk(tokens, batch) {
		c.hashes = c.hashes[:0]
		for i := range some {
			c.hashes = append(c.hashes, hashOf(some[i].word))
		}
		c.words.Warm(c.hashes)
		for i := range some {
			some[i].stem = c.lookUp(c.hashes[i], some[i].word, l)
		}
	}
}

func (c *stemCache) lookUp(hash uint64, word string, l language) stem {
	if l == unstemmed || !inflects(word) {
		return stemOf(word, l)
	}
	if c.words.Len() >= maxCachedStems {
		c.words = hashed.Table[uint64, [unstemmed]stem]{}
	}
	known := &c.words.Put(hash)[l]
	if *known == 0 {
		*known = stemOf(word, l)
	}
	return *known
}
