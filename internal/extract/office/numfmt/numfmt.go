// Package numfmt shows numbers and dates in the formats of spreadsheet cells (ECMA-376 §18.8.31). What a
// spreadsheet leaves to its reader's locale is English here, and a short date is 2026-03-31.
package numfmt

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxCode is the longest format that Excel takes.
const maxCode = 255

// General is the format of a cell that has none.
var General = &Format{}

// Format is a parsed format code.
type Format struct {
	// sections are for positive numbers, negative ones and zero, unless they have conditions.
	sections []section
}

type section struct {
	tokens []token
	// comparison is "", or one such as ">=" with its bound.
	comparison string
	bound      float64
	isDate     bool
}

// token is a text to show as it is, or a code such as "0", "%" or "yyyy".
type token struct {
	text   string
	isCode bool
}

// BuiltIn returns a format that a workbook names by its id alone (ECMA-376 §18.8.30).
func BuiltIn(id string) *Format {
	n, _ := strconv.Atoi(id)
	if n >= 27 && n <= 31 || n == 36 || n >= 50 && n <= 58 { // the dates of East Asian editions
		n = 14
	}
	return Parse(map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: "#,##0", 6: "#,##0", 7: "#,##0.00", 8: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00",
		14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
		22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
		41: "#,##0;(#,##0);-", 42: "#,##0;(#,##0);-", 43: "#,##0.00;(#,##0.00);-", 44: "#,##0.00;(#,##0.00);-", 45: "mm:ss", 46: "[h]:mm:ss",
		47: "mm:ss.0", 48: "0.0E+0",
	}[n])
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)"[^"]*"?|\[[^\]]*\]?|[\\_*].|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.`)
})

// Parse reads a format code. It makes something of any.
func Parse(code string) *Format {
	if code == "" || len(code) > 4*maxCode {
		return General
	}
	f := &Format{sections: []section{{}}}
	for _, text := range tokenPattern().FindAllString(code, -1) {
		s, lower := &f.sections[len(f.sections)-1], strings.ToLower(text)
		switch {
		case text == ";":
			f.sections = append(f.sections, section{})
		case text[0] == '"':
			s.tokens = append(s.tokens, token{text: strings.Trim(text, `"`)})
		case text[0] == '[':
			s.bracket(strings.Trim(text, "[]"))
		case text[0] == '\\':
			s.tokens = append(s.tokens, token{text: text[1:]})
		case text[0] == '*': // it fills the cell
		case text[0] == '_':
			s.tokens = append(s.tokens, token{text: " "})
		case strings.ContainsAny(lower[:1], "ymdhs") || lower == "am/pm" || lower == "a/p":
			s.tokens, s.isDate = append(s.tokens, token{lower, true}), true
		default:
			s.tokens = append(s.tokens, token{lower, true})
			if strings.Trim(text, "0#?.,%/@") != "" && lower != "general" && lower != "e+" && lower != "e-" {
				s.tokens[len(s.tokens)-1] = token{text: text}
			}
		}
	}
	return f
}

// bracket takes a currency, a condition or a unit of elapsed time. A colour or a locale shows nothing.
func (s *section) bracket(text string) {
	bound := strings.TrimLeft(text, "<=>")
	switch lower := strings.ToLower(text); {
	case text == "":
	case text[0] == '$':
		symbol, _, _ := strings.Cut(text[1:], "-")
		s.tokens = append(s.tokens, token{text: symbol})
	case bound != text:
		s.comparison = text[:len(text)-len(bound)]
		s.bound, _ = strconv.ParseFloat(bound, 64)
	case strings.Trim(lower, "hms") == "":
		s.tokens, s.isDate = append(s.tokens, token{"[" + lower, true}), true
	}
}

// Show returns a number as a cell of this format shows it. from1904 is true in a workbook that counts its days from that year.
func (f *Format) Show(number float64, from1904 bool) string {
	if len(f.sections) == 0 || math.IsNaN(number) || math.IsInf(number, 0) {
		return general(number)
	}
	s, signed := f.sectionFor(number)
	if s.isDate {
		return s.date(number, from1904)
	}
	text := strings.TrimSpace(s.number(math.Abs(number)))
	if signed && number < 0 && strings.ContainsAny(text, "123456789") {
		return "-" + text
	}
	return text
}

// sectionFor also reports whether a minus has to be added, which a section for negative numbers writes itself.
func (f *Format) sectionFor(number float64) (s *section, signed bool) {
	sections := f.sections[:min(len(f.sections), 3)]
	if last := sections[len(sections)-1].tokens; len(sections) > 1 && slices.Contains(last, token{"@", true}) {
		sections = sections[:len(sections)-1]
	}
	switch {
	case sections[0].comparison != "":
		for i := range sections {
			if s = &sections[i]; s.comparison == "" || strings.ContainsRune(s.comparison, rune("<=>"[cmp.Compare(number, s.bound)+1])) {
				break
			}
		}
		return s, s.comparison != "<" || s.bound != 0
	case number < 0 && len(sections) > 1:
		return &sections[1], false
	case number == 0 && len(sections) > 2:
		return &sections[2], false
	}
	return &sections[0], true
}

// general keeps the 15 digits that a spreadsheet does, which hides the error in 0.1+0.2.
func general(number float64) string {
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	if size := math.Abs(number); size >= 1e21 || size != 0 && size < 1e-9 {
		return strconv.FormatFloat(number, 'E', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
