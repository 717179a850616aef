package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/schedule"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

func site(t *testing.T, cron string) *source.Source {
	t.Helper()
	address, _ := weburl.Parse("https://example.org/")
	s, err := source.New(address, source.Choices{Schedule: &cron})
	if err != nil {
		t.Fatal(err)
	}
	return &s
}

func at(t *testing.T, text, zone string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	moment, parseErr := time.Parse(time.RFC3339, text)
	if err != nil || parseErr != nil {
		t.Fatal(err, parseErr)
	}
	return moment.In(location)
}

func TestSummerTimeNeitherSkipsNorDoubles(t *testing.T) {
	for _, c := range []struct{ cron, zone, from, want string }{
		{"0 2 * * *", "Europe/Rome", "2027-03-27T12:00:00Z", "28 01:00, 29 00:00, 30 00:00"},
		{"30 2 * * *", "Europe/Rome", "2027-10-30T12:00:00Z", "31 00:30, 01 01:30, 02 01:30"},
		{"30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "07 05:30, 08 06:30, 09 06:30"},
		{"0 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "14 07:00, 15 06:00, 16 06:00"},
		{"@daily", "America/Santiago", "2027-09-04T12:00:00Z", "05 04:00, 06 03:00, 07 03:00"},
		{"CRON_TZ=Europe/Rome 0 2 * * *", "Asia/Tokyo", "2027-03-27T12:00:00Z", "28 01:00, 29 00:00, 30 00:00"},
		{"0 2,3 * * *", "Europe/Rome", "2027-03-27T12:00:00Z", "28 01:00, 29 00:00, 29 01:00"},
		{"30 * * * *", "Europe/Rome", "2027-10-31T00:00:00Z", "31 00:30, 31 01:30, 31 02:30"},
		{"@every 90m", "Europe/Rome", "2027-10-31T00:00:00Z", "31 01:30, 31 03:00, 31 04:30"},
	} {
		s, now := site(t, c.cron), at(t, c.from, c.zone)
		var got []string
		for range 3 {
			plan, _ := schedule.Next(s, &source.ScheduleState{Started: now.UTC(), Finished: now.UTC()}, now)
			now, got = plan.At.In(now.Location()), append(got, plan.At.UTC().Format("02 15:04"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s in %s: %v, want %s", c.cron, c.zone, got, c.want)
		}
	}
}

func TestTheRunAfter(t *testing.T) {
	start := at(t, "2027-01-04T02:00:00Z", "UTC")
	ended := func(after time.Duration, status source.RunStatus) schedule.Outcome {
		return schedule.Outcome{Started: start, Finished: start.Add(after), Status: status}
	}
	asked := ended(0, source.Postponed)
	asked.NotBefore = start.Add(10 * time.Minute)
	long := asked
	long.NotBefore = start.Add(30 * time.Hour)
	for name, c := range map[string]struct {
		runs []schedule.Outcome
		want time.Duration
	}{
		"a failure waits for the next night":   {[]schedule.Outcome{ended(0, source.Failed)}, 24 * time.Hour},
		"a long run misses a night":            {[]schedule.Outcome{ended(30*time.Hour, source.Completed)}, 48 * time.Hour},
		"a postponed run is tried again":       {[]schedule.Outcome{ended(0, source.Postponed)}, 30 * time.Minute},
		"and later each time":                  {[]schedule.Outcome{asked, asked, asked}, 2 * time.Hour},
		"at the time asked for":                {[]schedule.Outcome{asked}, 10 * time.Minute},
		"though that is after the next night":  {[]schedule.Outcome{long}, 30 * time.Hour},
		"a success forgets what was postponed": {[]schedule.Outcome{long, ended(0, source.Completed)}, 24 * time.Hour},
	} {
		s := site(t, "0 2 * * *")
		var track source.ScheduleState
		for _, run := range c.runs {
			track = schedule.Record(s, track, run)
		}
		if plan, found := schedule.Next(s, &track, track.Finished); !found || plan.At.Sub(start) != c.want {
			t.Errorf("%s: after %s, want %s", name, plan.At.Sub(start), c.want)
		}
	}
}
