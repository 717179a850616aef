package schedule

import (
	"time"

	"github.com/freshet/freshet/internal/source"
)

const (
	// SafetyNet is the wait between polls while pushes work, unless --revisit-max is shorter.
	SafetyNet = 6 * time.Hour
	// requestGap spaces the polls that only confirm what was pushed.
	requestGap = time.Minute
	// firstLook is the least wait before looking again for news that a cached feed did not show.
	firstLook = 30 * time.Second
)

// withPushes puts a learned poll off while pushes work, and brings any run forward that a push asks for.
func withPushes(at time.Time, s *source.Source, track *source.ScheduleState) time.Time {
	if s.Kind == source.Site { // it may have been a feed
		return at
	}
	if s.Schedule == "" && track.Failures == 0 {
		at = later(at, earlier(track.Finished.Add(min(SafetyNet, time.Duration(s.RevisitMax))), track.Pushing.Until))
	}
	switch request := track.Pushing.PollRequest; {
	case request.At.IsZero():
		return at
	case request.Tried:
		return earlier(at, track.Finished.Add(max(3*track.Finished.Sub(request.At), firstLook)))
	case !request.Urgent:
		return earlier(at, later(request.At, track.Finished.Add(requestGap)))
	case track.Finished.After(request.At): // a run was under way
		return earlier(at, track.Finished.Add(shortestWait))
	default:
		return earlier(at, request.At)
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
