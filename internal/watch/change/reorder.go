package change

import (
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// minStatementBytes is the length from which a paragraph means the same wherever it stands.
// A shorter one may be a label or a value, and "Closed" means something else under "Tuesday".
const minStatementBytes = 40

// piece is a stretch of a page that may trade places with others under the same label.
type piece struct {
	start, end int
	label      id
	binds      bool // its blocks mean what they do only together
}

// sections cuts a page at its headings. Each section is labelled by the heading above its own.
func sections(entries []*entry) []piece {
	var pieces []piece
	var open []*entry
	for i, e := range entries {
		if e.Kind != maintext.Heading || e.Unit != 0 {
			continue
		}
		for len(open) > 0 && open[len(open)-1].Level >= e.Level {
			open = open[:len(open)-1]
		}
		section := piece{start: i, end: len(entries), binds: true}
		if len(open) > 0 {
			section.label = open[len(open)-1].text
		}
		if len(pieces) > 0 {
			pieces[len(pieces)-1].end = i
		}
		pieces, open = append(pieces, section), append(open, e)
	}
	return pieces
}

// cards finds the runs of cards, rows, list items or statements. Each run is labelled by the block
// above it, so an item that goes from "Open" to "Closed" has not merely moved.
func cards(entries []*entry) []piece {
	ends := map[int32]int{}
	for i, e := range entries {
		ends[e.Unit] = i + 1
	}
	var pieces []piece
	var label id
	for i, run := 0, fixed; i < len(entries); {
		e, end := entries[i], i+1
		if e.Unit != 0 {
			end = ends[e.Unit]
		}
		if form := formOf(e); form != run {
			if run = form; i > 0 {
				label = entries[i-1].text
			}
		}
		if run != fixed {
			pieces = append(pieces, piece{start: i, end: end, label: label, binds: end-i > 1})
		}
		i = end
	}
	return pieces
}

// form is what the members of a run have in common.
type form uint8

const (
	fixed form = iota
	unit
	link
	statement
)

func formOf(e *entry) form {
	switch {
	case e.Unit != 0, e.Kind == maintext.ListItem, e.Kind == maintext.TableRow:
		return unit
	case e.Kind != maintext.Paragraph:
		return fixed
	case len(e.Links) > 0:
		return link
	case len(e.Text) >= minStatementBytes:
		return statement
	}
	return fixed
}

// reorder returns the old page with the pieces that both pages have in the new page's order.
func reorder(old, now []*entry, cut func([]*entry) []piece, names *interner) []*entry {
	was, is := cut(old), cut(now)
	partner := pair(old, now, was, is, names)

	// The old pieces under each label fill the places that they held, in their new order.
	queues := map[id][]piece{}
	paired := make([]bool, len(was))
	for j, i := range partner {
		if i < 0 {
			continue
		}
		paired[i] = true
		queues[was[i].label] = append(queues[was[i].label], was[i])
		if was[i].binds && is[j].binds {
			owner := names.fresh()
			for _, e := range slices.Concat(old[was[i].start:was[i].end], now[is[j].start:is[j].end]) {
				e.owner = owner
			}
		}
	}
	ordered := make([]*entry, 0, len(old))
	next := 0
	for i, place := range was {
		if !paired[i] {
			continue
		}
		p := queues[place.label][0]
		queues[place.label] = queues[place.label][1:]
		ordered = append(append(ordered, old[next:place.start]...), old[p.start:p.end]...)
		next = place.end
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

// title identifies a piece by its first heading, or else by its first block.
func title(entries []*entry) id {
	return entries[max(0, slices.IndexFunc(entries, func(e *entry) bool { return e.Kind == maintext.Heading }))].text
}
