package pdf

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// maxSentenceLines is the most lines that a sentence takes. More without a full stop are a list or a table.
	maxSentenceLines = 12
	// minSentence keeps a number or an abbreviation at the start, such as "Art. 5.", with what follows it.
	minSentence = 20
	// maxCharWidth is the mean width of a line's characters, in their heights, above which it has a table's gaps.
	maxCharWidth = 0.62
)

// piece is what one line has of a sentence.
type piece struct {
	text string
	page int
}

// joiner makes sentences of lines.
type joiner struct {
	w *file.Writer
	// compounds holds the words that the document writes with a hyphen inside a line.
	compounds map[string]bool
	pieces    []piece
	length    int
}

// writeText writes the pages' lines, of which those that were wrapped are joined and cut again into sentences.
// A diff then shows the sentence that has changed, and none of the lines that this has pushed along.
func writeText(pages []page, w *file.Writer) {
	j := joiner{w: w, compounds: compoundsIn(pages)}
	var above *line
	var aboveOn *page
	for i := range pages {
		for k := range pages[i].lines {
			l := &pages[i].lines[k]
			if above != nil && !wraps(aboveOn, above, l, k == 0) {
				j.flush()
			}
			j.add(l, i)
			above, aboveOn = l, &pages[i]
		}
	}
	j.flush()
}

// wraps reports whether a line goes on in the next.
func wraps(p *page, l, next *line, nextPage bool) bool {
	last, _ := utf8.DecodeLastRuneInString(l.text)
	first, _ := utf8.DecodeRuneInString(next.text)
	word, _, _ := strings.Cut(next.text, " ")
	// Characters differ in width, so this errs on the wide side.
	needed := 1.5 * next.width() * float64(utf8.RuneCountInString(word)+1) / float64(utf8.RuneCountInString(next.text))
	switch newColumn := nextPage || next.top < l.top; {
	case last == softHyphen:
		return true
	case math.Abs(l.size-next.size) > l.size/5, endsSentence(l.text, next.text):
		return false
	case unicode.IsLower(first) && !isListMark(word):
		return !l.isRow() && len(l.text) >= minSentence && l.width()+needed > l.column.width()*2/3 && (newColumn || next.top < l.bottom+1.5*l.size)
	}
	// A capital or a figure may start an entry of its own, so the line has to be prose that has reached the margin.
	return next.follows(l) && !l.isRow() && (unicode.IsLetter(last) || last == ',') && !isListMark(word) &&
		l.right+needed >= max(l.column.right, p.right-(l.column.left-p.left))
}

func (l *line) isRow() bool {
	return l.width() > maxCharWidth*l.size*float64(utf8.RuneCountInString(l.text))
}

// isListMark reports whether a word is a bullet, or a label such as "3." or "b)".
func isListMark(word string) bool {
	last, _ := utf8.DecodeLastRuneInString(word)
	return utf8.RuneCountInString(word) <= 3 && (last == '.' || last == ')' || !unicode.IsLetter(last) && !unicode.IsDigit(last) && last != ',')
}

// endsSentence reports whether a sentence ends between two texts. It goes by their words alone, so that
// the answer is the same wherever the lines break.
func endsSentence(before, after string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, `"'“‘«(`))
	word := strings.TrimRight(before[strings.LastIndexByte(before, ' ')+1:], `"'”’»)`)
	last, size := utf8.DecodeLastRuneInString(word)
	if !strings.ContainsRune(".!?。", last) || !unicode.IsLetter(first) || unicode.IsLower(first) {
		return false
	}
	initial, _ := utf8.DecodeRuneInString(word)
	stem := word[:len(word)-size]
	isAbbreviation := unicode.IsUpper(initial) && utf8.RuneCountInString(stem) <= 3 || unicode.IsLetter(initial) && strings.Contains(stem, ".") && len(stem) <= 5
	return last != '.' || !isAbbreviation
}

// add takes a line, and writes the sentences that end within it. The cells of a row stay together.
func (j *joiner) add(l *line, page int) {
	text, start := l.text, 0
	for i := 1; i < len(text) && !l.isRow(); i++ {
		if text[i] == ' ' && j.length+i-start >= minSentence && endsSentence(text[start:i], text[i+1:]) {
			j.pieces = append(j.pieces, piece{text[start:i], page})
			j.flush()
			start = i + 1
		}
	}
	j.pieces, j.length = append(j.pieces, piece{text[start:], page}), j.length+len(text)-start+1
}

func (j *joiner) flush() {
	for rest := j.pieces; len(rest) > 0; {
		j.w.Section = section(rest[0].page)
		text, used := rest[0].text, 1
		for ; used < len(rest) && (len(j.pieces) <= maxSentenceLines || strings.HasSuffix(text, string(softHyphen)) && used < maxSentenceLines); used++ {
			text = j.join(text, rest[used].text)
		}
		if last := rest[used-1].page; last != rest[0].page {
			j.w.Section = fmt.Sprintf("pages %d–%d", rest[0].page+1, last+1)
		}
		j.w.Add(maintext.Block{Text: strings.ReplaceAll(text, string(softHyphen), "-"), Kind: maintext.Printed})
		rest = rest[used:]
	}
	j.pieces, j.length = j.pieces[:0], 0
}

// join puts a word that was split together again. It keeps the hyphen of one that has it anyway.
func (j *joiner) join(before, after string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	if unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return before + after
	}
	stem := strings.TrimRight(before, "-"+string(softHyphen))
	if stem == before || strings.HasSuffix(stem, " ") {
		return before + " " + after
	}
	ending, _, _ := strings.Cut(after, " ")
	if !unicode.IsLower(first) || j.compounds[bare(stem[strings.LastIndexByte(stem, ' ')+1:]+"-"+ending)] {
		return stem + "-" + after
	}
	return stem + after
}

func compoundsIn(pages []page) map[string]bool {
	compounds := map[string]bool{}
	for _, p := range pages {
		for _, l := range p.lines {
			for word := range strings.FieldsSeq(l.text) {
				if strings.Contains(word, "-") {
					compounds[bare(word)] = true
				}
			}
		}
	}
	return compounds
}

func bare(word string) string { return strings.ToLower(strings.TrimFunc(word, unicode.IsPunct)) }
