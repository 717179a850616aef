package poll

import (
	"math"

	"github.com/freshet/freshet/internal/source"
)

const (
	// SlotMinutes is the grain of a Rhythm.
	SlotMinutes = 10
	slotsADay   = 24 * 60 / SlotMinutes
	slotsAWeek  = 7 * slotsADay
	// minLikelihoodGain is the gain in log-likelihood over a steady rate below which a rhythm is put down to chance.
	minLikelihoodGain = 6
	// uniformShare is the share of items that is expected at any hour, whatever has been seen.
	uniformShare = 0.01
)

// Rhythm holds, for each ten minutes of the week, how much likelier than the mean an item is.
type Rhythm [slotsAWeek]float64

// seasonality is one model of a source's weekly pattern: which days are alike, and how much times are smoothed.
type seasonality struct {
	// alike gives each day, from Monday, the first day that is like it.
	alike [7]int
	// halfWidth is the half-width of the smoothing, in slots.
	halfWidth int
}

func seasonalities() []seasonality {
	var all []seasonality
	for _, alike := range [][7]int{{}, {0, 0, 0, 0, 0, 5, 5}, {0, 1, 2, 3, 4, 5, 6}} {
		for _, reach := range []int{2, 6, 18} {
			all = append(all, seasonality{alike, reach})
		}
	}
	return all
}

// RhythmOf smooths the arrivals under each seasonality, and mixes the results by how well each
// predicts every arrival from the others. It counts slots that had items, not items, so that
// one burst is one piece of evidence.
func RhythmOf(p *source.Polling) *Rhythm {
	var (
		rhythm  Rhythm
		busy    []int // slots, counted from the Monday before the epoch
		seen    Rhythm
		watched Rhythm
	)
	for _, a := range p.Arrivals {
		if slot := slotOf(a.Minute()); len(busy) == 0 || busy[len(busy)-1] != slot {
			busy = append(busy, slot)
			seen[slot%slotsAWeek]++
		}
	}
	rhythm.fill(1)
	if len(busy) < 3 {
		return &rhythm
	}
	first, last := slotOf(minuteOf(p.Since)), slotOf(minuteOf(p.Polled))
	for slot := first; slot <= last; slot++ {
		watched[slot%slotsAWeek]++
	}
	mean := float64(len(busy)) / float64(max(last-first+1, len(busy)))
	shapes, fits := []*Rhythm{new(rhythm)}, [][]float64{nil}
	for range busy {
		fits[0] = append(fits[0], 1)
	}
	for _, h := range seasonalities() {
		shape, fit := h.estimate(busy, h.smooth(&seen), h.smooth(&watched), mean)
		shapes, fits = append(shapes, shape), append(fits, fit)
	}
	weights, gain := mix(fits)
	if gain < minLikelihoodGain {
		return &rhythm
	}
	rhythm.fill(uniformShare)
	for k, shape := range shapes {
		for i, value := range shape {
			rhythm[i] += (1 - uniformShare) * weights[k] * value
		}
	}
	return &rhythm
}

func slotOf(minute int) int { return (minute + epochMinute) / SlotMinutes }

func (r *Rhythm) fill(value float64) {
	for i := range r {
		r[i] = value
	}
}

// kernel is a triangle whose weights add up to 1.
func (h seasonality) kernel(distance int) float64 {
	return float64(max(h.halfWidth-max(distance, -distance), 0)) / float64(h.halfWidth*h.halfWidth)
}

// smooth pools the days that are alike, and spreads each count over its neighbours.
func (h seasonality) smooth(counts *Rhythm) *Rhythm {
	var pooled, smoothed Rhythm
	twin := func(i int) int { return h.alike[i/slotsADay]*slotsADay + i%slotsADay }
	for i, count := range counts {
		pooled[twin(i)] += count
	}
	for i := range smoothed {
		smoothed[i] = pooled[twin(i)]
	}
	// The mean of the slots ahead, and then of those behind, is the triangle.
	return smoothed.means(0, h.halfWidth).means(1-h.halfWidth, h.halfWidth)
}

// means returns for each slot the mean of n slots, from an offset on.
func (r *Rhythm) means(offset, n int) *Rhythm {
	at := func(i int) float64 { return r[(i+offset+slotsAWeek)%slotsAWeek] }
	var (
		means Rhythm
		sum   float64
	)
	for i := range n {
		sum += at(i)
	}
	for i := range means {
		means[i] = sum / float64(n)
		sum += at(i+n) - at(i)
	}
	return &means
}

// estimate returns the model's rhythm, and what it would have said of each busy slot without
// the day on which that lies.
func (h seasonality) estimate(busy []int, seen, watched *Rhythm, mean float64) (*Rhythm, []float64) {
	// A time of the week that has hardly been watched leans on the mean.
	const doubt = 0.05
	ratio := func(seen, watched float64) float64 { return (max(seen, 0)/mean + doubt) / (max(watched, 0) + doubt) }
	var shape Rhythm
	for i := range shape {
		shape[i] = ratio(seen[i], watched[i])
	}
	fit := make([]float64, len(busy))
	from := 0
	for n, slot := range busy {
		for busy[from] <= slot-h.halfWidth {
			from++
		}
		own := 0.0
		for _, other := range busy[from:] {
			if other >= slot+h.halfWidth {
				break
			}
			own += h.kernel(other - slot)
		}
		i := slot % slotsAWeek
		fit[n] = ratio(seen[i]-own, watched[i]-1)
	}
	return &shape, fit
}

// mix finds, by expectation maximisation, the weights under which the fits are likeliest, and
// the logarithm of that likelihood, which is 0 for a steady rate.
func mix(fits [][]float64) (weights []float64, gain float64) {
	const rounds = 20
	weights = make([]float64, len(fits))
	for k := range weights {
		weights[k] = 1 / float64(len(fits))
	}
	for round := range rounds {
		next := make([]float64, len(fits))
		for n := range fits[0] {
			total := 0.0
			for k, fit := range fits {
				total += weights[k] * fit[n]
			}
			share := 1 / (total * float64(len(fits[0])))
			for k, fit := range fits {
				next[k] += weights[k] * fit[n] * share
			}
			if round == rounds-1 {
				gain += math.Log(total)
			}
		}
		weights = next
	}
	return weights, gain
}
