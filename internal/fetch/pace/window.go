package pace

import (
	"math"
	"time"

	"github.com/freshet/freshet/internal/source"
)

const (
	// Latency is compared with the server's usual one. Under cleanRatio the window grows, and over
	// slowRatio it is halved. Between them it rests, or from easeRatio up steps back.
	cleanRatio = 1.2
	easeRatio  = 1.35
	slowRatio  = 1.6
	// Shorter waits than latencyFloor tell more about this machine than about the server.
	latencyFloor = 5 * time.Millisecond

	// A batch ends as soon as its verdict is sure, so steady servers are judged sooner than erratic ones.
	minBatch = 4
	maxBatch = 128
	// The usual latency is measured to this standard error, unless that takes more than maxBaseline
	// answers for each request in flight.
	baselineError = 0.1
	maxBaseline   = 24
	// spreadMemory is over how many answers the spread of latencies is averaged.
	spreadMemory = 256
	// slowestMemory is over how many answers the slowest one fades.
	slowestMemory = 128

	// After the window has rested for this long, and for maxRests batches, the usual latency is measured again.
	recheckAfter = 15 * time.Second
	maxRests     = 6
	// Trying a window's ceiling again costs no refusal, so it is done sooner than for a rate.
	maxWindowHoldDown = 30 * time.Second
)

// batch sums the logarithms of latencies, so that a few costly pages do not outweigh the rest.
type batch struct{ n, sum float64 }

func logarithm(latency time.Duration) float64 { return math.Log(max(latency, latencyFloor).Seconds()) }

func (b batch) mean() float64 { return b.sum / b.n }

// spread estimates the variance of the latencies' logarithms from the differences between
// neighbours, which a lasting change hardly affects.
type spread struct{ n, last, variance float64 }

func (s *spread) add(x float64) {
	if s.n > 0 {
		s.variance += ((x-s.last)*(x-s.last)/2 - s.variance) / s.n
	}
	s.n, s.last = min(s.n+1, spreadMemory), x
}

// standardError is the standard error of a batch's mean.
func (s *spread) standardError(b batch) float64 { return math.Sqrt(s.variance / b.n) }

// window learns how many requests a server handles at once before they begin to queue.
//
// A rise in latency may be our doing, or come from costlier pages or other visitors. The window
// finds out by halving: if latency falls, the queue was ours; if not, that is the new usual latency.
type window struct {
	limit   int
	changes int
	// peak is the most requests in flight during the batch.
	peak        float64
	batch, base batch
	spread      spread
	// After a change of limit the fastest responses arrive first, which biases the mean. So a batch ignores responses
	// until the slowest recent one would have arrived too.
	firstAnswer time.Time
	slowest     time.Duration

	// measuring is true while the batch is to become the base.
	measuring bool
	slowed    slowdown
	settled   time.Time
	rests     int

	// ceiling is the limit that last caused strain. It is not tried again before retryAt.
	ceiling  int
	retryAt  time.Time
	holdDown time.Duration
}

// slowdown is a batch that made the window halve.
type slowdown struct {
	limit int // 0 if there was none
	mean  float64
	// ours is true once a halving has brought the latency down.
	ours bool
}

func (w *window) baseLatency() time.Duration {
	if w.base.n == 0 {
		return 0
	}
	return time.Duration(math.Exp(w.base.mean()) * float64(time.Second)).Round(100 * time.Microsecond)
}

func (w *window) resume(p source.Pace) {
	*w = window{limit: min(p.Concurrency, MaxPerHost), ceiling: p.ConcurrencyCeiling, changes: w.changes + 1}
	if p.Latency > 0 {
		w.base = batch{minBatch, minBatch * logarithm(time.Duration(p.Latency*float64(time.Second)))}
	}
}

// set ends the batch.
func (w *window) set(limit int) {
	if limit = min(max(limit, 1), MaxPerHost); limit != w.limit {
		w.limit, w.firstAnswer = limit, time.Time{}
		w.changes++
	}
	w.batch, w.peak = batch{}, 0
}

// used is the part of the limit that the batch has tried.
func (w *window) used() int { return min(max(int(math.Ceil(w.peak)), 1), w.limit) }

func (w *window) shrink(factor float64) {
	if w.peak == 0 {
		w.peak = float64(w.limit)
	}
	w.ceiling = w.used()
	w.set(int(float64(w.used()) * factor))
}

// isEarly reports whether an answer has come too soon after a change to be typical.
func (w *window) isEarly(now time.Time, latency time.Duration) bool {
	if w.firstAnswer.IsZero() {
		w.firstAnswer = now
	}
	w.slowest = max(latency, w.slowest-w.slowest/slowestMemory)
	return w.limit > 1 && w.batch.n == 0 && now.Sub(w.firstAnswer) < w.slowest-max(latency, latencyFloor)
}

// served adds an answer to the batch, and reports whether the server has slowed down.
func (w *window) served(now time.Time, latency time.Duration) (slowed bool) {
	x, b := logarithm(latency), &w.batch
	w.spread.add(x)
	if w.isEarly(now, latency) {
		return false
	}
	if b.n, b.sum = b.n+1, b.sum+x; b.n < float64(max(minBatch, 2*w.used())) {
		return false
	}
	doubt := w.spread.standardError(*b)
	if w.measuring || w.base.n == 0 {
		if doubt <= baselineError || b.n >= float64(min(maxBaseline*w.used(), maxBatch)) {
			w.measured(now)
		}
		return false
	}
	baseDoubt := w.spread.standardError(w.base)
	excess, both := b.mean()-w.base.mean(), math.Hypot(doubt, baseDoubt)
	switch {
	case excess-3*both > math.Log(slowRatio):
		w.measuring, w.slowed = true, slowdown{limit: w.used(), mean: b.mean()}
		w.set(w.used() / 2)
		return true
	case excess+doubt < math.Log(cleanRatio), b.n >= maxBatch && excess-baseDoubt < math.Log(cleanRatio):
		if excess+3*both < -math.Log(cleanRatio) {
			w.base = *b
		} else if baseDoubt > baselineError {
			w.base = batch{w.base.n + b.n, w.base.sum + b.sum}
		}
		w.settled, w.rests = now, 0
		w.grow(now)
	case b.n < maxBatch:
	case baseDoubt > 1.5*baselineError, w.rests >= maxRests && now.Sub(w.settled) > recheckAfter:
		w.measuring = true
		w.set(w.used() / 2)
	case excess-both > math.Log(easeRatio):
		w.rests++
		w.ceiling, w.retryAt = w.used(), now.Add(minHoldDown)
		w.set(w.used() - max(w.used()/8, 1))
	default:
		w.rests++
		w.set(w.limit)
	}
	return false
}

// measured ends a batch that was to show the usual latency.
func (w *window) measured(now time.Time) {
	mean, doubt := w.batch.mean(), w.spread.standardError(w.batch)
	if w.slowed.limit > 0 && w.slowed.mean-mean > math.Log(cleanRatio)+doubt {
		if w.slowed.limit < w.ceiling {
			w.holdDown = 0 // a lower ceiling is a new one, or a run of costly pages
		}
		w.ceiling, w.slowed.ours = w.slowed.limit, true
		if w.used() > 1 && mean-w.base.mean() > doubt {
			// There may be a queue still, which must not pass for the usual latency.
			w.slowed.limit, w.slowed.mean = w.used(), mean
			w.set(w.used() / 2)
			return
		}
	}
	if w.slowed.ours {
		w.holdDown = min(nextHoldDown(w.holdDown), maxWindowHoldDown)
		w.retryAt = now.Add(w.holdDown)
	}
	w.slowed = slowdown{}
	w.base, w.measuring, w.settled, w.rests = w.batch, false, now, 0
	w.grow(now)
}

func (w *window) grow(now time.Time) {
	next := w.limit + max(w.limit/8, 1)
	switch {
	case w.used() < w.limit:
		next = w.limit
	case w.ceiling == 0:
		next = 2 * w.limit
	case w.limit >= w.ceiling:
		w.holdDown = 0
	case now.Before(w.retryAt):
		next = min(next, w.ceiling-1)
	}
	w.set(next)
}
