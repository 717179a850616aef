package match

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet/freshet/internal/notify/query"
)

func TestIntervalTreeAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	point := func() float64 { return float64(random.IntN(50)) }
	var (
		tree *interval
		list []interval
	)
	for step := range 2000 {
		if i := random.IntN(3*len(list) + 1); i < len(list) {
			tree = tree.remove(&list[i])
			list = slices.Delete(list, i, i+1)
		} else {
			node := newInterval(point(), point(), entry{slot: slot(step)})
			list = append(list, *node)
			tree = tree.insert(node)
		}
		a, b := point(), point()
		extent := query.Extent{Min: min(a, b), Max: max(a, b)}
		var got, want []slot
		tree.reachedBy(extent, func(e entry) { got = append(got, e.slot) })
		for _, node := range list {
			if extent.Max >= node.low && extent.Min <= node.high {
				want = append(want, node.entry.slot)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("step %d, %+v: got %v, want %v", step, extent, got, want)
		}
	}
}
