package poll

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
)

const (
	// MinutesAWeek is the length of the cycle that is learned. Its first minute starts on Monday, in UTC.
	MinutesAWeek = 7 * 24 * 60
	// Memory is how long an arrival counts.
	Memory = 12 * 7 * 24 * time.Hour
	// MaxArrivals is how many minutes with arrivals are kept.
	MaxArrivals = 1500
	// epochMinute is the minute of the week in which Unix time began, a Thursday.
	epochMinute = 3 * 24 * 60
)

// Learn adds a poll that succeeded to what is known of a source.
func Learn(p source.Polling, reading source.PollResult, now time.Time) source.Polling {
	var dates []time.Time
	p.MaxAge, p.Overflowed = source.Duration(reading.MaxAge), 0
	if contents := reading.Contents; contents != nil {
		dates, p.Listed, p.TTL = contents.Dates, contents.Entries, source.Duration(contents.TTL)
	}
	// Where a time is unknown any choice is as good, but a fixed one would pass for a rhythm.
	chance := rand.New(rand.NewPCG(uint64(now.UnixNano()), 0))
	var times []time.Time
	if p.Polled.IsZero() {
		p.Since, times = seed(dates, now, chance)
	} else {
		times = arrivalTimes(reading.New, dates, p.Polled, now, chance)
		if p.Listed > 1 && reading.New >= p.Listed {
			p.Overflowed = source.Duration(now.Sub(p.Polled).Round(time.Second))
		}
	}
	p.Polled = now.UTC()
	p.Arrivals, p.Since = bounded(merged(p.Arrivals, times), p.Since, now)
	return p
}

// seed takes the first arrivals from the dates of the entries that were already there.
func seed(dates []time.Time, now time.Time, chance *rand.Rand) (since time.Time, times []time.Time) {
	const day = 24 * time.Hour
	since = now
	for _, date := range dates {
		if date.After(now) {
			continue
		}
		if date.Truncate(day).Equal(date) { // a day without a time
			date = within(date, min(day, now.Sub(date)), chance)
		}
		if times = append(times, date); date.Before(since) {
			since = date
		}
	}
	return since, times
}

// arrivalTimes places n new items between two polls: at their own dates where those can be true.
func arrivalTimes(n int, dates []time.Time, from, to time.Time, chance *rand.Rand) []time.Time {
	times := slices.DeleteFunc(slices.Clone(dates), func(date time.Time) bool { return !date.After(from) || date.After(to) })
	slices.SortFunc(times, func(a, b time.Time) int { return b.Compare(a) })
	times = times[:min(n, len(times))]
	for len(times) < n {
		times = append(times, within(from, to.Sub(from), chance))
	}
	return times
}

func within(start time.Time, span time.Duration, chance *rand.Rand) time.Time {
	return start.Add(time.Duration(chance.Float64() * float64(max(span, 0))))
}

func merged(known []source.Arrival, times []time.Time) []source.Arrival {
	if len(times) == 0 {
		return known
	}
	all := slices.Clone(known)
	for _, t := range times {
		all = append(all, source.Arrival{int32(max(minuteOf(t), 0)), 1})
	}
	slices.SortFunc(all, func(a, b source.Arrival) int { return cmp.Compare(a.Minute(), b.Minute()) })
	joined := all[:0]
	for _, a := range all {
		if last := len(joined) - 1; last >= 0 && joined[last].Minute() == a.Minute() {
			joined[last][1] += a[1]
		} else {
			joined = append(joined, a)
		}
	}
	return joined
}

func bounded(arrivals []source.Arrival, since, now time.Time) ([]source.Arrival, time.Time) {
	first := max(minuteOf(since), minuteOf(now.Add(-Memory)))
	if extra := len(arrivals) - MaxArrivals; extra > 0 {
		first = max(first, arrivals[extra].Minute())
	}
	for len(arrivals) > 0 && arrivals[0].Minute() < first {
		arrivals = arrivals[1:]
	}
	return arrivals, time.Unix(int64(first)*60, 0).UTC()
}

func minuteOf(t time.Time) int { return int(t.Unix() / 60) }

// ByMinute counts the new items in each minute of the week.
func ByMinute(p *source.Polling) []int {
	counts := make([]int, MinutesAWeek)
	for _, a := range p.Arrivals {
		counts[(a.Minute()+epochMinute)%MinutesAWeek] += a.Items()
	}
	return counts
}
