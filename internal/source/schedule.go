package source

import (
	"time"
	_ "time/tzdata" // CRON_TZ must work on machines without a zone database

	"github.com/gdgvda/cron"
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
	schedule, err := parser.Parse(s.Schedule)
	if err != nil {
		return nil, Invalidf("--schedule %q: %w; give five cron fields such as '0 2 * * *', '@every 10m' or 'off'", s.Schedule, err)
	}
	return schedule, nil
}

// LongestDelay is the longest that a change can go unnoticed while runs keep to the schedule: the
// longest window, and then the longest wait for a run. It is false when the schedule is off.
func (s *Settings) LongestDelay(now time.Time) (Duration, bool) {
	schedule, err := s.cron()
	if err != nil || s.Schedule == ScheduleOff {
		return 0, false
	}
	if schedule == nil {
		return s.RevisitMax, true
	}
	const runsAhead = 64
	var gap time.Duration
	run := schedule.Next(now)
	for range runsAhead {
		next := schedule.Next(run)
		gap = max(gap, next.Sub(run))
		run = next
	}
	if s.Kind != Site {
		return Duration(gap), true
	}
	return s.RevisitMax + Duration(gap), true
}
