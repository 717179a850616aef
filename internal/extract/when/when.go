// Package when reads the dates that publishers write: RFC 822, ISO 8601, and what people and
// programs make of them. It never consults the machine's zone or clock.
package when

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// maxLength is well above the longest spelling of a date, JavaScript's.
const maxLength = 128

type patterns struct{ compact, comment, clock, field *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		compact: regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:t?(\d\d):?(\d\d):?(\d\d)?(\D.*)?)?$`),
		comment: regexp.MustCompile(`([+-]\d\d:?\d\d|gmt|utc|z) ?(?:\(.*\)|\[.*\])$`),
		clock: regexp.MustCompile(`(?:^|[ ,t-])(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,]\d+)?)?(?: ?([ap])\.?m\b\.?)?` +
			`(?: ?\(?([a-z][a-z/]*)\)?)?(?: ?([+-])(\d\d??):?(\d\d)?(?:z| [a-z]{3,5}$)?)?(?:,? |$)`),
		field: regexp.MustCompile(`\d+|[\pL\pM]+`),
	}
})

// Parse returns the moment that s names, in UTC and to the second. A date without a zone is taken
// as UTC. It reports false rather than guess: for 01/02/2026, an unknown zone, or 30 February.
func Parse(s string) (time.Time, bool) {
	if moment, err := time.Parse(time.RFC3339, s); err == nil {
		return inRange(moment.Truncate(time.Second))
	}
	s = strings.ToLower(strings.Join(strings.Fields(s), " "))
	if len(s) > maxLength {
		return time.Time{}, false
	}
	if moment, ok := unixTime(s); ok {
		return inRange(moment)
	}
	rest, sinceMidnight, ok := cutClock(expand(s))
	if !ok {
		return time.Time{}, false
	}
	day, ok := parseDay(rest)
	if !ok {
		return time.Time{}, false
	}
	return inRange(day.Add(sinceMidnight))
}

// inRange refuses what RFC 3339 cannot write, and the year 1, which programs print for "no date".
func inRange(moment time.Time) (time.Time, bool) {
	if moment = moment.UTC(); moment.Year() > 1 && moment.Year() <= 9999 {
		return moment, true
	}
	return time.Time{}, false
}

// unixTime reads seconds or milliseconds since 1970, for the years 2001 to 2033. Later ones would
// look like a date without separators.
func unixTime(s string) (time.Time, bool) {
	if _, err := strconv.ParseUint(s, 10, 64); err != nil || s[0] != '1' || len(s) != 10 && len(s) != 13 {
		return time.Time{}, false
	}
	return time.Unix(int64(number(s[:10])), 0), true
}

// expand gives 20260714T093000Z its separators, and drops a remark that follows the zone.
func expand(s string) string {
	if m := compiled().compact.FindStringSubmatch(s); m != nil {
		s = m[1] + "-" + m[2] + "-" + m[3]
		if m[4] != "" {
			s += " " + strings.TrimSuffix(m[4]+":"+m[5]+":"+m[6], ":") + m[7]
		}
	}
	return compiled().comment.ReplaceAllString(s, "$1")
}

// cutClock takes the time of day and its zone out of s, and returns them as the time since midnight UTC.
func cutClock(s string) (rest string, sinceMidnight time.Duration, ok bool) {
	m := compiled().clock.FindStringSubmatch(s)
	if m == nil {
		return s, 0, !strings.Contains(s, ":")
	}
	rest = strings.Replace(s, m[0], " ", 1)
	hour, minute, second := number(m[1]), number(m[2]), number(m[3])
	switch {
	case m[4] == "p" && hour < 12:
		hour += 12
	case m[4] == "a" && hour == 12:
		hour = 0
	}
	isEndOfDay := hour == 24 && minute == 0 && second == 0
	if hour > 23 && !isEndOfDay || minute > 59 || second > 60 || strings.Contains(rest, ":") {
		return "", 0, false
	}
	offset, ok := zoneOffset(m[5])
	if sign, hours, minutes := m[6], number(m[7]), number(m[8]); sign != "" {
		offset, ok = hours*60+minutes, hours <= 14 && minutes <= 59
		if sign == "-" {
			offset = -offset
		}
	}
	return rest, time.Duration((hour*60+minute-offset)*60+second) * time.Second, ok
}

// number reads digits that a pattern has matched; an absent group is 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
