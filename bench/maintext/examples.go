package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// example is a page to fit on.
type example struct {
	groups []labelledGroup
	// weight is what one of its words counts for, so that a long page counts no more than a short one.
	weight float32
	fold   int
}

// labelledGroup has the words of a group of blocks that are main content, and the others.
type labelledGroup struct {
	features    maintext.Features
	main, other float32
}

func (e example) f1(model *maintext.Model) float32 {
	var m match
	for _, g := range e.groups {
		m.expected += float64(g.main)
		if model.Score(model.Feed(model.Bias, 0, g.features)) > 0 {
			m.shared, m.predicted = m.shared+float64(g.main), m.predicted+float64(g.main+g.other)
		}
	}
	return float32(m.f1())
}

// examples labels the pages of all sets. A page of a rare type counts for more.
func examples(sets []set) (all []example) {
	ofType := map[string]float64{}
	for _, s := range sets {
		for _, page := range s.samples {
			ofType[page.Type]++
		}
	}
	for _, s := range sets {
		for _, page := range s.samples {
			if e, ok := exampleOf(page); ok {
				e.weight *= float32(cmp.Or(s.weight, math.Sqrt(100/ofType[page.Type])))
				all = append(all, e)
			}
		}
	}
	return all
}

// exampleOf is false for a page that lacks most of its expected text, as one that scripts fill does.
func exampleOf(page sample) (example, bool) {
	e, groupOf := example{fold: page.fold}, map[int32]int{}
	text := page.read(maintext.Fitting{Observe: func(features maintext.Features, blocks []int32) {
		for _, first := range blocks {
			groupOf[first] = len(e.groups)
		}
		e.groups = append(e.groups, labelledGroup{features: features})
	}})
	blocks := slices.DeleteFunc(slices.Concat(text.Blocks, text.Extras), func(b maintext.Block) bool { return b.Kind == maintext.Embed })
	slices.SortFunc(blocks, func(a, b maintext.Block) int { return cmp.Compare(a.First, b.First) })

	expected := page.Text + page.Article
	labels := labelSnippets(blocks, page)
	if expected != "" {
		labels = labelBlocks(blocks, expected)
	}
	var found, main, all float32
	for i, l := range labels {
		group, isJudged := groupOf[blocks[i].First]
		if !isJudged || l.words == 0 {
			continue
		}
		// A short line matters more than its words, and a wall of text less.
		g, size := &e.groups[group], float32(min(l.words+2, 150))
		g.main, g.other = g.main+size*l.share, g.other+size*(1-l.share)
		found, main, all = found+float32(l.words)*l.share, main+size*l.share, all+size
	}
	e.weight = 1 / max(found+100, all/4)
	return e, main > 0 && 2*found > float32(len(words(expected)))
}
