package change

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Op says what became of a stretch of text.
type Op uint8

// The kinds of span.
const (
	Same Op = iota
	Added
	Removed
	Gap // text that the diff leaves out
)

// Span is a stretch of a diff by word. Its Text keeps its spaces and line feeds, so spans are
// printed one after another with nothing between them. A Gap is a line of its own.
type Span struct {
	Op   Op
	Text string
}

// WordDiff re-expresses Summary.Diff by word, or by character in scripts written without spaces.
func WordDiff(unified string) []Span {
	var out spanWriter
	var script []line
	flush := func() {
		for len(script) > 0 {
			var same, was, is []string
			same, was, is, script = nextEdit(script)
			out.write(Same, joinLines(same))
			out.writeEdit(joinLines(was), joinLines(is))
		}
	}
	inHunk := false
	for text := range strings.SplitSeq(unified, "\n") {
		switch {
		case strings.HasPrefix(text, "@@"):
			flush()
			if _, section, named := strings.Cut(text[2:], "@@ "); named {
				out.write(Gap, ellipsis+" "+section+"\n")
			} else if inHunk {
				out.write(Gap, ellipsis+"\n")
			}
			inHunk = true
		case !inHunk || text == "":
		case text[0] == '+':
			script = append(script, line{op: Added, text: text[1:]})
		case text[0] == '-':
			script = append(script, line{op: Removed, text: text[1:]})
		case text[0] == ' ':
			script = append(script, line{op: Same, text: text[1:]})
		case text == `\ `+cutNotice:
			flush()
			out.write(Gap, cutNotice+"\n")
		}
	}
	flush()
	return out.finish()
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// spanWriter joins neighbouring text of one kind into one span.
type spanWriter struct {
	spans []Span
	op    Op
	text  strings.Builder
}

func (w *spanWriter) write(op Op, texts ...string) {
	for _, text := range texts {
		if text != "" && op != w.op {
			w.finish()
			w.op = op
		}
		w.text.WriteString(text)
	}
}

func (w *spanWriter) finish() []Span {
	if w.text.Len() > 0 {
		w.spans = append(w.spans, Span{w.op, w.text.String()})
		w.text.Reset()
	}
	return w.spans
}

func (w *spanWriter) writeEdit(before, after string) {
	was, is := Words(before), Words(after)
	hunks := diff(was, is)
	next := 0
	for i := 0; i < len(hunks); i++ {
		h := hunks[i]
		// A space that two phrases happen to share would only chop them up.
		for ; i+1 < len(hunks) && hunks[i+1].Start == h.End+1 && was[h.End] == " "; i++ {
			h.End, h.ReplEnd = hunks[i+1].End, hunks[i+1].ReplEnd
		}
		w.write(Same, is[next:h.ReplStart]...)
		w.write(Removed, was[h.Start:h.End]...)
		w.write(Added, is[h.ReplStart:h.ReplEnd]...)
		next = h.ReplEnd
	}
	w.write(Same, is[next:]...)
}

// Words cuts a text into words, numbers, link targets and single other characters, losing nothing.
func Words(text string) []string {
	var words []string
	for text != "" {
		n := wordBytes(text)
		words, text = append(words, text[:n]), text[n:]
	}
	return words
}

func wordBytes(text string) int {
	if strings.HasPrefix(text, "<http") {
		if end := strings.IndexAny(text[1:], "<> \n") + 1; text[end] == '>' {
			return end + 1
		}
	}
	last, n := utf8.DecodeRuneInString(text)
	if !isWordPart(last) {
		return n
	}
	for n < len(text) {
		r, size := utf8.DecodeRuneInString(text[n:])
		inNumber := unicode.IsDigit(last) && strings.ContainsRune(".,:", r) && n+1 < len(text) && '0' <= text[n+1] && text[n+1] <= '9'
		if !isWordPart(r) && !inNumber {
			break
		}
		last, n = r, n+size
	}
	return n
}

func isWordPart(r rune) bool {
	if r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer) {
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// EditedWords returns, in order, the indexes of the new words that differ from the old. Where words were
// only dropped, it has the index of the next.
func EditedWords(was, is []string) (indexes []int) {
	for _, h := range diff(was, is) {
		for i := h.ReplStart; i < max(h.ReplEnd, h.ReplStart+1); i++ {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
