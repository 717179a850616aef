package noise

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
)

// number is a sign, digits that may be grouped in threes, and a fraction.
var number = regexp.MustCompile(`^(-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:([.,' ])\d{3})+))(?:([.,])(\d+))?$`)

// mayHaveMoment spares most values the long pattern of dates and times.
var mayHaveMoment = regexp.MustCompile(`\d{4}|\d[./:hH-]\d`)

// SameNumber reports whether two texts are one number, as 1,200.50 and 1200,5 are. 1.200 may be either of
// two, so it is the same only as 1,200, which is how the other convention writes both.
func SameNumber(was, is string) bool { return valueOf(was) != "" && valueOf(was) == valueOf(is) }

// valueOf returns "" for what is no number.
func valueOf(text string) string {
	parts := number.FindStringSubmatch(change.Normalize(text))
	switch {
	case parts == nil || parts[2] != "" && parts[2] == parts[3]:
		return ""
	case parts[2] == "" && len(parts[4]) == 3 && len(strings.TrimPrefix(parts[1], "-")) <= 3 && strings.Trim(parts[1], "-0") != "":
		return parts[1] + "?" + parts[4]
	}
	return strings.ReplaceAll(parts[1], parts[2], "") + "." + strings.TrimRight(parts[4], "0")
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
