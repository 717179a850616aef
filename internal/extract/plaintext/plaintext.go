// Package plaintext reads plain text, Markdown and YAML, by line.
package plaintext

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/file"
)

// Read writes each line that is not blank.
func Read(text string, w *file.Writer) error {
	for line := range strings.Lines(file.Lines(text)) {
		if w.Line(line); w.Err() != nil {
			break
		}
	}
	return w.Err()
}

// ReadMarkdown is Read with a title, which is the heading that the text starts with.
func ReadMarkdown(text string, w *file.Writer) error {
	err := Read(text, w)
	if len(w.Blocks) > 0 {
		if title, isHeading := strings.CutPrefix(w.Blocks[0].Text, "# "); isHeading {
			w.Title = strings.TrimRight(title, " #")
		}
	}
	return err
}

// ReadYAML is Read with a dot for each level of nesting, which has a meaning that the width of an indent has not.
func ReadYAML(text string, w *file.Writer) error {
	var indents []int
	for line := range strings.Lines(file.Lines(text)) {
		content := strings.TrimLeft(line, " ")
		if strings.TrimSpace(content) == "" || content[0] == '#' {
			w.Line(line)
			continue
		}
		// A list's dash counts as indentation, as it may stand under its key or further in.
		indent := len(line) - len(strings.TrimPrefix(content, "- "))
		outer, _ := slices.BinarySearch(indents, indent)
		if indents = append(indents[:outer], indent); outer > file.MaxDepth {
			return file.ErrDepth
		}
		if w.Line(strings.Repeat("· ", outer) + content); w.Err() != nil {
			break
		}
	}
	return w.Err()
}
