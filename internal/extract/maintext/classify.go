package maintext

import (
	"cmp"
	"slices"
)

// The pages that the model was fitted on have many groups. On a plain page, with few, the markup's
// own verdict counts too: alone up to plainGroups, and then less and less up to richGroups.
const (
	plainGroups, richGroups = 16, 40
	plainScore              = 12
)

// judge marks the pieces of the groups that the model takes for main content.
func (p *page) judge() {
	f := &p.features
	*f = (*f)[:0]
	p.describePage(f)
	if p.Fitting.Observe != nil {
		p.showGroups()
		return
	}
	model, shared := cmp.Or(p.Fitting.Model, builtin()), len(*f)
	ofPage := model.Feed(model.Bias, 0, *f)
	plainness := min(max(float32(richGroups-len(p.groups))/(richGroups-plainGroups), 0), 1)
	content := p.fromHeadline(p.boxes[p.area].pieces)
	for i := range p.groups {
		g := &p.groups[i]
		verdict := plainness * plainness * p.plainVerdict(g, content)
		if p.pieces[g.first].remote || verdict == 1 || verdict == -1 {
			g.main = verdict == 1
			continue
		}
		*f = (*f)[:0]
		p.describe(f, g)
		g.main = model.Score(model.Feed(ofPage, shared, *f))+plainScore*verdict > 0
	}
	for i := range p.pieces {
		piece := &p.pieces[i]
		piece.main = p.groups[piece.group].main && !piece.excluded
	}
}

func (p *page) describe(f *Features, g *group) {
	p.describeText(f, g)
	p.describePosition(f, g)
	p.describeMarkup(f, &p.pieces[g.first])
	p.describeBoxes(f, &p.pieces[g.first])
}

// plainVerdict is 1 for a group in the content that nothing marks as boilerplate, and otherwise -1.
// Links beside an article may be either.
func (p *page) plainVerdict(g *group, content interval) float32 {
	switch piece := &p.pieces[g.first]; {
	case piece.boilerplate || g.first < content.from || g.first >= content.to:
		return -1
	case piece.isLink() && p.isArticle() && !p.holds(p.body, g.first):
		return 0
	}
	return 1
}

// showGroups hands each group to the program that fits models.
func (p *page) showGroups() {
	blocks := make([][]int32, len(p.groups))
	for i := range p.pieces {
		blocks[p.pieces[i].group] = append(blocks[p.pieces[i].group], p.pieces[i].first)
	}
	for i := range p.groups {
		if p.pieces[p.groups[i].first].remote {
			continue
		}
		f := slices.Clone(p.features)
		p.describe(&f, &p.groups[i])
		p.Fitting.Observe(f, blocks[i])
	}
}
