package maintext

import (
	_ "embed" // for the model
	"encoding/json"
	"math"
	"sync"
)

// Units is the width of a Model's hidden layer.
const Units = 16

// maxFeatures lets Feed number the features with a byte.
const maxFeatures = 256

// Model is a neural network with one hidden layer of rectified units. Its score is above 0 for main content.
type Model struct {
	// Weights has a row for each feature.
	Weights      [][Units]float32
	Bias, Output [Units]float32
	OutputBias   float32
}

// builtinModel is written by `go run ./maintext -fit` in bench.
//
//go:embed model.json
var builtinModel []byte

var builtin = sync.OnceValue(func() *Model {
	m := new(Model)
	if err := json.Unmarshal(builtinModel, m); err != nil {
		panic("maintext: the built-in model: " + err.Error())
	}
	return m
})

// Fitting lets the program that fits models see what they are given, and try one.
type Fitting struct {
	// Model stands in for the built-in one.
	Model *Model
	// Observe, if set, is called in place of a model for each group that one judges, with the First of each of its blocks.
	Observe func(features Features, blocks []int32)
}

// Feed adds to the hidden layer's sums a stretch of the features, which starts at the given one.
func (m *Model) Feed(sums [Units]float32, first int, features Features) [Units]float32 {
	rows := m.Weights[first : first+len(features)]
	// Half of the features are zero. They are left out without a branch, which would be hard to predict.
	var set [maxFeatures]uint8
	count := 0
	for i, x := range features {
		bits := math.Float32bits(x)
		set[uint8(count)], count = uint8(i), count+int((bits|-bits)>>31)
	}
	// Eight sums at a time stay in registers.
	for half := 0; half < Units; half += 8 {
		s := (*[8]float32)(sums[half:])
		a, b, c, d, e, f, g, h := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for _, i := range set[:count] {
			x, w := features[i], (*[8]float32)(rows[i][half:])
			a, b, c, d, e, f, g, h = a+x*w[0], b+x*w[1], c+x*w[2], d+x*w[3], e+x*w[4], f+x*w[5], g+x*w[6], h+x*w[7]
		}
		*s = [8]float32{a, b, c, d, e, f, g, h}
	}
	return sums
}

// Score returns the output for the hidden layer's sums.
func (m *Model) Score(sums [Units]float32) float32 {
	score := m.OutputBias
	for unit, sum := range sums {
		if sum > 0 {
			score += sum * m.Output[unit]
		}
	}
	return score
}
