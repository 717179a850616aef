package dashboard

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/service/pages"
)

// piece is a stretch of text in a diff.
type piece struct {
	Text           string
	Added, Removed bool
}

// diffRow holds lines that stand side by side. A row with a Gap stands for text that the diff leaves out.
type diffRow struct {
	Before, After []piece
	Changed       bool
	Gap           string
}

// sideBySide starts a new row wherever both versions start a line together.
func sideBySide(spans []pages.Span) (rows []diffRow) {
	var row diffRow
	flush := func() {
		if len(row.Before)+len(row.After) > 0 {
			rows, row = append(rows, row), diffRow{}
		}
	}
	endsLine := func(side []piece) bool { return len(side) == 0 || strings.HasSuffix(side[len(side)-1].Text, "\n") }
	for _, span := range spans {
		switch span.Op {
		case pages.SpanGap:
			flush()
			rows = append(rows, diffRow{Gap: strings.TrimSpace(span.Text)})
		case pages.SpanRemoved:
			row.Before, row.Changed = append(row.Before, piece{Text: span.Text, Removed: true}), true
		case pages.SpanAdded:
			row.After, row.Changed = append(row.After, piece{Text: span.Text, Added: true}), true
		default:
			for line := range strings.Lines(span.Text) {
				if endsLine(row.Before) && endsLine(row.After) {
					flush()
				}
				row.Before, row.After = append(row.Before, piece{Text: line}), append(row.After, piece{Text: line})
				if strings.HasSuffix(line, "\n") {
					flush()
				}
			}
		}
	}
	flush()
	return rows
}

// A gist has room for this much of each place that changed, and for this much of the words around it.
const placeRunes, editRunes, aroundRunes = 220, 140, 45

// gist tells each place that a diff changes in a line, with the nearest words of its own line.
func gist(spans []pages.Span) (places [][]piece) {
	var place []piece
	add := func(p piece) {
		if p.Text != "" {
			place = append(place, p)
		}
	}
	flush := func() {
		if len(place) > 0 {
			places, place = append(places, fit(place)), nil
		}
	}
	for i, span := range spans {
		editFollows := i+1 < len(spans) && (spans[i+1].Op == pages.SpanAdded || spans[i+1].Op == pages.SpanRemoved)
		inLine := len(place) > 0 && !strings.HasSuffix(spans[i-1].Text, "\n")
		first, _, breaks := strings.Cut(span.Text, "\n")
		switch {
		case span.Op == pages.SpanGap:
			flush()
		case span.Op != pages.SpanSame:
			text := strings.ReplaceAll(span.Text, "\n", " ")
			words := cmp.Or(strings.TrimRight(text, " "), text)
			add(piece{shorten(editRunes, words), span.Op == pages.SpanAdded, span.Op == pages.SpanRemoved})
			if !editFollows {
				add(piece{Text: text[len(words):]})
			}
		case inLine && editFollows && !breaks && utf8.RuneCountInString(first) <= 2*aroundRunes:
			add(piece{Text: first})
		default:
			if inLine {
				add(piece{Text: shorten(aroundRunes, first)})
			}
			if flush(); editFollows {
				add(piece{Text: tail(aroundRunes, span.Text[strings.LastIndex(span.Text, "\n")+1:])})
			}
		}
	}
	flush()
	return places
}

// fit cuts a place after a whole piece, and never between what was removed and what was added for it.
func fit(place []piece) []piece {
	runes := 0
	for i, p := range place {
		if runes >= placeRunes && p.Removed || runes >= placeRunes+editRunes {
			return append(place[:i], piece{Text: "…"})
		}
		runes += utf8.RuneCountInString(p.Text)
	}
	return place
}

// tail is shorten for the end of a text.
func tail(runes int, text string) string {
	all := []rune(text)
	if len(all) <= runes {
		return text
	}
	kept := string(all[len(all)-runes:])
	if space := strings.Index(kept, " "); space >= 0 && space < longestWord {
		kept = kept[space+1:]
	}
	return "…" + kept
}
