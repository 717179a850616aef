package numfmt

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// shape is what a section's codes ask of a number.
type shape struct {
	// whole, fraction and exponent hold the placeholders of each part, such as "##0".
	whole, fraction, exponent string
	grouped, scientific       bool
	// shift is the power of ten that percent signs and trailing commas multiply by.
	shift int
}

func isPlaceholder(t token) bool {
	return t.isCode && len(t.text) == 1 && strings.ContainsAny(t.text, "0#?")
}

func (s *section) shape() (sh shape) {
	part := &sh.whole
	for i, t := range s.tokens {
		switch {
		case !t.isCode:
		case isPlaceholder(t):
			*part += t.text
		case t.text == "." && part == &sh.whole:
			part = &sh.fraction
		case t.text[0] == 'e':
			part, sh.scientific = &sh.exponent, true
		case t.text == "%":
			sh.shift += 2
		case t.text == "," && i+1 < len(s.tokens) && isPlaceholder(s.tokens[i+1]):
			sh.grouped = true
		case t.text == "," && sh.whole != "":
			sh.shift -= 3
		}
	}
	return sh
}

// number shows one that is not negative. A vulgar fraction is shown as a decimal one.
func (s *section) number(number float64) string {
	sh := s.shape()
	if sh.whole != "" && slices.Contains(s.tokens, token{"/", true}) {
		return general(number)
	}
	power := 0
	if sh.scientific && number != 0 {
		power = int(math.Floor(math.Log10(number)))
	}
	whole, fraction := sh.digits(number, sh.shift-power)
	var out strings.Builder
	left := len(sh.whole)
	for _, t := range s.tokens {
		switch {
		case !t.isCode || t.text == "%" || t.text == "/":
			out.WriteString(t.text)
		case t.text == "general" || t.text == "@":
			out.WriteString(general(number))
		case isPlaceholder(t) && left > 0:
			// The first placeholder takes all the digits that the others have no room for.
			if left--; !sh.grouped {
				n := max(len(whole)-left, 0)
				out.WriteString(whole[:n])
				whole = whole[n:]
			} else if left == 0 {
				out.WriteString(grouped(whole))
			}
		case t.text == ".":
			if sh.whole == "" {
				out.WriteString(whole)
			}
			if fraction != "" {
				out.WriteString("." + fraction)
			}
			whole, fraction = "", ""
		case t.text[0] == 'e':
			fmt.Fprintf(&out, "E%+0*d", len(sh.exponent)+1, power)
		}
	}
	return out.String()
}

// digits rounds in decimal, as a spreadsheet does: 2.675 becomes 2.68, although its binary form is just below that.
func (sh shape) digits(number float64, shift int) (whole, fraction string) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(number, 'e', 14, 64), "e")
	power, _ := strconv.Atoi(exponent)
	exact, _ := new(big.Rat).SetString(mantissa + "e" + strconv.Itoa(power+shift))
	whole, fraction, _ = strings.Cut(exact.FloatString(len(sh.fraction)), ".")
	whole = strings.TrimLeft(whole, "0")
	whole = strings.Repeat("0", max(len(strings.TrimLeft(sh.whole, "#?"))-len(whole), 0)) + whole
	required := len(strings.TrimRight(sh.fraction, "#?"))
	return whole, fraction[:required] + strings.TrimRight(fraction[required:], "0")
}

func grouped(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
