package event

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Move is the change of one attribute. Messages and the dashboard tell the same moves, each in its own markup.
type Move struct {
	Name     string
	From, To []string
	// These are set for a price. Percent is how far its lowest value has moved, and 0 for under one per cent.
	FromCurrency, ToCurrency string
	Percent                  int
}

// IsPrice reports whether an attribute is a price.
func IsPrice(name string) bool { return strings.HasSuffix(name, "price") }

// Currency returns the currency of an attribute that is a price and has a value, or "".
func (a Attributes) Currency(name string) string {
	if !IsPrice(name) || len(a[name]) == 0 {
		return ""
	}
	return cmp.Or(a.First(name+"currency"), a.First("offerspricecurrency"), a.First("pricecurrency"))
}

// Moves returns the attributes that have changed, the prices first.
func (d *Data) Moves() []Move {
	before := Attributes{}
	maps.Copy(before, d.Attributes)
	maps.Copy(before, d.Previous)
	var prices, others []Move
	for _, name := range slices.Sorted(maps.Keys(d.Previous)) {
		m := Move{Name: name, From: before[name], To: d.Attributes[name], FromCurrency: before.Currency(name), ToCurrency: d.Attributes.Currency(name)}
		if !IsPrice(name) {
			others = append(others, m)
			continue
		}
		if m.FromCurrency == m.ToCurrency {
			m.Percent = percent(before.First(name), d.Attributes.First(name))
		}
		prices = append(prices, m)
	}
	return append(prices, others...)
}

// Share writes Percent with its sign, or returns "".
func (m Move) Share() string {
	if m.Percent == 0 {
		return ""
	}
	return strings.Replace(fmt.Sprintf("%+d%%", m.Percent), "-", "−", 1)
}

func percent(was, is string) int {
	from, _ := strconv.ParseFloat(was, 64)
	to, err := strconv.ParseFloat(is, 64)
	// Rounding towards zero never overstates a discount; the nudge keeps an exact tenth from becoming 9%.
	change := math.Trunc((to - from) / from * 100 * (1 + 1e-9))
	if err != nil || from <= 0 || !(math.Abs(change) < math.MaxInt32) {
		return 0
	}
	return int(change)
}
