package events

import (
	"context"
	"slices"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

func TestABudgetIsSharedOutFairlyInFewReads(t *testing.T) {
	for name, c := range map[string]struct {
		sizes, want []int
		budget      int
		more        bool
	}{
		"all fits":                   {[]int{90, 0, 1, 9}, []int{90, 0, 1, 9}, 100, false},
		"the large share the rest":   {[]int{500, 2, 500}, []int{49, 2, 49}, 100, true},
		"more sources than a budget": {[]int{1, 1, 1}, []int{1, 1, 0}, 2, true},
		"many sources":               {slices.Repeat([]int{20}, 10_000), slices.Repeat([]int{2}, 10_000), 20_000, true},
	} {
		sources, seen, reads := make([]source.Source, len(c.sizes)), make([]int, len(c.sizes)), 0
		for i := range sources {
			sources[i].ID = source.ID(i)
		}
		read := func(_ context.Context, share archive.SampleRange) (rows []archive.Sourced[int], _ error) {
			reads++
			for _, id := range share.Sources {
				for n := share.Skip; n < min(share.Skip+share.Take, c.sizes[id]); n++ {
					rows = append(rows, archive.Sourced[int]{Source: id, Record: n})
				}
			}
			return rows, nil
		}
		more, err := sampleEvenly(t.Context(), sources, c.budget, read, func(s *source.Source, n *int) error {
			if *n != seen[s.ID] {
				t.Errorf("%s: source %d gave row %d after %d rows", name, s.ID, *n, seen[s.ID])
			}
			seen[s.ID]++
			return nil
		})
		if err != nil || more != c.more || !slices.Equal(seen, c.want) || reads > 25 {
			t.Errorf("%s: saw %v… in %d reads; more: %t, %v", name, seen[:3], reads, more, err)
		}
	}
}
