package query

import (
	"cmp"
	"math/big"
	"strings"
	"time"
)

// maxNumberLength keeps the arithmetic on a page's numbers cheap. A longer one is text.
const maxNumberLength = 100

// decimal is a number of any precision, without leading or trailing zeros.
type decimal struct {
	negative        bool
	whole, fraction string
}

func readDecimal(text string) (decimal, bool) {
	if text == "" || len(text) > maxNumberLength {
		return decimal{}, false
	}
	negative := text[0] == '-'
	if negative || text[0] == '+' {
		text = text[1:]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return decimal{}, false
	}
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	return decimal{negative && len(whole)+len(fraction) > 0, whole, fraction}, true
}

func (d decimal) compare(other decimal) int {
	size := 1
	if d.negative == other.negative {
		size = cmp.Or(cmp.Compare(len(d.whole), len(other.whole)), strings.Compare(d.whole, other.whole), strings.Compare(d.fraction, other.fraction))
	}
	if d.negative {
		return -size
	}
	return size
}

func (d decimal) String() string {
	text := cmp.Or(d.whole, "0")
	if d.fraction != "" {
		text += "." + d.fraction
	}
	if d.negative {
		return "-" + text
	}
	return text
}

func (d decimal) rat() *big.Rat {
	r, _ := new(big.Rat).SetString(d.String()) // always a valid number
	return r
}

// movedBy reports whether two numbers are at least an amount apart: "50", or "10%" of the first.
func movedBy(from, to decimal, amount string) bool {
	amount, percent := strings.CutSuffix(amount, "%")
	size, _ := readDecimal(amount) // the parser has checked it
	least := size.rat()
	if percent {
		least.Mul(least, from.rat()).Abs(least).Quo(least, big.NewRat(100, 1))
	}
	move := new(big.Rat).Sub(from.rat(), to.rat())
	return move.Abs(move).Cmp(least) >= 0
}

// scale says what a quantity can be compared with.
type scale uint8

const (
	unordered scale = iota
	numbers
	dates
)

// quantity is a value read as a number or a date.
type quantity struct {
	scale  scale
	number decimal
	// day is a date's calendar day as it is written, whatever its zone.
	day     string
	timed   bool
	instant time.Time
}

func readQuantity(text string) quantity {
	if text == "" || text[0] > '9' {
		return quantity{}
	}
	if number, ok := readDecimal(text); ok {
		return quantity{scale: numbers, number: number}
	}
	const dayLength = len(time.DateOnly)
	if len(text) < dayLength || len(text) > 2*len(time.RFC3339) || text[4] != '-' || text[7] != '-' {
		return quantity{}
	}
	layouts := []string{time.DateOnly}
	if len(text) > dayLength {
		layouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z0700"}
		text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	}
	for _, layout := range layouts {
		if instant, err := time.Parse(layout, text); err == nil {
			return quantity{scale: dates, day: text[:dayLength], timed: len(text) > dayLength, instant: instant}
		}
	}
	return quantity{}
}

// compare orders a value against an operand of the same scale. An operand without a time is a whole day.
func (v *quantity) compare(operand *quantity) int {
	switch {
	case operand.scale == numbers:
		return v.number.compare(operand.number)
	case operand.timed:
		return v.instant.Compare(operand.instant)
	}
	return strings.Compare(v.day, operand.day)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return true
}
