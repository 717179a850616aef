package noise

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract/when"
)

// moment is a date, a time of day or both, as a text has it.
type moment struct {
	// days are the dates that it can mean: 03/04/2026 has two.
	days []time.Time
	// clock is the time of day, or negative.
	clock time.Duration
	// weekday and zone are "" unless they are written out. The first has two letters.
	weekday, zone string
	// shape is its spelling without its figures and its month.
	shape string
}

// slack is how far a server's clock may be from the time of a fetch.
const slack = 2 * time.Minute

var (
	unixTime  = regexp.MustCompile(`\b\d{10}(?:\.\d+|(?:\d{3}){1,3})?\b`)
	figures   = regexp.MustCompile(`\d+`)
	monthName = regexp.MustCompile(`\pL{3,}`)
	clockPart = regexp.MustCompile(`(\d\d?)[:h](\d\d)(?::(\d\d))?(?:[.,](\d+))?(?: ?([ap])\.?m)?`)
	zonePart  = regexp.MustCompile(`(?:z|utc|gmt|[a-z]{1,2}[sde]t)\b|[+-]\d\d:?\d\d`)
	// zoneSpellings gives UTC one name, and an offset one form.
	zoneSpellings = strings.NewReplacer("utc", "z", "gmt", "z", "+00:00", "z", "+0000", "z", ":", "")
	// joined finds two words that only their style sets apart: "2026By".
	joined  = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)
	numeric = regexp.MustCompile(`^(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)$`)
)

// momentsIn returns the moments in a text, and the text around them.
func momentsIn(text string) (moments []moment, rest string) {
	rest = words.Pattern("moment").ReplaceAllStringFunc(strings.ToLower(change.Normalize(text)), func(found string) string {
		m := moment{clock: -1, shape: monthName.ReplaceAllString(figures.ReplaceAllString(found, "0"), "a")}
		if date := words.Pattern("calendarDate").FindString(found); date != "" {
			if m.days = daysOf(date); len(m.days) == 0 {
				return found
			}
			found = strings.Replace(found, date, "", 1)
			if weekday := words.Pattern("weekday").FindString(found); weekday != "" {
				m.weekday = weekday[:2]
			}
		}
		if parts := clockPart.FindStringSubmatch(found); parts != nil {
			m.clock, m.zone = clockOf(parts), zoneSpellings.Replace(zonePart.FindString(found[strings.Index(found, parts[0])+len(parts[0]):]))
		}
		moments = append(moments, m)
		return mask
	})
	return moments, rest
}

func daysOf(date string) (days []time.Time) {
	spellings := []string{date}
	if parts := numeric.FindStringSubmatch(date); parts != nil {
		year := parts[3]
		if len(year) == 2 {
			year = "20" + year
		}
		spellings = []string{year + "-" + parts[1] + "-" + parts[2], year + "-" + parts[2] + "-" + parts[1]}
	}
	for _, spelling := range spellings {
		if day, ok := when.Parse(spelling); ok {
			days = append(days, day)
		}
	}
	return days
}

func clockOf(parts []string) (clock time.Duration) {
	for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second} {
		n, _ := strconv.Atoi(parts[i+1])
		if i == 0 && parts[5] != "" {
			n = n%12 + 12*strings.Count(parts[5], "p")
		}
		clock += time.Duration(n) * unit
	}
	fraction, _ := time.ParseDuration("0." + parts[4] + "s")
	return clock + fraction
}

// sameAround returns the moments of two texts, if the texts differ in nothing else.
func sameAround(was, is string) (before, after []moment, ok bool) {
	before, restBefore := momentsIn(was)
	after, restAfter := momentsIn(is)
	return before, after, len(before) > 0 && restBefore == restAfter && len(before) == len(after)
}

// Respelled reports whether two texts differ only in the format of their dates and times.
func Respelled(was, is string) bool {
	before, after, ok := sameAround(was, is)
	return ok && slices.EqualFunc(before, after, func(a, b moment) bool {
		if a.contradicts(b) {
			return false
		}
		if a.shape == b.shape { // then 03/04 is not 04/03
			return a.clock == b.clock && slices.Equal(a.days, b.days)
		}
		return a.clock == b.clock && (len(a.days)+len(b.days) == 0 || slices.ContainsFunc(a.days, func(day time.Time) bool { return slices.Contains(b.days, day) }))
	})
}

// contradicts reports whether both moments name a weekday or a zone, and not the same.
func (m moment) contradicts(other moment) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(m.weekday, other.weekday) || differ(m.zone, other.zone)
}

// Canonical returns a text in lower case, with one word for each of its dates however that is spelled.
func Canonical(text string) string {
	return words.Pattern("calendarDate").ReplaceAllStringFunc(strings.ToLower(joined.ReplaceAllString(change.Normalize(text), "$1 $2")), func(date string) string {
		if days := daysOf(date); len(days) > 0 {
			return eitherWay(days[0])
		}
		return date
	})
}

// eitherWay spells a date alike whichever of its day and its month comes first.
func eitherWay(date time.Time) string {
	day, month := date.Day(), int(date.Month())
	return fmt.Sprintf(" %d:%d:%d ", date.Year(), min(day, month), max(day, month))
}

// TracksFetch reports whether two texts differ only in showing the times at which they were fetched.
func TracksFetch(was, is string, then, now time.Time) bool {
	if before, after := withoutUnixTime(was, then), withoutUnixTime(is, now); before == after {
		return was != is
	}
	before, after, ok := sameAround(was, is)
	for i := 0; ok && i < len(before); i++ {
		a, b := before[i], after[i]
		if a.clock == b.clock && slices.Equal(a.days, b.days) {
			ok = !a.contradicts(b)
			continue
		}
		// People choose round times, and runs start at round times.
		round := a.clock%(5*time.Minute) == 0 && b.clock%(5*time.Minute) == 0 && len(b.days) == 0
		ok = !round && slices.ContainsFunc(a.zones(then), func(zone int) bool { return slices.Contains(b.zones(now), zone) })
	}
	return ok
}

// withoutUnixTime masks the seconds, or their fractions, since 1970 that are about the time given.
func withoutUnixTime(text string, at time.Time) string {
	return unixTime.ReplaceAllStringFunc(text, func(found string) string {
		if seconds, _ := strconv.ParseInt(found[:10], 10, 64); time.Unix(seconds, 0).Sub(at).Abs() <= slack {
			return mask
		}
		return found
	})
}

// zones returns the time zones, in half hours from UTC, in which a moment is about the time given.
func (m moment) zones(at time.Time) (zones []int) {
	for zone := -24; zone <= 28; zone++ {
		local := at.UTC().Add(time.Duration(zone) * 30 * time.Minute)
		day := local.Truncate(24 * time.Hour)
		if (len(m.days) == 0 || slices.ContainsFunc(m.days, day.Equal)) && (m.clock < 0 || (local.Sub(day)-m.clock).Abs() <= slack) {
			zones = append(zones, zone)
		}
	}
	return zones
}

// IsStamp reports whether two texts differ only in when their page was last updated. The label may be the block above.
func IsStamp(was, is, above string, now time.Time) bool {
	const maxBareWords = 3
	_, after, ok := sameAround(was, is)
	_, rest := momentsIn(is)
	if len(change.Terms(rest)) == 0 {
		rest = strings.ToLower(above)
	}
	// A sentence about a day to come is an announcement.
	ahead := slices.ContainsFunc(after, func(m moment) bool { return len(m.days) > 0 && m.days[0].After(now) })
	length := len(change.Terms(rest))
	return ok && (length <= maxBareWords || length <= maxLabelWords && !ahead) && words.Pattern("updateLabel").MatchString(rest)
}

// SaysWhenSaved recognises a line such as "Last modified: 4 May 2026 10:41 by Ann".
func SaysWhenSaved(text string) bool {
	moments, rest := momentsIn(text)
	return len(moments) == 1 && len(moments[0].days) > 0 && len(change.Terms(rest)) <= maxLabelWords && words.Pattern("saved").MatchString(rest)
}
