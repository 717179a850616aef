package pace

import (
	"math"
	"time"
)

const (
	// firstRate is the least rate from which a search starts, and firstGain how much each answer then raises it.
	firstRate = 14
	firstGain = 0.35
	// A search ends when its bounds are within closeEnough of each other, when a round has counted
	// fullCount answers, or after maxRounds.
	closeEnough = 1.1
	fullCount   = 48
	maxRounds   = 7
	// Below slowRate a run has too few requests to pay for that many refusals.
	slowRate, slowRounds = 8, 4
	// A round of fairCount answers shows the rate well enough for the next to start there.
	fairCount = 16
	// answersToCross is how many answers would take the rate from one bound to the other.
	answersToCross = 24
	// A server that asks for a pause of longestPause or more is not searched.
	longestPause = 2 * time.Second
	// deepestCut bounds what one round takes off the rate.
	deepestCut = 4
)

// search narrows down a server's rate. Each round starts between the rate that the server is known to take and
// the one at which it last refused, and speeds up with each answer until it refuses again. The zero value is no search.
type search struct {
	round int
	// paused is true if a round costs a pause as well as a refusal.
	paused bool
	gain   float64
	// refused is the lowest rate at which the server has refused, and lean how far towards that the round starts.
	refused, lean float64
}

func (s search) active() bool { return s.round > 0 }

// after returns the round that follows a refusal, or none.
func (s search) after(taken, refused, answers float64) search {
	if s.refused > taken {
		refused = min(refused, s.refused)
	}
	if refused <= closeEnough*taken || s.round > 1 && answers >= fullCount || s.round == maxRounds ||
		refused < slowRate && (s.round >= slowRounds || s.paused) && answers > 0 {
		return search{}
	}
	next := search{round: s.round + 1, paused: s.paused, gain: min(s.gain/2, math.Log(refused/taken)/answersToCross), refused: refused, lean: 0.5}
	if s.round > 1 && answers >= fairCount {
		next.gain, next.lean = next.gain/2, 0
	}
	return next
}

// from returns the rate at which the round starts.
func (s search) from(taken float64) float64 {
	if s.refused == 0 {
		return taken
	}
	return max(taken*math.Pow(s.refused/taken, s.lean), s.refused/deepestCut)
}
