package change

import "slices"

// maxCardDepth bounds how deep in one another cards may be reordered unnoticed.
const maxCardDepth = 3

// reorder returns the old page with the sections and cards that both pages have in their new order.
func reorder(old, now []*entry, names *interner) []*entry {
	old = permute(old, now, sections(old), sections(now), names)
	for depth := range maxCardDepth {
		old = permute(old, now, cards(old, depth, names), cards(now, depth, names), names)
	}
	return old
}

// permute lets the old pieces that are still there fill the places that they held, in their new
// order, and gives the entries of each pair an owner in common.
func permute(old, now []*entry, was, is []piece, names *interner) []*entry {
	var queue []piece
	paired := make([]bool, len(was))
	for j, i := range pair(old, now, was, is, names) {
		if i < 0 {
			continue
		}
		paired[i], queue = true, append(queue, was[i])
		if was[i].binds || is[j].binds {
			owner := names.fresh()
			for _, e := range slices.Concat(old[was[i].start:was[i].end], now[is[j].start:is[j].end]) {
				e.owner = owner
			}
		}
	}
	ordered := make([]*entry, 0, len(old))
	next := 0
	for i, place := range was {
		if paired[i] {
			ordered = append(append(ordered, old[next:place.start]...), old[queue[0].start:queue[0].end]...)
			next, queue = place.end, queue[1:]
		}
	}
	return append(ordered, old[next:]...)
}

// pair returns, for each new piece, the index of the old piece that it was, or -1.
// Pieces pair by their whole content or, failing that, by their title.
func pair(old, now []*entry, was, is []piece, names *interner) []int {
	whole := func(entries []*entry) id {
		var all id
		for _, e := range entries {
			all = names.join(all, e.exact)
		}
		return all
	}
	title := func(entries []*entry) id { return titleOf(entries).text }
	partner := slices.Repeat([]int{-1}, len(is))
	taken := make([]bool, len(was))
	for _, identify := range []func([]*entry) id{whole, title} {
		waiting := map[[2]id][]int{}
		for i, p := range was {
			if !taken[i] {
				key := [2]id{p.label, identify(old[p.start:p.end])}
				waiting[key] = append(waiting[key], i)
			}
		}
		for j, p := range is {
			if partner[j] >= 0 {
				continue
			}
			key := [2]id{p.label, identify(now[p.start:p.end])}
			if queue := waiting[key]; len(queue) > 0 {
				partner[j], taken[queue[0]], waiting[key] = queue[0], true, queue[1:]
			}
		}
	}
	return partner
}
