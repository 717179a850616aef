package template

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	gotemplate "text/template"
)

// number reads a value as one. Attributes are text, so a price is a number only by its digits.
func number(value any) (float64, bool) {
	n, err := strconv.ParseFloat(show(value), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// comparisons replace those of text/template, which would order "9" after "10", and refuse to compare 19.99 with 30.
func comparisons() gotemplate.FuncMap {
	ordering := func(wanted ...int) func(a, b any) bool {
		return func(a, b any) bool {
			x, isX := number(a)
			y, isY := number(b)
			switch {
			case isX && isY:
				return slices.Contains(wanted, cmp.Compare(x, y))
			case isX || isY || a == nil || b == nil:
				return false
			}
			return slices.Contains(wanted, strings.Compare(show(a), show(b)))
		}
	}
	equal := func(a any, others ...any) bool {
		return slices.ContainsFunc(others, func(b any) bool {
			_, textA := a.(string)
			_, textB := b.(string)
			return show(a) == show(b) || (!textA || !textB) && ordering(0)(a, b) // "007" is not "7"
		})
	}
	return gotemplate.FuncMap{
		"lt": ordering(-1), "le": ordering(-1, 0), "gt": ordering(1), "ge": ordering(1, 0),
		"eq": equal, "ne": func(a, b any) bool { return !equal(a, b) },
	}
}

// numeral is text that printf takes for a number where its verb asks for one.
type numeral string

func asNumeral(value any) any {
	switch value.(type) {
	case string, json.Number:
		if _, ok := number(value); ok {
			return numeral(show(value))
		}
	}
	return value
}

func (n numeral) Format(out fmt.State, verb rune) {
	var value any = string(n)
	switch amount, _ := number(string(n)); verb {
	case 'f', 'e', 'g':
		value = amount
	case 'd':
		value = int64(math.Round(amount))
	}
	fmt.Fprintf(out, fmt.FormatString(out, verb), value)
}
