// Package price reads prices as exact decimals: markup by the rules of schema.org, and text that
// people read by the habits of its language.
package price

import (
	"cmp"
	"strconv"
	"strings"
)

const (
	// maxText bounds the bytes searched for a price, and maxDigits the length of an amount.
	maxText   = 512
	maxDigits = 40
)

// Price is an amount of money.
type Price struct {
	// Amount is a plain decimal without leading or trailing zeros: "1499.9".
	Amount string
	// Symbol is the currency as it was written beside the amount, or "".
	Symbol string
	// Alone reports that the text holds no other word or number.
	Alone bool
}

// Locale is what is known about the place where a price was found. Any of it may be empty.
type Locale struct {
	// Language is a tag such as "de-CH".
	Language string
	// Currency is an ISO 4217 code.
	Currency string
}

// Markup reads a value that was written for programs, in which a point is always the decimal
// mark. A value that is not a plain number is read as Text.
func Markup(value string, in Locale) (Price, bool) {
	value = strings.TrimSpace(value)
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(value), "e")
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	shift, err := strconv.Atoi(exponent)
	digits := whole + fraction
	if !isDigits(digits) || scientific && err != nil {
		return Text(value, in)
	}
	// Shops write -1 for a price that they do not know.
	if value[0] == '-' || len(digits) > maxDigits || shift > maxDigits || shift < -maxDigits {
		return Price{}, false
	}
	point := len(whole) + shift
	digits = strings.Repeat("0", max(-point, 0)) + digits + strings.Repeat("0", max(point-len(digits), 0))
	point = max(point, 0)
	amount := decimal(digits[:point], digits[point:])
	return Price{Amount: amount, Alone: true}, len(amount) <= maxDigits
}

// Compare orders two amounts by value.
func Compare(a, b string) int {
	wholeA, fractionA, _ := strings.Cut(a, ".")
	wholeB, fractionB, _ := strings.Cut(b, ".")
	return cmp.Or(cmp.Compare(len(wholeA), len(wholeB)), cmp.Compare(wholeA, wholeB), cmp.Compare(fractionA, fractionB))
}

func decimal(whole, fraction string) string {
	whole = cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		return whole + "." + fraction
	}
	return whole
}

func isDigits(text string) bool { return text != "" && countDigits(text) == len(text) }

// countDigits returns the number of digits that text starts with.
func countDigits(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
