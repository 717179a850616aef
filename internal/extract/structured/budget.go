package structured

import (
	"slices"

	"github.com/freshet/freshet/internal/problem"
)

// budget is the work that a page may still cost, and the warnings about what was left out.
type budget struct {
	steps    int
	warnings []*problem.Problem
}

// spend reports whether there were steps left. References let a small page ask for any amount of work.
func (b *budget) spend(steps int) bool {
	if b.steps < 0 {
		return false
	}
	if b.steps -= steps; b.steps < 0 {
		b.warn(errManySteps)
	}
	return b.steps >= 0
}

func (b *budget) warn(warning *problem.Problem) {
	// Warnings about single blocks must not crowd out those about limits, which are few.
	if len(b.warnings) >= maxWarnings && (warning.Is(errBlockLeftOut) || warning.Is(errBlockRepaired)) {
		return
	}
	if !slices.ContainsFunc(b.warnings, warning.Same) {
		b.warnings = append(b.warnings, warning)
	}
}
