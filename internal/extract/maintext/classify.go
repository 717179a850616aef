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

// classifier decides which of a surveyed page's pieces are main.
type classifier struct {
	survey
	groups   []group
	groupOf  map[uint64]int32
	seen     map[uint64]struct{} // the hashes of the pieces so far
	features Features
}

// classify marks the main pieces. It surveys the page, has the model judge each group of like pieces,
// and adds what a watcher must not miss.
func (c *classifier) classify() {
	c.locate()
	c.findGroups()
	c.judge()
	c.dropEmptyHeadings()
	c.keepLead()
	c.keepLinks()
	c.keepRunningText()
	c.fallBack()
}

// judge marks the pieces of the groups that the model takes for main content.
func (c *classifier) judge() {
	f := &c.features
	*f = (*f)[:0]
	c.describePage(f)
	if c.Fitting.Observe != nil {
		c.showGroups()
		return
	}
	model, shared := cmp.Or(c.Fitting.Model, builtin()), len(*f)
	ofPage := model.Feed(model.Bias, 0, *f)
	plainness := min(max(float32(richGroups-len(c.groups))/(richGroups-plainGroups), 0), 1)
	content := c.fromHeadline(c.boxes[c.area].pieces)
	for i := range c.groups {
		g := &c.groups[i]
		verdict := plainness * plainness * c.plainVerdict(g, content)
		if c.pieces[g.first].remote || verdict == 1 || verdict == -1 {
			g.main = verdict == 1
			continue
		}
		*f = (*f)[:0]
		c.describe(f, g)
		g.main = model.Score(model.Feed(ofPage, shared, *f))+plainScore*verdict > 0
	}
	for i := range c.pieces {
		piece := &c.pieces[i]
		piece.main = c.groups[piece.group].main && !piece.excluded
	}
}

func (c *classifier) describe(f *Features, g *group) {
	c.describeText(f, g)
	c.describePosition(f, g)
	c.describeMarkup(f, &c.pieces[g.first])
	c.describeBoxes(f, &c.pieces[g.first])
}

// plainVerdict is 1 for a group in the content that nothing marks as boilerplate, and otherwise -1.
// Links beside an article may be either.
func (c *classifier) plainVerdict(g *group, content interval) float32 {
	switch piece := &c.pieces[g.first]; {
	case piece.boilerplate || g.first < content.from || g.first >= content.to:
		return -1
	case piece.isLink() && c.isArticle() && !c.holds(c.body, g.first):
		return 0
	}
	return 1
}

// showGroups hands each group to the program that fits models.
func (c *classifier) showGroups() {
	blocks := make([][]int32, len(c.groups))
	for i := range c.pieces {
		blocks[c.pieces[i].group] = append(blocks[c.pieces[i].group], c.pieces[i].first)
	}
	for i := range c.groups {
		if c.pieces[c.groups[i].first].remote {
			continue
		}
		f := slices.Clone(c.features)
		c.describe(&f, &c.groups[i])
		c.Fitting.Observe(f, blocks[i])
	}
}
