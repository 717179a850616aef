package maintext

// tally adds up pieces.
type tally struct{ size, linked, weight int32 }

func (p *page) addUp() {
	p.sums = append(p.sums[:0], tally{})
	var sum tally
	for i := range p.pieces {
		if piece := &p.pieces[i]; !piece.furniture {
			sum.size += piece.text.len()
			sum.linked += piece.linked
			sum.weight += piece.text.len() - piece.linked
		}
		p.sums = append(p.sums, sum)
	}
}

func (p *page) weight(b int32) int32 {
	return p.sums[p.boxes[b].pieces.to].weight - p.sums[p.boxes[b].pieces.from].weight
}

func (p *page) classify() {
	p.addUp()
	for b := range int32(len(p.boxes)) {
		if hints := p.boxes[b].hints; hints&anyFurniture&^masthead != 0 && 2*p.weight(b) < p.weight(0) {
			pieces := p.piecesOf(b)
			for i := range pieces {
				pieces[i].furniture = true
			}
		}
	}
	for i := range p.pieces {
		p.pieces[i].main = !p.pieces[i].furniture
	}
}
