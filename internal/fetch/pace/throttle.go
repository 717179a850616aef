package pace

import (
	"math"
	"time"
)

const (
	// margin is the part of the ceiling at which requests are sent.
	margin  = 0.92
	minRate = 0.1
	// overshoot is how much of a rising rate is believed when a refusal ends it. Servers allow
	// bursts, so the refusal comes some seconds after their limit was passed.
	overshoot = 0.7
	// Each clean batch raises the rate by one step more than the last, up to maxSteps.
	step     = 0.01
	maxSteps = 25

	minHoldDown = 5 * time.Second
	maxHoldDown = 10 * time.Minute
	// At a low rate the hold-down lasts for this many requests, so that few of them are refused.
	holdDownRequests = 100

	// slack is how much lateness is made up for, since timers are coarser than a high rate's gaps.
	slack = 20 * time.Millisecond
	// fineGap is the least gap that timers can keep without that.
	fineGap = 3 * time.Millisecond
	// A single refusal after this many successes is put down to network jitter, and does not lower the rate.
	strayAfter = 200

	// correlationWindow is how close in time two failures must be to count as having one cause.
	correlationWindow = 10 * time.Second
)

// nextHoldDown returns how long to stay below a ceiling that has been hit again.
func nextHoldDown(holdDown time.Duration) time.Duration {
	return min(max(4*holdDown, minHoldDown), maxHoldDown)
}

func holdDownAt(rate float64) time.Duration {
	return min(max(seconds(holdDownRequests/rate), minHoldDown), 3*minHoldDown)
}

// limit is the part of a throttle that is learned.
type limit struct {
	// rate is 0, for none, until the server refuses a request.
	rate, ceiling float64
	cutAt         time.Time
	holdDown      time.Duration
	steps         int
	search        search
	// even is true for a server that allows no burst, so that lateness cannot be made up for.
	even bool
}

// throttle learns how many requests a second a server accepts.
//
// It models the server as a token bucket, which is empty at each refusal. The requests accepted between two refusals,
// divided by the time between them, are thus a lower bound on the server's rate whatever its burst. The rate at which
// it refused is an upper bound.
type throttle struct {
	limit
	// before is the limit as it was before the latest series of cuts.
	before limit
	cuts   int
	// last is when the latest request started, and next when another may.
	last, next time.Time

	// accepted counts the requests since the last cut or, while there is no rate, of the last second or two.
	accepted, older counter
	// estimate gave the ceiling. It is corrected as the requests then in flight are refused too.
	estimate estimate
	weight   float64 // how many requests, of all processes, one of ours stands for
	// clean counts the batch's answers, and binding is true if the rate has held up a request in it.
	clean     float64
	binding   bool
	hasServed bool // since the last cut
}

type counter struct {
	n     float64
	since time.Time
}

type estimate struct{ accepted, seconds, least, most float64 }

func (e estimate) ceiling() float64 { return max(min(e.accepted/e.seconds, e.most), e.least, minRate) }

// start reports whether the request follows the last more closely than the ceiling allows, to make up for lateness.
func (t *throttle) start(now time.Time, weight float64) (bunched bool) {
	if t.accepted.since.IsZero() {
		t.accepted.since = now
	}
	if t.rate > 0 {
		gap, from := seconds(weight/t.rate), now
		if !t.search.active() && (!t.even || gap < fineGap) {
			from, bunched = later(t.next, now.Add(-slack)), now.Sub(t.last) < seconds(weight/t.ceiling)
		}
		t.next = from.Add(gap)
	} else if age := now.Sub(t.accepted.since); age >= correlationWindow {
		t.older, t.accepted = counter{}, counter{since: now}
	} else if age >= time.Second {
		t.older, t.accepted = t.accepted, counter{since: now}
	}
	t.last, t.weight = now, weight
	t.accepted.n += weight
	return bunched
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// arrived spaces the next request from the time of a response. For a nearby server, that shows when the request
// arrived more exactly than the time it was meant to leave.
func (t *throttle) arrived(now time.Time) {
	if gap := seconds(t.weight / max(t.ceiling, minRate)); t.even && !t.search.active() && gap >= fineGap {
		t.next = later(t.next, now.Add(gap))
	}
}

// probing reports whether the rate has been raised past what the server was known to take.
func (t *throttle) probing() bool { return t.rate > t.ceiling }

func (t *throttle) served(now time.Time) {
	t.hasServed = true
	if t.search.active() {
		if t.binding {
			t.rate *= math.Pow(1+t.search.gain, min(t.weight, 2))
		}
		t.binding = false
		return
	}
	if t.clean += t.weight; t.rate == 0 || t.clean < t.rate {
		return
	}
	if t.binding && now.Sub(t.cutAt) >= t.holdDown {
		t.steps = min(t.steps+1, maxSteps)
		t.rate *= 1 + step*float64(t.steps)
	}
	t.clean, t.binding = 0, false
}

// discount takes a refused request out of the count.
func (t *throttle) discount() { t.accepted.n -= t.weight }

// refused takes the refusal of a request, and reports whether it made another cut.
func (t *throttle) refused(now time.Time, m generation, hold time.Duration) bool {
	if m.throttle != t.cuts {
		if m.throttle == t.cuts-1 && t.rate > 0 && t.estimate.seconds > 0 {
			t.estimate.accepted -= t.weight
			t.adopt()
		}
		return false
	}
	t.discount()
	if t.estimate.seconds > 0 && !t.hasServed && t.rate <= 1 {
		return false // a server that takes nothing shows no rate
	}
	// A pause refills the server's burst, so after each one a rate that is too high lasts long enough to pass for a right one.
	if hold == 0 && t.rate > 0 && !t.search.active() && !t.probing() && (m.bunched && !t.even || t.accepted.n >= strayAfter) {
		t.even, t.accepted = t.even || m.bunched, counter{since: now}
		return false
	}
	if now.Sub(t.cutAt) > correlationWindow {
		t.before = t.limit
	}
	e, next := t.estimateRate(now, hold)
	t.estimate, t.limit = e, next
	t.adopt()
	t.cuts++
	t.accepted, t.older, t.clean, t.hasServed = counter{since: now}, counter{}, 0, false
	t.next = now.Add(seconds(max(t.weight, 1) / t.rate))
	return true
}

// estimateRate returns what a refusal shows of the server's rate, and how to go on. A search is left out where it
// can be if the server asks for pauses, as each round would cost one.
func (t *throttle) estimateRate(now time.Time, hold time.Duration) (estimate, limit) {
	held := hold > 0
	// The bucket may have held part of a token when the count began.
	e := estimate{accepted: t.accepted.n - 0.5, seconds: max(now.Sub(t.accepted.since).Seconds(), 1e-3), most: t.rate}
	next := limit{cutAt: now, holdDown: max(t.holdDown, minHoldDown), even: t.even}
	switch {
	case t.rate == 0:
		// The count includes a burst of unknown size, so it is only a place to start from.
		if !t.older.since.IsZero() {
			e.accepted, e.seconds = e.accepted+t.older.n, now.Sub(t.older.since).Seconds()
		}
		e.seconds, e.least, e.most = max(e.seconds, 1), 1, math.Inf(1)
		if !held {
			e.least = firstRate
		}
		if !held || hold < longestPause && e.ceiling() < firstRate {
			next.search = search{round: 1, paused: held, gain: firstGain}
		}
	case t.search.active():
		if t.search.round > 1 && t.ceiling < t.rate {
			e.least = t.ceiling
		}
		next.search = t.search.after(e.ceiling(), t.rate, e.accepted)
	case t.probing():
		e.least = max(t.ceiling, t.rate*overshoot)
		next.holdDown = nextHoldDown(max(t.holdDown, holdDownAt(e.least)))
	default:
		// The count is too low if the server was left idle, so the rate is at most halved.
		if e.accepted, e.least = t.accepted.n, t.rate/2; e.accepted >= fairCount {
			next.holdDown = holdDownAt(t.rate) // the server has changed, and may change back
		} else if !held && e.accepted < 2 && t.rate > slowRate {
			next.search = search{round: 1, gain: firstGain}.after(e.least, t.rate, e.accepted)
		}
	}
	return e, next
}

func (t *throttle) adopt() {
	t.ceiling = t.estimate.ceiling()
	if t.rate = margin * t.ceiling; t.search.active() {
		t.rate = t.search.from(t.ceiling)
	}
}

// undo takes back the latest cuts, which proved to have another cause.
func (t *throttle) undo(now time.Time) {
	if t.estimate.seconds > 0 && now.Sub(t.cutAt) <= correlationWindow {
		t.limit, t.estimate, t.next = t.before, estimate{}, time.Time{}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
