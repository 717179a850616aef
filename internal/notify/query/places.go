package query

import (
	"iter"
	"strings"
	"unicode"
)

// Word is a word as queries compare it, with the bytes of the text that it stands for.
type Word struct {
	Folded     string
	Start, End int
}

// Words yields the words of a text, so that full-text search parts and folds them as queries do.
func Words(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		run, at, end, spaceless := -1, 0, 0, false
		for start, folded := range words(text) {
			if start != run {
				var ascii bool
				end, ascii = endOfRun(text, start)
				run, at, spaceless = start, start, !ascii && strings.ContainsFunc(text[start:end], isSpaceless)
			}
			word := Word{folded, at, end}
			if spaceless {
				word.End = endOfWord(text[:end], at)
				at = word.End
			}
			if !yield(word) {
				return
			}
		}
	}
}

// endOfWord parts a run as foldRun does: a character of a script without spaces stands alone, with its marks.
func endOfWord(run string, start int) int {
	alone := false
	for i, r := range run[start:] {
		if unicode.IsMark(r) {
			continue
		}
		if i > 0 && (alone || isSpaceless(r)) {
			return start + i
		}
		alone = isSpaceless(r)
	}
	return len(run)
}
