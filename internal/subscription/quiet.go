package subscription

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must work on machines without a zone database
)

const minutesADay = 24 * 60

var (
	timeOfDay = regexp.MustCompile(`^(\d{1,2})(?:[:.h]?(\d\d))?h?\s*(am|pm)?$`)
	until     = regexp.MustCompile(`\s*(-|–|—|−|\bto\b)\s*`)
)

// Quiet is the hours of each day in which people's messages wait. The zero value has none.
type Quiet struct {
	// from and to are minutes after midnight on the wall clock.
	from, to int
	zone     *time.Location
}

// ParseQuiet reads hours such as 22:00-07:00 or 10pm-7am, on the clocks of a zone.
func ParseQuiet(hours string, zone *time.Location) (q Quiet, ok bool) {
	ends := until.Split(strings.ToLower(strings.TrimSpace(hours)), -1)
	if len(ends) != 2 {
		return Quiet{}, false
	}
	from, fromOK := minuteOf(ends[0])
	to, toOK := minuteOf(ends[1])
	if !fromOK || !toOK || from == to {
		return Quiet{}, false
	}
	return Quiet{from, to, zone}, true
}

func minuteOf(text string) (int, bool) {
	parts := timeOfDay.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	hour, _ := strconv.Atoi(parts[1])
	minute, _ := strconv.Atoi(parts[2]) // 0 if there is none
	ok := minute < 60 && hour*60+minute <= minutesADay
	if half := parts[3]; half != "" {
		if ok, hour = ok && hour >= 1 && hour <= 12, hour%12; half == "pm" {
			hour += 12
		}
	}
	return (hour*60 + minute) % minutesADay, ok
}

func (q Quiet) String() string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", q.from/60, q.from%60, q.to/60, q.to%60)
}

// Holds reports whether the clocks show a quiet time at a moment.
func (q Quiet) Holds(at time.Time) bool {
	if q.from == q.to {
		return false
	}
	hour, minute, _ := at.In(q.zone).Clock()
	return (hour*60+minute-q.from+minutesADay)%minutesADay < (q.to-q.from+minutesADay)%minutesADay
}

// End returns the first moment from one on that is not quiet. It reads the clocks minute by minute, so an
// hour that they skip or repeat needs no rule of its own.
func (q Quiet) End(at time.Time) time.Time {
	for q.Holds(at) {
		at = at.Truncate(time.Minute).Add(time.Minute)
	}
	return at
}

// QuietHours returns the subscription's, in the process's zone unless it names one.
func (s *Subscription) QuietHours() Quiet {
	zone := time.Local
	if named, err := time.LoadLocation(s.Timezone); err == nil && s.Timezone != "" {
		zone = named
	}
	q, _ := ParseQuiet(s.Quiet, zone) // they were checked when they were given
	return q
}
