package noise

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
)

// number is a sign, digits that may be grouped in threes, and a fraction, with a currency on either side or a per cent sign.
var number = regexp.MustCompile(`^(\p{Sc})? ?(-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:([.,' ])\d{3})+))(?:([.,])(\d+))? ?([\p{Sc}%])?$`)

// mayHaveMoment spares most values the long pattern of dates and times.
var mayHaveMoment = regexp.MustCompile(`\d{4}|\d[./:hH-]\d|\d[/-]\pL`)

// SameNumber reports whether two texts are one number, as 1,200.50 and 1200,5 are. 1.200 may be either of
// two, so it is the same only as 1,200, which is how the other convention writes both.
func SameNumber(was, is string) bool {
	value := valueOf(was)
	return value != "" && value == valueOf(is)
}

// valueOf returns "" for what is no number.
func valueOf(text string) string {
	parts := number.FindStringSubmatch(change.Normalize(text))
	if parts == nil {
		return ""
	}
	unit, whole, grouping, point, fraction := parts[1]+parts[6], parts[2], parts[3], parts[4], parts[5]
	switch {
	case grouping != "" && grouping == point:
		return ""
	case grouping == "" && len(fraction) == 3 && len(strings.TrimPrefix(whole, "-")) <= 3 && strings.Trim(whole, "-0") != "":
		return whole + "?" + fraction + unit
	}
	return strings.ReplaceAll(whole, grouping, "") + "." + strings.TrimRight(fraction, "0") + unit
}

// Likeness is equal for any two values that SameNumber or Respelled accepts, so that one can be found among many.
func Likeness(value string) string {
	if number := valueOf(value); number != "" || !mayHaveMoment.MatchString(value) {
		return cmp.Or(number, value)
	}
	moments, key := momentsIn(value)
	for _, m := range moments {
		if key += m.clock.String(); len(m.days) > 0 {
			key += eitherWay(m.days[0])
		}
	}
	return key
}
