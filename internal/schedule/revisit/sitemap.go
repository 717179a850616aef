package revisit

import (
	"slices"
	"time"
)

// CredibleDates returns the dates of one sitemap, with zero in place of those that say nothing:
// a date in the future, and the time at which the sitemap was made, where it stamps nearly
// everything with that.
func CredibleDates(dates []time.Time, now time.Time) []time.Time {
	const (
		zoneSlack = 14 * time.Hour // a date without a zone may be ahead of UTC by this much
		recent    = 36 * time.Hour
		oneStamp  = 10 * time.Minute
		minStamps = 3
	)
	credible := slices.Clone(dates)
	var newest time.Time
	dated := 0
	for i, date := range dates {
		if date.After(now.Add(zoneSlack)) {
			credible[i] = time.Time{}
		} else if !date.IsZero() {
			dated++
			if date.After(newest) {
				newest = date
			}
		}
	}
	stamped := 0
	for _, date := range credible {
		if !date.IsZero() && newest.Sub(date) <= oneStamp {
			stamped++
		}
	}
	if now.Sub(newest) <= recent && stamped >= minStamps && stamped*10 >= dated*9 {
		clear(credible)
	}
	return credible
}
