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
func (c *classifier) findGroups() {
	for b := root + 1; b < c.boxes[root].end; b++ {
		box := &c.boxes[b]
		box.lineage = mix(mix(c.boxes[box.parent].lineage, box.path), uint64(box.hints))
		if b == c.core || b == c.body || b == c.area {
			box.lineage++
		}
	}
	c.groups = c.groups[:0]
	clear(c.groupOf)
	clear(c.seen)
	var section interval
	for i := range int32(len(c.pieces)) {
		piece := &c.pieces[i]
		if i == section.to {
			section = c.sectionFrom(i)
		}
		key := mix(c.boxes[piece.box].lineage, flags(piece.boilerplate, piece.remote, piece.isLink(), i < c.headline, i == c.headline))
		index, known := c.groupOf[key]
		if !known {
			index = int32(len(c.groups))
			c.groupOf[key], c.groups = index, append(c.groups, group{first: i})
		}
		piece.group = index
		c.join(&c.groups[index], i, section)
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
func (c *classifier) sectionFrom(i int32) interval {
	section := interval{i, i + 1}
	for int(section.to) < len(c.pieces) && c.pieces[section.to].kind != Heading {
		section.to++
	}
	return section
}

// join adds a piece to its group's sums.
func (c *classifier) join(g *group, i int32, section interval) {
	piece := &c.pieces[i]
	size := float32(piece.text.len())
	g.pieces, g.last = g.pieces+1, i
	g.size += size
	g.weight += float32(piece.weight)
	g.linked += float32(piece.linked)
	g.control += float32(piece.control)
	g.sentences += size * oneIf(endsSentence(c.textOf(piece)))
	g.presenting += size * oneIf(piece.entry > 0)
	known := len(c.seen)
	if c.seen[piece.hash] = struct{}{}; len(c.seen) == known {
		g.repeated += size
	}
	if g.pieces > described || piece.remote {
		return
	}
	for k, near := range [...]interval{{i - 1, i}, {i + 1, i + 2}, {i - 5, i}, {i + 1, i + 6}, section} {
		near = interval{max(near.from, 0), min(near.to, int32(len(c.pieces)))}
		kept, all := c.sum(near), c.sumAll(near)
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
