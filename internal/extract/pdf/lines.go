package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"

	"github.com/freshet/freshet/internal/extract/file"
)

const (
	// softHyphen is what PDFium makes of a hyphen at the end of a line.
	softHyphen = '\x02'
	// wordGap is the least gap between words, in the height of their characters.
	wordGap = 0.15
	// maxChars bounds the characters of one page.
	maxChars = 1 << 20
)

// pageText is the characters of a page, as PDFium numbers them.
type pageText struct {
	document
	handle references.FPDF_TEXTPAGE
	chars  []rune
	// turns is how often the page has to be turned for most of its text to run level.
	turns int
}

// run is a stretch of characters on one line.
type run struct {
	from, to int
	box
	// size is the height of its characters, and base the y of the line that they stand on.
	size, base float64
}

// lines returns a page's lines in the order in which they are drawn, and its quarter turns.
func (d document) lines(p requests.Page) (lines []line, turns int, err error) {
	loaded, err := d.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p})
	if err != nil {
		return nil, 0, err
	}
	t := pageText{document: d, handle: loaded.TextPage}
	if err := t.load(); err != nil {
		return nil, 0, err
	}
	var runsOf [][]run
	// PDFium's own ends of lines are hints: it can put one after every character.
	for runs := t.runs(); len(runs) > 0; {
		l, n := line{box: runs[0].box, size: runs[0].size}, 1
		for ; n < len(runs) && runs[n].continues(&runs[n-1]); n++ {
			l.box, l.size = l.union(runs[n].box), max(l.size, runs[n].size)
		}
		if slices.ContainsFunc(t.chars[runs[0].from:runs[n-1].to], isRightToLeft) {
			l.text = t.spellBothWays(runs[0].from, runs[n-1].to, l.size)
		} else {
			l.text = spell(slices.Concat(t.fromLeft(runs[:n], l.size)...))
		}
		lines, runsOf, runs = append(lines, l), append(runsOf, runs[:n]), runs[n:]
	}
	t.findCells(lines, runsOf)
	_, err = d.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return lines, t.turns, err
}

func (t *pageText) load() error {
	count, err := t.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.handle})
	if err != nil || count.Count < 0 || count.Count > maxChars {
		return cmp.Or[error](err, file.ErrText)
	}
	if count.Count == 0 {
		return nil
	}
	// One call gives the text, but its characters can be told by their numbers only if it leaves none out.
	if all, err := t.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: t.handle, Count: count.Count}); err == nil {
		if t.chars = []rune(strings.ReplaceAll(all.Text, "\uFFFE", string(softHyphen))); len(t.chars) == count.Count {
			return nil
		}
	}
	t.chars = make([]rune, count.Count)
	request := requests.FPDFText_GetUnicode{TextPage: t.handle}
	for request.Index = range t.chars {
		char, err := t.FPDFText_GetUnicode(&request)
		if err != nil {
			return err
		}
		t.chars[request.Index] = rune(char.Unicode)
	}
	return nil
}

// runs cuts the characters at PDFium's ends of lines, and settles which way up the page is.
func (t *pageText) runs() (runs []run) {
	open := false
	for i, c := range t.chars {
		if isDrawn(c) && !open {
			runs, open = append(runs, run{from: i}), true
		}
		if isDrawn(c) {
			runs[len(runs)-1].to = i + 1
		}
		open = open && c != '\n' && c != softHyphen
	}
	var byTurns [4]int
	for _, r := range runs {
		if char, err := t.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: t.handle, Index: r.from}); err == nil {
			byTurns[int(math.Round(float64(char.CharAngle)/(math.Pi/2)))&3] += r.to - r.from
		}
	}
	t.turns = slices.Index(byTurns[:], slices.Max(byTurns[:]))
	for i, r := range runs {
		runs[i] = t.measure(r.from, r.to)
	}
	return runs
}

func isDrawn(c rune) bool { return c > ' ' || c == softHyphen }

// measure goes by a few characters, as asking for each would double the time of reading. The first and
// the last are not enough: in some fonts a character's box is only as high as its ink.
func (t *pageText) measure(from, to int) run {
	r := run{from: from, to: to, box: t.charBox(from)}
	r.size, r.base = r.height(), r.bottom
	for i := to - 1; i > from; i -= (to-from)/4 + 1 {
		if isDrawn(t.chars[i]) {
			char := t.charBox(i)
			r.box, r.size = r.union(char), max(r.size, char.height())
		}
	}
	if at, found := t.origin(from); found {
		r.left, r.base = min(r.left, at.left), at.top
	}
	return r
}

// charBox is empty for a character that has no place.
func (t *pageText) charBox(index int) box {
	char, err := t.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.handle, Index: index})
	if err != nil {
		return box{}
	}
	return boxOf(char.Rect).turned(t.turns)
}

// continues reports whether a run is on the same line as the one before, as a raised or lowered one is too.
func (r *run) continues(before *run) bool {
	small, large := min(r.size, before.size), max(r.size, before.size)
	shift := math.Abs(r.base - before.base)
	return shift < small/5 || shift < large/2 && large < 2*small
}

// fromLeft returns the text of the runs of a line from left to right, with a space for each gap.
func (t *pageText) fromLeft(runs []run, size float64) (texts [][]rune) {
	runs = slices.SortedStableFunc(slices.Values(runs), func(a, b run) int { return cmp.Compare(a.left, b.left) })
	before := runs[0]
	for _, r := range runs {
		if r.left-before.right > wordGap*size || r.from == before.to+1 && t.chars[before.to] == ' ' {
			texts = append(texts, []rune{' '})
		} else if r.from != before.from {
			if mark := t.between(before.to-1, r.from, size); len(mark) > 0 {
				texts = append(texts, mark)
			}
		}
		texts, r.right = append(texts, t.numbersApart(r.from, r.to, size)), max(r.right, before.right)
		before = r
	}
	return texts
}

// numbersApart returns some characters, with raised and lowered digits kept from joining those beside them.
func (t *pageText) numbersApart(from, to int, size float64) (chars []rune) {
	isFigure := func(c rune) bool { return '0' <= c && c <= '9' || c == '.' || c == ',' || c == '-' || c == '−' }
	for start := from; start < to; start++ {
		if !unicode.IsDigit(t.chars[start]) {
			continue
		}
		last := start
		for i := start; i < to && isFigure(t.chars[i]); i++ {
			if unicode.IsDigit(t.chars[i]) {
				last = i
			}
		}
		// Nearly every number is level, which its two ends show.
		if last > start && t.rise(start, last, size) != 0 {
			for i := start + 1; i <= last; i++ {
				chars, from = append(append(chars, t.chars[from:i]...), t.between(i-1, i, size)...), i
			}
		}
		start = last
	}
	return append(chars, t.chars[from:to]...)
}

// between returns what has to stand between two characters that follow each other.
func (t *pageText) between(a, b int, size float64) []rune {
	before, after := string(t.chars[max(a-1, 0):a+1]), string(t.chars[b:min(b+2, len(t.chars))])
	if file.Between(before, after, 0, 1) == "" {
		return nil
	}
	rise := t.rise(a, b, size)
	if rise != 0 && t.charBox(a).height() < t.charBox(b).height() { // it is the first that is off the line
		return []rune(file.Between(before, after, -rise, 0))
	}
	return []rune(file.Between(before, after, 0, rise))
}

// rise compares the lines that two characters stand on.
func (t *pageText) rise(a, b int, size float64) int {
	first, _ := t.origin(a)
	second, _ := t.origin(b)
	if math.Abs(first.top-second.top) < size/10 {
		return 0
	}
	return cmp.Compare(first.top, second.top)
}

func (t *pageText) origin(index int) (at box, found bool) {
	origin, err := t.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: t.handle, Index: index})
	if err != nil {
		return box{}, false
	}
	return box{origin.X, -origin.Y, origin.X, -origin.Y}.turned(t.turns), true
}

func isRightToLeft(c rune) bool {
	if c < 0x590 {
		return false
	}
	properties, _ := bidi.LookupRune(c)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

func isLeftToRight(c rune) bool {
	return !isRightToLeft(c) && (unicode.IsLetter(c) || unicode.IsDigit(c))
}

// spellBothWays reads a line with Hebrew or Arabic in it from where its glyphs stand, as they may be drawn in any order.
func (t *pageText) spellBothWays(from, to int, size float64) string {
	var glyphs []run
	for i := from; i < to; i++ {
		if !isDrawn(t.chars[i]) {
			continue
		}
		// Of glyphs that were shaped together, one has the text of all and the others have none.
		if unmapped, err := t.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: t.handle, Index: i}); err == nil && unmapped.HasUnicodeMapError {
			continue
		}
		// The letters of one glyph, and a word that runs from the left, stay as PDFium has them.
		g, n := t.measure(i, i+1), len(glyphs)-1
		if n >= 0 && glyphs[n].to == i && (glyphs[n].box == g.box || isLeftToRight(t.chars[i-1]) && isLeftToRight(t.chars[i])) {
			glyphs[n].to, glyphs[n].box = i+1, glyphs[n].union(g.box)
		} else {
			glyphs = append(glyphs, g)
		}
	}
	if len(glyphs) == 0 {
		return ""
	}
	return spell(slices.Concat(inLogicalOrder(t.fromLeft(glyphs, size))...))
}

// inLogicalOrder turns glyphs as they stand into the order of reading. The line runs the way that most of
// its letters do, and a stretch that runs the other way is turned within it.
func inLogicalOrder(glyphs [][]rune) [][]rune {
	leftToRight := func(glyph []rune) bool { return slices.ContainsFunc(glyph, isLeftToRight) }
	rightToLeft := func(glyph []rune) bool { return !leftToRight(glyph) && slices.ContainsFunc(glyph, isRightToLeft) }
	balance := 0
	for _, c := range slices.Concat(glyphs...) {
		if isRightToLeft(c) {
			balance++
		} else if unicode.IsLetter(c) {
			balance--
		}
	}
	along, against := leftToRight, rightToLeft
	if balance >= 0 {
		slices.Reverse(glyphs)
		along, against = against, along
	}
	for i := 0; i < len(glyphs); i++ {
		if !against(glyphs[i]) {
			continue
		}
		last := i
		for j := i; j < len(glyphs) && !along(glyphs[j]); j++ {
			if against(glyphs[j]) {
				last = j
			}
		}
		slices.Reverse(glyphs[i : last+1])
		i = last
	}
	return glyphs
}

// spell returns the text of some characters. A ligature or a joined Arabic form becomes its letters.
func spell(chars []rune) string {
	var text strings.Builder
	for i := 0; i < len(chars); i++ {
		switch c := chars[i]; {
		case utf16.IsSurrogate(c) && i+1 < len(chars):
			text.WriteRune(utf16.DecodeRune(c, chars[i+1]))
			i++
		case !isDrawn(c) && !unicode.IsSpace(c):
		case '\uFB00' <= c && c <= '\uFEFC':
			text.WriteString(norm.NFKC.String(string(c)))
		default:
			text.WriteRune(c)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}
