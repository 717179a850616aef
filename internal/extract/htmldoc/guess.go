package htmldoc

import (
	"unicode/utf8"

	"github.com/gogs/chardet"
)

const (
	// maxGuessSample is as much as the detector looks at.
	maxGuessSample = 8 << 10
	// Fewer letters beyond ASCII are no evidence.
	minGuessLetters = 8
	// maxIdleConfidence, of 100, is given to any short text that an encoding merely allows.
	maxIdleConfidence = 10

	noBreakSpace = 0xa0
)

// guessEncoding names the legacy encoding of a body that declares none.
func guessEncoding(body []byte) string {
	words, plain, beyond := wordsBeyondASCII(body)
	if beyond < minGuessLetters {
		return defaultName
	}
	results, _ := chardet.NewTextDetector().DetectAll(words) // it fails only by finding nothing
	// Words in a Latin alphabet are mostly ASCII. The detector alone takes some of them for Chinese.
	candidates := []string{"windows-1251", "koi8-r", "windows-1253", "iso-8859-7", "windows-1255", "iso-8859-8-i", "windows-1256",
		"shift_jis", "euc-jp", "euc-kr", "gb18030", "big5"}
	if plain >= beyond {
		candidates = []string{defaultName, "windows-1250", "iso-8859-2", "windows-1254"}
	}
	// The results come in no fixed order, so ties go to the earlier candidate.
	best, highest := defaultName, maxIdleConfidence
	for _, name := range candidates {
		for _, result := range results {
			confidence := result.Confidence
			if name == defaultName {
				confidence += confidence / 2 // it is by far the commonest
			}
			if confidence > highest && canonicalName(result.Charset) == name {
				best, highest = name, confidence
			}
		}
	}
	return best
}

// wordsBeyondASCII returns the first words that are not plain ASCII, which leaves out markup and
// scripts, and counts their bytes within ASCII and beyond it.
func wordsBeyondASCII(body []byte) (words []byte, plain, beyond int) {
	start, high := 0, 0
	for i := 0; i <= len(body) && len(words) < maxGuessSample; i++ {
		switch {
		case i == len(body) || body[i] < '@': // no encoding has these as the second byte of a common letter
			if high > 0 {
				words = append(append(words, body[start:min(i, start+maxGuessSample)]...), ' ')
				plain, beyond = plain+i-start-high, beyond+high
			}
			start, high = i+1, 0
		case body[i] >= utf8.RuneSelf && body[i] != noBreakSpace:
			high++
		}
	}
	return words, plain, beyond
}
