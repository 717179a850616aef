// Package poll learns when a feed or a page has news, and says when to poll it next.
package poll

import (
	"math"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// defaultScale makes a source with an item an hour wait 17 minutes, and one with an item a week 4 hours.
const defaultScale = 5 * time.Minute

// Policy holds a source's settings for polls.
type Policy struct {
	Min, Max time.Duration
	// Scale sets the wait, which is the geometric mean of Scale and the expected time between items.
	Scale time.Duration
}

// For returns the policy of a source.
func For(s *source.Settings) Policy {
	return Policy{Min: time.Duration(s.RevisitMin), Max: time.Duration(s.RevisitMax), Scale: defaultScale}
}

// Wait returns how long after a poll the next is due. Polls follow the square root of the rate
// of items, which gives the least mean delay for a given number of them.
func (policy Policy) Wait(p *source.Polling, polled time.Time) time.Duration {
	// A feed is polled by the time that a third of it is expected to be new, which a burst may well double.
	const turnover = 3
	rhythm := RhythmOf(p)
	level := recentLevel(p, rhythm)
	busyRate, itemRate := rates(p)
	var (
		wanted, safe    = policy.Max, policy.Max
		progress, items float64
		asked           = time.Duration(max(p.TTL, p.MaxAge))
	)
	start := minuteOf(polled)
	for waited := time.Minute; waited < policy.Max && safe == policy.Max && waited <= max(wanted, asked); waited += time.Minute {
		now := level * rhythm[slotOf(start+int(waited/time.Minute)-1)%slotsAWeek]
		if progress += math.Sqrt(now * busyRate / policy.Scale.Minutes()); progress >= 1 {
			wanted = min(wanted, waited)
		}
		if items += now * itemRate; p.Listed > 0 && items >= float64(p.Listed)/turnover {
			safe = waited
		}
	}
	if p.Overflowed > 0 {
		safe = min(safe, time.Duration(p.Overflowed)/2)
	}
	// The publisher's wish gives way only where entries would be lost.
	return max(min(max(wanted, asked), safe), policy.Min)
}

// rates returns how many minutes with news, and how many items, come in a minute. A source that
// has shown nothing yet is taken to be about to.
func rates(p *source.Polling) (busy, items float64) {
	const unseen, headStart = 0.5, time.Hour
	minutes := (max(p.Polled.Sub(p.Since), 0) + headStart).Minutes()
	for _, a := range p.Arrivals {
		items += float64(a.Items())
	}
	return (float64(len(p.Arrivals)) + unseen) / minutes, items / minutes
}

// recentLevel is how many times busier than usual the last day was; 1 if chance explains it.
func recentLevel(p *source.Polling, rhythm *Rhythm) float64 {
	const day = 24 * 60
	rate, _ := rates(p)
	last := minuteOf(p.Polled)
	var expected, seen float64
	for minute := last - day; minute < last; minute += SlotMinutes {
		expected += rate * SlotMinutes * rhythm[slotOf(max(minute, 0))%slotsAWeek]
	}
	for _, a := range p.Arrivals {
		if a.Minute() > last-day {
			seen++
		}
	}
	if seen <= expected+4*math.Sqrt(expected)+1 {
		return 1
	}
	return seen / expected
}
