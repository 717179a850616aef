// Poll simulates feeds with different rhythms, and compares the mean delay from an item to its
// discovery under Freshet's learned polling, a fixed interval with as many polls, and Miniflux's rule.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/freshet/freshet/internal/schedule/poll"
	"github.com/freshet/freshet/internal/source"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// past is the history before the first poll, of which a feed lists only its last entries.
	past, learning, scored = 30 * week, 4 * week, 8 * week
	listed                 = 20
)

func start() time.Time { return time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC) }

// tally adds up the scored weeks of several feeds.
type tally struct {
	polls, items int
	delay        time.Duration
}

func (t *tally) minutes() float64 { return t.delay.Minutes() / float64(t.items) }

// rule returns the wait after a poll, given the items up to it and how many of them were new.
type rule func(now time.Time, items []time.Time, fresh int) time.Duration

// replay polls one feed, and returns the polls that it made in the scored weeks.
func (t *tally) replay(items []time.Time, first time.Time, next rule) (polls int) {
	from, to := start().Add(learning), start().Add(learning+scored)
	for now, known := first, 0; known < len(items) && items[known].Before(to) || now.Before(to); {
		seen, _ := slices.BinarySearchFunc(items, now, time.Time.Compare)
		for _, item := range items[known:seen] {
			if !item.Before(from) && item.Before(to) {
				t.items, t.delay = t.items+1, t.delay+now.Sub(item)
			}
		}
		if !now.Before(from) && now.Before(to) {
			polls++
		}
		now, known = now.Add(next(now, items[:seen], seen-known)), seen
	}
	t.polls += polls
	return polls
}

func learned() rule {
	var state source.Polling
	policy := poll.For(&source.Settings{RevisitMin: source.Duration(5 * time.Minute), RevisitMax: source.Day})
	return func(now time.Time, items []time.Time, fresh int) time.Duration {
		dates := items[max(len(items)-listed, 0):]
		state = poll.Learn(state, source.PollResult{New: min(fresh, listed), Contents: &source.FeedStats{Entries: len(dates), Dates: dates}}, now)
		return policy.Wait(&state, now)
	}
}

// miniflux is a week divided by the items of the last week and by a factor, within the same bounds.
func miniflux(factor float64) rule {
	return func(now time.Time, items []time.Time, _ int) time.Duration {
		before, _ := slices.BinarySearchFunc(items, now.Add(-week), time.Time.Compare)
		if before == len(items) {
			return day
		}
		return min(max(time.Duration(float64(week)/float64(len(items)-before)/factor), 5*time.Minute), day)
	}
}

// matched returns Miniflux's rule with the factor that makes about this many polls.
func matched(items []time.Time, polls int) rule {
	low, high := 0.1, 1000.0
	for range 16 {
		if middle := (low + high) / 2; new(tally).replay(items, start(), miniflux(middle)) < polls {
			low = middle
		} else {
			high = middle
		}
	}
	return miniflux(high)
}

func main() {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, "rhythm\tpolls a day\tFreshet\tfixed\tratio\tMiniflux, as many polls\tMiniflux as it is\tits polls a day\t")
	for n, rhythm := range rhythms() {
		var ours, fixed, scaled, plain tally
		for feed := range rhythm.feeds {
			chance := rand.New(rand.NewPCG(uint64(n), uint64(feed)))
			items := rhythm.items(chance)
			polls := ours.replay(items, start(), learned())
			interval := scored / time.Duration(polls)
			phase := time.Duration(chance.Int64N(int64(interval)))
			fixed.replay(items, start().Add(phase), func(time.Time, []time.Time, int) time.Duration { return interval })
			scaled.replay(items, start(), matched(items, polls))
			plain.replay(items, start(), miniflux(1))
		}
		days := float64(rhythm.feeds) * float64(scored/day)
		fmt.Fprintf(out, "%s\t%.1f\t%.1f min\t%.1f min\t%.2f\t%.1f min\t%.0f min\t%.1f\t\n", rhythm.name, float64(ours.polls)/days,
			ours.minutes(), fixed.minutes(), ours.minutes()/fixed.minutes(), scaled.minutes(), plain.minutes(), float64(plain.polls)/days)
	}
	if err := out.Flush(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
