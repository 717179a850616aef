package source

import (
	"strings"
	"time"
	_ "time/tzdata" // CRON_TZ must work on machines without a zone database

	"github.com/gdgvda/cron"

	"github.com/freshet/freshet/internal/problem"
)

// cron parses the schedule, which is nil when it is off or learned.
func (s *Settings) cron() (cron.Schedule, error) {
	if s.Schedule == "" || s.Schedule == ScheduleOff {
		return nil, nil
	}
	parser, err := cron.NewDefaultParser(cron.StandardOptions)
	if err != nil {
		return nil, err
	}
	text := s.Schedule
	if period, found := strings.CutPrefix(text, "@every "); found {
		var d Duration
		if d.UnmarshalText([]byte(period)) == nil { // the parser knows no days or weeks
			text = "@every " + time.Duration(d).String()
		}
	}
	schedule, err := parser.Parse(text)
	if err != nil {
		return nil, errSchedule.With(s.Schedule, err)
	}
	return schedule, nil
}

// tidySchedule spells out a schedule that was typed in words: Off, daily, 2 hours.
func tidySchedule(typed string) string {
	text := strings.Join(strings.Fields(typed), " ")
	var period Duration
	switch word := strings.TrimPrefix(strings.ToLower(text), "@"); word {
	case ScheduleOff, "never":
		return ScheduleOff
	case "hourly", "daily", "weekly", "monthly", "yearly":
		return "@" + word
	}
	if period.UnmarshalText([]byte(strings.TrimPrefix(text, "@"))) == nil && period > 0 {
		return "@every " + period.String()
	}
	return text
}

// NextSlot returns the first time after a moment that the schedule names, in that moment's zone
// unless it names its own. It is false if the schedule is off or learned, or names no such time.
func (s *Settings) NextSlot(after time.Time) (time.Time, bool) {
	schedule, err := s.cron()
	if schedule == nil || err != nil {
		return time.Time{}, false
	}
	fields := strings.Fields(s.Schedule)
	if _, name, found := strings.Cut(fields[0], "TZ="); found {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return time.Time{}, false
		}
		after, fields = after.In(zone), fields[1:]
	}
	// A schedule for every hour follows the time that passes, and so runs through a repeated hour.
	if fields[0] == "@every" || fields[0] == "@hourly" || len(fields) > 1 && fields[1] == "*" {
		next := schedule.Next(after)
		return next, !next.IsZero()
	}
	// Any other follows the wall clock, which is read as UTC so that no hour is missing or repeated.
	onWall := Settings{Schedule: "CRON_TZ=UTC " + strings.Join(fields, " ")}
	if schedule, err = onWall.cron(); err != nil {
		return time.Time{}, false
	}
	for wall := schedule.Next(wallClock(after)); !wall.IsZero(); wall = schedule.Next(wall) {
		if next := atWallClock(wall, after.Location()); next.After(after) {
			return next, true
		}
	}
	return time.Time{}, false
}

func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// atWallClock returns the first moment when a zone's clocks show a time. One that summer time
// skips is taken as if the clocks had not been put forward yet.
func atWallClock(wall time.Time, zone *time.Location) time.Time {
	under := func(reference time.Time) time.Time {
		_, offset := reference.In(zone).Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	early, late := under(wall.Add(-time.Duration(Day))), under(wall.Add(time.Duration(Day)))
	if !wallClock(early).Equal(wall) && wallClock(late).Equal(wall) {
		return late
	}
	return early
}

// LongestDelay is the longest that a change can go unnoticed while runs keep to the schedule: the
// longest window, and then the longest wait for a run. It is false when the schedule is off.
func (s *Settings) LongestDelay(now time.Time) (Duration, bool) {
	gap, scheduled := s.longestGap(now)
	switch {
	case s.Schedule == "":
		return s.RevisitMax, true
	case !scheduled:
		return 0, false
	case s.Kind != Site:
		return gap, true
	}
	return s.RevisitMax + gap, true
}

// SpareDelay returns the longest delay for a site with this many pages, if spare checks cover them all and make it
// shorter than LongestDelay. Otherwise it returns 0.
func (s *Settings) SpareDelay(now time.Time, pages int) Duration {
	gap, scheduled := s.longestGap(now)
	if !scheduled || s.Kind != Site || s.SpareChecks == 0 || pages > s.SpareChecks {
		return 0
	}
	delay := max((s.RevisitMin+gap-1)/gap, 1) * gap // the first run that finds the shortest wait over
	if runs := int((Day + delay - 1) / delay); pages*runs > s.SpareChecks {
		delay = max(delay, Day) // the day's first runs use the allowance up
	}
	if delay >= s.RevisitMax+gap {
		return 0
	}
	return delay
}

// longestGap returns the longest wait for a scheduled run, if there is a schedule.
func (s *Settings) longestGap(now time.Time) (Duration, bool) {
	schedule, err := s.cron()
	if err != nil || schedule == nil {
		return 0, false
	}
	const runsAhead = 64
	var gap time.Duration
	run := schedule.Next(now.UTC()) // summer time would add an hour twice a year
	for range runsAhead {
		next := schedule.Next(run)
		gap = max(gap, next.Sub(run))
		run = next
	}
	return Duration(gap), gap > 0
}

var errSchedule = problem.Define(problem.Invalid, "bad_schedule",
	problem.Text{EN: "{--schedule} {1:q}: {2}", IT: "{--schedule} {1:q}: {2}", RU: "{--schedule} {1:q}: {2}"},
	problem.Remedy{
		EN: "give five cron fields such as '0 2 * * *', '@every 10m' or 'off'",
		IT: "indica cinque campi cron come '0 2 * * *', oppure '@every 10m' o 'off'",
		RU: "укажите пять полей cron, например '0 2 * * *', либо '@every 10m' или 'off'",
	})
