package when

import (
	"strings"
	"time"
)

// parseDay reads a calendar date that has no time of day.
func parseDay(s string) (time.Time, bool) {
	var numbers []string
	var month time.Month
	for i, field := range compiled().field.FindAllString(s, -1) {
		named := monthNamed(field)
		switch {
		case field[0] >= '0' && field[0] <= '9':
			numbers = append(numbers, field)
		case named != 0:
			// The last one counts: "mar" is also Tuesday in French, Italian and Spanish.
			month = named
		case i == 0 && startsWithWeekday(s, field), isFiller(field):
		default:
			return time.Time{}, false
		}
	}
	switch {
	case month == 0 && len(numbers) == 1 && numbers[0] != s: // not a bare year
		return time.Time{}, false
	case month == 0:
		return numericDay(numbers, strings.Count(s, ".") >= 2)
	case len(numbers) == 1:
		return date(numbers[0], month, "1")
	case len(numbers) != 2:
		return time.Time{}, false
	case len(numbers[0]) == 4:
		return date(numbers[0], month, numbers[1])
	case len(numbers[1]) == 2:
		return date(withCentury(numbers[1]), month, numbers[0])
	}
	return date(numbers[1], month, numbers[0])
}

// startsWithWeekday takes a first word for a weekday, in any language, if a whole date follows it.
func startsWithWeekday(s, word string) bool {
	_, rest, _ := strings.Cut(s, word)
	return len(compiled().field.FindAllString(rest, 3)) == 3
}

// numericDay reads a date in figures alone. With the year last, only dots or a number above 12 tell
// the day from the month.
func numericDay(numbers []string, dotted bool) (time.Time, bool) {
	if len(numbers) == 0 || len(numbers) > 3 {
		return time.Time{}, false
	}
	if len(numbers[0]) == 4 {
		numbers = append(numbers, "1", "1")
		return date(numbers[0], time.Month(number(numbers[1])), numbers[2])
	}
	if len(numbers) == 3 {
		switch first, second := number(numbers[0]), number(numbers[1]); {
		case second > 12:
			return date(numbers[2], time.Month(first), numbers[1])
		case first > 12 || first == second || dotted:
			return date(numbers[2], time.Month(second), numbers[0])
		}
	}
	return time.Time{}, false
}

// withCentury follows RFC 5322 §4.3.
func withCentury(year string) string {
	if year < "50" {
		return "20" + year
	}
	return "19" + year
}

func date(year string, month time.Month, day string) (time.Time, bool) {
	if len(year) != 4 || len(day) > 2 {
		return time.Time{}, false
	}
	midnight := time.Date(number(year), month, number(day), 0, 0, 0, 0, time.UTC)
	return midnight, midnight.Month() == month && midnight.Day() == number(day)
}
