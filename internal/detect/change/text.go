package change

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// CompareText is Compare for plain texts. Their blocks are sentences, as markup often gives a whole
// article on one line.
func CompareText(before, after string) Delta { return Compare(asBlocks(before), asBlocks(after)) }

func asBlocks(text string) []maintext.Block {
	var blocks []maintext.Block
	for line := range strings.Lines(text) {
		for line = strings.TrimSpace(line); line != ""; {
			end := sentenceEnd(line)
			blocks, line = append(blocks, maintext.Block{Text: line[:end], Main: true}), strings.TrimSpace(line[end:])
		}
	}
	return blocks
}

// sentenceEnd returns the length of a line's first sentence. A full stop after a short word may
// be an abbreviation's, and ends none.
func sentenceEnd(line string) int {
	const shortWord = 3
	word := 0
	for i, r := range line {
		switch {
		case r == '。':
			return i + utf8.RuneLen(r)
		case r == ' ':
			word = 0
		case strings.ContainsRune(".!?", r) && word > shortWord && strings.HasPrefix(line[i+1:], " "):
			if next, _ := utf8.DecodeRuneInString(line[i+2:]); unicode.IsUpper(next) {
				return i + 1
			}
		default:
			word++
		}
	}
	return len(line)
}
