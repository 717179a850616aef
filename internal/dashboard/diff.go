package dashboard

import (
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

// gist tells the first edits of a diff in a line or two, each with the nearest words of its own line.
func gist(spans []app.Span) (pieces []piece) {
	const room, around = 220, 45
	isEdit := func(i int) bool {
		return i >= 0 && i < len(spans) && (spans[i].Op == app.SpanAdded || spans[i].Op == app.SpanRemoved)
	}
	left := room
	for i, span := range spans {
		text := span.Text
		if span.Op == app.SpanSame {
			first, _, breaks := strings.Cut(text, "\n")
			after, before := "", ""
			if isEdit(i-1) && !strings.HasSuffix(spans[i-1].Text, "\n") {
				after = shorten(around, first)
			}
			if isEdit(i + 1) {
				before = tail(around, text[strings.LastIndex(text, "\n")+1:])
			}
			if breaks || len([]rune(text)) > 2*around {
				text = strings.Replace(after+" "+before, "… …", " … ", 1)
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
