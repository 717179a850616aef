package match

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/freshet/freshet/internal/notify/query"
)

// interval is a node of an interval tree: a treap ordered by the lower bound, in which each node
// knows the highest upper bound below it. An edit takes logarithmic time, and so does each
// interval found. The nil interval is the empty tree.
type interval struct {
	low, high   float64
	highest     float64
	left, right *interval
	entry       entry
	priority    uint32
}

func newInterval(low, high float64, e entry) *interval {
	return &interval{low: low, high: high, highest: high, entry: e, priority: rand.Uint32()}
}

func (t *interval) compare(other *interval) int {
	if t.low != other.low {
		return cmp.Compare(t.low, other.low)
	}
	return cmp.Or(cmp.Compare(t.high, other.high), cmp.Compare(t.entry.slot, other.entry.slot), slices.Compare(t.entry.bloomBits[:], other.entry.bloomBits[:]))
}

// insert returns the tree with one more node.
func (t *interval) insert(node *interval) *interval {
	switch {
	case t == nil || node.priority > t.priority:
		node.left, node.right = t.split(node)
		return node.refresh()
	case node.compare(t) < 0:
		t.left = t.left.insert(node)
	default:
		t.right = t.right.insert(node)
	}
	t.highest = max(t.highest, node.high)
	return t
}

// remove returns the tree without one node that equals the given one.
func (t *interval) remove(node *interval) *interval {
	if t == nil {
		return nil
	}
	switch order := node.compare(t); {
	case order == 0:
		return join(t.left, t.right)
	case order < 0:
		t.left = t.left.remove(node)
	default:
		t.right = t.right.remove(node)
	}
	return t.refresh()
}

// split parts the tree into the nodes before the given one and the rest.
func (t *interval) split(at *interval) (before, rest *interval) {
	if t == nil {
		return nil, nil
	}
	if t.compare(at) < 0 {
		t.right, rest = t.right.split(at)
		return t.refresh(), rest
	}
	before, t.left = t.left.split(at)
	return before, t.refresh()
}

func join(before, after *interval) *interval {
	switch {
	case before == nil || after == nil:
		return cmp.Or(before, after)
	case before.priority > after.priority:
		before.right = join(before.right, after)
		return before.refresh()
	}
	after.left = join(before, after.left)
	return after.refresh()
}

func (t *interval) refresh() *interval {
	t.highest = t.high
	if t.left != nil {
		t.highest = max(t.highest, t.left.highest)
	}
	if t.right != nil {
		t.highest = max(t.highest, t.right.highest)
	}
	return t
}

// reachedBy visits the entries whose lower bound the extent's greatest value satisfies, and whose
// upper bound its least value does.
func (t *interval) reachedBy(extent query.Extent, visit func(entry)) {
	for ; t != nil && t.highest >= extent.Min; t = t.right {
		t.left.reachedBy(extent, visit)
		if t.low > extent.Max {
			return
		}
		if t.high >= extent.Min {
			visit(t.entry)
		}
	}
}
