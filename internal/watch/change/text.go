package change

import (
	"strings"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// Stable returns a plain text without what changes by itself, and without its spacing.
func Stable(text string) string {
	var words []string
	for line := range strings.Lines(text) {
		words = append(words, strings.Fields(maskNoise(normalize(strings.TrimSpace(line))))...)
	}
	return strings.Join(words, " ")
}

// CompareText is Compare for plain texts, whose lines are their blocks.
func CompareText(before, after string) Delta { return Compare(asBlocks(before), asBlocks(after)) }

func asBlocks(text string) []maintext.Block {
	var blocks []maintext.Block
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			blocks = append(blocks, maintext.Block{Text: line, Main: true})
		}
	}
	return blocks
}
