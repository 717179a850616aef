package poll_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/schedule/poll"
	"github.com/freshet/freshet/internal/source"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

func monday() time.Time { return time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC) }

func policy() poll.Policy {
	return poll.For(&source.Settings{RevisitMin: source.Duration(5 * time.Minute), RevisitMax: source.Day})
}

// seeded returns what a first poll learns from n entries of the last six weeks, at times that keep accepts.
func seeded(seed uint64, n int, keep func(time.Time) bool) source.Polling {
	chance := rand.New(rand.NewPCG(seed, 0))
	var dates []time.Time
	for len(dates) < n {
		if date := monday().Add(-time.Duration(chance.Int64N(int64(6 * week)))); keep(date) {
			dates = append(dates, date)
		}
	}
	return poll.Learn(source.Polling{}, source.PollResult{Contents: &source.FeedStats{Entries: n, Dates: dates}}, monday())
}

func anyTime(time.Time) bool { return true }

func TestOfficeHoursArePolledMore(t *testing.T) {
	p := seeded(1, 200, func(t time.Time) bool { return t.Hour() >= 9 && t.Hour() < 17 && t.Weekday()%6 != 0 })
	noon, evening, saturday := policy().Wait(&p, monday().Add(12*time.Hour)), policy().Wait(&p, monday().Add(20*time.Hour)), policy().Wait(&p, monday().Add(5*day+12*time.Hour))
	if noon > 25*time.Minute || evening < 3*time.Hour || saturday < 3*time.Hour {
		t.Errorf("waits of %s at noon, %s in the evening and %s on Saturday", noon, evening, saturday)
	}
	if next := 7*time.Hour + policy().Wait(&p, monday().Add(7*time.Hour)); next > 9*time.Hour+30*time.Minute {
		t.Errorf("a poll at 07:00 is followed at %s", next)
	}
}

func TestChanceIsNoRhythm(t *testing.T) {
	uneven := 0
	for seed := range uint64(40) {
		p := seeded(seed, 100, anyTime)
		if rhythm := poll.RhythmOf(&p); slices.Max(rhythm[:]) != 1 {
			uneven++
		}
	}
	if uneven > 2 {
		t.Errorf("found a rhythm in %d of 40 random feeds", uneven)
	}
}

func TestDatesWithoutATimeMakeNoRhythmOfMidnight(t *testing.T) {
	var dates []time.Time
	for n := range 40 {
		dates = append(dates, monday().AddDate(0, 0, -n-1))
	}
	p := poll.Learn(source.Polling{}, source.PollResult{Contents: &source.FeedStats{Entries: 40, Dates: append(dates, monday().Add(time.Hour))}}, monday())
	if rhythm := poll.RhythmOf(&p); rhythm[0] > 2 || len(p.Arrivals) != 40 {
		t.Errorf("midnight is %.1f times as likely, from %d arrivals", rhythm[0], len(p.Arrivals))
	}
}

func TestAShortFeedIsPolledBeforeItOverflows(t *testing.T) {
	p := seeded(1, 1000, anyTime) // one an hour
	p.TTL = source.Day
	if wait := policy().Wait(&p, monday()); wait != day {
		t.Errorf("a long feed's ttl gave %s", wait)
	}
	if p.Listed = 6; policy().Wait(&p, monday()) > 3*time.Hour {
		t.Errorf("a feed of 6 entries waits %s", policy().Wait(&p, monday()))
	}

	quiet := seeded(1, 5, anyTime)
	next := monday().Add(time.Hour)
	flooded := poll.Learn(quiet, source.PollResult{New: 5, Contents: &source.FeedStats{Entries: 5}}, next)
	if wait := policy().Wait(&flooded, next); wait > 30*time.Minute {
		t.Errorf("a feed that was all new after an hour waits %s", wait)
	}
}

func TestAQuietSourceThatWakesIsFollowed(t *testing.T) {
	p := seeded(1, 4, anyTime)
	before, now := policy().Wait(&p, monday()), monday()
	for range 6 {
		now = now.Add(2 * time.Hour)
		p = poll.Learn(p, source.PollResult{New: 1}, now)
	}
	if after := policy().Wait(&p, now); after > before/4 {
		t.Errorf("the wait went from %s to %s", before, after)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	p := poll.Learn(seeded(1, 3*poll.MaxArrivals, anyTime), source.PollResult{}, monday())
	if len(p.Arrivals) != poll.MaxArrivals || monday().Sub(p.Since) > 3*week {
		t.Errorf("%d arrivals since %s", len(p.Arrivals), p.Since)
	}
	later := monday().Add(poll.Memory + day)
	if p = poll.Learn(p, source.PollResult{}, later); len(p.Arrivals) > 0 || slices.Max(poll.ByMinute(&p)) > 0 || policy().Wait(&p, later) < 12*time.Hour {
		t.Errorf("after twelve quiet weeks: %d arrivals, and a wait of %s", len(p.Arrivals), policy().Wait(&p, later))
	}
}
