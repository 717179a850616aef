package query

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The signs that phones and word processors put in place of ours.
const (
	dashes      = "-–—"
	comparators = "≤≥≠"
)

var (
	// A comma is a decimal one unless it could part thousands, as in 1,299.
	decimalComma = regexp.MustCompile(`^[+-]?(\d+,(\d{1,2}|\d{4,})|0,\d+|\d{1,3}([.'’]\d{3})+,\d+)$`)
	groupedPoint = regexp.MustCompile(`^[+-]?\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,}|(['’]\d{3})+(\.\d+)?)$`)
	// pointOrThousands is read as a decimal, though many countries write a thousand so.
	pointOrThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
	// spacedThousands is read as a number and a word, as "< 900 256" may ask for a phone's memory.
	spacedThousands = regexp.MustCompile(`^[1-9]\d{0,2} \d{3}([.,]\d+)?$`)
	currencyWord    = regexp.MustCompile(`(?i)^(eur|euros?|usd|dollars?|gbp|chf|rub|евро|р|руб|рублей)\.?$`)
	// loneCurrency is a sign that stands apart from its number.
	loneCurrency = regexp.MustCompile(`^\s*\p{Sc}(\s+|$|\))`)
)

// plainNumber writes a number as people type it, such as €19,99, as queries have it. Any other text stays as it is.
func plainNumber(typed string) string {
	text := strings.TrimFunc(strings.Replace(typed, "−", "-", 1), func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) })
	switch {
	case decimalComma.MatchString(text):
		text = strings.NewReplacer(".", "", "'", "", "’", "", ",", ".").Replace(text)
	case groupedPoint.MatchString(text):
		text = strings.NewReplacer(",", "", "'", "", "’", "").Replace(text)
	}
	if _, ok := readDecimal(text); !ok {
		return typed
	}
	return text
}

// plainAmount does the same for the least move, which may be a share.
func plainAmount(typed string) string {
	if number, isShare := strings.CutSuffix(strings.TrimSpace(typed), "%"); isShare {
		return plainNumber(number) + "%"
	}
	return plainNumber(typed)
}

// skipCurrency passes over the sign in "€ 30" or "30 €".
func (p *parser) skipCurrency() {
	if rest := strings.TrimLeftFunc(p.rest(), unicode.IsSpace); unicode.Is(unicode.Sc, firstRune(rest)) {
		p.at += len(strings.TrimSuffix(loneCurrency.FindString(p.rest()), ")"))
	}
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// takeComparison reads the operator that follows a word, if one does.
func (p *parser) takeComparison(word string) (Op, bool) {
	for _, op := range [...]Op{NotEqual, AtMost, AtLeast, Equal, Less, Greater} {
		if p.take(string(op)) {
			return op, true
		}
	}
	switch {
	case !isName(word):
	case p.take("≤"):
		return AtMost, true
	case p.take("≥"):
		return AtLeast, true
	case p.take("≠"):
		return NotEqual, true
	}
	return "", false
}
