package dashboard

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/app"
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
func sideBySide(spans []app.Span) (rows []diffRow) {
	var row diffRow
	flush := func() {
		if len(row.Before)+len(row.After) > 0 {
			rows, row = append(rows, row), diffRow{}
		}
	}
	endsLine := func(side []piece) bool { return len(side) == 0 || strings.HasSuffix(side[len(side)-1].Text, "\n") }
	for _, span := range spans {
		switch span.Op {
		case app.SpanGap:
			flush()
			rows = append(rows, diffRow{Gap: strings.TrimSpace(span.Text)})
		case app.SpanRemoved:
			row.Before, row.Changed = append(row.Before, piece{Text: span.Text, Removed: true}), true
		case app.SpanAdded:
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

// gist tells the first edits of a diff in a line or two, each with a few words around it.
func gist(spans []app.Span) (pieces []piece) {
	const room, around = 220, 40
	left := room
	for i, span := range spans {
		text := span.Text
		if span.Op == app.SpanGap {
			text = " … "
		} else if span.Op == app.SpanSame {
			var parts []string
			if i > 0 && spans[i-1].Op != app.SpanGap {
				first, _, _ := strings.Cut(text, "\n")
				if !strings.HasSuffix(spans[i-1].Text, "\n") {
					parts = append(parts, first)
				}
			}
			if i+1 < len(spans) && spans[i+1].Op != app.SpanGap {
				parts = append(parts, text[strings.LastIndex(text, "\n")+1:])
			}
			switch parts = slices.Compact(parts); {
			case len(parts) == 2:
				text = shorten(around, parts[0]) + " · " + tail(around, parts[1])
			case len(parts) == 0:
				text = " "
			case i == 0:
				text = tail(2*around, parts[0])
			default:
				text = shorten(2*around, parts[0])
			}
		}
		text = shorten(min(left, room*2/3), strings.ReplaceAll(text, "\n", " "))
		pieces = append(pieces, piece{text, span.Op == app.SpanAdded, span.Op == app.SpanRemoved})
		if left -= len([]rune(text)); left <= 0 {
			break
		}
	}
	return pieces
}

// tail is shorten for the end of a text.
func tail(runes int, text string) string {
	if all := []rune(text); len(all) > runes {
		return "…" + string(all[len(all)-runes:])
	}
	return text
}
