// Package file holds what the readers of files share: the Writer that takes what they find, and their limits.
package file

import (
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// The limits of one file. One that passes any of them is not read at all, as a change in the rest would be missed.
const (
	MaxLines = 500_000
	MaxText  = 64 * source.MB
	MaxDepth = 256
)

// Damaged is the error of a file that breaks its format.
func Damaged(format string, cause error) error { return errDamaged.With(format, cause) }

// Writer gathers what a file says. The zero value is ready for use.
type Writer struct {
	Title, Language string
	maintext.Text
	Items  []source.Item
	Values event.Attributes
	// Fields names the attribute among Values that the blocks in a place show.
	Fields   map[uint64]string
	Rows     []Row
	Warnings []*problem.Problem
	// Unselected and Unfiltered are those of the document.
	Unselected bool
	Unfiltered *problem.Problem

	// Section names the page, sheet or slide of the blocks that follow.
	Section string
	// Ignore, if set, takes out of a text what the user does not want compared.
	Ignore func(string) string

	size int
	err  error
}

// Err returns the limit that the text has passed, after which nothing is added.
func (w *Writer) Err() error { return w.err }

// Add adds a block of main content. It needs only its Text; one that is blank is dropped.
func (w *Writer) Add(b maintext.Block) {
	b.Main, b.Inside = true, true
	w.add(b)
}

// Line adds a line of text.
func (w *Writer) Line(text string) { w.Add(maintext.Block{Text: text, Kind: maintext.Line}) }

// RunningHead adds what is repeated at the top or foot of pages, which is no part of the content.
func (w *Writer) RunningHead(text string) { w.add(maintext.Block{Text: text, Zone: maintext.Margin}) }

func (w *Writer) add(b maintext.Block) {
	switch w.size += len(b.Text); {
	case w.err != nil:
	case w.size > int(MaxText):
		w.err = ErrText
	case len(w.Blocks) == MaxLines:
		w.err = ErrLines
	default:
		if b.Text = w.Clean(b.Text); b.Text == "" {
			return
		}
		if b.Hash, b.Section = xxh3.HashString(b.Text), w.Section; b.Place == 0 {
			b.Place = opening(b.Text)
		}
		w.Blocks = append(w.Blocks, b)
	}
}

// Clean returns a text as it is compared.
func (w *Writer) Clean(text string) string {
	if text = Plain(text); w.Ignore != nil {
		text = maintext.Collapse(w.Ignore(text))
	}
	return text
}

// Plain returns a text on one line, and with its accents composed, in which systems differ.
func Plain(text string) string {
	return norm.NFC.String(maintext.Collapse(strings.ToValidUTF8(text, "\uFFFD")))
}

// opening identifies a line by its first words, up to a figure. Running text has no steadier place:
// its position and its page move with every edit above it.
func opening(text string) uint64 {
	const words = 4
	var place []string
	for word := range strings.FieldsSeq(text) {
		if len(place) == words || len(place) > 0 && strings.ContainsFunc(word, unicode.IsDigit) {
			break
		}
		place = append(place, word)
	}
	return Place(place...)
}

// Place identifies a field or a row by the names that lead to it.
func Place(names ...string) uint64 { return xxh3.HashString(strings.Join(names, "\x00")) }

// Lines turns the line ends of Windows and of old Macs into line feeds.
func Lines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Between returns what keeps two pieces of text from reading as one number, where the second stands higher or lower
// than the first. A rise is above 0 for raised text and below it for lowered text. 10⁴ is "10^4", as on a page.
func Between(before, after string, riseBefore, riseAfter int) string {
	endsInDigit := func(text string) bool { return text != "" && isDigit(text[len(text)-1]) }
	digits := strings.TrimLeft(after, "-−+")
	switch {
	case riseBefore == riseAfter || digits == "" || !isDigit(digits[0]):
	case riseAfter > 0 && endsInDigit(strings.TrimRight(before, ".,")): // a footnote can follow a full stop
		return "^"
	case !endsInDigit(before):
	case riseAfter < 0:
		return "_"
	case digits == after:
		return " "
	}
	return ""
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
