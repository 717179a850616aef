package subscription_test

import (
	"testing"
	"time"

	"github.com/freshet/freshet/internal/subscription"
)

func TestQuietHoursAsTheyAreTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"22:00-07:00": "22:00-07:00", "22.30 – 7": "22:30-07:00", "10pm to 6:15 AM": "22:00-06:15", "12am-12pm": "00:00-12:00", "22h-24h": "22:00-00:00",
		"22:00": "", "25:00-07:00": "", "22:60-07:00": "", "7-7": "", "0-24": "", "13pm-1am": "", "night": "",
	} {
		if q, ok := subscription.ParseQuiet(typed, time.UTC); ok != (want != "") || ok && q.String() != want {
			t.Errorf("%q is %v, %v", typed, q, ok)
		}
	}
}

func TestQuietHoursEndByTheWallClock(t *testing.T) {
	for _, test := range []struct{ hours, at, end string }{
		{"22:00-07:00", "2027-01-05T21:59:59+01:00", "2027-01-05T21:59:59+01:00"},
		{"22:00-07:00", "2027-01-05T22:00:00+01:00", "2027-01-06T07:00:00+01:00"},
		{"22:00-07:00", "2027-01-06T06:59:30+01:00", "2027-01-06T07:00:00+01:00"},
		{"12:00-14:00", "2027-01-06T23:00:00+01:00", "2027-01-06T23:00:00+01:00"},
		{"22:00-07:00", "2027-03-27T23:00:00+01:00", "2027-03-28T07:00:00+02:00"},
		{"22:00-07:00", "2027-10-30T23:00:00+02:00", "2027-10-31T07:00:00+01:00"},
		{"22:00-02:30", "2027-03-27T23:00:00+01:00", "2027-03-28T03:00:00+02:00"}, // the clocks skip its end
	} {
		at, _ := time.Parse(time.RFC3339, test.at)
		want, _ := time.Parse(time.RFC3339, test.end)
		s := subscription.Subscription{Quiet: test.hours, Timezone: "Europe/Rome"}
		if got := s.QuietHours().End(at.UTC()); !got.Equal(want) || want.IsZero() {
			t.Errorf("%s at %s ends at %s", test.hours, test.at, got)
		}
	}
}
