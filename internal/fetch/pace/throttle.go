package pace

import "time"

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

	minPatience = 5 * time.Second
	maxPatience = 10 * time.Minute
	// At a low rate, patience is counted in requests, so that refusals stay a small part of them.
	patientFor = 100

	// slack is how much lateness is made up for, since timers are coarser than a high rate's gaps.
	slack = 20 * time.Millisecond
	// together is how close two troubles must be to be taken for one.
	together = 10 * time.Second
)

// lengthen is the patience after a ceiling has been met once more.
func lengthen(patience time.Duration) time.Duration {
	return min(max(4*patience, minPatience), maxPatience)
}

// limit is the part of a throttle that is learned.
type limit struct {
	// rate is 0, for none, until the server refuses a request.
	rate, ceiling float64
	cutAt         time.Time
	patience      time.Duration
	steps         int
}

// throttle learns how many requests a second a server takes.
//
// A server that refuses has no allowance left. So what it accepted between two refusals, over the
// time between them, is its rate, whatever burst it allows.
type throttle struct {
	limit
	// before is the limit as it was before the latest series of cuts.
	before limit
	cuts   int
	next   time.Time

	// accepted counts the requests since the last cut or, while there is no rate, of the last second or two.
	accepted, older tally
	// estimate gave the ceiling. It is corrected as the requests then in flight are refused too.
	estimate estimate
	weight   float64 // how many requests, of all processes, one of ours stands for
	// clean counts the batch's answers, and binding is true if the rate has held up a request in it.
	clean     float64
	binding   bool
	hasServed bool // since the last cut
}

type tally struct {
	n     float64
	since time.Time
}

type estimate struct{ accepted, seconds, least, most float64 }

func (e estimate) ceiling() float64 { return max(min(e.accepted/e.seconds, e.most), e.least, minRate) }

func (t *throttle) start(now time.Time, weight float64) {
	if t.accepted.since.IsZero() {
		t.accepted.since = now
	}
	if t.rate > 0 {
		t.next = later(t.next, now.Add(-slack)).Add(time.Duration(weight / t.rate * float64(time.Second)))
	} else if age := now.Sub(t.accepted.since); age >= together {
		t.older, t.accepted = tally{}, tally{since: now}
	} else if age >= time.Second {
		t.older, t.accepted = t.accepted, tally{since: now}
	}
	t.weight = weight
	t.accepted.n += weight
}

// probing reports whether the rate has been raised past what the server was known to take.
func (t *throttle) probing() bool { return t.rate > t.ceiling }

func (t *throttle) served(now time.Time) {
	t.hasServed = true
	if t.clean += t.weight; t.rate == 0 || t.clean < t.rate {
		return
	}
	if t.binding && now.Sub(t.cutAt) >= t.patience {
		t.steps = min(t.steps+1, maxSteps)
		t.rate *= 1 + step*float64(t.steps)
	}
	t.clean, t.binding = 0, false
}

// discount takes a refused request out of the count.
func (t *throttle) discount() { t.accepted.n -= t.weight }

// refused takes the refusal of a request that started after so many cuts, and reports whether it made another.
func (t *throttle) refused(now time.Time, cuts int) bool {
	if cuts != t.cuts {
		if cuts == t.cuts-1 && t.rate > 0 && t.estimate.seconds > 0 {
			t.estimate.accepted -= t.weight
			t.adopt()
		}
		return false
	}
	t.discount()
	if t.estimate.seconds > 0 && !t.hasServed {
		return false // a server that takes nothing shows no rate
	}
	if now.Sub(t.cutAt) > together {
		t.before = t.limit
	}
	e := estimate{accepted: t.accepted.n, seconds: max(now.Sub(t.accepted.since).Seconds(), 1)}
	patience := minPatience
	switch {
	case t.rate == 0:
		if !t.older.since.IsZero() {
			e.accepted, e.seconds = e.accepted+t.older.n, max(now.Sub(t.older.since).Seconds(), 1)
		}
		e.least, e.most = 1, max(e.accepted, 1)
	case t.probing():
		e.least = max(t.ceiling, t.rate*overshoot)
		e.most = e.least
		if e.least < 1.25*t.ceiling {
			patience = lengthen(max(t.patience, min(time.Duration(patientFor/e.least*float64(time.Second)), 3*minPatience)))
		}
	default:
		// The count is too low if the server was left idle, so one cut at most halves the rate.
		e.least, e.most = t.rate/2, t.rate
	}
	t.estimate, t.limit = e, limit{cutAt: now, patience: patience}
	t.adopt()
	t.cuts++
	t.accepted, t.older, t.clean, t.hasServed = tally{since: now}, tally{}, 0, false
	return true
}

func (t *throttle) adopt() {
	t.ceiling = t.estimate.ceiling()
	t.rate = margin * t.ceiling
}

// undo takes back the latest cuts, which proved to have another cause.
func (t *throttle) undo(now time.Time) {
	if t.estimate.seconds > 0 && now.Sub(t.cutAt) <= together {
		t.limit, t.estimate, t.next = t.before, estimate{}, time.Time{}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
