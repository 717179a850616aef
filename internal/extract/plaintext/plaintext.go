// Package plaintext reads plain text and Markdown, by line.
package plaintext

import (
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
