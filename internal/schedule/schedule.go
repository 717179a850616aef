// Package schedule decides when a source is read next.
package schedule

import (
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/schedule/poll"
	"github.com/freshet/freshet/internal/source"
)

const (
	// shortestWait keeps a bound of 0, which means "always", from becoming a busy loop.
	shortestWait = time.Second
	// firstRetry is the wait after a run that was postponed without a time, and doubles with each.
	firstRetry, longestRetry = 30 * time.Minute, 30 * 24 * time.Hour
	// firstBackoff does the same for a poll that failed.
	firstBackoff = time.Minute
)

// Plan is a source's next run.
type Plan struct {
	// At lies in the past if the run is overdue.
	At time.Time
	// Interim is true for a run between scheduled ones, for the pages of --revisit overrides.
	Interim bool
}

// Next returns a source's next run; false if it runs only when asked to. A schedule that names no
// zone is read in now's. However many runs were missed, one is due.
func Next(s *source.Source, track *source.ScheduleState, now time.Time) (Plan, bool) {
	if s.Paused || s.Schedule == source.ScheduleOff {
		return Plan{}, false
	}
	if track.Started.IsZero() {
		return Plan{At: now}, true
	}
	plan, found := regular(s, track, now.Location())
	if window, ok := shortestOverride(s.Overrides); ok && track.Failures == 0 {
		at := later(track.Finished, later(track.Started, track.Interim).Add(window))
		if !found || at.Before(plan.At) && now.Before(plan.At) {
			plan, found = Plan{At: at, Interim: s.Kind == source.Site}, true
		}
	}
	plan.At = later(withPushes(plan.At, s, track), track.NotBefore)
	return plan, found
}

func regular(s *source.Source, track *source.ScheduleState, zone *time.Location) (Plan, bool) {
	if s.Schedule == "" {
		policy := poll.For(&s.Settings)
		wait := policy.Wait(&track.Polling, track.Finished)
		if track.Failures > 0 {
			wait = max(wait, clock.Backoff(max(policy.Min, firstBackoff), policy.Max, track.Failures))
		}
		return Plan{At: track.Finished.Add(max(wait, shortestWait))}, true
	}
	at, found := s.NextSlot(track.Started.In(zone))
	if found && !at.After(track.Finished) { // the run outlasted that slot
		at, found = s.NextSlot(track.Finished.In(zone))
	}
	if track.Postponed {
		retry := track.Finished.Add(clock.Backoff(firstRetry, longestRetry, track.Failures-1))
		if track.Failures == 1 && !track.NotBefore.IsZero() {
			retry = track.NotBefore
		}
		if retry.Before(at) {
			at = retry
		}
	}
	return Plan{At: at}, found
}

func shortestOverride(overrides source.Overrides) (shortest time.Duration, found bool) {
	for _, o := range overrides {
		// 0 asks for every run, and so for none of its own.
		if o.Revisit != nil && *o.Revisit > 0 && (!found || time.Duration(*o.Revisit) < shortest) {
			shortest, found = time.Duration(*o.Revisit), true
		}
	}
	return shortest, found
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Outcome is how a run ended.
type Outcome struct {
	Started, Finished time.Time
	// Status is source.Interrupted only for a run that someone stopped: one that was cut off is not recorded.
	Status  source.RunStatus
	Interim bool
	// NotBefore is when the server asked to be read again, if it did.
	NotBefore time.Time
	Reading   source.PollResult
}

// Record adds a run to a source's track.
func Record(s *source.Source, track source.ScheduleState, run Outcome) source.ScheduleState {
	track.NotBefore = run.NotBefore
	if run.Interim {
		track.Interim = run.Started
		return track
	}
	track.Started, track.Finished, track.Postponed = run.Started, run.Finished, run.Status == source.Postponed
	switch run.Status {
	case source.Failed, source.Postponed:
		track.Failures++
	case source.Completed:
		track.Failures = 0
		if s.Lane() == source.PollLane {
			run.Reading.New, track.Pushing.Items = run.Reading.New+track.Pushing.Items, 0
			track.Polling = poll.Learn(track.Polling, run.Reading, run.Finished)
		}
	default:
	}
	return track
}
