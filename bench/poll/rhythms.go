package main

import (
	"math/rand/v2"
	"slices"
	"time"
)

// rhythm is a kind of publisher. week returns the times of one week's items, from Monday.
type rhythm struct {
	name string
	// feeds is how many are simulated: enough for some hundreds of items.
	feeds int
	week  func(*rand.Rand) []time.Duration
}

func rhythms() []rhythm {
	return []rhythm{
		{"office hours, 10 a day", 3, office(50, 0)},
		{"office hours, 2 a day", 8, office(10, 0)},
		{"office hours, 10 a day, 5% at any hour", 3, office(47.5, 2.5)},
		{"weekly, Tuesday at about 10:00", 40, weekly(day + 10*time.Hour)},
		{"twice weekly", 20, weekly(9*time.Hour, 3*day+16*time.Hour)},
		{"round the clock, 24 a day", 2, office(0, 168)},
		{"round the clock, 2 a day", 16, office(0, 14)},
	}
}

// office publishes at random from 9:00 to 17:00 on working days, and at any hour, so many items a week.
func office(inHours, anyHour float64) func(*rand.Rand) []time.Duration {
	return func(chance *rand.Rand) (times []time.Duration) {
		for d := range 5 {
			times = append(times, poisson(chance, time.Duration(d)*day+9*time.Hour, 8*time.Hour, inHours/5)...)
		}
		return append(times, poisson(chance, 0, week, anyHour)...)
	}
}

// weekly keeps its times with a standard deviation of half an hour, and leaves out one in ten.
func weekly(at ...time.Duration) func(*rand.Rand) []time.Duration {
	return func(chance *rand.Rand) (times []time.Duration) {
		for _, t := range at {
			if chance.IntN(10) > 0 {
				times = append(times, t+time.Duration(chance.NormFloat64()*float64(30*time.Minute)))
			}
		}
		return times
	}
}

func poisson(chance *rand.Rand, from, span time.Duration, mean float64) (times []time.Duration) {
	for at := chance.ExpFloat64(); at < mean; at += chance.ExpFloat64() {
		times = append(times, from+time.Duration(at/mean*float64(span)))
	}
	return times
}

func (r rhythm) items(chance *rand.Rand) (items []time.Time) {
	for monday := start().Add(-past); monday.Before(start().Add(learning + scored + week)); monday = monday.Add(week) {
		for _, t := range r.week(chance) {
			items = append(items, monday.Add(t))
		}
	}
	slices.SortFunc(items, time.Time.Compare)
	return items
}
