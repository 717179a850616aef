package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// The settings of the fit. They were chosen by the cross-validated scores, which they therefore flatter a little.
const (
	rounds, stepsInRound, batch        = 4, 1000, 128
	learningRate, weightDecay, dropout = 0.005, 0.001, 0.2
	// softness is the part of the loss that counts errors rather than their size, and so forgives wrong labels.
	softness = 0.6
	// leaning is added to every score: to miss content costs more than to keep boilerplate.
	leaning = 0.2
)

// fit returns a model of the examples, by stochastic gradient descent. Each round weighs them anew.
func fit(pages []example, seed uint64) *maintext.Model {
	mean, spread := moments(pages)
	random := rand.New(rand.NewPCG(seed, 1))
	t := trainer{random: random, mean: mean, spread: spread}
	for _, m := range []*maintext.Model{&t.model, &t.gradient, &t.momentum, &t.energy} {
		m.Weights = make([][maintext.Units]float32, len(mean))
		t.lists = append(t.lists, parameters(m))
	}
	for _, weight := range t.lists[0] {
		*weight = float32(0.1 * random.NormFloat64())
	}
	for round := range rounds {
		t.weigh(pages, round > 0)
		for step := range stepsInRound {
			t.step(learningRate * (1 - float64(round*stepsInRound+step)/float64(rounds*stepsInRound)))
		}
	}
	m := t.unscaled()
	m.OutputBias += leaning
	return m
}

// moments returns each feature's mean and standard deviation. Rare features are not scaled up in full.
func moments(pages []example) (mean, spread []float32) {
	width := len(pages[0].groups[0].features)
	sums, squares, count := make([]float64, width), make([]float64, width), 0.0
	for _, page := range pages {
		for _, g := range page.groups {
			count++
			for i, x := range g.features {
				sums[i], squares[i] = sums[i]+float64(x), squares[i]+float64(x*x)
			}
		}
	}
	for i, sum := range sums {
		mean = append(mean, float32(sum/count))
		spread = append(spread, float32(math.Sqrt(max(squares[i]/count-sum*sum/count/count, 1.0/16))))
	}
	return mean, spread
}

// parameters lists the numbers of a model.
func parameters(m *maintext.Model) []*float32 {
	all := []*float32{&m.OutputBias}
	for unit := range maintext.Units {
		all = append(all, &m.Bias[unit], &m.Output[unit])
		for i := range m.Weights {
			all = append(all, &m.Weights[i][unit])
		}
	}
	return all
}

// trainer is one fit. Its model takes standardised features.
type trainer struct {
	random       *rand.Rand
	mean, spread []float32
	// The others have the model's shape: the last batch's gradient, and Adam's running means of it and of its square.
	model, gradient, momentum, energy maintext.Model
	// lists holds the parameters of those four.
	lists [][]*float32

	draws []draw
}

// draw is a group as it is sampled.
type draw struct {
	features maintext.Features
	target   float32
	// upTo is the sum of the weights of the draws up to and including this one.
	upTo float64
}

// weigh weighs each group by what a mistake about it costs its page's F1. For a page at F, a word that
// is missed costs 2−F where one too many costs F.
func (t *trainer) weigh(pages []example, fitted bool) {
	model, total := t.unscaled(), 0.0
	t.draws = t.draws[:0]
	for _, page := range pages {
		f1 := float32(1)
		if fitted {
			f1 = max(page.f1(model), 0.15)
		}
		for _, g := range page.groups {
			if main, other := g.main*(2-f1), g.other*f1; main+other > 0 {
				total += float64(page.weight * (main + other))
				t.draws = append(t.draws, draw{g.features, main / (main + other), total})
			}
		}
	}
}

// step moves the model against the gradient of one batch, by Adam's rule.
func (t *trainer) step(rate float64) {
	x := make(maintext.Features, len(t.mean))
	for range batch {
		at, _ := slices.BinarySearchFunc(t.draws, t.random.Float64()*t.draws[len(t.draws)-1].upTo, func(d draw, to float64) int { return cmp.Compare(d.upTo, to) })
		for i, value := range t.draws[at].features {
			if x[i] = 0; t.random.Float32() >= dropout {
				x[i] = (value - t.mean[i]) / (t.spread[i] * (1 - dropout))
			}
		}
		t.addGradient(x, t.draws[at].target)
	}
	for i, weight := range t.lists[0] {
		gradient, momentum, energy := t.lists[1][i], t.lists[2][i], t.lists[3][i]
		g := *gradient/float32(batch) + weightDecay**weight
		*gradient, *momentum, *energy = 0, 0.9**momentum+0.1*g, 0.99**energy+0.01*g*g
		*weight -= float32(rate * float64(*momentum) / (math.Sqrt(float64(*energy)) + 1e-6))
	}
}

func (t *trainer) addGradient(x maintext.Features, target float32) {
	sums := t.model.Feed(t.model.Bias, 0, x)
	p := float32(1 / (1 + math.Exp(-float64(t.model.Score(sums)))))
	slope := (1-softness)*(p-target) + softness*3*p*(1-p)*(1-2*target)
	t.gradient.OutputBias += slope
	for unit, sum := range sums {
		if sum <= 0 {
			continue
		}
		t.gradient.Output[unit] += slope * sum
		back := slope * t.model.Output[unit]
		t.gradient.Bias[unit] += back
		for i, value := range x {
			t.gradient.Weights[i][unit] += back * value
		}
	}
}

// unscaled returns the model for features as they come, rounded as its file has it.
func (t *trainer) unscaled() *maintext.Model {
	m := t.model
	m.Weights = slices.Clone(m.Weights)
	for i := range m.Weights {
		for unit := range maintext.Units {
			m.Weights[i][unit] /= t.spread[i]
			m.Bias[unit] -= m.Weights[i][unit] * t.mean[i]
		}
	}
	for _, weight := range parameters(&m) {
		*weight = float32(math.Round(float64(*weight)*1e4) / 1e4)
	}
	return &m
}
