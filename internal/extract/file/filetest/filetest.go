// Package filetest holds what the tests of the readers of files share.
package filetest

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// Lines returns the main blocks, each after its section if it has one.
func Lines(w *file.Writer) (lines []string) {
	for _, b := range maintext.MainOnly(w.Blocks) {
		if b.Section != "" {
			b.Text = b.Section + ": " + b.Text
		}
		lines = append(lines, b.Text)
	}
	return lines
}

// Want fails a test unless a reader has succeeded, and written these lines.
func Want(t *testing.T, w *file.Writer, err error, want ...string) {
	t.Helper()
	if got := Lines(w); err != nil || !slices.Equal(got, want) {
		t.Errorf("got (error: %v)\n  %s\nwant\n  %s", err, strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

// WantError fails a test unless an error has these words.
func WantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

// WellFormed fails a test unless each block is one line of valid text, as a diff needs.
func WellFormed(t *testing.T, w *file.Writer) {
	t.Helper()
	for _, b := range w.Blocks {
		if b.Text == "" || !utf8.ValidString(b.Text+b.Section) || strings.ContainsAny(b.Text+b.Section, "\x00\r\n") {
			t.Fatalf("a block is %q, in the section %q", b.Text, b.Section)
		}
	}
}
