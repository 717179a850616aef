package query

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// words yields the words of a text in lower case and without accents, each with the offset of the
// run of letters that it comes from.
//
// Apostrophes, dots and hyphens part words, unlike in Unicode's own segmentation, so that
// "università" is found in "dell'università". In scripts without spaces each character is a word,
// which makes a longer word a phrase and needs no dictionary.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		lowered := lowerASCII(text)
		for at := 0; at < len(text); {
			if text[at] == ' ' {
				at++
				continue
			}
			end, ascii := endOfRun(text, at)
			if end == at {
				_, size := utf8.DecodeRuneInString(text[at:])
				at += size
				continue
			}
			if !ascii {
				if !foldRun(text[at:end], func(word string) bool { return yield(at, word) }) {
					return
				}
			} else if !yield(at, lowered[at:end]) {
				return
			}
			at = end
		}
	}
}

// lowerASCII keeps every byte in its place. One copy of a text costs less than one of each capitalised word.
func lowerASCII(text string) string {
	for i := range len(text) {
		if text[i]-'A' < 26 {
			lowered := []byte(text)
			for j, c := range lowered[i:] {
				if c-'A' < 26 {
					c += 'a' - 'A'
				}
				lowered[i+j] = c
			}
			return string(lowered)
		}
	}
	return text
}

// endOfRun finds the end of the letters, digits and marks that start at an offset.
func endOfRun(text string, start int) (end int, ascii bool) {
	end, ascii = start, true
	for end < len(text) {
		c := text[end]
		if c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) {
			end++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		if !inWord(r) && !isIgnored(r) {
			break
		}
		end, ascii = end+size, false
	}
	// C++ and C# are not the letter C.
	if end == start+1 && !isDigit(text[start]) {
		if strings.HasPrefix(text[end:], "++") {
			return end + 2, true
		} else if strings.HasPrefix(text[end:], "#") {
			return end + 1, true
		}
	}
	return end, ascii
}

// foldRun yields the words of a run that is not all ASCII, and reports whether to go on.
func foldRun(run string, yield func(string) bool) bool {
	word := make([]byte, 0, 64)
	spaceless := false
	for _, r := range norm.NFKC.String(run) {
		if isIgnored(r) {
			continue
		}
		// A compatibility form can hold spaces and punctuation.
		belongs, mark := inWord(r), r >= 0x300 && unicode.IsMark(r)
		alone := belongs && !mark && isSpaceless(r)
		if len(word) > 0 && !mark && (!belongs || alone || spaceless) {
			if !yield(string(word)) {
				return false
			}
			word = word[:0]
		}
		if belongs && (!mark || len(word) > 0) {
			word = appendFolded(word, r)
			spaceless = alone || mark && spaceless
		}
	}
	return len(word) == 0 || yield(string(word))
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) && r != 'ʼ' || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r)
}

// isIgnored reports the accents, vowel points and invisible characters that leave a word the same.
func isIgnored(r rune) bool {
	switch {
	case r < 0x300:
		return r == '\u00ad'
	case r >= 0x591 && r <= 0x6ff: // Hebrew and Arabic
		return r == '\u0640' || unicode.Is(unicode.Mn, r)
	}
	return r <= 0x36f || r == '\u200c' || r == '\u200d' || r == '\u2060' || r >= 0x180b && unicode.Is(unicode.Variation_Selector, r)
}

// isSpaceless reports the scripts that do not part words by spaces, and Korean, which joins particles to them.
func isSpaceless(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func appendFolded(word []byte, r rune) []byte {
	r = lower(r)
	// й is a letter of its own, on which Russian endings depend. Beyond these blocks, marks are not accents.
	if r >= 0xc0 && r < 0x530 && r != 'й' || r >= 0x1e00 && r < 0x2000 {
		var encoded [utf8.UTFMax]byte
		if parts := norm.NFD.Properties(utf8.AppendRune(encoded[:0], r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	switch r {
	case 'ß':
		return append(word, "ss"...)
	case 'æ':
		return append(word, "ae"...)
	case 'œ':
		return append(word, "oe"...)
	case 'ø':
		r = 'o'
	case 'ł':
		r = 'l'
	case 'đ':
		r = 'd'
	}
	return utf8.AppendRune(word, r)
}

// lower goes by way of upper case, which joins the two Greek sigmas and the Turkish i's.
func lower(r rune) rune {
	if r >= utf8.RuneSelf {
		return unicode.ToLower(unicode.ToUpper(r))
	} else if r >= 'A' && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

func hasWords(text string) bool {
	for range words(text) {
		return true
	}
	return false
}

// joinWords returns the words of a text with a space between them.
func joinWords(text string) string {
	joined := ""
	for _, word := range words(text) {
		if joined != "" {
			joined += " "
		}
		joined += word
	}
	return joined
}

// wholeValue is the form in which = compares a value of an attribute.
func wholeValue(attribute, text string) string {
	return strings.Map(lower, oneLine(trimAffixes(attribute, text)))
}

// SourceForm is the same for the names and addresses that `source = X` does not tell apart.
func SourceForm(text string) string { return wholeValue(nameSource, strings.TrimSpace(text)) }

// trimAffixes removes what need not be typed of a source's address, a type or an availability.
func trimAffixes(attribute, text string) string {
	switch attribute {
	case nameSource:
		return strings.TrimSuffix(trimPrefixFold(trimPrefixFold(text, "https://"), "http://"), "/")
	case nameType:
		return trimPrefixFold(text, "freshet.")
	}
	if isAvailability(attribute) && readQuantity(text).scale == unordered {
		return strings.Map(func(r rune) rune {
			if r == ' ' || r == '_' || r == '-' {
				return -1
			}
			return r
		}, trimPrefixFold(trimPrefixFold(text, "https://schema.org/"), "http://schema.org/"))
	}
	return text
}

func trimPrefixFold(text, prefix string) string {
	if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
		return text[len(prefix):]
	}
	return text
}
