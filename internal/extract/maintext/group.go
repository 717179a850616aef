package maintext

import (
	"bytes"
	"unicode/utf8"
)

// group is the pieces that have the same markup all the way up, such as an article's paragraphs or the
// prices on a listing's cards. They are judged as one, so an edit to one of them counts for little.
type group struct {
	first, last int32 // pieces
	pieces      int32
	main        bool

	// The rest are sums over the pieces, and but for weight they count bytes.
	size, weight, linked, control   float32
	sentences, repeated, presenting float32
	// around adds up the neighbourhoods of the first few pieces.
	around neighbourhood
}

// neighbourhood is the weight, the link density and the share not marked as boilerplate of each of
// the piece before, the piece after, the five before, the five after, and the section.
type neighbourhood [5][3]float32

// described is how many pieces of a group have their neighbourhoods looked at. More would add little.
const described = 6

// findGroups gives each piece its group.
func (p *page) findGroups() {
	for b := root + 1; b < p.boxes[root].end; b++ {
		box := &p.boxes[b]
		box.lineage = mix(mix(p.boxes[box.parent].lineage, box.path), uint64(box.hints))
		if b == p.core || b == p.body || b == p.area {
			box.lineage++
		}
	}
	p.groups = p.groups[:0]
	clear(p.groupOf)
	clear(p.seen)
	var section interval
	for i := range int32(len(p.pieces)) {
		piece := &p.pieces[i]
		if i == section.to {
			section = p.sectionFrom(i)
		}
		key := mix(p.boxes[piece.box].lineage, flags(piece.boilerplate, piece.remote, piece.isLink(), i < p.headline, i == p.headline))
		index, known := p.groupOf[key]
		if !known {
			index = int32(len(p.groups))
			p.groupOf[key], p.groups = index, append(p.groups, group{first: i})
		}
		piece.group = index
		p.join(&p.groups[index], i, section)
	}
}

func flags(values ...bool) (bits uint64) {
	for _, value := range values {
		if bits <<= 1; value {
			bits++
		}
	}
	return bits
}

// sectionFrom returns the pieces from one up to the next heading.
func (p *page) sectionFrom(i int32) interval {
	section := interval{i, i + 1}
	for int(section.to) < len(p.pieces) && p.pieces[section.to].kind != Heading {
		section.to++
	}
	return section
}

// join adds a piece to its group's sums.
func (p *page) join(g *group, i int32, section interval) {
	piece := &p.pieces[i]
	size := float32(piece.text.len())
	g.pieces, g.last = g.pieces+1, i
	g.size += size
	g.weight += float32(piece.weight)
	g.linked += float32(piece.linked)
	g.control += float32(piece.control)
	g.sentences += size * oneIf(endsSentence(p.textOf(piece)))
	g.presenting += size * oneIf(piece.entry > 0)
	known := len(p.seen)
	if p.seen[piece.hash] = struct{}{}; len(p.seen) == known {
		g.repeated += size
	}
	if g.pieces > described || piece.remote {
		return
	}
	for k, near := range [...]interval{{i - 1, i}, {i + 1, i + 2}, {i - 5, i}, {i + 1, i + 6}, section} {
		near = interval{max(near.from, 0), min(near.to, int32(len(p.pieces)))}
		kept, all := p.sum(near), p.sumAll(near)
		g.around[k][0] += magnitude(kept.weight)
		g.around[k][1] += float32(all.linkDensity())
		g.around[k][2] += share(kept.size, all.size)
	}
}

func endsSentence(text []byte) bool {
	switch last, _ := utf8.DecodeLastRune(text); last {
	case '.':
		return !bytes.HasSuffix(text, []byte(".."))
	case '。', '।', '۔', '።', '։', '"', '”', '»':
		return true
	}
	return false
}
